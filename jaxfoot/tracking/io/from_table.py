"""A long or a wide table as sightings."""

import re

import numpy as np
import pyarrow as pa
from jaxtyping import Float, Int

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.io import cells
from jaxfoot.tracking.io.conventions import Conventions, NeedsOptions
from jaxfoot.tracking.io.headers import parse_header
from jaxfoot.tracking.io.identities import is_anonymous
from jaxfoot.tracking.io.teams import OFFICIAL, THE_BALL, Teams, fixed_meaning
from jaxfoot.tracking.match import AWAY, HOME, NOBODY, Player
from jaxfoot.tracking.sightings import BALL, LOOSE, UNKNOWN, Sightings, is_missing_ball

Columns = dict[str, cells.Column]
_DROPPED = {-2: "rows of officials", -3: "rows with no team", -4: "rows with no player"}
_WHO: dict[int | None, int] = {THE_BALL: BALL, OFFICIAL: -2, NOBODY: -3}


def from_table(table: pa.Table, conventions: Conventions) -> Sightings:
    """Read a table that has a row for each object and frame, or a column pair for each object."""
    header = parse_header(table.column_names)
    columns = {name: table.column(index) for name, index in header.columns.items()}
    if header.pairs:
        for who, (x, y) in header.pairs.items():
            if x == y:
                raise JaxfootError(f"{who} has only one of its x and y columns. Add the other.")
        pairs = {who: (table.column(x), table.column(y)) for who, (x, y) in header.pairs.items()}
        seen = _from_wide(columns, pairs, conventions)
    else:
        seen = _from_long(columns, conventions)
    if "z" in columns:
        z = np.tile(cells.numbers(columns["z"], "z"), max(len(header.pairs), 1))
        seen.drop((seen.who == BALL) & is_missing_ball(z))
    if "in_play" in columns and header.names[header.columns["in_play"]] == "ball_state":
        # kloppy's export of SkillCorner calls the ball dead whenever nobody owns it.
        unowned = (seen.in_play == 0) & (seen.possession == UNKNOWN)
        if "possession" in columns and np.array_equal(unowned, seen.possession == UNKNOWN):
            seen.in_play = np.where(unowned, LOOSE, seen.in_play)
    if len(seen.who) and seen.who.min() < BALL:
        seen.drop(np.isnan(seen.x))
        for code, reason in _DROPPED.items():
            seen.drop(seen.who == code, reason)
    return seen


