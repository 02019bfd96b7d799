"""A table with a row for each object and frame."""

import re

import numpy as np
from jaxtyping import Bool, Int

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.io.conventions import Conventions
from jaxfoot.tracking.io.identities import is_anonymous
from jaxfoot.tracking.io.tables import cells
from jaxfoot.tracking.io.tables.columns import (
    NO_PLAYER,
    WHO,
    Columns,
    Objects,
    Table,
    estimates,
    hide_missing_ball,
)
from jaxfoot.tracking.io.tables.teams import (
    OFFICIAL,
    THE_BALL,
    Teams,
    as_written,
    fixed_meaning,
    lone_third_teams,
)
from jaxfoot.tracking.match import AWAY, HOME, NOBODY, Player
from jaxfoot.tracking.sightings import BALL, Sightings, is_missing_ball

Names = tuple[Int[np.ndarray, " rows"], list[str]]
_TEXTS: tuple[str, ...] = ("team", "role", "player", "position", "name", "number", "team_name")


def from_long(table: Table, conventions: Conventions) -> Objects:
    """The table's rows, and its ball, whether that has rows or columns of its own."""
    columns = table.columns
    texts = {name: cells.names(columns[name]) for name in _TEXTS if name in columns}
    if len(texts["team"][1]) > 100:
        raise JaxfootError("Its team column has over 100 values. Write home, away or ball.")
    team_codes, team_texts = _teams_with_ball_and_officials(texts, columns, conventions)
    player_codes, ids = texts["player"]
    # Work on the distinct pairs of team and player, of which there are few.
    pair = team_codes * np.int32(len(ids)) + player_codes
    example = np.full(len(team_texts) * len(ids), -1, np.int32)
    example[pair] = np.arange(len(pair), dtype=np.int32)
    found = {
        int(k): (team_texts[k // len(ids)], ids[k % len(ids)]) for k in np.flatnonzero(example >= 0)
    }
    used = {team for team, _ in found.values()}
    has_ball = "ball_x" in columns or THE_BALL in map(fixed_meaning, used)
    lone = set() if has_ball else lone_third_teams(found.values())
    teams = Teams(used - lone, conventions.home)
    meanings = {team: NOBODY if team in lone else teams.meaning(team) for team in used}
    who = np.zeros(len(example), np.int32)
    players: dict[tuple[int, str], tuple[int, Player]] = {}
    clubs: dict[int, set[str]] = {HOME: set(), AWAY: set()}
    for key, (team, id) in found.items():
        if (side := meanings[team]) in WHO or not id:
            who[key] = WHO.get(side, NO_PLAYER)
            continue
        cell = {name: values[codes[example[key]]] for name, (codes, values) in texts.items()}
        player = _player(int(side == AWAY), cell)
        who[key] = players.setdefault((player.team, id), (len(players), player))[0]
        clubs[player.team] |= {cell.get("team_name", "")} - {""}
    seen = _sightings(table, conventions, who[pair], [player for _, player in players.values()])
    seen.team_names = _team_names(clubs, teams)
    if "ball_x" in columns and np.isnan(seen.x[seen.who == BALL]).all():
        _add_ball_columns(seen, columns)
    return Objects(seen, teams, pair)


def _teams_with_ball_and_officials(
    texts: dict[str, Names], columns: Columns, conventions: Conventions
) -> Names:
    """The team column, corrected wherever another column says that a row is no player's."""
    codes, teams = texts["team"]
    marks = [(rows, "referee") for name in _TEXTS[1:4] for rows in _rows(texts, name, OFFICIAL)]
    if (ball := as_written(conventions.ball)) is not None:
        # The ball's 0 may also be a team's, so the team column counts only if it has a third.
        sides = {text for text in teams if fixed_meaning(text) in (None, HOME, AWAY)}
        order = _TEXTS[:5] if len(sides) > 2 else _TEXTS[1:5]
        found = [rows for name in order for rows in _rows(texts, name, ball)]
        if not found:
            raise JaxfootError(f"`ball=` is {conventions.ball}, and nothing in it has that name.")
    elif "is_ball" in columns:
        found = [cells.flags(columns["is_ball"], "is_ball") == 1]
    elif THE_BALL in map(fixed_meaning, teams):
        found = []  # Anyone else who is called Ball is then a player.
    else:
        order = _TEXTS[1:2] if "ball_x" in columns else _TEXTS[1:5]
        found = [rows for name in order for rows in _rows(texts, name, THE_BALL)]
    for rows, team in (*marks, *((rows, "ball") for rows in found[:1])):
        codes, teams = np.where(rows, np.int32(len(teams)), codes), [*teams, team]
    return codes, teams


def _rows(texts: dict[str, Names], name: str, wanted: int | str) -> list[Bool[np.ndarray, " rows"]]:
    """The rows in which a column has a given meaning or text, as a list of one or of none."""
    codes, values = texts.get(name, (np.zeros(0, int), []))
    says = str.casefold if isinstance(wanted, str) else fixed_meaning
    fits = np.array([says(text) == wanted for text in values], bool)
    return [fits[codes]] if fits.any() else []


def _player(team: int, cell: dict[str, str]) -> Player:
    id, number = cell["player"], cell.get("number", "")
    in_goal = cell.get("role", "").lower() in ("gk", "goalkeeper")
    return Player(
        team=team,
        id=id,
        name=cell.get("name") or None,
        position=cell.get("position") or ("GK" if in_goal else None),
        anonymous=is_anonymous(id),
        number=int(number) if re.fullmatch(r"[0-9]{1,3}", number) else None,
    )


def _team_names(clubs: dict[int, set[str]], teams: Teams) -> tuple[str, str]:
    """The names in a `team_name` column, where the team column has only home and away."""
    names = list(teams.names)
    for side, found in clubs.items():
        if len({name.casefold() for name in found}) > 1:
            listed = " and ".join(name[:40] for name in sorted(found)[:2])
            raise JaxfootError(f"One team is called both {listed}. Give each match its own file.")
        if found and fixed_meaning(names[side]) == side and fixed_meaning(min(found)) is None:
            names[side] = min(found)
    return names[HOME], names[AWAY]


def _sightings(
    table: Table, conventions: Conventions, who: Int[np.ndarray, " rows"], players: list[Player]
) -> Sightings:
    columns, stamps = table.columns, table.stamps(conventions)
    # Rows that follow one another mostly share an instant, and so can share a stamp.
    fresh = np.zeros(len(who), bool)
    fresh[:1] = True
    for values in stamps:
        fresh[1:] |= values[1:] != values[:-1]
    starts = np.flatnonzero(fresh)
    period, time, possession, in_play = (values[starts] for values in stamps)
    seen = Sightings(
        period=period,
        time=time,
        possession=possession,
        in_play=in_play,
        players=players,
        stamp=np.repeat(np.arange(len(starts), dtype=np.int32), np.diff(starts, append=len(who))),
        who=who,
        x=cells.numbers(columns["x"], "x"),
        y=cells.numbers(columns["y"], "y"),
    )
    seen.filled = estimates(columns, seen.notes)
    if "radius" in columns and "filled" in columns:
        seen.radius = cells.numbers(columns["radius"], "radius")
    if "goalkeeper" in columns:
        seen.keeper = cells.flags(columns["goalkeeper"], "goalkeeper") == 1
    if "frame" in columns:
        seen.frame = cells.frame_numbers(columns["frame"], starts)
    if height := [name for name in ("z", "ball_z") if name in columns]:
        hide_missing_ball(seen, cells.numbers(columns[height[0]], "z"))
    return seen


def _add_ball_columns(seen: Sightings, columns: Columns) -> None:
    """Add a row for the ball at each instant, from columns that every player's row repeats."""
    if "ball_y" not in columns:
        raise JaxfootError("The ball has only one of its x and y columns. Add the other.")
    x, y = (cells.numbers(columns[name], name) for name in ("ball_x", "ball_y"))
    known = ~np.isnan(x) | ~np.isnan(y)
    if "ball_z" in columns:
        known &= ~is_missing_ball(cells.numbers(columns["ball_z"], "ball_z"))
    rows = np.flatnonzero(known)
    keys = np.stack([seen.period[seen.stamp[rows]], seen.time[seen.stamp[rows]], x[rows], y[rows]])
    # Most repeats are neighbours, and dropping those first leaves little to sort.
    fresh = np.r_[True, (keys[:, 1:] != keys[:, :-1]).any(axis=0)][: len(rows)]
    rows = rows[fresh][np.unique(keys[:, fresh], axis=1, return_index=True)[1]]
    none = np.zeros(len(rows), bool)
    unseen = none
    if "ball_detected" in columns:
        unseen = cells.flags(columns["ball_detected"], "ball_detected")[rows] == 0
        seen.filled = np.zeros(len(seen.who), bool) if seen.filled is None else seen.filled
    ball = {
        "stamp": seen.stamp[rows],
        "who": np.full(len(rows), BALL, np.int32),
        "x": x[rows],
        "y": y[rows],
        "keeper": none,
        "filled": unseen,
        "radius": np.full(len(rows), np.nan),
    }
    for name, more in ball.items():
        if getattr(seen, name) is not None:
            setattr(seen, name, np.r_[getattr(seen, name), more])
