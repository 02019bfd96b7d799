"""The `control` row of the speed table: pitch control on a grid of 1 m, frame after frame."""

import numpy as np

from bench.opponents import control_numpy
from bench.speed.runs import Pair
from jaxfoot.runtime import CORES
from jaxfoot.space import pitch_control, take_snapshots
from jaxfoot.space.surface import cell_centres
from jaxfoot.synthetic import simulate
from jaxfoot.tracking.infer.possession import last_in_possession

FRAMES, QUICK_FRAMES = 250, 4


def control_pair(quick: bool, threads: int = CORES) -> Pair:
    """Surfaces of 105 x 68 cells with 22 players, from NumPy arrays. Both give (chances,).

    The opponent shares the frames among `threads`, since XLA uses every core too.
    """
    match = simulate(seed=0, minutes=1).match
    frames = np.linspace(25, len(match.time) - 1, QUICK_FRAMES if quick else FRAMES).astype(int)
    snapshots, _ = take_snapshots(match, frames, last_in_possession(match, default=0)[frames])
    points = cell_centres(match.pitch, 105, 68).reshape(-1, 2)
    return (
        lambda: (np.asarray(pitch_control(snapshots, points)),),
        lambda: (control_numpy.pitch_control(snapshots, points, threads=threads),),
    )
