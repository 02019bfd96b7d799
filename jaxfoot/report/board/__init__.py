"""The tactics board: a page on this machine, in front of `jaxfoot.tactics`."""

from jaxfoot.report.board.saving import animation_of
from jaxfoot.report.board.server import serving

__all__ = ["animation_of", "serving"]
