"""Writing outputs, so that a failure leaves the old file or none, never half of one."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from jaxfoot.errors import JaxfootError

if TYPE_CHECKING:
    import pandas as pd

PathLike = str | os.PathLike[str]
TABLE_SUFFIXES = (".csv", ".parquet")
PICTURE_SUFFIXES = (".png", ".svg", ".pdf")


def check_output(path: PathLike, suffixes: Iterable[str], inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before any work is done, an output that is of the wrong kind, barred or an input."""
    path, suffixes = Path(path), tuple(suffixes)
    if path.suffix.lower() not in suffixes:
        raise JaxfootError(f"Cannot write {path}: end its name with {' or '.join(suffixes)}.")
    if os.path.isdir(path):
        raise JaxfootError(f"Cannot write {path}: it is a folder. Give a file name.")
    if any(os.path.realpath(path) == os.path.realpath(source) for source in inputs):
        raise JaxfootError(f"{path} is also an input. Give the output another name.")
    check_place(path)


def check_place(path: Path) -> None:
    """Refuse a file whose folder can be neither written to nor made."""
    if path.parts[:1] == ("~",):  # A folder of that name is dangerous to delete.
        raise JaxfootError(f"Cannot write {path}: spell ~ out, as in {os.path.expanduser(path)}.")
    folder = next(filter(os.path.exists, path.absolute().parents))
    if not (os.path.isdir(folder) and os.access(folder, os.W_OK | os.X_OK)):
        raise JaxfootError(
            f"Cannot write {path}: {folder} is not a folder that you may write to. Choose another."
        )


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path of the same name, which becomes `path` if the block succeeds."""
    check_place(path := Path(path))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent, prefix=".partial-") as scratch:
            yield Path(scratch, path.name)
            os.replace(Path(scratch, path.name), path)
    except OSError as error:
        raise JaxfootError(f"Cannot write {path}: {error.strerror or error}.") from error


def write_table(table: "pd.DataFrame", path: PathLike) -> None:
    """Write a result table as CSV or Parquet, by its extension."""
    import pyarrow as pa
    import pyarrow.csv

    check_output(path, TABLE_SUFFIXES)
    with atomic(path) as scratch:
        if scratch.suffix.lower() == ".parquet":
            table.to_parquet(scratch, index=False)
        else:
            columns = pa.Table.from_pandas(_inert(table), preserve_index=False)
            pyarrow.csv.write_csv(columns, scratch)


def _inert(table: "pd.DataFrame") -> "pd.DataFrame":
    """Put an apostrophe before text that a spreadsheet would run as a formula."""

    def guard(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell

    text = table.select_dtypes(["object", "string", "category"])
    guarded = {name: column.astype("category").map(guard) for name, column in text.items()}
    return table.assign(**guarded).rename(columns=guard)
