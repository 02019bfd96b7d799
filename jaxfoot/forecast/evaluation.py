"""Scoring any model on matches or plain arrays, beside baselines on the same windows."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from jaxtyping import Bool, Int

from jaxfoot.errors import JaxfootError
from jaxfoot.forecast.batching import in_threads
from jaxfoot.forecast.metrics import Measure, check_names
from jaxfoot.forecast.predictor import Predictor
from jaxfoot.forecast.sample_errors import SampleErrors
from jaxfoot.forecast.scores import Scores
from jaxfoot.forecast.window_errors import WindowErrors
from jaxfoot.models.protocol import Protocol
from jaxfoot.models.registry import BASELINES, build
from jaxfoot.scenes.arrays import Scenes
from jaxfoot.scenes.origins import scoring_origins
from jaxfoot.scenes.sources import Sources, each_once, windows_of
from jaxfoot.scenes.units import Units
from jaxfoot.scenes.windows import in_batches
from jaxfoot.tracking import Match

BLOCK_SECONDS = 20.0
"""Windows overlap, so the bootstrap draws stretches of play of up to this length."""
_MOST_SCENES_IN_A_BLOCK, _FEWEST_BLOCKS = 25, 20


@dataclass
class _Tally:
    """Pieces of each array that `Scores` takes, in the order of the windows."""

    places: dict[str, list[np.ndarray]] = field(default_factory=lambda: defaultdict(list))
    totals: dict[tuple[str, str], list[np.ndarray]] = field(
        default_factory=lambda: defaultdict(list)
    )


def evaluate(
    model: Predictor,
    sources: Sources,
    tasks: Sequence[str],
    rival: Predictor | None,
    metrics: Mapping[str, Measure],
    seed: int,
    samples: int,
) -> Scores:
    """Windows that either model was trained on are left out, unless there are no others."""
    check_names(metrics)
    if rival:
        tasks = [rival.checked_task(task) for task in tasks]
    fair, unfair, names, trained_on, left_out, kinds = _Tally(), _Tally(), [], [], 0, set()
    for source in each_once(sources):
        names.append(source.name)
        kinds.add(type(source))
        if len(kinds) > 1:
            raise JaxfootError("Matches and plain arrays cannot be scored together. Give one kind.")
        models = _sized(model, rival, source)
        protocol = max((each.protocol for each in models), key=lambda each: each.history)
        origins = _origins(source, protocol)
        learnt = np.any([m.learnt.touches(source, origins, protocol) for m in models], axis=0)
        if learnt.any():
            trained_on.append(source.name)
            left_out += int(learnt.sum())
        if not learnt.all():
            _score(fair, models, source, origins[~learnt], tasks, metrics, seed, samples)
        elif len(origins) and not fair.totals:
            _score(unfair, models, source, origins, tasks, metrics, seed, samples)

    tally = fair if fair.totals else unfair
    if not tally.totals:
        raise JaxfootError(
            f"Nothing to score in {', '.join(names) or 'an empty list'}: a window needs "
            f"{model.protocol.frames / model.protocol.rate:g} s of unbroken tracking with the ball "
            "in play. Give a longer match."
        )
    about = {
        "model": model.arch,
        **({"against": rival.arch} if rival else {}),
        **({"samples": samples} if samples else {}),
        "matches": names,
        "trained_on": trained_on,
        "is_test": tally is fair,
        "windows_left_out": left_out if tally is fair else 0,
    }
    places = {name: np.concatenate(parts) for name, parts in tally.places.items()}
    totals: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
    for task, name in list(tally.totals):
        totals[task][name] = np.concatenate(tally.totals.pop((task, name)))
    starts_stretch = places.pop("starts_stretch")
    return Scores(about, places, starts_stretch, dict(totals))


def _sized(model: Predictor, rival: Predictor | None, source: Match | Scenes) -> list[Predictor]:
    """The model and its rival. A baseline takes the sizes of the arrays, or of the other model."""
    if isinstance(source, Scenes) and model.chosen_sizes is not None:
        given = model.chosen_sizes
        sizes = source.sizes(given.get("history"), given.get("horizon")) | given
        network = build(model.network, sizes)
        model = replace(
            model, network=network, units=Units.fitted([source.positions], network.rate)
        )
    if rival is None:
        return [model]
    if rival.chosen_sizes is not None:
        return [model, _baseline_beside(model, rival.arch)]
    ours, theirs = model.protocol, rival.protocol
    if (ours.rate, ours.horizon) != (theirs.rate, theirs.horizon):
        raise JaxfootError(
            f"One model predicts {ours.horizon} frames at {ours.rate:g} Hz and the other "
            f"{theirs.horizon} at {theirs.rate:g} Hz, so they cannot be compared window by window."
        )
    return [model, rival]


def _baseline_beside(model: Predictor, name: str) -> Predictor:
    sizes = {size: getattr(model.network, size) for size in ("rate", "history", "horizon")}
    return Predictor(BASELINES[name].clone(**sizes), {}, units=model.units)


def _origins(source: Match | Scenes, protocol: Protocol) -> Int[np.ndarray, " windows"]:
    if isinstance(source, Match):
        return scoring_origins(source, protocol)
    source.check(protocol)
    return np.arange(len(source))


def _score(
    tally: _Tally,
    models: list[Predictor],
    source: Match | Scenes,
    origins: Int[np.ndarray, " windows"],
    tasks: Sequence[str],
    metrics: Mapping[str, Measure],
    seed: int,
    samples: int,
) -> None:
    for name, values in _places(source, origins):
        tally.places[name].append(values)
    model, *rivals = models
    match = source if isinstance(source, Match) else None
    untrained = {name: _baseline_beside(model, name) for name in BASELINES}
    parts = in_batches(origins, model.protocol, samples)

    def totals_of(part: np.ndarray) -> dict[tuple[str, str], np.ndarray]:
        totals: dict[tuple[str, str], np.ndarray] = {}
        windows = windows_of(source, part, model.protocol)
        ours = WindowErrors(model, windows, match, seed)
        baselines = {
            name: WindowErrors(baseline, windows).prediction("mp").positions
            for name, baseline in untrained.items()
        }
        theirs = [
            WindowErrors(rival, windows_of(source, part, rival.protocol), seed=seed)
            for rival in rivals
        ]
        for task in tasks:
            found = dict(ours.of_model(task, metrics))
            for name, positions in baselines.items():
                found[name] = ours.errors(positions, ours.scored(task))
            found |= ours.of_outputs(task)
            found |= dict(SampleErrors(ours, task, samples)) if samples else {}
            for rival in theirs:
                found |= ours.against(task, rival)
            totals |= {(task, name): rows for name, rows in found.items()}
        return totals

    # A user's metric need not be safe in threads.
    for totals in (map if metrics else in_threads)(totals_of, parts):
        for key, rows in totals.items():
            tally.totals[key].append(rows)


def _places(
    source: Match | Scenes, origins: Int[np.ndarray, " windows"]
) -> Iterator[tuple[str, np.ndarray]]:
    """Where each window lies, and whether it starts a block of the bootstrap."""
    yield "match", np.full(len(origins), source.name, object)
    if isinstance(source, Scenes):
        # Neighbouring scenes were often cut from the same play.
        block = np.clip(len(origins) // _FEWEST_BLOCKS, 1, _MOST_SCENES_IN_A_BLOCK)
        yield "scene", origins
        yield "starts_stretch", np.arange(len(origins)) % block == 0
    else:
        yield "period", source.period[origins].astype(int)
        yield "origin", source.time[origins]
        yield "starts_stretch", _block_starts(source, origins)


def _block_starts(match: Match, origins: np.ndarray) -> Bool[np.ndarray, " windows"]:
    starts, opened = np.zeros(len(origins), bool), (0, -np.inf)
    for index, now in enumerate(zip(match.period[origins], match.time[origins], strict=True)):
        if now[0] != opened[0] or now[1] - opened[1] >= BLOCK_SECONDS:
            starts[index], opened = True, now
    return starts
