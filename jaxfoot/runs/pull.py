"""Pull: how far a run is expected to draw each defender.

The defence is forecast twice, given the ball and the whole attack: once with the runner's real
path, and once with a path that holds no run. This is a conditional forecast, not proof of cause.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from jaxtyping import Bool, Float, Int

from jaxfoot.errors import JaxfootError
from jaxfoot.forecast import Model, load
from jaxfoot.forecast.conditions import labels
from jaxfoot.models.scene import ATTACKING_KEEPER
from jaxfoot.runs.collection import Runs
from jaxfoot.runs.detection import check_detected_in, check_usable, runs_in
from jaxfoot.runs.rules import as_rules
from jaxfoot.scenes.origins import has_history
from jaxfoot.scenes.windows import Windows, cut_in_batches
from jaxfoot.tracking import NOBODY, Match, read
from jaxfoot.tracking.io.reading import Source
from jaxfoot.tracking.resample import SAME_INSTANT, stretch_of

LEAD_SECONDS = 0.5
"""Forecasts start this long before a run is at full stride."""
JOG_SPEED, EASING_SECONDS = 3.0, 0.5


@dataclass(frozen=True, repr=False)
class Pull:
    """A row for each outfield defender in view at each run, in the match's own coordinates."""

    table: pd.DataFrame
    """`run, team, player, player_name, metres`, with each run's most drawn defender first."""
    who: Int[np.ndarray, " rows"]
    """One more than the defender's index into `match.players`."""
    with_run: Float[np.ndarray, "rows steps 2"]
    without_run: Float[np.ndarray, "rows steps 2"]
    no_run: Float[np.ndarray, "rows steps 2"]
    """The path that stood in for the runner's."""
    step: Int[np.ndarray, " rows"]
    """The step of those paths at which `metres` is measured."""

    def __repr__(self) -> str:
        return f"<Pull of {self.table.run.nunique()} runs>"

    def strongest(self) -> pd.DataFrame:
        """The row of each run's most drawn defender."""
        return self.table.drop_duplicates("run")


@dataclass(frozen=True)
class RunBatch:
    """A batch of runs as a network sees them, in which only the runner's path is left to vary."""

    run: Int[np.ndarray, " runs"]
    windows: Windows
    runner: Bool[np.ndarray, "runs agents"]
    mates: Bool[np.ndarray, "runs agents"]
    opponents: Bool[np.ndarray, "runs agents"]
    last: Int[np.ndarray, " runs"]
    """The step of the forecast at which the run ends, or the forecast does."""

    @property
    def defenders(self) -> Bool[np.ndarray, "runs agents"]:
        """The outfield opponents in view, for the runners who are in view themselves."""
        windows = self.windows
        recent = windows.seen[..., windows.history - 2 : windows.history].all(-1)
        ending = windows.seen[np.arange(len(self.run)), :, windows.history + self.last]
        tracked = (self.runner & recent & ending).any(1)
        outfield = windows.role < ATTACKING_KEEPER
        return self.opponents & outfield & windows.current & tracked[:, None]

    @property
    def real(self) -> Float[np.ndarray, "runs steps 2"]:
        """The runner's real future."""
        return self._of_runner(self.windows.truth)[:, self.windows.history :]

    @property
    def no_run(self) -> Float[np.ndarray, "runs steps 2"]:
        """The runner eases into moving as the team-mates do, at no more than a jog."""
        windows, now = self.windows, self.windows.history - 1
        velocity = np.diff(windows.truth[:, :, now - 1 :], axis=2) * windows.protocol.rate
        counted = windows.seen[..., now:] & windows.seen[..., now - 1 : -1]
        counted &= (self.mates & (windows.role < ATTACKING_KEEPER))[..., None]
        team = (velocity * counted[..., None]).sum(1) / np.maximum(counted.sum(1), 1)[..., None]
        team *= JOG_SPEED / np.maximum(np.linalg.norm(team, axis=-1, keepdims=True), JOG_SPEED)
        own = np.exp(-np.arange(1, team.shape[1]) / windows.protocol.rate / EASING_SECONDS)[:, None]
        eased = own * self._of_runner(velocity)[:, :1] + (1 - own) * team[:, 1:]
        start = self._of_runner(windows.truth)[:, now, None]
        return (start + np.cumsum(eased, axis=1) / windows.protocol.rate).astype(np.float32)

    def response(
        self, model: Model, path: Float[np.ndarray, "runs steps 2"]
    ) -> Float[np.ndarray, "runs agents steps 2"]:
        """Everyone's forecast if the runner takes `path`. No opponent's future is given."""
        scenes = self.windows.scenes(~self.opponents)
        run, agent = np.nonzero(self.runner)
        np.asarray(scenes.positions)[run, agent, self.windows.history :] = path[run]
        return model.predict(scenes).positions[:, :, -path.shape[1] :]

    def _of_runner(self, values: np.ndarray) -> np.ndarray:
        return values[np.arange(len(self.run)), self.runner.argmax(1)]


