"""Every run of a report, as tables that run over as many pages as they need."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.platypus import CondPageBreak, Flowable, Spacer

from jaxfoot.report.document.listing import USUAL_SHARE, Column, columns_for
from jaxfoot.report.document.roster import Roster
from jaxfoot.report.pdf.shapes import RULE, table
from jaxfoot.report.pdf.text import BOLD, PLAIN, markup, paragraph

SIZE = 7.5
WIDTHS = {"time": 44, "kind": 118, "outcome": 62}
"""A number takes 42 points, and the player what is left."""


def printed_columns(listing: pd.DataFrame) -> list[Column]:
    """As on the screen, pull has a column only if it is usual to have one."""
    usual = listing.pull.notna().mean() >= USUAL_SHARE
    return [column for column in columns_for(listing) if column.key != "pull" or usual]


def run_tables(roster: Roster, width: float) -> Iterator[Flowable]:
    """A table for each team in each match, in order of time."""
    columns, teams = printed_columns(roster.listing), list(roster.teams.values())
    fixed = [0 if each.key == "who" else WIDTHS.get(each.key, 42) for each in columns]
    widths = [each or width - sum(fixed) for each in fixed]
    style: list[tuple] = [
        ("FONT", (0, 0), (-1, -1), PLAIN, SIZE, 1.28 * SIZE),
        ("FONT", (0, 1), (-1, 1), BOLD, SIZE, 1.28 * SIZE),
        ("SPAN", (0, 0), (-1, 0)),
        ("LINEBELOW", (0, 1), (-1, -1), 0.3, RULE),
    ]
    for at, column in enumerate(columns):
        if column.digits is not None:
            style.append(("ALIGN", (at, 0), (at, -1), "RIGHT"))
        elif column.key == "outcome":
            style.append(("LEFTPADDING", (at, 0), (at, -1), 10))
    for (club, fixture), own in roster.listing.groupby(["club", "fixture"]):
        team, match = teams[club], roster.fixtures[fixture].against[club]
        title = paragraph(
            match * (len(roster.fixtures) > 1), 9.5, bold=team.label, colour=team.colour
        )
        cells = [
            [_cell(value, column, room) for value in own[column.key]]
            for column, room in zip(columns, widths, strict=True)
        ]
        rows = [[title], [each.heading for each in columns], *map(list, zip(*cells, strict=True))]
        yield from (CondPageBreak(70), table(rows, widths, *style, repeatRows=2), Spacer(0, 10))


def _cell(value: Any, column: Column, room: float) -> Any:
    """A plain string where that will do, since a paragraph takes far longer to lay out."""
    if column.digits is not None:
        return "\N{EN DASH}" if pd.isna(value) else f"{value:.{column.digits}f}"
    fits = markup(value) == value and stringWidth(value, PLAIN, SIZE) < room - 6
    return value if fits else paragraph(value, SIZE)
