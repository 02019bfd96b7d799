"""The function that is exported: a model's single forecast for a batch, with its weights inside."""

from dataclasses import dataclass

import jax
import numpy as np
from jax import Array

from jaxfoot import kernels
from jaxfoot.errors import JaxfootError
from jaxfoot.forecast.predictor import Predictor
from jaxfoot.models.functions import predict_scene
from jaxfoot.models.protocol import MOST_AGENTS
from jaxfoot.models.scene import Prediction, Scene

OUTPUTS = ("forecast", "radius")


@dataclass(frozen=True)
class Program:
    """The batch has any size. The agents are fixed, since networks take `len` of that axis."""

    model: Predictor
    agents: int

    def __post_init__(self) -> None:
        if not isinstance(self.agents, int | np.integer) or not 1 <= self.agents <= MOST_AGENTS:
            raise JaxfootError(f"`agents=` must be from 1 to {MOST_AGENTS}, not {self.agents!r}.")
        if (own := self.model.protocol.agents) not in (None, self.agents):
            raise JaxfootError(f"This model takes exactly {own} agents. Leave out `agents=`.")

    @property
    def inputs(self) -> dict[str, jax.ShapeDtypeStruct]:
        (batch,), frames = jax.export.symbolic_shape("batch"), self.model.protocol.frames
        return {
            "positions": jax.ShapeDtypeStruct((batch, self.agents, frames, 2), np.float32),
            "known": jax.ShapeDtypeStruct((batch, self.agents, frames), bool),
            "role": jax.ShapeDtypeStruct((batch, self.agents), np.int32),
        }

    def forecast(self, positions: Array, known: Array, role: Array) -> tuple[Array, ...]:
        """The `OUTPUTS` that the network has."""
        model = self.model

        def one(*arrays: Array) -> tuple[Array, ...]:
            scene, key = model._inward(Scene(*arrays)), jax.random.key(0)
            # `model.outputs` would reuse a trace that has this machine's twins in it.
            prediction = predict_scene(model.network, model.params, model.state, scene, key)
            return self.exported(model._outward(prediction, scene.role))

        with kernels.without():
            return jax.vmap(one)(positions, known, role)

    def exported(self, prediction: Prediction) -> tuple[Array, ...]:
        """The parts of one scene's prediction that are exported."""
        horizon = self.model.protocol.horizon
        parts = prediction.positions, prediction.radius
        return tuple(x[:, -horizon:].astype(np.float32) for x in parts if x is not None)
