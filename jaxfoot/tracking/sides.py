"""Which way each team attacks, and who keeps goal: facts about a whole period."""

import numpy as np

from jaxfoot.tracking.match import AWAY, HOME, Match


def infer_direction(match: Match, frames: slice) -> int:
    """+1 if the home team attacks towards +x."""
    x = match.positions[frames, :, 0]
    return 1 if np.nanmean(x[:, match.team == HOME]) < np.nanmean(x[:, match.team == AWAY]) else -1


def find_goalkeepers(match: Match, frames: slice, direction: int) -> np.ndarray:
    """Who keeps goal in each frame of a period."""
    x = match.positions[frames, :, 0]
    seen = ~np.isnan(x)
    keeper = np.zeros_like(seen)
    for team, sign in ((HOME, direction), (AWAY, -direction)):
        mean = np.nansum(x * sign, axis=0) / np.maximum(seen.sum(0), 1)
        named = np.array([not player.anonymous for player in match.players])
        keeper[:, np.where((match.team == team) & named, mean, np.inf).argmin()] = True
    return keeper & seen
