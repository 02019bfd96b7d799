"""What a property check is run on: a function, a network or a model, and scenes that suit it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import jax
import numpy as np

from jaxfoot.forecast.model import Model
from jaxfoot.models.network import Network
from jaxfoot.models.protocol import Protocol
from jaxfoot.models.scene import BALL, Prediction, Scene
from jaxfoot.scenes.tasks import TASKS
from jaxfoot.testing.randomised import random_model, random_scene

Forecaster = Callable[[Scene], Any] | Network | Model
"""A function of a scene that gives a `Prediction` or an array with agents first; a network, which
gets random weights; or a trained model."""


@dataclass(frozen=True)
class Subject:
    function: Callable[[Scene], Any]
    protocol: Protocol
    reads_given_futures: bool = True

    def outputs(self, scene: Scene) -> dict[str, np.ndarray]:
        """Each output by name, in full precision. Scenarios have their agents first, too."""
        with jax.default_matmul_precision("highest"):
            result = self.function(Scene(*map(jax.numpy.asarray, scene)))
        named = result._asdict() if isinstance(result, Prediction) else {"positions": result}
        found = {name: np.asarray(value) for name, value in named.items() if value is not None}
        if "scenarios" in found:
            found["scenarios"] = found["scenarios"].swapaxes(0, 1)
        return found

    def scenes(self, chosen: Scene | None, seed: int) -> list[Scene]:
        """The user's scene, or else every task, role and kind of absence."""
        if chosen is not None:
            return [Scene(*map(np.array, chosen))]
        protocol = self.protocol
        sizes = protocol.history, protocol.horizon
        agents, rate = protocol.usual_agents, protocol.rate

        def draw(number: int, task: str, absent: int) -> Scene:
            scene = random_scene(seed + number, agents, task, *sizes, rate=rate, absent=absent)
            return Scene(*map(np.array, scene))

        scenes = [draw(number, task, agents // 5) for number, task in enumerate(TASKS)]
        everyone, no_ball, late = (draw(len(TASKS) + number, "mp", 0) for number in range(3))
        no_ball.known[no_ball.role == BALL] = False
        late.known[1::3, protocol.history // 2 :] = False  # They left the view long ago.
        late.known[2::3, : protocol.history - 1] = False  # They have only just come into it.
        return [*scenes, everyone, no_ball, late]


def subject_of(forecaster: Forecaster, seed: int) -> Subject:
    if isinstance(forecaster, Network):
        return _of_network(forecaster, seed)
    if isinstance(forecaster, Model):
        return _of_model(forecaster)
    return Subject(forecaster, Protocol(goalkeepers=False))


@lru_cache(maxsize=4)
def _of_network(network: Network, seed: int) -> Subject:
    """Kept, so that several checks of one network compile it once."""
    return _of_model(random_model(network, seed))


def _of_model(model: Model) -> Subject:
    outputs = jax.jit(model.outputs)
    centre, metre = np.array([[model.units.centre]], np.float32), model.units.metre

    def in_metres(scene: Scene) -> Prediction:
        """A model of another sport sees the scene, and is judged, at its own scale."""
        result = outputs(model.params, scene._replace(positions=scene.positions * metre + centre))
        return Prediction(
            model.units.inward(result.positions),
            None if result.radius is None else result.radius / metre,
            None if result.scenarios is None else model.units.inward(result.scenarios),
            result.log_odds,
        )

    return Subject(in_metres, model.protocol, model.network.sees_given_futures)
