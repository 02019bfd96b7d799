from dataclasses import replace

import numpy as np
import pytest

from jaxfoot.models import Paper, Protocol
from jaxfoot.scenes.origins import scoring_origins
from jaxfoot.scenes.windows import cut
from jaxfoot.tracking import AWAY, Match, Pitch, Player


def walkers(time, players=2):
    """Everyone moves along x at 1 m/s, in a lane of their own."""
    time = np.asarray(time, float)
    tracks = np.stack(np.broadcast_arrays(time[:, None], np.arange(players + 1.0)[None]), -1)
    return Match(
        "walkers",
        Pitch(),
        tuple(Player(index % 2, str(index)) for index in range(players)),
        np.ones(len(time), int),
        time,
        tracks[:, 1:].astype(np.float32),
        tracks[:, 0].astype(np.float32),
        np.zeros((len(time), players), bool),
        np.zeros(len(time), int),
        np.ones(len(time), bool),
        {1: 1},
    )


def window_at(match, seconds, protocol=None):
    return cut(match, np.array([np.abs(match.time - seconds).argmin()]), protocol or Protocol())


@pytest.mark.parametrize("rate", [2, 5, 10, 25, 29.97, 50])
def test_any_frame_rate_is_resampled_by_timestamp(rate):
    match = walkers(np.arange(int(20 * rate)) / rate)
    window = window_at(match, 10)
    expected = match.time[window.origin[0]] + 0.16 * np.arange(-34, 26)
    assert window.seen[0, :3].all() and not window.seen[0, 3:].any()
    np.testing.assert_allclose(window.truth[0, 1, :, 0], expected, atol=2e-3)


def test_missing_frames_are_masked_and_a_break_ends_the_window():
    time = np.arange(500) / 25
    match = walkers(time[~((time > 8.1) & (time < 8.5)) & ~((time > 12) & (time < 12.7))])
    times = 10 + 0.16 * np.arange(-34, 26)
    expected = ~((times > 8.1) & (times < 8.5)) & (times < 12.01)
    assert window_at(match, 10).seen[0, 1].tolist() == expected.tolist()


def test_a_track_is_cut_at_a_jump_but_the_ball_is_not():
    match = walkers(np.arange(500) / 25)
    match.positions[match.time > 9, 0, 1] += 20
    match.ball[match.time > 9, 1] += 20
    seen = window_at(match, 10).seen[0]
    assert seen[0].all() and seen[1].tolist() == [False] * 28 + [True] * 32


def test_play_is_turned_so_that_the_team_in_possession_attacks_right():
    match = walkers(np.arange(500) / 25)
    window = window_at(replace(match, possession=match.possession + AWAY), 10)
    assert window.role[0, :3].tolist() == [0, 2, 1]
    assert window.truth[0, 2, 34].tolist() == [-10, -2]


def test_paper_scenes_leave_goalkeepers_out_and_a_crowd_is_kept_whole():
    match = walkers(np.arange(500) / 25, players=30)
    match.goalkeeper[:, :2] = True
    assert window_at(match, 10).current.sum() == 31
    assert window_at(match, 10, Paper().protocol).current.sum() == 29


def test_scoring_skips_dead_ball_only_where_the_file_says_so():
    match = walkers(np.arange(751) / 25)
    match.in_play[(match.time > 11) & (match.time < 19)] = False
    origins = match.time[scoring_origins(match, Protocol())]
    np.testing.assert_allclose(origins, [5.44, 6.24, 24.64, 25.44])
    guessed = replace(match, inferred=frozenset({"in_play"}))
    assert len(scoring_origins(guessed, Protocol())) == 26


def test_any_protocol_decides_the_rate_and_both_lengths():
    window = window_at(walkers(np.arange(500) / 25), 10, Protocol(rate=10, history=8, horizon=30))
    np.testing.assert_allclose(window.truth[0, 1, :, 0], 10 + np.arange(-7, 31) / 10, atol=2e-3)


def test_a_set_number_of_agents_keeps_the_ball_and_those_nearest_to_it():
    match = walkers(np.arange(500) / 25, players=30)
    match.ball[:, 1] = 20.2
    assert window_at(match, 10, Protocol(agents=4)).who.tolist() == [[0, 19, 20, 21]]


def test_a_goalkeeper_who_has_just_left_the_picture_is_still_one():
    match = walkers(np.arange(500) / 25)
    match.goalkeeper[match.time < 9.5, 1] = True
    match.positions[match.time >= 9.5, 1] = np.nan
    assert window_at(match, 10).role[0, :3].tolist() == [0, 1, 4]
    assert window_at(match, 10, Paper().protocol).current.sum() == 2


def test_windows_without_their_future_have_the_same_past(short_match):
    origins, protocol = np.array([300, 900]), Protocol(skipped=15)
    whole, past = (cut(short_match, origins, protocol, future) for future in (True, False))
    assert whole.seen[..., 35:].any() and not past.seen[..., 35:].any()
    for ours, theirs in zip(*(w.scenes(w.who < 0) for w in (whole, past)), strict=True):
        np.testing.assert_array_equal(ours, theirs)
