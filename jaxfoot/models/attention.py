"""Attention and dropout, as every block uses them."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, PRNGKeyArray

from jaxfoot.kernels.attention import with_attention_twins
from jaxfoot.kernels.dropout import with_hashed_twin
from jaxfoot.models.scene import AnyArray

Visible = Bool[AnyArray, " keys"] | Bool[AnyArray, "queries keys"] | None


def attention_weights(
    queries: Float[Array, "queries heads depth"],
    keys: Float[Array, "keys heads depth"],
    visible: Visible = None,
    bias: Float[Array, "heads queries keys"] | None = None,
) -> Float[Array, "heads queries keys"]:
    """How much of each `visible` key each query reads. `bias` is added to the scores."""
    scores = jnp.einsum("qhd,khd->hqk", queries * queries.shape[-1] ** -0.5, keys)
    if bias is not None:
        scores += bias
    if visible is not None:
        scores = jnp.where(jnp.broadcast_to(visible, scores.shape), scores, -1e9)
    return jax.nn.softmax(scores.astype(jnp.float32))


@with_attention_twins
def attend(
    queries: Float[Array, "queries heads depth"],
    keys: Float[Array, "keys heads depth"],
    values: Float[Array, "keys heads depth"],
    visible: Visible = None,
    bias: Float[Array, "heads queries keys"] | None = None,
    kept: Bool[Array, "heads queries keys"] | None = None,
) -> Float[Array, "queries heads depth"]:
    """Equation 3 of FootBots for each head, with only the weights that dropout has `kept`."""
    weights = attention_weights(queries, keys, visible, bias).astype(values.dtype)
    if kept is not None:
        weights = jnp.where(kept, weights, 0)
    return jnp.einsum("hqk,khd->qhd", weights, values)


@with_hashed_twin
def keep_mask(key: PRNGKeyArray, rate: float, shape: tuple[int, ...]) -> Bool[Array, "..."]:
    """Which elements survive dropout at this rate."""
    return jax.random.bernoulli(key, 1 - rate, shape)
