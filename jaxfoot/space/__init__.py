"""Threat, pitch control and offside, as JAX functions that work inside jit, vmap and grad."""

from jaxfoot.space.control import pitch_control
from jaxfoot.space.control_model import FITTED, ControlModel
from jaxfoot.space.goal_threat import threat
from jaxfoot.space.offside import offside_line, onside, without_offside
from jaxfoot.space.options import BestPass, best_pass
from jaxfoot.space.snapshots import Lineup, Snapshot, take_snapshots
from jaxfoot.space.surface import Surface, control_surface

__all__ = [
    "FITTED",
    "BestPass",
    "ControlModel",
    "Lineup",
    "Snapshot",
    "Surface",
    "best_pass",
    "control_surface",
    "offside_line",
    "onside",
    "pitch_control",
    "take_snapshots",
    "threat",
    "without_offside",
]
