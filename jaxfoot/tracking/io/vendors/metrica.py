"""Metrica's CSV files, one for each team, in fractions of the pitch from its top left corner."""

import csv
import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from jaxtyping import Float, Int

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.io.vendors.parsing import opened
from jaxfoot.tracking.io.vendors.recording import Recording, not_one_match
from jaxfoot.tracking.match import TEAMS, Pitch, Player
from jaxfoot.tracking.sightings import BALL

FRAME_RATE = 25
_MISSING = {"", "NA", "N/A", "#N/A", "NULL"}


@dataclass(frozen=True)
class _Sheet:
    team: str
    shirts: list[int]
    period: Int[np.ndarray, " frames"]
    frame: Int[np.ndarray, " frames"]
    points: Float[np.ndarray, "frames objects 2"]
    """The players, and then the ball."""


def read(recording: Recording, home: Path, away: Path) -> None:
    """Record a match from the frames that both files have."""
    sheets = _read_sheet(home), _read_sheet(away)
    if sheets[0].team.lower() == "away" or sheets[1].team.lower() == "home":
        sheets = sheets[1], sheets[0]
    rows = _shared_rows(*sheets)
    recording.team_names = sheets[0].team, sheets[1].team
    for sheet in sheets:
        lone = ~np.isin(sheet.frame, sheets[0].frame[rows[0]])
        recording.dropped["frames that only one team's file has"] += int(lone.sum())
        repeats = int((~lone).sum()) - len(rows[0])
        recording.dropped["repeated rows"] += repeats
    objects = [
        recording.enlist((team, shirt), Player(team, f"{TEAMS[team]}_{shirt}", number=shirt))
        for team, sheet in enumerate(sheets)
        for shirt in sheet.shirts
    ]
    pitch = recording.pitch or Pitch()
    period, frame = sheets[0].period[rows[0]], sheets[0].frame[rows[0]]
    points = np.concatenate([sheets[0].points[rows[0], :-1], sheets[1].points[rows[1]]], axis=1)
    points = (points - 0.5) * (pitch.length, -pitch.width)
    before = {number: frame[period == number].min() - 1 for number in np.unique(period)}
    for number, count, places in zip(period.tolist(), frame.tolist(), points, strict=True):
        stamp = recording.frame(number, float(count - before[number]) / FRAME_RATE, count)
        for who, (x, y) in zip([*objects, BALL], places.tolist(), strict=True):
            recording.add(stamp, who, x, y)


def _shared_rows(home: _Sheet, away: _Sheet) -> tuple[np.ndarray, np.ndarray]:
    """The rows of each file that the other has too, if they are of two teams in one match."""
    numbers, *rows = np.intersect1d(home.frame, away.frame, return_indices=True)
    if not len(numbers):
        raise not_one_match("they share no frame")
    ours, theirs = home.points[rows[0]], away.points[rows[1]]
    if home.team == away.team or np.array_equal(ours, theirs, equal_nan=True):
        raise JaxfootError(f"Both files are of one team, {home.team}. Give each team's file.")
    differs = (np.abs(ours[:, -1] - theirs[:, -1]) > 1e-3).any(axis=1)
    differs |= home.period[rows[0]] != away.period[rows[1]]
    if differs.any():
        raise not_one_match(f"their ball or period differs in frame {numbers[differs.argmax()]}")
    return rows[0], rows[1]


def _read_sheet(path: Path) -> _Sheet:
    """One team's table, which a spreadsheet may have saved with other separators."""
    with opened(path) as source:
        lines = source.lines()
        team, shirts, delimiter = _read_header(lines)
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        width = 3 + 2 * (len(shirts) + 1)
        cells = array("d")
        for row in rows:
            if len(row) < width or any(row[width:]):
                raise ValueError(f"it has {len(row)} cells, not {width}")
            cells.extend(map(_value, row[:width]))
            if not (cells[-width].is_integer() and cells[1 - width].is_integer()):
                raise ValueError("its period and frame should be whole numbers")
        table = np.asarray(cells).reshape(-1, width)
        if not len(table):
            raise ValueError("it has no frames")
    period, frame = table[:, :2].T.astype(np.int64)
    points = table[:, 3:].reshape(len(table), len(shirts) + 1, 2)
    _, kept, copy_of = np.unique(frame, return_index=True, return_inverse=True)
    if len(kept) < len(frame) and not np.array_equal(table, table[kept[copy_of]], equal_nan=True):
        raise JaxfootError(f"{path.name} gives one frame twice, differently. Remove the wrong row.")
    return _Sheet(team, shirts, period, frame, points)


def _read_header(lines: Iterator[str]) -> tuple[str, list[int], str]:
    """The team, its shirts and the delimiter, from three header rows under any title."""
    above: list[str] = []
    for line in islice(lines, 20):
        if re.match(r"(?i)\W*period\W+frame", line) and len(above) >= 2:
            delimiter = max(",;\t", key=line.count)
            teams, shirts = csv.reader(above[-2:], delimiter=delimiter, skipinitialspace=True)
            return teams[3].strip(), [int(one) for one in shirts[3::2] if one.strip()], delimiter
        above.append(line)
    raise ValueError("it needs a row of teams, a row of shirts and a row that starts with Period")


def _value(cell: str) -> float:
    return np.nan if cell.strip().upper() in _MISSING else float(cell.replace(",", "."))
