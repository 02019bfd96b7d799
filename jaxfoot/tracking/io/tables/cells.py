"""A table's columns as arrays: numbers, clocks, flags and names, as people write them."""

import re
import unicodedata
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from jaxtyping import Float, Int

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking import limits
from jaxfoot.tracking.sightings import UNKNOWN

Column: TypeAlias = pa.ChunkedArray
EMPTY = ("", "na", "n/a", "#n/a", "nan", "<na>", "nat", "null", "none", "-", "\\n")
_FLAGS = {
    **dict.fromkeys(("1", "true", "t", "yes", "y", "alive", "live", "wahr", "vrai"), 1),
    **dict.fromkeys(("0", "false", "f", "no", "n", "dead", "falsch", "faux"), 0),
    **dict.fromkeys(EMPTY, UNKNOWN),
}
_NUMBER = r"^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)$"
_CLOCK = r"^(?:0 days )?(?:(?P<hours>\d+):)?(?P<minutes>\d+):(?P<seconds>\d\d?(?:\.\d*)?)$"


def numbers(column: Column, name: str) -> Float[np.ndarray, " rows"]:
    """Floats, with NaN for empty cells. A decimal comma is read as a point."""
    if _is_text(column):
        try:
            values = column.cast(pa.float64()).to_numpy()
        except pa.ArrowException:
            values = _each_distinct(column, lambda texts: _written_numbers(texts, name))
        _refuse_grouped_thousands(values, name)
        return values
    if not pa.types.is_float32(column.type):
        column = column.cast(pa.float64(), safe=False)
    return _values(column, np.nan)


def seconds(column: Column, name: str, ticks_a_second: float = 1.0) -> Float[np.ndarray, " rows"]:
    """Seconds from numbers, durations, mm:ss and hh:mm:ss clocks, or since the earliest date.

    `ticks_a_second` is the unit of plain numbers.
    """
    kind = column.type
    if pa.types.is_duration(kind) or pa.types.is_time(kind) or pa.types.is_timestamp(kind):
        ticks = column.cast(pa.int32() if kind.bit_width == 32 else pa.int64())
        if pa.types.is_timestamp(kind):
            ticks = pc.subtract(ticks, pc.min(ticks))
        return numbers(ticks, name) / {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}[kind.unit]
    if _is_text(column):
        return _each_distinct(column, lambda values: _clock(values, name, ticks_a_second))
    if pa.types.is_float32(kind):
        # Its shortest decimal is what was meant: 0.04, and not 0.039999999.
        ticks = _each_distinct(column, lambda values: numbers(values.cast(pa.string()), name))
    else:
        ticks = numbers(column, name)
    return ticks if ticks_a_second == 1 else ticks / ticks_a_second


def names(column: Column) -> tuple[Int[np.ndarray, " rows"], list[str]]:
    """Each row's index into the distinct texts. Empty cells are "", and 7.0 is "7"."""
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    codes, values = _encode(column)
    if len(values) > limits.TRACKS:
        raise JaxfootError(
            f"A column of names has over {limits.TRACKS:,} different values. Check the header."
        )
    texts = [text or "" for text in values.cast(pa.string()).to_pylist()]
    # An apostrophe keeps a spreadsheet from running a name as a formula, and is no part of it.
    texts = [re.sub(r"^'(?=[=+@-])", "", _spelling(text)) for text in texts]
    return codes, [re.sub(r"^(-?\d+)[.,]0+$", r"\1", text) for text in texts]


def periods(column: Column) -> np.ndarray:
    """Period numbers, also from 1H, H2, P1 or "1st half"."""
    if pa.types.is_integer(column.type) and not column.null_count:
        return _values(column, 0)
    if not _is_text(column):
        return numbers(column, "period")
    codes, texts = names(column)
    texts = [re.sub(r"^[a-z ]*(\d)[a-z ]*$", r"\1", text.lower()) for text in texts]
    return numbers(pa.chunked_array([texts], pa.string()), "period")[codes]


def frame_numbers(
    column: Column, rows: Int[np.ndarray, " chosen"] | slice = slice(None)
) -> Int[np.ndarray, " chosen"] | None:
    """Whole numbers or UNKNOWN in the chosen rows, and None for a column of something else."""
    if pa.types.is_integer(column.type):
        return _values(column.cast(pa.int64(), safe=False), UNKNOWN)[rows]
    try:
        values = np.nan_to_num(numbers(column, "frame")[rows], nan=UNKNOWN)
    except (JaxfootError, pa.ArrowException):
        return None
    whole = (values == np.floor(values)) & (np.abs(values) < 2**53)
    return values.astype(np.int64) if whole.all() else None


