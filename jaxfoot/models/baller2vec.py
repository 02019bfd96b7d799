"""baller2vec++ (Alcorn and Nguyen, 2021): one sequence of all agents and steps, with look-ahead."""

from itertools import pairwise

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import DTypeLike
from jaxtyping import Array, Bool, Float, Int

from jaxfoot.errors import JaxfootError
from jaxfoot.models.bins import bin_of, mean_of, sample_of
from jaxfoot.models.blocks import check_heads
from jaxfoot.models.causal import CausalLayer
from jaxfoot.models.network import Network
from jaxfoot.models.ordering import in_order, line_up
from jaxfoot.models.protocol import PAPER_RATE
from jaxfoot.models.scene import (
    BALL,
    HALF_PITCH,
    ROLES,
    AnyArray,
    Future,
    Scene,
    displacements,
    last_seen,
)
from jaxfoot.models.trails import advanced, trail_features, trails_of

Paths = Float[Array, "agents horizon 2"]
Draws = Float[Array, "agents horizon 2"] | None
"""Uniform numbers that decide each move. Without them, each move is its distribution's mean."""
STAGES = 4
"""Each sample has its own cache of moves, which grows so often rather than start at full size."""


class Tokeniser(nn.Module):
    """The MLP that makes one kind of token."""

    widths: tuple[int, ...]
    dtype: DTypeLike

    @nn.compact
    def __call__(self, *parts: Array) -> Float[Array, "*tokens width"]:
        # PyTorch's default, which the scaling by the root of the width counts on.
        start = nn.initializers.variance_scaling(1 / 3, "fan_in", "uniform")
        x = jnp.concatenate(parts, -1)
        for index, width in enumerate(self.widths):
            x = nn.Dense(width, dtype=self.dtype, kernel_init=start)(nn.relu(x) if index else x)
        return x * x.shape[-1] ** 0.5


