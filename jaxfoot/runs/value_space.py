"""The space that a run opens for team-mates, by taking defenders with it."""

import jax
import numpy as np
from jaxtyping import Array, Float, Int

from jaxfoot.space import Snapshot, pitch_control
from jaxfoot.space.batches import in_batches
from jaxfoot.space.offside import without_offside
from jaxfoot.space.snapshots import take_snapshots
from jaxfoot.space.surface import cell_centres
from jaxfoot.tracking.match import Match

COLUMNS, ROWS = 32, 20
MARKING_METRES = 8.0
"""A defender who stays this far from the runner is half counted as following him."""
USABLE_METRES = 10.0
"""Space counts only this close to a team-mate."""
RUNS_PER_CALL = 32
PerRun = Int[np.ndarray, " runs"]


def space_opened(
    match: Match, runner: PerRun, start: PerRun, end: PerRun, ball: Float[np.ndarray, "runs 2"]
) -> Float[np.ndarray, " runs"]:
    """The square metres that the runner's team-mates control at `end` because he was followed.

    `ball` is where a pass would come from, attacking towards +x.
    """
    real, unfollowed = with_and_without_following(match, runner, start, end, ball)
    points = cell_centres(match.pitch, COLUMNS, ROWS).reshape(-1, 2)
    share = in_batches(lambda *both: _gain(*both, points), RUNS_PER_CALL, real, unfollowed)
    return share * match.pitch.length * match.pitch.width


def with_and_without_following(
    match: Match, runner: PerRun, start: PerRun, end: PerRun, ball: Float[np.ndarray, "runs 2"]
) -> tuple[Snapshot, Snapshot]:
    """The scene at `end` less the runner, and the same with his followers put back."""
    teams, rows = match.team[runner], np.arange(len(runner))[:, None]
    real, lineup = take_snapshots(match, end, teams)
    others = np.where((lineup.attackers == runner[:, None])[..., None], np.nan, real.attackers)
    real = real._replace(ball=ball, attackers=others)

    turn = match.attack_direction(teams, end)[:, None, None]
    who = np.column_stack([runner, lineup.defenders])
    before, after = (match.positions[frames[:, None], who] * turn for frames in (start, end))
    moved = after - before
    counted = (who >= 0) & ~np.isnan(moved[..., 0]) & ~match.goalkeeper[end][rows, who]
    counted[:, 0] = False
    apart = np.minimum(*(np.linalg.norm(at - at[:, :1], axis=-1) for at in (before, after)))
    near = np.where(counted, 1 / (1 + (apart / MARKING_METRES) ** 4), 0)
    moved = np.nan_to_num(moved)
    length = np.linalg.norm(moved[:, :1], axis=-1)
    course = moved[:, :1] / np.maximum(length, 1e-6)[..., None]
    along = (moved * course).sum(-1)
    # The whole defence shifts with the play, and only movement beyond that is the runner's doing.
    rest = counted * (1 - near)
    shift = (along * rest).sum(1, keepdims=True) / np.maximum(rest.sum(1, keepdims=True), 1e-6)
    drawn = (near * np.clip(along - np.maximum(shift, 0), 0, length))[:, 1:]
    pace = np.maximum((real.defender_velocities * course).sum(-1), 0)
    slowed = pace * drawn / np.maximum(along[:, 1:], 1e-6)
    return real, real._replace(
        defenders=(real.defenders - drawn[..., None] * course).astype(np.float32),
        defender_velocities=(real.defender_velocities - slowed[..., None] * course).astype(
            np.float32
        ),
    )


@jax.jit
def _gain(real: Snapshot, unfollowed: Snapshot, points: Float[Array, "places 2"]) -> Array:
    gain = pitch_control(without_offside(real), points)
    gain -= pitch_control(without_offside(unfollowed), points)
    # Far from everyone, whole empty halves of the pitch change hands over nothing.
    squared = ((real.attackers[:, :, None] - points[None, None]) ** 2).sum(-1)
    usable = (squared < USABLE_METRES**2).any(1)
    return (usable * jax.nn.relu(gain)).mean(-1)
