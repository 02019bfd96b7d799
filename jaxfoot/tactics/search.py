"""Searching one player's runs. Each round keeps fewer candidates, and gives each more samples."""

from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from jaxfoot.forecast.batching import USUAL_SAMPLES
from jaxfoot.tactics.changes import PACES, Run
from jaxfoot.tactics.running import follow, length_of
from jaxfoot.tactics.situation import Situation
from jaxfoot.tactics.what_if import ONSIDE_SHARE, WhatIf

LENGTHS = (8.0, 16.0, 32.0)
"""Metres of the straight runs that are tried first."""
PASS_SECONDS = 2.1
"""He may be past the line only for this last part of his run, while a long pass is on its way."""
OWN_OFFER = 0.25
"""What the pass to the runner counts for beside his team's threat, which he often cannot raise."""
MARGIN_METRES, SHORTENING_METRES = 1.5, 2.0
FINAL_SAMPLES = 3 * USUAL_SAMPLES
Trial = Callable[[Run, int, int], WhatIf]
"""The futures of a run, given their number and which set of noise to draw them with."""


class Candidate(NamedTuple):
    """A run whose places are complex numbers, attacking towards +x."""

    route: tuple[complex, ...]
    pace: str = "sprint"


def best_run(
    situation: Situation, player: str, trial: Trial, held_line: np.ndarray, directions: int
) -> Run | None:
    """The most valuable run that stays on the pitch and onside, if any does."""
    agent, turn = situation.agent(player), situation.turn
    start, scores = complex(*situation.place[agent]), {}

    def run(candidate: Candidate) -> Run:
        route = tuple((turn * point.real, turn * point.imag) for point in candidate.route)
        return Run(player, route, candidate.pace)

    def score(candidate: Candidate, samples: int, noise: int) -> float:
        what_if = trial(run(candidate), samples, noise)
        return _merit(what_if, agent) if is_legal(what_if, agent) else -np.inf

    def explore(candidates: Iterable[Candidate]) -> list[Candidate]:
        for held in (_held(situation, agent, each, held_line) for each in candidates):
            if held and held not in scores:
                scores[held] = score(held, USUAL_SAMPLES, 0)
        legal = [each for each in scores if scores[each] > -np.inf]
        return sorted(legal, key=scores.__getitem__, reverse=True)

    ways = _ways(complex(situation.pitch.length / 2) - start, directions)
    ranked = explore(Candidate((start + metres * way,)) for metres, way in product(LENGTHS, ways))
    ranked = explore(
        varied for best in ranked[: directions // 4] for varied in _variations(start, best)
    )
    final: dict[Candidate, float] = {}
    # A near thing may prove offside on a longer look, and then the next best gets its turn.
    for candidate in ranked:
        if len(final) < directions // 3 and (merit := score(candidate, FINAL_SAMPLES, 1)) > -np.inf:
            final[candidate] = FINAL_SAMPLES * merit + USUAL_SAMPLES * scores[candidate]
    return run(max(final, key=final.__getitem__)) if final else None


def is_legal(what_if: WhatIf, agent: int) -> bool:
    """Whether a run never leaves the pitch, and an attacker is onside for a pass late in it."""
    situation, path, flight = what_if.situation, what_if.plan.runs[agent], what_if.plan.flight
    inside = (situation.within_lines(path) == path).all(-1)
    if not inside[-1] or not inside[inside.argmax() :].all():
        return False
    if flight and flight.receiver == agent:
        return what_if.worth.onside_for_pass >= ONSIDE_SHARE
    early = what_if.seconds[len(path) - 1] - what_if.seconds[what_if.worth.steps]
    return bool(situation.defends[agent] or what_if.onside_looks(agent)[early < PASS_SECONDS].any())


def _merit(what_if: WhatIf, agent: int) -> float:
    if what_if.situation.defends[agent]:
        return -what_if.threat.mean
    return what_if.threat.mean + OWN_OFFER * what_if.offer_to(agent).value


def _ways(to_goal: complex, count: int) -> np.ndarray:
    """Directions all round, which lie closest together towards the goal that is attacked."""
    share = (2 * np.arange(count) / count + 1) % 2 - 1
    return np.exp(1j * (np.angle(to_goal) + np.pi * share * (0.4 + 0.6 * np.abs(share))))


def _variations(start: complex, straight: Candidate) -> Iterator[Candidate]:
    """The same way slower, and turned or bent to either side. A bent run stays onside longer."""
    way = straight.route[-1] - start
    yield Candidate((start + 1.3 * way,), "run")
    for side in (1j, -1j):
        yield Candidate((start + 1.1 * way * np.exp(0.15 * side),))
        yield Candidate((start + way * (0.3 + 0.3 * side), start + 1.2 * way))


def _held(
    situation: Situation, agent: int, candidate: Candidate, held_line: np.ndarray
) -> Candidate | None:
    """The run cut short at the lines, at his reach, and before he would be offside too soon."""
    protocol, start = situation.model.protocol, (situation.place[agent], situation.velocity[agent])
    points = np.column_stack([np.real(candidate.route), np.imag(candidate.route)])
    late = int(PASS_SECONDS * protocol.rate - 1e-6)
    while True:
        points = np.round(2 * situation.within_lines(points, MARGIN_METRES)) / 2
        path, arrived = follow(
            *start, points, PACES[candidate.pace], protocol.frame_seconds, protocol.horizon
        )
        onside = (path[:, 0] <= held_line[: len(path)])[1:][-late:].any()
        if arrived and (onside or situation.defends[agent]):
            return Candidate(tuple(complex(*point) for point in points), candidate.pace)
        leg = np.vstack([start[0], points])[-2:]
        if (metres := length_of(leg)) < 2 * SHORTENING_METRES:
            return None
        points[-1] -= (leg[1] - leg[0]) * SHORTENING_METRES / metres
        if np.abs(situation.within_lines(points[-1], MARGIN_METRES) - leg[1]).max() < 0.5:
            return None
