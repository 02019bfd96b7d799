"""One run as either set of rules cuts it from a track."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float


class Found(NamedTuple):
    """Frames are the match's, and each last frame is part of the run."""

    runner: int
    """An index into `Match.players`."""
    path: Float[np.ndarray, "samples 2"]
    """At even steps of time."""
    start_frame: int
    stride_frame: int
    end_frame: int
    in_possession: bool
    off_ball: bool
    off_ball_start_frame: int
    off_ball_end_frame: int
    distance: float
    peak_speed: float
    seen: float
    ended: str
    frame_rate: float
