"""The trained model that users call: forecasts, scores and gap filling."""

from jaxfoot.forecast.live import Live
from jaxfoot.forecast.metrics import Measure
from jaxfoot.forecast.model import Model, load
from jaxfoot.forecast.result import Forecast
from jaxfoot.forecast.scores import Scores
from jaxfoot.forecast.storage import save
from jaxfoot.scenes.tasks import TASKS

__all__ = ["TASKS", "Forecast", "Live", "Measure", "Model", "Scores", "load", "save"]
