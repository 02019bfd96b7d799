"""A smaller FootBots that serves every task with one set of weights."""

from typing import Any, ClassVar

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from jaxfoot.errors import JaxfootError
from jaxfoot.models.blocks import SAB, check_heads, over
from jaxfoot.models.features import token_features
from jaxfoot.models.losses import PathError, prediction_loss
from jaxfoot.models.motion import coast
from jaxfoot.models.network import Network
from jaxfoot.models.scene import BALL, AnyArray, Prediction, Scene

CONTEXT_SECONDS, PATCH_SECONDS = 3.2, 1.44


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
    patch: int | None = None
    """Frames to a token; by default 1.44 s of them."""
    context: int | None = None
    """Frames of history that are read; by default its last 3.2 s."""
    scenarios: int = 6
    symmetric: bool = True
    """Whether mirroring a scene in y mirrors the forecast exactly, as suits a pitch."""

    sees_given_futures: ClassVar[bool] = True
    models_goalkeepers: ClassVar[bool] = True
    fills_gaps: ClassVar[bool] = True

    @property
    def frames_read(self) -> int:
        return min(self.context or max(round(CONTEXT_SECONDS * self.rate), 3), self.history)

    def __post_init__(self) -> None:
        check_heads(self.width, self.heads)
        if set(self.layers) - set("ts"):
            raise JaxfootError(f"`layers` is {self.layers!r}; use t for temporal and s for social.")
        super().__post_init__()

    def __call__(self, scene: Scene, train: bool = False) -> Float[Array, "agents horizon 2"]:
        return jnp.asarray(self.predict(scene).positions[:, -self.horizon :])

    @nn.compact
    def predict(self, scene: Scene) -> Prediction:
        """The history that it reads and the future, with every unknown position filled in."""
        context, patch = self.frames_read, self.patch or max(round(PATCH_SECONDS * self.rate), 1)
        steps = context + self.horizon
        # Unknown frames at the end make up a whole number of tokens.
        padding = [(0, 0), (0, -steps % patch)]
        positions = jnp.pad(scene.zeroed().positions[:, -steps:], [*padding, (0, 0)])
        known = jnp.pad(scene.known[:, -steps:], padding)
        is_ball, present = scene.role == BALL, known.any(axis=1)

        # Always looking at play from the wing it is on makes the wings exactly alike in one pass.
        lean = positions[:, context // 2 : context, 1].sum(1) * (1 + 9 * is_ball)
        mirror = jnp.array([1, jnp.where(self.symmetric & (lean.sum() < 0), -1, 1)])[None, None]
        scene = Scene(positions * mirror, known, scene.role)

        guess = coast(scene, 1 / self.rate)
        features, place = token_features(scene, guess, context - 1, patch, 1 / self.rate)
        x = self.encode(features, place, present)

        def head(name: str, x: Array, per_frame: int, gain: float = 1e-3) -> Array:
            start = nn.initializers.variance_scaling(gain, "fan_in", "normal")
            dense = nn.Dense(patch * per_frame, dtype=self.dtype, kernel_init=start, name=name)
            return dense(x).reshape(*known.shape, per_frame).astype(jnp.float32)

        pace = jnp.where(is_ball, 4.0, 1.0)[:, None, None]
        path = guess.path + guess.integral @ head("head_path", x, 2) * pace
        radius = guess.seconds_unseen * jnp.exp(head("head_radius", x, 1)[..., 0]) * pace[..., 0]

        forks = nn.relu(nn.Dense(self.hidden, dtype=self.dtype, name="forks")(x))
        turns = guess.integral @ head("head_scenarios", forks, 2 * self.scenarios, 1e-2) * pace
        turns = jnp.moveaxis(turns.reshape(*known.shape, self.scenarios, 2), 2, 0)
        pooled = jnp.sum(forks.mean(1), 0, where=present[:, None]) / jnp.maximum(present.sum(), 1)
        odds = nn.Dense(self.scenarios, kernel_init=nn.initializers.zeros, name="head_odds")(pooled)
        return Prediction(
            (path * mirror)[:, :steps],
            radius[:, :steps],
            ((path[None] + turns) * mirror[None])[:, :, :steps],
            jax.nn.log_softmax(odds),
        )

    @nn.nowrap
    def encode(
        self,
        features: Float[Array, "agents tokens features"],
        place: Float[Array, "agents tokens 2"],
        present: Bool[Array, " agents"],
    ) -> Float[Array, "agents tokens width"]:
        shape = dict(heads=self.heads, hidden=self.hidden, pre_norm=True, dtype=self.dtype)
        when = self.param("embed_time", nn.initializers.normal(0.3), (place.shape[1], self.width))
        x = nn.Dense(self.width, dtype=self.dtype, name="embed")(features)
        x += when[None].astype(self.dtype)
        dx, dy = (axis[:, None] - axis[:, :, None] for axis in place.T)
        metres = jnp.sqrt(dx**2 + dy**2 + 1).astype(self.dtype)

        for layer, kind in enumerate(self.layers):
            if kind == "t":
                x = over(SAB)(**shape, name=f"temporal_{layer}")(x)
                continue
            # A learned distance bias, with each head starting at a different range.
            slope = self.param(f"price_{layer}", lambda _: jnp.geomspace(0.03, 1, self.heads))
            bias = -0.3 * slope.astype(self.dtype)[None, :, None, None] * metres[:, None]
            x = over(SAB, (1, None, 0), 1)(**shape, name=f"social_{layer}")(x, present, bias)
        return nn.LayerNorm(dtype=self.dtype, name="norm")(x)

    def loss_with(
        self,
        path_error: PathError | None,
        scene: Scene,
        truth: Float[AnyArray, "agents frames 2"],
        scored: Bool[AnyArray, "agents frames"],
    ) -> Float[Array, ""]:
        prediction: Any = self.predict(scene)
        steps = prediction.positions.shape[1]
        truth, scored = truth[:, -steps:], scored[:, -steps:]
        scored = scored & scene.known[:, -steps:].any(axis=1, keepdims=True)
        # Scenarios learn how to depart from the single forecast, and leave it where it is.
        held = jax.lax.stop_gradient(prediction.positions) - prediction.positions
        prediction = prediction._replace(scenarios=prediction.scenarios + held[None])
        total = prediction_loss(prediction, truth, scored, path_error)
        # Otherwise a task that predicts one agent would hardly be learnt.
        return total * jnp.sqrt(10 * self.horizon / (scored.sum() + self.horizon))
