"""The folder that `jaxfoot runs cluster` writes, which never costs a user a file.

A list of checksums records what was written. Only files that still match it are replaced.
"""

import hashlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from jaxfoot.errors import JaxfootError
from jaxfoot.files import PathLike, atomic, check_place, hold_folder, scratch_folder, write_table
from jaxfoot.report import run_figures, type_figures
from jaxfoot.report.pitch import save_figure
from jaxfoot.runs.collection import Runs
from jaxfoot.runs.profiles import KEYS, profile
from jaxfoot.runs.store import RUNS_FILE, save_runs
from jaxfoot.runs.vocabulary import VOCABULARY_FILE, Vocabulary
from jaxfoot.tracking.match import Match

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CHECKSUMS = ".jaxfoot-runs.json"
FIGURES = ("centres", "type", "positions", "player", "distributions", "track", "alignment")
FILES = (
    VOCABULARY_FILE,
    RUNS_FILE,
    "runs.csv",
    "types.csv",
    *(f"{by}-profiles.csv" for by in KEYS),
    *(f"{figure}.png" for figure in FIGURES),
)


def check_folder(folder: PathLike, overwrite: bool = False) -> None:
    """Refuse a folder in which writing would replace anything but our own unchanged files."""
    folder = Path(folder)
    if os.path.isfile(folder):
        raise JaxfootError(f"Cannot write into {folder}: it is a file. Give a folder.")
    for name in (CHECKSUMS, *FILES):
        check_place(folder / name)
    ours = _unchanged(folder)
    foreign = [name for name in FILES if os.path.exists(folder / name) and name not in ours]
    if foreign and not overwrite:
        raise JaxfootError(
            f"{folder} holds {', '.join(foreign)}, which this command did not write or which "
            "changed since. Choose another folder, or replace that with `overwrite=True`."
        )


def write_folder(
    folder: PathLike,
    runs: Runs,
    vocabulary: Vocabulary,
    match: Match | None = None,
    figures: bool = True,
    overwrite: bool = False,
) -> None:
    """Write the vocabulary, the labelled runs, their profiles and the figures.

    `runs` need no labels yet. `match` is one of their matches, for the figures that show tracks.
    """
    check_folder(folder := Path(folder), overwrite)
    labelled = vocabulary.label(runs)
    with hold_folder(folder), scratch_folder(folder) as scratch:
        _write_tables(scratch, labelled, vocabulary)
        for title, figure in _figures(runs, labelled, vocabulary, match) if figures else ():
            save_figure(figure, scratch / f"{title}.png", dpi=110)
        check_folder(folder, overwrite)
        old, new = _unchanged(folder), {path.name: _checksum(path) for path in scratch.iterdir()}
        # With both on the list, a kill between two files leaves every one of them known as ours.
        _record(folder, {f"previous {name}": value for name, value in old.items()} | new)
        for stale in old.keys() - new.keys():
            (folder / stale).unlink()
        for name in new:
            with atomic(folder / name) as staged:
                shutil.move(scratch / name, staged)
        _record(folder, new)


def _unchanged(folder: Path) -> dict[str, str]:
    """The checksum of each file that is still as this command wrote it."""
    try:
        listed = msgspec.json.decode((folder / CHECKSUMS).read_bytes(), type=dict[str, str])
    except (OSError, msgspec.DecodeError):
        return {}
    found = {name: _checksum(folder / name) for name in FILES}
    return {name: value for name, value in found.items() if value in listed.values()}


def _record(folder: Path, checksums: dict[str, str]) -> None:
    with atomic(folder / CHECKSUMS) as scratch:
        scratch.write_bytes(msgspec.json.encode(checksums))


def _write_tables(folder: Path, labelled: Runs, vocabulary: Vocabulary) -> None:
    vocabulary.save(folder / VOCABULARY_FILE)
    save_runs(labelled, folder / RUNS_FILE)
    save_runs(labelled, folder / "runs.csv")
    write_table(vocabulary.to_frame(), folder / "types.csv")
    for by in ("player", "position", "team"):
        write_table(profile(labelled, by), folder / f"{by}-profiles.csv")


def _figures(
    runs: Runs, labelled: Runs, vocabulary: Vocabulary, match: Match | None
) -> Iterator[tuple[str, "Figure"]]:
    yield "centres", type_figures.centres(vocabulary)
    if not len(labelled):
        return
    yield "type", type_figures.one_type(labelled, vocabulary, labelled.table["type"].min())
    yield "positions", type_figures.typical_runs(labelled, vocabulary)
    totals = profile(labelled).groupby(KEYS["player"]).runs.sum()
    if len(totals):
        team, player = totals.idxmax()
        yield "player", type_figures.top_five(labelled, vocabulary, player, team)
    if match is None:
        return
    yield "distributions", run_figures.distributions(match, runs.rules)
    own = labelled.table[labelled.table["match"] == match.name]
    if len(own):
        # A long run from the right, with the team in view, shows every step of the alignment.
        example = own.sort_values(["side", "teammates", "distance"]).run.iloc[-1]
        yield "track", run_figures.marked_track(match, runs, example)
        yield "alignment", run_figures.alignment_steps(match, runs, example)


def _checksum(path: Path) -> str:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError:
        return ""
