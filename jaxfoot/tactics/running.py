"""How a footballer follows a drawn line. Places and velocities are complex numbers inside."""

import math

import numpy as np
from jaxtyping import Float

from jaxfoot.tactics.changes import PACES

TOP_SPEED = max(PACES.values())
HARDEST_CHANGE = 4.5
"""Metres a second, each second, by which he can speed up, brake or turn."""
_SPEED_WITH_NO_PUSH_LEFT, _PUSH_SECONDS = 9.5, 1.3
_PLANNED_BRAKING = 3.5
_LOOK_AHEAD_METRES, _LOOK_AHEAD_SECONDS = 0.8, 0.35
_FINISHING_SPEED = 2.5
"""He eases up towards the end of his route, but does not stop dead."""
_ARRIVED_METRES, _ARRIVED_SPEED = 0.8, 4.5
_TICK_SECONDS, _SPACING_METRES = 0.04, 0.1
Path = Float[np.ndarray, "_steps 2"]


def follow(
    start: Float[np.ndarray, " 2"],
    velocity: Float[np.ndarray, " 2"],
    route: Float[np.ndarray, "points 2"],
    pace: float,
    frame_seconds: float,
    steps: int,
) -> tuple[Path, bool]:
    """His place now and after each step, until he arrives or time is up, and whether he arrived.

    He keeps his momentum and makes for a point a little way along the route, so he rounds its
    corners and overshoots a sharp one.
    """
    place, moving = complex(*start), _at_most(complex(*velocity), TOP_SPEED)
    line = _evenly(
        np.append(place, route[:, 0] + 1j * route[:, 1]), 2 * pace * frame_seconds * steps
    )
    ticks = math.ceil(frame_seconds / _TICK_SECONDS - 1e-6)
    tick, aim, last = frame_seconds / ticks, 0, len(line) - 1
    path, arrived = [place], False
    while len(path) <= steps and not arrived:
        for _ in range(ticks):
            ahead = _LOOK_AHEAD_METRES + _LOOK_AHEAD_SECONDS * abs(moving)
            while aim < last and abs(line[aim] - place) < ahead:
                aim += 1
            way = line[aim] - place
            left = abs(way) + (last - aim) * _SPACING_METRES
            speed = min(pace, math.sqrt(_FINISHING_SPEED**2 + 2 * _PLANNED_BRAKING * left))
            push = (_SPEED_WITH_NO_PUSH_LEFT - abs(moving)) / _PUSH_SECONDS
            change = _at_most(way / (abs(way) + 1e-9) * speed - moving, HARDEST_CHANGE * tick)
            moving = _at_most(moving + change, abs(moving) + push * tick)
            place += moving * tick
            arrived |= left < _ARRIVED_METRES and abs(moving) < _ARRIVED_SPEED
        path.append(place)
    return np.column_stack([np.real(path), np.imag(path)]), arrived


def length_of(path: Path) -> float:
    """In metres."""
    return float(np.linalg.norm(np.diff(path, axis=0), axis=-1).sum())


def _evenly(corners: np.ndarray, longest: float) -> list[complex]:
    along = np.append(0, np.abs(np.diff(corners)).cumsum())
    end = min(along[-1], longest)
    return np.interp(np.append(np.arange(0, end, _SPACING_METRES), end), along, corners).tolist()


def _at_most(vector: complex, size: float) -> complex:
    return vector * (size / abs(vector)) if abs(vector) > size else vector
