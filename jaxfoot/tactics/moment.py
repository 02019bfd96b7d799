"""One moment of a match, to try changes on."""

from functools import cached_property, lru_cache
from numbers import Integral
from typing import NamedTuple

import numpy as np

from jaxfoot.clock import Time
from jaxfoot.errors import JaxfootError
from jaxfoot.forecast import Model, load
from jaxfoot.forecast.batching import USUAL_SAMPLES
from jaxfoot.scenes.origins import origin_at
from jaxfoot.space.surface import find_team
from jaxfoot.tactics.changes import Change, Run
from jaxfoot.tactics.planning import Plan, plan
from jaxfoot.tactics.search import best_run
from jaxfoot.tactics.situation import Situation
from jaxfoot.tactics.snapshots import offside_lines
from jaxfoot.tactics.what_if import WhatIf
from jaxfoot.tracking import read
from jaxfoot.tracking.io.reading import Source

SAMPLES, MOST_SAMPLES = 100, 2000
FEWEST_DIRECTIONS, MOST_DIRECTIONS = 4, 72
LINE_DOUBT = 1.5
"""Metres, for each second ahead, by which a real defence may hold a higher line than forecast."""


class Suggestion(NamedTuple):
    """A run, and its futures. Those are drawn afresh, so the search's luck does not flatter it."""

    run: Run
    what_if: WhatIf


class Moment:
    """An instant of a match. Nothing after it reaches any forecast or value.

    Args:
        match: A `Match`, or anything that `jaxfoot.read` takes.
        at: The time in the file, in seconds or like `"80:13"`.
        period: By default, the first that has that time.
        model: One that samples and follows waypoints. By default, the bundled one.
        team: Who attacks: `"home"`, `"away"` or a team's name. By default, the team with the ball.
            It decides whose threat and passes count, and changes no sample.

    >>> Moment(match, at="0:30").trained_on
    False
    """

    def __init__(
        self,
        match: Source,
        at: Time,
        period: int | None = None,
        model: Model | None = None,
        team: str | None = None,
    ) -> None:
        self.match, self.model = read(match), model or load()
        self.model.require_gap_filling("A drawn run")
        self.frame = origin_at(self.match, period, at, self.model.protocol)
        side = None if team is None else find_team(self.match, team)
        self.situation = situation = Situation(self.match, self.frame, self.model, side)
        if not situation.sampled[1:].any():
            raise JaxfootError("No player is in view at that moment. Choose another.")
        # Plans rest on these alone, so they are the same whatever the seed and the samples.
        self._usual = situation.futures({}, USUAL_SAMPLES, 0)
        if not (np.ptp(self._usual.positions, axis=0) > 0).any():
            raise JaxfootError(
                f"This `{self.model.arch}` gives only one future, so a what-if would have no "
                "spread. Use a model that samples, such as the bundled one."
            )
        line = offside_lines(situation, self._usual.positions).mean(0)
        self._held_line = line - LINE_DOUBT * np.arange(len(line)) / self.model.protocol.rate

        @lru_cache(maxsize=4)
        def unchanged(samples: int, seed: int) -> WhatIf:
            return WhatIf(situation, Plan(), situation.futures({}, samples, seed), self._held_line)

        self._unchanged = unchanged

    @cached_property
    def trained_on(self) -> bool:
        """Whether the model learnt from this play, so that it may just remember what happened."""
        origins = np.array([self.frame])
        return bool(self.model.learnt.touches(self.match, origins, self.model.protocol)[0])

    def what_if(self, *changes: Change, samples: int = SAMPLES, seed: int = 0) -> WhatIf:
        """How play usually goes with these runs and this pass. It is not proof of cause.

        Args:
            *changes: A `Run` for any of the players, and at most one `Pass`.
            samples: How many futures to draw, from 2 to 2,000.
            seed: The same seed gives the same noise, whatever the changes.
        """
        if not isinstance(samples, Integral) or not 2 <= samples <= MOST_SAMPLES:
            raise JaxfootError(f"`samples=` is from 2 to {MOST_SAMPLES:,}, not {samples}.")
        unchanged = self._unchanged(samples, seed)
        if not changes:
            return unchanged
        made = plan(self.situation, changes, self._usual)
        futures = self.situation.futures(made.paths, samples, seed)
        return WhatIf(self.situation, made, futures, self._held_line, unchanged)

    def suggest_run(
        self,
        player: str,
        *changes: Change,
        samples: int = SAMPLES,
        seed: int = 0,
        directions: int = 12,
    ) -> Suggestion:
        """The run that gives an attacker's team the most threat, or a defender's faces the least.

        Args:
            player: Named as in `Run`. He must not have the ball.
            *changes: Other players' runs and a pass, which are kept.
            samples: How many fresh futures the result has.
            seed: Decides the noise of the search, and the other noise of the result.
            directions: How many are tried, from 4 to 72. The time taken grows with it.
        """
        situation = self.situation
        if not FEWEST_DIRECTIONS <= directions <= MOST_DIRECTIONS:
            raise JaxfootError(f"`directions=` is from {FEWEST_DIRECTIONS} to {MOST_DIRECTIONS}.")
        if not situation.has_ball:
            raise JaxfootError("The ball is not seen at this moment, so no run can be valued.")
        if situation.agent(player) == situation.on_ball:
            raise JaxfootError("That player has the ball. Choose one who can run off it.")

        def trial(run: Run, samples: int, noise: int) -> WhatIf:
            made = plan(situation, [*changes, run], self._usual)
            futures = situation.futures(made.paths, samples, seed + 1 + noise)
            return WhatIf(situation, made, futures, self._held_line)

        if (run := best_run(situation, player, trial, self._held_line, directions)) is None:
            raise JaxfootError("No run gets that player onside in time. Choose another.")
        return Suggestion(run, self.what_if(*changes, run, samples=samples, seed=seed))
