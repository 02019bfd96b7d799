"""Players as kloppy describes them, so that a position has one code whatever the vendor."""

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING

from jaxfoot.tracking.io.identities import is_anonymous
from jaxfoot.tracking.match import AWAY, HOME, Player
from jaxfoot.tracking.sightings import UNKNOWN

if TYPE_CHECKING:
    from kloppy import domain

SIDES: dict[str | None, int] = {"home": HOME, "away": AWAY}


def side(team: "domain.Team | None") -> int:
    """HOME, AWAY or UNKNOWN."""
    return SIDES.get(team.ground.value, UNKNOWN) if team else UNKNOWN


def team_names(teams: "list[domain.Team]") -> tuple[str, str]:
    """The names of the home and away teams."""
    names = {side(team): str(team.name or team.ground) for team in teams}
    return names.get(HOME, "home"), names.get(AWAY, "away")


def to_player(person: "domain.Player") -> Player:
    """One of kloppy's players."""
    id = str(person.player_id)
    anonymous = is_anonymous(id)
    name = None if anonymous or person.full_name == id else person.full_name
    position = _code(person.starting_position)
    return Player(side(person.team), id, name, position, anonymous, person.jersey_no)


def position_code(positions: "Mapping[Hashable, domain.PositionType]", key: object) -> str | None:
    """A position's code, such as LB, from kloppy's table of one vendor's positions."""
    return _code(positions.get(key))


def _code(position: "domain.PositionType | str | None") -> str | None:
    # Hawk-Eye's positions are plain words.
    code = position if position is None or isinstance(position, str) else position.code
    return None if code == "UNK" else code
