"""The forecasts that a replay can show, what each says, and why a run may lack one."""

from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from jaxfoot.errors import JaxfootError
from jaxfoot.forecast import Forecast, Model
from jaxfoot.forecast.holders import next_receiver
from jaxfoot.report.labels import full_name, has_name, is_unidentified, marker_labels
from jaxfoot.report.ranking import by_merit
from jaxfoot.report.replays import series
from jaxfoot.report.wording import in_a_row, shown
from jaxfoot.runs.pull import Pull, batches_of, origins, pull_in, runners
from jaxfoot.scenes.origins import has_history
from jaxfoot.scenes.windows import attacking_team
from jaxfoot.tracking import NOBODY, Match

LEAST_PULL, MOST_DRAWN = 0.5, 3
SAMPLES, SAMPLED_RUNS = 20, 20
"""The futures drawn for a run, and the runs that get any, which a report's matches share."""
VIEWS = {
    "play": {"title": "Real play"},
    "pull": {
        "title": "Without the run",
        "words": "Outlines show where players were expected had the runner only jogged with "
        "the team. It is a forecast, not proof of cause.",
        "lacking": "This run has no pull: the runner or the defenders were out of view as it "
        "began or ended.",
    },
    "futures": {
        "title": "Futures",
        "words": f"Thin lines are {SAMPLES} ways in which the model thought that play might go, "
        "knowing only what came before the run's full stride.",
        "lacking": "Futures were drawn only for the most valuable runs that have a forecast.",
    },
    "mp": {
        "title": "Everyone",
        "words": "Outlines show where the model expected everyone to go, knowing only the play "
        "up to half a second before the runner reached full stride.",
        "lacking": "Nobody could be forecast here, as too few were in view.",
    },
    "cmp1": {
        "title": "Players",
        "words": "Outlines show where the model expected the players to go, knowing where the "
        "ball went.",
        "lacking": "This forecast needs the ball, which was out of view.",
    },
    "cmp2": {
        "title": "Defence",
        "words": "Outlines show where the model expected the runner's opponents to go, knowing "
        "how the rest of the play went.",
        "lacking": "This forecast needs both teams in view, and one was not.",
    },
    "cmp3": {
        "title": "Attack",
        "words": "Outlines show where the model expected the runner's team to go, knowing how "
        "the rest of the play went.",
        "lacking": "This forecast needs both teams in view, and one was not.",
    },
    "cmp4": {
        "title": "Ball",
        "words": "The outline shows where the model expected the ball to go, knowing what the "
        "players did.",
        "lacking": "The ball could not be forecast, as it was out of view just before the run.",
    },
}
"""Each view's button, what it shows, and why a run with other forecasts may be `lacking` it."""
LEARNT = "This run has no forecast: the model learned from these minutes, so it knows the answer."
NO_HISTORY = "This run has no forecast: too little was tracked just before it."
OTHER_SIDE = {"cmp2": "cmp3", "cmp3": "cmp2"}


