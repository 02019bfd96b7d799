"""The trained model that users call."""

from collections.abc import Iterable, Mapping

import numpy as np
from jaxtyping import Int

from jaxfoot.clock import Time
from jaxfoot.errors import JaxfootError
from jaxfoot.files import PathLike
from jaxfoot.forecast import evaluation
from jaxfoot.forecast.batching import in_threads
from jaxfoot.forecast.conditions import Waypoints, by_who, conditioned
from jaxfoot.forecast.export import Exported, export
from jaxfoot.forecast.metrics import Measure
from jaxfoot.forecast.predictor import Predictor
from jaxfoot.forecast.result import Forecast, rows_of
from jaxfoot.forecast.sampling import Sampling, checked_samples
from jaxfoot.forecast.scenario_odds import calibrated, own_chances
from jaxfoot.forecast.scores import Scores
from jaxfoot.forecast.storage import BUNDLED, read_model
from jaxfoot.models.registry import BASELINES, Architecture, build, given_sizes
from jaxfoot.scenes import tasks
from jaxfoot.scenes.origins import origin_at, origins_every
from jaxfoot.scenes.sources import Sources
from jaxfoot.scenes.windows import cut, in_batches
from jaxfoot.tracking import Match, read
from jaxfoot.tracking.io.reading import Source


