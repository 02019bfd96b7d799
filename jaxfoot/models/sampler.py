"""Joint futures around a single forecast: first the ball's touches, then the players, in one pass.

The players' part is trained by the energy score, so it needs no steps of denoising.
"""

import math
from collections.abc import Callable

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import DTypeLike
from jaxtyping import Array, Bool, Float, PRNGKeyArray

from jaxfoot.models.chain import BallPath, Start, ball_path, observe
from jaxfoot.models.losses import energy_loss
from jaxfoot.models.passing import Outlook, Passing
from jaxfoot.models.response import (
    OUTPUTS,
    Noise,
    Reading,
    change_of_velocity,
    response_features,
    within_lines,
)
from jaxfoot.models.scene import Future, Scene
from jaxfoot.models.stack import Stack
from jaxfoot.models.touches import Cast, touch_evidence, who_has_ball

_MEMORY_SECONDS = np.array([0.15, 1.5], np.float32)


class Sampler(nn.Module):
    """Draws how each agent departs from the single forecast."""

    width: int
    heads: int
    hidden: int
    layers: str
    rate: float
    context: int
    horizon: int
    patch: int
    pitch: tuple[float, float] | None = None
    dtype: DTypeLike = jnp.float32

    def setup(self) -> None:
        self.passing = Passing(self.rate)
        self.stack = Stack(self.width, self.heads, self.hidden, self.layers, self.dtype)
        self.embed_reading = nn.Dense(self.width, dtype=self.dtype)
        self.embed_draw = nn.Dense(self.width, dtype=self.dtype, use_bias=False)
        start = nn.initializers.variance_scaling(1e-3, "fan_in", "normal")
        self.head = nn.Dense(OUTPUTS * self.patch, dtype=self.dtype, kernel_init=start)

    @nn.nowrap
    def noise(self, key: PRNGKeyArray, agents: int) -> Noise:
        tokens = -(-(self.context + self.horizon) // self.patch) - self.context // self.patch
        steps, touches = 2 * tokens * self.patch, max(math.ceil(self.horizon / self.rate), 2)
        # One draw, since each compiles loops of its own. The first row is the whole scene's.
        shape = 1 + agents, steps + 3 + 2 * touches
        uniform = jax.random.uniform(key, shape, minval=1e-7, maxval=1 - 1e-7)
        normal = 2**0.5 * jax.lax.erf_inv(2 * uniform[:, : steps + 3] - 1)
        return Noise(
            motion=normal[1:, :steps].reshape(agents, -1, 2),
            intent=normal[1:, steps:],
            choice=-jnp.log(-jnp.log(uniform[1:, -touches:])),
            shared=normal[0, :steps].reshape(-1, 2),
            timing=uniform[0, -2 * touches :].reshape(touches, 2),
        )

    def __call__(self, reading: Reading, noise: Noise) -> Future:
        outlook = self.outlook(reading)
        chain, _ = self.passing(outlook, noise.choice, noise.timing)
        plan = ball_path(chain, outlook.start, outlook.paths, outlook.cast, self.rate)
        paths = self.respond(reading, plan, noise)
        paths = within_lines(paths, outlook.paths, self.pitch) if self.pitch else paths
        ball = ball_path(chain, outlook.start, paths, outlook.cast, self.rate)
        paths = jnp.where(outlook.cast.ball[:, None, None], ball.positions[None], paths)
        present = jnp.broadcast_to(reading.scene.known.any(axis=1)[:, None], paths.shape[:2])
        found = who_has_ball(Scene(paths, present, outlook.role), self.rate)
        return Future(paths[:, 1:], jnp.where(ball.chained[None], ball.has_ball, found)[:, 1:])

    def loss(
        self,
        reading: Reading,
        truth: Float[Array, "agents steps 2"],
        scored: Bool[Array, "agents steps"],
        key: PRNGKeyArray,
    ) -> Float[Array, ""]:
        """The real chain's surprise, and the energy score of two samples that follow it."""
        outlook, now = self.outlook(reading), self._from_origin
        seen = reading.scene.known[:, : scored.shape[1]] | scored
        has_ball = who_has_ball(Scene(truth, seen, outlook.role), self.rate)
        truth, seen, scored, has_ball = (x[:, now] for x in (truth, seen, scored, has_ball))
        cast, start = outlook.cast, outlook.start
        noise = jax.vmap(lambda key: self.noise(key, len(truth)))(jax.random.split(key))
        real = observe(truth, seen, has_ball, cast, start.frame, len(noise.timing[0]), self.rate)
        chain, surprise = self.passing(outlook, noise.choice[0], noise.timing[0], real)
        plan = ball_path(chain, start, outlook.paths, cast, self.rate)

        respond = _each(lambda self, noise: self.respond(reading, plan, noise))
        # Where the ball was lost from view the chain is made up, and tells nothing of the players.
        made_up = plan.chained & (jnp.arange(self.horizon + 1) > real.until)
        scored &= ~made_up[None] & ~(cast.ball[:, None] & plan.chained[None])
        energy = energy_loss(respond(self, noise), truth, scored, outlook.paths, self.rate)
        return energy + self.horizon * surprise * cast.ball.any()

    def mean_ball(
        self, reading: Reading, key: PRNGKeyArray, chains: int
    ) -> Float[Array, "horizon 2"]:
        """The mean path of so many chains between the single forecast's players."""
        outlook = self.outlook(reading)

        def draw(self: "Sampler", key: PRNGKeyArray) -> Array:
            noise = self.noise(key, len(outlook.role))
            chain, _ = self.passing(outlook, noise.choice, noise.timing)
            return ball_path(chain, outlook.start, outlook.paths, outlook.cast, self.rate).positions

        return _each(draw)(self, jax.random.split(key, chains)).mean(axis=0)[1:]

    @property
    def _from_origin(self) -> slice:
        return slice(self.context - 1, self.context + self.horizon)

    @nn.nowrap
    def outlook(self, reading: Reading) -> Outlook:
        scene, now, path = reading.scene, self._from_origin, reading.path
        cast, frame = Cast.of(scene), jnp.arange(scene.known.shape[1])
        velocity = reading.velocity
        last = jnp.max(jnp.where(cast.of_ball(scene.known), frame, 0), initial=now.start)
        start = Start(last - now.start, cast.of_ball(path)[last], cast.of_ball(velocity)[last])

        # The single forecast stands in for players whose future is hidden while the ball's is not.
        known = scene.known | (cast.players[:, None] & (frame > now.start)[None])
        known &= (frame <= last)[None]
        on_ball = jax.nn.sigmoid(touch_evidence(Scene(path, known, scene.role), self.rate)) * known
        ago = jnp.maximum(last - frame, 0)[:, None] / self.rate
        on_ball = jnp.max(on_ball[..., None] * jnp.exp(-ago / _MEMORY_SECONDS[None])[None], axis=1)
        each = path[:, now], velocity[:, now], reading.radius[:, now]
        return Outlook(*each, jnp.asarray(scene.role), cast, start, on_ball)

    def respond(
        self, reading: Reading, plan: BallPath, noise: Noise
    ) -> Float[Array, "agents frames 2"]:
        """Everyone's path from the origin, given the chain drawn over the single forecast."""
        noise, (agents, frames, _) = noise.smoothed(self.rate), noise.motion.shape
        now, present = self._from_origin, reading.scene.known.any(axis=1)
        step = np.clip(np.arange(reading.path.shape[1])[-frames:] - now.start, 0, self.horizon)
        features, place = response_features(reading, plan.at(step), noise, self.patch, self.rate)
        x = self.embed_draw(features) + self.embed_reading(reading.tokens[:, -place.shape[1] :])
        outputs = self.head(self.stack(x, place, present)).astype(jnp.float32)
        change = change_of_velocity(reading, outputs.reshape(agents, frames, -1), noise, self.rate)
        return (reading.path + reading.guess.integral(change, self.rate))[:, now]


def _each(method: Callable[..., Array]) -> Callable[..., Array]:
    """A module's method, mapped over its argument with the same weights."""
    return nn.vmap(method, variable_axes={"params": None}, split_rngs={"params": False})
