"""What training minimises, summed over a batch in pieces that suit the device."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Key, PRNGKeyArray

from jaxfoot.forecast.metrics import Measure, per_position
from jaxfoot.kernels import reverse_mode_only
from jaxfoot.kernels.devices import tuning
from jaxfoot.kernels.gradients import turned
from jaxfoot.models.functions import Params, State, predict_scene, streams
from jaxfoot.models.losses import PathError
from jaxfoot.models.network import Network
from jaxfoot.models.scene import Example, distance

_TEACHER_WEIGHT = 3
"""Teachers' forecasts are far nearer than the truth, so their errors would be drowned."""


class Objective(NamedTuple):
    """A network's own loss, unless the user's `measure` or teachers judge its single forecast."""

    network: Network
    measure: Measure | None = None
    teachers: tuple[Params, State] | None = None
    """Several models' variables, stacked, whose mean forecast is to be learnt."""
    only: str | None = None
    """The one part of the weights that is trained, if not all of them are."""

    def trained(self, new: Params, old: Params) -> Params:
        """The `new` weights where they are trained, and the `old` ones elsewhere."""
        return new if self.only is None else {**old, self.only: new[self.only]}

    def summed(
        self, params: Params, state: State, examples: Example, keys: Key[Array, " scenes"]
    ) -> tuple[Float[Array, ""], State]:
        """The loss, and the state that each scene leaves, both summed over the scenes."""
        params = self.trained(params, jax.lax.stop_gradient(params))

        def of_one(example: Example, key: PRNGKeyArray) -> Any:
            path_error = self._path_error(example, key)
            arguments = example if path_error is None else (path_error, *example)
            return self.network.apply(
                {"params": params, **state},
                *arguments,
                method="loss" if path_error is None else "loss_with",
                rngs=streams(key),
                mutable=list(state),
            )

        if len(keys) == 1 and not state:
            return of_one(*jax.tree.map(lambda x: x[0], (examples, keys)))
        each = jax.vmap(of_one, axis_name="batch")(examples, keys)
        return jax.tree.map(lambda x: x.sum(axis=0, dtype=jnp.float32), each)

    def summed_gradient(
        self,
        params: Params,
        state: State,
        examples: Example,
        keys: Key[Array, " scenes"],
        pieces: int = 1,
    ) -> tuple[tuple[Float[Array, ""], State], Params]:
        """`summed` and its gradient, taken in at least so many pieces."""
        # Batch statistics need the scenes side by side.
        at_once = len(keys) if state else tuning().scenes_per_chunk
        most = max(min(at_once, len(keys) // pieces), 1)
        gradient = jax.value_and_grad(
            lambda weights, chunk: self.summed(turned(weights), state, *chunk), has_aux=True
        )
        with reverse_mode_only():
            sums, slopes = _added_up(partial(gradient, turned(params)), (examples, keys), most)
        return sums, turned(slopes)

    def _path_error(self, example: Example, key: PRNGKeyArray) -> PathError | None:
        scene, truth, scored = example
        if self.teachers is not None:
            lessons = jax.vmap(
                lambda params, state: predict_scene(self.network, params, state, scene, key)
            )
            taught = lessons(*self.teachers).positions.mean(axis=0)
            return lambda path: _TEACHER_WEIGHT * distance(path, taught[:, -path.shape[1] :])
        if (measure := self.measure) is None:
            return None
        future = slice(-self.network.horizon, None)

        def measured(path: Array) -> Array:
            # A norm's gradient is NaN at an absent agent's zero error, and would survive the mask.
            counted, forecast = scored[:, future], path[:, future]
            forecast = jnp.where(counted[..., None], forecast, jax.lax.stop_gradient(forecast))
            values = per_position(measure(forecast, truth[:, future], counted), counted.shape)
            return distance(path, truth[:, -path.shape[1] :]).at[:, future].set(values)

        return measured


def _added_up(function: Callable[[Any], Any], batch: Any, most: int) -> Any:
    """The sum of a function of equal chunks of the batch, of at `most` so many scenes."""
    scenes = len(jax.tree.leaves(batch)[0])
    size = max(size for size in range(1, most + 1) if scenes % size == 0)
    if size == scenes:
        return function(batch)
    chunks = jax.tree.map(lambda x: x.reshape(-1, size, *x.shape[1:]), batch)
    once = jax.jit(function)  # So that its shapes and the loop share one trace.
    shapes = once.eval_shape(jax.tree.map(lambda x: x[0], chunks))

    def add(total: Any, chunk: Any) -> tuple[Any, None]:
        return jax.tree.map(jnp.add, total, once(chunk)), None

    return jax.lax.scan(add, jax.tree.map(lambda x: jnp.zeros(x.shape, x.dtype), shapes), chunks)[0]
