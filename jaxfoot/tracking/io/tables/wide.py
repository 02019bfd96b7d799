"""A table with a row for each frame, and a pair of columns for each object."""

import re

import numpy as np

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.io.conventions import Conventions, NeedsOptions
from jaxfoot.tracking.io.identities import is_anonymous
from jaxfoot.tracking.io.tables import cells
from jaxfoot.tracking.io.tables.columns import WHO, Objects, Table, estimates, hide_missing_ball
from jaxfoot.tracking.io.tables.teams import (
    OFFICIAL,
    THE_BALL,
    Teams,
    as_written,
    fixed_meaning,
    lone_third_teams,
)
from jaxfoot.tracking.match import AWAY, HOME, Player
from jaxfoot.tracking.sightings import Sightings


def from_wide(table: Table, conventions: Conventions) -> Objects:
    """Each object's columns, one after another."""
    objects, columns = table.objects, table.columns
    for name, own in objects.items():
        if not {"x", "y"} <= set(own):
            raise JaxfootError(f"{name} has only one of its x and y columns. Add the other.")
    owners = _owners(list(objects), conventions)
    teams = Teams({team for team, _ in owners}, conventions.home)
    period, time, possession, in_play = table.stamps(conventions)
    sides = [teams.meaning(team) for team, _ in owners]
    x, y = (
        np.stack([cells.numbers(own[axis], f"{name}_{axis}") for name, own in objects.items()])
        for axis in "xy"
    )
    if conventions.home_ids:
        _check_line_ups(np.array(sides), ~np.isnan(x), conventions.home_ids - set(objects))
    who = np.array([WHO.get(side, index) for index, side in enumerate(sides)], np.int32)
    seen = Sightings(
        period=period,
        time=time,
        possession=possession,
        in_play=in_play,
        players=[
            Player(int(side == AWAY), id, anonymous=is_anonymous(id))
            for side, (_, id) in zip(sides, owners, strict=True)
        ],
        stamp=np.tile(np.arange(len(time), dtype=np.int32), len(objects)),
        who=np.repeat(who, len(time)),
        x=x.ravel(),
        y=y.ravel(),
        frame=cells.frame_numbers(columns["frame"]) if "frame" in columns else None,
        team_names=teams.names,
    )
    marks = [estimates({**columns, **own}, seen.notes) for own in objects.values()]
    if any(mark is not None for mark in marks):
        none = np.zeros(len(time), bool)
        seen.filled = np.concatenate([none if mark is None else mark for mark in marks])
    seen.notes = list(dict.fromkeys(seen.notes))
    if height := [name for name in ("ball_z", "z") if name in columns]:
        hide_missing_ball(seen, np.tile(cells.numbers(columns[height[0]], "z"), len(objects)))
    return Objects(seen, teams, np.repeat(np.arange(len(objects), dtype=np.int32), len(time)))


def _owners(objects: list[str], conventions: Conventions) -> list[tuple[str, str]]:
    """The team and the player that each pair of columns names."""
    listed, ball = conventions.home_ids, as_written(conventions.ball)
    if listed and listed.isdisjoint(objects):
        raise JaxfootError(
            f"`home_players=` lists nobody who has columns in it, as {objects[0][:40]} does."
        )
    if ball is not None and ball not in map(str.casefold, objects):
        raise JaxfootError(f"`ball=` is {conventions.ball}, and no columns have that name.")
    owners = []
    for name in objects:
        sided = re.fullmatch(r"(home|away)[ _.-]?(.+)", name, re.IGNORECASE)
        club, _, id = name.rpartition("_")
        if name.casefold() == ball:
            owners.append(("ball", name))
        elif fixed_meaning(name) in (THE_BALL, OFFICIAL):
            owners.append((name, name))
        elif sided:
            owners.append((sided[1], sided[2]))
        elif listed:
            owners.append(("home" if name in listed else "away", name))
        else:
            owners.append((club, id))
    if THE_BALL not in (fixed_meaning(team) for team, _ in owners):
        # A column may be called 3_ball, or only 3_0.
        lone = lone_third_teams(owners)
        owners = [
            ("ball" if fixed_meaning(id) == THE_BALL else "" if team in lone else team, id)
            for team, id in owners
        ]
    clubs = {team.casefold() for team, _ in owners if fixed_meaning(team) in (None, HOME, AWAY)}
    teamless = sum(not team for team, _ in owners)
    is_clear = len(clubs) > 1 and teamless < len(owners) / 4
    if not is_clear and (teamless or (len(clubs) == 1 and clubs.isdisjoint({"home", "away"}))):
        raise NeedsOptions(
            "Its column names do not say which team each player is on. Name them like home_7_x, "
            "read the kloppy dataset itself, or list the home team with its substitutes.",
            home_players="ID,ID,...",
        )
    return owners


def _check_line_ups(sides: np.ndarray, is_seen: np.ndarray, strangers: set[str]) -> None:
    """Whoever is left out of the list, or mistyped in it, would play for the other team."""
    home, away = (is_seen[sides == side].sum(axis=0) for side in (HOME, AWAY))
    uneven = (np.maximum(home, away) > 11) & (np.minimum(home, away) < 11)
    if uneven.sum() > 0.02 * len(uneven):
        frame = uneven.argmax()
        unused = f" It has no columns for {min(strangers)[:40]}." if strangers else ""
        raise JaxfootError(
            f"With that `home_players=`, {home[frame]} play against {away[frame]}. "
            f"List the whole home team with its substitutes, and nobody else.{unused}"
        )
