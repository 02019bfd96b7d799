"""Opening vendors' text, JSON and XML, so that an error names its file and line."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar
from xml.etree import ElementTree
from xml.parsers.expat import ExpatError

import msgspec
import pyarrow as pa

from jaxfoot.errors import JaxfootError

T = TypeVar("T")
_NOT_A_NUMBER = re.compile(rb"(?<=[:,\[\s])NaN(?=\s*[,}\]])")


class Malformed(JaxfootError):
    """A file that is not laid out as its vendor lays it out."""


class Record(msgspec.Struct, gc=False):
    """The fields that are read from a JSON object. The others are skipped unparsed."""


class Source:
    """An open file, which may be compressed. It knows the line that was read last."""

    def __init__(self, stream: pa.NativeFile) -> None:
        self.bytes = io.BufferedReader(stream, 2**16)  # type: ignore[type-var]
        self.line = 0

    def lines(self) -> Iterator[str]:
        """The lines that hold anything, whatever ends them."""
        for text in io.TextIOWrapper(self.bytes, "utf-8-sig"):
            self.line += 1
            if text.strip(" \t\n,;"):
                yield text.strip(" \n")
        self.line = 0

    def content(self) -> bytes:
        """The whole file, from its first character that is not blank."""
        return self.bytes.read().removeprefix(b"\xef\xbb\xbf").lstrip()

    def json(self, kind: type[T]) -> T:
        """The whole file as one JSON value."""
        return msgspec.json.decode(_strict(self.content()), type=kind, strict=False)

    def records(self, kind: type[T]) -> Iterator[T]:
        """The objects of a JSON list, or of a file with one on each line, decoded one by one."""
        decode = msgspec.json.Decoder(kind, strict=False).decode
        if self.first_character() == "[":
            return map(decode, self.json(list[msgspec.Raw]))
        return (decode(_strict(line.encode())) for line in self.lines())

    def xml(self) -> ElementTree.Element:
        """The root of an XML file."""
        return ElementTree.fromstring(self.content())

    def first_character(self) -> str:
        """What the text starts with, which tells JSON from XML. Nothing is consumed."""
        return self.bytes.peek(256)[:256].decode("utf-8-sig", "ignore").lstrip()[:1]


def _strict(text: bytes) -> bytes:
    """Python writes a missing number as NaN, which is not JSON."""
    return _NOT_A_NUMBER.sub(b"null", text) if b"NaN" in text else text


@contextmanager
def opened(path: Path) -> Iterator[Source]:
    """Open a file. Whatever bad content raises inside the block becomes `Malformed`."""
    with pa.input_stream(path) as stream:
        source = Source(stream)
        try:
            yield source
        except JaxfootError:
            raise
        except (
            ArithmeticError,
            AttributeError,
            ExpatError,
            LookupError,
            RecursionError,
            SyntaxError,
            TypeError,
            ValueError,
            msgspec.DecodeError,
        ) as error:
            where = f"line {source.line:,} of {path.name}" if source.line else path.name
            detail = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
            detail = "".join(filter(str.isprintable, detail[:200]))
            raise Malformed(f"{where} ({detail})") from error


def number(text: str) -> float | None:
    """A cell of a text format, which is empty where nothing was seen."""
    return float(text) if text else None
