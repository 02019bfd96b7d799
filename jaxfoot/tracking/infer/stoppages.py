"""When play stopped and why, with hindsight: the ball's state says so only a moment later."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int

from jaxfoot.tracking.infer.motion import Motion

LOST_SECONDS = 2.0
"""After this long without a sight of the ball, anything may have happened to it."""
LAG_SECONDS = 2.0
"""How long after the ball crosses a line its state may still say that it is in play."""


class Stoppages(NamedTuple):
    """Each field counts the steps of a `Motion`."""

    in_play: Bool[np.ndarray, " steps"]
    starts: Int[np.ndarray, " stoppages"]
    outs: Int[np.ndarray, " outs"]
    """Those of `starts` at which the ball left the pitch."""
    lost: Int[np.ndarray, " losses"]
    """The last sight of the ball before each long gap, and before the end."""


def find_stoppages(motion: Motion) -> Stoppages:
    """The match's own ball state, with a ball that went out dead from when it crossed the line."""
    past, clock = motion.past, motion.past.time
    sightings = np.flatnonzero(motion.seen)
    lost = sightings[np.diff(clock[sightings], append=np.inf) > LOST_SECONDS]
    stated = motion.match.in_play[motion.frames]
    in_play = stated.copy()
    outside = past.hold(motion.beyond > 0, motion.seen, False) & (
        past.since(motion.seen) < LOST_SECONDS
    )
    for first, stop in np.flatnonzero(np.diff(outside, prepend=False, append=False)).reshape(-1, 2):
        # A ball in the air, or on the line, may be drawn outside while play goes on.
        soon = min(stop + 5, clock.searchsorted(clock[first] + LAG_SECONDS))
        whistled = not stated[first : max(stop, soon)].all()
        beyond, speed = motion.beyond[first:stop], np.abs(motion.arriving[first:stop])
        stays_out = ((beyond > 1) & (speed < 4)).sum() > 5
        vanishes = ((lost >= first) & (lost < stop)).any()
        if stated[first] and (whistled or stays_out or vanishes):
            in_play[first : max(stop, first + int(stated[first:soon].argmin()))] = False
    starts = np.flatnonzero(in_play[:-1] & ~in_play[1:]) + 1
    # Some trackers stop the ball on the line, or lose it just short of it.
    outs = starts[motion.at_a_line[past.latest(motion.seen)[starts]]]
    return Stoppages(in_play, starts, outs, lost)
