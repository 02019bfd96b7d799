"""Two ways for pitch control to loop over players: plainly, and as a CPU needs it."""

from collections.abc import Callable
from functools import reduce

import jax
import jax.numpy as jnp
from jaxtyping import Array

from jaxfoot.kernels.devices import tuning
from jaxfoot.kernels.fusion import unfused
from jaxfoot.kernels.switches import is_on


class Loops:
    """Reductions, which suit an accelerator and whose gradients compile quickly."""

    places_per_step = 2**22

    def stage(self, function: Callable[..., Array], *arrays: Array) -> Array:
        """`function(*arrays)`."""
        return function(*arrays)

    def least(self, rows: Array) -> Array:
        """The minimum over the first axis."""
        # The gradient of `min` looks for the row that equals it. XLA may work the rows out twice
        # and round them differently, and then none does and the gradient is NaN.
        return jnp.take_along_axis(rows, rows.argmin(0)[None], 0)[0]

    def sum_of_chances(
        self, odds_against: Callable[[Array], Array], rows: Array, chosen: slice = slice(None)
    ) -> Array:
        """The sum, over the chosen rows, of 1 / (1 + odds_against(row))."""
        return (1 / (1 + jax.vmap(odds_against)(rows[chosen]))).sum(0)


class UnrolledLoops(Loops):
    """Each step as one vectorised pass over the places. XLA's CPU reductions are far slower."""

    places_per_step = 2**15

    def stage(self, function: Callable[..., Array], *arrays: Array) -> Array:
        return unfused(function(*arrays))

    def least(self, rows: Array) -> Array:
        return self.stage(lambda rows: reduce(jnp.minimum, rows), rows)

    def sum_of_chances(
        self, odds_against: Callable[[Array], Array], rows: Array, chosen: slice = slice(None)
    ) -> Array:
        def total(rows: Array) -> Array:
            terms = [1 + odds_against(row) for row in rows[chosen]]
            # Two terms share each division.
            pairs = [(a + b) / (a * b) for a, b in zip(terms[::2], terms[1::2], strict=False)]
            return reduce(jnp.add, pairs + [1 / terms[-1]] * (len(terms) % 2))

        return self.stage(total, rows)


def device_loops() -> Loops:
    """The loops for JAX's default device."""
    return UnrolledLoops() if tuning().split_fusions and is_on("unrolled_players") else Loops()
