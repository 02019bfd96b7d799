"""Units, origin and orientation are judged by the play, and no suggestion gives wrong data."""

import re
from ast import literal_eval

import numpy as np
import pytest

from jaxfoot import JaxfootError
from jaxfoot.tracking import HOME, read


def offered(table, **options):
    """The cases that a refusal offers, each with its options."""
    with pytest.raises(JaxfootError) as refusal:
        read(table, **options)
    return [
        (case, {name: literal_eval(value) for name, value in re.findall(r"(\w+)=('.*?')", call)})
        for case, call in re.findall(r"(.*):\n  (read.*)", str(refusal.value))
    ]


def on_grid(table, length, width):
    """From a corner, with y running down."""
    return table.assign(x=(table.x / 105 + 0.5) * length, y=(0.5 - table.y / 68) * width)


@pytest.mark.parametrize("grid", [(120, 80), (1, 1), (100, 100), (105, 68), (10500, 6800)])
def test_both_readings_of_y_are_offered_with_a_way_to_choose(grid, bare):
    truth, table = read(bare), on_grid(bare, *grid)
    choices = offered(table)
    assert len(choices) == 2
    for case, options in choices:
        match = read(table, **options)
        mirror = np.array([[[1, 1 if "y runs down" in case else -1]]])
        np.testing.assert_allclose(match.positions, truth.positions * mirror, atol=1e-3)
        id, side = re.search(r"home player (\w+) plays on the team's (\w+)", case).groups()
        column = [(p.team, p.id) for p in match.players].index((HOME, id))
        y = np.nanmean(match.between(1).positions[:, column, 1]) * match.home_direction[1]
        assert side == ("left" if y > 0 else "right")


@pytest.mark.parametrize("origin", [None, "bottom-left"])
def test_a_reading_that_only_shrinks_the_play_is_refused(origin, play):
    choices = offered(on_grid(play, 120, 80), units="ft", origin=origin)
    assert "120x80" in {options["units"] for _, options in choices}
    assert "ft" not in {options.get("units") for _, options in choices}


def test_small_numbers_are_not_accepted_unasked(bare):
    vest = on_grid(bare[(bare.team == "home") & (bare.player == "7") & (bare.period == 1)], 1, 1)
    assert {"units": "0-1", "origin": "top-left"} in [options for _, options in offered(vest)]


def test_a_shrunken_match_is_not_accepted_unasked(play):
    small = play.assign(x=play.x / 5, y=play.y / 5)
    with pytest.raises(JaxfootError, match="small area"):
        read(small)
    assert np.nanmax(read(small, units="m").positions) < 12


def test_play_in_one_corner_is_not_accepted_unasked(scene):
    paths = {
        f"{team}_{n}": lambda t, n=n, gap=gap: (5 + 8 * n + gap + 2 * t, 4 + 5 * n + t)
        for n in range(5)
        for team, gap in (("home", 0), ("away", 2))
    }
    table = scene(4, **paths)
    origins = {options["origin"] for _, options in offered(table)}
    assert origins == {"centre", "bottom-left", "top-left"}
    assert read(table, origin="centre").positions[0, 0].tolist() == [5, 4]


def test_feet_are_not_taken_for_metres_in_a_small_area(scene):
    paths = {
        f"{team}_{n}": lambda t, n=n, gap=gap: (14 * np.sin(t + n) + gap, 12 * n - 30 + 2 * t)
        for n in range(6)
        for team, gap in (("home", -9), ("away", 9))
    }
    assert {"units": "ft"} in [options for _, options in offered(scene(4, **paths))]


def following_possession(table, x, y):
    away = table.possession == "away"
    away ^= away.groupby(table.period).transform("first")
    return table.assign(x=table.x * np.where(away, x, 1), y=table.y * np.where(away, y, 1))


@pytest.mark.parametrize("labels", [[], ["possession"]])
def test_a_pitch_that_turns_with_possession_is_turned_back(labels, labelled, assert_same):
    match = read(following_possession(labelled, -1, -1).drop(columns=labels))
    assert_same(match, read(labelled.drop(columns=labels)))
    assert any("turned back" in note for note in match.notes)


def test_turns_that_cannot_be_undone_are_refused(labelled):
    with pytest.raises(JaxfootError, match="mirrored whenever possession changes"):
        read(following_possession(labelled, -1, 1))
    with pytest.raises(JaxfootError, match="turns round whenever possession changes"):
        read(following_possession(labelled, -1, -1)[~labelled.time.between(30, 40)])


@pytest.mark.parametrize("team", ["home", "away"])
def test_one_team_without_its_goalkeeper_needs_a_direction(team, bare):
    outfield = bare[(bare.team == team) & (bare.player != "1")]
    with pytest.raises(JaxfootError, match="`direction=`"):
        read(outfield)
    match = read(outfield, direction="right,left")
    assert match.home_direction == {1: 1, 2: -1}
    assert not match.goalkeeper.any()


@pytest.mark.parametrize("listed", [False, True])
@pytest.mark.parametrize("when", [25, 90])
def test_an_outfield_player_takes_over_in_goal(when, listed, bare):
    table = bare[bare.period == 1]
    late = (table.team == "home") & (table.time >= when)
    table = table[~(late & (table.player == "4"))]
    table = table.assign(player=table.player.mask(late & (table.player == "1"), "4"))
    if listed:
        table = table.assign(position=np.where(table.player == "1", "GK", "CB"))
    match = read(table)
    home = match.goalkeeper[:, match.team == HOME]
    assert (home.sum(axis=1) == 1).all()
    keepers = np.array([match.players[index].id for index in home.argmax(axis=1)])
    assert (keepers == np.where(match.time >= when, "4", "1")).all()
