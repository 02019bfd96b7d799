"""Finding a match's landmarks among stored ones, and the stretches of time that they vouch for."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from jaxfoot.tracking.recognition.landmarks import HALF_WINDOW, Landmarks

_CELL = 5.0
"""The side of the grid's cells, in the units of a description."""
_FARTHEST = 3.0
"""Descriptions that are further apart than this are of different play."""
_SAME_SHIFT = 0.12
"""Seconds within which two hits agree on how the clocks differ."""
_LONGEST_SILENCE = 30.0
_CLEAR_ACCELERATION = 3.5
"""In units. A gentler landmark may be lost in a copy, or be mere noise."""
_MARGIN_BITS = 15
"""How far a stretch's evidence must exceed what the best of all chance likenesses would have."""
_BITS_FOR_CHOICE = 10
"""A further hit could have been any of about 2¹⁰ pairs nearby in time, which discounts it."""
_MOST_BITS = 34
"""Too few for one hit to be enough, however close it is."""
_FEWEST_LANDMARKS = 5000
"""A short piece of play is held to the standard of about a match, as many may be looked up."""
_PAIRS_AT_ONCE = 2**20
_STRIDES = 2 ** (7 * np.arange(8))
"""Packs the eight numbers of a cell into one."""


class Hits(NamedTuple):
    """Pairs of a stored landmark and a new one that look alike."""

    stored: Int[np.ndarray, " hits"]
    new: Int[np.ndarray, " hits"]
    distance: Float[np.ndarray, " hits"]


