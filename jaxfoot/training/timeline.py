"""Play resampled to a network's frame rate and packed small, to live on the device."""

import math
import mmap
from typing import NamedTuple

import numpy as np
from jaxtyping import Array, Bool, Float, Int, Real, UInt8

from jaxfoot.filling import whole_pitch
from jaxfoot.models.protocol import Protocol
from jaxfoot.models.scene import ATTACKER, ATTACKING_KEEPER, BALL
from jaxfoot.scenes.arrays import Scenes
from jaxfoot.scenes.origins import counts_as_play
from jaxfoot.scenes.units import Units
from jaxfoot.scenes.windows import attacking_team, in_batches
from jaxfoot.tracking import AWAY, Match
from jaxfoot.tracking.resample import frame_at, sample, track_pieces
from jaxfoot.training.settings import MOST_SPEED_CHANGE

_UNITS_PER_METRE = 256
_MARGIN_SECONDS = 0.8
"""Of its own stretch that an origin needs on each side. The rest of a window is masked."""
_USUAL_SLOTS, _MOST_SLOTS = 24, 64


class Timeline(NamedTuple):
    """Agents take turns in a few slots, so that a long team sheet costs no memory."""

    positions: Real[np.ndarray, "frames slots 2"]
    """A match's are integers for `metres`, with the home team attacking towards +x."""
    track: UInt8[np.ndarray, "frames slots"]
    """Tells a slot's successive occupants apart; 0 where nobody is seen."""
    role: Int[np.ndarray, "frames slots"]
    """As if the home team had the ball."""
    estimated: Bool[np.ndarray, "frames slots"]
    """Players out of view. They may be shown to a network, but are never its target."""
    stretch: Int[np.ndarray, " frames"]
    """Frames with the same number follow each other in time. No window leaves its own."""
    away_attacks: Bool[np.ndarray, " frames"]
    playing: Bool[np.ndarray, " frames"]
    origins: Int[np.ndarray, " origins"]
    """The frames that may be a window's last observed one."""


def metres(stored: Real[Array, "*points 2"]) -> Float[Array, "*points 2"]:
    return stored.astype(np.float32) / (_UNITS_PER_METRE if stored.dtype == np.int16 else 1)


def frames_around(protocol: Protocol) -> int:
    """The most that a window spans on either side of its origin, even when it is sped up."""
    return math.ceil(max(protocol.history, protocol.horizon) * (1 + MOST_SPEED_CHANGE))


def from_match(match: Match, protocol: Protocol, whole: bool = False) -> Timeline:
    """Resample a match, leaving out what is far from any play. `whole` adds the unseen players."""
    match = whole_pitch(match) if whole else match
    playing, around = counts_as_play(match), frames_around(protocol)
    stretches: list[tuple[int, int]] = match.stretches.tolist()
    every = join([_from_stretch(match, playing, *ends, protocol, whole) for ends in stretches])
    starts = np.zeros(len(every.stretch) + 1, int)
    starts[every.origins + 1] = 1
    total, frame = np.cumsum(starts), np.arange(len(every.stretch))
    kept = total[np.minimum(frame + around + 1, len(frame))] > total[np.maximum(frame - around, 0)]
    # Frames that were left out end a stretch, as a break does.
    resumed = np.cumsum(np.diff(kept, prepend=True) & kept, dtype=np.int32)
    every = every._replace(stretch=every.stretch + resumed)
    origins = (np.cumsum(kept) - 1)[every.origins].astype(np.int32)
    return join([Timeline._make([*(array[kept] for array in every[:-1]), origins])])


def _margin(protocol: Protocol) -> int:
    return max(round(_MARGIN_SECONDS * protocol.rate), 1)


