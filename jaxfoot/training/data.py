"""From matches or arrays to training timelines and validation windows that share no play."""

import logging
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import jax
import numpy as np

from jaxfoot.errors import JaxfootError
from jaxfoot.forecast.learnt import LearntPlay
from jaxfoot.models.protocol import Protocol
from jaxfoot.scenes.arrays import Scenes
from jaxfoot.scenes.origins import scoring_origins
from jaxfoot.scenes.sources import each_once, windows_of
from jaxfoot.scenes.splits import held_out, held_out_scenes
from jaxfoot.scenes.units import Units
from jaxfoot.scenes.windows import Windows, in_batches
from jaxfoot.synthetic import simulate
from jaxfoot.tracking import Match, read
from jaxfoot.training.resampled import Resampled, resample, resample_source
from jaxfoot.training.settings import Settings
from jaxfoot.training.sharding import gathered, gathered_arrays
from jaxfoot.training.timeline import Timeline, from_match, from_scenes, join

_MOST_MATCHES_SPLIT = 8
_SIMULATED_MATCHES = 2
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Data:
    shares: list[Timeline]
    """This process's."""
    validation: list[Windows]
    learnt: LearntPlay = field(default_factory=LearntPlay)
    """Over all processes, and including what a fine-tuned model had learnt before."""


def prepare(
    sources: Sequence[Any],
    validation: Sequence[Any],
    protocol: Protocol,
    settings: Settings,
    earlier: LearntPlay | None = None,
    units: Units | None = None,
) -> Data:
    """Read this process's share of the training data, and all validation data."""
    shares, processes = settings.shares or jax.process_count(), jax.process_count()
    arrays = bool(sources) and isinstance(sources[0], Scenes)
    if shares % processes or (len(sources) < shares and not arrays):
        raise JaxfootError(
            f"Training needs a match for each of its {shares} share(s), and shares that are a "
            f"multiple of the {processes} process(es). It was given {len(sources)} matches."
        )
    local = shares // processes
    mine = range(jax.process_index() * local, (jax.process_index() + 1) * local)
    if arrays:
        timelines, lessons, ends = _from_arrays(
            sources, not validation, shares, mine, protocol, units
        )
    else:
        timelines, lessons, ends = _from_matches(
            sources, not validation, shares, mine, protocol, settings.augment.whole > 0
        )
    learnt = LearntPlay.merge([earlier or LearntPlay(), *lessons])

    windows: list[Windows] = []
    most = max(settings.validation_windows // max(len(validation) or len(ends), 1), 1)
    for play in each_once(list(validation)) if validation else ends:
        windows += _validation_windows(play, learnt, protocol, most, chosen=bool(validation))
    if validation and not windows:
        raise JaxfootError("The validation matches hold no whole window of play. Give longer ones.")

    for share, own in timelines.items():
        wanted = sum(len(t.origins) for t in own) * settings.simulated / (1 - settings.simulated)
        own += _simulated(int(wanted), share, protocol) if wanted >= _SIMULATED_MATCHES else []
    require_origins(gathered([sum(len(t.origins) for t in own) for own in timelines.values()]))
    return Data([join(timelines.pop(share)) for share in mine], windows, learnt)


def require_origins(counts: Any) -> None:
    if not np.all(counts):
        raise JaxfootError(
            "Too little play to train on: each share needs a scene, or 2 s of unbroken tracking "
            "with the ball in play. Give more."
        )


def checksum(arrays: Iterable[Any]) -> int:
    return sum(zlib.crc32(np.ascontiguousarray(array).data) for array in arrays) % 2**32


def digest(data: Data) -> list[int]:
    """Changes with any position, role or window in the training or validation data."""
    groups = [*data.shares, [array for w in data.validation for array in (w.truth, w.role)]]
    everyone = gathered([checksum(group) for group in groups])
    return [*everyone[:, :-1].ravel().tolist(), int(everyone[0, -1])]


def _from_matches(
    sources: Sequence[Any],
    hold_out: bool,
    shares: int,
    mine: range,
    protocol: Protocol,
    estimates: bool,
) -> tuple[dict[int, list[Timeline]], list[LearntPlay], list[Any]]:
    """Each share's timelines, what each match teaches, and the ends that were held out."""
    spread = np.linspace(0, len(sources) - 1, _MOST_MATCHES_SPLIT).astype(int).tolist()
    found: dict[int, Resampled] = {}
    ends, failures = {}, []
    for index, source in enumerate(sources):
        try:
            if hold_out and index in spread:
                start, end = held_out(match := read(source))
                if end and len(scoring_origins(end, protocol)):
                    ends[index] = end.take(np.ones(len(end.time), bool))  # A copy frees the match.
                if index % shares in mine:
                    learnt = start if index in ends else match
                    found[index] = resample(match, learnt, protocol, estimates)
            elif index % shares in mine:
                found[index] = resample_source(source, protocol, estimates)
        except JaxfootError as error:
            failures.append(error)
    if failures:
        # A long run should not start with part of its data.
        shell = "\n".join(error.shell for error in failures)
        raise JaxfootError("\n".join(map(str, failures)), shell=shell)

    records = gathered_arrays({index: each.record() for index, each in found.items()})
    kept = Resampled.distinct(records, first=ends)
    timelines = {
        share: [found[i].timeline for i in sorted(kept) if i % shares == share] for share in mine
    }
    return timelines, list(kept.values()), [end for index, end in ends.items() if index in kept]


def _from_arrays(
    sources: Sequence[Scenes],
    hold_out: bool,
    shares: int,
    mine: range,
    protocol: Protocol,
    units: Units | None,
) -> tuple[dict[int, list[Timeline]], list[LearntPlay], list[Any]]:
    """As `_from_matches`, but every process reads all, and the scenes are dealt into shares."""
    split = [held_out_scenes(each) if hold_out else (each, None) for each in sources]
    timelines = {
        share: [
            from_scenes(start.take(slice(share, None, shares)), protocol, units)
            for start, _ in split
        ]
        for share in mine
    }
    return timelines, [LearntPlay.of(start) for start, _ in split], [end for _, end in split if end]


def _validation_windows(
    play: Match | Scenes, learnt: LearntPlay, protocol: Protocol, most: int, chosen: bool
) -> list[Windows]:
    origins = scoring_origins(play, protocol) if isinstance(play, Match) else np.arange(len(play))
    fair = origins[~learnt.touches(play, origins, protocol)]
    if len(origins) and not len(fair):
        if chosen:
            raise JaxfootError(
                f"{play.name} is given for validation, but it is also training play. Give `val=` "
                "play that the model does not learn from."
            )
        logger.warning("The end of %s is also training play, so it validates nothing.", play.name)
    elif chosen and len(fair) < len(origins):
        left_out = len(origins) - len(fair)
        logger.warning("%d windows of %s are training play, and left out.", left_out, play.name)
    spread = fair[:: -(-len(fair) // most) or 1]
    return [windows_of(play, part, protocol) for part in in_batches(spread, protocol)]


def _simulated(origins: int, share: int, protocol: Protocol) -> list[Timeline]:
    """Simulated matches with this many origins between them, evenly spread."""
    timelines = []
    for index in range(_SIMULATED_MATCHES):
        rate = min(max(2 * protocol.rate, 12.5), 25)
        match = simulate(share * _SIMULATED_MATCHES + index, frame_rate=rate).match
        timeline = from_match(match, protocol)
        chosen = np.linspace(0, len(timeline.origins) - 1, origins // _SIMULATED_MATCHES)
        timelines.append(timeline._replace(origins=timeline.origins[chosen.astype(int)]))
    return timelines
