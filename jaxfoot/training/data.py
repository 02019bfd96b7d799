"""From the user's matches to training timelines and validation windows that share no play."""

import hashlib
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import jax
import numpy as np

from jaxfoot import __version__
from jaxfoot.errors import JaxfootError
from jaxfoot.files import atomic
from jaxfoot.forecast.origins import scoring_origins
from jaxfoot.forecast.windows import Windows, cut_in_batches
from jaxfoot.models import Network
from jaxfoot.runtime import cache_folder
from jaxfoot.synthetic import simulate
from jaxfoot.tracking import Match, read
from jaxfoot.tracking.io.store import fingerprint
from jaxfoot.training.settings import Settings
from jaxfoot.training.sharding import gathered
from jaxfoot.training.timeline import Timeline, from_match, join

HELD_OUT_SHARE, LONGEST_HELD_OUT, SHORTEST_HELD_OUT = 0.2, 900.0, 12.0
_MOST_MATCHES_SPLIT = 8
_SIMULATED_MATCHES = 2


@dataclass(frozen=True)
class Data:
    shares: list[Timeline]
    """This process's."""
    validation: list[Windows]
    matches: Sequence[int] = ()
    """The fingerprint of each training match, over all processes."""
    held_out: Sequence[int] = ()
    """Those of them whose ends are validation data."""


def held_out(match: Match) -> tuple[Match, Match | None]:
    """A match up to its last fifth (15 minutes at most), and that end if it is long enough."""
    lengths = [np.ptp(match.time[frames]) for frames in match.periods.values()]
    seconds = np.clip(HELD_OUT_SHARE * sum(lengths), SHORTEST_HELD_OUT, LONGEST_HELD_OUT)
    if sum(lengths) < 3 * seconds:
        return match, None
    end = match.between(int(match.period[-1]), match.time[-1] - seconds)
    return match.take(slice(len(match.time) - len(end.time))), end


def prepare(
    sources: Sequence[Any], validation: Sequence[Any], network: Network, settings: Settings
) -> Data:
    """Read this process's share of the matches, one at a time, and all validation data."""
    shares, processes = settings.shares or jax.process_count(), jax.process_count()
    if shares % processes or len(sources) < shares:
        raise JaxfootError(
            f"Training needs a match for each of its {shares} share(s), and shares that are a "
            f"multiple of the {processes} process(es). It was given {len(sources)} matches."
        )
    local = shares // processes
    mine = range(jax.process_index() * local, (jax.process_index() + 1) * local)
    spread = np.linspace(0, len(sources) - 1, _MOST_MATCHES_SPLIT).astype(int)
    split = set() if validation else set(spread.tolist())
    each = max(settings.validation_windows // (len(validation) or len(split)), 1)

    windows, validated, cut_short, failures = [], set(), [], []
    for match in map(read, validation):
        windows += _validation_windows(match, network, each)
        validated.add(fingerprint(match))
    if validation and not windows:
        raise JaxfootError("The validation matches hold no whole window of play. Give longer ones.")

    timelines: dict[int, list[Timeline]] = {share: [] for share in mine}
    marks = np.zeros(len(sources), np.uint32)
    for index, source in enumerate(sources):
        try:
            if index in split:
                match = read(source)
                start, end = held_out(match)
                found = _validation_windows(end, network, each) if end else []
                windows += found
                timeline, mark = from_match(start if found else match), fingerprint(match)
                cut_short += [mark] if found else []
            elif index % shares in mine:
                timeline, mark = _resampled(source)
            if index % shares in mine:
                timelines[index % shares].append(timeline)
                marks[index] = mark
        except JaxfootError as error:
            failures.append(str(error))
    if failures:
        raise JaxfootError("\n".join(failures))

    marks = gathered(marks).sum(axis=0)
    if validated & set(marks.tolist()):
        raise JaxfootError("A validation match is also a training match. Leave it out of one list.")
    twice = [index for index in split if np.sum(marks == marks[index]) > 1]
    if twice:
        raise JaxfootError(
            f"Match {twice[0] + 1} is given twice, so its end cannot be held out. Give it once."
        )
    for share, own in timelines.items():
        wanted = sum(len(t.origins) for t in own) * settings.simulated / (1 - settings.simulated)
        own += _simulated(int(wanted), share) if wanted >= _SIMULATED_MATCHES else []
    joined = [join(timelines.pop(share)) for share in mine]
    if not gathered([len(share.origins) for share in joined]).all():
        raise JaxfootError(
            "Too little play to train on: a window needs 2 s of unbroken tracking with the ball "
            "in play. Give longer matches."
        )
    return Data(joined, windows, marks.tolist(), cut_short)


def _simulated(origins: int, share: int) -> list[Timeline]:
    """Simulated matches with this many origins between them, evenly spread."""
    timelines = []
    for index in range(_SIMULATED_MATCHES):
        timeline = from_match(simulate(share * _SIMULATED_MATCHES + index, frame_rate=12.5).match)
        chosen = np.linspace(0, len(timeline.origins) - 1, origins // _SIMULATED_MATCHES)
        timelines.append(timeline._replace(origins=timeline.origins[chosen.astype(int)]))
    return timelines


def checksum(arrays: Iterable[Any]) -> int:
    return sum(zlib.crc32(np.ascontiguousarray(array).data) for array in arrays) % 2**32


def digest(data: Data) -> list[int]:
    """Changes with any position, role or window in the training or validation data."""
    groups = [*data.shares, [array for w in data.validation for array in (w.truth, w.role)]]
    everyone = gathered([checksum(group) for group in groups])
    return [*everyone[:, :-1].ravel().tolist(), int(everyone[0, -1])]


def _validation_windows(match: Match, network: Network, most: int) -> list[Windows]:
    origins = scoring_origins(match, network)
    return list(cut_in_batches(match, origins[:: -(-len(origins) // most) or 1], network))


def _resampled(source: Any) -> tuple[Timeline, int]:
    """A file's timeline is kept in the cache, so that the next start need not read the file."""
    entry, stamp = None, ""
    if isinstance(source, str | PathLike) and Path(source).is_file():
        path = Path(source).resolve()
        entry = cache_folder() / "resampled" / f"{hashlib.sha256(bytes(path)).hexdigest()}.npz"
        stamp = f"{__version__} {path.stat().st_size} {path.stat().st_ctime_ns}"
        with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile), np.load(entry) as kept:
            if kept["stamp"] == stamp:
                timeline = Timeline(*(kept[name] for name in Timeline._fields))
                return join([timeline]), int(kept["mark"])
    match = read(source)
    timeline, mark = from_match(match), fingerprint(match)
    if entry:
        with suppress(JaxfootError), atomic(entry) as scratch:
            np.savez(scratch, stamp=stamp, mark=mark, **timeline._asdict())
    return timeline, mark
