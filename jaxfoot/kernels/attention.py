"""The choice between `models.attention.attend` and its twins."""

from collections.abc import Callable
from functools import partial, wraps

import jax
import jax.numpy as jnp
from jaxtyping import Array

from jaxfoot.kernels.devices import tuning
from jaxfoot.kernels.narrow_heads import attend_narrow_heads
from jaxfoot.kernels.switches import is_on

Attention = Callable[..., Array]
_HEADS_IN_A_REGISTER, _NARROW_DEPTH = 8, 16
_MOST_KEYS = 128
"""Both twins grow with every key: one in compile time and the other in memory."""


def with_attention_twins(plain: Attention) -> Attention:
    """`plain`, or whichever twin is faster for these shapes on this device."""

    @wraps(plain)
    def attend(
        queries: Array,
        keys: Array,
        values: Array,
        visible: Array | None = None,
        bias: Array | None = None,
        kept: Array | None = None,
    ) -> Array:
        count, heads, depth = keys.shape
        visible = jnp.ones(count, bool) if visible is None else visible
        small = count <= _MOST_KEYS and depth <= _NARROW_DEPTH
        bare = bias is None and kept is None
        if visible.ndim == 2:
            if bare and is_on("cached_attention"):
                return _keys_last(queries, keys, values, visible)
        elif small and heads < _HEADS_IN_A_REGISTER:
            if tuning().summed_attention and is_on("summed_attention"):
                return _as_sums(queries, keys, values, visible, bias, kept)
        elif small and bare and tuning().narrow_heads and is_on("narrow_heads"):
            return _narrow_heads(plain, queries, keys, values, visible)
        return plain(queries, keys, values, visible, bias, kept)

    return attend


@partial(jax.custom_jvp, nondiff_argnums=(0,))
def _narrow_heads(
    plain: Attention, queries: Array, keys: Array, values: Array, visible: Array
) -> Array:
    scaled = queries * queries.shape[-1] ** -0.5
    parts = (part.astype(jnp.float32).mT for part in (scaled, keys, values))
    return attend_narrow_heads(*parts, visible).mT.astype(values.dtype)


@_narrow_heads.defjvp
def _derivative_of_plain(plain: Attention, arguments: tuple, tangents: tuple) -> tuple:
    """In the twin's own derivative, each term of a sum would be padded to the size of the whole."""
    return jax.jvp(lambda *parts: plain(*parts, arguments[3]), arguments[:3], tangents[:3])


def _keys_last(queries: Array, keys: Array, values: Array, visible: Array) -> Array:
    """For a long cache, which it reads as it lies and divides only after mixing."""
    keys, values = keys.transpose(1, 2, 0), values.transpose(1, 2, 0)
    scaled = queries.swapaxes(0, 1) * queries.shape[-1] ** -0.5
    scores = jnp.einsum("hqd,hdk->hqk", scaled, keys).astype(jnp.float32)
    scores += jnp.where(visible, 0, -1e9)[None]
    weights = jnp.exp(scores - jax.lax.stop_gradient(scores.max(-1, keepdims=True)))
    mixed = jnp.einsum("hqk,hdk->hqd", weights.astype(values.dtype), values)
    return (mixed / weights.sum(-1, keepdims=True).astype(mixed.dtype)).swapaxes(0, 1)


def _as_sums(
    queries: Array,
    keys: Array,
    values: Array,
    visible: Array,
    bias: Array | None,
    kept: Array | None,
) -> Array:
    """Products and sums, which an accelerator fuses into a few kernels, for tiny matrices."""
    scaled = queries.astype(jnp.float32) * queries.shape[-1] ** -0.5
    scores = jnp.sum(scaled[:, None] * keys.astype(jnp.float32)[None], axis=-1)
    if bias is not None:
        scores += bias.transpose(1, 2, 0)
    weights = jax.nn.softmax(jnp.where(visible[None, :, None], scores, -1e9), axis=1)
    if kept is not None:
        weights = jnp.where(kept.transpose(1, 2, 0), weights, 0)
    return jnp.sum(weights[..., None] * values[None], axis=1).astype(values.dtype)
