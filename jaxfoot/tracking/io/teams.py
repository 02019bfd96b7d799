"""Which side each of a table's team names stands for."""

import re
from collections.abc import Iterable

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.io.cells import EMPTY
from jaxfoot.tracking.io.conventions import NeedsOptions
from jaxfoot.tracking.match import AWAY, HOME, NOBODY, TEAMS

THE_BALL, OFFICIAL = 2, 3
_WORDS = {
    HOME: r"home([ _]?team)?",
    AWAY: r"away([ _]?team)?",
    THE_BALL: r"(foot)?ball",
    OFFICIAL: r"(\w+[ _])?(ref|referee|official|linesman|linesmen|assistant)s?([ _]?\d+)?",
    NOBODY: r"unknown|neutral|nobody|contested|loose|dead",
}


def fixed_meaning(text: str) -> int | None:
    """HOME, AWAY, THE_BALL, OFFICIAL or NOBODY, and None for what may be a club's name."""
    if text.casefold() in EMPTY:
        return NOBODY
    return next((k for k, words in _WORDS.items() if re.fullmatch(words, text, re.I)), None)


class Teams:
    """The two sides of a table, found among `texts`; `home` says which club is at home."""

    def __init__(self, texts: Iterable[str], home: str | None) -> None:
        spelling = {text.casefold(): text for text in sorted(texts, reverse=True)}
        if spelling.keys() >= {"h", "a"} and home is None:
            home = "h"
        sides = {fixed_meaning(text) for text in spelling}
        clubs = sorted(key for key in spelling if fixed_meaning(key) is None)
        free = [side for side in (HOME, AWAY) if side not in sides]
        listed = ", ".join(spelling[club][:40] for club in clubs[:6])
        if len(clubs) > len(free):
            raise JaxfootError(
                f"It has more than two teams, counting {listed}. Give each match its own file, "
                "call the ball's team ball, and call the officials' team referee."
            )
        if len(free) == 2 and clubs:
            if home is None or home.strip().casefold() not in clubs:
                raise NeedsOptions(
                    f"Its teams are {listed}. Say which one is at home.", home=spelling[clubs[0]]
                )
            clubs.sort(key=lambda club: club != home.strip().casefold())
        self._clubs = dict(zip(clubs, free, strict=False))
        named = {side: spelling[club] for club, side in self._clubs.items()}
        self.names = (named.get(HOME, TEAMS[HOME]), named.get(AWAY, TEAMS[AWAY]))

    def meaning(self, text: str) -> int | None:
        """As `fixed_meaning`, with the clubs known."""
        return self._clubs.get(text.casefold(), fixed_meaning(text))
