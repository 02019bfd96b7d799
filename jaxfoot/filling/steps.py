"""A match at one step a second, on one clock, with the home team always attacking towards +x."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy.ndimage import gaussian_filter1d

from jaxfoot.tracking.match import BREAK_SECONDS, Match

TEAM_SIZE = 11
SLOTS = 2 * TEAM_SIZE
"""A slot is one of a team's eleven places. A substitute takes that of the player who went off."""
TEAM_OF_SLOT = np.arange(SLOTS) // TEAM_SIZE
LONGEST_BREAK_SECONDS = 60.0
"""After this long nothing of the play before is left, so longer breaks are cut to it."""


@dataclass(frozen=True, eq=False)
class Steps:
    """Step `n` is at `n` seconds on `clock`."""

    match: Match

    @cached_property
    def clock(self) -> Float[np.ndarray, " frames"]:
        """Each frame's seconds from the start of the match."""
        seconds = np.minimum(np.diff(self.match.time), LONGEST_BREAK_SECONDS)
        seconds[np.diff(self.match.period) != 0] = LONGEST_BREAK_SECONDS
        return np.append(0.0, np.cumsum(seconds))

    @cached_property
    def turn(self) -> Float[np.ndarray, " frames"]:
        """The factor, +1 or -1, between each frame's coordinates and those of the steps."""
        turn = np.ones(len(self.clock), np.float32)
        for period, frames in self.match.periods.items():
            turn[frames] = self.match.home_direction[period]
        return turn

    @cached_property
    def times(self) -> Float[np.ndarray, " steps"]:
        """The steps' times, which go on past the last frame."""
        return np.arange(int(self.clock[-1]) + 2.0)

    @cached_property
    def frame(self) -> Int[np.ndarray, " steps"]:
        """The frame nearest to each step."""
        return nearest(self.clock, self.times)

    @cached_property
    def tracked(self) -> Bool[np.ndarray, " steps"]:
        """Whether a step is in a tracked stretch, and not in a break."""
        return np.abs(self.clock[self.frame] - self.times) <= BREAK_SECONDS / 2

    def at_steps(self, track: Float[np.ndarray, "frames 2"]) -> Float[np.ndarray, "steps 2"]:
        """A turned track at each step that is within half a step of a sighting, and else NaN."""
        frames = np.flatnonzero(~np.isnan(track[:, 0]))
        if not len(frames):
            return np.full((len(self.times), 2), np.nan)
        clock, points = self.clock[frames], track[frames]
        here = nearest(clock, self.times)
        ahead = self.times - clock[here]
        # Carry a sighting on to the step at the velocity that it had.
        other = nearest(clock, clock[here] - 0.5 * np.sign(ahead))
        seconds = clock[here] - clock[other]
        velocity = (points[here] - points[other]) / np.where(seconds, seconds, np.inf)[:, None]
        carried = points[here] + velocity.clip(-8, 8) * ahead[:, None]
        return np.where(np.abs(ahead[:, None]) <= 0.5, carried, np.nan)


def nearest(ordered: Float[np.ndarray, " n"], values: np.ndarray) -> np.ndarray:
    """The index of the entry nearest to each value."""
    return np.searchsorted((ordered[1:] + ordered[:-1]) / 2, values)


def bridged(values: Float[np.ndarray, "steps *rest"]) -> Float[np.ndarray, "steps *rest"]:
    """Each column with straight lines for its NaNs, level at the ends, or 0 if it has no value."""
    columns, steps = values.reshape(len(values), -1).T.copy(), np.arange(len(values))
    for column in columns:
        known = ~np.isnan(column)
        column[:] = np.interp(steps, steps[known], column[known]) if known.any() else 0
    return columns.T.reshape(values.shape)


def blurred(values: np.ndarray, steps: float) -> np.ndarray:
    """Smoothed along the first axis by a Gaussian of this deviation."""
    return gaussian_filter1d(values, steps, axis=0, mode="nearest", truncate=3)


def mean_of(values: np.ndarray, counted: np.ndarray, axis: int) -> np.ndarray:
    """The mean of the points that are counted, and NaN where none are."""
    count = counted.sum(axis)[..., None]
    return np.where(counted[..., None], values, 0).sum(axis) / np.where(count, count, np.nan)


def regress(
    clues: Float[np.ndarray, "rows clues"],
    values: Float[np.ndarray, "rows values"],
    weight: Float[np.ndarray, " rows"],
    penalty: float,
) -> Float[np.ndarray, "clues values"]:
    """The coefficients of a weighted ridge regression."""
    # At these sizes BLAS spends far longer waking its threads than multiplying.
    weighted, both = clues.T * weight, np.vstack([clues.T, values.T])
    sums, count = np.einsum("cr,br->cb", np.ascontiguousarray(weighted), both), clues.shape[1]
    return np.linalg.solve(sums[:, :count] + penalty * np.eye(count), sums[:, count:])


def team_movement(tracks: Float[np.ndarray, "steps players 2"]) -> Float[np.ndarray, "steps 2"]:
    """Where a team has got to, by adding up the mean move of those who are in view."""
    moves = np.diff(tracks, axis=0, prepend=tracks[:1])
    return np.nan_to_num(mean_of(moves, ~np.isnan(moves[..., 0]), 1)).cumsum(0)


def team_centre(tracks: Float[np.ndarray, "steps players 2"]) -> Float[np.ndarray, "steps 2"]:
    """The middle of a team: its movement, held to those in view so that it cannot drift."""
    moved, seen = team_movement(tracks), ~np.isnan(tracks[..., 0])
    usual = np.zeros(tracks.shape[1:])
    for _ in range(4):
        centre = bridged(mean_of(tracks - usual, seen, 1))
        usual = np.nan_to_num(mean_of(tracks - centre[:, None], seen, 0))
    return moved + blurred(centre - moved, 3)
