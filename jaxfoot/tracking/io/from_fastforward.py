"""A fast-forward-football dataset as sightings. The package itself is never imported."""

from typing import Protocol, TypeGuard, runtime_checkable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from jaxtyping import Float, Int

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.io.conventions import Conventions
from jaxfoot.tracking.io.identities import is_anonymous
from jaxfoot.tracking.io.vendors.cleaning import clean, mark_unflagged
from jaxfoot.tracking.io.vendors.line_ups import SIDES
from jaxfoot.tracking.io.vendors.recording import OFFICIALS, Recording
from jaxfoot.tracking.match import AWAY, HOME, TEAMS, Pitch, Player
from jaxfoot.tracking.sightings import BALL, LOOSE, UNKNOWN, Sightings, is_missing_ball

_CENTRED = "cdf gradientsports hawkeye pff secondspectrum signality skillcorner sportec:tracking"
_SYSTEMS: dict[str, tuple[float | None, float | None, bool, int]] = {
    **dict.fromkeys(_CENTRED.split(), (1, None, True, 1)),
    "tracab": (0.01, None, True, 1),
    "kloppy": (None, 1, False, -1),
    "opta": (None, 100, False, 1),
    "respovision": (1, None, False, 1),
    "sportec:event": (1, None, False, 1),
    "sportvu": (1, None, False, -1),
    "statsperform": (1, None, False, -1),
}
"""Metres in a unit, or else units in a side; whether (0, 0) is the centre; and y's sign."""
_TABLES = ("tracking", "metadata", "teams", "players", "periods")


@runtime_checkable
class FastForwardDataset(Protocol):
    """What the `load_tracking` functions of fast-forward-football return: Polars or Arrow."""

    @property
    def tracking(self) -> object: ...
    @property
    def metadata(self) -> object: ...
    @property
    def teams(self) -> object: ...
    @property
    def players(self) -> object: ...
    @property
    def periods(self) -> object: ...


def is_fastforward(source: object) -> TypeGuard[FastForwardDataset]:
    """Whether this has the tables of a fast-forward-football dataset."""
    return not hasattr(source, "columns") and all(hasattr(source, name) for name in _TABLES)


def from_fastforward(dataset: FastForwardDataset, conventions: Conventions) -> Sightings:
    """Read a dataset in any of the package's layouts and coordinate systems."""
    tracking, metadata, teams, players, periods = (
        _arrow(getattr(dataset, name)) for name in _TABLES
    )
    if len(metadata) != 1:
        raise JaxfootError("This dataset does not hold exactly one match. Load each by itself.")
    facts = metadata.to_pylist()[0]
    if not facts["orientation"].endswith(("home_away", "away_home")):
        raise JaxfootError(
            "This dataset turns the pitch whenever possession changes. "
            "Load it with fast-forward's default orientation."
        )
    sides = {team["team_id"]: SIDES.get(team["ground"], UNKNOWN) for team in teams.to_pylist()}
    sides["officials"] = UNKNOWN  # It lists them as a second home team.
    roster = Recording()
    roster.set_pitch(*(round(facts[f"pitch_{size}"] or 0, 4) for size in ("length", "width")))
    for row in players.to_pylist():
        player = _player(row, sides.get(row["team_id"], UNKNOWN))
        who = roster.enlist((player.team, player.id), player)
        if player.team != UNKNOWN:
            # TRACAB's rows name a player by shirt, though its line-ups do not.
            roster.known.setdefault((player.team, f"{TEAMS[player.team]}_{player.number}"), who)
    seen = _sightings(tracking, roster, sides)
    seen.pitch = roster.pitch
    seen.team_names = facts.get("home_team") or "home", facts.get("away_team") or "away"
    officials = [index for index, player in enumerate(seen.players) if player.team == UNKNOWN]
    seen.drop(np.isnan(seen.x) | np.isnan(seen.y))
    seen.drop(np.isin(seen.who, officials), OFFICIALS)
    _to_metres(seen, facts["coordinate_system"], conventions)
    _mend(seen, facts, periods)
    return clean(seen)


