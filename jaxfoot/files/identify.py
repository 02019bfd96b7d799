"""Whether jaxfoot wrote a file, judged from the file alone, so that no cache or list is needed."""

import csv
import re
import zlib
from contextlib import suppress
from pathlib import Path

from jaxfoot.files.kinds import PICTURE, TABLE_SUFFIXES, Kind
from jaxfoot.files.seals import Seal, csv_seal, parquet_seal

_WINDOW = 2**16
_LARGEST_PICTURE = 2**25
_PITCH_COLOUR = (0xF7, 0xF9, 0xF5)
_LAST_COLUMNS = (",y", ",radius", ",probability", ",rank", ",similarity")
"""How version 0.1.0's result tables end. One that ends otherwise has a column of the user's."""


def identify(path: Path, kind: Kind) -> Seal | None:
    """If the file is of this kind and as we saved it, its seal, or else one with no source."""
    suffix = path.suffix.lower()
    try:
        if suffix not in TABLE_SUFFIXES:
            return Seal(kind.name) if _is_marked(path, kind) else None
        if suffix == ".parquet" and (seal := parquet_seal(path)):
            return seal if seal.kind == kind.name else None
        if suffix == ".csv" and kind.holds_tracking and (seal := csv_seal(path)):
            return seal
        columns = _csv_columns(path) if suffix == ".csv" else _parquet_columns(path, kind)
    except OSError:
        return None
    return Seal(kind.name) if kind.columns and re.fullmatch(kind.columns, columns) else None


def _csv_columns(path: Path) -> str:
    """We quote every name and use no carriage return, as neither pandas nor a spreadsheet does."""
    with path.open("rb") as file:
        line = file.readline(_WINDOW)
    if not re.fullmatch(rb'"[^"]*"(,"[^"]*")*\n', line):
        return ""
    return ",".join(next(csv.reader([line.decode(errors="replace")])))


def _parquet_columns(path: Path, kind: Kind) -> str:
    """The columns of a file from version 0.1.0, which has no seal, unless it was saved again."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        footer = pq.read_metadata(path)
        names = ",".join(footer.schema.to_arrow_schema().names)
    except (pa.ArrowException, ValueError):
        return ""
    metadata = footer.metadata or {}
    if kind.holds_tracking:
        untouched = b"jaxfoot" in metadata and b"ARROW:schema" not in metadata
    elif "path_x" in names:
        groups = map(footer.row_group, range(footer.num_row_groups))
        packed = all(group.column(0).compression == "ZSTD" for group in groups)
        untouched = packed and b"jaxfoot.runs" in metadata and names.endswith("path_y")
    else:
        untouched = b"pandas" in metadata and names.endswith(_LAST_COLUMNS)
    return names if untouched else ""


def _is_marked(path: Path, kind: Kind) -> bool:
    with path.open("rb") as file:
        start = file.read(_WINDOW)
        file.seek(max(0, path.stat().st_size - _WINDOW))
        end = file.read()
    if any(kind.mark.encode() in part for part in (start, end)):
        return True
    if kind.opening:
        return bool(re.match(kind.opening, start, re.DOTALL))
    return kind == PICTURE and b"Matplotlib" in start + end and _is_unmarked_picture(path)


def _is_unmarked_picture(path: Path) -> bool:
    """Version 0.1.0 drew a pitch in a colour of its own, or else the chart of `runs sweep`."""
    if path.stat().st_size > _LARGEST_PICTURE:
        return False
    if path.suffix.lower() == ".png":
        from PIL import Image

        with Image.open(path) as image:
            if round(image.info.get("dpi", (0,))[0]) != 130:
                return False
            colours = {rgb for _, rgb in image.convert("RGB").getcolors(2**24) or ()}
            return _PITCH_COLOUR in colours or (
                image.size == (845, 520) and (0, 114, 178) in colours
            )
    content = path.read_bytes()
    for stream in re.findall(rb"stream\n(.*?)\nendstream", content, re.DOTALL):
        with suppress(zlib.error):
            content += zlib.decompressobj().decompress(stream, _WINDOW)
    pitch = rb"#f7f9f5|0\.968627451\s0\.9764705882\s0\.9607843137"
    chart = rb"How closely the types fit|\[ 0 0 468 288 \].*0\s0\.4470588235\s0\.6980392157"
    return bool(re.search(pitch + b"|" + chart, content, re.DOTALL))
