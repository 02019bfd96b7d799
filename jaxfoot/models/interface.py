"""What every forecasting network takes and gives, baselines included."""

from typing import ClassVar, NamedTuple

import flax.linen as nn
import jax.numpy as jnp
import optax
from jax.typing import DTypeLike
from jaxtyping import Array, Bool, Float, Int

BALL, ATTACKER, DEFENDER, ATTACKING_KEEPER, DEFENDING_KEEPER = range(5)
ROLES = 5
FRAME_SECONDS = 0.16
HALF_PITCH = 52.5
COVERAGE = 0.9
"""The share of true positions that an uncertainty region should hold."""


class Scene(NamedTuple):
    """One window of play in metres, turned so that the team in possession attacks towards +x.

    Frames are the history and then the future. One mask covers absent agents, gaps in a track
    and the task: a future is known only for given agents. What is not known may hold any value,
    NaN included, and changes nothing.
    """

    positions: Float[Array, "agents frames 2"]
    known: Bool[Array, "agents frames"]
    role: Int[Array, " agents"]

    def zeroed(self) -> "Scene":
        """The same scene with zero for whatever is not known, since NaN survives any mask."""
        return self._replace(positions=jnp.where(self.known[..., None], self.positions, 0))


class Prediction(NamedTuple):
    """All that a network says about a scene's last frames, the future among them."""

    positions: Float[Array, "agents steps 2"]
    radius: Float[Array, "agents steps"] | None = None
    scenarios: Float[Array, "scenarios agents steps 2"] | None = None
    log_odds: Float[Array, " scenarios"] | None = None


class Network(nn.Module):
    """A forecaster for one scene; `vmap` carries the batch."""

    history: int = 35
    horizon: int = 25
    dtype: DTypeLike = jnp.float32
    """For activations. Parameters, positions and the loss are always float32."""

    sees_given_futures: ClassVar[bool] = False
    """Whether it can do the CMP tasks."""
    models_goalkeepers: ClassVar[bool] = False
    """Without it, scenes hold the paper's 20 outfield players and the ball."""
    fills_gaps: ClassVar[bool] = False
    """Whether it predicts between known positions: gaps in a track, and paths through waypoints."""

    @property
    def frames_read(self) -> int:
        """How much of the history it looks at."""
        return self.history

    def __call__(self, scene: Scene, train: bool = False) -> Float[Array, "agents horizon 2"]:
        """Each agent's future positions. Dropout draws on the `dropout` stream."""
        raise NotImplementedError

    def predict(self, scene: Scene) -> Prediction:
        """The forecast, with uncertainty and scenarios where the network has them."""
        return Prediction(self(scene))

    def loss(
        self,
        scene: Scene,
        truth: Float[Array, "agents frames 2"],
        scored: Bool[Array, "agents frames"],
    ) -> Float[Array, ""]:
        """The training loss summed over `scored`; the step divides by the batch's count of them.

        `truth` is finite everywhere, and true where `scored` or `scene.known`. By default this is
        the ADE of equation 6.
        """
        errors = distance(self(scene, train=True), truth[:, self.history :])
        return jnp.sum(errors, where=scored[:, self.history :])


def distance(a: Float[Array, "*points 2"], b: Float[Array, "*points 2"]) -> Float[Array, "*points"]:
    """Metres between points, with a finite gradient where they coincide."""
    return optax.safe_norm(a - b, 0.0, axis=-1)


def last_seen(
    positions: Float[Array, "frames 2"], known: Bool[Array, " frames"]
) -> tuple[Float[Array, " 2"], Int[Array, ""]]:
    """One agent's latest known position and its frame; frame -1 if there is none."""
    frame = jnp.max(jnp.where(known, jnp.arange(len(known)), -1))
    return jnp.where(frame >= 0, positions[frame], 0), frame


def displacements(
    positions: Float[Array, "frames 2"], known: Bool[Array, " frames"]
) -> tuple[Float[Array, "frames 2"], Bool[Array, " frames"]]:
    """One agent's step into each frame, and whether both ends were known; zero where not."""
    valid = known & jnp.concatenate([jnp.zeros(1, bool), known[:-1]])
    steps = jnp.diff(positions, axis=0, prepend=positions[:1])
    return jnp.where(valid[:, None], steps, 0), valid