class Views:
    """The forecasts for one match's runs, by their row labels, turned so the runner attacks +x.

    Only the runs that are `replayed`, and on minutes that the model has not `learnt`, get any.
    The most valuable of them, to the number `sampled`, get sampled futures too.
    """

    def __init__(
        self, match: Match, table: pd.DataFrame, model: Model, replayed: pd.Index, sampled: int
    ) -> None:
        starts = origins(match, table)
        self.model, self.replayed = model, replayed
        self.learnt = model.learnt.touches(match, starts, model.protocol)
        runner = runners(match, table)
        self._match, self._table = match, table
        self._runs = table[["run", "direction"]].assign(
            origin=starts,
            runner=runner,
            learnt=self.learnt,
            fair=~self.learnt & has_history(match, starts, model.protocol),
            # A run may begin just before its team wins the ball, while the model has it defending.
            defending=attacking_team(match, starts) != match.team[runner - 1],
        )
        self._fair = replayed[self._runs.fair[replayed]]
        self._sampled = by_merit(table.loc[self._fair]).index[:sampled]
        self._pull: Pull | None = None

    def measure_pull(self) -> dict[str, pd.Series]:
        """Every run's `pull` and most `drawn` defender. Its replay then has a view of them."""
        batches = batches_of(self._match, self._table[~self.learnt], self.model)
        self._pull = pull_in(self._match, batches, self.model)
        strongest = self._pull.strongest()
        strongest = strongest.assign(who=self._pull.who[strongest.index]).set_index("run")
        run = self._table.run
        drawn = run.map(strongest.who).fillna(-1).astype(int)
        return {"pull": run.map(strongest.metres).astype(float), "drawn": drawn}

    def of(self, row: int) -> dict[str, Any]:
        """A replay's `views`, and the reason if it is `unforecast` altogether."""
        run = self._runs.loc[row]
        if not run.fair:
            return {"views": {}, "unforecast": LEARNT if run.learnt else NO_HISTORY}
        views = {
            OTHER_SIDE.get(forecast.task, forecast.task) if run.defending else forecast.task: {
                "who": forecast.who[rows].tolist(),
                "paths": series(forecast.positions[rows] * run.direction),
                "radii": None if forecast.radius is None else series(forecast.radius[rows]),
            }
            for forecast in self._forecasts
            if (rows := forecast.origin == run.origin).any()
        }
        views |= self._pull_view(run) | (self._futures_view(run) if row in self._sampled else {})
        return {"views": views, "unforecast": None}

    @cached_property
    def _forecasts(self) -> list[Forecast]:
        starts, forecasts = np.unique(self._runs.origin[self._fair]), []
        for task in self.model.tasks:
            with suppress(JaxfootError):  # Such as a task that gives the ball, where none is seen.
                forecasts.append(self.model.forecast_frames(self._match, starts, task))
        return forecasts

    @cached_property
    def _futures(self) -> Forecast | None:
        starts = np.unique(self._runs.origin[self._sampled])
        with suppress(JaxfootError):  # The model may draw nothing at random.
            return self.model.forecast_frames(self._match, starts, samples=SAMPLES)
        return None

    @cached_property
    def _names(self) -> list[str]:
        """By `who`, with the label that finds a named player on the pitch."""
        players = self._match.players
        names = [
            "an unidentified player"
            if is_unidentified(player)
            else full_name(player) + f" (#{label})" * has_name(player)
            for player, label in zip(players, marker_labels(players), strict=True)
        ]
        return ["the ball", *names]

    def _futures_view(self, run: pd.Series) -> dict[str, Any]:
        """Each sample of the runner and the ball, and who had the ball next in them."""
        futures = self._futures
        if futures is None or futures.samples is None or futures.holder is None:
            return {}
        rows = (futures.origin == run.origin) & np.isin(futures.who, (0, run.runner))
        if not rows.any():
            return {}
        who, paths = futures.who[rows], np.concatenate(futures.samples[rows])
        view: dict[str, Any] = {"who": who.repeat(SAMPLES).tolist()}
        view["paths"] = series(paths * run.direction)
        if 0 in who:
            view["finding"] = self._receivers(next_receiver(futures.holder[rows][0]), run.runner)
        return {"futures": view}

    def _receivers(self, drawn: np.ndarray, runner: int) -> str:
        counts = np.bincount(drawn[drawn != NOBODY], minlength=len(self._names))
        words = f"The runner got the ball next in {counts[runner] or 'none'} of {SAMPLES} futures"
        counts[runner] = 0
        other = f", and {self._names[counts.argmax()]} in {counts.max()}" * bool(counts.any())
        return f"{words}{other}."

    def _pull_view(self, run: pd.Series) -> dict[str, Any]:
        """The drawn defenders and the runner without the run, and the defenders with it."""
        pull = self._pull
        if pull is None or not len(rows := np.flatnonzero(pull.table.run == run.run)):
            return {}
        metres = shown(pull.table.metres.to_numpy()[rows[:MOST_DRAWN]])
        drawn = rows[:MOST_DRAWN][metres >= LEAST_PULL]
        names = [
            f"{self._names[who]} by {far:.1f} m"
            for who, far in zip(pull.who[drawn], metres, strict=False)
        ]
        whom = in_a_row(names) or f"nobody by as much as {LEAST_PULL:g} m"
        paths = np.concatenate([pull.without_run[drawn], pull.no_run[rows[:1]]])
        change = (pull.with_run - pull.without_run)[drawn, pull.step[drawn]] * run.direction
        view = {
            "who": [*pull.who[drawn].tolist(), int(run.runner)],
            "paths": series(paths * run.direction),
            "changes": change.astype(float).round(2).tolist(),
            "time": float((1 + pull.step[rows[0]]) / self.model.protocol.rate),
            "finding": f"This run is expected to draw {whom}.",
        }
        return {"pull": view}
