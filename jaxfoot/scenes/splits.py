"""The end of the data that training holds out when it is given nothing to validate on."""

import numpy as np

from jaxfoot.scenes.arrays import Scenes
from jaxfoot.tracking import Match

HELD_OUT_SHARE, LONGEST_HELD_OUT, SHORTEST_HELD_OUT = 0.2, 900.0, 12.0
_MOST_SCENES_HELD_OUT = 2048


def held_out(match: Match) -> tuple[Match, Match | None]:
    """A match up to its last fifth (15 minutes at most), and that end if it is long enough."""
    lengths = [np.ptp(match.time[frames]) for frames in match.periods.values()]
    seconds = np.clip(HELD_OUT_SHARE * sum(lengths), SHORTEST_HELD_OUT, LONGEST_HELD_OUT)
    if sum(lengths) < 3 * seconds:
        return match, None
    end = match.between(int(match.period[-1]), float(match.time[-1] - seconds))
    return match.take(slice(len(match.time) - len(end.time))), end


def held_out_scenes(scenes: Scenes) -> tuple[Scenes, Scenes | None]:
    """All but the last fifth of the scenes (2,048 at most), and those."""
    count = min(int(HELD_OUT_SHARE * len(scenes)), _MOST_SCENES_HELD_OUT)
    if not count:
        return scenes, None
    return scenes.take(slice(-count)), scenes.take(slice(-count, None))
