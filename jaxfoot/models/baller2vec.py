"""baller2vec++ (Alcorn and Nguyen, 2021): one sequence of all agents and steps, with look-ahead."""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax.typing import DTypeLike
from jaxtyping import Array, Bool, Float, Int

from jaxfoot.errors import JaxfootError
from jaxfoot.models.blocks import check_heads
from jaxfoot.models.causal import Cache, CausalLayer
from jaxfoot.models.network import Network
from jaxfoot.models.ordering import in_order, line_up
from jaxfoot.models.protocol import PAPER_RATE
from jaxfoot.models.scene import BALL, HALF_PITCH, ROLES, AnyArray, Scene, last_seen

BINS = 11
"""Along each axis."""
_EVEN = np.linspace(-1, 1, BINS, dtype=np.float32)
CENTRES = np.sign(_EVEN) * np.abs(_EVEN) ** 1.5
"""As shares of the outermost. Most steps are short, so the bins are finer near zero."""
EDGES = (CENTRES[1:] + CENTRES[:-1]) / 2
GRID = np.stack(np.meshgrid(CENTRES, CENTRES, indexing="ij"), -1).reshape(-1, 2)


class Tokeniser(nn.Module):
    """The MLP that makes one kind of token."""

    width: int
    dtype: DTypeLike

    @nn.compact
    def __call__(self, *parts: Array) -> Float[Array, "*tokens width"]:
        # PyTorch's default, which the scaling by the root of the width counts on.
        start = nn.initializers.variance_scaling(1 / 3, "fan_in", "uniform")
        first, second, third = (
            nn.Dense(self.width, dtype=self.dtype, kernel_init=start) for _ in range(3)
        )
        x = third(nn.relu(second(nn.relu(first(jnp.concatenate(parts, -1))))))
        return x * self.width**0.5


