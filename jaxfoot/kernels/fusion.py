"""The ways in which we decide what XLA fuses into one loop."""

from typing import TypeVar

import jax
import jax.numpy as jnp
from jax import lax

from jaxfoot.kernels.devices import tuning
from jaxfoot.kernels.switches import is_on

Arrays = TypeVar("Arrays")


def slices(x: jax.Array, axis: int) -> list[jax.Array]:
    """The terms of a sum that is written out, which fuses where XLA's CPU reductions do not."""
    return [lax.slice_in_dim(x, index, index + 1, axis=axis) for index in range(x.shape[axis])]


def unfused(arrays: Arrays) -> Arrays:
    """The same arrays, stored in memory before anything reads them.

    Fused with a transpose or a reshape, a CPU loop loses its vector instructions and runs several
    times slower.
    """
    return _stored(arrays) if tuning().split_fusions and is_on("unfused") else arrays


@jax.custom_jvp
def _stored(arrays: Arrays) -> Arrays:
    def never(_: Arrays) -> jax.Array:
        return lax.optimization_barrier(jnp.bool(False))

    # XLA removes a plain barrier before it fuses, but keeps this loop that never runs.
    return lax.while_loop(never, lambda x: jax.tree.map(lax.neg, x), arrays)


_stored.defjvp(lambda arrays, tangents: (_stored(*arrays), *tangents))
