"""Runs on disk. Parquet holds everything and can be loaded again; CSV holds the table alone."""

import os
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from jaxfoot.errors import JaxfootError
from jaxfoot.files import PathLike, claim, kinds, write_table
from jaxfoot.files.parquet import decode_facts, encode_facts, read_parquet, write_parquet
from jaxfoot.runs.collection import Runs
from jaxfoot.runs.paths import Paths
from jaxfoot.runs.rules import stored_rules

VERSION = 2
KEY = "jaxfoot.runs"
RUNS_FILE = "runs.parquet"
"""Its name in a folder that `jaxfoot runs cluster` wrote."""
PATH_COLUMNS = ["path_x", "path_y"]
_NEEDED = """run match period start end team team_name player player_name position off_ball name
distance peak_speed direction side centroid_x centroid_y teammates frame_rate path_x path_y"""


class _Facts(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    version: int
    rules: dict[str, Any]
    labelled_by: int | None
    players: dict[str, list[Any]]
    periods: dict[str, list[Any]]


def save_runs(runs: Runs, path: PathLike, *, overwrite: bool = False) -> None:
    """Write runs as CSV or Parquet, by the extension.

    Args:
        runs: The runs.
        path: A `.parquet` file, which `load_runs` reads, or a `.csv` for the table alone.
        overwrite: Whether to replace a file other than runs that jaxfoot saved.

    >>> save_runs(jaxfoot.runs.detect(match, value=False), "runs.parquet")
    >>> load_runs("runs.parquet").rules.start_speed
    5.0
    """
    output = claim(path, kinds.RUNS, overwrite=overwrite)
    if output.path.suffix.lower() != ".parquet":
        return write_table(runs.table, output)
    table = pa.Table.from_pandas(runs.table, preserve_index=False)
    offsets = np.append(0, np.cumsum(runs.paths.lengths))
    for column, values in zip(PATH_COLUMNS, runs.paths.points.T, strict=True):
        table = table.append_column(column, pa.LargeListArray.from_arrays(offsets, values))
    players, periods = runs.players.to_dict("list"), runs.periods.to_dict("list")
    facts = _Facts(VERSION, msgspec.to_builtins(runs.rules), runs.labelled_by, players, periods)
    metadata = table.schema.metadata | encode_facts(KEY, facts)
    write_parquet(table.replace_schema_metadata(metadata), output)


def holds_runs(path: PathLike) -> bool:
    """Whether this is saved runs, or a folder of them, and not a match."""
    try:
        if Path(path).suffix.lower() == ".csv":
            with open(path, "rb") as file:
                return b"peak_speed" in file.readline(4096)
        return "peak_speed" in pq.read_schema(_file(path)).names
    except (OSError, ValueError, pa.ArrowException):
        return False


def load_runs(path: PathLike) -> Runs:
    """Read what `save_runs` wrote.

    Args:
        path: A `.parquet` file of runs, or a folder that `jaxfoot runs cluster` wrote.
    """
    if Path(path).suffix.lower() == ".csv":
        raise JaxfootError(f"{path} lacks the runs' paths, as any CSV does. Give their .parquet.")
    try:
        return _from_table(read_parquet(_file(path)))
    except JaxfootError as error:
        raise JaxfootError(f"Cannot read runs from {path}. {error}") from error
    except (OSError, pa.ArrowException, ValueError, TypeError, LookupError) as error:
        detail = "".join(filter(str.isprintable, str(error)[:200])).rstrip(".")
        raise JaxfootError(
            f"Cannot read runs from {path} ({detail}). Give a .parquet file or a folder as "
            "`jaxfoot runs` wrote it."
        ) from error


def _from_table(table: pa.Table) -> Runs:
    facts = decode_facts(table.schema.metadata, KEY, _Facts, VERSION, "The file")
    if facts is None:
        raise ValueError("whatever saved it dropped jaxfoot's metadata")
    if missing := [name for name in _NEEDED.split() if name not in table.column_names]:
        raise ValueError(f"it has lost the columns {', '.join(missing)}")
    # pandas gives the paths no type at all if no run is left.
    x, y = (table[column].combine_chunks() for column in PATH_COLUMNS)
    x, y = (pa.array([], pa.list_(pa.float32())) if not len(table) else each for each in (x, y))
    if not all(hasattr(each, "value_lengths") and not each.null_count for each in (x, y)):
        raise ValueError("its paths are not lists of numbers")
    points = np.column_stack([x.flatten().to_numpy(), y.flatten().to_numpy()])
    paths = Paths(points, x.value_lengths().to_numpy().astype(int))
    players, periods = pd.DataFrame(facts.players), pd.DataFrame(facts.periods)
    rows = table.drop_columns(PATH_COLUMNS).to_pandas().reset_index(drop=True)
    rows.attrs = {}
    if facts.version == 1:
        players = _upgraded(players, periods)
    players = players.astype({"number": "Int64", "minutes_in_possession": float})
    return Runs(rows, paths, players, periods, stored_rules(facts.rules), facts.labelled_by)


def _upgraded(players: pd.DataFrame, periods: pd.DataFrame) -> pd.DataFrame:
    """Version 1 kept no time in view: its teams played for the whole of each period."""
    played = (periods["end"] - periods["start"]).groupby(periods["match"]).sum() / 60
    total = players.groupby(["match", "team"])["minutes"].transform("sum")
    share = players["match"].map(played) / total
    return players.assign(number=None, minutes_in_possession=None, team_share=share)


def _file(path: PathLike) -> Path:
    return Path(path, RUNS_FILE) if os.path.isdir(path) else Path(path)
