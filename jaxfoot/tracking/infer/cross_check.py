"""A file's own possession and ball state, set against what its positions show."""

from collections.abc import Iterator

import numpy as np
from jaxtyping import Bool, Int

from jaxfoot.tracking.infer.ball_state import infer_in_play
from jaxfoot.tracking.infer.motion import STEP, Motion
from jaxfoot.tracking.infer.possession import team_in_control
from jaxfoot.tracking.match import NOBODY
from jaxfoot.tracking.sightings import UNKNOWN

LEAST_SECONDS = 30.0
"""Less evidence than this proves nothing."""


def disagreements(
    motion: Motion, stated: Int[np.ndarray, " frames"], in_play: Bool[np.ndarray, " frames"]
) -> Iterator[str]:
    """A note for each of one period's labels that is wrong far more often than inference is."""
    period, label = motion.match.period[0], motion.match.possession[motion.frames]
    if (label != NOBODY).any():
        team = team_in_control(motion)
        judged = (label != NOBODY) & (team != NOBODY) & motion.seen & in_play[motion.frames]
        if (share := _share(label != team, judged)) > 0.3:
            cause = "the teams are swapped in it" if share > 0.7 else "it keeps time with positions"
            yield (
                f"In period {period}, possession names the other team for {share:.0%} of the time "
                f"that a player clearly has the ball. Check whether {cause}."
            )
    state = stated[motion.frames]
    if ((state == 0) | (state == 1)).any() and motion.seen.any():
        alive = infer_in_play(motion, np.full(len(stated), UNKNOWN))[motion.frames]
        for share, limit, said, shown in (
            (_share(~alive, state == 1), 0.35, "in play", "to have stopped"),
            (_share(alive, state == 0), 0.85, "dead", "to go on"),
        ):
            if share > limit:
                yield (
                    f"In period {period}, play seems {shown} for {share:.0%} of the time that the "
                    f"file says the ball is {said}. Check its ball state, or leave it out."
                )


def _share(wrong: Bool[np.ndarray, " steps"], judged: Bool[np.ndarray, " steps"]) -> float:
    return float(wrong[judged].mean()) if judged.sum() * STEP >= LEAST_SECONDS else 0.0
