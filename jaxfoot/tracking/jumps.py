"""Steps that no player could have made: swapped identities and tracking glitches."""

import numpy as np
from jaxtyping import Bool, Float

TOP_SPEED = 13.0
"""Metres a second, above any footballer's."""
NOISE_METRES = 0.3
"""Allowed on top, or position noise would read as a jump at high frame rates."""


def length_of(x: Float[np.ndarray, "*steps"], y: Float[np.ndarray, "*steps"]) -> np.ndarray:
    """As `np.hypot`, whose care for overflow makes it five times as slow."""
    return np.sqrt(x * x + y * y)


def is_jump(
    metres: Float[np.ndarray, "*steps"], seconds: Float[np.ndarray, "*#steps"] | float
) -> Bool[np.ndarray, "*steps"]:
    """Whether a player's step is impossible. A step to or from an unseen position is not."""
    return metres > TOP_SPEED * seconds + NOISE_METRES
