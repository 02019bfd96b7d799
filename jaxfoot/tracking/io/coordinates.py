"""From a file's units and origin to metres from the centre spot."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from jaxfoot.tracking.io.conventions import METRES, Origin, grid_size
from jaxfoot.tracking.match import Match, Pitch
from jaxfoot.tracking.sightings import STRAYS

STRAY = 30.0
"""Metres beyond the lines at which a position is an error."""


class Reading(NamedTuple):
    """One way to read a file's coordinates."""

    units: str = "m"
    origin: Origin = "centre"

    def metres(
        self, xy: Float[np.ndarray, "*points 2"], pitch: Pitch
    ) -> Float[np.ndarray, "*points 2"]:
        """Points in the file's coordinates as metres from the centre spot, y up."""
        size, grid = np.array([pitch.length, pitch.width]), grid_size(self.units)
        scale = size / grid if grid else np.full(2, METRES[self.units])
        shift = np.zeros(2) if self.origin.startswith("centre") else size / 2
        flip = np.array([1, -1 if self.origin in ("top-left", "centre-y-down") else 1])
        return ((xy * scale - shift) * flip).astype(np.float32)

    def convert(self, match: Match) -> Match:
        """A match in the file's coordinates as one in ours."""
        if self == Reading():
            return match
        positions, ball = (self.metres(xy, match.pitch) for xy in (match.positions, match.ball))
        radius = match.radius
        if radius is not None:
            grid = grid_size(self.units)
            radius = radius * (match.pitch.length / grid[0] if grid else METRES[self.units])
        return replace(match, positions=positions, ball=ball, radius=radius)


def remove_strays(match: Match) -> Match:
    """Mark as not seen what is far off the pitch, or parked on a corner flag. Works in place."""
    half = np.array([match.pitch.length, match.pitch.width], np.float32) / 2
    dropped = dict(match.dropped)
    for xy in (match.positions, match.ball[:, None]):
        x, y = np.abs(xy[..., 0]), np.abs(xy[..., 1])
        far = (x > half[0] + STRAY) | (y > half[1] + STRAY)
        parked = _parked(xy, (x == half[0]) & (y == half[1]))
        for reason, cells in ((STRAYS, far), ("placeholders", parked)):
            if count := int(cells.sum()):
                xy[cells] = np.nan
                dropped[reason] = dropped.get(reason, 0) + count
    if match.filled is not None:
        match.filled[np.isnan(np.column_stack([match.ball[:, 0], match.positions[..., 0]]))] = False
    return replace(match, dropped=dropped)


def _parked(
    xy: Float[np.ndarray, "frames objects 2"], on_corner: Bool[np.ndarray, "frames objects"]
) -> Bool[np.ndarray, "frames objects"]:
    """Trackers with a corner origin write (0, 0) for what they have lost, which leaps there."""
    if not on_corner.any():
        return on_corner
    frames = np.arange(len(xy))[:, None]
    before = np.maximum.accumulate(np.where(on_corner, 0, frames), axis=0)
    leap = np.take_along_axis(xy, before[..., None], axis=0) - xy
    return on_corner & (np.hypot(leap[..., 0], leap[..., 1]) > 5)
