"""A smaller FootBots that serves every task with one set of weights."""

from typing import Any, ClassVar

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from jaxfoot.errors import JaxfootError
from jaxfoot.models.blocks import SAB, over
from jaxfoot.models.features import token_features
from jaxfoot.models.interface import BALL, COVERAGE, Network, Prediction, Scene, distance
from jaxfoot.models.motion import coast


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
    patch: int = 9
    """Frames to a token."""
    context: int = 20
    """Frames of history that are read."""
    scenarios: int = 6

    sees_given_futures: ClassVar[bool] = True
    models_goalkeepers: ClassVar[bool] = True
    fills_gaps: ClassVar[bool] = True

    @property
    def frames_read(self) -> int:
        return self.context

    def __post_init__(self) -> None:
        if not 3 <= self.context <= self.history or (self.context + self.horizon) % self.patch:
            raise JaxfootError(
                f"`fast` needs a context ({self.context}) between 3 and the history "
                f"({self.history}) that, with the horizon ({self.horizon}), makes a whole number "
                f"of patches ({self.patch})."
            )
        if set(self.layers) - set("ts"):
            raise JaxfootError(f"`layers` is {self.layers!r}; use t for temporal and s for social.")
        super().__post_init__()

    def __call__(self, scene: Scene, train: bool = False) -> Float[Array, "agents horizon 2"]:
        return self.predict(scene).positions[:, -self.horizon :]

    @nn.compact
    def predict(self, scene: Scene) -> Prediction:
        """The last `context` frames of history and the future, with every unknown filled in."""
        positions, known, role = scene.zeroed()
        read = slice(self.history - self.context, None)
        positions, known = positions[:, read], known[:, read]
        is_ball = role == BALL
        present = known.any(axis=1)

        # Always looking at play from the wing it is on makes the wings exactly alike in one pass.
        lean = positions[:, self.context // 2 : self.context, 1].sum(1) * (1 + 9 * is_ball)
        mirror = jnp.array([1, jnp.where(lean.sum() < 0, -1, 1)])[None, None]
        scene = Scene(positions * mirror, known, role)

        guess = jax.vmap(coast)(scene.positions, known, jnp.where(is_ball, 1.2, 2.0))
        features, place = token_features(scene, guess, self.context - 1, self.patch)
        x = self.encode(features, place, present)

        def head(name: str, x: Array, per_frame: int, gain: float = 1e-3) -> Array:
            start = nn.initializers.variance_scaling(gain, "fan_in", "normal")
            dense = nn.Dense(self.patch * per_frame, dtype=self.dtype, kernel_init=start, name=name)
            return dense(x).reshape(*known.shape, per_frame).astype(jnp.float32)

        reach = jnp.where(is_ball, 4.0, 1.0)[:, None, None]
        path = guess.path + guess.integral @ head("head_path", x, 2) * reach
        radius = guess.blind * jnp.exp(head("head_radius", x, 1)[..., 0]) * reach[..., 0]

        forks = nn.relu(nn.Dense(self.hidden, dtype=self.dtype, name="forks")(x))
        turns = guess.integral @ head("head_scenarios", forks, 2 * self.scenarios, 1e-2) * reach
        turns = jnp.moveaxis(turns.reshape(*known.shape, self.scenarios, 2), 2, 0)
        pooled = jnp.sum(forks.mean(1), 0, where=present[:, None]) / jnp.maximum(present.sum(), 1)
        odds = nn.Dense(self.scenarios, kernel_init=nn.initializers.zeros, name="head_odds")(pooled)
        scenarios = (jax.lax.stop_gradient(path)[None] + turns) * mirror[None]
        return Prediction(path * mirror, radius, scenarios, jax.nn.log_softmax(odds))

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
            # Each head pays a price for distance, and they start out at different ranges.
            price = self.param(f"price_{layer}", lambda _: jnp.geomspace(0.03, 1, self.heads))
            bias = -0.3 * price.astype(self.dtype)[None, :, None, None] * metres[:, None]
            x = over(SAB, (1, None, 0), 1)(**shape, name=f"social_{layer}")(x, present, bias)
        return nn.LayerNorm(dtype=self.dtype, name="norm")(x)

    def loss(
        self,
        scene: Scene,
        truth: Float[Array, "agents frames 2"],
        scored: Bool[Array, "agents frames"],
        taught: Float[Array, "agents steps 2"] | None = None,
    ) -> Float[Array, ""]:
        """The ADE, the ADE of the scene's best scenario, and losses for the odds and the radius.

        With `taught`, the path learns from that instead; the rest still learns from the truth.
        """
        prediction: Any = self.predict(scene)
        read = slice(self.history - self.context, None)
        truth, scored = truth[:, read], scored[:, read] & scene.known[:, read].any(1)[:, None]
        errors = distance(prediction.positions, truth)
        miss = jax.lax.stop_gradient(errors) - prediction.radius
        pinball = jnp.maximum(COVERAGE * miss, (COVERAGE - 1) * miss)
        if taught is not None:
            errors = 3 * distance(prediction.positions, taught)

        alternatives = jax.vmap(distance, (0, None))(prediction.scenarios, truth)
        totals = jnp.sum(alternatives * scored[None], axis=(1, 2))
        best = jax.nn.one_hot(jnp.argmin(totals), self.scenarios)
        # A little of the loss goes to every scenario, so that none is left unused.
        forks = jnp.sum((0.97 * best + 0.03 / self.scenarios) * totals)
        odds = -0.05 * scored.sum() * jnp.sum(best * prediction.log_odds)
        total = jnp.sum(errors + 0.3 * pinball, where=scored) + 0.3 * (forks + odds)
        # Otherwise a task that predicts one agent would hardly be learnt.
        return total * jnp.sqrt(10 * self.horizon / (scored.sum() + self.horizon))
