"""What a model, its baselines and a rival get wrong in one batch of windows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from jaxtyping import Bool, Float, Int

from jaxfoot.forecast.metrics import Measure, error_sums, per_position
from jaxfoot.forecast.predictor import Predictor
from jaxfoot.forecast.reach import SPRINT_LIMIT
from jaxfoot.forecast.scenario_odds import Chances, closest, own_chances
from jaxfoot.models.scene import BALL, DEFENDER, Scene, in_attack
from jaxfoot.scenes.tasks import GIVEN_ROLES
from jaxfoot.scenes.windows import Windows
from jaxfoot.tracking import AWAY, HOME, NOBODY, Match
from jaxfoot.tracking.jumps import length_of

Named = Iterator[tuple[str, np.ndarray]]


@dataclass(frozen=True)
class WindowErrors:
    """Gives totals and counts, with a row for each window and then one for each of `GROUPS`."""

    model: Predictor
    windows: Windows
    match: Match | None = None
    """Plain arrays have none, and so no home team, pitch or top speed."""
    seed: int = 0

    def of_model(self, task: str, metrics: Mapping[str, Measure]) -> Named:
        """The model's errors, and the user's metrics."""
        scored, forecast = self.scored(task), self.future(self.prediction(task).positions)
        yield "model", self.errors(forecast, scored)
        for name, metric in metrics.items():
            cases = zip(forecast, self.truth, scored, strict=True)
            values = np.array([per_position(metric(*case), scored.shape[1:]) for case in cases])
            yield f"metric:{name}", self.mean_of(values, scored)

    def of_outputs(self, task: str) -> Named:
        """How good the radius and the scenarios are, and how plausible the forecast."""
        scored, prediction = self.scored(task), self.prediction(task)
        if task != "mp" and "mp" in self.model.tasks:
            yield "mp", self.errors(self.prediction("mp").positions, scored)
        if prediction.radius is not None:
            radius = prediction.radius[..., -scored.shape[-1] :]
            yield "coverage", self.mean_of(self.distance(prediction.positions) <= radius, scored)
        if prediction.scenarios is not None:
            each = self.distance(np.moveaxis(prediction.scenarios, 1, 0)) * scored
            yield "best_scenario", (self._groups @ each.sum(-1)[..., None]).min(axis=0)[..., 0]
        if self.match is None:
            return
        lines = [self.match.pitch.length / 2, self.match.pitch.width / 2]
        moving = scored[..., 1:] & scored[..., :-1]
        for name, path in (("forecast", self.future(prediction.positions)), ("real", self.truth)):
            step = np.diff(path, axis=2)
            speed = length_of(step[..., 0], step[..., 1]) * self.windows.protocol.rate
            outside = (np.abs(path[..., 0]) > lines[0]) | (np.abs(path[..., 1]) > lines[1])
            yield f"off_pitch_{name}", self.mean_of(outside, scored)
            yield f"too_fast_{name}", self.mean_of(speed > SPRINT_LIMIT, moving)

    def against(self, task: str, rival: "WindowErrors") -> Named:
        """Both models' errors on the positions that both are scored on."""
        same = self.windows.who[:, :, None] == rival.windows.who[:, None]
        same &= rival.windows.scorable[:, None]
        there = np.arange(len(same))[:, None], same.argmax(axis=-1)
        both = self.scored(task) & rival.scored(task)[there] & same.any(axis=-1)[..., None]
        yield "paired", self.errors(self.prediction(task).positions, both)
        yield "against", self.errors(rival.prediction(task).positions[there], both)

    def scenario_outcomes(
        self, drawn: np.ndarray | None = None
    ) -> tuple[Chances, Int[np.ndarray, " windows"]]:
        """With nothing given, the scenarios' uncalibrated probabilities and the closest one."""
        windows, prediction = self.windows, self.prediction("mp")
        asked = self.scenes("mp"), prediction, windows.current, self.seed, windows.origin
        winners = closest(prediction.scenarios, self.truth[:, None], self.scored("mp"))
        return own_chances(self.model, *asked, drawn), winners[:, 0]

    def prediction(self, task: str) -> Any:
        if task not in self._predictions:
            scenes, numbers = self.scenes(task), self.windows.origin
            self._predictions[task] = self.model.predict(scenes, task == "mp", self.seed, numbers)
        return self._predictions[task]

    def scenes(self, task: str) -> Scene:
        return self.windows.scenes(GIVEN_ROLES[task][self.windows.role])

    def scored(self, task: str) -> Bool[np.ndarray, "windows agents horizon"]:
        predicted = self.windows.scorable & ~GIVEN_ROLES[task][self.windows.role]
        return self.windows.seen[..., self.windows.history :] & predicted[..., None]

    @property
    def truth(self) -> Float[np.ndarray, "windows agents horizon 2"]:
        return self.future(self.windows.truth)

    def future(self, positions: np.ndarray) -> np.ndarray:
        return positions[..., -self.windows.protocol.horizon :, :]

    def distance(self, positions: np.ndarray) -> np.ndarray:
        return length_of(*np.moveaxis(self.future(positions) - self.truth, -1, 0))

    def errors(self, positions: np.ndarray, scored: np.ndarray) -> np.ndarray:
        return self.pooled(error_sums(self.distance(positions), scored))

    @cached_property
    def _predictions(self) -> dict[str, Any]:
        return {}

    @cached_property
    def _groups(self) -> Float[np.ndarray, "windows groups agents"]:
        role: Int[np.ndarray, "windows agents"] = self.windows.role
        team = np.full(role.shape, NOBODY)
        if self.match is not None:
            team = np.append(NOBODY, self.match.team)[self.windows.who]
        attack = in_attack(role)
        teams = (role >= DEFENDER).any()  # With one team only, it is neither attack nor defence.
        sides = [attack & (teams or self.match is not None), ~attack & (role != BALL)]
        members = [role >= BALL, role != BALL, *sides, team == HOME, team == AWAY, role == BALL]
        return np.stack(members, axis=1).astype(float)

    def pooled(self, per_agent: np.ndarray) -> np.ndarray:
        flat = self._groups @ per_agent.reshape(*per_agent.shape[:2], -1)
        return flat.reshape(*flat.shape[:2], *per_agent.shape[2:])

    def mean_of(self, values: np.ndarray, among: np.ndarray) -> np.ndarray:
        return self.pooled(np.stack([np.where(among, values, 0).sum(-1), among.sum(-1)], -1))
