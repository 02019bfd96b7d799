"""Times as a coach reads them, whether a file's clock restarts each period or runs on."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

from jaxfoot import clock
from jaxfoot.tracking.match import Match

if TYPE_CHECKING:
    import pandas as pd

KICK_OFFS = {1: 0, 2: 45 * 60, 3: 90 * 60, 4: 105 * 60, 5: 120 * 60}
"""What the match clock reads as each period starts."""
EARLY_SECONDS = 300
"""Tracking may begin this long before a kick-off."""
LONGEST_ADDED_SECONDS = 20 * 60


class MatchClock:
    """Turns a period and a time in the file into the match clock, and back.

    Args:
        periods: Each period's number, and its first and last time in the file.

    >>> restarting = MatchClock([(1, 0, 2800), (2, 0, 2900)])
    >>> restarting.text(1, 2770), restarting.text(2, 2183)
    ('45+1:10', '81:23')
    >>> restarting.find("81:23")
    (2, 2183.0)
    """

    def __init__(self, periods: Iterable[tuple[int, float, float]]) -> None:
        self._spans = {int(period): (start, end) for period, start, end in periods}
        self._added = {period: self._set_back(period) for period in self._spans}

    @classmethod
    def of(cls, match: Match) -> "MatchClock":
        """The clock of a match."""
        times = {period: match.time[frames] for period, frames in match.periods.items()}
        return cls((period, time[0], time[-1]) for period, time in times.items())

    @classmethod
    def of_periods(cls, periods: "pd.DataFrame") -> "MatchClock":
        """The clock of one match's rows of `Runs.periods`."""
        return cls(zip(periods.period, periods.start, periods.end, strict=True))

    def reading(self, period: int, seconds: float) -> float:
        """The seconds on the match clock, which runs past 45:00 in added time."""
        return float(seconds + self._added[period])

    def text(self, period: int, seconds: float) -> str:
        """The reading as "81:23", or as "45+1:10" in added time."""
        whole = math.floor(self.reading(period, seconds) + 1e-3)
        due, (start, end) = KICK_OFFS.get(period + 1, 0), self._spans[period]
        # One long period, such as a training session, has no added time.
        stops = self.reading(period, start) < due and (
            self.reading(period, end) < due + LONGEST_ADDED_SECONDS
        )
        if stops and whole >= due:
            return f"{due // 60}+{_minutes(whole - due)}"
        return "-" * (whole < 0) + _minutes(abs(whole))

    def find(self, reading: clock.Time) -> tuple[int, float] | None:
        """The period and the time in the file at which `text` gives this, if there is one."""
        due, plus, extra = str(reading).strip().partition("+")
        if plus and due.isdecimal():
            seconds = 60 * int(due) + clock.seconds(extra if ":" in extra else f"{extra}:00")
            periods = [each for each in self._spans if KICK_OFFS.get(each + 1) == 60 * int(due)]
        else:
            # A plain 45:20 is in the second half, if that has it, and not in added time.
            seconds, periods = clock.seconds(reading), list(self._spans)
            periods.sort(key=lambda each: seconds >= KICK_OFFS.get(each + 1, math.inf))
        for period in periods:
            start, end = self._spans[period]
            if start - 1 < (time := seconds - self._added[period]) <= end:
                return period, float(max(time, start))
        return None

    def _set_back(self, period: int) -> int:
        """The seconds that the file's clock lost by restarting, or else those that it gained."""
        start, kick_off = self._spans[period][0], KICK_OFFS.get(period, 0)
        # Halves may be shorter than 45 minutes, so the one before is the better guide.
        before = self._spans.get(period - 1)
        if before is not None and before[1] > kick_off and 0 <= start - before[1] < 2:
            return round(kick_off - start)  # The file ran on through the added time.
        runs_on = start >= kick_off - EARLY_SECONDS or (
            before is not None and before[1] - 1 <= start <= before[1] + EARLY_SECONDS
        )
        return 0 if runs_on else kick_off


def is_added_time(reading: clock.Time) -> bool:
    """Whether it is written like "45+1:10", which only the match clock can read."""
    return "+" in str(reading).strip()[1:]


def _minutes(seconds: int) -> str:
    return f"{seconds // 60}:{seconds % 60:02}"
