"""A pitch's markings as lines, for the pages and the PDF. Metres from the centre spot, y up."""

from collections.abc import Iterable

import numpy as np
from jaxtyping import Float

from jaxfoot.tracking.match import Pitch

Line = Float[np.ndarray, "_points 2"]
STRIPES = 14
CIRCLE_METRES, SPOT_METRES = 9.15, 11.0
BOXES = ((16.5, 20.16), (5.5, 9.16), (-1.6, 3.66))
"""The depth and half the width of the penalty area, the goal area and the goal."""


def markings(pitch: Pitch) -> list[Line]:
    """The touchlines, the halfway line, the circle and, on a pitch that has room, the areas."""
    x, y = pitch.length / 2, pitch.width / 2
    roomy = x > 2 * BOXES[0][0] and y > BOXES[0][1]
    end = [_box(x, x - depth, half) for depth, half in (BOXES if roomy else BOXES[-1:])]
    if roomy:
        angle = np.arccos((BOXES[0][0] - SPOT_METRES) / CIRCLE_METRES)
        end += [_arc(x - SPOT_METRES, CIRCLE_METRES, angle), _arc(x - SPOT_METRES, 0.12, np.pi)]
    middle = [np.array([(0, -y), (0, y)]), _arc(0, min(CIRCLE_METRES, y / 3), np.pi)]
    return [_box(-x, x, y), *middle, *end, *(-line for line in end)]


def svg_path(lines: Iterable[np.ndarray], digits: int = 1) -> str:
    """SVG path data, whose y points down."""
    return "".join(
        "M" + " ".join(f"{x:g},{0 - y:g}" for x, y in line.astype(float).round(digits).tolist())
        for line in lines
    )


def svg_pitch(pitch: Pitch) -> dict[str, float | str]:
    """A pitch as the pages' script takes it: its size, its `markings` and its mown `stripes`."""
    edges = np.linspace(-pitch.length / 2, pitch.length / 2, STRIPES + 1)[:-1].reshape(-1, 2)
    return {
        "length": float(pitch.length),
        "width": float(pitch.width),
        "markings": svg_path(markings(pitch), 2),
        "stripes": svg_path(_box(left, right, pitch.width / 2) for left, right in edges),
    }


def _box(left: float, right: float, half: float) -> Line:
    corners = [(left, -half), (right, -half), (right, half), (left, half), (left, -half)]
    return np.array(corners, float)


def _arc(x: float, radius: float, angle: float) -> Line:
    """`angle` either side of the direction of -x."""
    angles = np.linspace(-angle, angle, max(7, round(2 * angle * radius)))
    return np.column_stack([x - radius * np.cos(angles), radius * np.sin(angles)])
