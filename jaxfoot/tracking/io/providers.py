"""Vendors' own files. Those of a match may come in any order, and are told apart by content."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from jaxfoot.errors import JaxfootError
from jaxfoot.files import PathLike
from jaxfoot.tracking.io.completing import complete
from jaxfoot.tracking.io.conventions import Conventions
from jaxfoot.tracking.io.explaining import explained, match_name
from jaxfoot.tracking.io.vendors import (
    epts,
    hawkeye,
    metrica,
    pff,
    secondspectrum,
    signality,
    skillcorner,
    sportec,
    statsperform,
    tracab,
)
from jaxfoot.tracking.io.vendors.cleaning import clean
from jaxfoot.tracking.io.vendors.parsing import Malformed
from jaxfoot.tracking.io.vendors.recording import Recording
from jaxfoot.tracking.match import Match
from jaxfoot.tracking.sightings import Sightings

_ANY_OTHER = r""


@dataclass(frozen=True)
class Feed:
    """One vendor's reader, and how to tell its files apart."""

    read: Callable[..., None]
    needs: str
    roles: dict[str, str]
    """The reader's arguments, each with a pattern to find in a file's name or opening."""
    optional: str | None = None
    """The role that may have no file."""


FEEDS = {
    "hawkeye": Feed(
        hawkeye.read,
        "the .samples.ball and .samples.centroids files or their folder, and any metadata file",
        {
            "ball_feeds": r"(?i)\A.*samples\.ball",
            "player_feeds": r"(?i)\A.*samples\.centroids",
            "metadata": _ANY_OTHER,
        },
        optional="metadata",
    ),
    "metrica": Feed(
        metrica.read,
        "the home and away CSV files, or the EPTS metadata and tracking files",
        {"away": r"(?i)\A.*\n\W{3,}away|\A.*away.*\n(?!\W{3,}home)", "home": _ANY_OTHER},
    ),
    "metrica-epts": Feed(
        epts.read,
        "the EPTS metadata and tracking files",
        {"tracking": r"\A.*\n\d+:", "metadata": _ANY_OTHER},
    ),
    "pff": Feed(
        pff.read,
        "the metadata, roster and tracking files",
        {"tracking": '"frameNum"', "roster": "shirtNumber", "metadata": _ANY_OTHER},
    ),
    "secondspectrum": Feed(
        secondspectrum.read,
        "the metadata and tracking files, and any additional metadata",
        {"tracking": '"frameIdx"', "metadata": _ANY_OTHER, "more_metadata": _ANY_OTHER},
        optional="more_metadata",
    ),
    "signality": Feed(
        signality.read,
        "the metadata and venue files, and a tracking file for each period",
        {"feeds": '"match_time"', "venue": '"pitch_size"', "metadata": _ANY_OTHER},
    ),
    "skillcorner": Feed(
        skillcorner.read,
        "the match and tracking files",
        {"tracking": '"(frame|possession)"', "metadata": _ANY_OTHER},
    ),
    "sportec": Feed(
        sportec.read,
        "the match information and positions files",
        {"tracking": "<(Positions|FrameSet)", "metadata": _ANY_OTHER},
    ),
    "statsperform": Feed(
        statsperform.read,
        "the MA1 and MA25 files",
        {"tracking": r"\A.*\n\d+;\d+,", "metadata": _ANY_OTHER},
    ),
    "tracab": Feed(
        tracab.read,
        "the metadata and the .dat or .json tracking file",
        {"tracking": r'\A.*\n\d+:|"FrameData"', "metadata": _ANY_OTHER},
    ),
}
_OTHER_NAMES = {
    "dfl": "sportec",
    "epts": "metrica-epts",
    "gradientsports": "pff",
    "metricaepts": "metrica-epts",
    "sportvu": "statsperform",
}


