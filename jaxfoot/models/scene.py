"""What every network takes and gives: one scene in, one prediction out."""

from typing import TYPE_CHECKING, Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int

BALL, ATTACKER, DEFENDER, ATTACKING_KEEPER, DEFENDING_KEEPER = range(5)
ROLES = 5
OTHER_SIDE = (BALL, DEFENDER, ATTACKER, DEFENDING_KEEPER, ATTACKING_KEEPER)
"""Each role once the ball has changed teams."""
HALF_PITCH = 52.5
COVERAGE = 0.9
"""The share of true positions that an uncertainty region should hold."""
if TYPE_CHECKING:  # The two libraries' stubs do not mix, so the tests check these at run time.
    AnyArray = Any
else:
    AnyArray = jax.Array | np.ndarray


class Scene(NamedTuple):
    """One window of play in metres, turned so that the team in possession attacks towards +x.

    Frames are the history and then the future. One mask covers absent agents, gaps in a track
    and the task: a future is known only for given agents. What is not known may hold any value,
    NaN included, and must change nothing. A batch is a `Scene` whose arrays have one more axis in
    front.
    """

    positions: Float[AnyArray, "*batch agents frames 2"]
    known: Bool[AnyArray, "*batch agents frames"]
    role: Int[AnyArray, "*batch agents"]
    """`BALL`, `ATTACKER`, `DEFENDER`, `ATTACKING_KEEPER` or `DEFENDING_KEEPER`: 0 to 4."""

    def zeroed(self) -> "Scene":
        """The same scene with zero for whatever is not known, since NaN survives any mask."""
        return self._replace(positions=jnp.where(self.known[..., None], self.positions, 0))


class Prediction(NamedTuple):
    """All that a network says about a scene's last frames: the horizon, and any before it."""

    positions: Float[AnyArray, "*batch agents steps 2"]
    radius: Float[AnyArray, "*batch agents steps"] | None = None
    """The distance around each position within which the truth should lie nine times in ten."""
    scenarios: Float[AnyArray, "*batch scenarios agents steps 2"] | None = None
    """Alternative joint futures."""
    log_odds: Float[AnyArray, "*batch scenarios"] | None = None
    """Each scenario's logit. Without them, the scenarios count as equally likely."""


class Future(NamedTuple):
    """One way in which play may go on, for all agents together."""

    positions: Float[AnyArray, "*batch agents steps 2"]
    has_ball: Bool[AnyArray, "*batch agents steps"] | None = None
    """The player who touches or controls the ball in each step. Nobody does while it travels."""


class Example(NamedTuple):
    """A scene with its answer, in the order of the arguments of `Network.loss`."""

    scene: Scene
    truth: Float[AnyArray, "*batch agents frames 2"]
    """Finite everywhere, and true where `scored` or `scene.known`."""
    scored: Bool[AnyArray, "*batch agents frames"]
    """The positions that were seen and are hidden from the network."""


def in_attack(role: Int[AnyArray, "*agents"]) -> Bool[AnyArray, "*agents"]:
    """The team in possession, with its goalkeeper."""
    return (role == ATTACKER) | (role == ATTACKING_KEEPER)


def distance(
    a: Float[AnyArray, "*points 2"], b: Float[AnyArray, "*points 2"]
) -> Float[Array, "*points"]:
    """The distance between points, with a finite gradient where they coincide."""
    squared = (a[..., 0] - b[..., 0]) ** 2 + (a[..., 1] - b[..., 1]) ** 2
    return jnp.where(squared == 0, 0, jnp.sqrt(jnp.where(squared == 0, 1, squared)))


def last_seen(
    positions: Float[AnyArray, "frames 2"], known: Bool[AnyArray, " frames"]
) -> tuple[Float[Array, " 2"], Int[Array, ""]]:
    """One agent's latest known position and its frame; zero and frame -1 if there is none."""
    frame = jnp.max(jnp.where(known, jnp.arange(len(known)), -1))
    return jnp.where(frame >= 0, jnp.asarray(positions)[frame], 0), frame


def unit_steps(steps: Float[Array, "*steps 2"], rate: float) -> Float[Array, "*steps 2"]:
    """Displacements at unit scale, whatever the frame rate and however fast the ball."""
    return jnp.arcsinh(0.32 * rate * steps)


def displacements(
    positions: Float[AnyArray, "frames 2"], known: Bool[AnyArray, " frames"]
) -> tuple[Float[Array, "frames 2"], Bool[Array, " frames"]]:
    """One agent's step into each frame, and whether both ends were known; zero where not."""
    valid = jnp.concatenate([jnp.zeros(1, bool), known[:-1]]) & known
    steps = jnp.diff(positions, axis=0, prepend=positions[:1])
    return jnp.where(valid[:, None], steps, 0), valid
