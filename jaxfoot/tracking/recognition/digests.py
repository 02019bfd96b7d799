"""Digests that recognise exact copies, which is all that arrays in unknown units allow."""

import numpy as np
from jaxtyping import Bool, Float, UInt64

from jaxfoot.tracking.match import Match

_NUMBERS_AT_ONCE = 2**20


def step_digests(
    scenes: Float[np.ndarray, "scenes agents frames 2"],
) -> tuple[UInt64[np.ndarray, "scenes frames"], Bool[np.ndarray, "scenes frames"]]:
    """A digest of each frame with the one before it, and which of those identify their scene.

    Those are the steps in which something moves or, in a scene with none, its last frame.
    """
    parts = np.array_split(scenes, scenes.size // _NUMBERS_AT_ONCE + 1)
    frames = np.concatenate([_frame_digests(part) for part in parts])
    before = np.concatenate([frames[:, :1], frames[:, :-1]], axis=1)
    telling = (frames != before) & (frames != 0) & (before != 0)
    telling[:, -1] |= ~telling.any(axis=1) & (frames[:, -1] != 0)
    return _mix(before) + frames, telling


def match_digest(match: Match) -> UInt64[np.ndarray, " 1"]:
    """A digest of a sample of the frames, for play so plain that it has no landmarks."""
    sample = match.objects(np.linspace(0, len(match.time) - 1, 200).astype(int))
    return _mix(_frame_digests(sample.swapaxes(0, 1)[None])).sum(axis=1)


def _frame_digests(
    scenes: Float[np.ndarray, "scenes agents frames 2"],
) -> UInt64[np.ndarray, "scenes frames"]:
    """The same for any order of the agents and any mirror image, and 0 if nobody is seen."""
    points = np.abs(scenes, dtype=np.float32, order="C")
    points[np.isnan(points[..., 0]) | np.isnan(points[..., 1])] = 0
    return _mix(points.view(np.uint64)[..., 0]).sum(axis=1)


def _mix(values: UInt64[np.ndarray, "*shape"]) -> UInt64[np.ndarray, "*shape"]:
    """Spread every bit over all 64, so that sums of different values hardly ever agree."""
    for _ in range(2):
        values = (values ^ values >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
    return values
