from dataclasses import replace

import numpy as np
import pytest

from jaxfoot import JaxfootError
from jaxfoot.runs import RunIndex, detect, profile, similar_players, top_types
from jaxfoot.tracking import AWAY, Player


def test_rates_count_matches_without_a_run(scene):
    runs = detect([scene(), replace(scene({0: 1}), name="rest")], same_teams=True)
    minutes = 2 * 9.96 / 60
    for by in ("player", "team"):
        (row,) = profile(runs, by, "name").itertuples()
        assert (row.runs, row.share, row.per_90) == (1, 1, pytest.approx(90 / minutes, abs=0.01))


def test_rates_count_time_in_view_alike_for_teams_and_players(scene):
    match = scene()
    match.positions[match.time > 8, :3] = np.nan  # the whole outfield
    match.possession[match.time <= 1] = AWAY
    runs = detect([match, replace(scene(), name="next")], same_teams=True).select(match="scene")
    for by in ("player", "team"):
        (row,) = profile(runs, by, "all").itertuples()
        assert (row.per_90, row.per_30_in_possession) == pytest.approx((5400 / 8, 1800 / 7), 0.001)


def test_a_shirt_number_is_looked_up_match_by_match(scene):
    def wearing(name, numbers):
        players = (replace(p, number=n) for p, n in zip(scene().players, numbers, strict=True))
        return replace(scene(), name=name, players=tuple(players))

    runs = detect([wearing("a", [7, 8, 9, 1, 7]), wearing("b", [8, 7, 9, 1, 2])], value=False)
    assert runs.select(player=7).table["match"].tolist() == ["a"]
    assert len(runs.select(player="away:7")) == 0


def test_unnamed_teams_are_kept_apart_and_named_ones_joined(scene):
    matches = [scene(), replace(scene(), name="next")]
    assert profile(detect(matches), of="name").team_name.tolist() == ["next home", "scene home"]
    named = [replace(match, team_names=("Ajax", "PSV")) for match in matches]
    assert profile(detect(named), of="name")[["team_name", "runs"]].to_numpy().tolist() == [
        ["Ajax", 2]
    ]
    with pytest.raises(JaxfootError, match="Two matches are named"):
        detect([scene(), scene()])


def test_anonymous_tracks_count_only_for_their_team(scene):
    match = scene()
    runs = detect(replace(match, players=(Player(0, "x", anonymous=True), *match.players[1:])))
    assert [len(profile(runs, by, "name")) for by in ("player", "position", "team")] == [0, 0, 1]


def test_profiles_add_up(labelled):
    for by in ("player", "position", "team"):
        assert (
            profile(labelled, by).groupby("type").runs.sum().to_dict()
            == labelled.table["type"].value_counts().to_dict()
        )
    # A substitute and the player replaced share one match between them.
    assert labelled.players.groupby("team").minutes.sum().tolist() == pytest.approx(
        [440] * 2, abs=0.1
    )
    own = labelled.select(player=9, team="away").table["type"].value_counts()
    assert top_types(labelled, "9", "away").runs.tolist() == own.head(5).tolist()
    with pytest.raises(JaxfootError, match="Name the team: home, away"):
        top_types(labelled, "9")


def test_positions_are_guessed_where_the_file_has_none(simulation, runs):
    bare = tuple(replace(player, position=None) for player in simulation.match.players)
    guessed = detect(replace(simulation.match, players=bare)).players
    assert guessed.position_inferred.all()
    assert not runs.players.position_inferred.any()
    expected = {"GK": "goalkeeper", "LB": "full back", "RCB": "centre back", "ST": "forward"}
    known = runs.players.position.isin(expected)
    assert guessed.position[known].tolist() == runs.players.position[known].map(expected).tolist()


def test_similar_players_share_their_types(labelled):
    found = similar_players(labelled, "9", "away", count=3)
    assert found.similarity.is_monotonic_decreasing
    mine, theirs = (
        labelled.select(player=player, team=team).table["type"].value_counts(normalize=True)
        for player, team in [("9", "away"), (found.player[0], found.team_name[0])]
    )
    assert (found.player[0], found.team_name[0]) != ("9", "away")
    assert found.similarity[0] == pytest.approx(np.minimum(*mine.align(theirs)).sum(), abs=1e-3)


def test_search_agrees_with_a_loop(labelled):
    def sampled(path):
        steps = np.linspace(0, len(path) - 1, 12)
        return np.column_stack([np.interp(steps, np.arange(len(path)), axis) for axis in path.T])

    shapes = np.array([sampled(path) for path in labelled.aligned()])
    metres = np.abs(shapes - shapes[4]).sum(2).mean(1)
    table = labelled.table.assign(metres=metres).drop(index=4).sort_values("metres")
    index, run = RunIndex(labelled), labelled.table.run[4]
    found = index.like_run(run, 5).table
    assert found.run.tolist() == table.run.head(5).tolist()
    np.testing.assert_allclose(found.difference, table.metres.head(5), atol=0.01)
    filtered = index.like_run(run, 1000, team="away", type=[0, 1]).table
    assert filtered.run.tolist() == table.query("team == 'away' and type < 2").run.tolist()


@pytest.mark.parametrize("frame", ["pitch", "team"])
def test_a_sketch_finds_its_run(labelled, frame):
    path = labelled.aligned(frame)[-1]
    found = RunIndex(labelled).like_path(path[[0, len(path) // 2, -1]], 1, frame)
    assert found.table.run.item() == labelled.table.run.iloc[-1]


def test_filters_forgive_spelling_and_explain_mistakes(scene):
    match = scene()
    players = Player(0, "25", "Thomas Müller"), Player(0, "6", "Thomas Partey"), *match.players[2:]
    runs = detect(replace(match, players=players, team_names=("FC Bayern", "BVB")))
    assert len(runs.select(player="muller", team="bayern", name="ahead_of_the_ball")) == 1
    assert len(runs.select(player="partey")) == len(runs.select(name="overlap")) == 0
    for filters, message in [
        ({"player": "thomas"}, "more than one player"),
        ({"team": "PSG"}, "FC Bayern, BVB"),
        ({"type": 1}, "no types yet"),
        ({"run": 9}, "no run 9"),
    ]:
        with pytest.raises(JaxfootError, match=message):
            runs.select(**filters)
