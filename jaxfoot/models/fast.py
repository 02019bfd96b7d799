"""A smaller FootBots that serves every task with one set of weights."""

from typing import ClassVar

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float

from jaxfoot.errors import JaxfootError
from jaxfoot.models.blocks import SAB, over
from jaxfoot.models.features import agent_features, pair_features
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
    layers: str = "tststst"
    """A letter for each block: temporal or social."""
    patch: int = 5
    """Frames to a token."""
    context: int = 20
    """Frames of history that are read."""
    scenarios: int = 6
    dropout: float = 0.0
    ball_weight: float = 2.0
    evenness: float = 0.5
    scenario_weight: float = 0.5
    pairs: float = 1.0
    points: float = 1.0
    canonical: float = 1.0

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
        return self.predict(scene, train).positions[:, -self.horizon :]

    @nn.compact
    def predict(self, scene: Scene, train: bool = False) -> Prediction:
        """The last `context` frames of history and the future, with every unknown filled in."""
        positions, known, role = scene.zeroed()
        read = slice(self.history - self.context, None)
        positions, known = positions[:, read], known[:, read]
        is_ball = role == BALL
        present = known.any(axis=1)

        # Always looking at play from the wing it is on makes the wings exactly alike in one pass.
        lean = positions[:, self.context // 2 : self.context, 1].sum(1) * (1 + 9 * is_ball)
        mirror = jnp.array([1, jnp.where((lean.sum() < 0) & (self.canonical > 0), -1, 1)])
        mirror = mirror[None, None]
        scene = Scene(positions * mirror, known, role)

        guess = jax.vmap(coast)(scene.positions, known, jnp.where(is_ball, 1.2, 2.0))
        features, state = agent_features(scene, guess, self.context - 1, self.patch)
        x = self.encode(features, state, role, present, train)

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
        state: Float[Array, "agents tokens 4"],
        role: Array,
        present: Bool[Array, " agents"],
        train: bool,
    ) -> Float[Array, "agents tokens width"]:
        shape = dict(heads=self.heads, hidden=self.hidden, dropout=self.dropout, dtype=self.dtype)
        shape |= dict(pre_norm=True, train=train)
        when = self.param("embed_time", nn.initializers.normal(0.3), (state.shape[1], self.width))
        x = nn.Dense(self.width, dtype=self.dtype, name="embed")(features)
        x += when[None].astype(self.dtype)

        pairs = jax.vmap(pair_features, (1, None))(state, role).astype(self.dtype)
        pairs *= jnp.array([1] + [self.pairs] * 4, self.dtype)[None, :, None, None]
        points = state * jnp.array([0.1, 0.1, 1, 1])[None, None] * self.points
        # Heads start out looking at different ranges.
        ranges = np.zeros((self.heads, pairs.shape[1]), np.float32)
        ranges[:, 0] = -np.geomspace(0.1, 3, self.heads) / 3

        for layer, kind in enumerate(self.layers):
            if kind == "t":
                x = over(SAB)(**shape, name=f"temporal_{layer}")(x)
                continue
            taste = 3 * self.param(f"pairs_{layer}", lambda _: jnp.asarray(ranges))
            taste = taste.astype(self.dtype)[None, :, :, None, None]
            bias = sum(taste[:, :, f] * pairs[:, None, f] for f in range(pairs.shape[1]))
            social = over(SAB, (1, None, 0, 1), 1)(**shape, name=f"social_{layer}")
            x = social(x, present, bias, points)
        return nn.LayerNorm(dtype=self.dtype, name="norm")(x)

    def loss(
        self,
        scene: Scene,
        truth: Float[Array, "agents frames 2"],
        scored: Bool[Array, "agents frames"],
    ) -> Float[Array, ""]:
        """The ADE, the ADE of the scene's best scenario, and losses for the odds and the radius."""
        prediction = self.predict(scene, train=True)
        read = slice(self.history - self.context, None)
        truth, scored = truth[:, read], scored[:, read] & scene.known[:, read].any(1)[:, None]
        weight = scored * jnp.where(scene.role == BALL, self.ball_weight, 1.0)[:, None]
        # Otherwise a task that predicts one agent would hardly be learnt.
        weight *= (10 * self.horizon / (scored.sum() + self.horizon)) ** self.evenness

        errors = distance(prediction.positions, truth)
        miss = jax.lax.stop_gradient(errors) - prediction.radius
        pinball = jnp.maximum(COVERAGE * miss, (COVERAGE - 1) * miss)

        alternatives = jax.vmap(distance, (0, None))(prediction.scenarios, truth)
        totals = jnp.sum(alternatives * scored[None], axis=(1, 2)) * weight.sum()
        totals /= jnp.maximum(scored.sum(), 1)
        best = jax.nn.one_hot(jnp.argmin(totals), self.scenarios)
        # A little of the loss goes to every scenario, so that none is left unused.
        forks = jnp.sum((0.97 * best + 0.03 / self.scenarios) * totals)
        odds = -0.05 * weight.sum() * jnp.sum(best * prediction.log_odds)
        return jnp.sum(weight * (errors + 0.3 * pinball)) + self.scenario_weight * (forks + odds)
