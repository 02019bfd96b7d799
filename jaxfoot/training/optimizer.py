"""The optimiser: Muon or AdamW, with warm-up and cosine decay."""

from collections import defaultdict
from functools import lru_cache
from typing import Any

import jax
import jax.numpy as jnp
import optax
from flax.traverse_util import flatten_dict, unflatten_dict
from jaxtyping import Array

from jaxfoot.models.functions import Params, initial_variables
from jaxfoot.models.network import Network
from jaxfoot.training.settings import Settings


def schedule(step: Array, steps: Array) -> Array:
    """The share of the learning rate in use: a short warm-up, then a cosine down to 1%."""
    warm_up = jnp.minimum((step + 1) / jnp.clip(steps / 20, 1, 500), 1)
    return warm_up * (0.505 + 0.495 * jnp.cos(jnp.pi * step / steps))


@lru_cache(maxsize=4)
def make_optimizer(settings: Settings) -> optax.GradientTransformation:
    """Clip, then Muon for hidden matrices and AdamW for the rest, or AdamW for everything."""
    rate = settings.learning_rate

    def is_hidden(path: tuple[str, ...], weight: Any) -> bool:
        edge = any(name.startswith(("embed", "head")) for name in path)
        return path[-1] == "kernel" and weight.ndim == 2 and min(weight.shape) >= 16 and not edge

    inner = optax.adamw(rate, b2=0.99, weight_decay=0.0)
    matrices = optax.adamw(rate, b2=0.99, weight_decay=settings.weight_decay)
    if settings.optimizer == "muon":
        matrices = optax.contrib.muon(
            rate,
            weight_decay=settings.weight_decay,
            consistent_rms=0.2,
            muon_weight_dimension_numbers=optax.contrib.MuonDimensionNumbers(1, 2),
        )
    grouped = optax.chain(
        optax.clip_by_global_norm(settings.clip),
        optax.partition(
            {"hidden": matrices, "other": inner},
            lambda groups: {name: name.split()[0] for name in groups},
        ),
    )

    # Weights of one shape are stacked, so the update is a few batched operations, not hundreds.
    def groups_of(params: Params) -> dict[str, list[tuple[str, ...]]]:
        groups = defaultdict(list)
        for path, weight in sorted(flatten_dict(params).items()):
            groups[f"{'hidden' if is_hidden(path, weight) else 'other'} {weight.shape}"].append(
                path
            )
        return groups

    def stacked(params: Params) -> dict[str, Any]:
        flat = flatten_dict(params)
        return {
            name: jnp.stack([flat[p] for p in paths]) for name, paths in groups_of(params).items()
        }

    def update(gradients: Any, state: Any, params: Any = None) -> tuple[Any, Any]:
        updates: Any
        updates, state = grouped.update(stacked(gradients), state, stacked(params))
        flat = {
            path: updates[name][index]
            for name, paths in groups_of(params).items()
            for index, path in enumerate(paths)
        }
        return unflatten_dict(flat), state

    return optax.GradientTransformation(lambda params: grouped.init(stacked(params)), update)  # type: ignore[arg-type]


def describe_optimizer(optimizer: optax.GradientTransformation, network: Network) -> str:
    """An optimiser's functions have no names, so it is told from another by what it does."""

    @jax.jit
    def trial() -> Array:
        shapes = initial_variables.eval_shape(network)[0]
        params = jax.tree.map(lambda leaf: jnp.ones(leaf.shape, leaf.dtype), shapes)

        def step(moments: Any, size: Array) -> tuple[Any, Array]:
            gradients = optax.tree.scale(size, params)
            update = optax.with_extra_args_support(optimizer).update
            updates, moments = update(gradients, moments, params, value=jnp.float32(1))
            return moments, optax.tree.norm(updates)

        return jax.lax.scan(step, optimizer.init(params), jnp.array([1.0, -0.1, 0.01]))[1].sum()

    return f"your own, which moves the weights by {trial():.4g} in a trial"
