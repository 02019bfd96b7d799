"""Joint futures around a single forecast: first the ball's touches, then the players, in one pass.

The players' part is trained by the energy score, so it needs no steps of denoising.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import DTypeLike
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray

from jaxfoot.models.chain import BallPath, Start, ball_path, observe
from jaxfoot.models.features import length, squash
from jaxfoot.models.losses import energy_loss
from jaxfoot.models.motion import Guess
from jaxfoot.models.passing import Outlook, Passing
from jaxfoot.models.scene import ATTACKER, ATTACKING_KEEPER, BALL, AnyArray, Future, Scene
from jaxfoot.models.stack import Stack
from jaxfoot.models.touches import Cast, touch_evidence, who_has_ball

_NOISE_SECONDS, _SMOOTHING_SECONDS, _REACTION_SECONDS = 0.5, 0.2, 0.4
_SHARED_SECONDS = 1.0
_HALF_PITCH = np.float32([[[52.5, 34]]])
_MEMORY_SECONDS = np.array([0.15, 1.5], np.float32)


class Noise(NamedTuple):
    """All that is random in one sample."""

    motion: Float[Array, "agents frames 2"]
    intent: Float[Array, "agents 3"]
    choice: Float[Array, "agents touches"]
    shared: Float[Array, "frames 2"]
    """Moves everyone alike."""
    timing: Float[Array, "touches 2"]

    def reordered(self, order: Int[AnyArray, " agents"]) -> "Noise":
        """The noise for the same agents in another order."""
        return Noise(self.motion[order], self.intent[order], self.choice[order], *self[3:])


class Reading(NamedTuple):
    """What the encoder made of a scene, once for all of its samples. Frames fill whole tokens."""

    scene: Scene
    guess: Guess
    tokens: Float[Array, "agents tokens width"]
    path: Float[Array, "agents frames 2"]
    velocity: Float[Array, "agents frames 2"]
    radius: Float[Array, "agents frames"]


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
    dtype: DTypeLike = jnp.float32

    def setup(self) -> None:
        self.passing = Passing(self.rate)
        self.stack = Stack(self.width, self.heads, self.hidden, self.layers, self.dtype)
        self.embed_reading = nn.Dense(self.width, dtype=self.dtype)
        self.embed_draw = nn.Dense(self.width, dtype=self.dtype, use_bias=False)
        start = nn.initializers.variance_scaling(1e-3, "fan_in", "normal")
        self.head = nn.Dense(7 * self.patch, dtype=self.dtype, kernel_init=start)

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
        known = (scene.known | (cast.players[:, None] & (frame > now.start)[None])) & (
            frame <= last
        )[None]
        on_ball = jax.nn.sigmoid(touch_evidence(Scene(path, known, scene.role), self.rate)) * known
        ago = jnp.maximum(last - frame, 0)[:, None] / self.rate
        on_ball = jnp.max(on_ball[..., None] * jnp.exp(-ago / _MEMORY_SECONDS[None])[None], axis=1)
        each = path[:, now], velocity[:, now], reading.radius[:, now]
        return Outlook(*each, jnp.asarray(scene.role), cast, start, on_ball)

    def respond(
        self, reading: Reading, plan: BallPath, noise: Noise
    ) -> Float[Array, "agents frames 2"]:
        """Everyone's path from the origin, given the chain drawn over the single forecast."""
        (agents, frames, _), now = noise.motion.shape, self._from_origin
        role, tokens, patch = reading.scene.role, frames // self.patch, self.patch
        first = reading.path.shape[1] - frames
        path, present = reading.path[:, first:], reading.scene.known.any(axis=1)
        cast = Cast.of(reading.scene)
        step = np.clip(np.arange(first, first + frames) - now.start, 0, self.horizon)

        def by_token(per_frame: Array) -> Array:
            return per_frame.reshape(len(per_frame), tokens, patch, -1)

        velocity = reading.velocity[:, first:]
        wander = _blur(frames, _NOISE_SECONDS * self.rate, 2)[None] @ noise.motion
        tide = (_blur(frames, _SHARED_SECONDS * self.rate, 2) @ noise.shared)[None]
        ball, target = plan.positions[step][None], plan.target[step][None]
        flying = jnp.diff(ball, axis=1, prepend=ball[:, :1]) * self.rate
        side = jnp.where((role == ATTACKER) | (role == ATTACKING_KEEPER), 1.0, -1.0) * cast.players
        has_ball, awaits = plan.has_ball[:, step], plan.awaits[:, step]
        owners = jnp.sum((has_ball | awaits) * side[:, None], axis=0)[None] * side[:, None]
        to_ball, to_target = (by_token(x - path).mean(2) for x in (ball, target))
        of_ball = [
            by_token(squash(flying, 8)).reshape(1, tokens, -1),
            squash(by_token(ball - cast.of_ball(path)[None]).mean(2), 6),
            by_token(owners).mean(2),
        ]
        for offset in to_ball, to_target:
            of_ball += [squash(offset, 8), offset / (length(offset) + 1), 4 / (length(offset) + 2)]
        parts = [
            *(by_token(x).reshape(agents, tokens, -1) for x in (wander, has_ball, awaits)),
            *(part * cast.ball.any() for part in of_ball),
            squash(by_token(velocity).mean(2), 2),
            noise.intent[:, None],
            by_token(tide).mean(2),
            by_token(path).mean(2) / _HALF_PITCH,
            by_token(jnp.sign(path) * nn.softplus(4 - (_HALF_PITCH - jnp.abs(path)) / 2)).mean(2)
            / 4,
        ]
        parts = [jnp.broadcast_to(part, (agents, tokens, part.shape[-1])) for part in parts]
        x = self.embed_draw(jnp.concatenate(parts, -1, dtype=jnp.float32))
        x += self.embed_reading(reading.tokens[:, -tokens:])
        x = self.stack(x, by_token(path).mean(2), present)

        out = self.head(x).reshape(agents, frames, 7).astype(jnp.float32)
        out = _blur(frames, _SMOOTHING_SECONDS * self.rate, 1)[None] @ out
        push, follows, wanders, drifts, hurries = jnp.split(2 * out, [2, 4, 5, 6], axis=-1)
        change = push + nn.softplus(wanders) * wander + drifts * noise.intent[:, None, :2]
        change += nn.softplus(follows) / 2 * tide
        # In units of the single forecast's own doubt, which knows how much was given.
        unseen = reading.guess.seconds_unseen[:, first:, None]
        change *= jnp.sqrt((reading.radius[:, first:, None] + 0.1) / (2 * unseen + 0.1)).clip(0, 4)
        change *= jnp.where(role == BALL, 2.0, 1.0)[:, None, None]
        change += hurries * squash(velocity, 2)
        change *= jnp.tanh(unseen / _REACTION_SECONDS)
        return reading.path[:, now] + reading.guess.integral[:, now, first:] @ change


def _each(method: Callable[..., Array]) -> Callable[..., Array]:
    """A module's method, mapped over its argument with the same weights."""
    return nn.vmap(method, variable_axes={"params": None}, split_rngs={"params": False})


def _blur(frames: int, width: float, order: int) -> Float[np.ndarray, "frames frames"]:
    """Gaussian weights that keep a signal's mean (order 1) or white noise's variance (order 2)."""
    frame = np.arange(frames, dtype=np.float32)
    weights = np.exp(-0.5 * ((frame[:, None] - frame[None]) / np.float32(width)) ** 2)
    return weights / np.linalg.norm(weights, order, axis=1, keepdims=True)
