"""The questions that a forecast's samples answer, as tables."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from jaxtyping import Int

from jaxfoot.forecast.conditions import labels
from jaxfoot.forecast.holders import handovers, next_receiver
from jaxfoot.scenes.windows import attacking_team
from jaxfoot.tracking import NOBODY, TEAMS, Match

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Answers:
    match: Match
    origin: Int[np.ndarray, " origins"]
    holder: Int[np.ndarray, "origins samples steps"]
    """As `Forecast.holder`."""
    frame_seconds: float

    def passes(self) -> "pd.DataFrame":
        holders = self.holder.reshape(-1, self.holder.shape[-1])
        sequence, kicked, received = handovers(holders)
        origin, sample = np.divmod(sequence, self.holder.shape[1])
        team, player = self._names(holders[sequence, kicked])
        receiver_team, receiver = self._names(holders[sequence, received])
        start, end = (
            np.round(self.match.time[self.origin[origin]] + step * self.frame_seconds, 6)
            for step in (kicked, received)
        )
        return self._table(
            origin,
            sample=sample + 1,
            start=start,
            end=end,
            team=team,
            player=player,
            receiver_team=receiver_team,
            receiver=receiver,
            completed=team == receiver_team,
        )

    def next_receiver(self) -> "pd.DataFrame":
        drawn = next_receiver(self.holder)
        origin, sample = np.nonzero(drawn != NOBODY)
        pairs = np.stack([origin, drawn[origin, sample]])
        (origin, who), votes = np.unique(pairs, axis=1, return_counts=True)
        order = np.lexsort((-votes, origin))
        team, player = self._names(who[order])
        name = np.array([None, *(each.name for each in self.match.players)], object)[who[order]]
        chance = votes[order] / drawn.shape[1]
        return self._table(origin[order], team=team, player=player, name=name, probability=chance)

    def final_third(self, origin: Int[np.ndarray, " balls"], ball: np.ndarray) -> "pd.DataFrame":
        """From the ball's sampled paths at some of the origins, given as indices."""
        team = attacking_team(self.match, self.origin[origin])
        forward = (
            ball[..., 0] * self.match.attack_direction(team, self.origin[origin])[:, None, None]
        )
        chance = (forward.max(axis=-1) > self.match.pitch.length / 6).mean(axis=1)
        return self._table(origin, team=np.take(TEAMS, team), probability=chance)

    def _names(self, who: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        team, player = np.array(labels(self.match), object)[who].T
        return team, player

    def _table(self, origin: np.ndarray, **columns: Any) -> "pd.DataFrame":
        import pandas as pd

        frames = self.origin[origin]
        when = {"period": self.match.period[frames].astype(int), "origin": self.match.time[frames]}
        return pd.DataFrame(when | columns)
