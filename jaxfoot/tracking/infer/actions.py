"""What was done with the ball: who had it, and the passes, shots and balls out of play."""

from dataclasses import dataclass, fields
from enum import IntEnum

import numpy as np
from jaxtyping import Bool, Float, Int


class BallState(IntEnum):
    """What the ball is doing in a frame."""

    HELD = 0
    PASS = 1
    SHOT = 2
    LOOSE = 3
    """Between two players and not aimed: a tackle, a rebound or a heavy touch."""
    DEAD = 4
    UNKNOWN = 5
    """Out of the tracker's sight for too long to say."""


class Outcome(IntEnum):
    """How the ball's journey from a player ended."""

    TEAM_MATE = 0
    OPPONENT = 1
    OUT = 2
    STOPPED = 3
    """Play stopped with the ball on the pitch."""
    UNKNOWN = 4
    """The tracking lost the ball first."""


@dataclass(frozen=True, eq=False)
class Kicks:
    """Journeys of the ball from a player, in time order. Indexing selects some of them."""

    player: Int[np.ndarray, " kicks"]
    """Who played the ball, as an index into `Match.players`."""
    receiver: Int[np.ndarray, " kicks"]
    """Who touched it next, of either team, or NOBODY."""
    start: Int[np.ndarray, " kicks"]
    """The last frame in which the player has the ball."""
    end: Int[np.ndarray, " kicks"]
    """The frame in which it is received, goes out or is last seen."""
    start_xy: Float[np.ndarray, "kicks 2"]
    """Where the ball was played from, in the match's own coordinates."""
    end_xy: Float[np.ndarray, "kicks 2"]
    outcome: Int[np.ndarray, " kicks"]
    """An `Outcome`."""

    @property
    def completed(self) -> Bool[np.ndarray, " kicks"]:
        """Whether a team-mate touched the ball next."""
        return self.outcome == Outcome.TEAM_MATE

    def __len__(self) -> int:
        return len(self.player)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Kicks":
        return Kicks(*(getattr(self, field.name)[chosen] for field in fields(self)))


@dataclass(frozen=True, eq=False)
class BallActions:
    """The result of `ball_actions`. Players are indices into `Match.players`, or NOBODY."""

    carrier: Int[np.ndarray, " frames"]
    """Who has the ball, from his first touch to his last. NOBODY unless `state` is HELD."""
    last_player: Int[np.ndarray, " frames"]
    """The carrier, or who played the ball that is travelling. NOBODY if it is DEAD or UNKNOWN."""
    state: Int[np.ndarray, " frames"]
    """A `BallState`."""
    passes: Kicks
    shots: Kicks
    outs: Kicks
    """Every ball that left the pitch. One that was a pass or a shot is listed there too."""
