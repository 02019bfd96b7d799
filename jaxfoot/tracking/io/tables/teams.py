"""Which side each of a table's team names stands for."""

import re
from collections.abc import Iterable

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.io.conventions import NeedsOptions
from jaxfoot.tracking.io.tables.cells import EMPTY
from jaxfoot.tracking.match import AWAY, HOME, NOBODY, TEAMS

THE_BALL, OFFICIAL = 2, 3
_WORDS = {
    HOME: r"home([ _]?team)?",
    AWAY: r"away([ _]?team)?",
    THE_BALL: r"((foot|sports?|soccer|match)[ _-]?)?ball([ _-]?(\d+|ball))?"
    r"|bal[oó]n|ballon|pelota|palla|pallone",
    OFFICIAL: r"(\w+[ _])?(ref|referee|official|linesman|linesmen|assistant)s?([ _]?\d+)?",
    NOBODY: r"unknown|neutral|nobody|contested|loose|dead",
}


def fixed_meaning(text: str) -> int | None:
    """HOME, AWAY, THE_BALL, OFFICIAL or NOBODY, and None for what may be a club's name."""
    if text.casefold() in EMPTY:
        return NOBODY
    return next((k for k, words in _WORDS.items() if re.fullmatch(words, text, re.I)), None)


def as_written(option: object) -> str | None:
    """An option that names a cell, ready to compare with a cell's `casefold`."""
    return None if option is None else str(option).strip().casefold()


def choose_home(cause: str, clubs: list[str]) -> NeedsOptions:
    """The refusal that offers each club as the home team."""
    choices = ((f"If {club[:40]} is at home", {"home": club}) for club in reversed(clubs))
    return NeedsOptions(f"{cause} Say which one is at home.", *choices)


class Teams:
    """The two sides of a table, found among `texts`; `home` says which club is at home."""

    def __init__(self, texts: Iterable[str], home: str | None) -> None:
        spelling = {text.casefold(): text for text in sorted(texts, reverse=True)}
        home = as_written(home)
        if spelling.keys() >= {"h", "a"} and home is None:
            home = "h"
        sides = {fixed_meaning(text) for text in spelling}
        clubs = sorted(key for key in spelling if fixed_meaning(key) is None)
        free = [side for side in (HOME, AWAY) if side not in sides]
        listed = ", ".join(spelling[club][:40] for club in clubs[:6])
        if len(clubs) > len(free):
            raise JaxfootError(
                f"It has more than two teams, counting {listed}. Give each match its own file, "
                "say with `ball=` what the ball is called, and call the officials' team referee."
            )
        if len(free) == 2 and clubs:
            if home not in clubs:
                raise choose_home(f"Its teams are {listed}.", [spelling[club] for club in clubs])
            clubs.sort(key=lambda club: club != home)
        self._clubs = dict(zip(clubs, free, strict=False))
        named = {side: spelling[club] for club, side in self._clubs.items()}
        self.names = (named.get(HOME, TEAMS[HOME]), named.get(AWAY, TEAMS[AWAY]))

    def meaning(self, text: str) -> int | None:
        """As `fixed_meaning`, with the clubs known."""
        return self._clubs.get(text.casefold(), fixed_meaning(text))


def lone_third_teams(members: Iterable[tuple[str, str]]) -> set[str]:
    """Among pairs of team and player, the teams of one member beside two larger ones.

    In a table that names no ball, such a member may be the ball.
    """
    squads: dict[str, set[str]] = {}
    for team, player in members:
        if fixed_meaning(team) in (None, HOME, AWAY):
            squads.setdefault(team, set()).add(player)
    lone = {team for team, squad in squads.items() if len(squad) == 1}
    return lone if len(squads) - len(lone) == 2 else set()
