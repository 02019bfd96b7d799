"""From a file's units and origin to metres from the centre spot, refusing what cannot be."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.io.conventions import Conventions, NeedsOptions, Origin, Units
from jaxfoot.tracking.jumps import is_jump
from jaxfoot.tracking.match import BREAK_SECONDS, Match, Pitch
from jaxfoot.tracking.sightings import STRAYS

METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "yd": 0.9144, "ft": 0.3048}
FULL_SCALE = {"0-1": 1.0, "0-100": 100.0}
SURROUND = 8.0
"""Metres beyond the lines within which nearly all of a period's players stay."""
STRAY = 30.0
"""Metres beyond the lines at which a position is an error."""
_USUAL: tuple[tuple[Units, Origin], ...] = (
    *(("m", "centre"), ("m", "bottom-left"), ("0-1", "top-left"), ("0-1", "centre")),
    *(("0-100", "bottom-left"), ("0-100", "centre"), ("ft", "centre"), ("ft", "bottom-left")),
    *(("cm", "centre"), ("cm", "bottom-left"), ("mm", "centre"), ("mm", "bottom-left")),
)
Points = Float[np.ndarray, "*points 2"]


def to_metres(match: Match, conventions: Conventions) -> Match:
    """Convert a match that is in the file's own coordinates, and check extents and speeds."""
    converted = match
    if (conventions.units, conventions.origin) != _USUAL[0]:
        positions, ball = (
            _convert(xy, conventions.units, conventions.origin, match.pitch)
            for xy in (match.positions, match.ball)
        )
        converted = replace(match, positions=positions, ball=ball)
    for number in match.periods:
        period = converted.between(number)
        if _misfits(_sample(period), match.pitch):
            sound = _until_upheaval(period)
            if _misfits(_sample(sound), match.pitch):
                raise _wrong_convention(_sample(match.between(number)), match.pitch)
            note = f"At {sound.time[-1]:g} s of period {number} the players leap off the pitch."
            converted = replace(converted, notes=(*converted.notes, note))
        if _too_fast(period) and _too_fast(_until_upheaval(period)):
            raise JaxfootError(
                f"In period {number} most steps are faster than anyone can run. Check that times "
                "are in seconds, that the frame rate is right, and that `player` is stable."
            )
        if _too_slow(period):
            raise JaxfootError(
                f"In period {number} frames are far apart and hardly anyone moves, so time is not "
                "in seconds. If it is in milliseconds or frames, call the column time_ms or frame."
            )
    return converted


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
        match.filled[np.isnan(match.objects()[..., 0])] = False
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


def _convert(xy: Points, units: Units, origin: Origin, pitch: Pitch) -> Points:
    size = np.array([pitch.length, pitch.width])
    scale = size / FULL_SCALE[units] if units in FULL_SCALE else np.full(2, METRES[units])
    shift = np.zeros(2) if origin.startswith("centre") else size / 2
    flip = np.array([1, -1 if origin in ("top-left", "centre-y-down") else 1])
    return ((xy * scale - shift) * flip).astype(np.float32)


def _until_upheaval(period: Match) -> Match:
    """The frames before most players first leap at once, and at least the first three seconds.

    A wrong convention shows in these too. A fault that only starts there is a glitch, and must
    not decide whether the play before it can be read.
    """
    metres = np.linalg.norm(np.diff(period.positions, axis=0), axis=-1)
    leaps = is_jump(metres, np.diff(period.time)[:, None]).sum(axis=1)
    upheavals = period.time[:-1][leaps > np.isfinite(metres).sum(axis=1) / 2]
    end = max(upheavals.min(initial=np.inf), period.time[0] + 3)
    return period.between(int(period.period[0]), end=end)


def _sampled_frames(count: int) -> np.ndarray:
    return np.arange(0, count, 1 + count // 1000)


def _sample(part: Match) -> Float[np.ndarray, "frames players 2"]:
    return part.positions[_sampled_frames(len(part.time))]


def _misfits(sample: Float[np.ndarray, "frames players 2"], pitch: Pitch) -> bool:
    seen = np.isfinite(sample).all(axis=-1)
    xy = sample[seen].astype(float)
    if not len(xy):
        return False
    beyond = (np.abs(xy) - np.array([[pitch.length, pitch.width]]) / 2).max(axis=1)
    # Substitutes may sit far from the pitch, and lost players be parked there, but neither moves.
    moves = np.fmax.reduce(sample, axis=0) > np.fmin.reduce(sample, axis=0)
    active = np.broadcast_to(moves.any(axis=-1)[None] | ~moves.any(), seen.shape)[seen]
    low, high = np.quantile(xy, [0.02, 0.98], axis=0)
    huddled = seen.sum(axis=1).max() >= 6 and (high - low).max() < 3
    one_quarter = ((low > -3).all() or (low[0] > -3 and high[1] < 3)) and (beyond > 1).mean() > 0.05
    return bool(((beyond > SURROUND) & active).mean() > 0.03 or huddled or one_quarter)


def _wrong_convention(raw: Float[np.ndarray, "frames players 2"], pitch: Pitch) -> JaxfootError:
    low, high = np.quantile(raw[np.isfinite(raw).all(axis=-1)].astype(float), [0.01, 0.99], axis=0)
    cause = (
        f"Its players span x {low[0]:.4g} to {high[0]:.4g} and y {low[1]:.4g} to {high[1]:.4g}, "
        f"which does not fit the units and origin in force on a {pitch.length:g} x "
        f"{pitch.width:g} m pitch."
    )
    if high[1] - low[1] > 1.25 * (high[0] - low[0]) and not _misfits(raw[..., ::-1], pitch):
        return JaxfootError(f"{cause} x must run from goal to goal: swap the x and y columns.")
    for units, origin in _USUAL:
        if not _misfits(_convert(raw, units, origin, pitch), pitch):
            if origin != "centre":
                cause += " If y runs down the origin is top-left, and if up, bottom-left."
            return NeedsOptions(cause, units=units, origin=origin)
    return JaxfootError(f"{cause} Give --units, --origin and --pitch to `jaxfoot import`.")


def _steps(part: Match) -> tuple[np.ndarray, np.ndarray]:
    """Metres and seconds of a sample of the players' steps."""
    frames = _sampled_frames(len(part.time) - 1)
    metres = np.linalg.norm(part.positions[frames + 1] - part.positions[frames], axis=-1)
    seconds = np.broadcast_to(np.diff(part.time)[frames, None], metres.shape)
    return metres[np.isfinite(metres)], seconds[np.isfinite(metres)]


def _too_fast(part: Match) -> bool:
    metres, seconds = _steps(part)
    close = seconds <= BREAK_SECONDS
    return bool(close.sum() >= 100 and is_jump(metres[close], seconds[close]).mean() > 0.5)


def _too_slow(part: Match) -> bool:
    metres, seconds = _steps(part)
    if len(metres) < 500 or np.median(seconds) <= BREAK_SECONDS:
        return False
    return bool(np.quantile(metres, 0.9) < 1 and np.quantile(metres / seconds, 0.9) < 0.8)