def flags(
    column: Column, name: str, more_words: dict[str, int] | None = None
) -> Int[np.ndarray, " rows"]:
    """1, 0 or UNKNOWN."""
    words = _FLAGS | (more_words or {})
    if pa.types.is_boolean(column.type):
        return _values(column.cast(pa.int8()), UNKNOWN)
    codes, texts = names(column)
    if wrong := [text for text in texts if text.lower() not in words]:
        raise JaxfootError(f"Column {name} holds {wrong[0][:40]!r}. Write true or false.")
    return np.array([words[text.lower()] for text in texts], np.int8)[codes]


def _values(column: Column, empty: float) -> np.ndarray:
    """As `to_numpy`, which imports pandas: that takes longer than reading a stored match."""
    array = _joined(column)
    if not len(array):
        return array.to_numpy()
    bare = pa.Array.from_buffers(
        array.type, len(array), [None, array.buffers()[1]], offset=array.offset
    )
    values = np.from_dlpack(bare)
    if array.null_count:
        values = values.copy()
        values[np.from_dlpack(array.is_null().cast(pa.uint8())).view(bool)] = empty
    return values


def _spelling(text: str) -> str:
    """One spelling for what looks the same, or a player would be split into two."""
    words = unicodedata.normalize("NFKC", text).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return "".join(filter(str.isprintable, " ".join(words.split())))


def _joined(column: Column) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def _is_text(column: Column) -> bool:
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def _encode(column: Column) -> tuple[Int[np.ndarray, " rows"], Column]:
    """Codes, and the distinct values followed by a null."""
    if pa.types.is_null(column.type):
        column = column.cast(pa.string())
    encoded = _joined(pc.dictionary_encode(column))
    values = encoded.dictionary
    codes = _values(pa.chunked_array([encoded.indices.cast(pa.int32())]), len(values))
    return codes, pa.chunked_array([values, pa.nulls(1, values.type)])


def _each_distinct(column: Column, parse: Callable[[Column], np.ndarray]) -> np.ndarray:
    codes, values = _encode(column)
    return parse(values)[codes]


def _written_numbers(column: Column, name: str) -> Float[np.ndarray, " rows"]:
    return _parse(_tidy(column, name), name, _NUMBER, "a number").cast(pa.float64()).to_numpy()


def _refuse_grouped_thousands(values: Float[np.ndarray, " rows"], name: str) -> None:
    """998, 999, 1.001: whole numbers in the hundreds, and fractions only where thousands go."""
    size = np.abs(values[:: 1 + len(values) // 100_000])
    size = size[np.isfinite(size)]
    whole = size == np.floor(size)
    fractions = size[~whole]
    hundreds = np.count_nonzero(whole & (size >= 200) & (size < 1000))
    if len(fractions) and fractions.min() > 1 and fractions.max() < 200 and hundreds >= 20:
        raise JaxfootError(
            f"Column {name} seems to write thousands as in {fractions[0]:.3f}. "
            "Save it with no thousands separator."
        )


def _tidy(column: Column, name: str) -> Column:
    text = pc.utf8_lower(pc.utf8_trim(column.cast(pa.string()), " \t\N{NO-BREAK SPACE}'"))
    commas = text.filter(pc.match_substring(text, ","))
    if len(commas) and pc.any(pc.match_substring(text, ".")).as_py():
        raise JaxfootError(
            f"Column {name} has both points and commas, as in {commas[0].as_py()[:40]!r}. "
            "Save it with one decimal mark and no thousands separator."
        )
    text = pc.replace_substring(pc.replace_substring(text, ",", "."), "\N{MINUS SIGN}", "-")
    return pc.if_else(pc.is_in(text, pa.array(EMPTY)), None, text)


def _parse(text: Column, name: str, pattern: str, kind: str) -> Column:
    wrong = text.filter(pc.invert(pc.match_substring_regex(text, pattern)))
    if len(wrong):
        raise JaxfootError(
            f"Column {name} holds {wrong[0].as_py()[:40]!r}, which is not {kind}. "
            "Correct it, or leave the cell empty."
        )
    return text


def _clock(column: Column, name: str, ticks_a_second: float) -> Float[np.ndarray, " rows"]:
    if pc.any(pc.match_substring_regex(column.cast(pa.string()), r"^\d{4}-\d\d-\d\d")).as_py():
        zoned = pc.any(pc.match_substring_regex(column, r"(Z|[+-]\d\d:\d\d)$")).as_py()
        return seconds(column.cast(pa.timestamp("ns", "UTC" if zoned else None)), name)
    text = _parse(_tidy(column, name), name, f"{_NUMBER}|{_CLOCK}", "a time in seconds or mm:ss")
    parts = pc.extract_regex(text, _CLOCK)
    hours, minutes, rest = (_written_numbers(part, name) for part in parts.flatten())
    plain = numbers(pc.if_else(pc.is_valid(parts), None, text), name)
    # Rounding makes 01:00.04 the same float as 60.04.
    clock = np.round(3600 * np.nan_to_num(hours) + 60 * minutes + rest, 9)
    return np.where(np.isnan(plain), clock, plain / ticks_a_second)
