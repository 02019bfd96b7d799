"""Training: step, loop, sharding and resumable state."""

from jaxfoot.training.run import train
from jaxfoot.training.settings import Augment, Settings, Teachers

__all__ = ["Augment", "Settings", "Teachers", "train"]
