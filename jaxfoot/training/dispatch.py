"""Several steps in one compiled call: each device draws its own windows, and all update."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax.sharding import Mesh, PartitionSpec
from jaxtyping import Array, Bool, Int

from jaxfoot.errors import JaxfootError
from jaxfoot.forecast.metrics import Measure
from jaxfoot.kernels.devices import Tuning, tuning
from jaxfoot.models.functions import Params, State, initial_variables
from jaxfoot.models.network import Network
from jaxfoot.models.scene import AnyArray
from jaxfoot.training.examples import draw_batch
from jaxfoot.training.objective import Objective
from jaxfoot.training.optimizer import make_optimizer, schedule
from jaxfoot.training.settings import Settings
from jaxfoot.training.sharding import AXES, Part
from jaxfoot.training.step import Figures, TrainState, init_state, updated


class RunState(NamedTuple):
    """All that a run needs in order to go on. Its random draws follow from step and seed."""

    train: TrainState
    diverged: Bool[AnyArray, ""]
    seed: Int[AnyArray, ""]
    steps: Int[AnyArray, ""]
    """In the whole run."""


@dataclass(frozen=True)
class Recipe:
    """How a network is trained: the settings, and the parts that are the user's own code."""

    network: Network
    settings: Settings
    own_optimizer: optax.GradientTransformation | None = None
    """Used as it is, without our clipping or schedule."""
    measure: Measure | None = None

    @property
    def optimizer(self) -> optax.GradientTransformation:
        return self.own_optimizer or make_optimizer(_compiled_part(self.settings))

    def check(self) -> None:
        """Refuse, before any data is read, a network that does not run or has no weights."""
        params, name = initial_variables.eval_shape(self.network)[0], type(self.network).__name__
        if not jax.tree.leaves(params):
            raise JaxfootError(f"{name} has no weights, so nothing to train. Score it as it is.")
        if self.settings.only not in (None, *params):
            raise JaxfootError(
                f"`only=` names a part of {name}, not {self.settings.only!r}. Choose from "
                f"{', '.join(params)}."
            )

    def first_state(self, variables: tuple[Params, State] | None = None) -> RunState:
        """From fresh weights, or from the given ones."""
        seed, steps = np.int32(self.settings.seed), np.int32(self.settings.steps)
        train = init_state(self.network, self.optimizer, self.settings.seed, variables)
        return RunState(train, np.array(False), np.array(seed), np.array(steps))

    def compiled(self, mesh: Mesh, steps: int) -> Callable[..., tuple[RunState, Figures]]:
        """So many steps in one call, which reuses the state's buffers: `call(state, part)`.

        Steps after the run's last, or after a loss that is not finite, change nothing.
        """
        precision = self.settings.precision
        network = self.network.clone(dtype=tuning().precision if precision == "auto" else precision)
        recipe = replace(self, network=network, settings=_compiled_part(self.settings))
        return _compiled(recipe, mesh, steps, tuning())


def _compiled_part(settings: Settings) -> Settings:
    """Without what a step reads from its state or never reads, so runs share a compilation."""
    return replace(settings, seed=0, steps=1, validate_every=None, keep="best")


@lru_cache(maxsize=1)
def _compiled(
    recipe: Recipe, mesh: Mesh, steps: int, choices: Tuning
) -> Callable[..., tuple[RunState, Figures]]:
    network, settings = recipe.network, recipe.settings
    per_device = settings.batch // mesh.size

    def one_step(part: Part, teachers: Any, run: RunState, _: None) -> tuple[RunState, Figures]:
        # A scene depends on its place in the whole batch, never on the device that takes it.
        places = jax.lax.axis_index(AXES) * per_device + jnp.arange(per_device)
        per_share = settings.batch // (len(part.size) * mesh.shape[AXES[0]])
        key, step = jax.random.key(run.seed), jnp.asarray(run.train.step)
        examples, keys = draw_batch(
            jax.random.fold_in(key, step),
            part,
            places,
            places // per_share % len(part.size),
            network,
            settings.task,
            settings.augment,
        )
        after, figures = updated(
            run.train,
            Objective(network, recipe.measure, teachers, settings.only),
            recipe.optimizer,
            examples,
            keys,
            settings.accumulate,
            AXES,
            1.0 if recipe.own_optimizer else schedule(step, jnp.asarray(run.steps)),
        )
        due: Array = (step < run.steps) & ~run.diverged
        finite = jnp.isfinite(figures["loss"] + figures["gradient_norm"])
        train = jax.tree.map(partial(jnp.where, due & finite), after, run.train)
        return run._replace(train=train, diverged=run.diverged | (due & ~finite)), figures

    def several_steps(run: RunState, part: Part, teachers: Any) -> tuple[RunState, Figures]:
        return jax.lax.scan(partial(one_step, part, teachers), run, length=steps)

    everywhere, by_process = PartitionSpec(), PartitionSpec(AXES[0])
    sharded = jax.shard_map(
        several_steps,
        mesh=mesh,
        in_specs=(everywhere, by_process, everywhere),
        out_specs=everywhere,
        check_vma=False,
    )
    return jax.jit(
        lambda run, part, teachers=None: sharded(run, part, teachers),
        donate_argnums=0,
        compiler_options=dict(choices.compiler_options),
    )
