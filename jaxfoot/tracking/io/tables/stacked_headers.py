"""Headers of several rows, as pandas writes a pivoted table: team, player and axis in turn."""

import re
from collections.abc import Sequence

from jaxfoot.tracking.io.tables.column_names import SYNONYMS, key

Row = Sequence[str]


def find_stacked_header(rows: Sequence[Row]) -> tuple[list[str], int] | None:
    """One name for each column and the header's last row, if a row holds only the axes."""
    axis_row = next((number for number, row in enumerate(rows) if len(_axes(row)) >= 4), None)
    if axis_row is None:
        return None
    width, axes = len(rows[axis_row]), _axes(rows[axis_row])

    def is_level(row: Row) -> bool:
        return len(row) == width and any(row[column].strip() for column in axes)

    first = last = axis_row
    while first > 0 and is_level(rows[first - 1]):
        first -= 1
    while last + 1 < len(rows) and _is_heading(rows[last + 1], width, axes[0]):
        last += 1
    levels = [row for row in rows[first : last + 1] if is_level(row)]
    if len(levels) < 2:
        return None
    # The row below the levels names the index, whose columns hold the levels' own names.
    index_names = () if is_level(rows[last]) else rows[last]
    names = flatten(levels, [row[0] for row in levels])
    return [name.strip() or names[n] for n, name in enumerate(index_names)] or names, last


def flatten(levels: Sequence[Row], level_names: Sequence[str]) -> list[str]:
    """Names like `home_7_x` for columns with several levels, in any order."""
    axis_level = max(levels, key=lambda row: len(_axes(row)))
    is_player = [key(name) in map(key, SYNONYMS["player"]) for name in level_names]
    order = sorted(range(len(levels)), key=is_player.__getitem__)
    owners = [levels[number] for number in order if levels[number] is not axis_level]
    names, owner, axes = [], [""] * len(owners), set(_axes(axis_level))
    for column, axis in enumerate(axis_level):
        cells = [row[column].strip() for row in owners]
        if column in axes:
            # A spreadsheet writes a merged cell once. Where a level starts afresh, so do the rest.
            fresh = next((level for level, cell in enumerate(cells) if cell), len(cells))
            owner = cells = owner[:fresh] + cells[fresh:]
        names.append("_".join(filter(None, [*cells, axis.strip()])))
    return names


def _axes(row: Row) -> list[int]:
    pattern = re.compile(r"\s*[xy]\s*([(\[].*[)\]])?\s*", re.IGNORECASE)
    return [column for column, cell in enumerate(row) if pattern.fullmatch(cell)]


def _is_heading(row: Row, width: int, first_axis: int) -> bool:
    """Data starts with a number or a time, in the columns before the first position."""
    return len(row) == width and not any(re.search(r"\d", c) for c in row[: max(first_axis, 1)])