class Baller2vec(Network):
    """Classifies each agent's next step, knowing the steps of the agents before it.

    The default size has as many parameters as `Paper`; the published one is width 512 and hidden
    2048. A forecast takes the mean of each step's distribution.
    """

    width: int = 128
    heads: int = 8
    hidden: int = 416
    layers: int = 6
    embedding: int = 20
    player_step: float = 1.1
    """Metres in 0.16 s at the centre of a player's outermost bin, which takes the overflow."""
    ball_step: float = 3.5
    ordered: bool = True
    """Without it, agents are taken as they come: the bare network, which is not equivariant."""

    def __post_init__(self) -> None:
        check_heads(self.width, self.heads)
        if self.history < 2 or min(self.player_step, self.ball_step) <= 0:
            raise JaxfootError("`baller2vec` needs a history of 2 or more, and steps above zero.")
        super().__post_init__()

    def setup(self) -> None:
        self.embed_role = nn.Embed(ROLES, self.embedding, embedding_init=nn.initializers.normal(1))
        self.embed_start = Tokeniser(self.width, self.dtype)
        self.embed_location = Tokeniser(self.width, self.dtype)
        self.embed_look_ahead = Tokeniser(self.width, self.dtype)
        self.encoder = [
            CausalLayer(self.width, self.heads, self.hidden, self.dtype) for _ in range(self.layers)
        ]
        self.head = nn.Dense(BINS**2, dtype=self.dtype)

    def __call__(self, scene: Scene, train: bool = False) -> Float[Array, "agents horizon 2"]:
        order = self.order(scene)
        positions, known, role = in_order(scene, order)
        past = Scene(positions[:, : self.history], known[:, : self.history], role)
        future = jnp.where(past.known.any(axis=1)[:, None, None], self.generate(past), 0)
        return future[jnp.argsort(order)]

    def loss(
        self,
        scene: Scene,
        truth: Float[AnyArray, "agents frames 2"],
        scored: Bool[AnyArray, "agents frames"],
    ) -> Float[Array, ""]:
        """The mean cross-entropy of all seen steps, history included, for each scored position."""
        seen = (scene.known | scored) & scene.known[:, : self.history].any(axis=1, keepdims=True)
        whole = in_order(Scene(truth, seen, scene.role), self.order(scene))
        shares = jnp.diff(whole.positions, axis=1) / self.outermost(whole.role)[:, None, None]
        bins = jnp.digitize(shares, EDGES, method="compare_all")
        entropy = optax.softmax_cross_entropy_with_integer_labels(
            self.teacher_forced(whole), BINS * bins[..., 0] + bins[..., 1]
        )
        valid = whole.known[:, 1:] & whole.known[:, :-1]
        return jnp.sum(entropy, where=valid) / jnp.maximum(valid.sum(), 1) * scored.sum()

    def teacher_forced(self, scene: Scene) -> Float[Array, "agents steps 121"]:
        """The logits of every step of a known scene, in one pass."""
        agents = len(scene.role)
        x, visible = self.tokens(scene)
        for layer in self.encoder:
            x, _ = layer(x, visible, agents)
        logits = self.head(x[agents::2]).astype(jnp.float32)
        return logits.reshape(-1, agents, BINS**2).swapaxes(0, 1)

    def generate(self, past: Scene) -> Float[Array, "agents horizon 2"]:
        """Read the history once, then go step by step and agent by agent from the cache."""
        agents, moves = len(past.role), len(past.role) * self.horizon
        tokens, visible = self.tokens(past)
        x, caches = tokens, []
        for layer in self.encoder:
            x, cache = layer(x, visible, agents)
            caches.append(
                Cache(*(jnp.pad(part, ((0, 0), (0, 0), (0, 2 * moves))) for part in cache))
            )
        visible = jnp.append(visible, jnp.tile(past.known.any(axis=1).repeat(2), self.horizon))
        who, outermost = self.embed_role(past.role), self.outermost(past.role)

        def move(self: "Baller2vec", carry: tuple, index: Int[Array, ""]) -> tuple[tuple, Array]:
            places, look_ahead, caches = carry
            agent = index % agents
            # The last move's look-ahead token and this location token share one pass.
            x = jnp.stack([look_ahead, self.embed_location(who[agent], places[agent] / HALF_PITCH)])
            grown = []
            for layer, cache in zip(self.encoder, caches, strict=True):
                x, cache = layer.extend(x, cache, visible, len(tokens) - 1 + 2 * index)
                grown.append(cache)
            step = mean_step(self.head(x[1])) * outermost[agent]
            place = places[agent] + step
            look_ahead = self.embed_look_ahead(who[agent], place / HALF_PITCH, step)
            return (places.at[agent].set(place), look_ahead, grown), place

        if self.is_initializing():
            self.head(x)
        last, _ = jax.vmap(last_seen)(past.positions, past.known)
        scan = nn.scan(move, variable_broadcast="params", split_rngs={"params": False})
        _, path = scan(self, (last, tokens[-1], caches), jnp.arange(moves))
        return path.reshape(self.horizon, agents, 2).swapaxes(0, 1)

    def tokens(self, scene: Scene) -> tuple[Float[Array, "tokens width"], Bool[Array, " tokens"]]:
        """Start tokens, then a location and a look-ahead token for each step and agent."""
        positions, known = scene.positions.swapaxes(0, 1), scene.known.T
        who, places = self.embed_role(scene.role), positions / HALF_PITCH
        starts = self.embed_start(who, places[known.argmax(axis=0), jnp.arange(len(who))])
        who = jnp.broadcast_to(who, (len(places) - 1, *who.shape))
        locations = self.embed_location(who, places[:-1])
        look_aheads = self.embed_look_ahead(who, places[1:], jnp.diff(positions, axis=0))
        pairs = jnp.stack([locations, look_aheads], axis=2).reshape(-1, self.width)
        visible = jnp.stack([known[:-1], known[:-1] & known[1:]], axis=2)
        return jnp.concatenate([starts, pairs]), jnp.append(known.any(axis=0), visible)

    @nn.nowrap
    def order(self, scene: Scene) -> Int[Array, " agents"]:
        return line_up(scene, self.history) if self.ordered else jnp.arange(len(scene.role))

    @nn.nowrap
    def outermost(self, role: Int[AnyArray, " agents"]) -> Float[Array, " agents"]:
        return jnp.where(role == BALL, self.ball_step, self.player_step) * (PAPER_RATE / self.rate)


def mean_step(logits: Float[Array, "*steps 121"]) -> Float[Array, "*steps 2"]:
    """The expected displacement, as a share of the outermost bin's."""
    return jnp.matmul(jax.nn.softmax(logits.astype(jnp.float32)), GRID, precision="highest")
