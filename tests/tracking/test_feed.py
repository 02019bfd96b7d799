"""A live feed gives what the reader would, and outlives bad frames."""

import numpy as np
import pytest

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking import AWAY, HOME, TEAMS, Feed, read

AWAY_HAS_IT = {"ball": (0, 0), "away:9": (0.5, 0), "home:4": (-9, 0)}


def play(feed, start, end, *labels, period=1, positions=AWAY_HAS_IT):
    for frame in range(round(start * 10), round(end * 10)):
        recent = feed.push(period, frame / 10, positions, *labels)
    return recent


@pytest.fixture
def feed():
    return Feed({1: 1, 2: -1}, seconds=4)


def keepers(match, frame):
    return {
        (p.team, p.id) for p, k in zip(match.players, match.goalkeeper[frame], strict=True) if k
    }


@pytest.mark.parametrize("ball_lost", [False, True])
def test_possession_and_goalkeepers_are_inferred_as_offline(ball_lost, bare, feed):
    table = bare[(bare.period == 2) & (bare.time < 60)]
    match = read(table[~(ball_lost & (table.team == "ball") & (table.time > 10))])
    names = ["ball", *(f"{TEAMS[player.team]}:{player.id}" for player in match.players)]
    possession = []
    for frame, time in enumerate(match.time):
        recent = feed.push(2, time, dict(zip(names, match.objects()[frame], strict=True)))
        possession.append(recent.possession[-1])
    assert {HOME, AWAY} <= set(possession)
    assert possession == match.possession.tolist()
    assert keepers(recent, -1) == keepers(match, -1) != set()
    assert len(recent.time) == 41


def test_what_the_feed_says_stands(feed):
    assert play(feed, 0, 1, None).possession[-1] == AWAY
    assert play(feed, 1, 2, "home", {"home:4"}).possession[-1] == HOME
    recent = play(feed, 2, 5, None, {"home:4"})
    assert recent.possession[-1] == HOME
    assert keepers(recent, -1) == {(HOME, "4")}
    assert play(feed, 5, 6).possession[-1] == AWAY


@pytest.mark.parametrize(
    "junk", [(9999, 9999), (-52.5, -34), (0, 1e300), (np.inf, 0), (None, 1), None]
)
def test_a_placeholder_is_not_a_position_however_long_it_lasts(junk, feed):
    play(feed, 0, 1)
    recent = play(feed, 1, 7, positions=AWAY_HAS_IT | {"home:4": junk, "ball": junk})
    assert [player.id for player in recent.players] == ["9"]
    assert np.isnan(recent.ball).all()


def test_a_ball_that_rolls_to_the_corner_is_kept(feed):
    feed.push(1, 0, {"ball": (-52, -33)})
    assert feed.push(1, 0.1, {"ball": (-52.5, -34)}).ball[-1].tolist() == [-52.5, -34]


@pytest.mark.parametrize(
    "strays",
    [
        [(1, 1e9)],
        [(1, 22.0)],
        [(1, 0.0)],
        [(2, 20.0)],
        [(1, 1e6), (1, 1e6 + 0.1), (1, 3e6), (1, -5e3), (1, 7e6), (1, 1e300)],
    ],
)
def test_stray_timestamps_cost_no_history(strays, feed):
    expected = play(Feed({1: 1}), 15, 20.1)
    play(feed, 15, 20)
    for period, time in strays:
        feed.push(period, time, {"ball": (30, 30)}, "home")
    recent = play(feed, 20, 20.1)
    for name in ("time", "positions", "ball", "possession"):
        np.testing.assert_array_equal(getattr(recent, name), getattr(expected, name))


@pytest.mark.parametrize("first", [1e9, 5.0])
def test_a_stray_first_timestamp(first, feed):
    feed.push(1, first, AWAY_HAS_IT)
    assert play(feed, 0, 3).time.tolist() == [frame / 10 for frame in range(30)]


@pytest.mark.parametrize(("period", "start"), [(1, 1000), (1, 0), (2, 0)])
def test_the_clock_may_really_restart(period, start, feed):
    play(feed, 100, 105)
    recent = play(feed, start, start + 2, period=period)
    assert recent.time.tolist() == [frame / 10 for frame in range(start * 10, start * 10 + 20)]
    assert (recent.period == period).all()


def test_a_refused_frame_changes_nothing(feed):
    play(feed, 0, 3)
    for frame, message in [
        ((1, 2.9, AWAY_HAS_IT), "in order"),
        ((1, 1.0, AWAY_HAS_IT), "in order"),
        ((1, np.nan, AWAY_HAS_IT), "time in seconds"),
        ((1, None, AWAY_HAS_IT), "time in seconds"),
        ((9, 3.0, AWAY_HAS_IT), "period 9"),
        ((1, 3.0, {"referee": (0, 0)}), "not an agent's name"),
        ((1, 3.0, {"ball": "here"}), "Give x and y"),
        ((1, 3.0, AWAY_HAS_IT, "us"), "home, away or None"),
        ((1, 3.0, AWAY_HAS_IT, "home", {"1"}), "not an agent's name"),
    ]:
        with pytest.raises(JaxfootError, match=message):
            feed.push(*frame)
    assert feed.push(1, 3.0, {}) is None
    assert len(play(feed, 3, 3.1).time) == 31


def test_passing_tracks_are_forgotten(feed):
    for frame in range(200):
        recent = feed.push(1, frame / 10, {f"home:{frame}": (0, 0)})
    assert len(recent.players) == 41