class Grid:
    """Stored descriptions, sorted by the cell that each lies in."""

    def __init__(self, descriptions: Float[np.ndarray, "stored 8"]) -> None:
        keys = _keys(np.floor(descriptions / _CELL + 0.5))
        self._order = np.argsort(keys)
        self._descriptions = descriptions[self._order]
        self._keys, self._starts, self._counts = np.unique(
            keys[self._order], return_index=True, return_counts=True
        )

    def near(self, descriptions: Float[np.ndarray, "new 8"]) -> Hits:
        """Look in each description's own cell, and across the two walls that are nearest to it."""
        place = descriptions / _CELL + 0.5
        own, inside = _keys(np.floor(place)), place % 1 - 0.5
        axes = np.argsort(-abs(inside), axis=1)[:, :2]
        walls = np.sign(np.take_along_axis(inside, axes, axis=1)).astype(int) * _STRIDES[axes]
        keys = np.concatenate([own + walls @ crossed for crossed in product((0, 1), repeat=2)])
        order = np.argsort(keys)
        cell = np.searchsorted(self._keys[:-1], keys[order])
        occupied = self._keys[cell] == keys[order]
        new, cell = order[occupied] % len(own), cell[occupied]
        total = np.cumsum(self._counts[cell])
        cuts = np.flatnonzero(np.diff(total // _PAIRS_AT_ONCE)) + 1
        parts = zip(np.split(new, cuts), np.split(cell, cuts), strict=True)
        found = [self._compare(descriptions, *part) for part in parts]
        return Hits(*map(np.concatenate, zip(*found, strict=True)))

    def _compare(self, descriptions: np.ndarray, new: np.ndarray, cell: np.ndarray) -> Hits:
        counts = self._counts[cell]
        new = np.repeat(new, counts)
        stored = np.arange(len(new)) + np.repeat(
            self._starts[cell] - np.cumsum(counts) + counts, counts
        )
        difference = self._descriptions.take(stored, axis=0) - descriptions.take(new, axis=0)
        distance = np.sqrt(np.einsum("ij,ij->i", difference, difference))
        close = distance < _FARTHEST
        return Hits(self._order[stored[close]], new[close], distance[close])


def _keys(cells: Float[np.ndarray, "rows 8"]) -> Int[np.ndarray, " rows"]:
    return cells.astype(np.int64) @ _STRIDES


def shared_stretches(
    hits: Hits, known: Landmarks, new: Landmarks
) -> Iterator[tuple[float, float, float]]:
    """Start and end on the new clock, and the shift to the stored one, of each shared stretch."""
    bits = _surprise(hits, new)
    telling = bits > _BITS_FOR_CHOICE
    hits, bits = Hits(*(part[telling] for part in hits)), bits[telling]
    sizes = np.maximum([len(known.time), len(new.time)], _FEWEST_LANDMARKS)
    enough = np.log2(sizes).sum() + _MARGIN_BITS
    shift = known.time[hits.stored] - new.time[hits.new]
    for chain in _chains(shift, new.time[hits.new], bits, enough):
        encounter = _encounters(new.pair[hits.new[chain]], new.time[hits.new[chain]])
        if _evidence(bits[chain], encounter, hits.stored[chain]) >= enough:
            stored, first = np.unique(hits.stored[chain], return_index=True)
            yield from _extents(known, stored, shift[chain[first]])


def _extents(
    known: Landmarks, stored: Int[np.ndarray, " hits"], shift: Float[np.ndarray, " hits"]
) -> Iterator[tuple[float, float, float]]:
    """A shared stretch goes on from its hits until clear landmarks fail to show in the copy."""
    times = known.time[stored]
    reach = np.searchsorted(known.time, [times[0] - _LONGEST_SILENCE, times[-1] + _LONGEST_SILENCE])
    acceleration = np.linalg.norm(known.description[slice(*reach), 2:4], axis=1)
    clear = reach[0] + np.flatnonzero(acceleration > _CLEAR_ACCELERATION)
    expected = np.union1d(clear, stored)
    rank = np.searchsorted(expected, stored)
    # A copy that has lost players shows few of the landmarks, so it may miss more in a row.
    share = len(rank) / (rank[-1] - rank[0] + 1)
    missed = 1 + int(np.log(0.01) / np.log(1.001 - share))
    limits = np.pad(known.time[expected], missed, constant_values=(-np.inf, np.inf))
    for run in np.split(np.arange(len(rank)), np.flatnonzero(np.diff(rank) > 2 * missed + 4) + 1):
        one, last = run[[0, -1]]
        start = max(limits[rank[one]] - HALF_WINDOW, times[one] - _LONGEST_SILENCE)
        end = min(limits[rank[last] + 2 * missed] + HALF_WINDOW, times[last] + _LONGEST_SILENCE)
        yield start - shift[one], end - shift[last], float(np.median(shift[run]))


def _motion(descriptions: Float[np.ndarray, "rows 8"]) -> Float[np.ndarray, " rows"]:
    """The typical size of the two velocities and the acceleration, up to that of lively play.

    It is less if they lie along one line, as one straight chase is much like another.
    """
    vectors = descriptions.reshape(-1, 4, 2)[:, [0, 1, 3]].astype(float)
    size = np.cbrt(np.linalg.norm(vectors, axis=2).prod(axis=1))
    spread = abs(np.linalg.det(vectors.swapaxes(1, 2) @ vectors)) ** 0.25
    return (2 * np.minimum(size, spread)).clip(0.1, 16)


def _surprise(hits: Hits, new: Landmarks) -> Float[np.ndarray, " hits"]:
    """How unlikely each likeness is by chance, in bits.

    Halving a distance in eight dimensions makes it 2⁸ times rarer. Players who hardly move look
    like many others, so the distance is measured against how much they move.
    """
    motion = _motion(new.description[hits.new])
    return np.minimum(8 * np.log2(motion / np.maximum(hits.distance, 0.25)), _MOST_BITS)


def _chains(
    shift: Float[np.ndarray, " hits"],
    time: Float[np.ndarray, " hits"],
    bits: Float[np.ndarray, " hits"],
    enough: float,
) -> list[Int[np.ndarray, " chain"]]:
    """Groups of hits that follow each other, agree on the shift and might have enough bits."""
    order = np.argsort(shift)
    group = np.cumsum(np.diff(shift[order], prepend=-np.inf) > _SAME_SHIFT)
    order = order[np.lexsort((time[order], group))]
    apart = (np.diff(group) > 0) | (np.diff(time[order]) > _LONGEST_SILENCE)
    edges = np.concatenate([[0], np.flatnonzero(apart) + 1, [len(order)]])
    totals = np.diff(np.concatenate([[0], np.cumsum(bits[order])])[edges])
    return [order[edges[i] : edges[i + 1]] for i in np.flatnonzero(totals >= enough)]


def _encounters(
    pair: Int[np.ndarray, " hits"], time: Float[np.ndarray, " hits"]
) -> Int[np.ndarray, " hits"]:
    """A number for each pair of players and each ten seconds from that pair's first hit.

    Two players who run alike by chance may go on doing so for a while, but not for that long.
    """
    _, first, which = np.unique(pair, return_index=True, return_inverse=True)
    return which + len(first) * ((time - time[first][which]) // 10).astype(int)


def _evidence(
    bits: Float[np.ndarray, " hits"],
    encounter: Int[np.ndarray, " hits"],
    stored: Int[np.ndarray, " hits"],
) -> float:
    """A chain's bits, counting each encounter and each stored landmark once."""
    best = np.argsort(-bits)
    for key in (encounter, stored):
        best = best[np.sort(np.unique(key[best], return_index=True)[1])]
    return float(bits[best].sum() - _BITS_FOR_CHOICE * (len(best) - 1))
