"""Formations, the planted run types and the simulation's conventions.

A point is the complex number x + iy in metres. In a team's own frame it attacks towards +x and
its left is +y. Slots 0 to 10 are the home team and 11 to 21 the away team, goalkeepers first.
"""

from typing import NamedTuple

import numpy as np
from jaxtyping import Complex, Float

STEP = 0.1
"""Seconds between simulated instants, whatever the frame rate asked for."""
SLOT_TEAM = np.repeat([0, 1], 11)
FORWARD = 1.0 - 2 * SLOT_TEAM
"""Times a point, this turns a slot's own frame into the pitch's, and back."""
KEEPER = np.arange(22) % 11 == 0

_BACK_FOUR = {"GK": 0j, "LB": -9 + 22j, "LCB": -16 + 8j, "RCB": -16 - 8j, "RB": -9 - 22j}
_BACK_THREE = {"GK": 0j, "LCB": -14 + 14j, "CB": -17 + 0j, "RCB": -14 - 14j}
FORMATIONS = {
    "4-4-2": _BACK_FOUR
    | {"LM": 8 + 21j, "LCM": 0 + 7j, "RCM": 0 - 7j, "RM": 8 - 21j, "LF": 17 + 6j, "RF": 17 - 6j},
    "4-3-3": _BACK_FOUR
    | {"DM": -5 + 0j, "LCM": 4 + 9j, "RCM": 4 - 9j, "LW": 14 + 20j, "ST": 19 + 0j, "RW": 14 - 20j},
    "3-5-2": _BACK_THREE
    | {"LWB": 3 + 24j, "LCM": 4 + 10j, "DM": -4 + 0j, "RCM": 4 - 10j, "RWB": 3 - 24j}
    | {"LF": 17 + 6j, "RF": 17 - 6j},
}
"""Each position's offset from the outfield centroid when its team has the ball."""


class RunType(NamedTuple):
    """A run on the left wing; on the right it is mirrored."""

    name: str
    start: complex
    """From the centroid of the outfield team-mates."""
    heading: float
    """Degrees anticlockwise from straight ahead."""
    bend: float
    """Degrees a second."""
    seconds: float


RUN_TYPES = (
    RunType("in behind", 17 + 7j, 10, -8, 2.4),
    RunType("overlap", -7 + 21j, 20, -12, 3.0),
    RunType("coming short", 16 + 8j, 180, 0, 1.8),
    RunType("pulling wide", 2 + 8j, 58, -4, 1.7),
    RunType("cutting inside", 11 + 20j, -55, -8, 2.4),
    RunType("down the line", 11 + 21j, 10, -4, 2.4),
    RunType("through the middle", -3 + 8j, -12, 0, 2.6),
    RunType("dropping off", -6 + 19j, 175, 0, 1.8),
)


def limit(
    vectors: Complex[np.ndarray, "*shape"], longest: Float[np.ndarray, "*#shape"] | float
) -> Complex[np.ndarray, "*shape"]:
    """Shorten the vectors that are longer than `longest`."""
    return vectors * (longest / np.maximum(np.abs(vectors), longest))


def inside(points: Complex[np.ndarray, "*shape"], margin: float) -> Complex[np.ndarray, "*shape"]:
    """The nearest points that are at least `margin` metres inside the pitch."""
    x, y = 52.5 - margin, 34 - margin
    return np.minimum(np.maximum(points.real, -x), x) + 1j * np.minimum(
        np.maximum(points.imag, -y), y
    )


def scatter(rng: np.random.Generator, *shape: int) -> Complex[np.ndarray, "..."]:
    """Points whose coordinates are standard normal."""
    return rng.standard_normal((*shape, 2)).view(complex)[..., 0]
