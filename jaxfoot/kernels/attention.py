"""The choice between `models.attention.attend` and its twins."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array

from jaxfoot.kernels.devices import tuning
from jaxfoot.kernels.few_heads import attend_few_heads
from jaxfoot.kernels.narrow_heads import attend_narrow_heads, attend_narrow_heads_with_gradient
from jaxfoot.kernels.switches import is_on

Attention = Callable[..., Array]
_HEADS_IN_A_REGISTER, _NARROW_DEPTH = 8, 16
_MOST_KEYS = 128
"""The twins grow with every key, in compile time or in memory."""
_FEW_KEYS = 32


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
        if visible.ndim == 2:
            if bias is None and kept is None and is_on("cached_attention"):
                return _keys_last(queries, keys, values, visible)
        elif small and heads < _HEADS_IN_A_REGISTER:
            if tuning().summed_attention and is_on("summed_attention"):
                return _as_sums(queries, keys, values, visible, bias, kept)
            suits = kept is None and count <= _FEW_KEYS and values.dtype == jnp.float32
            if suits and tuning().few_heads and is_on("few_heads"):
                return _few_heads(plain, queries, keys, values, visible, bias)
        elif small and bias is None and tuning().narrow_heads and is_on("narrow_heads"):
            parts: tuple = (
                *(part.astype(jnp.float32) for part in (queries, keys, values)),
                visible,
                kept,
            )
            if is_on("narrow_heads_gradient"):
                mixed = _heads_last(attend_narrow_heads_with_gradient, *parts)
            else:
                mixed = _narrow_heads(plain, *parts)
            return mixed.astype(values.dtype)
        return plain(queries, keys, values, visible, bias, kept)

    return attend


def _heads_last(
    twin: Attention, queries: Array, keys: Array, values: Array, visible: Array, kept: Array | None
) -> Array:
    scaled = queries.mT * queries.shape[-1] ** -0.5
    kept = None if kept is None else kept.transpose(1, 2, 0)
    return twin(scaled, keys.mT, values.mT, visible, kept).mT


@partial(jax.custom_jvp, nondiff_argnums=(0,))
def _narrow_heads(plain: Attention, *arguments: Any) -> Array:
    return _heads_last(attend_narrow_heads, *arguments)


@_narrow_heads.defjvp
def _derivative_of_plain(plain: Attention, arguments: tuple, tangents: tuple) -> tuple:
    *parts, visible, kept = arguments
    return jax.jvp(lambda *parts: plain(*parts, visible, None, kept), parts, list(tangents[:3]))


@partial(jax.custom_jvp, nondiff_argnums=(0,))
def _few_heads(plain: Attention, *arguments: Any) -> Array:
    return attend_few_heads(*arguments)


_few_heads.defjvp(lambda plain, arguments, tangents: jax.jvp(plain, arguments, tangents))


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
