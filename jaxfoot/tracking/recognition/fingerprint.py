"""What is kept of play in order to recognise it later."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Float, Int, UInt64

from jaxfoot.errors import JaxfootError, require_version
from jaxfoot.tracking.match import BREAK_SECONDS, Match
from jaxfoot.tracking.recognition import landmarks
from jaxfoot.tracking.recognition.alignment import Grid, shared_stretches
from jaxfoot.tracking.recognition.digests import match_digest, step_digests
from jaxfoot.tracking.recognition.landmarks import HALF_WINDOW

VERSION = 1
"""Raised by any change to how landmarks or digests are made, since stored ones would not match."""
_LEVELS = 3
"""A description is stored to a third of its unit."""
_TICK = 0.02
_BETWEEN_MATCHES = 50_000
"""Ticks from the end of one match to the start of the next, on a merged fingerprint's clock."""
_EDGE_SECONDS = 0.25
SAME_SHARE = 0.9


@dataclass(frozen=True, eq=False, repr=False)
class Fingerprint:
    """Enough of some play to recognise any stretch of it, and no position on the pitch.

    `Fingerprint()` recognises nothing.

    >>> from jaxfoot.tracking.recognition import Fingerprint
    >>> opening = Fingerprint.of(match.between(1, 0, 30))
    >>> seen = opening.seen_frames(match)
    >>> round(match.time[seen].max())
    30
    """

    ticks: Int[np.ndarray, " landmarks"] = field(default_factory=lambda: np.empty(0, int))
    descriptions: Int[np.ndarray, "landmarks 8"] = field(
        default_factory=lambda: np.empty((0, 8), np.int8)
    )
    stretches: Int[np.ndarray, "stretches 2"] = field(default_factory=lambda: np.empty((0, 2), int))
    """The first and last tick of each unbroken stretch."""
    digests: UInt64[np.ndarray, " digests"] = field(default_factory=lambda: np.empty(0, np.uint64))

    @classmethod
    def of(cls, match: Match) -> "Fingerprint":
        """The fingerprint of a match, or of a part of one."""
        found, clock = landmarks.to_store(match), landmarks.running_clock(match)
        levels = np.rint(found.description * _LEVELS)
        fits = (abs(levels) <= 127).all(axis=1)
        return cls(
            np.rint(found.time[fits] / _TICK).astype(int),
            levels[fits].astype(np.int8),
            np.rint(clock[match.stretches - np.array([[0, 1]])] / _TICK).astype(int),
            match_digest(match),
        )

    @classmethod
    def of_scenes(cls, scenes: Float[np.ndarray, "scenes agents frames 2"]) -> "Fingerprint":
        """The fingerprint of an array of scenes in any units, with NaN for the unseen."""
        digests, telling = step_digests(scenes)
        # Two windows of one length that overlap always share the first or last step of either.
        count = telling.cumsum(axis=1)
        ends = telling & ((count == 1) | (count == count[:, -1:]))
        return cls(digests=np.unique(digests[ends]))

    @classmethod
    def merge(cls, fingerprints: Iterable["Fingerprint"]) -> "Fingerprint":
        """One fingerprint that recognises whatever any of them does."""
        parts = [cls(), *fingerprints]
        lengths = [part.stretches.max(initial=0) + _BETWEEN_MATCHES for part in parts]
        placed = list(zip(parts, np.cumsum([0, *lengths[:-1]]), strict=True))
        return cls(
            np.concatenate([part.ticks + start for part, start in placed]),
            np.concatenate([part.descriptions for part in parts]),
            np.concatenate([part.stretches + start for part, start in placed]),
            np.unique(np.concatenate([part.digests for part in parts])),
        )

    def seen_frames(self, match: Match) -> Bool[np.ndarray, " frames"]:
        """Which frames of the match show play that this fingerprint was made from."""
        seen = np.full(len(match.time), np.isin(match_digest(match), self.digests, kind="sort")[0])
        if seen.all() or not len(self.ticks):
            return seen
        return self._seen(landmarks.to_look_up(match), landmarks.running_clock(match))

    def seen_share(self, other: "Fingerprint") -> float:
        """The share of another fingerprint's play that this one was made from too."""
        shared = (
            np.isin(other.digests, self.digests, kind="sort").mean() if len(other.digests) else 0.0
        )
        if shared == 1 or not (len(self.ticks) and len(other.ticks)):
            return float(shared)
        clock = np.concatenate([np.arange(a, b + 1, 10) for a, b in other.stretches]) * _TICK
        return float(self._seen(other._landmarks, clock).mean())

    def same_match(self, other: "Fingerprint") -> bool:
        """Whether each holds nearly all the play of the other, as an excerpt does not."""
        return self.seen_share(other) >= SAME_SHARE and other.seen_share(self) >= SAME_SHARE

    def seen_scenes(
        self, scenes: Float[np.ndarray, "scenes agents frames 2"]
    ) -> Bool[np.ndarray, " scenes"]:
        """Which scenes copy or overlap one that `of_scenes` was given, to float32 precision."""
        digests, telling = step_digests(scenes)
        return (np.isin(digests, self.digests, kind="sort") & telling).any(axis=1)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Arrays for `np.savez_compressed`, laid out so that they compress well.

        All are integers of at most 32 bits, which JAX can send between processes.
        """
        return {
            "version": np.array(VERSION, np.int32),
            "tick_steps": np.diff(self.ticks, prepend=0).astype(np.int32),
            "descriptions": np.ascontiguousarray(self.descriptions.T),
            "stretch_steps": np.diff(self.stretches.ravel(), prepend=0).astype(np.int32),
            "digests": self.digests.view(np.int32),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Fingerprint":
        """The fingerprint that `to_arrays` gave, for example from `np.load`."""
        try:
            require_version("The record of seen play", arrays["version"].item(), VERSION)
            ticks = np.cumsum(arrays["tick_steps"], dtype=int)
            descriptions = arrays["descriptions"].reshape(8, len(ticks)).T
            stretches = np.cumsum(arrays["stretch_steps"], dtype=int).reshape(-1, 2)
            digests = np.array(arrays["digests"], np.int32).view(np.uint64)
            return cls(ticks, descriptions.astype(np.int8), stretches, digests)
        except JaxfootError:
            raise
        except (KeyError, ValueError, TypeError) as error:
            raise JaxfootError(f"The record of seen play is damaged ({error}).") from error

    def _seen(
        self, found: landmarks.Landmarks, clock: Float[np.ndarray, " times"]
    ) -> Bool[np.ndarray, " times"]:
        seen, hits = np.zeros(len(clock), bool), self._grid.near(found.description)
        breaks = np.flatnonzero(np.diff(clock, prepend=-np.inf, append=np.inf) > BREAK_SECONDS)
        starts, ends = self.stretches.T * _TICK
        for start, end, shift in shared_stretches(hits, self._landmarks, found):
            # Landmarks are scarce near a break, so what ends just short of one is taken up to it.
            first, stop = np.searchsorted(clock, [start, end])
            before = breaks[np.searchsorted(breaks, first, "right") - 1]
            after = breaks[np.searchsorted(breaks, stop)]
            during = slice(
                before if start - clock[min(before, len(clock) - 1)] < HALF_WINDOW else first,
                after if clock[after - 1] - end < HALF_WINDOW else stop,
            )
            then = clock[during] + shift
            stretch = np.searchsorted(starts, then + _EDGE_SECONDS) - 1
            seen[during] |= (stretch >= 0) & (then <= ends[stretch] + _EDGE_SECONDS)
        return seen

    @cached_property
    def _landmarks(self) -> landmarks.Landmarks:
        descriptions = np.ascontiguousarray(self.descriptions) / np.float32(_LEVELS)
        return landmarks.Landmarks(self.ticks * _TICK, descriptions, np.arange(len(self.ticks)))

    @cached_property
    def _grid(self) -> Grid:
        return Grid(self._landmarks.description)
