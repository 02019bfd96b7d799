"""The ball and both teams at an instant, as the kernels take them."""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.jumps import is_jump
from jaxfoot.tracking.match import Match, Pitch
from jaxfoot.tracking.resample import sample

TEAM_SIZE = 11
VELOCITY_SECONDS = 0.4
"""A velocity is the mean over this much of the past."""
KEEPER_ADVANCE = 0.15
"""An unseen goalkeeper is taken to stand this share of the way from his goal to the ball."""
Points = Array | np.ndarray


class Snapshot(NamedTuple):
    """Metres and metres a second, with the attackers, who have the ball, playing towards +x.

    Every field has the same leading batch axes, if any. A player whose position is NaN is absent,
    and one whose velocity is NaN stands still. Teams may be of any size.
    """

    ball: Points
    """Shape (..., 2)."""
    attackers: Points
    """Shape (..., attackers, 2)."""
    defenders: Points
    """Shape (..., defenders, 2)."""
    attacker_velocities: Points
    defender_velocities: Points

    def checked(self) -> "Snapshot":
        """The same as floating JAX arrays, refused unless their shapes agree."""
        ball, *players = (jnp.asarray(part, float) for part in self)
        shapes = [part.shape for part in players]
        fits = all(len(s) > 1 and s[-2] > 0 and (*s[:-2], s[-1]) == ball.shape for s in shapes)
        if ball.shape[-1:] != (2,) or not fits or shapes[:2] != shapes[2:]:
            raise JaxfootError(
                "A Snapshot needs a ball of shape (..., 2) and, for each team, positions and "
                f"velocities of shape (..., players, 2), not {[ball.shape, *shapes]}. "
                "Give an absent player as NaN."
            )
        return Snapshot(ball, *players)


class Lineup(NamedTuple):
    """Who fills each place of a batch of snapshots: an index into `match.players`, or -1."""

    attackers: Int[np.ndarray, "frames players"]
    defenders: Int[np.ndarray, "frames players"]


def take_snapshots(
    match: Match,
    frames: Int[np.ndarray, " frames"],
    teams: Int[np.ndarray, " frames"],
    ball: Float[np.ndarray, "frames 2"] | None = None,
) -> tuple[Snapshot, Lineup]:
    """A batch of snapshots, eleven a side whatever the match, and who is who in them.

    The pitch is turned so that the attack plays towards +x. Nothing after a frame is read. A
    defending goalkeeper who is out of view is placed in front of his goal.

    Args:
        match: The tracking data.
        frames: Indices of its frames.
        teams: The attacking team in each, `HOME` or `AWAY`.
        ball: Where to put the ball in each, in the match's coordinates. By default, where it is.

    >>> snapshots, lineup = take_snapshots(match, np.array([100, 200]), np.array([0, 1]))
    >>> snapshots.attackers.shape
    (2, 11, 2)
    """
    seen = sample(match, frames, np.array([-VELOCITY_SECONDS, 0]), with_filled=True)
    if ball is not None:
        seen[:, 1, 0] = ball
    seen = seen.astype(np.float32) * match.attack_direction(teams, frames)[:, None, None, None]
    # Index -1, for an empty place, finds this last column.
    seen = np.pad(seen, ((0, 0), (0, 0), (0, 1), (0, 0)), constant_values=np.nan)
    ball, positions, step = seen[:, 1, 0], seen[:, 1, 1:], seen[:, 1, 1:] - seen[:, 0, 1:]
    step[is_jump(np.linalg.norm(step, axis=-1), VELOCITY_SECONDS)] = np.nan
    velocities = np.nan_to_num(step / VELOCITY_SECONDS)
    keeper = match.goalkeeper[frames]
    # Of more than eleven, as when one player has two tracks, those furthest from the ball go.
    rank = np.linalg.norm(positions[:, :-1] - np.nan_to_num(ball)[:, None], axis=-1) * ~keeper
    lineup = Lineup(
        *(
            _first(np.where(match.team == side[:, None], rank, np.nan))
            for side in (teams, 1 - teams)
        )
    )
    rows = np.arange(len(frames))[:, None]
    snapshots = Snapshot(
        ball, *(part[rows, who] for part in (positions, velocities) for who in lineup)
    )
    keeper_seen = (keeper[rows, lineup.defenders] & (lineup.defenders >= 0)).any(1)
    missing = ~keeper_seen & (lineup.defenders[:, -1] < 0)
    np.asarray(snapshots.defenders)[missing, -1] = unseen_keeper(match.pitch, ball[missing])
    return snapshots, lineup


def unseen_keeper(
    pitch: Pitch, ball: Float[np.ndarray, "frames 2"]
) -> Float[np.ndarray, "frames 2"]:
    """Where a defending goalkeeper who is out of view is taken to stand."""
    goal = np.array([pitch.length / 2, 0])
    return goal + KEEPER_ADVANCE * np.nan_to_num(ball - goal)


def _first(rank: Float[np.ndarray, "frames players"]) -> Int[np.ndarray, "frames places"]:
    rank = np.pad(rank, ((0, 0), (0, TEAM_SIZE)), constant_values=np.nan)
    order = rank.argsort(1)[:, :TEAM_SIZE]
    return np.where(np.isnan(np.take_along_axis(rank, order, 1)), -1, order)
