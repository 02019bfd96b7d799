"""A match as the tracking table: one row for each object seen in each frame."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from jaxfoot.files.parquet import PANDAS_ATTRS
from jaxfoot.tracking.facts import metadata_of
from jaxfoot.tracking.fields import TEAMS, MatchFields

if TYPE_CHECKING:
    import pandas as pd


def to_table(match: MatchFields, standalone: bool = False) -> pa.Table:
    """The tracking table, with each frame's players followed by its ball.

    A `standalone` table is for a format with no metadata, and says the same in its columns.
    """
    xy = np.concatenate([match.positions, match.ball[:, None]], axis=1).astype(np.float32)
    seen = ~np.isnan(xy[..., 0])
    counts = seen.sum(axis=1)
    who = np.broadcast_to(np.arange(seen.shape[1], dtype=np.int16), seen.shape)[seen]
    players = match.players

    def each_player(values: Sequence[str | None], ball: str | None = None) -> pa.Array:
        return _text([*values, ball], who)

    columns = {
        "period": np.repeat(match.period.astype(np.int32), counts),
        "time": np.repeat(match.time, counts),
        "team": each_player([TEAMS[player.team] for player in players], "ball"),
        "player": each_player([player.id for player in players], "ball"),
        "x": xy[..., 0][seen],
        "y": xy[..., 1][seen],
        "goalkeeper": np.pad(match.goalkeeper, ((0, 0), (0, 1)))[seen],
        "position": each_player([player.position for player in players]),
        "possession": _text([None, *TEAMS], np.repeat(match.possession + 1, counts)),
        "in_play": np.repeat(match.in_play, counts),
    }
    if any(player.name for player in players):
        columns["name"] = each_player([player.name for player in players])
    if match.frame is not None:
        numbers = np.repeat(match.frame, counts)
        columns["frame"] = pa.array(numbers, mask=numbers == -1)
    if match.filled is not None:
        columns["filled"] = np.roll(match.filled, -1, axis=1)[seen]
        if match.radius is not None:
            columns["radius"] = np.roll(match.radius, -1, axis=1)[seen].astype(np.float32)
    if not standalone:
        return pa.table(columns, metadata=metadata_of(match))
    if any(player.number is not None for player in players):
        columns["number"] = each_player([_digits(player.number) for player in players])
    if tuple(match.team_names) != TEAMS:
        columns["team_name"] = each_player([match.team_names[player.team] for player in players])
    if "direction" not in match.inferred:
        right = [period for period, way in match.home_direction.items() if way > 0]
        ways = np.isin(columns["period"], right).astype(np.int8)
        columns["home_attacks"] = _text(["left", "right"], ways)
    if "pitch" not in match.inferred:
        columns["pitch_length"] = np.full(len(who), match.pitch.length)
        columns["pitch_width"] = np.full(len(who), match.pitch.width)
    names = [f"inferred_{name}" if name in match.inferred else name for name in columns]
    return pa.table(columns).rename_columns(names)


def to_frame(match: MatchFields, standalone: bool = False) -> "pd.DataFrame":
    """The table as pandas would read it from Parquet, with the metadata in its `attrs`."""
    table = to_table(match, standalone)
    plain = [(f.name, getattr(f.type, "value_type", f.type)) for f in table.schema]
    frame = table.cast(pa.schema(plain)).to_pandas()
    if not standalone:
        frame.attrs = json.loads(table.schema.metadata[PANDAS_ATTRS])
    return frame


def _text(values: Sequence[str | None], index: np.ndarray) -> pa.Array:
    return pa.array(values, pa.string()).dictionary_encode().take(index)


def _digits(number: int | None) -> str | None:
    return None if number is None else str(number)
