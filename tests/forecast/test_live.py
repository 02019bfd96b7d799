from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from jaxfoot import JaxfootError, Live
from jaxfoot.tracking import TEAMS, read


def frames(match):
    names = [f"{TEAMS[player.team]}:{player.id}" for player in match.players]
    for index, positions in enumerate(match.positions):
        seen = {name: xy for name, xy in zip(names, positions, strict=True) if not np.isnan(xy[0])}
        yield (
            int(match.period[index]),
            match.time[index],
            seen | {"ball": match.ball[index]},
            TEAMS[match.possession[index]],
            {name for name, keeps in zip(names, match.goalkeeper[index], strict=True) if keeps},
        )


def ordered(forecast):
    return forecast.to_frame().sort_values(["team", "player", "time"], ignore_index=True)


def test_live_equals_offline_through_a_substitution_in_bounded_memory(
    bundled, short_match, compilations
):
    arrival = np.isnan(short_match.positions[..., 0]).argmin(axis=0).max()
    match = short_match.take(slice(arrival - 150, arrival + 150))
    match = replace(match, ball=np.where((np.arange(300) // 10 == 20)[:, None], np.nan, match.ball))
    live = Live(bundled, match.home_direction)
    compilations.clear()
    results = [live.push(*frame) for frame in frames(match)]
    assert compilations == []
    assert [result is None for result in results] == [True] * 76 + [False] * 224
    for index in range(76, 300, 7):
        offline = bundled.forecast(match, period=2, at=match.time[index])
        pd.testing.assert_frame_equal(ordered(results[index]), ordered(offline), atol=1e-3)
    assert results[-1].match.positions.shape == results[120].match.positions.shape


def test_a_bad_frame_is_refused_and_the_feed_goes_on(bundled, short_match):
    live = Live(bundled, short_match.home_direction)
    *before, (period, time, seen, possession, keepers) = frames(short_match.between(1, 0, 3.04))
    for frame in before:
        live.push(*frame)
    for bad, message in [
        ((period, 1.0, seen, possession), "in order"),
        ((9, time, seen, possession), "period 9"),
        ((period, time, {"referee": (0, 0)}, possession), "not an agent's name"),
        ((period, time, seen, "us"), "home, away or None"),
    ]:
        with pytest.raises(JaxfootError, match=message):
            live.push(*bad)
    assert len(live.push(period, time, seen, possession, keepers).who) == 23


def test_a_bare_and_dirty_feed_forecasts_as_the_clean_file_does(bundled, short_match):
    table = short_match.between(1, 10, 14).to_frame()[
        ["period", "time", "team", "player", "x", "y"]
    ]
    table.attrs = {}
    match = read(table)
    live = Live(bundled, match.home_direction)
    for index, (period, time, seen, *_) in enumerate(frames(match)):
        if index == 90:
            assert live.push(period, 1e9, seen) is None
        forecast = live.push(period, time, seen | {"home:99": (9999, 9999)})
    offline = bundled.forecast(match, period=1, at=14)
    pd.testing.assert_frame_equal(ordered(forecast), ordered(offline), atol=1e-3)
