"""Vendors' own files, read through kloppy. The files of a match may come in any order."""

import csv
import gc
import io
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import pyarrow as pa

from jaxfoot.errors import JaxfootError
from jaxfoot.files import PathLike
from jaxfoot.tracking.io.conventions import Conventions
from jaxfoot.tracking.io.from_kloppy import from_kloppy
from jaxfoot.tracking.io.reading import complete, explained, match_name
from jaxfoot.tracking.match import Match, Pitch

_REST = r""
_FRAME_LINES = re.compile(r"\A.*\n\d+[:;]")
"""Matches the opening of a file with a numbered frame on each line."""


@dataclass(frozen=True)
class Feed:
    """One of kloppy's loaders, and how to tell its files apart."""

    loader: str
    needs: str
    roles: dict[str, str]
    """The loader's arguments, each with a pattern to find in a file's name or opening."""
    coordinates: str
    """The vendor's own system: any other makes kloppy transform every point."""


FEEDS = {
    "hawkeye": Feed(
        "hawkeye.load",
        "the .samples.ball and .samples.centroids files or their folder, and any metadata file",
        {
            "ball_feeds": r"\A.*samples\.ball",
            "player_centroid_feeds": r"\A.*samples\.centroids",
            "meta_data": _REST,
        },
        "hawkeye",
    ),
    "metrica": Feed(
        "metrica.load_tracking_csv",
        "the home and away CSV files, or the EPTS metadata and tracking files",
        {"away_data": r"(?i)\A.*\n\W{3,}away|\A.*away.*\n(?!\W{3,}home)", "home_data": _REST},
        "metrica",
    ),
    "metrica-epts": Feed(
        "metrica.load_tracking_epts",
        "the EPTS metadata and tracking files",
        {"raw_data": r"\A.*\n\d+:", "meta_data": _REST},
        "metrica",
    ),
    "pff": Feed(
        "pff.load_tracking",
        "the metadata, roster and tracking files",
        {"raw_data": '"frameNum"', "roster_meta_data": "shirtNumber", "meta_data": _REST},
        "pff",
    ),
    "secondspectrum": Feed(
        "secondspectrum.load",
        "the metadata and tracking files, and any additional metadata",
        {"raw_data": '"frameIdx"', "meta_data": _REST, "additional_meta_data": _REST},
        "secondspectrum",
    ),
    "signality": Feed(
        "signality.load",
        "the metadata and venue files, and a tracking file for each period",
        {"raw_data_feeds": '"match_time"', "venue_information": '"pitch_size"', "meta_data": _REST},
        "signality",
    ),
    "skillcorner": Feed(
        "skillcorner.load",
        "the match and tracking files",
        {"raw_data": '"(frame|possession)"', "meta_data": _REST},
        "skillcorner",
    ),
    "sportec": Feed(
        "sportec.load_tracking",
        "the match information and positions files",
        {"raw_data": "<(Positions|FrameSet)", "meta_data": _REST},
        "sportec",
    ),
    "statsperform": Feed(
        "statsperform.load_tracking",
        "the MA1 and MA25 files",
        {"ma25_data": r"\A.*\n\d+;\d+,", "ma1_data": _REST},
        "sportvu",
    ),
    "tracab": Feed(
        "tracab.load",
        "the metadata and the .dat or .json tracking file",
        {"raw_data": r'\A.*\n\d+:|"FrameData"', "meta_data": _REST},
        "tracab",
    ),
}
_OTHER_NAMES = {"dfl": "sportec", "sportvu": "statsperform", "epts": "metrica-epts"}


