"""One step of training as pure, jitted functions. `train` runs the same update."""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, Float, Int, Key, PRNGKeyArray

from jaxfoot.forecast.metrics import Measure
from jaxfoot.models.functions import Params, State, initial_variables
from jaxfoot.models.network import Network
from jaxfoot.models.scene import AnyArray, Example
from jaxfoot.training.objective import Objective

Figures = dict[str, Float[Array, "*steps"]]


class TrainState(NamedTuple):
    """What a step changes."""

    step: Int[AnyArray, ""]
    params: Params
    state: State
    """The network's other collections, such as `batch_stats`."""
    optimizer: Any


@partial(jax.jit, static_argnums=(0, 1))
def init_state(
    network: Network,
    optimizer: optax.GradientTransformation,
    seed: int | Array = 0,
    variables: tuple[Params, State] | None = None,
) -> TrainState:
    """Fresh weights from the seed, or the given `(params, state)`, with an empty optimiser."""
    params, state = variables or initial_variables(network, seed)
    return TrainState(jnp.int32(0), params, state, optimizer.init(params))


@partial(jax.jit, static_argnames=("network", "measure"))
def loss(
    network: Network,
    params: Params,
    batch: Example,
    key: PRNGKeyArray,
    state: State | None = None,
    measure: Measure | None = None,
) -> Float[Array, ""]:
    """The mean training loss of a batch's scored positions. `grad` and `jvp` work on it.

    `key` decides dropout, and `measure` is a loss of your own in place of the distance.
    """
    keys = jax.random.split(key, len(batch.truth))
    total, _ = Objective(network, measure).summed(params, state or {}, batch, keys)
    return total / jnp.maximum(batch.scored.sum(), 1)


@partial(jax.jit, static_argnames=("network", "optimizer", "measure"))
def train_step(
    network: Network,
    optimizer: optax.GradientTransformation,
    state: TrainState,
    batch: Example,
    key: PRNGKeyArray,
    measure: Measure | None = None,
) -> tuple[TrainState, Figures]:
    """The state after one update, and the step's `loss` and `gradient_norm`.

    The step's number is folded into `key`, so one key serves a whole run.

    >>> network, optimizer = jaxfoot.models.Lstm(width=8, hidden=8), optax.adam(1e-3)
    >>> state = init_state(network, optimizer)
    >>> batch = next(jaxfoot.training.batches(match, network, size=2))
    >>> state, figures = train_step(network, optimizer, state, batch, jax.random.key(0))
    >>> int(state.step), sorted(figures)
    (1, ['gradient_norm', 'loss'])
    """
    keys = jax.random.split(jax.random.fold_in(key, state.step), len(batch.truth))
    return updated(state, Objective(network, measure), optimizer, batch, keys)


def updated(
    before: TrainState,
    objective: Objective,
    optimizer: optax.GradientTransformation,
    examples: Example,
    keys: Key[Array, " scenes"],
    pieces: int = 1,
    devices: tuple[str, ...] = (),
    scale: Float[Array, ""] | float = 1.0,
) -> tuple[TrainState, Figures]:
    """One update times `scale`, from the examples on every device along the named axes."""
    sums = objective.summed_gradient(before.params, before.state, examples, keys, pieces)
    sums, scored, scenes = jax.lax.psum((sums, examples.scored.sum(), len(keys)), devices)
    (total, states), gradients = sums
    mean, gradients = jax.tree.map(lambda x: x / jnp.maximum(scored, 1), (total, gradients))
    state = jax.tree.map(lambda x, old: (x / scenes).astype(old.dtype), states, before.state)
    updates, moments = optax.with_extra_args_support(optimizer).update(
        gradients, before.optimizer, before.params, value=mean
    )
    params: Any = optax.apply_updates(before.params, optax.tree.scale(scale, updates))
    params = objective.trained(params, before.params)  # Weight decay would move the rest too.
    figures = {"loss": mean, "gradient_norm": optax.tree.norm(gradients)}
    return TrainState(before.step + 1, params, state, moments), figures
