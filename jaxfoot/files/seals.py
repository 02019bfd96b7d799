"""The seal on a table: its kind, what it was made from, and a checksum of every other byte.

In Parquet the seal lies between the last page and the footer. Readers pass over it there, and a
program that saves the table again drops it, so an edited file is told apart from a damaged one.
CSV has no room for a seal, so a match in CSV has it in a hidden file beside it.
"""

import json
import os
import struct
import zlib
from pathlib import Path
from typing import BinaryIO, NamedTuple

_MAGIC = b"jaxfoot seal"
_ENDING = struct.Struct(f"<II{len(_MAGIC)}s")
"""What follows the seal's JSON: its length, the checksum and the magic bytes."""
_PARQUET_ENDING = struct.Struct("<I4s")


class Source(NamedTuple):
    """The command that made a match, and digests of its inputs' paths and of their contents."""

    command: str
    paths: str
    contents: str


class Seal(NamedTuple):
    """What a seal says. If it is not `intact`, the file has changed since it was sealed."""

    kind: str
    source: Source | None = None
    intact: bool = True


def checksum(file: BinaryIO, length: int, start: int = 0) -> int:
    """The CRC-32 of the next `length` bytes, continued from `start`."""
    while length > 0 and (block := file.read(min(length, 2**20))):
        start, length = zlib.crc32(block, start), length - len(block)
    return start


def file_checksum(path: Path) -> int:
    """The CRC-32 of a whole file."""
    with path.open("rb") as file:
        return checksum(file, path.stat().st_size)


def seal_parquet(path: Path, seal: Seal) -> None:
    """Add the seal to a Parquet file that has just been written."""
    text = json.dumps([seal.kind, seal.source]).encode()
    with path.open("r+b") as file:
        place, footer = _footer(file)
        file.seek(0)
        total = zlib.crc32(text + footer, checksum(file, place))
        file.seek(place)
        file.write(text + _ENDING.pack(len(text), total, _MAGIC) + footer)


def parquet_seal(path: Path) -> Seal | None:
    """The seal of a Parquet file, checked against the file. Other files have none."""
    with path.open("rb") as file:
        place, footer = _footer(file)
        if place < _ENDING.size:
            return None
        file.seek(place - _ENDING.size)
        length, total, magic = _ENDING.unpack(file.read(_ENDING.size))
        if magic != _MAGIC:
            return None
        file.seek(0)
        pages = checksum(file, place - _ENDING.size - length)
        text = file.read(min(length, place))
    return _decode(text, intact=zlib.crc32(text + footer, pages) == total)


def csv_seal_path(path: Path) -> Path:
    """The hidden file that holds a CSV file's seal."""
    real = Path(os.path.realpath(path))
    return real.with_name(f".{real.name}.jaxfoot")


def csv_seal_text(path: Path, seal: Seal) -> str:
    """What belongs in that file, for a CSV file that has just been written."""
    return json.dumps([seal.kind, seal.source, file_checksum(path)])


def csv_seal(path: Path) -> Seal | None:
    """The seal beside a CSV file, checked against the file."""
    try:
        text = csv_seal_path(path).read_bytes()
        return _decode(text, intact=json.loads(text)[2] == file_checksum(path))
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _decode(text: bytes, intact: bool) -> Seal:
    try:
        kind, source, *_ = json.loads(text)
        return Seal(kind, source and Source(*source), intact)
    except (ValueError, TypeError):
        return Seal("", intact=False)


def _footer(file: BinaryIO) -> tuple[int, bytes]:
    """Where a Parquet file's footer starts, and everything from there on."""
    size = file.seek(0, os.SEEK_END)
    if size < _PARQUET_ENDING.size:
        return 0, b""
    file.seek(size - _PARQUET_ENDING.size)
    length, magic = _PARQUET_ENDING.unpack(file.read())
    place = size - _PARQUET_ENDING.size - length
    if magic != b"PAR1" or place < 0:
        return 0, b""
    file.seek(place)
    return place, file.read()
