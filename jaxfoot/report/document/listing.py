"""The columns of the list of runs, which the page, its CSV and the PDF share."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Column:
    """`key` is its name in `Roster.listing`. Text has no `digits`."""

    key: str
    heading: str
    digits: int | None = None


COLUMNS = (
    Column("time", "Time"),
    Column("who", "Player"),
    Column("kind", "Run"),
    Column("metres", "m", 0),
    Column("speed", "km/h", 1),
    Column("value", "Value %", 1),
    Column("outcome", "Pass"),
    Column("pull", "Pull m", 1),
)
USUAL_SHARE = 0.5
"""Pull has a column only where at least this share of the listed runs have one."""


def columns_for(listing: pd.DataFrame) -> list[Column]:
    """Those in which some run has something to show."""
    known = {"value": listing.value, "outcome": listing.value, "pull": listing.pull}
    return [each for each in COLUMNS if each.key not in known or known[each.key].notna().any()]