def read_provider(
    paths: Sequence[PathLike], provider: str, *, name: str | None = None, **options: Any
) -> Match:
    """Read one match from its vendor's files. Of the options, pitch and direction apply."""
    conventions = Conventions(**options)
    if conventions != Conventions(pitch=conventions.pitch, direction=conventions.direction):
        raise JaxfootError(
            "A vendor's files give their own units, clock and teams. "
            "With --provider, give only --pitch and --direction."
        )
    key = re.sub(r"[\W_]", "", provider.lower())
    key = {name.replace("-", ""): name for name in FEEDS}.get(key) or _OTHER_NAMES.get(key, key)
    if key not in FEEDS:
        raise JaxfootError(f"There is no provider {provider}. Choose from {', '.join(FEEDS)}.")
    if not paths:
        raise JaxfootError(f"No file was given. {key} needs {FEEDS[key].needs}.")
    with explained(list(map(Path, paths)), options):
        openings = {file: _opening(file) for path in map(Path, paths) for file in _files(path)}
        if key == "metrica" and any("<" in opening for opening in openings.values()):
            key = "metrica-epts"
        feed = FEEDS[key]
        arguments: dict[str, Any] = _assign_roles(openings, key)
        for role, file in arguments.items():
            if key == "metrica":
                arguments[role] = _plain_csv(file)
            elif isinstance(file, Path) and _FRAME_LINES.match(openings[file]):
                arguments[role] = io.BytesIO(b"\n".join(_lines(file)))
        # These two loaders have to be told the pitch, unless Hawk-Eye's metadata gives it.
        untold = key == "statsperform" or (key == "hawkeye" and "meta_data" not in arguments)
        if untold:
            length, width = conventions.pitch or (Pitch.length, Pitch.width)
            arguments |= {"pitch_length": length, "pitch_width": width}
        module, function = feed.loader.split(".")
        load = getattr(import_module(f"kloppy.{module}"), function)
        try:
            return from_loader(
                lambda: load(**arguments, coordinates=feed.coordinates),
                name or match_name(paths[0]),
                conventions,
                assumed_pitch=untold,
            )
        except LoaderFailed as error:
            raise JaxfootError(
                f"kloppy could not parse them as {key} data ({error}). "
                f"Check the provider, and give {feed.needs}."
            ) from error


class LoaderFailed(Exception):
    """kloppy's parsers raise whatever the bad input happens to cause."""


def from_loader(
    load: Callable[[], Any], name: str, conventions: Conventions, assumed_pitch: bool = False
) -> Match:
    """Run one of kloppy's loaders and convert its dataset."""
    with _no_collection(), warnings.catch_warnings():
        # Its warnings are about orientation and pitch size, which are settled here.
        warnings.simplefilter("ignore")
        try:
            dataset = load()
        except Exception as error:
            raise LoaderFailed(f"{type(error).__name__}: {str(error)[:200]}") from error
        seen = from_kloppy(dataset, conventions)
        # Frames refer to each other, so only the collector could free them otherwise.
        for frame in dataset.records:
            frame.players_data = {}
    if assumed_pitch:
        seen.pitch = None
    return complete(seen, name, conventions)


@contextmanager
def _no_collection() -> Iterator[None]:
    """The garbage collector rescans kloppy's millions of points as they pile up, freeing none."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _files(path: Path) -> list[Path]:
    return (
        sorted(file for file in path.rglob("[!.]*") if file.is_file()) if path.is_dir() else [path]
    )


def _opening(path: Path) -> str:
    """The file's name, and under it the start of its text."""
    path.stat()
    with pa.input_stream(path) as stream:
        return f"{path.name}\n{stream.read(2**14).decode('utf-8-sig', 'ignore')}"


def _lines(path: Path) -> list[bytes]:
    """A file's lines that hold anything. kloppy fails on others, or stops reading at them."""
    with pa.input_stream(path) as stream:
        lines = stream.read().removeprefix(b"\xef\xbb\xbf").splitlines()
    return [line for line in lines if line.strip(b" \t,;")]


def _plain_csv(path: Path) -> io.BytesIO:
    """One of Metrica's tables as it was before a spreadsheet saved it."""
    lines = [line.decode() for line in _lines(path)]
    delimiter = max(",;\t", key="".join(lines[:1]).count)
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    plain = ("\t".join(row).replace(",", ".").replace("\t", ",") for row in rows)
    return io.BytesIO("\n".join(plain).encode())


def _assign_roles(openings: dict[Path, str], key: str) -> dict[str, Any]:
    feed = FEEDS[key]
    # Second Spectrum's XML is the main metadata where its JSON comes too.
    left = sorted(openings, key=lambda path: path.suffix.lower() != ".xml")
    arguments: dict[str, Any] = {}
    for role, pattern in feed.roles.items():
        found = [path for path in left if re.search(pattern, openings[path])]
        if role == "away_data" and not found:
            found = left[1:]
        if role.endswith("feeds") and found:
            arguments[role] = sorted(found, key=_natural_order)
        elif found:
            arguments[role], found = found[0], found[:1]
        elif role != "additional_meta_data" and (key, role) != ("hawkeye", "meta_data"):
            raise JaxfootError(f"A file is missing, or is not {key}'s. Give {feed.needs}.")
        left = [path for path in left if path not in found]
    if left:
        raise JaxfootError(f"{left[0]} is one file too many. For one match, give {feed.needs}.")
    return arguments


def _natural_order(path: Path) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path))
