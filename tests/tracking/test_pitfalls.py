"""What real tracking data does to frames, clocks and identities."""

import numpy as np
import pandas as pd
import pytest

from jaxfoot.tracking import Pitch, limits, read, summarise
from jaxfoot.tracking.io.identities import REUSE_SECONDS


def test_an_assumed_pitch_is_reported_and_rescales_nothing(clip):
    assumed, given = read(clip), read(clip, pitch=(110, 70))
    assert "pitch" in assumed.inferred - given.inferred
    assert given.pitch == Pitch(110, 70)
    np.testing.assert_array_equal(assumed.positions, given.positions)


def test_a_missing_ball_in_every_form(scene):
    table = scene(0.5, ball=(0.0, 0.0), home_1=(5, 5)).assign(z=0.0).astype({"x": object})
    table.loc[0, "x"], table.loc[1, "y"], table.loc[2, "z"] = None, np.nan, -10
    assert np.isnan(read(table.drop(3)).ball).all(axis=1).tolist() == [True] * 4 + [False]


def test_placeholders_and_strays_are_not_seen(scene):
    table = scene(
        2,
        ball=lambda t: (np.where(t < 1, 0, -52.5), np.where(t < 1, 0, 34)),
        home_1=lambda t: (np.where(t == 0.5, 9999, 5), 5),
        away_corner=lambda t: (np.minimum(52 + t, 52.5), 34),
    )
    match = read(table)
    assert match.dropped == {"placeholders": 10, "positions far off the pitch": 1}
    assert np.isnan(match.positions[..., 0]).sum(axis=0).tolist() == [1, 0]


def test_dead_frames_are_kept_and_gaps_are_breaks(labelled, simulated):
    assert not read(labelled).in_play.all()
    assert len(read(labelled).time) == len(simulated.time)
    gaps = labelled.time.between(10.05, 10.45) | labelled.time.between(20.05, 20.55)
    match = read(labelled[~gaps])
    assert match.time[match.stretches[:, 0]].tolist() == [0, 20.6, 0, 20.6]


@pytest.mark.parametrize("rate", [10, 25, 29.97, 50])
def test_the_frame_rate_comes_from_rounded_timestamps(rate, clip):
    match = read(clip.assign(time=((clip.time - 58) * 10 / rate).round(3)))
    assert match.frame_rate == pytest.approx(rate, rel=1e-3)


def test_officials_substitutes_and_frames_with_only_a_ball(scene):
    table = scene(
        3,
        ball=(0, 0),
        home_7=lambda t: (np.where(t < 1, 1, np.nan), 1),
        home_14=lambda t: (np.where(t >= 2, 2, np.nan), 2),
        referee_1=(3, 3),
        _unknown=(4, 4),
    )
    match = read(table)
    assert [player.id for player in match.players] == ["7", "14"]
    assert (~np.isnan(match.positions[..., 0])).sum(axis=1).tolist() == [1] * 10 + [0] * 10 + [
        1
    ] * 10
    assert match.dropped == {"rows of officials": 30, "rows with no team": 30}


def test_jumps_are_counted_and_left_for_consumers_to_cut(scene):
    match = read(
        scene(2, home_7=lambda t: (np.where(t < 1, 0, 20), 0), away_7=lambda t: (9 * t, 5))
    )
    assert summarise(match)["jumps"] == 1
    assert match.positions[9:11, 0, 0].tolist() == [0, 20]


def test_exact_repeats_are_dropped(clip, assert_same):
    match = read(pd.concat([clip, clip[100:146]]))
    assert match.dropped == {"repeated rows": 46}
    assert_same(match, read(clip))


def test_many_short_tracks_share_a_few_identities(bare):
    tracks = bare.assign(
        player=bare.player + "-" + (bare.time // 4 + 100 * bare.period).astype(str)
    )
    match = read(tracks)
    assert len(tracks.groupby(["team", "player"])) > 1300
    assert len(match.players) <= 200 < limits.IDENTITIES
    seen = ~np.isnan(match.positions[..., 0])
    assert seen.sum() == (bare.team != "ball").sum()
    for column in seen[match.periods[1]].T:
        gaps = np.diff(match.time[match.periods[1]][column])
        assert ((gaps < 0.11) | (gaps > REUSE_SECONDS - 1e-6)).all()
