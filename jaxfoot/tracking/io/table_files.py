"""A CSV or Parquet file, or a DataFrame, as an Arrow table of the columns that matter."""

import csv
import io
import json
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from jaxfoot.errors import JaxfootError
from jaxfoot.files.parquet import read_footer, read_parquet
from jaxfoot.tracking import limits
from jaxfoot.tracking.facts import KEY, stored_facts
from jaxfoot.tracking.io.conventions import NeedsOptions
from jaxfoot.tracking.io.headers import Header, parse_header

if TYPE_CHECKING:
    import pandas as pd

_TITLE_LINES = 50
_NAMES = ("team", "player", "name", "position", "possession")
_OTHER_KINDS = {
    **dict.fromkeys([b"PK\x03\x04", b"\xd0\xcf\x11\xe0"], "a spreadsheet or an archive"),
    **dict.fromkeys([b"\x89PNG", b"%PDF"], "a picture"),
}


def load_file(path: Path, encoding: str) -> pa.Table:
    """Parquet by its signature, and anything else as delimited text, gzipped or not."""
    with path.open("rb") as file:
        signature = file.read(4)
    if not signature:
        raise JaxfootError("It is empty. Export it again.")
    if signature == b"PAR1" or path.suffix.lower() == ".parquet":
        return _load_parquet(path)
    if signature in _OTHER_KINDS:
        raise JaxfootError(f"It is {_OTHER_KINDS[signature]}. Save the table as CSV or Parquet.")
    try:
        return _load_text(path, encoding)
    except (UnicodeError, pa.ArrowInvalid) as error:
        if isinstance(error, UnicodeError) or "UTF8" in str(error):
            raise NeedsOptions(
                f"It is not {encoding} text. Save it as CSV UTF-8, or give its encoding.",
                encoding="utf-16" if signature[:2] in (b"\xff\xfe", b"\xfe\xff") else "cp1252",
            ) from error
        raise


def load_frame(frame: "pd.DataFrame") -> pa.Table:
    """A DataFrame's useful columns, including those in its index."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    header = parse_header([str(name) for name in frame.columns])
    header.check()
    columns = {}
    for index in header.used:
        column = frame.iloc[:, index]
        # An object column may mix types, as shirt numbers and "ball" do.
        mixed = (
            column.dtype == object or getattr(column.dtype, "categories", column).dtype == object
        )
        columns[header.names[index]] = pa.array(column.astype("string") if mixed else column)
    stored = {"PANDAS_ATTRS": json.dumps({KEY: frame.attrs[KEY]})} if KEY in frame.attrs else None
    return pa.table(columns, metadata=stored)


def _load_parquet(path: Path) -> pa.Table:
    metadata = read_footer(path)
    # A newer format may have other columns, so its version is the first thing to check.
    stored_facts(metadata.metadata)
    schema = metadata.schema.to_arrow_schema()
    header = parse_header(schema.names)
    header.check()
    for field in map(schema.field, header.used):
        if pa.types.is_nested(field.type):
            raise JaxfootError(f"Column {field.name} holds lists or records. Give one value a row.")
    _check_size(metadata.num_rows * max(len(header.pairs), 1))
    text = [header.names[header.columns[name]] for name in _NAMES if name in header.columns]
    return read_parquet(path, metadata, [header.names[index] for index in header.used], text)


def _load_text(path: Path, encoding: str) -> pa.Table:
    with io.TextIOWrapper(pa.input_stream(path), encoding) as text:
        lines = text.read(2**20).removeprefix("\ufeff").split("\n")
    header, delimiter, line = _find_header(lines)
    header.check()
    # Columns go by number, as a spreadsheet leaves unused ones with the same empty name.
    used = [str(index) for index in header.used]
    batches, rows = [], 0
    for batch in pyarrow.csv.open_csv(
        path,
        pyarrow.csv.ReadOptions(
            skip_rows=line + 1,
            column_names=[str(index) for index in range(len(header.names))],
            encoding=encoding,
            block_size=2**22,
        ),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter, newlines_in_values=True, invalid_row_handler=_judge
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(used, pa.string()),
            include_columns=used,
            null_values=[""],
            strings_can_be_null=True,
        ),
    ):
        rows += batch.num_rows
        _check_size(rows * max(len(header.pairs), 1))
        batches.append(batch)
    if not rows:
        raise JaxfootError("It has a header and no rows. Export it again.")
    table = pa.Table.from_batches(batches).rename_columns([header.names[i] for i in header.used])
    # Files that were joined end to end repeat their header.
    repeat = pc.equal(table.column(0), table.column_names[0]).fill_null(False)
    return table.filter(pc.invert(repeat)) if pc.any(repeat).as_py() else table


def _find_header(lines: list[str]) -> tuple[Header, str, int]:
    """The line, and the delimiter, that give the most columns we know."""
    candidates = (
        (parse_header(next(csv.reader([text[:100_000]], delimiter=mark), [])), mark, line)
        for line, text in islice(enumerate(lines), _TITLE_LINES)
        for mark in ",;\t| "
    )
    return max(candidates, key=lambda found: len(found[0].used))


def _judge(row: pyarrow.csv.InvalidRow) -> str:
    """Skip blank rows and comments. Any other row of the wrong length is an error."""
    return "skip" if row.text.strip(' \t,;"\x1a')[:1] in ("", "#") else "error"


def _check_size(rows: int) -> None:
    if rows > limits.CELLS:
        raise JaxfootError(f"It has over {limits.CELLS:,} positions. Give each match its own file.")
