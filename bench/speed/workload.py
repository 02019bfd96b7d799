"""What the speed suite times, and for how long."""

from typing import NamedTuple

from jaxfoot.models import Baller2vec, Fast, Paper


class Workload(NamedTuple):
    """The defaults are the published rows."""

    paper: Paper = Paper()
    fast: Fast = Fast()
    baller2vec: Baller2vec = Baller2vec()
    published: Baller2vec = Baller2vec(width=512, hidden=2048, token_hidden=(128, 256))
    agents: int = 21
    batch: int = 32
    seconds: float = 2.0
    """Of timed calls for each side of a row."""
    quick: bool = False
    """Leaves out torch.compile, and takes few runs for `assign` and `cluster`."""
    batches: tuple[int, ...] = (1, 32, 128)
    squads: tuple[int, ...] = (5, 11, 21, 41)
    horizons: tuple[int, ...] = (5, 15, 25, 35)


QUICK = Workload(
    published=Baller2vec(),
    batch=2,
    seconds=0.05,
    quick=True,
    batches=(1, 2),
    squads=(21,),
    horizons=(25,),
)
"""Only shows that the suite works."""
