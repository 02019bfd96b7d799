"""Which team has the ball."""

import numpy as np
from jaxtyping import Int

from jaxfoot.tracking.match import NOBODY, Match


def last_in_possession(match: Match, default: int = NOBODY) -> Int[np.ndarray, " frames"]:
    """The team in possession in each frame, or else the last one that was in that period.

    Args:
        match: The match.
        default: The team to give until either has had the ball.

    >>> jaxfoot.tracking.last_in_possession(match).shape == match.time.shape
    True
    """
    known = match.possession != NOBODY
    if known.all():
        return match.possession
    fresh = known | (np.diff(match.period, prepend=-1) != 0)
    team = match.possession[np.maximum.accumulate(np.arange(len(fresh)) * fresh)]
    return np.where(team == NOBODY, default, team).astype(team.dtype)
