"""The futures that go with some changes, and the questions that they answer."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from jaxtyping import Bool, Float
from scipy.special import stdtrit

from jaxfoot.errors import JaxfootError
from jaxfoot.forecast.batching import USUAL_SAMPLES
from jaxfoot.forecast.holders import next_receiver
from jaxfoot.tactics.planning import Plan
from jaxfoot.tactics.running import Path
from jaxfoot.tactics.situation import Futures, Situation
from jaxfoot.tactics.valuing import Worth, mean_control, worth_of
from jaxfoot.tracking.match import TEAMS, Player

if TYPE_CHECKING:
    import pandas as pd

ONSIDE_SHARE = 0.9
"""Of the futures, those in which a player must be onside for a pass to count as safe."""


class Interval(NamedTuple):
    """A mean, with the two ends of its spread."""

    mean: float
    low: float
    high: float


class Offer(NamedTuple):
    """The best time for a pass to a player."""

    seconds: float
    """After the moment."""
    value: float
    """The mean chance of a goal from that pass."""
    onside: float
    """The share of the futures in which he is onside then."""


@dataclass(frozen=True, eq=False, repr=False)
class WhatIf:
    """What `Moment.what_if` gives. Places are in the match's own coordinates.

    >>> from jaxfoot.tactics import Moment, Run
    >>> what_if = Moment(match, at="0:30").what_if(Run("home:9", [(30, 0)]), samples=20)
    >>> what_if.positions.shape
    (20, 26, 23, 2)
    >>> what_if.threat.low <= what_if.threat.high
    True
    """

    situation: Situation
    plan: Plan
    futures: Futures
    held_line: Float[np.ndarray, " steps"]
    """How far up an attacker is onside even if the defence does not respond."""
    before: "WhatIf | None" = None

    def __repr__(self) -> str:
        return f"<WhatIf of {len(self.futures.holder)} futures: threat {self.threat.mean:.2%}>"

    @property
    def unchanged(self) -> "WhatIf":
        """The same moment with nothing drawn. Its samples share their noise with these."""
        return self.before or self

    @property
    def players(self) -> tuple[Player, ...]:
        """Everyone on the pitch. Arrays have the ball first, and then these."""
        return self.situation.players

    @property
    def seconds(self) -> Float[np.ndarray, " steps"]:
        """Each step's time after the moment, from 0."""
        return np.arange(self.futures.holder.shape[1]) / self.situation.model.protocol.rate

    @cached_property
    def positions(self) -> Float[np.ndarray, "samples steps agents 2"]:
        """The joint futures."""
        return self.futures.positions * np.float32(self.situation.turn)

    @cached_property
    def worth(self) -> Worth:
        """The values of each future."""
        return worth_of(self.situation, self.plan, self.futures)

    @property
    def threat(self) -> Interval:
        """The attack's best chance of a goal: its mean, and the range of eight futures in ten."""
        each = self.worth.threat
        return Interval(float(each.mean()), *np.quantile(each, [0.1, 0.9]).tolist())

    @property
    def gain(self) -> Interval:
        """The mean threat less that of `unchanged`, with its 95% interval over the samples."""
        each = self.worth.threat - self.unchanged.worth.threat
        error = stdtrit(len(each) - 1, 0.975) * each.std(ddof=1) / np.sqrt(len(each))
        return Interval(*(float(each.mean() + side * error) for side in (0, -1, 1)))

    @property
    def kept(self) -> float:
        """The chance that a drawn pass, or a run with the ball, comes off. It is 1 with neither."""
        return float(self.worth.kept.mean())

    @cached_property
    def typical(self) -> int:
        """Of the first 20 samples, the one in which players and ball stay nearest the middle."""
        ends = np.nan_to_num(self.futures.positions[:USUAL_SAMPLES, ::5])
        apart = np.linalg.norm(ends - np.median(ends, axis=0), axis=-1).mean(1)
        return int((apart[:, 0] + 3 * apart[:, 1:].mean(1)).argmin())

    @cached_property
    def receiver_chances(self) -> Float[np.ndarray, " agents"]:
        """The chance that each agent is the next to get the ball."""
        agents = np.arange(len(self.situation.place))
        if self.plan.flight:
            return (agents == self.plan.flight.receiver) * self.kept
        receiver = next_receiver(self.futures.holder)
        return (receiver[:, None] == agents).mean(0) * self.kept * self.situation.has_ball

    def next_receiver(self) -> "pd.DataFrame":
        """`team, player, name, probability` for those who may get the ball next, likeliest first.

        What is left is the chance that nobody new gets it, or that a drawn pass or run loses it.
        """
        import pandas as pd

        rows = [
            (TEAMS[player.team], player.id, player.name, chance)
            for player, chance in zip(self.players, self.receiver_chances[1:], strict=True)
            if chance > 0
        ]
        table = pd.DataFrame(rows, columns=["team", "player", "name", "probability"])
        return table.sort_values("probability", ascending=False, ignore_index=True)

    def path(self, player: str) -> Path:
        """The run that a player really makes of his route: his place in each step while it lasts.

        Args:
            player: One who was given a `Run`, or who runs on to the `Pass`.
        """
        if (agent := self.situation.agent(player)) not in self.plan.runs:
            raise JaxfootError(f"{player} has no run here. His futures are in `positions`.")
        return self.plan.runs[agent] * self.situation.turn

    def offer(self, player: str) -> Offer:
        """When a pass to an attacker is worth most, of the times when he is safely onside if any.

        Args:
            player: Named as in `Run`.
        """
        return self.offer_to(self.situation.agent(player))

    def offer_to(self, agent: int) -> Offer:
        """As `offer`, for an index into the agents."""
        values = self.worth.offers[:, :, agent].mean(0)
        look = (values + self.onside_looks(agent)).argmax()
        onside = 1 - self.worth.offside[:, look, agent].mean()
        return Offer(
            float(self.seconds[self.worth.steps[look]]), float(values[look]), float(onside)
        )

    def onside_looks(self, agent: int) -> Bool[np.ndarray, " looks"]:
        """When an attacker is onside, both if the defence responds and if it holds its line."""
        steps, offside = self.worth.steps, self.worth.offside[:, :, agent]
        depth = self.futures.positions[:, steps, agent, 0].mean(0)
        return np.asarray(((~offside).mean(0) >= ONSIDE_SHARE) & (depth <= self.held_line[steps]))

    def control(self, seconds: float) -> Float[np.ndarray, "rows columns"]:
        """The chance that the attack keeps a pass to each place, as a mean over 20 futures.

        The cells cover the pitch, with y rising by row and x by column.

        Args:
            seconds: How long after the moment.
        """
        step = int(np.abs(self.seconds - seconds).argmin())
        if step not in self._controls:
            self._controls[step] = mean_control(self.situation, self.futures, step)
        way = int(self.situation.turn)
        return self._controls[step][::way, ::way].copy()

    @cached_property
    def _controls(self) -> dict[int, np.ndarray]:
        """By step. A drag asks for the same unchanged ones again and again."""
        return {}
