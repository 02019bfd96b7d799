"""Play resampled to the networks' frame rate and packed small, to live on the device."""

import math
import mmap
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int, UInt8

from jaxfoot.forecast.origins import counts_as_play
from jaxfoot.forecast.windows import attacking_team
from jaxfoot.models.interface import ATTACKER, ATTACKING_KEEPER, BALL, FRAME_SECONDS
from jaxfoot.tracking import AWAY, Match
from jaxfoot.tracking.resample import frame_at, sample, track_pieces

UNITS_PER_METRE = 256
REACH = 64
"""Frames kept on each side of an origin, which is more than a sped-up window spans."""
_MARGIN = 5
"""Frames of its own stretch that an origin needs on each side. The rest of a window is masked."""
_LONGEST_GAP = 6.4
_USUAL_SLOTS, _MOST_SLOTS = 24, 64


class Timeline(NamedTuple):
    """Agents take turns in a few slots, so that a long team sheet costs no memory."""

    positions: Int[np.ndarray, "frames slots 2"]
    """In `UNITS_PER_METRE`, with the home team attacking towards +x."""
    track: UInt8[np.ndarray, "frames slots"]
    """Tells a slot's successive occupants apart; 0 where nobody is seen."""
    role: Int[np.ndarray, "frames slots"]
    """As if the home team had the ball."""
    stretch: Int[np.ndarray, " frames"]
    away_attacks: Bool[np.ndarray, " frames"]
    playing: Bool[np.ndarray, " frames"]
    origins: Int[np.ndarray, " origins"]
    """The frames that may be a window's last observed one."""


def from_match(match: Match) -> Timeline:
    """Resample a match, leaving out what is far from any play."""
    playing = counts_as_play(match)
    stretches = [_from_stretch(match, playing, first, stop) for first, stop in match.stretches]
    whole = join(stretches)
    starts = np.zeros(len(whole.stretch) + 1, int)
    starts[whole.origins + 1] = 1
    total, frame = np.cumsum(starts), np.arange(len(whole.stretch))
    kept = total[np.minimum(frame + REACH + 1, len(frame))] > total[np.maximum(frame - REACH, 0)]
    origins = (np.cumsum(kept) - 1)[whole.origins].astype(np.int32)
    return join([Timeline._make([*(array[kept] for array in whole[:-1]), origins])])


def _from_stretch(match: Match, playing: np.ndarray, first: int, stop: int) -> Timeline:
    period, start = match.period[first], match.time[first]
    offsets = np.arange(int((match.time[stop - 1] - start) / FRAME_SECONDS) + 1) * FRAME_SECONDS
    frames = frame_at(match, period, start + offsets)
    samples = sample(match, np.array([first]), offsets)[0] * match.home_direction[period]
    pieces, seen = track_pieces(samples, FRAME_SECONDS, _LONGEST_GAP), ~np.isnan(samples[..., 0])
    role = np.full(seen.shape, BALL, np.int8)
    role[:, 1:] = np.where(match.goalkeeper[frames], ATTACKING_KEEPER, ATTACKER) + match.team

    tracks = []
    for agent in np.flatnonzero(seen.any(axis=0)):
        steps = np.flatnonzero(seen[:, agent])
        cuts = np.flatnonzero(np.diff(pieces[steps, agent])) + 1
        tracks += [(piece, agent) for piece in np.split(steps, cuts)]
    tracks.sort(key=lambda track: track[0][0])

    positions = np.zeros((len(frames), _MOST_SLOTS, 2), np.int16)
    track, roles = (np.zeros(positions.shape[:2], kind) for kind in (np.uint8, np.int8))
    units = np.clip(np.nan_to_num(samples * UNITS_PER_METRE).round(), -32767, 32767)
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
            track[steps, slot] = occupants[slot]

    usable = playing[frames] & seen[:, 1:].any(axis=1)
    origins = np.flatnonzero(usable[_MARGIN:-_MARGIN]).astype(np.int32) + _MARGIN
    return Timeline(
        positions[:, :slots],
        track[:, :slots],
        roles[:, :slots],
        np.zeros(len(frames), np.int32),
        attacking_team(match, frames) == AWAY,
        playing[frames],
        origins,
    )


def from_sequences(
    positions: Float[np.ndarray, "sequences agents frames 2"],
    role: Int[np.ndarray, " agents"],
    history: int,
) -> Timeline:
    """Ready-made windows, each a stretch of its own with a single origin."""
    sequences, agents, frames, _ = positions.shape
    flat = np.swapaxes(positions, 1, 2).reshape(-1, agents, 2)
    return Timeline(
        np.round(flat * UNITS_PER_METRE).astype(np.int16),
        np.ones(flat.shape[:2], np.uint8),
        np.broadcast_to(role, flat.shape[:2]).astype(np.int8),
        np.repeat(np.arange(sequences, dtype=np.int32), frames),
        np.zeros(len(flat), bool),
        np.ones(len(flat), bool),
        np.arange(history - 1, len(flat), frames, dtype=np.int32),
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
        for whole, piece, start in zip(arrays, last, [frame] * 6 + [origin], strict=True):
            whole[start:][tuple(map(slice, piece.shape))] = piece
    return Timeline(*arrays)


def _zeros(shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    """In pages of its own, which go back to the system when freed and which a CPU device shares."""
    size = math.prod(shape)
    return np.frombuffer(mmap.mmap(-1, max(size, 1) * dtype.itemsize), dtype, size).reshape(shape)
