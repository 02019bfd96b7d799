"""The matches and saved runs that a report is made from, with one match in memory at a time."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from jaxfoot.errors import Failures, JaxfootError
from jaxfoot.filling import without_estimates
from jaxfoot.report.wording import counted
from jaxfoot.runs.collection import Runs, combine
from jaxfoot.runs.detection import check_detected_in, check_usable, runs_in, surroundings
from jaxfoot.runs.rules import Rules
from jaxfoot.runs.value import COLUMNS, measure_value
from jaxfoot.tracking import Batch, Match, read, summarise
from jaxfoot.tracking.infer.passes import ball_actions
from jaxfoot.tracking.recognition import DistinctMatches

logger = logging.getLogger(__name__)


class Sources:
    """Finds the runs of all the matches, and then gives each match again for its replays.

    The runs must all be known first, since a filter or the limit on replays may drop any of them.
    """

    def __init__(self, matches: list[Any] | Batch, rules: Rules) -> None:
        self._matches, self._rules = matches, rules
        self._readers: dict[str, Callable[[], Match]] = {}
        self._latest: Match | None = None
        self._around: Match | None = None
        self.failed = matches.failed if isinstance(matches, Batch) else Failures()
        self.summaries: dict[str, dict[str, Any]] = {}
        """Each usable match's `summarise`, with its `squad` and its unbroken `stretches`."""

    def detect(self, same_teams: bool) -> Runs:
        """The off-ball runs of every usable match."""
        parts = []
        for match in self._usable(partial(check_usable, rules=self._rules)):
            parts.append(runs_in(*self.open(match.name), self._rules, value=True))
            logger.info(
                "%s: %s", match.name, counted(parts[-1].table.off_ball.sum(), "off-ball run")
            )
        if not parts:
            raise JaxfootError("No match that can hold a run was given. Give at least one.")
        return combine(parts, same_teams).off_ball()  # Numbered as `detect` numbers them.

    def complete(self, saved: Runs) -> Runs:
        """The saved off-ball runs. If they have no values, those of the matches given gain them."""
        runs = saved.off_ball()
        table, valued = runs.table.copy(), set(COLUMNS) <= set(runs.table)
        for name in () if valued else COLUMNS:
            table[name] = np.nan
            table[name] = table[name].astype("boolean" if name in COLUMNS[:3] else float)
        for match in self._usable(partial(check_detected_in, runs)):
            own = table[table["match"] == match.name]
            if len(own) and not valued:
                actions = ball_actions(without_estimates(match))
                table.update(measure_value(self.open(match.name)[1], own, actions))
        return replace(runs, table=table)

    def open(self, name: str) -> tuple[Match, Match]:
        """A usable match, and its `surroundings`."""
        if self._latest is None or self._latest.name != name:
            self._latest = self._around = None
            self._latest = self._readers[name]()
        if self._around is None:
            self._around = surroundings(self._latest, self._rules)
        return self._latest, self._around

    def _usable(self, check: Callable[[Match], None]) -> Iterator[Match]:
        """A batch goes on past a match that fails the check, as it does past an unreadable one."""
        batch = self._matches if isinstance(self._matches, Batch) else None
        count, distinct = len(batch.paths if batch else list(self._matches)), DistinctMatches()
        for source in self._matches:
            match = read(source)
            if count > 1 and not distinct.is_new(match):
                continue
            with self.failed.skipping(Path(match.name), alone=not batch or count == 1):
                check(match)
                again = partial(batch.read_again, match.name) if batch else partial(read, source)
                self._readers[match.name], self._latest, self._around = again, match, None
                self.summaries[match.name] = _summary(match)
                yield match


def _summary(match: Match) -> dict[str, Any]:
    first, stop = match.stretches.T
    stretches = np.column_stack([match.period[first], match.time[first], match.time[stop - 1]])
    return summarise(match) | {"squad": match.players, "stretches": stretches, "trained_on": 0}
