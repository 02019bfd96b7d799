"""A forecast, in the match's own coordinates, clock and names."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from jaxtyping import Bool, Float, Int

from jaxfoot.errors import JaxfootError
from jaxfoot.forecast.answers import Answers
from jaxfoot.forecast.conditions import labels
from jaxfoot.models.protocol import Protocol
from jaxfoot.scenes.windows import Windows
from jaxfoot.tracking import Match

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Forecast:
    """Forecasts from one or more origins, as a row for each predicted agent at each origin."""

    match: Match
    task: str
    description: str
    protocol: Protocol
    origin: Int[np.ndarray, " rows"]
    """The match's last observed frame."""
    who: Int[np.ndarray, " rows"]
    """0 for the ball, and otherwise one more than the index into `match.players`."""
    positions: Float[np.ndarray, "rows steps 2"]
    radius: Float[np.ndarray, "rows steps"] | None = None
    """Metres around each position within which the truth should lie nine times in ten."""
    scenarios: Float[np.ndarray, "rows scenarios steps 2"] | None = None
    probabilities: Float[np.ndarray, "rows scenarios"] | None = None
    """The same for every row of an origin, likeliest scenario first."""
    samples: Float[np.ndarray, "rows samples sampled_steps 2"] | None = None
    """Joint futures: those with the same number, at one origin, belong together."""
    holder: Int[np.ndarray, "rows samples origin_and_steps"] | None = None
    """As `who`, the last player on the ball at the origin and then the one in each step, or -1.

    It is the same for every row of an origin."""
    waypoints: Mapping[int, Float[np.ndarray, "points 3"]] = field(default_factory=dict)
    """By `who`, the points that were asked for: seconds ahead, x and y."""

    def __repr__(self) -> str:
        return f"<Forecast {self.task}: {len(self.who)} paths, {len(set(self.origin))} origins>"

    @property
    def has_ball(self) -> Bool[np.ndarray, "rows samples sampled_steps"]:
        """Whether each row's player has the ball, in each step of each sample."""
        return self._sampled()[1][..., 1:] == self.who[:, None, None]

    def passes(self) -> "pd.DataFrame":
        """Each time that the ball goes to another player in a sample, tackles included.

        The columns are `period, origin, sample, start, end, team, player, receiver_team, receiver,
        completed`. A pass that is under way at the origin starts there.
        """
        return self._answers().passes()

    def next_receiver(self) -> "pd.DataFrame":
        """Who gets the ball next, likeliest first.

        The columns are `period, origin, team, player, name, probability`. What is left of the
        probability is the chance that no new player gets it before the samples end.
        """
        return self._answers().next_receiver()

    def final_third(self) -> "pd.DataFrame":
        """The chance that the ball is in the attack's final third at some step of a sample.

        The columns are `period, origin, team, probability`, for each origin with a sampled ball.
        """
        answers, is_ball = self._answers(), self.who == 0
        origin = answers.origin.searchsorted(self.origin[is_ball])
        return answers.final_third(origin, self._sampled()[0][is_ball])

    def _sampled(self) -> tuple[np.ndarray, np.ndarray]:
        if self.samples is None or self.holder is None:
            raise JaxfootError("This forecast has no samples. Ask for them with `samples=20`.")
        return self.samples, self.holder

    def _answers(self) -> Answers:
        origins, first = np.unique(self.origin, return_index=True)
        return Answers(self.match, origins, self._sampled()[1][first], self.protocol.frame_seconds)

    def to_frame(self, scenarios: bool = False, samples: bool | None = None) -> "pd.DataFrame":
        """`period, origin, time, team, player, x, y`, and then the single forecast's `radius`.

        Args:
            scenarios: Give the scenarios instead, with `scenario, probability`.
            samples: Give the samples instead, with `sample, has_ball`. That is the default, if any.
        """
        import pandas as pd

        if scenarios and self.scenarios is None:
            raise JaxfootError("This forecast has no scenarios. Ask for them with scenarios=True.")
        sampled = not scenarios and (self.samples is not None if samples is None else samples)
        paths = self._sampled()[0] if sampled else self.positions[:, None]
        paths = self.scenarios if scenarios and self.scenarios is not None else paths
        rows, futures, steps, _ = paths.shape
        origin, each = self.match.time[self.origin], futures * steps
        ahead = np.tile(np.arange(1, steps + 1) * self.protocol.frame_seconds, futures)
        origins, row = np.unique(origin, return_inverse=True)
        who = self.who.repeat(each)
        team, player = (pd.Index(x).take(who) for x in zip(*labels(self.match), strict=True))
        columns = {
            "period": self.match.period[self.origin].astype(int).repeat(each),
            "origin": origin.repeat(each),
            "time": np.round(origins[:, None] + ahead[None], 6)[row].ravel(),
            "team": team,
            "player": player,
            "x": paths[..., 0].ravel(),
            "y": paths[..., 1].ravel(),
        }
        if scenarios or sampled:
            number = np.tile(np.repeat(np.arange(1, futures + 1), steps), rows)
            columns["sample" if sampled else "scenario"] = number
        if sampled:
            columns["has_ball"] = self.has_ball.ravel()
        elif scenarios and self.probabilities is not None:
            columns["probability"] = np.repeat(self.probabilities.ravel(), steps)
        elif self.radius is not None:
            columns["radius"] = self.radius.ravel()
        return pd.DataFrame(columns, copy=False)


def rows_of(
    windows: Windows,
    predicted: Bool[np.ndarray, "windows agents"],
    prediction: Any,
    chances: Float[np.ndarray, "windows scenarios"] | None,
) -> dict[str, np.ndarray]:
    """The array fields of a `Forecast` that the prediction has, turned back to the match's way."""
    window, agent = np.nonzero(predicted)
    future, turn = slice(-windows.protocol.horizon, None), windows.turn[window, None, None]
    rows = {"origin": windows.origin[window], "who": windows.who[window, agent]}
    rows["positions"] = prediction.positions[window, agent, future] * turn
    if prediction.radius is not None:
        rows["radius"] = prediction.radius[window, agent, future]
    if chances is not None:
        order = np.argsort(-chances, axis=1, kind="stable")[window]
        paths = prediction.scenarios[window[:, None], order, agent[:, None], future]
        rows["scenarios"] = paths * turn[:, None]
        rows["probabilities"] = chances[window[:, None], order]
    return rows
