"""Forecast players and ball, and find off-ball runs, in soccer tracking data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from jaxfoot.errors import JaxfootError
from jaxfoot.runtime import setup

if TYPE_CHECKING:
    from jaxfoot.forecast import Forecast, Live, Model, load, save
    from jaxfoot.tracking import Match, read, write
    from jaxfoot.training import train

__version__ = "0.2.0"
__all__ = [
    "Forecast",
    "JaxfootError",
    "Live",
    "Match",
    "Model",
    "load",
    "read",
    "save",
    "setup",
    "train",
    "write",
]

# Resolved on first use, so that the command line starts without JAX or pandas.
_HOMES = {
    **dict.fromkeys(["Match", "read", "write"], "tracking"),
    **dict.fromkeys(["Forecast", "Live", "Model", "load", "save"], "forecast"),
    "train": "training",
}
_PACKAGES = (
    "filling",
    "forecast",
    "kernels",
    "models",
    "report",
    "runs",
    "scenes",
    "space",
    "synthetic",
    "tactics",
    "testing",
    "tracking",
    "training",
)


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return import_module(f"jaxfoot.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'jaxfoot' has no attribute {name!r}")
    return getattr(import_module(f"jaxfoot.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, *_PACKAGES]
