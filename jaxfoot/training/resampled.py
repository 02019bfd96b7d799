"""A match as training keeps it, in memory and in the cache, so that a season is read once."""

import hashlib
import logging
from collections.abc import Collection, Mapping
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np

from jaxfoot import __version__
from jaxfoot.errors import JaxfootError
from jaxfoot.files import atomic
from jaxfoot.forecast.learnt import LearntPlay
from jaxfoot.models.protocol import Protocol
from jaxfoot.runtime import private_cache
from jaxfoot.tracking import Match, read
from jaxfoot.tracking.recognition import Fingerprint
from jaxfoot.tracking.recognition.fingerprint import SAME_SHARE
from jaxfoot.training.timeline import Timeline, from_match, join

_CACHE_VERSION = 3
logger = logging.getLogger(__name__)
Record = Mapping[str, np.ndarray]


class Resampled(NamedTuple):
    timeline: Timeline
    learnt: Fingerprint
    """Of the play in the timeline."""
    whole: Fingerprint
    """Of the match, with any end that is held out."""

    def record(self) -> dict[str, np.ndarray]:
        """The fingerprints as arrays, for the cache and for other processes."""
        parts = {"learnt": self.learnt} | (
            {} if self.whole is self.learnt else {"whole": self.whole}
        )
        return {f"{p}.{k}": v for p, each in parts.items() for k, v in each.to_arrays().items()}

    @staticmethod
    def distinct(records: Mapping[int, Record], first: Collection[int]) -> dict[int, LearntPlay]:
        """What each match teaches, by number, without copies. Those in `first` are originals."""
        prints = {index: _fingerprints(record) for index, record in records.items()}
        order = sorted(prints, key=lambda index: (index not in first, index))
        kept = dict.fromkeys(order)
        for original, copy in _copies([prints[index][1] for index in order]):
            logger.warning(
                "Match %d repeats match %d, and counts once.", order[copy] + 1, order[original] + 1
            )
            del kept[order[copy]]
        return {index: LearntPlay(prints[index][0]) for index in sorted(kept)}


def resample(whole: Match, learnt: Match, protocol: Protocol, estimates: bool) -> Resampled:
    fingerprint = Fingerprint.of(learnt)
    of_whole = fingerprint if whole is learnt else Fingerprint.of(whole)
    return Resampled(from_match(learnt, protocol, estimates), fingerprint, of_whole)


def resample_source(source: Any, protocol: Protocol, estimates: bool) -> Resampled:
    """A whole match. A file's result is cached, so that the next start need not read the file."""
    entry, stamp = None, ""
    if isinstance(source, str | PathLike) and Path(source).is_file():
        path = Path(source).resolve()
        entry = private_cache("resampled") / f"{hashlib.sha256(bytes(path)).hexdigest()}.npz"
        made_from = path.stat().st_size, path.stat().st_ctime_ns
        sizes = protocol.rate, protocol.history, protocol.horizon
        stamp = repr((__version__, _CACHE_VERSION, made_from, sizes, estimates))
        with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile), np.load(entry) as kept:
            if kept["stamp"] == stamp:
                timeline = Timeline(*(kept[name] for name in Timeline._fields))
                return Resampled(join([timeline]), *_fingerprints(kept))
    result = resample(match := read(source), match, protocol, estimates)
    if entry:
        arrays: dict[str, Any] = result.record() | result.timeline._asdict()
        with suppress(JaxfootError), atomic(entry, private=True) as scratch:
            np.savez(scratch, stamp=stamp, **arrays)
    return result


def _fingerprints(record: Record) -> tuple[Fingerprint, Fingerprint]:
    def named(part: str) -> dict[str, np.ndarray]:
        return {key.removeprefix(part): record[key] for key in record if key.startswith(part)}

    learnt = Fingerprint.from_arrays(named("learnt."))
    return learnt, Fingerprint.from_arrays(named("whole.")) if named("whole.") else learnt


def _copies(fingerprints: list[Fingerprint]) -> list[tuple[int, int]]:
    """Each match that repeats an earlier one, after that one's place.

    Each half is searched for in the other, so that a season takes n log n look-ups and not n².
    """
    if len(fingerprints) < 2:
        return []
    half = len(fingerprints) // 2
    earlier, later = fingerprints[:half], fingerprints[half:]
    found = {copy: original for original, copy in _copies(earlier)}
    found |= {half + copy: half + original for original, copy in _copies(later)}
    together = Fingerprint.merge(earlier)
    for place, each in enumerate(later, half):
        if together.seen_share(each) >= SAME_SHARE:
            same = (index for index, other in enumerate(earlier) if other.same_match(each))
            if (original := next(same, None)) is not None:
                found[place] = original
    return [(original, copy) for copy, original in found.items()]
