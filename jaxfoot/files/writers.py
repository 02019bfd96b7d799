"""Writing result tables and pictures so that they are recognised as ours later."""

import re
from typing import TYPE_CHECKING

from jaxfoot.files.kinds import PICTURE, TABLE_SUFFIXES, Kind
from jaxfoot.files.outputs import claim
from jaxfoot.files.staging import PathLike

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_COMMENT_FIELD = {".png": "Comment", ".svg": "Description", ".pdf": "Subject"}


def write_table(table: "pd.DataFrame", path: PathLike, *, overwrite: bool = False) -> None:
    """Write a result table as CSV or Parquet, by its extension.

    A path that was not claimed for a kind replaces only a table of ours with the same columns.
    """
    import pyarrow as pa
    import pyarrow.csv

    from jaxfoot.files.parquet import write_parquet

    names = ",".join(map(str, table.columns))
    kind = Kind(f"table of {names}", TABLE_SUFFIXES, re.escape(names))
    output = claim(path, kind, overwrite=overwrite)
    if output.path.suffix.lower() == ".parquet":
        return write_parquet(pa.Table.from_pandas(table, preserve_index=False), output)
    with output.writing() as scratch:
        pyarrow.csv.write_csv(pa.Table.from_pandas(_inert(table), preserve_index=False), scratch)


def write_figure(figure: "Figure", path: PathLike, dpi: int, *, overwrite: bool = False) -> None:
    """Write a figure as PNG, SVG or PDF, by its extension."""
    output = claim(path, PICTURE, overwrite=overwrite)
    field = _COMMENT_FIELD[output.path.suffix.lower()]
    with output.writing() as scratch:
        figure.savefig(scratch, dpi=dpi, metadata={field: output.kind.mark})


def _inert(table: "pd.DataFrame") -> "pd.DataFrame":
    """Put an apostrophe before text that a spreadsheet would run as a formula."""

    def guard(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell

    text = table.select_dtypes(["object", "string", "category"])
    guarded = {name: column.astype("category").map(guard) for name, column in text.items()}
    return table.assign(**guarded).rename(columns=guard)