def _arrow(frame: object) -> pa.Table:
    if hasattr(frame, "toArrow"):
        frame = frame.toArrow()  # Spark
    elif hasattr(frame, "collect"):
        frame = frame.collect()  # Lazy Polars
    return pa.table(frame)


def _player(row: dict, team: int) -> Player:
    id, position = str(row["player_id"]), row.get("position")
    position = None if position in ("UNK", "SUB") else position
    return Player(team, id, row.get("name"), position, is_anonymous(id), row.get("jersey_number"))


def _sightings(table: pa.Table, roster: Recording, sides: dict[str, int]) -> Sightings:
    period, frame = (_numbers(table, name) for name in ("period_id", "frame_id"))
    # Spark's timestamps are plain milliseconds.
    time = _numbers(table, "timestamp") / 1000
    fresh = np.r_[True, (np.diff(period) != 0) | (np.diff(frame) != 0) | (np.diff(time) != 0)]
    fresh = fresh[: len(table)]
    first, stamp = np.flatnonzero(fresh), (np.cumsum(fresh) - 1).astype(np.int32)
    # Each group is the prefix of its columns, the rows that it takes, and who they are.
    groups: list[tuple[str, slice | np.ndarray, np.ndarray | int]] = []
    for prefix in (name[:-1] for name in table.column_names if name.endswith("_x")):
        if prefix == "ball_":
            groups.append((prefix, first, BALL))
        elif "player_id" not in table.column_names:
            groups.append((prefix, slice(None), _wide_player(roster, prefix[:-1])))
    if "player_id" in table.column_names:
        groups.append(("", slice(None), _long_players(table, roster, sides)))
    if not groups:
        raise JaxfootError("Its tracking table has no positions. Load the dataset again.")

    def gathered(name: str) -> Float[np.ndarray, " rows"]:
        return np.concatenate([_numbers(table, prefix + name)[rows] for prefix, rows, _ in groups])

    who = [np.broadcast_to(who, stamp[rows].shape) for _, rows, who in groups]
    seen = Sightings(
        period=np.nan_to_num(period[first], nan=-1).astype(np.int32),
        time=time[first],
        frame=np.nan_to_num(frame[first], nan=UNKNOWN).astype(np.int64),
        possession=_labels(table, "ball_owning_team_id", sides)[first],
        in_play=_labels(table, "ball_state", {"alive": 1, "dead": 0})[first],
        players=roster.players,
        stamp=np.concatenate([stamp[rows] for _, rows, _ in groups]),
        who=np.concatenate(who).astype(np.int32),
        x=gathered("x"),
        y=gathered("y"),
    )
    seen.x[(seen.who == BALL) & is_missing_ball(gathered("z"))] = np.nan
    for flag in {"is_detected", "is_visible"} & set(table.column_names):
        seen.filled = gathered(flag) == 0
    return seen


