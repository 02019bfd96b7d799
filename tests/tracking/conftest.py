from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from jaxfoot.synthetic import simulate

REQUIRED = ["period", "time", "team", "player", "x", "y"]


def _plain(match):
    """The table as a user would have it: to the centimetre, and with no metadata."""
    table = match.to_frame().drop(columns="position").astype({"x": float, "y": float}).round(2)
    table.attrs = {}
    return table


@pytest.fixture(scope="session")
def simulated():
    return simulate(seed=3, minutes=4, frame_rate=10).match


@pytest.fixture
def labelled(simulated):
    return _plain(simulated)


@pytest.fixture
def bare(labelled):
    return labelled[REQUIRED]


@pytest.fixture
def clip(simulated):
    """Six seconds, with every label."""
    return _plain(simulated.between(1, 58, 64))


@pytest.fixture
def play(simulated):
    """Twenty seconds, with no labels."""
    return _plain(simulated.between(1, 50, 70))[REQUIRED].reset_index(drop=True)


@pytest.fixture(scope="session")
def widen():
    """A long table as a wide one: `widen(table, "{}_{}".format)`, from team and player."""

    def build(table, name="{}_{}".format):
        pairs = table.pivot(index="time", columns=["team", "player"], values=["x", "y"])
        pairs.columns = [f"{'ball' if t == 'ball' else name(t, p)}_{axis}" for axis, t, p in pairs]
        labels = [column for column in ("possession", "in_play") if column in table]
        return pairs.join(table.groupby("time")[labels].first()).reset_index()

    return build


@pytest.fixture
def scene():
    """A table from paths: `scene(4, ball=lambda t: (t, 0), home_7=(1, 2))`, at 10 Hz."""

    def build(seconds, **paths):
        time = np.arange(round(seconds * 10)) / 10
        parts = []
        for name, path in paths.items():
            x, y = path(time) if callable(path) else path
            team, _, player = name.partition("_")
            columns = {"time": time, "team": team, "player": player or team, "x": x, "y": y}
            parts.append(pd.DataFrame(columns))
        return pd.concat(parts, ignore_index=True)

    return build


@pytest.fixture(scope="session")
def assert_same():
    def check(one, other, metres=0.0, labels=("goalkeeper", "possession", "in_play")):
        assert [(p.team, p.id) for p in one.players] == [(p.team, p.id) for p in other.players]
        assert one.home_direction == other.home_direction
        np.testing.assert_allclose(one.time, other.time, atol=1e-9)
        for name in ("positions", "ball"):
            np.testing.assert_allclose(getattr(one, name), getattr(other, name), 0, metres)
        for name in ("period", *labels):
            np.testing.assert_array_equal(getattr(one, name), getattr(other, name), name)

    return check


@pytest.fixture(scope="session")
def vendor_files():
    folder = Path(str(files("kloppy"))) / "tests" / "files"
    if not folder.is_dir():
        pytest.skip("this kloppy ships no sample files")
    return folder