def _from_stretch(
    match: Match, playing: np.ndarray, first: int, stop: int, protocol: Protocol, whole: bool
) -> Timeline:
    margin = _margin(protocol)
    longest_gap = (max(protocol.history, protocol.horizon) + margin) / protocol.rate
    period, start = match.period[first], match.time[first]
    offsets = (
        np.arange(int((match.time[stop - 1] - start) / protocol.frame_seconds) + 1)
        * protocol.frame_seconds
    )
    frames = frame_at(match, period, start + offsets)
    samples = sample(match, np.array([first]), offsets)[0]
    hidden = np.isnan(samples[..., 0])
    if whole:
        samples[:, 1:] = sample(match, np.array([first]), offsets, with_filled=True)[0, :, 1:]
    samples *= match.home_direction[period]
    pieces, seen = (
        track_pieces(samples, protocol.frame_seconds, longest_gap),
        ~np.isnan(samples[..., 0]),
    )
    role = np.full(seen.shape, BALL, np.int8)
    role[:, 1:] = np.where(match.goalkeeper[frames], ATTACKING_KEEPER, ATTACKER) + match.team

    tracks = []
    for agent in np.flatnonzero(seen.any(axis=0)):
        steps = np.flatnonzero(seen[:, agent])
        cuts = np.flatnonzero(np.diff(pieces[steps, agent])) + 1
        tracks += [(piece, agent) for piece in np.split(steps, cuts)]
    tracks.sort(key=lambda track: track[0][0])

    positions = np.zeros((len(frames), _MOST_SLOTS, 2), np.int16)
    track, roles, estimated = (np.zeros(positions.shape[:2], x) for x in (np.uint8, np.int8, bool))
    units = np.clip(np.nan_to_num(samples * _UNITS_PER_METRE).round(), -32767, 32767)
    busy_until, occupants, slots = (
        np.full(_MOST_SLOTS, -1),
        np.zeros(_MOST_SLOTS, int),
        _USUAL_SLOTS,
    )
    for steps, agent in tracks:
        if busy_until[:slots].min() >= steps[0]:
            slots = min(slots + 8, _MOST_SLOTS)
        slot = busy_until[:slots].argmin()
        if busy_until[slot] < steps[0]:
            busy_until[slot], occupants[slot] = steps[-1], occupants[slot] % 255 + 1
            positions[steps, slot], roles[steps, slot] = units[steps, agent], role[steps, agent]
            track[steps, slot], estimated[steps, slot] = occupants[slot], hidden[steps, agent]

    usable = playing[frames] & ~hidden[:, 1:].all(axis=1)
    origins = np.flatnonzero(usable[margin:-margin]).astype(np.int32) + margin
    return Timeline(
        positions[:, :slots],
        track[:, :slots],
        roles[:, :slots],
        estimated[:, :slots],
        np.zeros(len(frames), np.int32),
        attacking_team(match, frames) == AWAY,
        playing[frames],
        origins,
    )


def from_scenes(scenes: Scenes, protocol: Protocol, units: Units | None = None) -> Timeline:
    """Ready-made windows, each a stretch of its own with a single origin."""
    scenes.check(protocol)
    count, agents, frames, _ = scenes.positions.shape
    flat = np.empty((count, frames, agents, 2), np.float32)
    for part in in_batches(np.arange(count), protocol):
        flat[part] = (units or Units()).inward(scenes.positions[part]).swapaxes(1, 2)
    seen = ~np.isnan(flat[..., 0]).reshape(-1, agents)
    return Timeline(
        np.nan_to_num(flat, copy=False).reshape(-1, agents, 2),
        seen.view(np.uint8),
        scenes.role.astype(np.int8).repeat(frames, axis=0),
        np.zeros(seen.shape, bool),
        np.arange(count, dtype=np.int32).repeat(frames),
        np.zeros(len(seen), bool),
        np.ones(len(seen), bool),
        np.arange(protocol.history - 1, len(seen), frames, dtype=np.int32),
    )


def join(timelines: list[Timeline], frames: int = 0, slots: int = 0, origins: int = 0) -> Timeline:
    """One after another with their stretches kept apart, padded to at least the given sizes.

    Empties the list as it goes, so that a season is not held in memory twice.
    """
    sizes = [(len(t.stretch), len(t.origins), t.stretch.max(initial=0) + 1) for t in timelines]
    starts = np.cumsum([(0, 0, 0), *sizes], axis=0).tolist()
    slots = max(slots, *(timeline.track.shape[1] for timeline in timelines))
    shape = (max(frames, starts[-1][0]), slots, 2)
    arrays = [_zeros(shape[: like.ndim], like.dtype) for like in timelines[0][:-1]]
    arrays.append(_zeros((max(origins, starts[-1][1]),), np.dtype(np.int32)))
    while timelines:
        last = timelines.pop()
        frame, origin, stretch = starts[len(timelines)]
        last = last._replace(stretch=last.stretch + stretch, origins=last.origins + frame)
        for whole, piece, start in zip(arrays, last, [frame] * 7 + [origin], strict=True):
            whole[start:][tuple(map(slice, piece.shape))] = piece
    return Timeline(*arrays)


def _zeros(shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    """In pages of its own, which go back to the system when freed and which a CPU device shares."""
    size = math.prod(shape)
    return np.frombuffer(mmap.mmap(-1, max(size, 1) * dtype.itemsize), dtype, size).reshape(shape)
