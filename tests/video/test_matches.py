"""What the command and `write_video` hand to the renderer."""

from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pytest

import jaxfoot
from jaxfoot import JaxfootError
from jaxfoot.report.video import Video, matches, write_video
from jaxfoot.report.video.animation import value_at
from jaxfoot.runs import detect, save_runs
from jaxfoot.space import control_surface


@pytest.fixture(scope="module")
def runs(short_match_file):
    return detect(jaxfoot.read(short_match_file))


@pytest.fixture
def shown(monkeypatch):
    """The animations of the latest video, which is not drawn."""
    animations = []

    def keep(given, path, **_):
        animations[:] = given
        return Video(Path(path), len(animations), 0)

    monkeypatch.setattr(matches, "write_animation", keep)
    return animations


def numbers(animations):
    return [int(each.caption.split()[1]) for each in animations]


def test_a_moment_becomes_a_file(cli, short_match_file, tmp_path):
    options = "--at", "0:30", "--before", "0.4", "--after", "0.6", "--width", "320"
    status, out, _ = cli("video", short_match_file, *options, "-o", tmp_path / "a.mp4")
    assert status == 0 and "1.0 s of video" in out
    with av.open(tmp_path / "a.mp4") as file:
        assert len(list(file.decode(video=0))) == 26


def test_a_number_means_the_run_that_detection_gave_it(
    cli, short_match_file, runs, shown, tmp_path
):
    table = runs.off_ball().table
    chosen = [table[table.direction == way].iloc[-1] for way in (-1, 1)]
    options = [word for run in chosen for word in ("--run", run.run)]
    assert cli("video", short_match_file, *options, "-o", tmp_path / "a.mp4")[0] == 0
    captions = [each.caption for each in shown]
    for run, play in zip(chosen, shown, strict=True):
        (runner,) = [row for row, agent in enumerate(play.agents) if agent.highlighted]
        start = value_at(play.times, play.positions, run.start)[runner]
        np.testing.assert_allclose(
            start, run.direction * np.array([run.x_start, run.y_start]), atol=1
        )
        np.testing.assert_allclose(play.arrows[0].points[0], start, atol=1)
        assert play.home_direction == (1 if run.team == "home" else -1)
        assert play.title.lower() == f"player {run.player}: {run['name']}"
    write_video(short_match_file, tmp_path / "a.mp4", runs=runs.select(run=[x.run for x in chosen]))
    assert sorted(each.caption for each in shown) == sorted(captions)  # With or without values.


def test_a_reel_takes_saved_runs_and_filters(cli, short_match_file, runs, shown, tmp_path):
    save_runs(runs, tmp_path / "runs.parquet")
    options = "--team", "home", "--sort", "distance", "--count", "2", "-o", tmp_path / "a.gif"
    status, out, _ = cli("video", short_match_file, tmp_path / "runs.parquet", *options)
    best = runs.off_ball().select(team="home").best(2, "distance")
    assert status == 0 and "2 runs" in out and numbers(shown) == best.table.run.tolist()


def test_runs_are_drawn_only_from_their_own_match(short_match, shown, tmp_path):
    first, second = (short_match.between(period) for period in (1, 2))
    first, second = replace(first, name="first"), replace(second, name="second")
    both = detect([first, second], value=False).off_ball()
    write_video([second, first], tmp_path / "a.mp4", runs=both)
    assert (
        numbers(shown)
        == both.table.sort_values("match", ascending=False, kind="stable").run.tolist()
    )
    for given, wanted, message in [
        (first, both, "second as well"),
        ([first, replace(second, name="third")], both, "second as well"),
        (replace(first, positions=-first.positions), both.select(match="first"), "not detected in"),
        (first, both.take(both.table.run < 0), "no runs"),
    ]:
        with pytest.raises(JaxfootError, match=message):
            write_video(given, tmp_path / "a.mp4", runs=wanted)


def test_a_time_is_read_on_the_match_clock_or_the_files(short_match, shown, tmp_path):
    second = short_match.period == 2
    restarting = replace(short_match, time=short_match.time - second * short_match.time[second][0])
    for at, period in [("45:20", None), ("45:20", 2), ("0:20", 2), (20, 2)]:
        write_video(restarting, tmp_path / "a.mp4", at=at, period=period)
        (play,) = shown
        assert [play.clock(time) for time in play.times[[0, -1]]] == ["45:15", "45:25"]


