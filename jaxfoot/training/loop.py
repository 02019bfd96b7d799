"""The training loop, which can be stopped at any moment and resumed."""

import logging
import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Event
from typing import Any

import jax
import numpy as np

from jaxfoot.errors import JaxfootError
from jaxfoot.forecast.metrics import Measure
from jaxfoot.forecast.model import Model
from jaxfoot.kernels.devices import tuning
from jaxfoot.scenes.windows import Windows
from jaxfoot.training.checkpoints import Checkpoints
from jaxfoot.training.dispatch import Recipe, RunState
from jaxfoot.training.log import Log, Progress
from jaxfoot.training.sharding import Parts, gathered, on_every_device, on_host
from jaxfoot.training.validation import validate

STEPS_PER_PART = 50
logger = logging.getLogger(__name__)


class Interrupted(KeyboardInterrupt):
    """Training was asked to stop, and its state is saved."""

    def __init__(self, step: int) -> None:
        super().__init__(f"Stopped and saved at step {step}. Run the same command to resume.")


@dataclass(frozen=True)
class Watchers:
    """What follows a run without changing its weights."""

    validation: list[Windows]
    metrics: Mapping[str, Measure] = field(default_factory=dict)
    callback: Callable[[Progress], object] | None = None
    stop: Event = field(default_factory=Event)


class Loop:
    """Trains one model from its folder's latest checkpoint, or else from `start`."""

    def __init__(
        self,
        start: Model,
        recipe: Recipe,
        parts: Parts,
        watchers: Watchers,
        folder: Path,
        teacher: int | None = None,
    ) -> None:
        self.start, self.recipe, self.parts, self.watchers = start, recipe, parts, watchers
        self.folder, self.teacher, self.steps = folder, teacher, recipe.settings.steps
        self.every = recipe.settings.validate_every or min(-(-self.steps // 500) * 50, 2000)
        self.checkpoints, self.log = Checkpoints(folder / "checkpoints"), Log()

    def fit(self, teachers: Sequence[Model] = ()) -> Model:
        """Run to the last step, and return the weights that the settings keep."""
        variables = (self.start.params, self.start.state) if self.start.params else None
        first = jax.device_get(self.recipe.first_state(variables))
        try:
            if self.checkpoints.latest is not None:
                first, self.log = self.checkpoints.restore(self.checkpoints.latest, first)
                logger.info("Resuming at step %d.", first.train.step)
            elif variables:  # Fine-tuning must beat the model it starts from.
                self._report(0, self._keep(first, validated=True))
            last = self._train(first, teachers)
        finally:
            self.checkpoints.wait()

        model, score, step = self._kept(last)
        if jax.process_index() == 0:
            self.log.write(self.folder / "metrics.csv")
            self.log.draw(self.folder / "loss.png")
        outcome = {"step": step, "validation_ade": score, "seconds": self.log.seconds}
        return replace(model, training=outcome)

    def _kept(self, last: RunState) -> tuple[Model, float | None, int]:
        """The weights that `keep` asks for, their validation ADE and their step."""
        keep, model = self.recipe.settings.keep, self._model(last)
        if keep == "best":
            score, step = self.log.best or (None, self.steps)
            best = last if step == self.steps else self.checkpoints.restore(step, last)[0]
            return self._model(best), score, step
        if keep == "halfway":
            params = jax.tree.map(lambda a, b: (a + b) / 2, self.start.params, model.params)
            model = replace(model, params=params)
        return (
            model,
            validate(model, self.watchers.validation, {}).get("validation_ade"),
            self.steps,
        )

    def _train(self, first: RunState, teachers: Sequence[Model]) -> RunState:
        mesh, step = self.parts.mesh, int(first.train.step)
        per_dispatch = min(math.gcd(tuning().steps_per_dispatch, self.every), self.steps)
        several_steps, run = self.recipe.compiled(mesh, per_dispatch), on_every_device(first, mesh)
        variables = [(teacher.params, teacher.state) for teacher in teachers]
        stacked = jax.tree.map(lambda *x: np.stack(x), *variables) if teachers else None
        lessons, placed = on_every_device(stacked, mesh), dict[int, Any]()
        try:
            while step < self.steps:
                began, turn = time.perf_counter(), step // STEPS_PER_PART
                now = placed.get(turn) or self.parts.placed(turn)
                run, figures = several_steps(run, now, lessons)
                placed = {turn: now, turn + 1: placed.get(turn + 1) or self.parts.placed(turn + 1)}
                step = self._after_dispatch(run, on_host(figures), step, began)
        except KeyboardInterrupt:
            # Ctrl-C can land anywhere, even between a dispatch and the use of its result.
            if jax.process_count() == 1 and not run.train.step.is_deleted():
                self._keep(on_host(run), validated=self._is_due(int(run.train.step)))
            raise
        return on_host(run)

    def _after_dispatch(
        self, run: RunState, figures: dict[str, np.ndarray], since: int, began: float
    ) -> int:
        """Log, validate, save and stop as need be, and return the step that was reached."""
        step, diverged = map(int, on_host((run.train.step, run.diverged)))
        loss = round(float(figures["loss"][: step - since].mean()), 5) if step > since else None
        self.log.add(step, time.perf_counter() - began, loss)
        stop, due = gathered(self.watchers.stop.is_set()).any(), self._is_due(step) and not diverged
        scores = self._keep(on_host(run), validated=due) if due or stop or diverged else {}
        for index in range(step - since):
            self._report(since + index + 1, {name: float(x[index]) for name, x in figures.items()})
        self._report(step, scores)
        if stop:
            raise Interrupted(step)
        if diverged:
            raise JaxfootError(
                f"The loss was not finite at step {step + 1}. The last good state is kept in "
                f"{self.folder}. Lower the learning rate and start again with `overwrite=True`."
            )
        return step

    def _is_due(self, step: int) -> bool:
        return step > 0 and (step % self.every == 0 or step == self.steps)

    def _keep(self, run: RunState, validated: bool) -> dict[str, float]:
        """Save a checkpoint, and return the figures of its validation."""
        step, watchers = int(run.train.step), self.watchers
        if step == self.checkpoints.latest:
            return {}
        scores = (
            validate(self._model(run), watchers.validation, watchers.metrics) if validated else {}
        )
        if validated:
            # Processes must agree on the best checkpoint, whatever their rounding.
            bits = gathered(np.float32(scores.get("validation_ade", np.nan)).view(np.uint32))[0]
            if np.isfinite(agreed := np.uint32(bits).view(np.float32)):
                scores["validation_ade"] = float(f"{agreed:.7g}")
            else:
                scores = {}
        self.log.add_scores(step, scores)
        state = run._replace(diverged=np.array(False))
        self.checkpoints.save(step, state, self.log, scores.get("validation_ade"))
        if jax.process_index() == 0:
            self.log.write(self.folder / "metrics.csv")
        return scores

    def _report(self, step: int, figures: dict[str, float]) -> None:
        if figures and self.watchers.callback:
            self.watchers.callback(Progress(step, self.steps, figures, self.teacher))

    def _model(self, run: RunState) -> Model:
        params, state = jax.device_put((run.train.params, run.train.state))
        return replace(self.start, params=params, state=state, radius_scale=(1.0, 1.0))
