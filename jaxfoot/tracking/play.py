"""Who has the ball, and whether it is in play, from the past alone."""

import numpy as np

from jaxfoot.tracking.match import NOBODY, Match
from jaxfoot.tracking.past import Past
from jaxfoot.tracking.sightings import LOOSE


def settle_play(match: Match, state: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Possession and ball state, with the gaps in the file's labels filled."""
    possession, in_play = match.possession.copy(), match.in_play.copy()
    for frames in match.periods.values():
        past, given = Past(match.time[frames]), match.possession[frames]
        gap = np.linalg.norm(match.positions[frames] - match.ball[frames, None], axis=-1)
        gap = np.nan_to_num(gap, nan=np.inf)
        near = np.where(gap.min(1) < 1.5, match.team[gap.argmin(1)], NOBODY)
        owner = np.where(given != NOBODY, given, np.where(past.unchanged(near) > 0.3, near, NOBODY))
        possession[frames] = past.hold(owner, owner != NOBODY, NOBODY)
        stated = state[frames]
        in_play[frames] = np.where(stated == LOOSE, past.since(stated == 1) < 4, stated != 0)
    return possession, in_play
