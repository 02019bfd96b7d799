import numpy as np
import pytest

from jaxfoot.runs import ClusterSettings, detect, learn
from jaxfoot.synthetic import RUN_TYPES, simulate
from jaxfoot.tracking import AWAY, HOME, Match, Pitch, Player, write

SPRINT = {0: 3, 2: 3, 3: 7, 5: 7, 7: 4, 8: 2.5}
"""Speed by time: it passes 5 m/s at 2.5 s, at 4 m/s², and eases down to 4 m/s at 7 s."""
STANDING = {"mate": (10, 4), "other": (-4, -8), "keeper": (-50, 0), "back": (35, 0)}


@pytest.fixture
def scene():
    """Ten seconds in which home's runner goes along +x from (-20, 20) and the rest stand still.

    Home attacks +x and has the ball, at the feet of `mate`. `back` is away's only player.
    """

    def build(speeds=SPRINT, rate=25):
        time = np.arange(round(10 * rate)) / rate
        fine = np.linspace(0, 10, 10_001)
        covered = np.cumsum(np.interp(fine, list(speeds), list(speeds.values()))) / 1000
        positions = np.tile(np.array([(-20, 20), *STANDING.values()], float), (len(time), 1, 1))
        positions[:, 0, 0] += np.interp(time, fine, covered)
        names = ["runner", *STANDING]
        return Match(
            name="scene",
            pitch=Pitch(),
            players=tuple(Player(AWAY if name == "back" else HOME, name) for name in names),
            period=np.ones(len(time), int),
            time=time,
            positions=positions,
            ball=positions[:, 1].copy(),
            goalkeeper=np.tile(np.array(names) == "keeper", (len(time), 1)),
            possession=np.full(len(time), HOME),
            in_play=np.ones(len(time), bool),
            home_direction={1: 1},
        )

    return build


@pytest.fixture(scope="session")
def simulation():
    return simulate(seed=1, minutes=40, frame_rate=10)


@pytest.fixture(scope="session")
def runs(simulation):
    return detect(simulation.match)


@pytest.fixture(scope="session")
def vocabulary(runs):
    return learn(runs, ClusterSettings(k=len(RUN_TYPES)))


@pytest.fixture(scope="session")
def labelled(vocabulary, runs):
    return vocabulary.label(runs)


@pytest.fixture(scope="session")
def match_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("matches")
    for seed, name in enumerate(["first", "second"]):
        write(simulate(seed=seed, minutes=8, frame_rate=10).match, folder / f"{name}.parquet")
    return folder / "first.parquet", folder / "second.parquet"
