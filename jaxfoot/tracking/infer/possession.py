"""Which team has the ball, from the past alone."""

import numpy as np
from jaxtyping import Bool, Float, Int

from jaxfoot.tracking.infer.lookback import Lookback
from jaxfoot.tracking.infer.motion import NO_BALL_SECONDS, Motion, motion_of
from jaxfoot.tracking.infer.team_shape import home_log_odds
from jaxfoot.tracking.infer.touches import control
from jaxfoot.tracking.match import AWAY, HOME, NOBODY, Match

CONTROL_SECONDS = 0.25
CONTROL = 0.45
"""The mean claim over CONTROL_SECONDS that wins possession."""
DEBOUNCE_SECONDS = 0.5
HOLE_SECONDS = 1.0
"""A shorter hole in the labels is a pass in flight, which keeps possession."""
MEMORY_SECONDS = 3.0
"""`team_in_control` looks no further back than this, except for a sight of the ball."""
SHAPE_LOG_ODDS = 0.1
"""With no ball, how far the teams' shapes must favour one for it to win possession."""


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


def possession_chance(match: Match) -> Float[np.ndarray, " frames"]:
    """The chance that `match.possession` is right, judged from the players alone.

    It is for a match with no ball, whose possession is inferred from the teams' shapes. It is NaN
    where nobody is in possession or a team is out of view, and reads no later frame.

    Args:
        match: The match.

    >>> bool(np.nanmean(jaxfoot.tracking.possession_chance(match)) > 0.6)
    True
    """
    motion = motion_of(match)
    side = np.select([match.possession == HOME, match.possession == AWAY], [1, -1], np.nan)
    return 0.5 + np.tanh(side * home_log_odds(motion)[motion.step_of_frame] / 2) / 2


def infer_possession(
    motion: Motion, in_play: Bool[np.ndarray, " frames"]
) -> Int[np.ndarray, " frames"]:
    """One period's labels without their flicker, and the team in control where it has none."""
    past, label = Lookback(motion.match.time), motion.match.possession
    given = label != NOBODY
    if given.all() and (label == label[0]).all():
        return label
    claim = _claim(motion)
    believed = given & (
        (past.unchanged(past.hold(label, given, NOBODY)) >= DEBOUNCE_SECONDS)
        | (np.cumsum(given) == 1)
        | ~in_play
        | (claim[motion.step_of_frame] * np.where(label == HOME, 1, -1) > CONTROL)
    )
    unlabelled = past.since(given) > HOLE_SECONDS
    owner = np.where(given, label, team_in_control(motion)[motion.step_of_frame])
    return past.hold(owner, believed | unlabelled & (owner != NOBODY), NOBODY)


def team_in_control(motion: Motion) -> Int[np.ndarray, " steps"]:
    """The team that clearly has the ball at each step, if one does."""
    past = motion.past
    claim = past.mean(_claim(motion), CONTROL_SECONDS)
    lost = past.since(motion.seen) > NO_BALL_SECONDS
    if lost.any():
        claim[lost] = home_log_odds(motion)[lost] * CONTROL / SHAPE_LOG_ODDS
    return np.select([claim > CONTROL, claim < -CONTROL], [HOME, AWAY], NOBODY)


def _claim(motion: Motion) -> Float[np.ndarray, " steps"]:
    """Near +1 when a home player has the ball to himself, and near -1 for an away one."""
    step, player = motion.near
    speed = np.abs(motion.arriving[step] - motion.running)
    odds = np.exp(control(motion.gap[step, player], speed))
    side = np.where(motion.match.team[player] == HOME, 1, -1)
    steps = len(motion.ball)
    return np.bincount(step, odds * side, steps) / (1 + np.bincount(step, odds, steps))