def _long_players(
    table: pa.Table, roster: Recording, sides: dict[str, int]
) -> Int[np.ndarray, " rows"]:
    (team, teams), (player, ids) = _codes(table, "team_id"), _codes(table, "player_id")
    pair = team.astype(np.int64) * len(ids) + player
    pairs, row_pair = np.unique(pair, return_inverse=True)
    who = []
    for team_id, id in ((teams[one // len(ids)], ids[one % len(ids)]) for one in pairs):
        key = sides.get(team_id, UNKNOWN), str(id)
        player_ = Player(*key, anonymous=is_anonymous(key[1]))
        who.append(BALL if team_id == "ball" else roster.enlist(key, player_))
    return np.array(who, np.int32)[row_pair]


def _wide_player(roster: Recording, id: str) -> int:
    """A wide table names no teams, so they come from the line-ups or from the identifier."""
    listed = [
        roster.known[key] for team in (HOME, AWAY, UNKNOWN) if (key := (team, id)) in roster.known
    ]
    team = next((side for side, name in enumerate(TEAMS) if id.startswith(f"{name}_")), None)
    team = UNKNOWN if id.startswith("official") else team
    if len(listed) > 1 or (not listed and team is None):
        raise JaxfootError(f"It does not say which team {id} is in. Load it in the long layout.")
    return listed[0] if listed else roster.enlist((team, id), Player(team or HOME, id))


def _numbers(table: pa.Table, name: str) -> Float[np.ndarray, " rows"]:
    """A column as floats, with durations in milliseconds and NaN for whatever is missing."""
    if name not in table.column_names:
        return np.full(len(table), np.nan)
    column = table[name]
    if pa.types.is_duration(column.type):
        return column.to_numpy() / np.timedelta64(1, "ms")
    return column.cast(pa.float64()).to_numpy()


def _codes(table: pa.Table, name: str) -> tuple[Int[np.ndarray, " rows"], list[str]]:
    column = table[name].cast(pa.large_string()).combine_chunks()
    encoded = pc.dictionary_encode(column, null_encoding="encode")
    return encoded.indices.to_numpy(), encoded.dictionary.to_pylist()


def _labels(table: pa.Table, name: str, meanings: dict[str, int]) -> Int[np.ndarray, " rows"]:
    if name not in table.column_names:
        return np.full(len(table), UNKNOWN, np.int8)
    codes, words = _codes(table, name)
    return np.array([meanings.get(word, UNKNOWN) for word in words], np.int8)[codes]


def _to_metres(seen: Sightings, system: str, conventions: Conventions) -> None:
    if system not in _SYSTEMS:
        raise JaxfootError(f"Its coordinates, {system}, are not known. Load it in cdf's.")
    metres, per_side, centred, y_sign = _SYSTEMS[system]
    declared = seen.pitch or Pitch()
    true = conventions.given_pitch or declared

    def converted(values: np.ndarray, size: float, true_size: float) -> np.ndarray:
        if per_side:
            return (values / per_side - 0.5) * true_size
        return values * metres - (0 if centred else size / 2)

    seen.x = converted(seen.x, declared.length, true.length)
    seen.y = converted(seen.y, declared.width, true.width) * y_sign


def _mend(seen: Sightings, facts: dict, periods: pa.Table) -> None:
    """Undo what the package does differently from the vendor's own files."""
    provider = facts["provider"]
    if not (seen.in_play == 0).any():
        seen.notes.append(
            "It has no dead-ball frames. fast-forward leaves them out, uncounted, unless it is "
            "loaded with only_alive=False."
        )
    if provider in ("skillcorner", "sportec") and seen.frame is not None:
        # Its clock starts at the first frame that it kept, not at the kick-off.
        for period in periods.to_pylist():
            frames = seen.period == period["period_id"]
            seen.time[frames] = (seen.frame[frames] - period["start_frame_id"]) / facts["fps"]
    # It puts a ball that the file lacks at the vendor's (0, 0), and Sportec's out of play.
    pitch = seen.pitch or Pitch()
    x, y = (pitch.length / 2, pitch.width / 2) if provider == "statsperform" else (0, 0)
    made_up = (seen.who == BALL) & (np.hypot(np.abs(seen.x) - x, np.abs(seen.y) - y) < 1e-4)
    if provider == "sportec":
        frames = seen.stamp[made_up]
        seen.in_play[frames[seen.possession[frames] == UNKNOWN]] = UNKNOWN
    seen.drop(made_up, "placeholders for an unseen ball")
    if provider == "skillcorner":
        seen.in_play[seen.in_play == 0] = LOOSE
    if seen.filled is None:
        mark_unflagged(seen, {"gradientsports": "pff"}.get(provider, provider), "fast-forward")
    elif provider == "skillcorner":
        seen.filled |= seen.who == BALL
        seen.notes.append(
            "fast-forward does not say when the camera saw the ball, so it is taken for an "
            'estimate throughout. jaxfoot.tracking.read_provider(files, "skillcorner") does.'
        )
