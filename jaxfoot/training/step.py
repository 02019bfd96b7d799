"""The jitted training step: draw windows, take gradients on every device, update."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax.sharding import Mesh, PartitionSpec
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray
from msgspec.structs import replace

from jaxfoot.devices import COMPILER_OPTIONS, tuning
from jaxfoot.forecast.inference import Params
from jaxfoot.forecast.windows import usual_agents
from jaxfoot.models.interface import Network, Scene
from jaxfoot.training.examples import Example, draw_example
from jaxfoot.training.optimizer import make_optimizer, schedule
from jaxfoot.training.settings import Settings
from jaxfoot.training.sharding import AXES, Part


class State(NamedTuple):
    """All that a run needs in order to go on. Its random draws follow from step and seed."""

    step: Int[Array, ""]
    params: Params
    optimizer: Any
    diverged: Bool[Array, ""]
    seed: Int[Array, ""]
    steps: Int[Array, ""]
    """In the whole run."""


def compiled_part(settings: Settings) -> Settings:
    """Without what a step reads from its state or never reads, so runs share a compilation."""
    return replace(settings, seed=0, steps=1, validate_every=None)


def initial_state(network: Network, settings: Settings, params: Params | None = None) -> State:
    """Fresh weights from the seed, or the given ones, with an empty optimiser."""
    return _initial_state(network, compiled_part(settings), params, settings.seed, settings.steps)


@partial(jax.jit, static_argnums=(0, 1))
def _initial_state(
    network: Network, settings: Settings, params: Any, seed: Any, steps: Any
) -> State:
    if params is None:
        shape = (usual_agents(network), network.history + network.horizon)
        blank = Scene(jnp.zeros((*shape, 2)), jnp.ones(shape, bool), jnp.zeros(shape[0], int))
        # This generator compiles in a fraction of the default one's time.
        params = network.init(jax.random.key(seed, impl="rbg"), blank)["params"]
    moments = make_optimizer(settings).init(params)
    return State(jnp.int32(0), params, moments, jnp.bool(False), jnp.int32(seed), jnp.int32(steps))


def summed_gradient(
    network: Network,
    params: Params,
    examples: Example,
    keys: PRNGKeyArray,
    pieces: int = 1,
    teachers: Params | None = None,
) -> tuple[Float[Array, ""], Params]:
    """The loss and its gradient summed over a batch, taken in at least `pieces` pieces.

    `teachers` holds several sets of weights, stacked, whose mean forecast is to be learnt.
    """

    def loss_of_one(params: Params, example: Example, key: PRNGKeyArray) -> Any:
        def lesson(teacher: Params) -> Array:
            prediction: Any = network.apply({"params": teacher}, example.scene, method="predict")
            return prediction.positions

        taught = [] if teachers is None else [jax.vmap(lesson)(teachers).mean(axis=0)]
        rngs = {"dropout": key}
        return network.apply({"params": params}, *example, *taught, method="loss", rngs=rngs)

    @jax.value_and_grad
    def of_chunk(params: Params, chunk: tuple[Example, PRNGKeyArray]) -> Array:
        if len(chunk[1]) == 1:
            return loss_of_one(params, *jax.tree.map(lambda x: x[0], chunk))
        return jax.vmap(loss_of_one, (None, 0, 0))(params, *chunk).sum()

    most = max(min(tuning().scenes_per_chunk, len(keys) // pieces), 1)
    size = max(size for size in range(1, most + 1) if len(keys) % size == 0)
    if size == len(keys):
        return of_chunk(params, (examples, keys))
    chunks = jax.tree.map(lambda x: x.reshape(-1, size, *x.shape[1:]), (examples, keys))

    def add(total: Any, chunk: Any) -> tuple[Any, None]:
        return jax.tree.map(jnp.add, total, of_chunk(params, chunk)), None

    return jax.lax.scan(add, (jnp.zeros(()), jax.tree.map(jnp.zeros_like, params)), chunks)[0]


@lru_cache(maxsize=1)
def make_step(
    network: Network, settings: Settings, mesh: Mesh, steps_per_dispatch: int
) -> Callable[..., tuple[State, Float[Array, " steps"]]]:
    """Several steps in one compiled call that reuses the state's buffers, and their losses.

    Steps after the run's last, or after a loss that is not finite, change nothing.
    """
    optimizer = make_optimizer(settings)
    per_device = settings.batch // mesh.size

    def gradient(state: State, part: Part, teachers: Any) -> tuple[Array, Params]:
        # A scene depends on its place in the whole batch, never on the device that takes it.
        places = jax.lax.axis_index(AXES) * per_device + jnp.arange(per_device)
        local_shares = len(part.size)
        per_share = settings.batch // (local_shares * mesh.shape[AXES[0]])
        step_key = jax.random.fold_in(jax.random.key(state.seed), state.step)

        def draw(place: Array) -> tuple[Example, PRNGKeyArray]:
            pick, change, dropout = jax.random.split(jax.random.fold_in(step_key, place), 3)
            origin = part.draw_origin(pick, place // per_share % local_shares)
            example = draw_example(
                change, part.timeline, origin, network, settings.task, settings.augment
            )
            return example, dropout

        examples, keys = jax.vmap(draw)(places)
        total = summed_gradient(
            network, state.params, examples, keys, settings.accumulate, teachers
        )
        total, count = jax.lax.psum((total, examples.scored.sum()), AXES)
        return jax.tree.map(lambda x: x / jnp.maximum(count, 1), total)

    def one_step(part: Part, teachers: Any, state: State, _: None) -> tuple[State, Array]:
        loss, gradients = gradient(state, part, teachers)
        updates, moments = optimizer.update(gradients, state.optimizer, state.params)
        updates = optax.tree.scale(schedule(state.step, state.steps), updates)
        params: Any = optax.apply_updates(state.params, updates)
        after = state._replace(step=state.step + 1, params=params, optimizer=moments)
        due = (state.step < state.steps) & ~state.diverged
        finite = jnp.isfinite(loss + optax.tree.norm(gradients))
        state = jax.tree.map(partial(jnp.where, due & finite), after, state)
        return state._replace(diverged=state.diverged | (due & ~finite)), loss

    def several_steps(state: State, part: Part, teachers: Any) -> tuple[State, Array]:
        return jax.lax.scan(partial(one_step, part, teachers), state, length=steps_per_dispatch)

    everywhere, by_process = PartitionSpec(), PartitionSpec(AXES[0])
    sharded = jax.shard_map(
        several_steps,
        mesh=mesh,
        in_specs=(everywhere, by_process, everywhere),
        out_specs=everywhere,
        check_vma=False,
    )
    return jax.jit(
        lambda state, part, teachers=None: sharded(state, part, teachers),
        donate_argnums=0,
        compiler_options=COMPILER_OPTIONS,
    )
