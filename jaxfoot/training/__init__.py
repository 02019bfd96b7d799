"""Training: `train` for a whole run, and the pure pieces for a loop of your own."""

from jaxfoot.training.batches import batches
from jaxfoot.training.log import Progress
from jaxfoot.training.run import train
from jaxfoot.training.settings import Augment, Settings, Teachers
from jaxfoot.training.step import TrainState, init_state, loss, train_step

__all__ = [
    "Augment",
    "Progress",
    "Settings",
    "Teachers",
    "TrainState",
    "batches",
    "init_state",
    "loss",
    "train",
    "train_step",
]
