"""The evidence for all that is inferred about the ball: what was really seen, at one rate."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Complex, Float, Int

from jaxfoot.tracking.infer.lookback import Lookback
from jaxfoot.tracking.match import Match

STEP = 0.1
"""Seconds between the frames that are examined, whatever the match's own rate."""
VELOCITY_SECONDS = 0.25
"""A velocity is taken over at least this long, which evens out the noise in positions."""
NEAR_METRES = 6.0
"""Nobody further from the ball than this can be playing it."""
NO_BALL_SECONDS = 30.0
"""After this long without a sight of the ball, only the players are gone by."""
_INTERVAL_SECONDS = 60.0


@dataclass(frozen=True, eq=False)
class Motion:
    """One frame of a match in each `STEP`. A point is the complex number x + iy, or NaN."""

    match: Match
    frames: Int[np.ndarray, " steps"]
    past: Lookback
    """Over the steps, on one clock through all the periods."""
    ball: Complex[np.ndarray, " steps"]
    players: Complex[np.ndarray, "steps players"]

    @cached_property
    def step_of_frame(self) -> Int[np.ndarray, " frames"]:
        """The latest step at each frame of the match."""
        return np.repeat(self.past.frames, np.diff(self.frames, append=len(self.match.time)))

    @cached_property
    def seen(self) -> Bool[np.ndarray, " steps"]:
        """Whether the ball is seen."""
        return ~np.isnan(self.ball)

    @cached_property
    def gap(self) -> Float[np.ndarray, "steps players"]:
        """Metres from each player to the ball."""
        return np.abs(self.players - self.ball[:, None])

    @cached_property
    def near(self) -> tuple[Int[np.ndarray, " pairs"], Int[np.ndarray, " pairs"]]:
        """The step and the player, each time that somebody is near the ball."""
        step, player = np.nonzero(self.gap < NEAR_METRES)
        return step, player

    @cached_property
    def beyond(self) -> Float[np.ndarray, " steps"]:
        """Metres by which the ball is outside the lines; negative inside them."""
        return self.outside(self.ball)

    @cached_property
    def at_a_line(self) -> Bool[np.ndarray, " steps"]:
        """Whether the ball is on or over a line, or is about to be."""
        return np.fmax(self.beyond, self.outside(self.ball + 0.2 * self.arriving)) > -0.5

    @cached_property
    def in_a_box(self) -> Bool[np.ndarray, " steps"]:
        """Whether the ball is in either penalty area, or behind it."""
        x, y = np.abs(self.ball.real), np.abs(self.ball.imag)
        return (x > self.match.pitch.length / 2 - 16.5) & (y < 20.16)

    @cached_property
    def arriving(self) -> Complex[np.ndarray, " steps"]:
        """The ball's velocity up to each step."""
        return _velocity(self.past.time, self.ball)

    @cached_property
    def leaving(self) -> Complex[np.ndarray, " steps"]:
        """The ball's velocity from each step on. This alone looks ahead."""
        return -_velocity(-self.past.time[::-1], self.ball[::-1])[::-1]

    @cached_property
    def running(self) -> Complex[np.ndarray, " pairs"]:
        """The velocity of each `near` player up to his step, or zero if it is not known."""
        step, player = self.near
        before = self.past.ago(2 * VELOCITY_SECONDS - STEP / 2)[step]
        seconds = np.maximum(self.past.time[step] - self.past.time[before], STEP)
        velocity = (self.players[step, player] - self.players[before, player]) / seconds
        return np.where(np.isnan(velocity), 0, velocity)

    def outside(self, points: Complex[np.ndarray, "*points"]) -> Float[np.ndarray, "*points"]:
        """Metres by which points are outside the lines; negative inside them."""
        pitch = self.match.pitch
        return np.maximum(
            np.abs(points.real) - pitch.length / 2, np.abs(points.imag) - pitch.width / 2
        )


def motion_of(match: Match) -> Motion:
    """Thin a match to one frame in each `STEP`, and hide the positions that were filled in."""
    new_period = np.diff(match.period, prepend=-1) != 0
    frames = np.flatnonzero(new_period | (np.diff(step_number(match.time), prepend=0) != 0))
    seconds = np.where(new_period[frames[1:]], _INTERVAL_SECONDS, np.diff(match.time[frames]))
    ball, players = (
        np.ascontiguousarray(xy[frames], np.float32).view(np.complex64)[..., 0]
        for xy in (match.ball, match.positions)
    )
    if match.filled is not None:
        filled = match.filled[frames]
        ball[filled[:, 0]] = players[filled[:, 1:]] = complex(np.nan, np.nan)
    return Motion(match, frames, Lookback(np.append(0.0, np.cumsum(seconds))), ball, players)


def step_number(time: Float[np.ndarray, "*times"] | float) -> Float[np.ndarray, "*times"] | float:
    """Which step each time falls in. The edges lie clear of the usual rates' timestamps."""
    return np.floor(time / STEP + 0.13)


def _velocity(
    clock: Float[np.ndarray, " steps"], ball: Complex[np.ndarray, " steps"]
) -> Complex[np.ndarray, " steps"]:
    seen = ~np.isnan(ball)
    clock, points = clock[seen], ball[seen]
    before = Lookback(clock).ago(VELOCITY_SECONDS)
    seconds = clock - clock[before]
    known = (seconds > STEP / 2) & (seconds < 1)
    velocity = np.full(len(ball), complex(np.nan, np.nan))
    velocity[seen] = (points - points[before]) * (1 / np.where(known, seconds, np.nan))
    return velocity
