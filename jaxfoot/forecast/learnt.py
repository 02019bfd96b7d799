"""Whether a model was trained on some play. Scores, validation, report and pull all ask here."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec
import numpy as np
from jaxtyping import Bool, Int

from jaxfoot.models.protocol import Protocol
from jaxfoot.scenes.arrays import Scenes
from jaxfoot.scenes.splits import held_out
from jaxfoot.tracking import Match
from jaxfoot.tracking.facts import fingerprint as checksum
from jaxfoot.tracking.recognition import Fingerprint
from jaxfoot.tracking.resample import frames_between


@dataclass(frozen=True, eq=False)
class LearntPlay:
    """Recognises the play that a model learnt from, without holding any position."""

    fingerprint: Fingerprint = field(default_factory=Fingerprint)
    whole: frozenset[int] = frozenset()
    but_the_end: frozenset[int] = frozenset()
    """A version 1 model knows only checksums of matches: learnt whole, or with the end held out."""

    @classmethod
    def of(cls, play: Match | Scenes) -> "LearntPlay":
        if isinstance(play, Match):
            return cls(Fingerprint.of(play))
        parts = [Fingerprint.of_scenes(play.positions)]
        parts += [Fingerprint.of(play.as_match(play.rate))] if play.rate else []
        return cls(Fingerprint.merge(parts))

    @classmethod
    def merge(cls, parts: Iterable["LearntPlay"]) -> "LearntPlay":
        parts = list(parts)
        return cls(
            Fingerprint.merge(part.fingerprint for part in parts),
            frozenset().union(*(part.whole for part in parts)),
            frozenset().union(*(part.but_the_end for part in parts)),
        )

    def frames(self, match: Match) -> Bool[np.ndarray, " frames"]:
        """The frames of the match that were learnt from."""
        learnt = self.fingerprint.seen_frames(match)
        if self.whole or self.but_the_end:
            start, _ = held_out(match)
            learnt |= checksum(match) in self.whole
            before_the_end = checksum(match) in self.but_the_end or checksum(start) in self.whole
            learnt[: len(start.time)] |= before_the_end
        return learnt

    def touches(
        self, play: Match | Scenes, origins: Int[np.ndarray, " windows"], protocol: Protocol
    ) -> Bool[np.ndarray, " windows"]:
        """Whether each window holds any learnt play, in the history that is read or after it."""
        if isinstance(play, Scenes):
            learnt = self.fingerprint.seen_scenes(play.positions)
            if len(self.fingerprint.ticks):
                frames = self.fingerprint.seen_frames(play.as_match(protocol.rate))
                learnt |= frames.reshape(len(play), -1).any(axis=1)
            return learnt[origins]
        if not len(origins):
            return np.zeros(0, bool)
        so_far = np.append(0, np.cumsum(self.frames(play)))
        ends = -protocol.history_seconds, protocol.horizon_seconds
        first, stop = frames_between(play, origins, *ends)
        return so_far[stop] > so_far[first]

    def to_arrays(self) -> dict[str, np.ndarray]:
        checksums = {"whole": self.whole, "but_the_end": self.but_the_end}
        arrays = {name: np.array(sorted(each), np.uint32) for name, each in checksums.items()}
        return self.fingerprint.to_arrays() | arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "LearntPlay":
        whole, but_the_end = (frozenset(arrays[name].tolist()) for name in ("whole", "but_the_end"))
        return cls(Fingerprint.from_arrays(arrays), whole, but_the_end)

    @classmethod
    def from_version_1(cls, training: Mapping[str, Any]) -> "LearntPlay":
        matches, ends = (
            msgspec.convert(training.get(key, []), frozenset[int])
            for key in ("matches", "held_out")
        )
        return cls(whole=matches - ends, but_the_end=ends)