def _from_long(columns: Columns, conventions: Conventions) -> Sightings:
    team_codes, team_texts = cells.names(columns["team"])
    player_codes, ids = cells.names(columns["player"])
    if len(team_texts) > 100:
        raise JaxfootError("Its team column has over 100 values. Write home, away or ball.")
    # Work on the distinct pairs of team and player, of which there are few.
    pair = team_codes * np.int32(len(ids)) + player_codes
    example = np.full(len(team_texts) * len(ids), -1, np.int32)
    example[pair] = np.arange(len(pair), dtype=np.int32)
    found = {
        int(k): (team_texts[k // len(ids)], ids[k % len(ids)]) for k in np.flatnonzero(example >= 0)
    }
    # The ball and the officials may be named in the player column alone.
    roles = {id: role for id in ids if (role := fixed_meaning(id)) in (THE_BALL, OFFICIAL)}
    if any(fixed_meaning(team) == THE_BALL for team, _ in found.values()):
        # Then anyone else called Ball is a player.
        roles = {id: role for id, role in roles.items() if role == OFFICIAL}
    teams = Teams({team for team, id in found.values() if id not in roles}, conventions.home)
    meanings = {text: teams.meaning(text) for text in team_texts}
    details = {name: cells.names(columns[name]) for name in ("name", "position") if name in columns}
    who = np.zeros(len(example), np.int32)
    players: dict[tuple[int, str], tuple[int, Player]] = {}
    for key, (team, id) in found.items():
        side = roles.get(id, meanings[team])
        if side in _WHO or not id:
            who[key] = _WHO.get(side, -4)
            continue
        text = {
            name: texts[codes[example[key]]] or None for name, (codes, texts) in details.items()
        }
        player = Player(
            int(side == AWAY), id, text.get("name"), text.get("position"), is_anonymous(id)
        )
        who[key] = players.setdefault((player.team, id), (len(players), player))[0]
    stamps = _stamps(columns, teams, conventions)
    # Rows that follow one another mostly share an instant, and so can share a stamp.
    fresh = np.zeros(len(pair), bool)
    fresh[:1] = True
    for values in stamps:
        fresh[1:] |= values[1:] != values[:-1]
    starts = np.flatnonzero(fresh)
    period, time, possession, in_play = (values[starts] for values in stamps)
    keeper = columns.get("goalkeeper")
    frame = cells.frame_numbers(columns["frame"].take(starts)) if "frame" in columns else None
    return Sightings(
        period=period,
        time=time,
        possession=possession,
        in_play=in_play,
        players=[player for _, player in players.values()],
        stamp=np.repeat(np.arange(len(starts), dtype=np.int32), np.diff(starts, append=len(pair))),
        who=who[pair],
        x=cells.numbers(columns["x"], "x"),
        y=cells.numbers(columns["y"], "y"),
        keeper=None if keeper is None else cells.flags(keeper, "goalkeeper") == 1,
        filled=_estimates(columns),
        frame=frame,
        team_names=teams.names,
    )


def _estimates(columns: Columns) -> np.ndarray | None:
    marks = [
        cells.flags(columns[name], name) == estimate
        for name, estimate in (("filled", 1), ("detected", 0))
        if name in columns
    ]
    return np.logical_or.reduce(marks) if marks else None


def _from_wide(
    columns: Columns, pairs: dict[str, tuple[cells.Column, cells.Column]], conventions: Conventions
) -> Sightings:
    owners = _column_owners(list(pairs), conventions)
    teams = Teams({team for team, _ in owners}, conventions.home)
    period, time, possession, in_play = _stamps(columns, teams, conventions)
    sides = [teams.meaning(team) for team, _ in owners]
    x, y = (
        np.concatenate([cells.numbers(pair[axis], f"{who}_{name}") for who, pair in pairs.items()])
        for axis, name in enumerate("xy")
    )
    who = np.array([_WHO.get(side, index) for index, side in enumerate(sides)], np.int32)
    return Sightings(
        period=period,
        time=time,
        possession=possession,
        in_play=in_play,
        players=[
            Player(int(side == AWAY), id, anonymous=is_anonymous(id))
            for side, (_, id) in zip(sides, owners, strict=True)
        ],
        stamp=np.tile(np.arange(len(time), dtype=np.int32), len(pairs)),
        who=np.repeat(who, len(time)),
        x=x,
        y=y,
        frame=cells.frame_numbers(columns["frame"]) if "frame" in columns else None,
        team_names=teams.names,
    )


def _column_owners(objects: list[str], conventions: Conventions) -> list[tuple[str, str]]:
    """The team and the player that each column pair names."""
    listed = {id.strip() for id in (conventions.home_players or "").split(",")} - {""}
    if strangers := listed - set(objects):
        raise JaxfootError(f"--home-players lists {min(strangers)}, who has no columns in it.")
    owners = []
    for name in objects:
        sided = re.fullmatch(r"(home|away)[ _.-]?(.+)", name, re.IGNORECASE)
        club, _, id = name.rpartition("_")
        if fixed_meaning(name) in (THE_BALL, OFFICIAL):
            owners.append((name, name))
        elif sided:
            owners.append((sided[1], sided[2]))
        elif listed:
            owners.append(("home" if name in listed else "away", name))
        else:
            owners.append((club, id))
    clubs = {
        team.casefold() for team, _ in owners if fixed_meaning(team) not in (THE_BALL, OFFICIAL)
    }
    if "" in clubs or (len(clubs) == 1 and clubs.isdisjoint({"home", "away"})):
        raise NeedsOptions(
            "Its column names do not say which team each player is on. Name them like home_7_x, "
            "read the kloppy dataset itself, or list the home team with its substitutes.",
            home_players="ID,ID,...",
        )
    return owners


def _stamps(columns: Columns, teams: Teams, conventions: Conventions) -> list[np.ndarray]:
    """Each row's period, time, possession and ball state."""
    rows = len(next(iter(columns.values())))
    unknown = np.full(rows, UNKNOWN, np.int8)
    period = cells.periods(columns["period"]) if "period" in columns else np.ones(rows, np.int8)
    return [
        period,
        _time(columns, period, conventions.frame_rate),
        _possession(columns["possession"], teams, conventions)
        if "possession" in columns
        else unknown,
        cells.flags(columns["in_play"], "in_play") if "in_play" in columns else unknown,
    ]


def _time(
    columns: Columns, period: np.ndarray, frame_rate: float | None
) -> Float[np.ndarray, " rows"]:
    time = None
    if "time" in columns:
        time = cells.seconds(columns["time"], "time")
    elif "time_ms" in columns:
        time = cells.numbers(columns["time_ms"], "time_ms").astype(float) / 1000
    elif "datetime" in columns:
        time = cells.seconds(columns["datetime"], "datetime").copy()
        for number in np.unique(period[np.isfinite(time)])[:100]:
            rows = period == number
            time[rows] = np.round(time[rows] - np.fmin.reduce(time[rows], initial=np.inf), 9)
    # A clock that shows whole seconds cannot tell frames apart, but their numbers can.
    if time is not None and ("frame" not in columns or (np.floor(time) < time).any()):
        return time
    frame = cells.numbers(columns["frame"], "frame").astype(float)
    if time is not None and len(np.unique(time)) >= len(np.unique(frame)):
        return time
    if frame_rate is None:
        raise NeedsOptions("It counts frames. Say how many there are in a second.", frame_rate=25)
    return frame / frame_rate


def _possession(
    column: cells.Column, teams: Teams, conventions: Conventions
) -> Int[np.ndarray, " rows"]:
    codes, texts = cells.names(column)
    strangers = [text for text in texts if teams.meaning(text) is None]
    # Rows may say home and away while possession gives the clubs, as kloppy's export does.
    if strangers and (len(strangers) > 2 or any(teams.meaning(t) in (HOME, AWAY) for t in texts)):
        raise JaxfootError(
            f"Column possession holds {strangers[0][:40]!r}. Write a team, or leave the cell empty."
        )
    sides = map((Teams(strangers, conventions.home) if strangers else teams).meaning, texts)
    return np.array([side if side in (HOME, AWAY) else UNKNOWN for side in sides], np.int8)[codes]
