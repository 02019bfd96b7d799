"""A file or a data frame as an Arrow table of the columns that matter."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, runtime_checkable

import pyarrow as pa

from jaxfoot.errors import JaxfootError
from jaxfoot.files.parquet import PANDAS_ATTRS, read_footer, read_parquet
from jaxfoot.tracking.facts import KEY, ORIGINAL_KEY, stored_facts
from jaxfoot.tracking.io.conventions import Conventions, NeedsOptions
from jaxfoot.tracking.io.tables.headers import Header, parse_header
from jaxfoot.tracking.io.tables.stacked_headers import flatten
from jaxfoot.tracking.io.tables.text import check_size, load_text

if TYPE_CHECKING:
    import pandas as pd

_TEXT = ("team", "team_name", "player", "name", "position", "possession", "role", "match")
_EXTRAS = ("role", "match", "number", "detected")
"""Columns that are a help where they hold plain values, and no obstacle where they do not."""
_OTHER_KINDS = {
    **dict.fromkeys([b"PK\x03\x04", b"\xd0\xcf\x11\xe0"], "a spreadsheet or an archive"),
    **dict.fromkeys([b"\x89PNG", b"%PDF"], "a picture"),
}


@runtime_checkable
class ArrowFrame(Protocol):
    """A table that offers Arrow's stream interface, as those of polars, DuckDB and pyarrow do."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


def load_file(path: Path, conventions: Conventions) -> tuple[pa.Table, bool]:
    """The table, and whether it is a stored match that no other program has saved since."""
    with path.open("rb") as file:
        signature = file.read(4)
    if not signature:
        raise JaxfootError("It is empty. Export it again.")
    if signature == b"PAR1" or path.suffix.lower() == ".parquet":
        return _load_parquet(path, conventions)
    if signature in _OTHER_KINDS:
        raise JaxfootError(f"It is {_OTHER_KINDS[signature]}. Save the table as CSV or Parquet.")
    try:
        return load_text(path, conventions), False
    except (UnicodeError, pa.ArrowInvalid) as error:
        if isinstance(error, UnicodeError) or "UTF8" in str(error):
            raise NeedsOptions(
                f"It is not {conventions.encoding} text. Save it as CSV UTF-8, or give its "
                "encoding.",
                encoding="utf-16" if signature[:2] in (b"\xff\xfe", b"\xfe\xff") else "cp1252",
            ) from error
        raise


def load_pandas(frame: "pd.DataFrame", conventions: Conventions) -> pa.Table:
    """A DataFrame's useful columns, including those in its index."""
    attributes = {key: frame.attrs[key] for key in (KEY, ORIGINAL_KEY) if key in frame.attrs}
    if frame.columns.nlevels > 1:
        levels = [list(map(str, level)) for level in zip(*frame.columns, strict=True)]
        frame = frame.set_axis(flatten(levels, list(map(str, frame.columns.names))), axis=1)
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    header = parse_header([str(name) for name in frame.columns], conventions.columns)
    header.check()
    columns = {}
    for index in header.used:
        column = frame.iloc[:, index]
        # An object column may mix types, as shirt numbers and "ball" do.
        mixed = (
            column.dtype == object or getattr(column.dtype, "categories", column).dtype == object
        )
        columns[header.names[index]] = pa.array(column.astype("string") if mixed else column)
    return pa.table(columns, metadata={PANDAS_ATTRS: json.dumps(attributes)})


def load_arrow(frame: ArrowFrame, conventions: Conventions) -> pa.Table:
    """The useful columns of any frame that Arrow can take."""
    table = pa.table(frame)
    header = parse_header(table.column_names, conventions.columns)
    names = _readable(header, table.schema, table.num_rows)
    # Arrow has few functions for the views in which polars keeps text.
    columns = [_without_views(table.column(name)) for name in names]
    return pa.table(columns, names=names, metadata=table.schema.metadata)


def _without_views(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if column.type == pa.string_view():
        return column.cast(pa.large_string())
    if pa.types.is_dictionary(column.type) and column.type.value_type == pa.string_view():
        chunks = [part.dictionary.cast(pa.string()).take(part.indices) for part in column.chunks]
        return pa.chunked_array(chunks, pa.string())
    return column


def _load_parquet(path: Path, conventions: Conventions) -> tuple[pa.Table, bool]:
    footer = read_footer(path)
    # A newer format may have other columns, so its version is the first thing to check.
    stored = stored_facts(footer.metadata) is not None
    untouched = stored and footer.metadata.keys() <= {
        KEY.encode(),
        ORIGINAL_KEY.encode(),
        PANDAS_ATTRS,
    }
    schema = footer.schema.to_arrow_schema()
    header = parse_header(schema.names, conventions.columns)
    names = _readable(header, schema, footer.num_rows)
    if untouched := untouched and not conventions.columns:
        names = [name for name in names if name not in ("name", "position")]
    text = [header.names[header.columns[name]] for name in _TEXT if name in header.columns]
    return read_parquet(path, footer, names, [name for name in text if name in names]), untouched


def _readable(header: Header, schema: pa.Schema, rows: int) -> list[str]:
    """The names of the columns to read from a table with typed columns."""
    header.check()
    check_size(rows, header)
    nested = {index for index in header.used if pa.types.is_nested(schema.field(index).type)}
    for index in nested - {header.columns.get(meaning) for meaning in _EXTRAS}:
        name = header.names[index]
        raise JaxfootError(f"Column {name} holds lists or records. Give one value a row.")
    return [header.names[index] for index in header.used if index not in nested]
