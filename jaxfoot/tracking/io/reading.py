"""The way in: a path, a data frame or another library's dataset becomes a Match."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, Unpack, cast

from jaxfoot.errors import JaxfootError
from jaxfoot.files import PathLike
from jaxfoot.tracking.io.completing import complete, complete_table
from jaxfoot.tracking.io.conventions import Conventions, ReadOptions
from jaxfoot.tracking.io.explaining import explained, match_name
from jaxfoot.tracking.io.from_fastforward import (
    FastForwardDataset,
    from_fastforward,
    is_fastforward,
)
from jaxfoot.tracking.io.from_kloppy import from_kloppy
from jaxfoot.tracking.io.tables.loading import ArrowFrame, load_arrow, load_file, load_pandas
from jaxfoot.tracking.match import Match

if TYPE_CHECKING:
    import pandas as pd
    from kloppy.domain import TrackingDataset

__all__ = ["complete", "explained", "match_name", "read"]

Source: TypeAlias = (
    "PathLike | Match | pd.DataFrame | ArrowFrame | TrackingDataset | FastForwardDataset"
)


def read(source: Source, *, name: str | None = None, **options: Unpack[ReadOptions]) -> Match:
    """Read a match, and infer what its data leaves out.

    Args:
        source: A CSV or Parquet file; a pandas, polars or other Arrow-compatible frame; or a
            kloppy or fast-forward dataset. A Match is passed through.
        name: What to call the match. By default, the file's name.
        units: "m", "cm", "mm", "yd", "ft", "0-1", "0-100", or a grid over the pitch such as
            "120x80". By default the unit in the header, as in `x (yd)`, or else metres.
        origin: Where (0, 0) is: "centre", which is the default, "bottom-left", "top-left" with
            y running down, or "centre-y-down".
        pitch: Length and width in metres. (105, 68) is assumed if nothing gives them.
        frame_rate: Frames a second, for a table that counts frames.
        home: What the table calls the home team.
        home_players: The home team's identifiers, for a wide table whose columns give no team.
        ball: What the table calls the ball, if it is not found without being told.
        columns: The table's own names for its columns, as in `{"player": "tag"}`. None in place
            of a name ignores a column.
        direction: Where the home team attacks in each period, as in "right,left" or
            "auto,auto,left".
        encoding: A CSV file's encoding, "utf-8" by default.

    >>> table = jaxfoot.read("match.parquet").to_frame()
    >>> export = table.assign(east=100 * table.x, north=100 * table.y).drop(columns=["x", "y"])
    >>> again = jaxfoot.read(export, units="cm", columns={"x": "east", "y": "north"})
    >>> bool(np.nanmax(np.abs(again.positions - match.positions)) < 0.001)
    True
    """
    conventions = Conventions(**options)
    if isinstance(source, Match):
        if conventions != Conventions():
            raise JaxfootError("This Match is already read. Give the options with its file.")
        return replace(source, name=name) if name else source
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        with explained([path], options):
            table, untouched = load_file(path, conventions)
            return complete_table(table, name or match_name(path), conventions, untouched)
    if hasattr(type(source), "collect"):
        raise JaxfootError("This frame is lazy. Call its `collect` method, and read the result.")
    with explained([], options):
        if is_fastforward(source):
            seen = from_fastforward(cast(FastForwardDataset, source), conventions)
            return complete(seen, name or "match", conventions)
        # The class is asked, because a frame answers to the name of any of its columns.
        if hasattr(type(source), "iloc") and hasattr(type(source), "columns"):
            return complete_table(load_pandas(source, conventions), name or "match", conventions)
        if isinstance(source, ArrowFrame):
            return complete_table(load_arrow(source, conventions), name or "match", conventions)
        if hasattr(source, "dataset_type"):
            dataset = cast("TrackingDataset", source)
            name = name or str(dataset.metadata.game_id or "match")
            return complete(from_kloppy(dataset, conventions), name, conventions)
    raise JaxfootError(
        f"Cannot read a {type(source).__name__}. Give a path, a pandas or polars DataFrame, "
        "or a kloppy or fast-forward dataset."
    )
