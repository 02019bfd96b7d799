"""What the speed suite times, and for how long."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from jaxfoot.forecast import Model, load
from jaxfoot.models import Baller2vec, Fast, Network, Paper, build
from jaxfoot.training.settings import given_settings


def scored_baller2vec() -> Network:
    """The small one of Table 2."""
    config = Path(__file__).parents[2] / "configs" / "accuracy" / "baller2vec.toml"
    return build("baller2vec", given_settings(config)["network"])


class Workload(NamedTuple):
    """The defaults are the published rows."""

    paper: Paper = Paper()
    fast: Fast = Fast()
    baller2vec: Baller2vec = Baller2vec()
    published: Baller2vec = Baller2vec(width=512, hidden=2048, token_hidden=(128, 256))
    small: Callable[[], Network] = scored_baller2vec
    sampler: Callable[[], Model] = load
    """The bundled model, with the very settings that its samples are scored with."""
    agents: int = 21
    batch: int = 32
    seconds: float = 2.0
    """Of timed calls for each side of a row."""
    runs: int = 1
    """Times that a row's turns are taken. The run with the median ratio is reported."""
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
