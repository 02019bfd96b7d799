"""Scenes, tasks, metrics and the trained model that users call."""

from jaxfoot.forecast.live import Live
from jaxfoot.forecast.model import Model
from jaxfoot.forecast.result import Forecast
from jaxfoot.forecast.storage import load, save
from jaxfoot.forecast.tasks import TASKS

__all__ = ["TASKS", "Forecast", "Live", "Model", "load", "save"]
