import pytest

from jaxfoot.report.labels import full_name, marker_labels, short_name
from jaxfoot.tracking import Player
from jaxfoot.tracking.match_clock import MatchClock


def test_everyone_identified_gets_a_label_of_their_own():
    players = [
        Player(0, "101", "Thomas Müller"),
        Player(0, "102", "Tim Mayer"),
        Player(1, "103", "Tom Moore"),
        Player(1, "104", "Thiago"),
        Player(0, "8869"),
        Player(0, "8769"),
        Player(1, "away_7"),
        Player(1, "5", "Kevin De Bruyne", number=17),
        Player(1, "anon_3", anonymous=True),
    ]
    assert marker_labels(players) == ["TMü", "TMa", "TM", "Th", "869", "769", "7", "17", ""]
    assert [short_name(players[at]) for at in (3, 4, 7)] == ["Thiago", "Player 8869", "De Bruyne"]
    assert full_name(players[-1]) == "Unidentified"


@pytest.mark.parametrize("second_half", [0, 2700])
def test_the_clock_reads_the_same_whether_or_not_the_file_restarts_it(second_half):
    clock = MatchClock([(1, 11, 2790), (2, second_half + 1, second_half + 2900)])
    moments = {
        "6:54": (1, 414),
        "45+0:20": (1, 2720),
        "45:20": (2, second_half + 20),
        "90+1:00": (2, second_half + 2760),
    }
    for text, moment in moments.items():
        assert (clock.text(*moment), clock.find(text)) == (text, moment)
    assert clock.find("120:00") is None


def test_other_lengths_of_play_keep_their_own_clock():
    assert MatchClock([(1, 0, 2850), (2, 2850.04, 5700)]).text(2, 2860) == "45:10"
    assert MatchClock([(1, 0, 1200), (2, 1200, 2400)]).text(2, 1260) == "21:00"
    assert MatchClock([(1, 0, 5400)]).text(1, 3000) == "50:00"
    assert MatchClock([(2, 1900, 2800)]).text(2, 1920) == "77:00"