def read_provider(
    paths: PathLike | Sequence[PathLike],
    provider: str,
    *,
    name: str | None = None,
    pitch: tuple[float, float] | None = None,
    direction: str | None = None,
) -> Match:
    """Read one match from its vendor's own files.

    Args:
        paths: The files of one match, in any order, or the folder that holds them.
        provider: hawkeye, metrica, pff, secondspectrum, signality, skillcorner, sportec,
            statsperform or tracab.
        name: What to call the match. By default it takes the first file's name.
        pitch: The length and width in metres, where the files give none or a wrong one.
        direction: The way the home team attacks in each period, such as "right,left".
            By default it is inferred.

    Returns:
        The match, with the vendor's estimates marked in `filled`, and a count in `dropped` of
        whatever was left out.

    Raises:
        JaxfootError: If a file is missing or damaged, or the files are not of one match.

    >>> from importlib.resources import files
    >>> folder = files("kloppy") / "tests" / "files"
    >>> paths = [folder / "tracab_raw.dat", folder / "tracab_meta.xml"]
    >>> read_provider(paths, "tracab").pitch
    Pitch(length=105.0, width=68.0)
    """
    conventions = Conventions(pitch=pitch, direction=direction)
    key = re.sub(r"[\W_]", "", provider.lower())
    key = _OTHER_NAMES.get(key, key)
    if key not in FEEDS:
        raise JaxfootError(f"There is no provider {provider}. Choose from {', '.join(FEEDS)}.")
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    given = [Path(path).expanduser() for path in listed]
    if not given:
        raise JaxfootError(f"No file was given. {key} needs {FEEDS[key].needs}.")
    with explained(given, {"provider": key, "pitch": pitch, "direction": direction}):
        seen = clean(_read_files(given, key, conventions))
        return complete(seen, name or match_name(given[0]), conventions)


def _read_files(paths: list[Path], key: str, conventions: Conventions) -> Sightings:
    files = [file for path in paths for file in _files(path)]
    openings = {file: _opening(file) for file in files}
    if len(openings) < len(files):
        twice = max(files, key=files.count)
        raise JaxfootError(f"{twice.name} is given twice. Give {FEEDS[key].needs}.")
    if key == "metrica" and any("<" in opening for opening in openings.values()):
        key = "metrica-epts"
    recording = Recording()
    recording.pitch = conventions.given_pitch
    try:
        FEEDS[key].read(recording, **_assign_roles(openings, key))
    except Malformed as error:
        raise JaxfootError(
            f"jaxfoot could not parse {error} as {key} data. "
            f"Check that the file is whole and the provider right, and give {FEEDS[key].needs}."
        ) from error
    return recording.sightings()


def _files(path: Path) -> list[Path]:
    return (
        sorted(file for file in path.rglob("[!.]*") if file.is_file()) if path.is_dir() else [path]
    )


def _opening(path: Path) -> str:
    """The file's name, and under it the start of its text."""
    path.stat()
    with pa.input_stream(path) as stream:
        text = stream.read(2**14).decode("utf-8-sig", "ignore").lstrip("\r\n ")
    if text.startswith("version https://git-lfs"):
        raise JaxfootError(
            f"{path.name} is a Git LFS pointer, which stands in for the real file. "
            "Run `git lfs pull` in its repository, or download the raw file."
        )
    if not text:
        raise JaxfootError(f"{path.name} is empty. Download or export it again.")
    return f"{path.name}\n{text}"


def _assign_roles(openings: dict[Path, str], key: str) -> dict[str, Path | list[Path]]:
    feed = FEEDS[key]
    # Second Spectrum's XML is the main metadata where its JSON comes too.
    left = sorted(openings, key=lambda path: path.suffix.lower() != ".xml")
    arguments: dict[str, Path | list[Path]] = {}
    for role, pattern in feed.roles.items():
        found = [path for path in left if re.search(pattern, openings[path])]
        if role == "away" and not found:
            found = left[1:]
        if role.endswith("feeds") and found:
            arguments[role] = sorted(found)
        elif found:
            arguments[role], found = found[0], found[:1]
        elif role != feed.optional:
            raise JaxfootError(f"A file is missing, or is not {key}'s. Give {feed.needs}.")
        left = [path for path in left if path not in found]
    if left:
        raise JaxfootError(f"{left[0]} is one file too many. For one match, give {feed.needs}.")
    return arguments
