import numpy as np
import pytest

from jaxfoot.models import Baller2vec, Lstm, Scene, Simlpe

HISTORY, HORIZON = 6, 4
SMALL = {
    "lstm": Lstm(HISTORY, HORIZON, width=16, hidden=32),
    "simlpe": Simlpe(HISTORY, HORIZON, width=32, blocks=3, team_size=3),
    "baller2vec": Baller2vec(HISTORY, HORIZON, width=16, heads=2, hidden=32, layers=2),
}


@pytest.fixture
def small():
    return SMALL


@pytest.fixture
def scene():
    """A ball, three attackers and two defenders. One has a gap and one is absent."""
    rng = np.random.default_rng(0)
    steps = rng.normal(0, 0.4, (6, 1, 2)) + rng.normal(0, 0.1, (6, HISTORY + HORIZON, 2))
    positions = (rng.uniform(-30, 30, (6, 1, 2)) + steps.cumsum(1)).astype(np.float32)
    known = np.tile(np.arange(HISTORY + HORIZON) < HISTORY, (6, 1))
    known[2, 1:3] = known[3] = False
    return Scene(positions, known, np.array([2, 1, 0, 1, 2, 1], np.int32))
