"""Players and ball that are out of view. JAX is loaded only when there is somebody to estimate."""

from jaxfoot.filling.lineups import is_broadcast
from jaxfoot.filling.whole import whole_pitch, without_estimates

__all__ = ["is_broadcast", "whole_pitch", "without_estimates"]