class Baller2vec(Network):
    """Classifies each agent's next move, knowing the moves of the agents before it.

    The default size has as many parameters as `Paper`. The published one has `width=512`,
    `hidden=2048` and `token_hidden=(128, 256)`. The published network has no `context`, `memory` or
    `trail`, which let it learn from little play in little time.
    """

    width: int = 128
    heads: int = 8
    hidden: int = 416
    layers: int = 6
    embedding: int = 20
    token_hidden: tuple[int, ...] = ()
    """The hidden layers of the MLPs that make tokens; by default two of `width`."""
    context: int | None = None
    """How many frames of the history it reads, if not all. It always reads the last second."""
    memory: int | None = None
    """How many steps before its own a token attends to; by default all."""
    trail: int | None = None
    """Tokens also hold so much of their agent's trail, and a move is then a change of step."""
    bins: int = 11
    """Along each axis."""
    player_step: float = 1.1
    """A player's move at the centre of the outermost bin, in metres for a step of 0.16 s."""
    ball_step: float = 3.5
    averaged_pairs: int | None = None
    """The forecast is the mean of so many pairs of opposite samples, not each move's mean."""
    ordered: bool = True
    """Without it, agents are taken as they come: the bare network, which is not equivariant."""

    def __post_init__(self) -> None:
        check_heads(self.width, self.heads)
        sizes = self.player_step, self.ball_step, *self.token_hidden
        if min(self.frames_read, self.bins) < 2 or min(sizes) <= 0:
            raise JaxfootError(
                "`baller2vec` needs a history and bins of 2 or more, and steps and widths "
                "above zero."
            )
        super().__post_init__()

    @property
    def frames_read(self) -> int:
        # An agent that was seen in the last second is forecast, so that second must be read.
        return min(max(self.context or self.history, int(self.rate) + 1), self.history)

    def setup(self) -> None:
        widths = (*(self.token_hidden or (self.width, self.width)), self.width)
        self.embed_role = nn.Embed(ROLES, self.embedding, embedding_init=nn.initializers.normal(1))
        self.embed_start = Tokeniser(widths, self.dtype)
        self.embed_location = Tokeniser(widths, self.dtype)
        self.embed_look_ahead = Tokeniser(widths, self.dtype)
        self.encoder = [
            CausalLayer(self.width, self.heads, self.hidden, self.memory, self.dtype)
            for _ in range(self.layers)
        ]
        self.head = nn.Dense(self.bins**2, dtype=self.dtype)

    def __call__(self, scene: Scene, train: bool = False) -> Paths:
        if not self.averaged_pairs:
            return self.rolled_out(scene, None)
        draws = self.draws(len(scene.role), self.averaged_pairs)
        each = nn.vmap(Baller2vec.rolled_out, {"params": None}, {"params": False}, (None, 0))
        return each(self, scene, jnp.concatenate([draws, 1 - draws])).mean(axis=0)

    def sample(self, scene: Scene) -> Future:
        """One joint future, with each move's bin drawn, and then a place within that bin."""
        return Future(self.rolled_out(scene, self.draws(len(scene.role), 1)[0]))

    def draws(self, agents: int, samples: int) -> Float[Array, "samples agents horizon 2"]:
        """By place in the order, so that a key gives one future however the agents are listed."""
        key, shape = self.make_rng("sample"), (samples, self.horizon, 2)
        keys = jax.vmap(jax.random.fold_in, (None, 0))(key, jnp.arange(agents))
        return jax.vmap(lambda key: jax.random.uniform(key, shape), out_axes=1)(keys)

    def loss(
        self,
        scene: Scene,
        truth: Float[AnyArray, "agents frames 2"],
        scored: Bool[AnyArray, "agents frames"],
    ) -> Float[Array, ""]:
        """The mean cross-entropy of all seen moves, history included, for each scored position."""
        order, read = self.order(scene), slice(self.history - self.frames_read, None)
        # The history may hold noise, which the moves that are learnt do not.
        shown = jnp.where(scene.known[..., None], scene.positions, truth)[:, read]
        seen = (scene.known | scored)[:, read] & self.past(scene).known.any(axis=1, keepdims=True)
        whole = in_order(Scene(shown, seen, scene.role), order)
        steps, stepped = jax.vmap(displacements)(whole.positions, whole.known)
        moves, valid = jnp.diff(jnp.asarray(truth)[order, read], axis=1), stepped[:, 1:]
        if self.trail:
            moves, valid = moves - steps[:, :-1], valid & stepped[:, :-1]
        bins = bin_of(moves / self.outermost(whole.role)[:, None, None], self.bins)
        chances = jax.nn.log_softmax(self.teacher_forced(whole))
        entropy = -jnp.take_along_axis(chances, bins[..., None], -1)[..., 0]
        return jnp.sum(entropy, where=valid) / jnp.maximum(valid.sum(), 1) * scored.sum()

    def teacher_forced(self, scene: Scene) -> Float[Array, "agents steps cells"]:
        """The logits of every move of a known scene, in one pass."""
        agents = len(scene.role)
        x, visible = self.tokens(scene)
        for layer in self.encoder:
            x, _ = layer(x, visible, agents)
        locations = x[agents::2].reshape(-1, agents, self.width).swapaxes(0, 1)
        return self.head(locations).astype(jnp.float32)

    def rolled_out(self, scene: Scene, draws: Draws) -> Paths:
        order = self.order(scene)
        past = in_order(self.past(scene), order)
        future = jnp.where(past.known.any(axis=1)[:, None, None], self.generate(past, draws), 0)
        return future[jnp.argsort(order)]

    def generate(self, past: Scene, draws: Draws) -> Paths:
        """Read the history once, then go step by step and agent by agent from the caches."""
        agents, moves = len(past.role), len(past.role) * self.horizon
        tokens, visible = self.tokens(past)
        reach = 2 * agents * ((self.memory or self.protocol.frames) + 1) + 2
        # No token looks further back, so a cache of that size may wrap around. The history's last
        # look-ahead token is left for the first move's pass.
        x, histories, start = tokens, [], len(tokens) - 1
        for layer in self.encoder:
            x, cache = layer(x, visible, agents)
            histories.append(cache.part(max(start - reach, 0), start))
        visible = jnp.append(visible[-1], jnp.tile(past.known.any(axis=1).repeat(2), self.horizon))
        who, outermost = self.embed_role(past.role), self.outermost(past.role)

        def move(self: "Baller2vec", carry: tuple, number: Int[Array, ""]) -> tuple[tuple, Array]:
            places, trails, look_ahead, caches = carry
            turn, agent = jnp.divmod(number, agents)
            motion = trail_features(trails[agent], outermost[agent], self.rate)
            location = self.embed_location(who[agent], places[agent] / HALF_PITCH, motion)
            # The last move's look-ahead token and this location token share one pass.
            x, grown = jnp.stack([look_ahead, location]), []
            seen = jax.lax.dynamic_slice_in_dim(visible, 2 * number, 2)
            first, slot = start + 2 * number, 2 * number % reach
            for layer, history, cache in zip(self.encoder, histories, caches, strict=True):
                x, cache = layer.extend(x, seen, first, history, cache, slot, agents)
                grown.append(cache)
            logits = self.head(x[1])
            share = mean_of(logits) if draws is None else sample_of(logits, draws[agent, turn])
            step, trail = advanced(trails[agent], share * outermost[agent])
            place, motion = places[agent] + step, trail_features(trail, outermost[agent], self.rate)
            look_ahead = self.embed_look_ahead(who[agent], place / HALF_PITCH, step, motion)
            places, trails = places.at[agent].set(place), trails.at[agent].set(trail)
            return (places, trails, look_ahead, grown), place

        if self.is_initializing():
            self.head(x)
        places, frame = jax.vmap(last_seen)(past.positions, past.known)
        state = [places, trails_of(past, self.trail or 0)[frame, jnp.arange(agents)], tokens[-1]]
        caches, path = [history.part(0, 0) for history in histories], []
        scan = nn.scan(move, variable_broadcast="params", split_rngs={"params": False})
        stages = 1 if draws is None or self.memory else STAGES
        for first, end in pairwise(np.unique(np.linspace(0, moves, stages + 1, dtype=int))):
            caches = [cache.with_room_for(min(2 * int(end), reach)) for cache in caches]
            (*state, caches), part = scan(self, (*state, caches), jnp.arange(first, end))
            path.append(part)
        return jnp.concatenate(path).reshape(self.horizon, agents, 2).swapaxes(0, 1)

    def tokens(self, scene: Scene) -> tuple[Float[Array, "tokens width"], Bool[Array, " tokens"]]:
        """Start tokens, then a location and a look-ahead token for each step and agent."""
        positions, known = scene.positions.swapaxes(0, 1), scene.known.T
        who, places = self.embed_role(scene.role), positions / HALF_PITCH
        starts = self.embed_start(who, places[known.argmax(axis=0), jnp.arange(len(who))])
        who, steps = (
            jnp.broadcast_to(who, (len(places) - 1, *who.shape)),
            jnp.diff(positions, axis=0),
        )
        trails = trails_of(scene, self.trail or 0)
        motion = trail_features(trails, self.outermost(scene.role)[None], self.rate)
        locations = self.embed_location(who, places[:-1], motion[:-1])
        look_aheads = self.embed_look_ahead(who, places[1:], steps, motion[1:])
        pairs = jnp.stack([locations, look_aheads], axis=2).reshape(-1, self.width)
        visible = jnp.stack([known[:-1], known[:-1] & known[1:]], axis=2)
        return jnp.concatenate([starts, pairs]), jnp.append(known.any(axis=0), visible)

    @nn.nowrap
    def order(self, scene: Scene) -> Int[Array, " agents"]:
        if not self.ordered:
            return jnp.arange(len(scene.role))
        return line_up(self.past(scene), self.frames_read)

    @nn.nowrap
    def past(self, scene: Scene) -> Scene:
        read = slice(self.history - self.frames_read, self.history)
        return Scene(scene.positions[:, read], scene.known[:, read], scene.role)

    @nn.nowrap
    def outermost(self, role: Int[AnyArray, " agents"]) -> Float[Array, " agents"]:
        return jnp.where(role == BALL, self.ball_step, self.player_step) * (PAPER_RATE / self.rate)
