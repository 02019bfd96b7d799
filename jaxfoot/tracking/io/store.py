"""The stored match: the tracking table as Parquet, with what it cannot hold in its metadata."""

import json
import zlib
from dataclasses import replace
from typing import TYPE_CHECKING

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from jaxfoot.errors import JaxfootError, require_version
from jaxfoot.files import PathLike, atomic, check_output
from jaxfoot.tracking import limits
from jaxfoot.tracking.io.conventions import is_pitch_size
from jaxfoot.tracking.match import AWAY, HOME, TEAMS, Match, Pitch, Player

if TYPE_CHECKING:
    import pandas as pd

VERSION = 1
KEY = "jaxfoot"


class Facts(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The metadata of a stored match."""

    version: int
    pitch: Pitch
    team_names: tuple[str, str]
    players: tuple[Player, ...]
    home_direction: dict[int, int]
    inferred: tuple[str, ...]
    dropped: dict[str, int]
    notes: tuple[str, ...]
    fingerprint: int
    """Metadata outlives edits to the rows, so `home_direction` holds only while this does."""

    def __post_init__(self) -> None:
        sound = (
            is_pitch_size(self.pitch.length, self.pitch.width)
            and len(self.players) <= limits.IDENTITIES
            and {player.team for player in self.players} <= {HOME, AWAY}
            and set(self.home_direction.values()) <= {1, -1}
        )
        if not sound:
            raise ValueError("impossible pitch, players or direction")


def write(match: Match, path: PathLike) -> None:
    """Store a match as Parquet, which `read` gives back unchanged and any other tool can open."""
    check_output(path, (".parquet",))
    table = to_table(match)
    # Without Arrow's schema, other tools see plain text columns and not categories.
    with (
        atomic(path) as scratch,
        pq.ParquetWriter(
            scratch,
            table.schema,
            compression="zstd",
            use_dictionary=[name for name in table.column_names if name not in ("x", "y")],
            use_byte_stream_split=["x", "y"],
            store_schema=False,
        ) as writer,
    ):
        # One row group comes back as one array for each column, with nothing to join.
        writer.write_table(table, row_group_size=2**24)
        writer.add_key_value_metadata(table.schema.metadata)


def to_frame(match: Match) -> "pd.DataFrame":
    """The stored table as pandas would read it, with the metadata in its `attrs`."""
    table = to_table(match)
    plain = [(f.name, getattr(f.type, "value_type", f.type)) for f in table.schema]
    frame = table.cast(pa.schema(plain)).to_pandas()
    frame.attrs[KEY] = table.schema.metadata[KEY.encode()].decode()
    return frame


def to_table(match: Match) -> pa.Table:
    """The tracking table, with each frame's players followed by its ball."""
    xy = np.concatenate([match.positions, match.ball[:, None]], axis=1).astype(np.float32)
    seen = ~np.isnan(xy[..., 0])
    counts = seen.sum(axis=1)
    who = np.broadcast_to(np.arange(seen.shape[1], dtype=np.int16), seen.shape)[seen]
    players = match.players

    def text(values: list[str | None], index: np.ndarray) -> pa.Array:
        return pa.array(values, pa.string()).dictionary_encode().take(index)

    columns = {
        "period": np.repeat(match.period.astype(np.int32), counts),
        "time": np.repeat(match.time, counts),
        "team": text([*(TEAMS[player.team] for player in players), "ball"], who),
        "player": text([*(player.id for player in players), "ball"], who),
        "x": xy[..., 0][seen],
        "y": xy[..., 1][seen],
        "goalkeeper": np.pad(match.goalkeeper, ((0, 0), (0, 1)))[seen],
        "position": text([*(player.position for player in players), None], who),
        "possession": text([None, *TEAMS], np.repeat(match.possession + 1, counts)),
        "in_play": np.repeat(match.in_play, counts),
    }
    if match.frame is not None:
        numbers = np.repeat(match.frame, counts)
        columns["frame"] = pa.array(numbers, mask=numbers == -1)
    if match.filled is not None:
        columns["filled"] = np.roll(match.filled, -1, axis=1)[seen]
    facts = Facts(
        version=VERSION,
        pitch=Pitch(float(match.pitch.length), float(match.pitch.width)),
        team_names=match.team_names,
        players=tuple(replace(player, team=int(player.team)) for player in players),
        home_direction={int(period): int(way) for period, way in match.home_direction.items()},
        inferred=tuple(sorted(match.inferred)),
        dropped=match.dropped,
        notes=match.notes,
        fingerprint=fingerprint(match),
    )
    encoded = msgspec.json.encode(facts).decode()
    # pandas keeps the second key in `DataFrame.attrs`, and writes it out again.
    return pa.table(columns, metadata={KEY: encoded, "PANDAS_ATTRS": json.dumps({KEY: encoded})})


def stored_facts(metadata: dict[bytes, bytes] | None) -> Facts | None:
    """The metadata that `write` left in a table, if any."""
    metadata = metadata or {}
    try:
        attributes = json.loads(metadata.get(b"PANDAS_ATTRS", "{}"))
        encoded = metadata.get(KEY.encode()) or attributes.get(KEY)
        if encoded is None:
            return None
        require_version("The stored match", json.loads(encoded).get("version"), VERSION)
        return msgspec.json.decode(encoded, type=Facts)
    except (
        json.JSONDecodeError,
        UnicodeError,
        msgspec.DecodeError,
        AttributeError,
        TypeError,
    ) as error:
        raise JaxfootError(f"Its metadata is damaged ({error}). Import it again.") from error


def fingerprint(match: Match) -> int:
    """A checksum of a sample of the positions, whatever the order of the players."""
    sample = match.positions[:: max(1, len(match.time) // 500), :, 0].astype(np.float32)
    return zlib.crc32(np.sort(sample[~np.isnan(sample)] + np.float32(0)).tobytes())
