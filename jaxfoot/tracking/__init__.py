"""Tracking data: the Match, its readers and what is inferred about it. No JAX."""

from jaxfoot.tracking.feed import Feed
from jaxfoot.tracking.infer.actions import BallActions, BallState, Kicks, Outcome
from jaxfoot.tracking.infer.pass_table import pass_table
from jaxfoot.tracking.infer.passes import ball_actions
from jaxfoot.tracking.infer.possession import last_in_possession, possession_chance
from jaxfoot.tracking.io.batches import Batch, read_many
from jaxfoot.tracking.io.providers import read_provider
from jaxfoot.tracking.io.reading import read
from jaxfoot.tracking.io.sample import sample_match
from jaxfoot.tracking.io.store import write
from jaxfoot.tracking.match import AWAY, HOME, NOBODY, TEAMS, Match, Pitch, Player
from jaxfoot.tracking.recognition import Fingerprint
from jaxfoot.tracking.summary import summarise

__all__ = [
    "AWAY",
    "HOME",
    "NOBODY",
    "TEAMS",
    "BallActions",
    "BallState",
    "Batch",
    "Feed",
    "Fingerprint",
    "Kicks",
    "Match",
    "Outcome",
    "Pitch",
    "Player",
    "ball_actions",
    "last_in_possession",
    "pass_table",
    "possession_chance",
    "read",
    "read_many",
    "read_provider",
    "sample_match",
    "summarise",
    "write",
]
