"""Gradients of weight matrices in the form that XLA's quicker CPU products accept."""

from typing import Any

import jax

from jaxfoot.kernels.devices import tuning
from jaxfoot.kernels.switches import is_on


def turned(weights: Any) -> Any:
    """Each matrix transposed, where that pays. Doing it twice changes nothing.

    JAX gives a matrix's gradient as a transposed product, which XLA leaves to a slow routine. The
    gradient of the turned matrix is a plain product.
    """
    if not (tuning().turned_weights and is_on("turned_weights")):
        return weights
    return jax.tree.map(lambda x: x.T if x.ndim == 2 else x, weights)
