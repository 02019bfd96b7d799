"""Whether the ball is in play, from the past alone."""

import numpy as np
from jaxtyping import Bool, Float, Int

from jaxfoot.tracking.infer.motion import NO_BALL_SECONDS, Motion
from jaxfoot.tracking.sightings import LOOSE

TEMPO = 1.6
"""The players' mean speed, in metres a second, that is as usual in a stoppage as in play."""
WALKING = 1.2
"""The same where there is no ball to show that slow play goes on."""
WHOLE_VIEW = 18
"""A tracker that sees so many players sees the whole pitch, and seldom loses a ball in play."""
QUICKEST_RESTART = 4.0
"""Seconds from a ball going well out of play to the earliest restart."""


def infer_in_play(
    motion: Motion, stated: Int[np.ndarray, " frames"]
) -> Bool[np.ndarray, " frames"]:
    """The file's ball state in one period, and the balance of the evidence where it gives none.

    The balance runs from -1, in play, to 1, dead. It remembers a stoppage through a ball that is
    thrown back to the taker, and lively play through a moment's pause.
    """
    given = (stated == 0) | (stated == 1)
    if given.all():
        return stated == 1
    past, label = motion.past, stated[motion.frames]
    loose = (label == LOOSE) & (past.since(label == 1) > 1.0)
    seconds = np.minimum(np.diff(past.time, prepend=past.time[0]), 0.5)
    change = (_signs_of_a_stoppage(motion) + 0.3 * loose) * seconds
    dead = past.balance(np.select([label == 0, label == 1], [2, -2], change)) > 0
    return np.where(given, stated == 1, ~dead[motion.step_of_frame])


def _signs_of_a_stoppage(motion: Motion) -> Float[np.ndarray, " steps"]:
    """How far a second like this one moves the balance towards a dead ball."""
    past, seen, beyond = motion.past, motion.seen, motion.beyond
    pace, in_view = _pace(motion)
    whole = in_view >= WHOLE_VIEW
    # An assumed pitch may be smaller than the real one.
    margin = 1.0 if "pitch" in motion.match.inferred else 0.3
    speed, attended = np.abs(motion.arriving), (motion.gap < 2.5).any(axis=1)
    # A single camera draws a ball in the air outside the lines, but not a slow one.
    out = (beyond > margin) & (whole | (speed < 4))
    travelling = (speed > 4) & (speed < 45) & (beyond < 0)
    at_rest, on_line = past.mean(speed, 1.0) < 0.5, (speed < 1.5) & (beyond > -0.5)
    # Many trackers drop the ball, or hold it still, from the moment that it crosses a line.
    left = past.hold(motion.at_a_line, seen, False)
    missing = past.since(seen)
    no_ball = missing > NO_BALL_SECONDS
    # The first sign that applies counts: out, a restart, a pass, and then the quieter ones.
    signs: list[tuple[np.ndarray, np.ndarray | float]] = [
        (out, 6.0),
        (travelling & (past.since((at_rest | on_line) & attended) < 1.2), -3.0),
        (travelling, -1.2),
        (on_line, 0.8),
        ((speed < 2.5) & ~attended, 0.9),
        (at_rest & seen, 0.4),
        (attended & (speed > 1), -0.1),
        (left & (missing > 0.3) & ~no_ball, np.where(whole, 1.5, 0.2)),
        (whole & (missing > 1) & ~no_ball, 0.5),
    ]
    sign = np.select([when for when, _ in signs], [weight for _, weight in signs])
    sign += 0.5 * np.nan_to_num(np.clip(np.where(no_ball, WALKING, TEMPO) - pace, -0.7, 1))
    # Everyone walks while a goalkeeper holds the ball, which is never quite still in his hands.
    held = motion.in_a_box & (beyond < -0.5) & attended & (past.mean(speed, 1.0) > 0.15)
    sign = np.where(held, np.minimum(sign, 0.05), sign)
    # No restart follows within seconds of a ball going well out, however fast it is sent back.
    far_out = past.hold(out & (beyond > margin + 1), seen, False)
    too_soon = past.since(far_out & ~np.append(False, far_out[:-1])) < QUICKEST_RESTART
    return np.where(too_soon & whole, np.maximum(sign, 0), sign)


def _pace(motion: Motion) -> tuple[Float[np.ndarray, " steps"], Int[np.ndarray, " steps"]]:
    """The mean speed over the last second of the players on the pitch, and how many they are."""
    past = motion.past
    before = past.ago(0.95)
    seconds = past.time - past.time[before]
    seconds[(seconds < 0.9) | (seconds > 2)] = np.nan
    playing = motion.outside(motion.players) < 1
    metres = np.abs(motion.players - motion.players[before])
    counted = playing & (metres < 12)
    total = np.where(counted, metres, 0).sum(axis=1, dtype=float)
    count = counted.sum(axis=1)
    return total / np.where(count > 0, count, np.nan) / seconds, playing.sum(axis=1)
