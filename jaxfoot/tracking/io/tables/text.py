"""Delimited text as an Arrow table of the columns that matter."""

import csv
import io
import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking import limits
from jaxfoot.tracking.io.conventions import Conventions
from jaxfoot.tracking.io.tables.headers import Header, parse_header
from jaxfoot.tracking.io.tables.stacked_headers import find_stacked_header

_TITLE_LINES = 50
_MARKUP = {"JSON": r'\s*(\{\s*["}]|\[\s*[\[{"\]\d])', "XML": r"\s*<[?!\w]"}


def load_text(path: Path, conventions: Conventions) -> pa.Table:
    """Every cell as text, from a file that may be compressed."""
    with io.TextIOWrapper(pa.input_stream(path), conventions.encoding) as text:
        start = text.read(2**20).removeprefix("\ufeff")
    _refuse_other_formats(start)
    header, delimiter, line = _find_header(start.split("\n")[:_TITLE_LINES], conventions)
    header.check()
    _check_line_count(path, header)
    # Columns go by number, as a spreadsheet leaves unused ones with the same empty name.
    used = [str(index) for index in header.used]
    batches, rows = [], 0
    for batch in pyarrow.csv.open_csv(
        path,
        pyarrow.csv.ReadOptions(
            skip_rows=line + 1,
            column_names=[str(index) for index in range(len(header.names))],
            encoding=conventions.encoding,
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
        check_size(rows, header)
        batches.append(batch)
    if not rows:
        raise JaxfootError("It has a header and no rows. Export it again.")
    table = pa.Table.from_batches(batches).rename_columns([header.names[i] for i in header.used])
    # Files that were joined end to end repeat their header.
    repeat = pc.equal(table.column(0), table.column_names[0]).fill_null(False)
    return table.filter(pc.invert(repeat)) if pc.any(repeat).as_py() else table


def check_size(rows: int, header: Header) -> None:
    """Refuse a table with more positions than a match may hold."""
    most = limits.CELLS // max(len(header.objects), 1)
    if rows > most:
        raise JaxfootError(
            f"It has more than the limit of {most:,} rows, or {limits.CELLS:,} positions. "
            "Give each match its own file."
        )


def _check_line_count(path: Path, header: Header) -> None:
    """Counting lines takes no memory, and only a large or compressed file can have too many."""
    shortest_rows = path.stat().st_size // len(header.names) * max(len(header.objects), 1)
    with pa.input_stream(path) as stream:
        if shortest_rows <= limits.CELLS and not isinstance(stream, pa.CompressedInputStream):
            return
        lines = -_TITLE_LINES
        while block := stream.read(2**22):
            lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            check_size(lines, header)


def _refuse_other_formats(start: str) -> None:
    if start.startswith("version https://git-lfs"):
        raise JaxfootError("It is a Git LFS pointer, and not the data. Run `git lfs pull`.")
    for kind, opening in _MARKUP.items():
        if re.match(opening, start):
            cause = f"It is {kind}, and not a table. If it comes from a supported vendor,"
            rest = f"{kind} of no supported vendor must first be saved as a tracking table."
            raise JaxfootError(
                f"{cause} use `jaxfoot.tracking.read_provider`. {rest}",
                shell=f"{cause} run `jaxfoot import FILE... --provider NAME -o MATCH.parquet`. "
                + rest,
            )


def _find_header(lines: list[str], conventions: Conventions) -> tuple[Header, str, int]:
    """The header, the delimiter and the header's last line that give the most columns we know."""
    candidates = []
    for mark in ",;\t| ":
        rows = [next(csv.reader([text[:100_000]], delimiter=mark), []) for text in lines]
        # A row of numbers names nothing, and a wide one is slow to parse.
        found = [(row, n) for n, row in enumerate(rows) if n == 0 or _has_words(row)]
        for names, line in (*filter(None, [find_stacked_header(rows)]), *found):
            candidates.append((parse_header(names, conventions.columns), mark, line))
    return max(candidates, key=lambda found: (len(found[0].used), -found[2]))


def _has_words(row: list[str]) -> bool:
    return sum(any(map(str.isalpha, cell)) for cell in row) > max(1, len(row) // 10)


def _judge(row: pyarrow.csv.InvalidRow) -> str:
    """Skip blank rows and comments. Any other row of the wrong length is an error."""
    return "skip" if row.text.strip(' \t,;"\x1a')[:1] in ("", "#") else "error"
