"""The words and paths of forecast pictures, from forecasts that are made by hand."""

from dataclasses import replace

import numpy as np
import pytest
from matplotlib.text import Annotation

from jaxfoot import Forecast, JaxfootError
from jaxfoot.report import forecast_figures
from jaxfoot.report.forecast_figures import plot_forecast
from jaxfoot.tracking import NOBODY, pass_table

ORIGIN = 750


@pytest.fixture(scope="module")
def standing(short_match, bundled):
    """A forecast that everyone stays where they are. Player 3 is called `Ann P3`, and so on."""
    players = [replace(each, name=f"Ann P{who}") for who, each in enumerate(short_match.players, 1)]
    names = "Borussia Verein für Leibesübungen 1900", "Real Club $Deportivo$ de La Coruña"
    match = replace(short_match, players=tuple(players), team_names=names)
    who = np.flatnonzero(~np.isnan(match.objects(np.array(ORIGIN))[:, 0]))
    still = match.objects(np.full(bundled.protocol.horizon, ORIGIN)).swapaxes(0, 1)[who]
    return Forecast(
        match, "mp", "everyone", bundled.protocol, np.full_like(who, ORIGIN), who, still
    )


@pytest.fixture
def drawn(monkeypatch, tmp_path):
    def draw(*forecasts):
        figures = []
        monkeypatch.setattr(forecast_figures, "save_figure", lambda made, _: figures.append(made))
        plot_forecast(forecasts[0], tmp_path / "a.png", *forecasts[1:])
        return figures[0]

    return draw


def names_in(axes):
    return {text.get_text() for text in axes.texts if isinstance(text, Annotation)}


def test_a_what_if_is_named_and_stands_beside_the_unchanged_forecast(standing, drawn):
    moved = standing.positions.copy()
    moved[standing.who.searchsorted([3, 15, 16]), :, 0] += [[9], [4], [0.2]]
    waypoints = {3: np.array([[2.0, *moved[3, -1]]])}
    figure = drawn(replace(standing, positions=moved, waypoints=waypoints), standing)
    left, right = figure.axes
    assert left.get_title() == "Unchanged: everyone"
    assert right.get_title().endswith("Most moved: P15 (4.0 m)")
    assert {"P3", "2 s"} <= names_in(right) and len(names_in(left)) > 15
    for axes, forecast in ((left, standing.positions), (right, moved)):
        ends = [line.get_xydata()[-1] for line in axes.lines if line.get_marker() == "X"]
        np.testing.assert_allclose(np.sort(ends, 0), np.sort(forecast[:, -1], 0))
    with pytest.raises(JaxfootError, match="same time"):
        drawn(standing, replace(standing, origin=standing.origin + 1))


def test_the_key_fits_however_long_the_names(standing, drawn):
    figure = drawn(replace(standing, radius=np.ones(standing.positions.shape[:2])))
    figure.draw_without_rendering()
    (key,) = figure.legends
    assert all(figure.bbox.contains(*corner) for corner in key.get_window_extent().corners())
    assert key.get_window_extent().y1 < figure.axes[0].get_window_extent().y0


def test_samples_without_a_ball_say_nothing_of_who_has_it(standing, drawn):
    match = replace(standing.match, ball=standing.match.ball * np.nan)
    players = {name: getattr(standing, name)[1:] for name in ("origin", "who", "positions")}
    holder = np.full((len(players["who"]), 1, 26), NOBODY)
    samples = players["positions"][:, None]
    figure = drawn(replace(standing, match=match, samples=samples, holder=holder, **players))
    assert [axes.get_title("left") for axes in figure.axes] == ["What happened", "Sample 1"]
    assert figure.get_suptitle().endswith("The ball is not in view.")


def test_each_sample_tells_who_has_the_ball(standing, drawn):
    holder = np.full((4, 26), 2)
    holder[1, 5:], holder[1, 9:15], holder[1, 18:] = NOBODY, 3, 15
    holder[2, 5:], holder[3, 20:] = 3, NOBODY
    rows = len(standing.who)
    samples = standing.positions[:, None].repeat(4, 1)
    figure = drawn(replace(standing, samples=samples, holder=np.tile(holder, (rows, 1, 1))))
    real, *titles = (axes.get_title("left") for axes in figure.axes)
    assert titles == ["1. P2 keeps it", "2. P2 → P3, lost to P15", "3. P2 → P3", "4. P2 → ?"]
    assert names_in(figure.axes[2]) - {""} == {"P2", "P3", "P15"}
    assert "nobody new (50%), P3 (50%)" in figure.get_suptitle()

    passes = pass_table(standing.match).query("period == 1 and 30 < end < 34")
    who = {(["home", "away"][p.team], p.id): at for at, p in enumerate(standing.match.players, 1)}
    receivers = [
        f"P{who[each]}" for each in zip(passes.receiver_team, passes.receiver, strict=True)
    ]
    assert receivers and set(receivers) <= set(real.replace(",", "").split())
