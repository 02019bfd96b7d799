"""What players and teams are called in every page, picture and video."""

from collections import Counter
from collections.abc import Sequence

from jaxfoot.tracking.fields import TEAMS, Player

MARKER_LETTERS = 3
"""The most that fit on a marker."""


def team_label(name: str) -> str:
    """A team's name, with a capital if it is known only as home or away."""
    return name.capitalize() if name in TEAMS else name


def is_unidentified(player: Player) -> bool:
    """Whether this is an anonymous track, or a place in the team that `fill` found nobody for."""
    return player.anonymous or player.id.startswith("unnamed_")


def has_name(player: Player) -> bool:
    """Whether the data gives a name that is more than the identifier."""
    return not player.anonymous and (player.name or "").strip() not in ("", player.id)


def full_name(player: Player) -> str:
    """The name, or else words such as "Player 8869"."""
    if is_unidentified(player):
        return "Unidentified"
    if has_name(player):
        return str(player.name).strip()
    return f"Player {player.id}" if player.id.isdecimal() else player.id


def short_name(player: Player) -> str:
    """The name without its first word, as a commentator says it."""
    name = full_name(player)
    return name.split(maxsplit=1)[-1] if has_name(player) else name


def marker_labels(players: Sequence[Player]) -> list[str]:
    """A few characters for each player's marker, which tell team-mates apart where they can.

    A label is the shirt number, a short identifier, the initials, or the end of a long identifier.
    Unidentified tracks have none.

    >>> marker_labels([Player(0, "1", number=9), Player(0, "642", "Marco Reus"), Player(0, "8869")])
    ['9', 'MR', '69']
    """
    choices = [_labels_for(player) for player in players]
    uses = Counter((player.team, own[0]) for player, own in zip(players, choices, strict=True))
    return [
        first if uses[player.team, first] == 1 else second
        for player, (first, second) in zip(players, choices, strict=True)
    ]


def _labels_for(player: Player) -> tuple[str, str]:
    """The label, and a longer one for when a team-mate has the same."""
    if is_unidentified(player):
        return "", ""
    if player.number is not None:
        return str(player.number), str(player.number)
    if len(player.id) > 2 and has_name(player):
        *given, family = full_name(player).split()
        initial = given[0][0] if given else ""
        return (initial + family)[:2], (initial + family)[:MARKER_LETTERS]
    # The 7 of "home_7".
    last = "".join(x if x.isalnum() else " " for x in player.id).split() or [player.id]
    return last[-1][-2:], last[-1][-MARKER_LETTERS:]
