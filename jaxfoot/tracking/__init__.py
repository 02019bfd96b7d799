"""Tracking data: the Match, its readers and what is inferred about it. No JAX."""

from jaxfoot.tracking.match import AWAY, HOME, NOBODY, TEAMS, Match, Pitch, Player

__all__ = ["AWAY", "HOME", "NOBODY", "TEAMS", "Match", "Pitch", "Player"]
