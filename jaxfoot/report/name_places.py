"""Where to write each player's name so that it covers no marker and no other name."""

import numpy as np
from jaxtyping import Float, Int

SIDES = np.array([[0, -1], [0, 1], [1, 0], [-1, 0]])
"""Below, above, right and left of a marker, in order of preference."""
NO_ROOM = -1


def name_offsets(
    sizes: Float[np.ndarray, "markers 2"], radii: Float[np.ndarray, " markers"]
) -> Float[np.ndarray, "markers sides 2"]:
    """From the centre of each marker to that of its name, on each side."""
    return SIDES[None] * (sizes[:, None] / 2 + radii[:, None, None])


def choose_sides(
    points: Float[np.ndarray, "times markers 2"],
    sizes: Float[np.ndarray, "markers 2"],
    radii: Float[np.ndarray, " markers"],
    corners: Float[np.ndarray, "2 2"],
    before: Int[np.ndarray, " markers"] | None = None,
    always: int = 0,
) -> Int[np.ndarray, " markers"]:
    """For each marker, a row of `SIDES` that is clear at all the times, or else `NO_ROOM`.

    Args:
        points: The markers' centres, most important first, with NaN for the absent.
        sizes: The width and height of each name, with 0 for no name.
        radii: Those of the markers.
        corners: The lowest and highest point that a name may reach.
        before: The sides in use. A name stays where it is for as long as that is clear.
        always: The first so many names are written even where there is no room.
    """
    count, half = len(sizes), sizes / 2
    centres = points[:, :, None] + name_offsets(sizes, radii)[None]
    reach = half[:, None, None] + 0.9 * radii[None, None, :, None]
    covered = _touch(centres[..., None, :] - points[:, None, None], reach).sum(-1)
    outside = (centres - half[:, None] < corners[0]) | (centres + half[:, None] > corners[1])
    cost = covered + count * outside.any((0, -1))
    sides = np.full(count, NO_ROOM)
    for row in np.flatnonzero((sizes[:, 0] > 0) & ~np.isnan(points[..., 0]).all(0)):
        liking = np.arange(len(SIDES)) != (0 if before is None else before[row])
        side = (2 * cost[row] + liking).argmin()
        if cost[row, side] == 0 or row < always:
            sides[row] = side
            cost += _touch(centres - centres[:, row, side, None, None], (half + half[row])[:, None])
    return sides


def _touch(gaps: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """Whether boxes overlap at any time, which is the first axis."""
    return (np.abs(gaps) < reach).all(-1).any(0)
