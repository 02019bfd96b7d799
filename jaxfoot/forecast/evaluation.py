"""Scoring any model on matches, beside constant velocity on the same windows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from jaxfoot.errors import JaxfootError
from jaxfoot.forecast.inference import predict
from jaxfoot.forecast.metrics import METRICS, error_sums, mean, paired_interval
from jaxfoot.forecast.origins import scoring_origins
from jaxfoot.forecast.tasks import GIVEN_ROLES
from jaxfoot.forecast.windows import Windows, cut_in_batches
from jaxfoot.models import Velocity
from jaxfoot.models.interface import ATTACKER, ATTACKING_KEEPER, BALL, DEFENDER, FRAME_SECONDS
from jaxfoot.tracking import AWAY, HOME, NOBODY, Match
from jaxfoot.tracking.io.store import fingerprint

if TYPE_CHECKING:
    from jaxfoot.forecast.model import Model

GROUPS = ("predicted", "players", "attack", "defence", "home", "away", "ball")
BLOCK_SECONDS = 20.0
"""Windows overlap, so the bootstrap draws stretches of play of up to this length."""
SPRINT_LIMIT = 11.0


def evaluate(model: "Model", matches: Iterable[Match], tasks: Sequence[str]) -> dict[str, Any]:
    """The scores as plain numbers, laid out as `jaxfoot evaluate --json` prints them."""
    sums: dict[tuple[str, str], list[np.ndarray]] = defaultdict(list)
    starts_block, names, trained_on = [], [], []
    for match in matches:
        names.append(match.name)
        if fingerprint(match) in model.training.get("matches", ()):
            trained_on.append(match.name)
        origins = scoring_origins(match, model.network)
        starts_block.append(_block_starts(match, origins))
        for windows in cut_in_batches(match, origins, model.network):
            for key, per_window in _window_sums(model, match, windows, tasks):
                sums[key].append(per_window)
    if not sums:
        seconds = (model.network.history + model.network.horizon) * FRAME_SECONDS
        raise JaxfootError(
            f"Nothing to score in {', '.join(names)}: a window needs {seconds:g} s of unbroken "
            "tracking with the ball in play. Give a longer match."
        )
    starts = np.concatenate(starts_block)
    blocks: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
    for (task, name), parts in sums.items():
        blocks[task][name] = np.add.reduceat(np.concatenate(parts), np.flatnonzero(starts))
    return {
        "model": model.arch,
        "matches": names,
        "trained_on": trained_on,
        "windows": len(starts),
        "stretches": int(starts.sum()),
        "tasks": {task: _summary(blocks[task]) for task in tasks},
    }


def _block_starts(match: Match, origins: np.ndarray) -> np.ndarray:
    starts, opened = np.zeros(len(origins), bool), (0, -np.inf)
    for index, now in enumerate(zip(match.period[origins], match.time[origins], strict=True)):
        if now[0] != opened[0] or now[1] - opened[1] >= BLOCK_SECONDS:
            starts[index], opened = True, now
    return starts


def _window_sums(
    model: "Model", match: Match, windows: Windows, tasks: Sequence[str]
) -> Iterator[tuple[tuple[str, str], np.ndarray]]:
    """For each task, named totals and counts with a row for each window."""
    history, horizon, role = windows.history, model.network.horizon, windows.role
    truth, seen = windows.truth[:, :, history:], windows.seen[:, :, history:]
    players = (role == ATTACKER) | (role == DEFENDER)
    team = np.append(NOBODY, match.team)[windows.who]
    members = [role < ATTACKING_KEEPER, players, role == ATTACKER, role == DEFENDER]
    members += [players & (team == HOME), players & (team == AWAY), role == BALL]
    groups = np.stack(members, axis=1).astype(float)

    def errors(positions: np.ndarray) -> np.ndarray:
        return np.hypot(*np.moveaxis(positions[..., -horizon:, :] - truth, -1, 0))

    def pooled(per_agent: np.ndarray) -> np.ndarray:
        return np.einsum("wga,wa...->wg...", groups, per_agent)

    def share(happened: np.ndarray, among: np.ndarray) -> np.ndarray:
        return pooled(np.stack([(happened & among).sum(-1), among.sum(-1)], -1))

    nobody = np.zeros_like(players)
    velocity = predict(Velocity(history, horizon), {}, windows.scenes(nobody))
    free = model.predict(windows.scenes(nobody), scenarios=True) if "mp" in model.tasks else None
    for task in tasks:
        given = GIVEN_ROLES[task][role]
        scored = seen & (windows.current & ~given)[..., None]
        result = free if task == "mp" and free else model.predict(windows.scenes(given))
        yield (task, "model"), pooled(error_sums(errors(result.positions), scored))
        yield (task, "velocity"), pooled(error_sums(errors(velocity.positions), scored))
        if task != "mp" and free:
            yield (task, "mp"), pooled(error_sums(errors(free.positions), scored))
        if result.radius is not None:
            inside = errors(result.positions) <= result.radius[..., -horizon:]
            yield (task, "coverage"), share(inside, scored)
        if result.scenarios is not None:
            counted = scored & members[0][..., None]
            totals = (errors(np.moveaxis(result.scenarios, 1, 0)) * counted).sum((2, 3))
            yield (task, "best_scenario"), totals.min(axis=0)
        for name, path in (("forecast", result.positions[:, :, -horizon:]), ("real", truth)):
            outside = (np.abs(path) > [match.pitch.length / 2, match.pitch.width / 2]).any(-1)
            speed = np.linalg.norm(np.diff(path, axis=2), axis=-1) / FRAME_SECONDS
            moving = scored[..., 1:] & scored[..., :-1]
            yield (task, f"off_pitch_{name}"), share(outside, scored)
            yield (task, f"too_fast_{name}"), share(speed > SPRINT_LIMIT, moving)


def _summary(blocks: dict[str, np.ndarray]) -> dict[str, Any]:
    def number(value: Any) -> float | None:
        return float(value) if np.isfinite(value) else None

    def metrics(name: str, group: int) -> dict[str, Any]:
        return dict(zip(METRICS, map(number, mean(blocks[name][:, group].sum(0))), strict=True))

    def ratio(ours: np.ndarray, theirs: np.ndarray) -> dict[str, Any]:
        return {
            "ratio": number(mean(np.array([ours.sum(), theirs.sum()]))),
            "interval": [number(end) for end in paired_interval(ours, theirs)],
        }

    summary: dict[str, Any] = {}
    for index, group in enumerate(GROUPS):
        totals, counts = blocks["model"][:, index, 0].T
        if not counts.sum():
            continue
        scores = summary[group] = metrics("model", index)
        scores["ade_interval"] = ratio(totals, counts)["interval"]
        for other in ("velocity", "mp"):
            if other in blocks:
                scores[other] = metrics(other, index) | ratio(totals, blocks[other][:, index, 0, 0])
        for name, sums in blocks.items():
            if name.startswith(("coverage", "off_pitch", "too_fast")):
                scores[name] = number(mean(sums[:, index].sum(0)))
        if group == "predicted" and "best_scenario" in blocks:
            scores["best_scenario"] = ratio(blocks["best_scenario"], totals)
    return summary
