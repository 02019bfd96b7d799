"""The trained model that users call."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from jaxtyping import Int

from jaxfoot.errors import JaxfootError
from jaxfoot.forecast import evaluation, gaps, tasks
from jaxfoot.forecast.conditions import Waypoints, named, place_waypoints
from jaxfoot.forecast.inference import Params, predict
from jaxfoot.forecast.origins import origin_at, origins_every
from jaxfoot.forecast.result import Forecast, rows_of
from jaxfoot.forecast.windows import cut_in_batches
from jaxfoot.models.interface import BALL, Network, Scene
from jaxfoot.tracking import Batch, Match, read


def as_many(matches: Any) -> Iterable[Any]:
    """Several matches as they are, and a single one, which may itself be iterable, as a list."""
    return matches if isinstance(matches, list | tuple | Iterator | Batch) else [matches]


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A network with its weights. `jaxfoot.load` and `jaxfoot.train` make one."""

    arch: str
    network: Network
    params: Params
    task: str = "all"
    """What it was trained for: one task, or all of them and any other choice of given agents."""
    radius_scale: tuple[float, float] = (1.0, 1.0)
    """Calibrates the players' and the ball's uncertainty on validation data."""
    training: dict[str, Any] = field(default_factory=dict)
    """How it was made."""

    def __repr__(self) -> str:
        return f"<Model {self.arch} for {', '.join(self.tasks)}>"

    @property
    def tasks(self) -> tuple[str, ...]:
        return tasks.TASKS if self.task == "all" else (self.task,)

    def predict(self, scenes: Scene, scenarios: bool = False) -> Any:
        """The network's `Prediction` for a batch of scenes, as NumPy arrays."""
        prediction = predict(self.network, self.params, scenes, scenarios)
        if prediction.radius is None:
            return prediction
        players, ball = np.array(self.radius_scale, np.float32)
        scale = np.where(np.asarray(scenes.role) == BALL, ball, players)
        return prediction._replace(radius=prediction.radius * scale[..., None])

    def forecast(
        self,
        match: Any,
        *,
        period: int | None = None,
        at: float | None = None,
        every: float | None = None,
        task: str = "mp",
        given: Iterable[str] = (),
        waypoints: Waypoints | None = None,
        scenarios: bool = False,
    ) -> Forecast:
        """Forecast from the time `at`, or from each multiple of `every` seconds.

        Beyond the task's, `given` names agents whose real paths are given (`"ball"`, `"away"`,
        `"home:7"`), and `waypoints` sends agents through (seconds ahead, x, y) points.
        """
        match = read(match)
        if at is not None and every is None:
            origins = np.array([origin_at(match, period, at, self.network)])
        elif every is not None and at is None:
            origins = origins_every(match, period, every, self.network)
        else:
            raise JaxfootError("Give either a time (--at) or an interval (--every), and not both.")
        return self.forecast_frames(match, origins, task, given, waypoints, scenarios)

    def forecast_frames(
        self,
        match: Match,
        origins: Int[np.ndarray, " windows"],
        task: str = "mp",
        given: Iterable[str] = (),
        waypoints: Waypoints | None = None,
        scenarios: bool = False,
    ) -> Forecast:
        """Forecast from the given frames of the match, with whatever history each has."""
        task, names = self._trained_for(task), [given] if isinstance(given, str) else list(given)
        if names and self.task != "all":
            raise JaxfootError(f"Given agents need a model trained for all tasks, not {self.task}.")
        if waypoints or scenarios:
            self._require_fast(
                "A waypoint" if waypoints else "A set of scenarios", all_tasks=bool(waypoints)
            )
        if waypoints and len(origins) != 1:
            raise JaxfootError("Waypoints belong to one forecast. Give a time with --at.")
        parts = []
        for windows in cut_in_batches(match, origins, self.network):
            is_given = tasks.GIVEN_ROLES[task][windows.role]
            if names:
                is_given |= named(match, windows, names)
            scenes, predicted = windows.scenes(is_given), windows.current & ~is_given
            if task != "mp" or names:
                # With none of the given futures seen, this would be MP under another name.
                told = np.asarray(scenes.known[..., windows.history :].any((1, 2)))
                predicted &= told[:, None]
            if waypoints:
                place_waypoints(match, windows, scenes, waypoints)
            parts.append(rows_of(windows, predicted, self.predict(scenes, scenarios)))
        if not any(len(part[0]) for part in parts):
            raise JaxfootError(
                f"Nothing to forecast for {task}: the agents to predict must be seen in the last "
                "second, and the given ones afterwards. Choose another time or task."
            )
        what_if = [f"given {', '.join(names)}"] * bool(names)
        what_if += [f"with waypoints for {', '.join(waypoints or ())}"] * bool(waypoints)
        subject = "everyone else" if what_if and task == "mp" else tasks.DESCRIPTIONS[task]
        description = ", ".join([subject, *what_if])
        return Forecast(match, task, description, *map(np.concatenate, zip(*parts, strict=True)))

    def evaluate(self, matches: Any, task: str | None = None) -> dict[str, Any]:
        """Scores on one match or several, beside constant velocity. `all` is each of its tasks."""
        task = task or self.tasks[0]
        chosen = self.tasks if task.lower() == "all" else (self._trained_for(task),)
        return evaluation.evaluate(self, map(read, as_many(matches)), chosen)

    def fill(self, match: Any) -> Match:
        """Restore players and ball that were unseen for up to 6 s, and mark them in `filled`."""
        self._require_fast("Gap filling")
        return gaps.fill(self, read(match))

    def _require_fast(self, feature: str, all_tasks: bool = True) -> None:
        if not self.network.fills_gaps or (all_tasks and self.task != "all"):
            raise JaxfootError(
                f"{feature} needs a `fast` model trained for all tasks, such as the bundled one; "
                f"this is `{self.arch}` for {self.task}."
            )

    def _trained_for(self, task: str) -> str:
        task = tasks.checked(task)
        if task not in self.tasks:
            raise JaxfootError(
                f"This model was trained for {self.task}, not {task}. Use --task {self.task}, "
                "or another model."
            )
        return task
