"""The way in: a path, a DataFrame or a kloppy dataset becomes a Match."""

import csv
import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from jaxfoot.errors import JaxfootError
from jaxfoot.files import PathLike
from jaxfoot.tracking.facts import Facts, fingerprint, stored_facts
from jaxfoot.tracking.infer.settle import settle_direction, settle_goalkeepers, settle_play
from jaxfoot.tracking.io.assemble import assemble
from jaxfoot.tracking.io.conventions import Conventions, NeedsOptions
from jaxfoot.tracking.io.coordinates import remove_strays, to_metres
from jaxfoot.tracking.io.from_kloppy import from_kloppy
from jaxfoot.tracking.io.from_table import from_table
from jaxfoot.tracking.io.table_files import load_file, load_frame
from jaxfoot.tracking.match import Match
from jaxfoot.tracking.sightings import UNKNOWN, Sightings


def read(source: Any, *, name: str | None = None, **options: Any) -> Match:
    """Read a match from a CSV or Parquet file, a DataFrame or a kloppy dataset.

    The options are the fields of `Conventions`: units, origin, pitch, frame_rate, home,
    home_players, encoding and direction. A Match is passed through.

    >>> read("export.csv", units="cm", origin="bottom-left", home="Ajax")  # doctest: +SKIP
    """
    conventions = Conventions(**options)
    if isinstance(source, Match):
        if conventions != Conventions():
            raise JaxfootError("This Match is already read. Give the options with its file.")
        return replace(source, name=name) if name else source
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        with explained([path], options):
            table = load_file(path, conventions.encoding)
            return _from_table(table, name or match_name(path), conventions)
    with explained([], options):
        if hasattr(source, "dataset_type"):
            seen = from_kloppy(source, conventions)
            return complete(seen, name or str(source.metadata.game_id or "match"), conventions)
        if hasattr(source, "iloc") and hasattr(source, "columns"):
            return _from_table(load_frame(source), name or "match", conventions)
    raise JaxfootError(
        f"Cannot read a {type(source).__name__}. "
        "Give a path, a pandas DataFrame or a kloppy dataset."
    )


def match_name(path: PathLike) -> str:
    """A file's name without its extensions: `final.csv.gz` holds the match `final`."""
    path = Path(path)
    return Path(path.stem).stem if path.suffix in (".gz", ".bz2", ".zst") else path.stem


def complete(seen: Sightings, name: str, conventions: Conventions) -> Match:
    """Check the sightings, and infer what they leave out."""
    seen.pitch = conventions.given_pitch or seen.pitch
    match = remove_strays(to_metres(assemble(seen, name), conventions))
    anyone = ~np.isnan(match.positions[..., 0]).all(axis=1)
    if not anyone.any():
        raise JaxfootError("Nobody in it is on the pitch. Check its units and origin.")
    anyone |= ~np.isnan(match.ball[:, 0])
    if not anyone.all():
        match, seen.in_play = match.take(anyone), seen.in_play[anyone]
    if seen.keeper is None:
        listed = [
            (player.position or "").lower() in ("gk", "goalkeeper") for player in match.players
        ]
        match = replace(match, goalkeeper=~np.isnan(match.positions[..., 0]) & np.array([listed]))
    match = settle_direction(match, conventions.home_direction)
    return settle_play(settle_goalkeepers(match), seen)


@contextmanager
def explained(paths: Sequence[Path], options: dict[str, Any]) -> Iterator[None]:
    """Turn whatever goes wrong into one message that names the input and the way out."""
    subject = f"Cannot read {', '.join(map(str, paths[:3])) or 'the data'}"
    try:
        yield
    except NeedsOptions as error:
        raise JaxfootError(
            f"{subject}. {error} {_remedy(paths, options | error.options)}"
        ) from None
    except JaxfootError as error:
        raise JaxfootError(f"{subject}. {error}") from error.__cause__
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise JaxfootError(f"{subject}: {error.strerror}. Check the path.") from error
    except (OSError, EOFError, UnicodeError, csv.Error, pa.ArrowException) as error:
        detail = "".join(filter(str.isprintable, str(error)[:200])).rstrip(".")
        raise JaxfootError(
            f"{subject}. It is damaged or not a table ({detail}). Mend it, or export it again."
        ) from error


def _remedy(paths: Sequence[Path], options: dict[str, Any]) -> str:
    defaults = {field.name: field.default for field in fields(Conventions)}
    given = {key: value for key, value in options.items() if value != defaults.get(key)}
    if not paths:
        return f"Try read(..., {', '.join(f'{k}={v!r}' for k, v in given.items())})."
    if "pitch" in given:
        given["pitch"] = "{:g}x{:g}".format(*given["pitch"])
    output = paths[0].with_name(f"{match_name(paths[0])}-imported.parquet")
    words = [word for k, v in given.items() for word in (f"--{k.replace('_', '-')}", str(v))]
    command = shlex.join(["jaxfoot", "import", *map(str, paths), *words, "-o", str(output)])
    return f"Check the options in this line, and run it:\n  {command}"


def _from_table(table: pa.Table, name: str, conventions: Conventions) -> Match:
    seen, facts = from_table(table, conventions), stored_facts(table.schema.metadata)
    if facts is None:
        return complete(seen, name, conventions)
    known = {(player.team, player.id): index for index, player in enumerate(facts.players)}
    columns = [known.get((player.team, player.id)) for player in seen.players]
    seen.pitch = None if "pitch" in facts.inferred else facts.pitch
    seen.team_names = facts.team_names
    stored = {"goalkeeper", "possession", "in_play"} <= set(table.column_names)
    if None in columns or not stored or (seen.in_play == UNKNOWN).any():
        # Its rows have been edited beyond what the metadata describes.
        seen.players = [
            player if index is None else facts.players[index]
            for player, index in zip(seen.players, columns, strict=True)
        ]
        match = complete(seen, name, conventions)
        return replace(match, inferred=match.inferred | set(facts.inferred))
    if columns != list(range(len(facts.players))):
        seen.who = np.array([*columns, -1], np.int32).take(seen.who)
    seen.players, seen.pitch = list(facts.players), conventions.given_pitch or facts.pitch
    match = to_metres(assemble(seen, name, keep_players=True), conventions)
    return _restore(match, facts, conventions)


def _restore(match: Match, facts: Facts, conventions: Conventions) -> Match:
    """Give a stored match back what it remembered."""
    match = replace(
        match,
        inferred=frozenset(facts.inferred) - ({"pitch"} if conventions.pitch else set()),
        dropped=facts.dropped | match.dropped,
        notes=facts.notes,
    )
    if fingerprint(match) == facts.fingerprint:
        return settle_direction(match, facts.home_direction | conventions.home_direction)
    return settle_direction(match, conventions.home_direction)
