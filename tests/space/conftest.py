import numpy as np
import pytest

from jaxfoot.space import Snapshot


@pytest.fixture
def crowd():
    """Three random scenes of three against four, with one of each team absent."""
    random = np.random.default_rng(0)

    def draw(scale, *shape):
        return random.normal(0, scale, (3, *shape, 2)).astype(np.float32)

    snapshots = Snapshot(draw(8), draw(10, 3), draw(10, 4), draw(2, 3), draw(2, 4))
    snapshots.attackers[:, -1] = snapshots.defenders[:, -1] = np.nan
    snapshots.defender_velocities[:, -1] = np.nan
    return snapshots
