"""Runs on disk. Parquet holds everything and can be loaded again; CSV holds the table alone."""

import json
import os
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from jaxfoot.errors import JaxfootError, require_version
from jaxfoot.files import PathLike, atomic, write_table
from jaxfoot.runs.collection import Runs
from jaxfoot.runs.paths import Paths
from jaxfoot.runs.rules import RunRules

VERSION = 1
KEY = "jaxfoot.runs"
RUNS_FILE = "runs.parquet"
"""Its name in a folder that `jaxfoot runs cluster` wrote."""
PATH_COLUMNS = ["path_x", "path_y"]
_NEEDED = """run match period start end team team_name player player_name position off_ball name
distance peak_speed direction side centroid_x centroid_y teammates frame_rate path_x path_y"""


class _Facts(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    version: int
    rules: RunRules
    labelled_by: int | None
    players: dict[str, list[Any]]
    periods: dict[str, list[Any]]


def save_runs(runs: Runs, path: PathLike) -> None:
    """Write runs as CSV or Parquet, by the extension."""
    if Path(path).suffix.lower() != ".parquet":
        return write_table(runs.table, path)
    table = pa.Table.from_pandas(runs.table, preserve_index=False)
    offsets = np.append(0, np.cumsum(runs.paths.lengths))
    for column, values in zip(PATH_COLUMNS, runs.paths.points.T, strict=True):
        table = table.append_column(column, pa.LargeListArray.from_arrays(offsets, values))
    players, periods = runs.players.to_dict("list"), runs.periods.to_dict("list")
    facts = _Facts(VERSION, runs.rules, runs.labelled_by, players, periods)
    encoded = msgspec.json.encode(facts).decode()
    # pandas keeps the second key in `DataFrame.attrs`, so runs filtered there can be read again.
    metadata = {**table.schema.metadata, KEY: encoded, "PANDAS_ATTRS": json.dumps({KEY: encoded})}
    with atomic(path) as scratch:
        pq.write_table(
            table.replace_schema_metadata(metadata),
            scratch,
            compression="zstd",
            use_dictionary=list(runs.table.columns),
        )


def holds_runs(path: PathLike) -> bool:
    """Whether this is saved runs, or a folder of them, and not a match."""
    try:
        if Path(path).suffix.lower() == ".csv":
            with open(path, "rb") as file:
                return b"peak_speed" in file.readline(4096)
        return "peak_speed" in pq.read_schema(_file(path)).names
    except (OSError, pa.ArrowException):
        return False


def load_runs(path: PathLike) -> Runs:
    """Read runs saved as Parquet, or those in a folder that `jaxfoot runs cluster` wrote."""
    if Path(path).suffix.lower() == ".csv":
        raise JaxfootError(f"{path} lacks the runs' paths, as any CSV does. Give their .parquet.")
    try:
        table = pq.ParquetFile(_file(path)).read()
        encoded = _encoded_facts(table.schema.metadata or {})
        require_version(str(path), json.loads(encoded).get("version"), VERSION)
        facts = msgspec.json.decode(encoded, type=_Facts)
        if missing := [name for name in _NEEDED.split() if name not in table.column_names]:
            raise ValueError(f"it has lost the columns {', '.join(missing)}")
        x, y = (table[column].combine_chunks() for column in PATH_COLUMNS)
    except JaxfootError:
        raise
    except (OSError, pa.ArrowException, ValueError, TypeError, msgspec.DecodeError) as error:
        raise JaxfootError(
            f"Cannot read runs from {path} ({error}). Give a .parquet file or a folder as "
            "`jaxfoot runs` wrote it."
        ) from error
    points = np.column_stack([x.flatten().to_numpy(), y.flatten().to_numpy()])
    paths = Paths(points, x.value_lengths().to_numpy().astype(int))
    players, periods = pd.DataFrame(facts.players), pd.DataFrame(facts.periods)
    rows = table.drop_columns(PATH_COLUMNS).to_pandas().reset_index(drop=True)
    rows.attrs = {}
    return Runs(rows, paths, players, periods, facts.rules, facts.labelled_by)


def _encoded_facts(metadata: dict[bytes, bytes]) -> bytes | str:
    encoded = metadata.get(KEY.encode()) or json.loads(metadata.get(b"PANDAS_ATTRS", "{}")).get(KEY)
    if not encoded:
        raise ValueError("whatever saved it dropped jaxfoot's metadata")
    return encoded


def _file(path: PathLike) -> Path:
    return Path(path, RUNS_FILE) if os.path.isdir(path) else Path(path)
