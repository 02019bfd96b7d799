"""The folder that `jaxfoot runs cluster` writes, which never costs a user a file.

A list of checksums records what was written. Only files that still match it are replaced.
"""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import msgspec

from jaxfoot.errors import JaxfootError
from jaxfoot.files import PathLike, check_place, write_table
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


def check_folder(folder: PathLike) -> None:
    """Refuse a folder in which writing would replace anything but our own unchanged files."""
    folder = Path(folder)
    if os.path.isfile(folder):
        raise JaxfootError(f"Cannot write into {folder}: it is a file. Give a folder.")
    check_place(folder / CHECKSUMS)
    try:
        written = msgspec.json.decode((folder / CHECKSUMS).read_bytes(), type=dict[str, str])
    except (OSError, msgspec.DecodeError):
        written = {}
    present = [folder / name for name in FILES if os.path.lexists(folder / name)]
    foreign = [path.name for path in present if _checksum(path) != written.get(path.name, "")]
    if foreign:
        raise JaxfootError(
            f"{folder} holds {', '.join(foreign)}, which this command did not write or which "
            "changed since. Choose another folder, or move that out of the way."
        )


def write_folder(
    folder: PathLike,
    runs: Runs,
    vocabulary: Vocabulary,
    match: Match | None = None,
    figures: bool = True,
) -> None:
    """Write the vocabulary, the labelled runs, their profiles and the figures.

    `runs` need no labels yet. `match` is one of their matches, for the figures that show tracks.
    """
    folder, labelled = Path(folder), vocabulary.label(runs)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".partial-") as name:
            scratch = Path(name)
            _write_tables(scratch, labelled, vocabulary)
            for title, figure in _figures(runs, labelled, vocabulary, match) if figures else ():
                save_figure(figure, scratch / f"{title}.png", dpi=110)
            written = {path.name: _checksum(path) for path in scratch.iterdir()}
            (scratch / CHECKSUMS).write_bytes(msgspec.json.encode(written))
            check_folder(folder)
            for stale in set(FILES) - set(written):
                (folder / stale).unlink(missing_ok=True)
            for file in (*written, CHECKSUMS):
                os.replace(scratch / file, folder / file)
    except OSError as error:
        raise JaxfootError(f"Cannot write into {folder}: {error.strerror or error}.") from error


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


def _checksum(path: Path) -> str | None:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError:
        return None
