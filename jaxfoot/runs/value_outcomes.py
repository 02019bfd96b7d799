"""What came of each run: whether it was passed to and found, and whether a shot followed."""

import numpy as np
from jaxtyping import Bool, Float, Int

from jaxfoot.space.aims import find_aims
from jaxfoot.tracking.infer.actions import BallActions, Kicks
from jaxfoot.tracking.match import Match
from jaxfoot.tracking.resample import frame_at

AFTER_SECONDS = 1.0
"""A pass played this soon after a run ends is still a pass to that run."""
SHOT_SECONDS = 10.0
PerRun = Int[np.ndarray, " runs"]


def outcomes(
    match: Match, actions: BallActions, runner: PerRun, start: PerRun, end: PerRun
) -> dict[str, Bool[np.ndarray, " runs"]]:
    """`targeted`, `received` and `shot` for runs from the frames `start` to `end`.

    A pass counts if it is played or still travelling during the run, or played just after it.
    """
    passes, shots = actions.passes, actions.shots
    last = frames_later(match, end, AFTER_SECONDS)
    targeted = (meant_for(match, passes) == runner[:, None]) & (passes.end > start[:, None])
    targeted &= passes.start <= last[:, None]
    shot = (match.team[shots.player] == match.team[runner, None]) & (shots.start >= start[:, None])
    shot &= shots.start <= frames_later(match, end, SHOT_SECONDS)[:, None]
    return {
        "targeted": targeted.any(1),
        "received": (targeted & passes.completed).any(1),
        "shot": shot.any(1),
    }


def meant_for(match: Match, passes: Kicks) -> Int[np.ndarray, " passes"]:
    """The receiver of each completed pass, and the team-mate in line with any other, or NOBODY."""
    return np.where(passes.completed, passes.receiver, find_aims(match, passes).receiver)


def frames_later(
    match: Match, frames: Int[np.ndarray, " n"], seconds: Float[np.ndarray, " n"] | float
) -> Int[np.ndarray, " n"]:
    """The last frame, in the same period, that is at most `seconds` after each frame."""
    later, times = frames.copy(), match.time[frames] + seconds
    for period in match.periods:
        chosen = match.period[frames] == period
        later[chosen] = frame_at(match, period, times[chosen])
    return later
