"""Holding an exported model to `model.apply`."""

from collections.abc import Callable, Sequence

import jax
import jax.numpy as jnp
import numpy as np

from jaxfoot.errors import JaxfootError
from jaxfoot.forecast.export.program import OUTPUTS, Program
from jaxfoot.models.scene import ATTACKER, ATTACKING_KEEPER, BALL, DEFENDER, ROLES, Scene

TOLERANCE_METRES = 1e-3
Outputs = Callable[[Sequence[Scene]], Sequence[Sequence[np.ndarray]]]
"""An exported model's outputs for each of several batches."""


def trial_scenes(program: Program) -> Scene:
    """Three scenes: a whole history; gaps and absent agents; and given futures, with NaN."""
    protocol, agents, random = program.model.protocol, program.agents, np.random.default_rng(0)
    speeds = random.normal(0, 2, (3, agents, 1, 2))
    speeds = speeds + random.normal(0, 0.5, (3, agents, protocol.frames, 2))
    metres = random.uniform(-25, 25, (3, agents, 1, 2)) + speeds.cumsum(2) / protocol.rate
    positions = program.model.units.restored(metres).astype(np.float32)

    keepers = range(ATTACKING_KEEPER, ROLES) if protocol.goalkeepers else ()
    lineup = np.array([BALL, *keepers, *[ATTACKER, DEFENDER] * agents][:agents], np.int32)
    role = np.stack([lineup, lineup, random.permutation(lineup)])

    known = random.random(positions.shape[:-1]) > 0.2
    known[0], known[1, agents - agents // 4 :] = True, False
    known[:2, :, protocol.history :] = known[2, ::2, protocol.history :] = False
    positions[2, ~known[2]] = np.nan
    return Scene(positions, known, role)


def expected_outputs(program: Program, scenes: Scene) -> list[np.ndarray]:
    model = program.model
    with jax.default_matmul_precision("highest"):  # An accelerator would round its products.
        each = [
            program.exported(model.outputs(model.params, Scene(*map(jnp.asarray, scene))))
            for scene in zip(*scenes, strict=True)
        ]
    outputs = [np.stack(output) for output in zip(*each, strict=True)]
    if not np.isfinite(outputs[0][0]).all():
        raise JaxfootError(
            "This model's forecast of a fully seen scene is not finite, so an export cannot be "
            "checked. Mend the network or train it again."
        )
    return outputs


def largest_difference(
    run: Outputs, scenes: Scene, expected: Sequence[np.ndarray], metre: float
) -> float:
    """How far the outputs lie from those expected, in a batch and alone. Too far is an error."""
    batches, largest = (slice(None), slice(-1, None)), 0.0
    results = run([Scene(*(array[batch] for array in scenes)) for batch in batches])
    for batch, outputs in zip(batches, results, strict=True):
        for name, found, whole in zip(OUTPUTS[: len(expected)], outputs, expected, strict=True):
            wanted = whole[batch]
            if found.shape != wanted.shape:
                raise _disagreement(f"its {name} has shape {found.shape}, not {wanted.shape}")
            compared = np.isfinite(wanted)
            errors = np.abs(found[compared] - wanted[compared])
            # Far from the origin, as in map coordinates, float32 itself is coarser than that.
            allowed = TOLERANCE_METRES * metre + 2 * np.spacing(np.abs(wanted[compared]))
            if not (errors <= allowed).all():
                raise _disagreement(f"its {name} is out by up to {errors.max():.3g}")
            largest = max(largest, float(errors.max(initial=0)))
    return largest


def _disagreement(how: str) -> JaxfootError:
    return JaxfootError(
        f"The exported model does not agree with `model.apply`: {how}. Nothing was written. "
        "Look for a step of the network that magnifies rounding, or try the other format."
    )
