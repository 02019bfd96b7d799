"""Finding the player or team that a user means: by identifier, shirt number, name or part of it."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.match import TEAMS, Match

MOST_LISTED = 12


class Listing(NamedTuple):
    """What a player can be called."""

    team: str
    """`home` or `away`."""
    team_name: str
    id: str
    name: str
    number: int | None
    anonymous: bool


def find_player(match: Match, player: str | int) -> int:
    """The index into `match.players` of the one player who is meant.

    Args:
        match: The match in which to look.
        player: An identifier, a shirt number, or a name or part of one, in any case and without
            its accents. `"#7"` is always a shirt number. Where both teams have such a player, put
            the team first: `"home:7"` or `"dortmund:7"`.

    >>> match.players[find_player(match, "away:9")].id
    '9'
    """
    roster = [
        Listing(
            TEAMS[p.team], match.team_names[p.team], p.id, p.name or p.id, p.number, p.anonymous
        )
        for p in match.players
    ]
    found = players_called(roster, player)
    if len(found) > 1:
        options = (f"{roster[row].team}:{roster[row].id}" for row in found)
        raise JaxfootError(f"{player!r} fits more than one player. Choose from: {listed(options)}.")
    return found[0]


def players_called(roster: Sequence[Listing], player: str | int) -> list[int]:
    """The rows of a roster that `player`, as in `find_player`, can mean. There is at least one."""
    text, rows = str(player).strip(), list(range(len(roster)))
    team, colon, rest = text.partition(":")
    if colon and not any(text in (each.id, each.name) for each in roster):
        rows = called([(each.team, each.team_name) for each in roster], team.strip(), "team")
        text = rest.strip()
    digits = text.removeprefix("#")
    if found := [row for row in rows if roster[row].id == text]:
        return found
    if digits.isdecimal() and (found := [row for row in rows if roster[row].number == int(digits)]):
        return found
    rows = [row for row in rows if not roster[row].anonymous] or rows  # 7 is not anon_7.
    found = called([(roster[row].id, roster[row].name) for row in rows], text, "player")
    return [rows[row] for row in found]


def called(spellings: Sequence[tuple[str, ...]], text: str, kind: str) -> list[int]:
    """The rows with `text` among their spellings, or else as some words of their last spelling."""
    columns = list(zip(*spellings, strict=True)) or [()]
    for form in (str, _words):
        for column in columns:
            if same := [row for row, each in enumerate(column) if form(each) == form(text)]:
                return same
    names, typed = dict.fromkeys(columns[-1]), set(_words(text))
    partly = [name for name in names if typed <= set(_words(name))]
    if len(partly) == 1:
        return [row for row, name in enumerate(columns[-1]) if name == partly[0]]
    problem = f"{text!r} fits more than one {kind}" if partly else f"There is no {kind} {text!r}"
    raise JaxfootError(f"{problem}. Choose from: {listed(partly or names)}.")


def listed(options: Iterable[str]) -> str:
    """The first few options, for a message."""
    options = list(options)
    more = len(options) - MOST_LISTED
    return ", ".join(options[:MOST_LISTED]) + (f" and {more} more" if more > 0 else "")


@lru_cache(maxsize=2**14)
def _words(text: str) -> tuple[str, ...]:
    """Lower-case words without accents, so that `muller` finds Müller."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return tuple(re.findall(r"[^\W_]+", bare)) or (text,)
