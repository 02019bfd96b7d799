"""Forecast players and ball, and find off-ball runs, in soccer tracking data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from jaxfoot.errors import JaxfootError

if TYPE_CHECKING:
    from jaxfoot.forecast import Forecast, Live, Model, load
    from jaxfoot.tracking import Match, read, write
    from jaxfoot.training import train

__version__ = "0.1.0"
__all__ = ["Forecast", "JaxfootError", "Live", "Match", "Model", "load", "read", "train", "write"]

# Resolved on first use, so that the command line starts without JAX or pandas.
_HOMES = {
    **dict.fromkeys(["Match", "read", "write"], "tracking"),
    **dict.fromkeys(["Forecast", "Live", "Model", "load"], "forecast"),
    "train": "training",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'jaxfoot' has no attribute {name!r}")
    return getattr(import_module(f"jaxfoot.{_HOMES[name]}"), name)
