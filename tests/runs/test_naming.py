from dataclasses import replace

import pytest

from jaxfoot import JaxfootError
from jaxfoot.tracking import AWAY, HOME, Player
from jaxfoot.tracking.naming import find_player


@pytest.fixture
def match(scene):
    players = (
        Player(HOME, "a:1", "Thomas Müller", number=25),
        Player(HOME, "25", "Thomas Partey", number=7),
        Player(HOME, "p3", "Serge Gnabry", number=22),
        Player(HOME, "anon_4", anonymous=True),
        Player(AWAY, "p5", "Jadon Sancho", number=7),
    )
    return replace(scene(), players=players, team_names=("FC Bayern", "Borussia Dortmund"))


def test_every_way_to_name_a_player(match):
    meant = {"a:1": 0, "MULLER": 0, "#25": 0, "25": 1, "home:7": 1, 22: 2, "anon_4": 3, "P3": 2}
    meant |= {"dortmund: 7": 4, "away:sancho": 4}
    assert {typed: find_player(match, typed) for typed in meant} == meant


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        (7, "home:25, away:p5"),
        ("thomas", "Thomas Müller, Thomas Partey"),
        ("away:22", "no player '22'. Choose from: Jadon Sancho"),
        ("psg:7", "no team 'psg'"),
        (4, "no player '4'"),
        ("", "no player"),
    ],
)
def test_an_unclear_name_is_refused(match, typed, message):
    with pytest.raises(JaxfootError, match=message):
        find_player(match, typed)
