"""A table's columns by their meaning, and what long and wide tables read from them alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from jaxtyping import Bool, Float, Int

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.io.conventions import Conventions, NeedsOptions
from jaxfoot.tracking.io.tables import cells
from jaxfoot.tracking.io.tables.headers import Header
from jaxfoot.tracking.io.tables.teams import OFFICIAL, THE_BALL, Teams
from jaxfoot.tracking.match import NOBODY
from jaxfoot.tracking.sightings import BALL, UNKNOWN, Sightings, is_missing_ball

Columns = Mapping[str, cells.Column]
AN_OFFICIAL, NO_TEAM, NO_PLAYER = -2, -3, -4
"""In `Sightings.who`, until the rows are dropped."""
WHO: dict[int | None, int] = {THE_BALL: BALL, OFFICIAL: AN_OFFICIAL, NOBODY: NO_TEAM}
_ESTIMATE_WORDS = {"estimated": False, "extrapolated": False, "interpolated": False}
_ESTIMATE_WORDS |= {"visible": True, "detected": True}


@dataclass(frozen=True)
class Table:
    """The columns that a header names, with those that a merge doubled made one again."""

    header: Header
    columns: Columns
    objects: dict[str, Columns]
    owners: list[str]
    """The distinct texts of the possession column."""
    owner: Int[np.ndarray, " rows"]

    @classmethod
    def of(cls, table: pa.Table, header: Header) -> "Table":
        """Pick the header's columns from a table."""

        def pick(indices: dict[str, int]) -> Columns:
            return {name: _joined(table, index, header) for name, index in indices.items()}

        columns = pick(header.columns)
        nobody = np.zeros(table.num_rows, np.int8), [""]
        owner, owners = cells.names(columns["possession"]) if "possession" in columns else nobody
        objects = {who: pick(indices) for who, indices in header.objects.items()}
        return cls(header, columns, objects, owners, owner)

    def stamps(self, conventions: Conventions) -> list[np.ndarray]:
        """Each row's period, time, index into `owners` and ball state."""
        columns, rows = self.columns, len(self.owner)
        period = cells.periods(columns["period"]) if "period" in columns else np.ones(rows, np.int8)
        in_play = np.full(rows, UNKNOWN, np.int8)
        if "in_play" in columns:
            in_play = cells.flags(columns["in_play"], "in_play")
        return [period, self._time(period, conventions.frame_rate), self.owner, in_play]

    def _time(self, period: np.ndarray, frame_rate: float | None) -> Float[np.ndarray, " rows"]:
        columns, time = self.columns, None
        if "time" in columns:
            time = cells.seconds(columns["time"], "time", self.header.ticks_a_second)
        elif "datetime" in columns:
            time = cells.seconds(columns["datetime"], "datetime").copy()
            for number in np.unique(period[np.isfinite(time)])[:100]:
                rows = period == number
                time[rows] = np.round(time[rows] - np.fmin.reduce(time[rows], initial=np.inf), 9)
        # A clock that shows whole seconds cannot tell frames apart, but their numbers can.
        if time is not None and ("frame" not in columns or _has_fractions(time)):
            return time
        frame = cells.numbers(columns["frame"], "frame").astype(float)
        if time is not None and len(np.unique(time)) >= len(np.unique(frame)):
            return time
        if frame_rate is None:
            raise NeedsOptions(
                "It counts frames. Say how many there are in a second.",
                frame_rate="HZ" if time is None else _frames_a_second(period, time, frame),
            )
        return frame / frame_rate


class Objects(NamedTuple):
    """A table's sightings, with possession still as indices into `Table.owners`."""

    seen: Sightings
    teams: Teams
    track: Int[np.ndarray, " rows"]
    """Tells apart the objects in the rows that have no team or no player."""


def estimates(columns: Columns, notes: list[str]) -> Bool[np.ndarray, " rows"] | None:
    """Which rows a flag column marks as not really seen, if there is such a column."""
    marks = []
    for name, estimate in (("filled", 1), ("detected", 0)):
        if name in columns:
            words = {word: estimate ^ seen for word, seen in _ESTIMATE_WORDS.items()}
            try:
                marks.append(cells.flags(columns[name], name, words) == estimate)
            except JaxfootError:
                if name == "filled":
                    raise
                notes.append("Its column of visibility is not true or false, and was ignored.")
    return np.logical_or.reduce(marks) if marks else None


def hide_missing_ball(seen: Sightings, z: Float[np.ndarray, " rows"]) -> None:
    """Mark as not seen a ball whose height says so."""
    if (missing := (seen.who == BALL) & is_missing_ball(z)).any():
        seen.count("placeholders", int(missing.sum()))
        seen.x, seen.y = np.where(missing, np.nan, seen.x), np.where(missing, np.nan, seen.y)


def _has_fractions(time: Float[np.ndarray, " rows"]) -> bool:
    return any((np.floor(part) < part).any() for part in (time[:1000], time))


def _frames_a_second(period: np.ndarray, time: np.ndarray, frame: np.ndarray) -> int | str:
    """The usual number of frames from one whole second to the next, if the clock shows it."""
    known = np.flatnonzero(np.isfinite(time + frame + period))
    order = known[np.lexsort((frame[known], period[known]))]
    ticks = order[1:][np.diff(time[order]) == 1]
    steps = np.diff(frame[ticks])[np.diff(time[ticks]) == 1]
    return max(round(np.median(steps)), 1) if len(steps) else "HZ"


def _joined(table: pa.Table, index: int, header: Header) -> cells.Column:
    if index not in header.twins:
        return table.column(index)
    twins = [table.column(index), table.column(header.twins[index])]
    if twins[0].type != twins[1].type or pa.types.is_dictionary(twins[0].type):
        twins = [column.cast(pa.string()) for column in twins]
    if pc.any(pc.not_equal(*twins)).as_py():
        one, other = header.names[index], header.names[header.twins[index]]
        raise JaxfootError(f"Columns {one} and {other} disagree. Keep one, and call it {one[:-2]}.")
    return pc.coalesce(*twins)
