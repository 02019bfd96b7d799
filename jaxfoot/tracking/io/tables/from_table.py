"""A long or a wide table as sightings."""

import numpy as np
import pyarrow as pa

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.fields import Pitch, is_pitch_size
from jaxfoot.tracking.io.conventions import DIRECTIONS, Conventions
from jaxfoot.tracking.io.tables import cells
from jaxfoot.tracking.io.tables.at_the_ball import agreement_with_play, find_ball
from jaxfoot.tracking.io.tables.column_names import key
from jaxfoot.tracking.io.tables.columns import (
    AN_OFFICIAL,
    NO_PLAYER,
    NO_TEAM,
    Columns,
    Objects,
    Table,
)
from jaxfoot.tracking.io.tables.headers import Header
from jaxfoot.tracking.io.tables.long import from_long
from jaxfoot.tracking.io.tables.teams import Teams, as_written, choose_home
from jaxfoot.tracking.io.tables.wide import from_wide
from jaxfoot.tracking.match import AWAY, HOME, TEAMS
from jaxfoot.tracking.sightings import BALL, LOOSE, UNKNOWN, Sightings

_DROPPED = {
    AN_OFFICIAL: "rows of officials",
    NO_TEAM: "rows with no team",
    NO_PLAYER: "rows with no player",
}


def from_table(source: pa.Table, header: Header, conventions: Conventions) -> Sightings:
    """Read a table that has a row for each object and frame, or a column pair for each object."""
    table = Table.of(source, header)
    columns = table.columns
    _check_one_match(table)
    objects = (from_wide if table.objects else from_long)(table, conventions)
    seen = objects.seen
    if len(seen.who) and seen.who.min() < BALL:
        _adopt_ball(objects)
        seen.drop(np.isnan(seen.x) & np.isnan(seen.y))
        for code, reason in _DROPPED.items():
            seen.drop(seen.who == code, reason)
    _settle_owners(seen, table.owners, objects.teams, conventions)
    if "in_play" in columns and key(header.names[header.columns["in_play"]]) == "ballstate":
        # kloppy's export of SkillCorner calls the ball dead whenever nobody owns it.
        unowned = (seen.in_play == 0) & (seen.possession == UNKNOWN)
        if "possession" in columns and np.array_equal(unowned, seen.possession == UNKNOWN):
            seen.in_play = np.where(unowned, LOOSE, seen.in_play)
    seen.pitch = _pitch(columns)
    return seen


def stated_direction(source: pa.Table, header: Header) -> dict[int, int]:
    """+1 or -1 for each period in which a `home_attacks` column says right or left."""
    if "home_attacks" not in header.columns:
        return {}
    codes, words = cells.names(source.column(header.columns["home_attacks"]))
    way = np.array([DIRECTIONS.get(word.lower(), 0) for word in words])[codes]
    period = np.ones(len(way))
    if "period" in header.columns:
        period = cells.periods(source.column(header.columns["period"]))
    right, left = (set(np.unique(period[np.isfinite(period) & (way == w)])) for w in (1, -1))
    return {int(number): 1 if number in right else -1 for number in right ^ left}


def _check_one_match(table: Table) -> None:
    if "match" in table.columns:
        codes, texts = cells.names(table.columns["match"])
        found = sorted({texts[code] for code in np.flatnonzero(np.bincount(codes))} - {""})
        if len(found) > 1:
            raise JaxfootError(
                f"It holds {len(found):,} matches, going by column "
                f"{table.header.names[table.header.columns['match']]}: {found[0][:40]}, "
                f"{found[1][:40]}{', ...' * (len(found) > 2)}. Give each match its own file."
            )


def _adopt_ball(objects: Objects) -> None:
    """In a table that names no ball, look for it among the rows that belong to nobody."""
    seen = objects.seen
    if np.isnan(seen.x[seen.who == BALL]).all() and len(objects.track) == len(seen.who):
        rows = find_ball(seen, seen.who <= NO_TEAM, objects.track)
        if rows is not None:
            seen.who = np.where(rows, np.int32(BALL), seen.who)
            seen.notes.append(
                "Nothing in it is called ball, so the ball was taken to be the track with no "
                "team or player that stays at the players' feet."
            )


def _settle_owners(
    seen: Sightings, owners: list[str], teams: Teams, conventions: Conventions
) -> None:
    """Turn `seen.possession` from indices into `owners` into sides."""
    sides = [teams.meaning(text) for text in owners]
    strangers = [text for text, side in zip(owners, sides, strict=True) if side is None]
    clubs = sorted({text.casefold(): text for text in strangers}.values())
    if clubs and (len(clubs) > 2 or HOME in sides or AWAY in sides):
        raise JaxfootError(
            f"Column possession holds {clubs[0][:40]!r}. Write a team, or leave the cell empty."
        )
    known = [side if side in (HOME, AWAY) else UNKNOWN for side in sides]
    # Rows may say home and away while possession gives the clubs, as kloppy's export does.
    for side, club in enumerate(clubs):
        known = [
            side if t.casefold() == club.casefold() else k
            for t, k in zip(owners, known, strict=True)
        ]
    seen.possession = np.array(known, np.int8)[seen.possession]
    if clubs:
        if not _first_club_is_at_home(seen, clubs, as_written(conventions.home)):
            seen.possession = np.where(seen.possession < 0, seen.possession, 1 - seen.possession)
            clubs.reverse()
        if len(clubs) == 2 and seen.team_names == TEAMS and not _are_initials(clubs):
            seen.team_names = (clubs[HOME], clubs[AWAY])


def _are_initials(clubs: list[str]) -> bool:
    return {club.casefold() for club in clubs} <= {"h", "a"}


def _first_club_is_at_home(seen: Sightings, clubs: list[str], home: str | None) -> bool:
    """Which side a club in the possession column is: the side that is at the ball for it."""
    names = [club.casefold() for club in clubs]
    if home is None and _are_initials(clubs):
        return names[0] == "h"
    agreement = agreement_with_play(seen, seen.possession)
    shown = None if agreement is None or 0.3 < agreement < 0.7 else agreement > 0.5
    cause = f"Its possession column names {' and '.join(club[:40] for club in clubs)}"
    if home is None or (len(clubs) == 2 and home not in names):
        if shown is None:
            cause += ", and the play does not show which side that is."
            raise choose_home(cause, clubs + ["OTHER"] * (len(clubs) == 1))
        return shown
    if shown not in (None, home == names[0]):
        raise JaxfootError(
            f"{cause}. With that `home=`, the side that has possession is seldom the one at the "
            "ball. Leave the option out, or check which players are listed as the home team."
        )
    return home == names[0]


def _pitch(columns: Columns) -> Pitch | None:
    if not {"pitch_length", "pitch_width"} <= set(columns):
        return None
    length, width = (
        float(np.fmax.reduce(cells.numbers(columns[name], name), initial=0))
        for name in ("pitch_length", "pitch_width")
    )
    return Pitch(length, width) if is_pitch_size(length, width) else None
