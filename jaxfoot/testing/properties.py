"""Properties that a forecaster should have. Each check raises `AssertionError` with the cause.

Every check takes the same arguments:

- `forecaster`: a `Network`, a `Model`, or a function of a scene;
- `scene`: the one to try; by default, random ones with every task, role and kind of absence;
- `seed`: decides the scenes, the weights and the changes;
- `atol`: the largest difference that passes, in metres.

All outputs are compared: positions, radius, scenarios and their odds.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jaxfoot.forecast.model import Model
from jaxfoot.models.network import Network
from jaxfoot.models.scene import ROLES, Future, Scene
from jaxfoot.testing.randomised import random_model
from jaxfoot.testing.subjects import Forecaster, subject_of

Outputs = Mapping[str, np.ndarray]


def assert_permutation_equivariant(
    forecaster: Forecaster, scene: Scene | None = None, seed: int = 0, atol: float = 1e-3
) -> None:
    """Reordering the agents reorders every output in the same way, and changes nothing else.

    >>> assert_permutation_equivariant(jaxfoot.models.Velocity())
    """
    subject, random = subject_of(forecaster, seed), np.random.default_rng(seed)
    for case in subject.scenes(scene, seed):
        # One cycle through all agents, so that none stays in place, and then each pair swapped.
        cycle, expected = random.permutation(len(case.role)), subject.outputs(case)
        for order in np.roll(cycle, 1)[np.argsort(cycle)], np.arange(len(cycle))[::-1]:
            actual = subject.outputs(Scene(*(array[order] for array in case)))
            _assert_same(actual, _of_agents(expected, order), atol, "Reordering agents")


def assert_samples_equivariant(
    forecaster: Network | Model, scene: Scene | None = None, seed: int = 0, atol: float = 1e-3
) -> None:
    """Reordering the agents and their noise reorders a sample, and so the whole distribution.

    The network needs `noise(key, agents)`, whose result has a method `reordered(order)`, and
    `sample(scene, noise)`. `fast` has both.
    """
    model = forecaster if isinstance(forecaster, Model) else random_model(forecaster, seed)
    call = partial(model.network.apply, {"params": model.params, **model.state})
    compiled, random = jax.jit(partial(call, method="sample")), np.random.default_rng(seed)

    def outputs(scene: Scene, noise: object) -> Outputs:
        with jax.default_matmul_precision("highest"):
            drawn = compiled(scene, noise)
        named = (drawn if isinstance(drawn, Future) else Future(drawn))._asdict()
        return {name: np.asarray(x, float) for name, x in named.items() if x is not None}

    for number, case in enumerate(subject_of(model, seed).scenes(scene, seed)):
        noise: Any = call(jax.random.key(seed + number), len(case.role), method="noise")
        order = random.permutation(len(case.role))
        actual = outputs(Scene(*(array[order] for array in case)), noise.reordered(order))
        _assert_same(actual, _of_agents(outputs(case, noise), order), atol, "Reordering agents")


def assert_ignores_unknown_values(
    forecaster: Forecaster, scene: Scene | None = None, seed: int = 0, atol: float = 1e-3
) -> None:
    """What stands where `known` is false changes nothing, even if it is NaN or huge.

    >>> assert_ignores_unknown_values(jaxfoot.models.Velocity())
    """
    subject = subject_of(forecaster, seed)
    for case in subject.scenes(scene, seed):
        expected = subject.outputs(case)
        for value in (0, 1e6, np.nan):
            positions = np.where(case.known[..., None], case.positions, np.float32(value))
            actual = subject.outputs(case._replace(positions=positions))
            _assert_same(actual, expected, atol, f"Setting the unknown positions to {value:g}")


def assert_ignores_absent_agents(
    forecaster: Forecaster, scene: Scene | None = None, seed: int = 0, atol: float = 1e-3
) -> None:
    """Agents that are never seen change no other's forecast, whatever their role or number.

    A network whose `agents` is set is not shown a scene of another size.

    >>> assert_ignores_absent_agents(jaxfoot.models.Velocity())
    """
    subject = subject_of(forecaster, seed)
    for case in subject.scenes(scene, seed):
        agents, present = len(case.role), case.known.any(axis=1)
        expected = _of_agents(subject.outputs(case), np.flatnonzero(present))
        changed = [case._replace(role=np.where(present, case.role, (case.role + 1) % ROLES))]
        if not subject.protocol.agents:
            changed.append(Scene(*(np.concatenate([array, array[:3]]) for array in case)))
            changed[-1].known[agents:] = False
        for other in changed:
            actual = _of_agents(subject.outputs(other), np.flatnonzero(present))
            _assert_same(actual, expected, atol, "Changing the absent agents")


def assert_no_future_leak(
    forecaster: Forecaster, scene: Scene | None = None, seed: int = 0, atol: float = 1e-3
) -> None:
    """A forecast does not follow the futures that it is asked to predict.

    Nor does it follow given futures, unless the network declares `sees_given_futures`. For a
    function, the future is the scene's last frames, as many as it returns or else 25.

    >>> assert_no_future_leak(jaxfoot.models.Velocity())
    """
    subject, random = subject_of(forecaster, seed), np.random.default_rng(seed)
    for case in subject.scenes(scene, seed):
        expected = subject.outputs(case)
        steps, horizon = expected["positions"].shape[1:-1], subject.protocol.horizon
        future = np.zeros_like(case.known)
        future[:, -(steps[0] if steps and subject.function is forecaster else horizon) :] = True
        hidden = future & ~(case.known & subject.reads_given_futures)
        detour = random.normal(0, 5, case.positions.shape).astype(np.float32)
        moved = np.where(hidden[..., None], case.positions + detour, case.positions)
        actual = subject.outputs(case._replace(positions=moved))
        _assert_same(actual, expected, atol, "Moving the hidden future")


def assert_mirror_symmetric(
    forecaster: Forecaster, scene: Scene | None = None, seed: int = 0, atol: float = 1e-3
) -> None:
    """Swapping the wings, y for -y, swaps them in the forecast. `fast` does; `paper` does not.

    >>> assert_mirror_symmetric(jaxfoot.models.Velocity())
    """
    subject, flip = subject_of(forecaster, seed), np.array([1, -1], np.float32)
    for case in subject.scenes(scene, seed):
        expected = {
            name: output * flip if name in ("positions", "scenarios") else output
            for name, output in subject.outputs(case).items()
        }
        actual = subject.outputs(case._replace(positions=case.positions * flip))
        _assert_same(actual, expected, atol, "Mirroring the scene")


def assert_derivatives_correct(
    forecaster: Forecaster, scene: Scene | None = None, seed: int = 0, rtol: float = 0.05
) -> None:
    """`jvp` and `grad` with respect to the positions agree with finite differences.

    The tolerance is relative, and wide because the differences are taken in 32 bits.

    >>> assert_derivatives_correct(jaxfoot.models.Velocity())
    """
    subject, random = subject_of(forecaster, seed), np.random.default_rng(seed)
    case = subject.scenes(scene, seed)[0]

    def outputs(positions: jax.Array) -> jax.Array:
        result = subject.function(Scene(positions, *map(jnp.asarray, case[1:])))
        return jnp.concatenate([jnp.ravel(output) for output in jax.tree.leaves(result)])

    at = jnp.asarray(case.positions)
    along = jnp.asarray(random.normal(size=at.shape), at.dtype)
    with jax.default_matmul_precision("highest"):
        forward = np.asarray(jax.jit(lambda x: jax.jvp(outputs, (x,), (along,))[1])(at))
        # Kinks, as ReLU's, spoil a long step, and rounding spoils a short one.
        steps = [(outputs(at + h * along) - outputs(at - h * along)) / (2 * h) for h in _STEPS]
        backward = jax.jit(jax.grad(lambda x: jnp.vdot(outputs(x), forward)))(at)
    miss = min(np.linalg.norm(forward - step) / (np.linalg.norm(step) + 1e-6) for step in steps)
    if not miss <= rtol:
        raise AssertionError(f"jvp differs from finite differences by {miss:.0%}")
    np.testing.assert_allclose(
        jnp.vdot(backward, along), forward @ forward, rtol=rtol, err_msg="grad differs from jvp"
    )


_STEPS = (1e-2, 2e-3, 4e-4)


def _of_agents(outputs: Outputs, agents: np.ndarray) -> Outputs:
    return {name: x if name == "log_odds" else x[agents] for name, x in outputs.items()}


def _assert_same(actual: Outputs, expected: Outputs, atol: float, change: str) -> None:
    for name, wanted in expected.items():
        if not np.isfinite(wanted).all():
            raise AssertionError(f"The forecaster's {name} are not finite")
        message = f"{change} changed the forecaster's {name}"
        np.testing.assert_allclose(actual[name], wanted, rtol=0, atol=atol, err_msg=message)
