"""A forecast, in the match's own coordinates, clock and names."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from jaxtyping import Bool, Float, Int

from jaxfoot.errors import JaxfootError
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

    def __repr__(self) -> str:
        return f"<Forecast {self.task}: {len(self.who)} paths, {len(set(self.origin))} origins>"

    def to_frame(self, scenarios: bool = False) -> "pd.DataFrame":
        """`period, origin, time, team, player, x, y`, then `radius` or `scenario, probability`."""
        import pandas as pd

        if scenarios and self.scenarios is None:
            raise JaxfootError("This forecast has no scenarios. Ask for them with scenarios=True.")
        paths = (
            self.scenarios if scenarios and self.scenarios is not None else self.positions[:, None]
        )
        rows, futures, steps, _ = paths.shape
        row = np.repeat(np.arange(rows), futures * steps)
        origin = self.match.time[self.origin][row]
        ahead = np.tile(np.arange(1, steps + 1) * self.protocol.frame_seconds, rows * futures)
        team, player = (
            pd.Index(names).take(self.who[row]) for names in zip(*labels(self.match), strict=True)
        )
        columns = {
            "period": self.match.period[self.origin][row].astype(int),
            "origin": origin,
            "time": np.round(origin + ahead, 6),
            "team": team,
            "player": player,
            "x": paths[..., 0].ravel(),
            "y": paths[..., 1].ravel(),
        }
        if scenarios and self.probabilities is not None:
            columns["scenario"] = np.tile(np.repeat(np.arange(1, futures + 1), steps), rows)
            columns["probability"] = np.repeat(self.probabilities.ravel(), steps)
        elif self.radius is not None:
            columns["radius"] = self.radius.ravel()
        return pd.DataFrame(columns, copy=False)


def rows_of(
    windows: Windows, predicted: Bool[np.ndarray, "windows agents"], prediction: Any
) -> dict[str, np.ndarray]:
    """The array fields of a `Forecast` that the prediction has, turned back to the match's way."""
    window, agent = np.nonzero(predicted)
    future, turn = slice(-windows.protocol.horizon, None), windows.turn[window, None, None]
    rows = {"origin": windows.origin[window], "who": windows.who[window, agent]}
    rows["positions"] = prediction.positions[window, agent, future] * turn
    if prediction.radius is not None:
        rows["radius"] = prediction.radius[window, agent, future]
    if prediction.scenarios is not None:
        logits = prediction.log_odds
        logits = np.zeros(prediction.scenarios.shape[:2]) if logits is None else logits
        order = np.argsort(-logits, axis=1, kind="stable")[window]
        paths = prediction.scenarios[window[:, None], order, agent[:, None], future]
        chances = np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
        rows["scenarios"] = paths * turn[:, None]
        rows["probabilities"] = chances[window[:, None], order]
    return rows
