"""A smaller FootBots that serves every task with one set of weights."""

from typing import Any, ClassVar

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, PRNGKeyArray

from jaxfoot.errors import JaxfootError
from jaxfoot.models.blocks import check_heads
from jaxfoot.models.features import norm, token_features
from jaxfoot.models.losses import PathError, prediction_loss
from jaxfoot.models.motion import coast
from jaxfoot.models.network import Network
from jaxfoot.models.response import Noise, Reading
from jaxfoot.models.sampler import Sampler
from jaxfoot.models.scene import BALL, AnyArray, Future, Prediction, Scene
from jaxfoot.models.stack import Stack
from jaxfoot.models.touches import Cast

CONTEXT_SECONDS, PATCH_SECONDS = 3.2, 1.44
_LESSON_WEIGHT = 3


class Fast(Network):
    """Temporal and social blocks in turn, over tokens of several frames, past and future alike.

    It corrects a coasting guess wherever a position is unknown, so forecasts, waypoints and gaps
    are the same problem.
    """

    width: int = 64
    heads: int = 4
    hidden: int = 128
    layers: str = "tstst"
    """A letter for each block: temporal or social."""
    sampler_layers: str = "ts"
    """The same for its `Sampler`. With none, a sample is one of the scenarios."""
    lesson_chains: int | None = None
    """In training, the ball's single forecast also learns the mean of so many drawn chains.

    It helps with little play, since the sampler knows that the ball goes to players."""
    patch: int | None = None
    """Frames to a token; by default 1.44 s of them."""
    context: int | None = None
    """Frames of history that are read; by default its last 3.2 s."""
    scenarios: int = 6
    symmetric: bool = True
    """Whether mirroring a scene in y mirrors the forecast exactly, as suits a pitch."""
    pitch: tuple[float, float] | None = (105.0, 68.0)
    """The length and width that samples keep within, unless the single forecast leaves them."""

    sees_given_futures: ClassVar[bool] = True
    models_goalkeepers: ClassVar[bool] = True
    fills_gaps: ClassVar[bool] = True

    @property
    def frames_read(self) -> int:
        return min(self.context or max(round(CONTEXT_SECONDS * self.rate), 3), self.history)

    @property
    def frames_per_token(self) -> int:
        return self.patch or max(round(PATCH_SECONDS * self.rate), 1)

    @property
    def has_sampler(self) -> bool:
        return bool(self.sampler_layers)

    def __post_init__(self) -> None:
        check_heads(self.width, self.heads)
        for name in ("layers", "sampler_layers"):
            if set(letters := getattr(self, name)) - set("ts"):
                raise JaxfootError(f"`{name}` is {letters!r}; use t for temporal and s for social.")
        super().__post_init__()

    def setup(self) -> None:
        self.encoder = Stack(self.width, self.heads, self.hidden, self.layers, self.dtype)
        nn.share_scope(self, self.encoder)
        self.sampler = Sampler(
            width=self.width,
            heads=self.heads,
            hidden=self.hidden,
            layers=self.sampler_layers,
            rate=self.rate,
            context=self.frames_read,
            horizon=self.horizon,
            patch=self.frames_per_token,
            pitch=self.pitch,
            dtype=self.dtype,
        )

    def __call__(self, scene: Scene, train: bool = False) -> Float[Array, "agents horizon 2"]:
        return jnp.asarray(self.predict(scene).positions[:, -self.horizon :])

    def predict(self, scene: Scene) -> Prediction:
        """The history that it reads and the future, with every unknown position filled in."""
        return self.read(scene)[0]

    def noise(self, key: PRNGKeyArray, agents: int) -> Noise:
        return self.sampler.noise(key, agents)

    def sample(self, scene: Scene, noise: Noise | None = None) -> Future:
        """One joint future. Under `vmap` over keys or noise, the scene is read only once."""
        if not self.has_sampler:
            return super().sample(scene)
        _, reading, mirror = self.read(scene)
        noise = noise or self.noise(self.make_rng("sample"), len(scene.role))
        future = self.sampler(reading, noise)
        return future._replace(positions=future.positions * mirror)

    @nn.compact
    def read(self, scene: Scene) -> tuple[Prediction, Reading, Float[Array, "1 1 2"]]:
        """The prediction, what the sampler starts from, and the mirror that it is seen in."""
        context, patch = self.frames_read, self.frames_per_token
        steps = context + self.horizon
        # Unknown frames at the end make up a whole number of tokens.
        padding = [(0, 0), (0, -steps % patch)]
        positions = jnp.pad(scene.zeroed().positions[:, -steps:], [*padding, (0, 0)])
        known = jnp.pad(scene.known[:, -steps:], padding)
        is_ball, present = scene.role == BALL, known.any(axis=1)

        # Always looking at play from the wing it is on makes the wings exactly alike in one pass.
        lean = positions[:, context // 2 : context, 1].sum(1) * (1 + 9 * is_ball)
        mirror = jnp.array([1.0, jnp.where(self.symmetric & (lean.sum() < 0), -1, 1)])[None, None]
        scene = Scene(positions * mirror, known, scene.role)

        guess = coast(scene, 1 / self.rate)
        features, place = token_features(scene, guess, context - 1, patch, 1 / self.rate)
        x = nn.Dense(self.width, dtype=self.dtype, name="embed")(features)
        x = self.encoder(x, place, present)

        def head(name: str, x: Array, per_frame: int, gain: float = 1e-3) -> Array:
            start = nn.initializers.variance_scaling(gain, "fan_in", "normal")
            dense = nn.Dense(patch * per_frame, dtype=self.dtype, kernel_init=start, name=name)
            return dense(x).reshape(*known.shape, per_frame).astype(jnp.float32)

        pace = jnp.where(is_ball, 4.0, 1.0)[:, None, None]
        path = guess.path + guess.integral(head("head_path", x, 2) * pace, self.rate)
        radius = guess.seconds_unseen * jnp.exp(head("head_radius", x, 1)[..., 0]) * pace[..., 0]

        forks = nn.relu(nn.Dense(self.hidden, dtype=self.dtype, name="forks")(x))
        turns = head("head_scenarios", forks, 2 * self.scenarios, 1e-2) * pace
        turns = guess.integral(turns, self.rate)
        turns = jnp.moveaxis(turns.reshape(*known.shape, self.scenarios, 2), 2, 0)
        pooled = jnp.sum(forks.mean(1), 0, where=present[:, None]) / jnp.maximum(present.sum(), 1)
        odds = nn.Dense(self.scenarios, kernel_init=nn.initializers.zeros, name="head_odds")(pooled)
        prediction = Prediction(
            (path * mirror)[:, :steps],
            radius[:, :steps],
            ((path[None] + turns) * mirror[None])[:, :, :steps],
            jax.nn.log_softmax(odds),
        )
        velocity = jnp.diff(path, axis=1, prepend=path[:, :1]) * self.rate
        return prediction, Reading(scene, guess, x, path, velocity, radius), mirror

    def loss_with(
        self,
        path_error: PathError | None,
        scene: Scene,
        truth: Float[AnyArray, "agents frames 2"],
        scored: Bool[AnyArray, "agents frames"],
    ) -> Float[Array, ""]:
        prediction: Any
        prediction, reading, mirror = self.read(scene)
        steps = prediction.positions.shape[1]
        truth, scored = truth[:, -steps:], jnp.asarray(scored[:, -steps:])
        scored = scored & scene.known[:, -steps:].any(axis=1, keepdims=True)
        # Scenarios and samples learn to depart from the single forecast, and leave it as it is.
        held = jax.lax.stop_gradient(prediction.positions) - prediction.positions
        prediction = prediction._replace(scenarios=prediction.scenarios + held[None])
        total = prediction_loss(prediction, truth, scored, path_error)
        if self.has_sampler:
            reading = jax.lax.stop_gradient(reading)
            total += self.sampler.loss(reading, mirror * truth, scored, self.make_rng("sample"))
        if self.has_sampler and self.lesson_chains:
            lesson = self.sampler.mean_ball(reading, self.make_rng("sample"), self.lesson_chains)
            miss = norm(prediction.positions[:, -self.horizon :] - lesson[None] * mirror)
            # With futures given, the single forecast is the better informed of the two.
            asked = Cast.of(reading.scene).ball[:, None] & ~scene.known[:, self.history :].any()
            total += _LESSON_WEIGHT * jnp.sum(miss, where=asked & scored[:, -self.horizon :])
        # Otherwise a task that predicts one agent would hardly be learnt.
        return total * jnp.sqrt(10 * self.horizon / (scored.sum() + self.horizon))
