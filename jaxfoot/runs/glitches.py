"""A player's motion with the tracking's faults taken out, as whole runs need it.

A step that departs from its neighbours by more than the track's noise is a glitch, and adds
nothing to speed. If the track soon comes back, the stray positions are mended. If it stays where
no player could have got to, or speeds up as no player can, it is cut there as at a jump.
"""

import numpy as np
from jaxtyping import Bool, Float
from scipy.ndimage import find_objects, label, median_filter

from jaxfoot.runs.motion import Motion, Smoother, Track, norm, steps, track_of
from jaxfoot.tracking.jumps import is_jump
from jaxfoot.tracking.match import Match

NEIGHBOUR_SECONDS = 0.5
"""A step is compared with the median velocity over this long."""
LEAST_GLITCH_METRES = 0.15
STRAY_SECONDS = 0.5
"""A track that comes back within this time has only strayed."""
SPEED_LIMIT = 11.5
"""Metres a second, above any footballer's over a whole second."""
ACCELERATION_LIMITS = {0.4: 14.0, 1.0: 9.0}
"""In m/s², above any footballer's, by the seconds over which it is measured."""
LURCH_SECONDS, RUNNING_SPEED, STEADY_SHARE = 0.7, 5.0, 0.7
"""A brief fault is bridged if the player is running, at much the same speed, on both sides."""


def mended_motion(match: Match, player: int, smoothing: float = 1.0) -> Motion:
    """Speed and acceleration across lost frames, and without glitches."""
    track = track_of(match, player)
    moves = steps(track.points)
    errors, tolerance = _errors(track, moves)
    points, jump = track.points, np.zeros_like(track.gap)
    if errors.any():
        drift = np.cumsum(errors, axis=1, dtype=float)
        lasting = _running_median(drift, 2 * STRAY_SECONDS / track.usual)
        points = points - (drift - lasting)
        jump = errors.any(0) & is_jump(norm(steps(points)) - tolerance, track.seconds)
        moves = moves - errors
    cut = track.gap | jump
    impossible = ~cut & _impossible(track, moves, cut)
    smoother = Smoother(track, cut | impossible, smoothing)
    speed = smoother.speed(moves)
    for (lurch,) in find_objects(label(impossible)[0]) if impossible.any() else ():
        around = slice(lurch.start - 1, lurch.stop + 1)
        sides = speed[around][[0, -1]]
        brief = track.seconds[lurch].sum() <= LURCH_SECONDS
        steady = sides.min() >= max(RUNNING_SPEED, STEADY_SHARE * sides.max())
        if brief and steady and not cut[lurch.start : around.stop].any():
            speed[around] = np.linspace(sides[0], sides[1], len(speed[around]))
        else:
            jump[lurch] = True
    acceleration, settled = smoother.rate(steps(speed)), smoother.settled()
    return Motion(
        track.frames, points, speed, acceleration, track.gap, jump, settled, 1 / track.usual
    )


def _errors(
    track: Track, moves: Float[np.ndarray, "2 samples"]
) -> tuple[Float[np.ndarray, "2 samples"], float]:
    """How far each glitch departs from its neighbours, and how far an ordinary step may."""
    errors, stepped = np.zeros_like(moves), np.flatnonzero(~track.gap)
    if not len(stepped):
        return errors, 0.0
    seconds = track.seconds[stepped].astype(np.float32)
    velocity = moves.take(stepped, axis=1) / seconds
    departure = (velocity - _running_median(velocity, NEIGHBOUR_SECONDS / track.usual)) * seconds
    metres = norm(departure)
    tolerance = max(LEAST_GLITCH_METRES, _beyond_noise(metres))
    glitch = metres > tolerance
    errors[:, stepped[glitch]] = departure[:, glitch]
    return errors, tolerance


def _impossible(
    track: Track, moves: Float[np.ndarray, "2 samples"], cut: Bool[np.ndarray, " samples"]
) -> Bool[np.ndarray, " samples"]:
    """Jumps that the vendor has smoothed out: they pass as single steps, but not as a motion."""
    impossible = np.zeros_like(cut)
    for width, limit in ACCELERATION_LIMITS.items():
        smoother = Smoother(track, cut, width)
        velocity = np.stack([smoother.rate(axis) for axis in moves])
        acceleration = smoother.speed(steps(velocity))
        impossible |= acceleration > max(limit, _beyond_noise(acceleration))
    return impossible | (norm(velocity) > SPEED_LIMIT)


def _beyond_noise(sizes: Float[np.ndarray, " samples"]) -> float:
    """A size that noise like the usual among these reaches about once in a million samples."""
    return 2.5 * float(np.quantile(sizes[:: len(sizes) // 5000 + 1], 0.9)) if len(sizes) else 0.0


def _running_median(values: Float[np.ndarray, "2 samples"], samples: float) -> np.ndarray:
    size = max(2 * round(samples / 2) + 1, 5)
    return np.stack([median_filter(axis, size, mode="mirror") for axis in values])