def measure_pull(match: Source, runs: Runs | None = None, model: Model | None = None) -> Pull:
    """The pull of a match's off-ball runs, or of those among `runs`.

    `metres` is how much further a defender goes, in the direction that the run takes the runner,
    by the end of its off-ball part. Runs with too little tracking before them get no rows, and nor
    do those on minutes that the model was trained on.

    Args:
        match: A match, or anything that `jaxfoot.read` takes.
        runs: Runs that were detected in it. By default they are detected now.
        model: A model trained for all tasks. By default, the bundled one.

    >>> measure_pull(match).strongest().columns.tolist()
    ['run', 'team', 'player', 'player_name', 'metres']
    """
    match, model = read(match), model or load()
    check_measures_pull(model)
    if runs is None:
        check_usable(match, rules := as_rules(None))
        # Pull reads no run's name, so nobody out of view need be estimated.
        runs = runs_in(match, match, rules, value=False)
    return pull_in(match, run_batches(match, runs, model), model)


def check_measures_pull(model: Model) -> None:
    """Refuse a model that cannot be given the attack's future."""
    if model.task != "all" or not model.network.sees_given_futures:
        raise JaxfootError(
            f"Pull needs a model trained for all tasks, such as the bundled one; this is "
            f"`{model.arch}` for {model.task}."
        )


def pull_in(match: Match, batches: Iterable[RunBatch], model: Model) -> Pull:
    """The pull of the runs in these batches."""
    none, no_paths = np.empty(0, int), np.empty((0, model.network.horizon, 2), np.float32)
    parts: list[tuple] = [(none, none, np.empty(0), no_paths, no_paths, no_paths, none)]
    for batch in batches:
        real, no_run = batch.real, batch.no_run
        drawn, undrawn = batch.response(model, real), batch.response(model, no_run)
        row, agent = np.nonzero(batch.defenders)
        last, turn = batch.last[row], batch.windows.turn[row, None, None]
        course = (real - no_run)[row, last]
        course /= np.maximum(np.linalg.norm(course, axis=-1, keepdims=True), 1e-6)
        metres = ((drawn - undrawn)[row, agent, last] * course).sum(-1)
        paths = (path * turn for path in (drawn[row, agent], undrawn[row, agent], no_run[row]))
        parts.append((batch.run[row], batch.windows.who[row, agent], metres, *paths, last))
    run, who, metres, *forecasts = map(np.concatenate, zip(*parts, strict=True))
    order = np.lexsort((-metres, run))
    everyone = pd.DataFrame(labels(match), columns=["team", "player"])
    everyone["player_name"] = ["ball", *(player.name or player.id for player in match.players)]
    table = everyone.iloc[who[order]].reset_index(drop=True).assign(metres=metres[order].round(2))
    table.insert(0, "run", run[order])
    return Pull(table, who[order], *(forecast[order] for forecast in forecasts))


def run_batches(match: Match, runs: Runs, model: Model) -> Iterator[RunBatch]:
    """The off-ball runs that have enough history and are new to the model, a batch at a time."""
    check_detected_in(runs, match)
    table = runs.table[runs.table.off_ball & (runs.table["match"] == match.name)]
    learnt = model.learnt.touches(match, origins(match, table), model.protocol)
    return batches_of(match, table[~learnt], model)


def batches_of(match: Match, table: pd.DataFrame, model: Model) -> Iterator[RunBatch]:
    """As `run_batches`, for rows of off-ball runs that are known to be new to the model."""
    starts = origins(match, table)
    usable = has_history(match, starts, model.protocol)
    table = table[usable]
    team, done = np.append(NOBODY, match.team), 0
    for windows in cut_in_batches(match, starts[usable], model.protocol):
        batch, done = table.iloc[done : done + len(windows.origin)], done + len(windows.origin)
        who = runners(match, batch)[:, None]
        runner, same = windows.who == who, team[windows.who] == team[who]
        end = match.time[batch.get("off_ball_end_frame", batch.end_frame)]
        steps = (end - match.time[windows.origin]) * model.protocol.rate
        last = np.minimum(steps.astype(int), model.network.horizon) - 1
        opponents = ~same & (windows.who > 0)
        yield RunBatch(batch.run.to_numpy(), windows, runner, same & ~runner, opponents, last)


def origins(match: Match, table: pd.DataFrame) -> Int[np.ndarray, " runs"]:
    """The frame `LEAD_SECONDS` before each run's full stride, or the first since a break."""
    starts = table.get("stride_frame", table.start_frame).to_numpy()
    found = [
        first
        + match.time[first:start].searchsorted(match.time[start] - LEAD_SECONDS - SAME_INSTANT)
        for first, start in zip(stretch_of(match, starts)[:, 0], starts, strict=True)
    ]
    return np.array(found, int)


def runners(match: Match, table: pd.DataFrame) -> Int[np.ndarray, " runs"]:
    """Each run's runner, numbered as in `Windows.who`."""
    number = {label: who for who, label in enumerate(labels(match))}
    return np.array([number[label] for label in zip(table.team, table.player, strict=True)], int)
