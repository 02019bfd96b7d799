"""Restoring players and ball that were unseen for a few seconds."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from jaxtyping import Bool, Float, Int

from jaxfoot.files import PathLike, write_table
from jaxfoot.forecast.windows import cut_in_batches
from jaxfoot.models.interface import FRAME_SECONDS
from jaxfoot.tracking import Match, write
from jaxfoot.tracking.jumps import is_jump
from jaxfoot.tracking.resample import SAME_INSTANT, frame_at, stretch_of

if TYPE_CHECKING:
    import pandas as pd

    from jaxfoot.forecast.model import Model

LONGEST_GAP_SECONDS = 6.0
_EDGE_SECONDS = 0.5
"""How long the velocity measured at a gap's edge outweighs the network's."""


@dataclass(frozen=True)
class Filled:
    """A match with its gaps restored, and where."""

    match: Match
    players: Bool[np.ndarray, "frames players"]
    ball: Bool[np.ndarray, " frames"]

    def to_frame(self) -> "pd.DataFrame":
        """The tracking table with a `filled` column."""
        return self.match.to_frame().assign(filled=self._rows())

    def write(self, path: PathLike) -> None:
        """Save that table as CSV, or as a stored match."""
        if Path(path).suffix.lower() == ".parquet":
            write(self.match, path, filled=self._rows())
        else:
            write_table(self.to_frame(), path)

    def _rows(self) -> Bool[np.ndarray, " rows"]:
        seen = np.column_stack([self.match.positions[..., 0], self.match.ball[:, 0]])
        return np.column_stack([self.players, self.ball])[~np.isnan(seen)]


def fill(model: "Model", match: Match) -> Filled:
    """Restore each gap of up to 6 s that has a sighting at both ends and no break in it."""
    tracks = np.concatenate([match.ball[:, None], match.positions], axis=1)
    filled = np.zeros(tracks.shape[:2], bool)
    who, before, after = _gaps(match, tracks)
    if not len(who):
        return Filled(match, filled[:, 1:], filled[:, 0])
    paths, starts = _network_paths(model, match, who, before, after)

    def path_at(gap: np.ndarray, frames: np.ndarray) -> np.ndarray:
        return _cubic(paths, gap, (match.time[frames] - starts[gap]) / FRAME_SECONDS)

    def edge(frames: np.ndarray, outwards: int) -> tuple[np.ndarray, np.ndarray]:
        """How far the network's path misses a sighting, and how fast that grows into the gap."""
        first, stop = stretch_of(match, frames).T
        outer, gaps = np.clip(frames + outwards, first, stop - 1), np.arange(len(who))
        miss, outer_miss = (tracks[f, who] - path_at(gaps, f) for f in (frames, outer))
        seconds = np.abs(match.time[frames] - match.time[outer]).clip(SAME_INSTANT)
        growth = np.nan_to_num(miss - outer_miss) / seconds[:, None]
        return miss, growth * ~is_jump(np.hypot(*growth.T) * seconds, seconds)[:, None]

    lengths = after - before - 1
    gap = np.repeat(np.arange(len(who)), lengths)
    frames = np.arange(len(gap)) + np.repeat(before + 1 - (np.cumsum(lengths) - lengths), lengths)
    restored, span = path_at(gap, frames), (match.time[after] - match.time[before])[gap, None]
    for ends, outwards in ((before, -1), (after, 1)):
        miss, growth = edge(ends, outwards)
        seconds = np.abs(match.time[frames] - match.time[ends[gap]])[:, None]
        near = 1 - seconds / span
        restored += miss[gap] * near + growth[gap] * seconds * near**2 * np.exp(
            -seconds / _EDGE_SECONDS
        )
    tracks[frames, who[gap]], filled[frames, who[gap]] = restored, True
    keeper = match.goalkeeper.copy()
    player = who[gap] > 0
    keeper[frames[player], who[gap][player] - 1] = match.goalkeeper[
        before[gap][player], who[gap][player] - 1
    ]
    return Filled(
        replace(match, ball=tracks[:, 0], positions=tracks[:, 1:], goalkeeper=keeper),
        filled[:, 1:],
        filled[:, 0],
    )


def _gaps(match: Match, tracks: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each gap's object, and the frames of the sightings on either side."""
    change = np.diff(np.isnan(tracks[..., 0].T).astype(np.int8), axis=1)
    who, frame = np.nonzero(change)
    opens = np.flatnonzero((change[who, frame][:-1] == 1) & (np.diff(who) == 0))
    who, before, after = who[opens], frame[opens], frame[opens + 1] + 1
    seconds = match.time[after] - match.time[before]
    metres = np.hypot(*(tracks[after, who] - tracks[before, who]).T)
    wanted = match.time[after] - match.time[before + 1] <= LONGEST_GAP_SECONDS + SAME_INSTANT
    wanted &= (after < stretch_of(match, before)[:, 1]) & ((who == 0) | ~is_jump(metres, seconds))
    return who[wanted], before[wanted], after[wanted]


def _network_paths(
    model: "Model", match: Match, who: np.ndarray, before: np.ndarray, after: np.ndarray
) -> tuple[Float[np.ndarray, "gaps steps 2"], Float[np.ndarray, " gaps"]]:
    """The object's path through a window centred on each gap, and the time that it starts."""
    network = model.network
    half_gap = (match.time[after] - match.time[before]) / 2 / FRAME_SECONDS
    steps = np.round(half_gap - (network.horizon - network.frames_read + 1) / 2).clip(0)
    origins = before.copy()
    for period in match.periods:
        here = match.period[before] == period
        origins[here] = frame_at(match, period, (match.time[before] + steps * FRAME_SECONDS)[here])
    paths, done = [], 0
    for windows in cut_in_batches(match, origins, network):
        scenes = windows.scenes(given=np.ones(windows.who.shape, bool))
        # An object that the window missed keeps a zero path, which the edges turn into a curve.
        is_it = (windows.who == who[done : done + len(windows.who), None]) & windows.seen.any(-1)
        paths.append(
            np.einsum(
                "wa,wasc->wsc", is_it * windows.turn[:, None], model.predict(scenes).positions
            )
        )
        done += len(windows.who)
    return np.concatenate(paths), match.time[origins] - (network.frames_read - 1) * FRAME_SECONDS


def _cubic(
    paths: Float[np.ndarray, "gaps steps 2"],
    gap: Int[np.ndarray, " points"],
    step: Float[np.ndarray, " points"],
) -> Float[np.ndarray, "points 2"]:
    """Catmull-Rom interpolation of each gap's path at fractional steps."""
    whole, t = np.floor(step).astype(int), (step % 1)[:, None]
    a, b, c, d = (paths[gap, np.clip(whole + k, 0, paths.shape[1] - 1)] for k in range(-1, 3))
    return b + t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))) / 2