class Model(Predictor):
    """A network with its weights. `jaxfoot.load` and `jaxfoot.train` make one.

    So does `Model(network, params, state)`, for weights from a training loop of your own.
    """

    def forecast(
        self,
        match: Source,
        *,
        period: int | None = None,
        at: Time | None = None,
        every: float | None = None,
        task: str = "mp",
        given: Iterable[str] = (),
        waypoints: Waypoints | None = None,
        scenarios: bool = False,
        seed: int = 0,
        samples: int | None = None,
        seconds: float | None = None,
    ) -> Forecast:
        """Forecast from one time, or at an interval.

        Args:
            match: A `Match`, or anything that `jaxfoot.read` takes.
            period: By default, the first that has the time `at`, or all for `every`.
            at: The last observed time, in seconds or like `"80:13"`.
            every: Forecast from each multiple of this many seconds instead.
            task: `mp` for everyone, or `cmp1` to `cmp4` to give some real futures.
            given: More agents whose real paths are given: `"ball"`, `"away"` or `"home:7"`.
            waypoints: For each agent, points to pass through as (seconds ahead, x, y).
            scenarios: Whether to give the network's alternative futures as well.
            seed: Decides the samples, and whatever else a network draws at random.
            samples: How many joint futures to draw as well.
            seconds: How long each sample lasts. Past the horizon, play is rolled forward.

        >>> jaxfoot.load().forecast(match, at="0:30", task="cmp2")
        <Forecast cmp2: 11 paths, 1 origins>
        """
        match = read(match)
        if at is not None and every is None:
            origins = np.array([origin_at(match, period, at, self.protocol)])
        elif every is not None and at is None:
            origins = origins_every(match, period, every, self.protocol)
        else:
            raise JaxfootError("Give either a time (`at=`) or an interval (`every=`), not both.")
        return self.forecast_frames(
            match, origins, task, given, waypoints, scenarios, seed, samples, seconds
        )

    def forecast_frames(
        self,
        match: Match,
        origins: Int[np.ndarray, " windows"],
        task: str = "mp",
        given: Iterable[str] = (),
        waypoints: Waypoints | None = None,
        scenarios: bool = False,
        seed: int = 0,
        samples: int | None = None,
        seconds: float | None = None,
    ) -> Forecast:
        """As `forecast`, from the given frames of the match, with whatever history each has."""
        task, names = self.checked_task(task), [given] if isinstance(given, str) else list(given)
        if names and self.task != "all":
            raise JaxfootError(f"Given agents need a model trained for all tasks, not {self.task}.")
        if waypoints:
            self.require_gap_filling("A waypoint")
            if len(origins) != 1:
                raise JaxfootError("Waypoints belong to one forecast. Give a time with `at=`.")
        sampling = Sampling.asked_for(self, samples, seconds, seed, len(origins))
        if sampling and sampling.steps > self.protocol.horizon and (task != "mp" or names):
            raise JaxfootError(
                f"Real paths are given for {self.protocol.horizon_seconds:g} s only. Lower "
                "`seconds=`, or let everyone be sampled."
            )

        def rows_from(batch: np.ndarray) -> dict[str, np.ndarray]:
            windows = cut(match, batch, self.protocol, future=task != "mp" or bool(names))
            scenes, predicted = conditioned(match, windows, task, names, waypoints or {})
            prediction = self.predict(scenes, scenarios, seed, windows.origin)
            if scenarios and prediction.scenarios is None:
                raise JaxfootError(
                    f"`{self.arch}` gives no scenarios. Use a model that does, such as the "
                    "bundled one."
                )
            chances = None
            if scenarios:
                own = own_chances(self, scenes, prediction, predicted, seed, windows.origin)
                chances = calibrated(self, own)
            sampled = sampling.rows_of(windows, scenes, predicted) if sampling else {}
            return rows_of(windows, predicted, prediction, chances) | sampled

        parts = in_threads(rows_from, in_batches(origins, self.protocol))
        if not any(len(part["who"]) for part in parts):
            raise JaxfootError(
                f"Nothing to forecast for {task}: the agents to predict must be seen in the last "
                "second, and the given ones afterwards. Choose another time or task."
            )
        what_if = [f"given {', '.join(names)}"] * bool(names)
        what_if += [f"with waypoints for {', '.join(waypoints or ())}"] * bool(waypoints)
        subject = "everyone else" if what_if and task == "mp" else tasks.DESCRIPTIONS[task]
        rows = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        description, points = ", ".join([subject, *what_if]), by_who(match, waypoints or {})
        return Forecast(match, task, description, self.protocol, **rows, waypoints=points)

    def evaluate(
        self,
        matches: Sources,
        task: str | None = None,
        *,
        against: "Model | PathLike | None" = None,
        metrics: Mapping[str, Measure] | None = None,
        seed: int = 0,
        samples: int | None = None,
    ) -> Scores:
        """Score the model beside the `velocity` and `coast` baselines, on the same windows.

        Args:
            matches: One match or several, or plain arrays as `scenes.read_scenes` takes them.
            task: One task, or `all` for each of the model's. By default its first.
            against: Another model, or its folder, to compare with window by window.
            metrics: Your own, by name. See `Measure`.
            seed: Decides the samples, and whatever else a network draws at random.
            samples: How many joint futures to draw for each window, and score as well.

        >>> scores = jaxfoot.load().evaluate(match)
        >>> scores["tasks"]["mp"]["players"]["velocity"]["ratio"] < 1
        True
        """
        task = task or self.tasks[0]
        chosen = self.tasks if task.lower() == "all" else (self.checked_task(task),)
        other = against if against is None or isinstance(against, Model) else load(against)
        count = 0 if samples is None else checked_samples(samples)
        return evaluation.evaluate(self, matches, chosen, other, metrics or {}, seed, count)

    def fill(self, match: Source, *, whole: bool = False) -> Match:
        """Restore players and ball that were unseen for up to 6 s, and mark them in `filled`.

        Args:
            match: A `Match`, or anything that `jaxfoot.read` takes.
            whole: Give every player on the pitch a position in every frame, however long he is
                out of view, with a `radius`. Anonymous tracks are joined to their players.

        >>> int(jaxfoot.load().fill(match).filled.sum())  # Nobody is missing in this one.
        0
        """
        from jaxfoot.forecast import gaps  # SciPy would delay every forecast.

        self.require_gap_filling("Gap filling")
        return gaps.fill(self, read(match), whole)

    def export(
        self, path: PathLike, *, agents: int | None = None, overwrite: bool = False
    ) -> Exported:
        """Write the single forecast as a file that runs without jaxfoot, if it agrees with `apply`.

        Args:
            path: Ends in `.onnx`, which needs the `onnx` extra, or in `.stablehlo`.
            agents: The agents in each scene; by default the protocol's usual number.
            overwrite: Whether to replace a file that is not an exported model.

        >>> jaxfoot.load("velocity").export("velocity.stablehlo").outputs
        ('forecast',)
        """
        return export(self, path, agents, overwrite)

    def require_gap_filling(self, feature: str) -> None:
        """Refuse a feature that needs predictions between known positions, if it has none."""
        if not (self.network.fills_gaps and self.task == "all"):
            raise JaxfootError(
                f"{feature} needs a network that fills gaps, trained for all tasks, such as the "
                f"bundled one; this is `{self.arch}` for {self.task}."
            )


def load(
    folder: PathLike | None = None,
    *,
    arch: Architecture | None = None,
    rate: float | None = None,
    history: int | None = None,
    horizon: int | None = None,
) -> Model:
    """A trained model or a baseline.

    Args:
        folder: What `train` or `save` wrote, or `"velocity"` or `"coast"`. By default, the
            bundled model.
        arch: The class of your own network, or an instance, or `"module:Class"`. A folder never
            imports anything by itself.
        rate: A baseline's frames a second. A trained model keeps its own protocol.
        history: A baseline's observed frames.
        horizon: A baseline's predicted frames.

    >>> load("coast", horizon=10).protocol.horizon_seconds
    1.6
    """
    sizes = given_sizes(rate, history, horizon)
    if isinstance(folder, str) and folder in BASELINES:
        return Model(build(folder, sizes), {}, chosen_sizes=sizes)
    model = read_model(BUNDLED if folder is None or folder == "bundled" else folder, arch, Model)
    for name, value in sizes.items():
        if value != (own := getattr(model.network, name)):
            raise JaxfootError(
                f"This model was trained with a {name} of {own}. Leave out `{name}=`."
            )
    return model
