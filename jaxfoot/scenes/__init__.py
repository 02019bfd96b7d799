"""From matches or plain arrays to the scenes that a network sees."""

from jaxfoot.models.protocol import Protocol
from jaxfoot.scenes.arrays import Scenes, read_scenes
from jaxfoot.scenes.cutting import cut_scenes
from jaxfoot.scenes.tasks import TASKS

__all__ = ["TASKS", "Protocol", "Scenes", "cut_scenes", "read_scenes"]