def test_a_break_is_cut_and_estimates_are_marked(short_match, shown, tmp_path):
    filled = np.zeros((len(short_match.time), 1 + len(short_match.players)), bool)
    filled[:, 3] = True
    broken = replace(short_match, filled=filled).take(np.abs(short_match.time - 32) > 1)
    write_video(broken, tmp_path / "a.mp4", at=30)
    np.testing.assert_allclose(
        [each.times[[0, -1]] for each in shown], [[25, 31], [33, 35]], atol=0.1
    )
    assert (shown[0].estimated == filled[:1]).all()


@pytest.mark.parametrize("team", [0, 1])
def test_control_is_the_librarys_in_the_teams_colours(short_match, shown, tmp_path, team):
    at = float(short_match.time[(short_match.possession == team) & (short_match.time > 5)][0])
    write_video(short_match, tmp_path / "a.mp4", at=at, before=0, after=0.4, control=True)
    kept = control_surface(short_match, at, cell=2).control
    np.testing.assert_allclose(
        shown[0].shading.values[0], (2 * kept - 1) * (1 - 2 * team), atol=1e-3
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "Choose what to show"),
        (["--at", "30", "--run", "1"], "not both"),
        (["--at", "9999"], "outside the match"),
        (["--at", "45+3:00"], "no tracking at 45+3:00"),
        (["--at", "half"], "not a time"),
        (["--run", "9999"], "no run 9999"),
        (["--run", "1", "--period", "2"], "--period goes with --at"),
        (["--at", "30", "--before", "nan"], "--before must be"),
        (["--at", "30", "--width", "9999"], "--width must be"),
        (["--at", "30", "--speed", "0"], "--speed must be"),
        (["--at", "30", "--samples", "999"], "up to 100"),
        (["--at", "30", "--model", "coast"], "--samples 20"),
        (["--at", "30", "-o", "a.avi"], ".mp4 or .gif"),
    ],
)
def test_a_mistake_is_one_message_and_no_file(cli, short_match_file, tmp_path, options, message):
    status, out, err = cli("video", short_match_file, "-o", tmp_path / "a.mp4", *options)
    assert (status, out, err.count("\n")) == (2, "", 1) and message in err
    assert not list(tmp_path.iterdir())


def test_futures_fan_out_from_the_ball_and_the_duel_for_it(short_match, shown, tmp_path):
    class Drifting(jaxfoot.Model):
        """Sample k ends k metres along, plus the seed. The real sampler is slow to compile."""

        def forecast_frames(self, match, origins, samples, seed):
            now = match.objects(origins)[0]
            (who,) = np.nonzero(~np.isnan(now[:, 0]))
            ahead = np.linspace(0, np.arange(samples) + seed, 25).T[None, ..., None]
            paths = now[who, None, None] + ahead
            rows = origins.repeat(len(who)), who, paths.mean(1)
            return jaxfoot.Forecast(match, "mp", "", self.protocol, *rows, samples=paths)

    model = Drifting(jaxfoot.load("velocity").network, {})
    write_video(short_match, tmp_path / "a.mp4", at=30, samples=3, seed=4, model=model)
    futures, now = shown[0].futures, value_at(shown[0].times, shown[0].positions, 30)
    assert futures.times[[0, -1]] == pytest.approx([30, 34])
    kept = np.flatnonzero(~np.isnan(futures.positions[-1, 0, :, 0]))
    metres = np.linalg.norm(now[1:, None] - now[None], axis=-1)
    first = np.nanargmin(metres[:, 0])
    opposed = short_match.team != short_match.team[first]
    assert set(kept) == {
        0,
        1 + first,
        1 + np.nanargmin(np.where(opposed, metres[:, 1 + first], np.nan)),
    }
    np.testing.assert_allclose(
        futures.positions[[0, -1], 2][:, kept], [now[kept], now[kept] + 6], atol=1e-4
    )
    write_video(short_match, tmp_path / "a.mp4", at=1, samples=3, model=model)
    assert shown[0].futures is None and "Too little tracking" in shown[0].caption
