"""A network with its weights, as functions of scenes. `Model` adds what needs a match."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int, PRNGKeyArray

from jaxfoot.errors import JaxfootError
from jaxfoot.forecast.batching import Runner
from jaxfoot.forecast.learnt import LearntPlay
from jaxfoot.models.functions import Params, State, predict_scene, recorded_values
from jaxfoot.models.network import Network
from jaxfoot.models.protocol import Protocol
from jaxfoot.models.registry import name_of
from jaxfoot.models.rollout import roll_out
from jaxfoot.models.scene import BALL, Future, Prediction, Scene
from jaxfoot.scenes.tasks import TASKS, checked
from jaxfoot.scenes.units import Units

# Run operation by operation, a first call would take ten times as long as compiling does.
_predict_scene = jax.jit(predict_scene, static_argnums=0)
_roll_out = jax.jit(roll_out, static_argnums=(0, 5))
_recorded = jax.jit(recorded_values, static_argnums=0)


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    """Everything that a model folder stores."""

    network: Network
    params: Params
    state: State = field(default_factory=dict)
    """The network's other collections, such as `batch_stats`."""
    task: str = "all"
    """What it was trained for: one task, or all of them and any other choice of given agents."""
    radius_scale: tuple[float, float] = (1.0, 1.0)
    """Calibrates the players' and the ball's uncertainty on validation data."""
    units: Units = field(default_factory=Units)
    learnt: LearntPlay = field(default_factory=LearntPlay)
    """Recognises the play that it was trained on."""
    training: dict[str, Any] = field(default_factory=dict)
    """How it was made."""
    scenario_trust: float | None = None
    """The weight of its scenarios' own probabilities against a uniform guess, from validation."""
    chosen_sizes: dict[str, Any] | None = None
    """For a baseline, the sizes that were asked for. The rest follow what it is scored on."""

    def __repr__(self) -> str:
        return f"<Model {self.arch} for {', '.join(self.tasks)}>"

    @property
    def arch(self) -> str:
        return name_of(self.network)

    @cached_property
    def protocol(self) -> Protocol:
        return self.network.protocol

    @cached_property
    def runner(self) -> Runner:
        return Runner(self.network, self.params, self.state)

    @property
    def tasks(self) -> tuple[str, ...]:
        return TASKS if self.task == "all" else (self.task,)

    def checked_task(self, task: str) -> str:
        """The task's name in lower case, if the model was trained for it."""
        task = checked(task)
        if task not in self.tasks:
            raise JaxfootError(
                f'This model was trained for {self.task}, not {task}. Use `task="{self.task}"`, '
                "or another model."
            )
        return task

    def apply(
        self, params: Params, scene: Scene, key: PRNGKeyArray | None = None
    ) -> Float[Array, "agents horizon 2"]:
        """One scene's forecast, as a pure function: `jit`, `vmap`, `grad` and `jvp` all work.

        `key` matters only to a network that draws random numbers.

        >>> model, scene = jaxfoot.load(), jaxfoot.testing.random_scene()
        >>> model.apply(model.params, scene).shape
        (21, 25, 2)
        """
        positions = self.outputs(params, scene, key).positions
        return jnp.asarray(positions[:, -self.network.horizon :])

    def outputs(self, params: Params, scene: Scene, key: PRNGKeyArray | None = None) -> Prediction:
        """As `apply`, but with the calibrated radius and the scenarios, where there are any."""
        key = jax.random.key(0) if key is None else key
        prediction = _predict_scene(self.network, params, self.state, self._inward(scene), key)
        return self._outward(prediction, jnp.asarray(scene.role))

    def sample(
        self, params: Params, key: PRNGKeyArray, scene: Scene, steps: int | None = None
    ) -> Float[Array, "agents steps 2"]:
        """One joint future, as a pure function. Under `vmap` over keys, `fast` reads a scene once.

        `steps` is by default the horizon. More of them roll play forward in one scan.

        >>> model, scene = jaxfoot.load(), jaxfoot.testing.random_scene()
        >>> model.sample(model.params, jax.random.key(0), scene).shape
        (21, 25, 2)
        """
        return jnp.asarray(self.future(params, key, scene, steps).positions)

    def future(
        self, params: Params, key: PRNGKeyArray, scene: Scene, steps: int | None = None
    ) -> Future:
        """As `sample`, but with who has the ball in each step."""
        steps = steps or self.network.horizon
        future = _roll_out(self.network, params, self.state, self._inward(scene), key, steps)
        return future._replace(positions=self.units.restored(future.positions))

    def attention(self, params: Params, scene: Scene) -> dict[str, Array]:
        """The weights of each SAB and MABD, by layer, and whatever else the network `sow`s.

        A temporal block's are (agents, heads, queries, keys), and a social block's (frames or
        tokens, heads, agents, agents).

        >>> model, scene = jaxfoot.load(), jaxfoot.testing.random_scene()
        >>> model.attention(model.params, scene)["social_1/self_attention"].shape
        (5, 4, 21, 21)
        """
        return _recorded(self.network, params, self.state, self._inward(scene))

    def predict(
        self,
        scenes: Scene,
        scenarios: bool = False,
        seed: int = 0,
        numbers: Int[np.ndarray, " scenes"] | None = None,
    ) -> Any:
        """The `Prediction` for a batch of scenes on the host, compiled, as NumPy arrays.

        A scene's random draws follow from `seed` and its number, by default its place in the batch.
        """
        scenes, seeds = self._on_host(scenes, seed, numbers)
        return self._outward(self.runner.predict(scenes, seeds, scenarios), scenes.role)

    def draw(
        self,
        scenes: Scene,
        samples: int,
        seed: int = 0,
        numbers: Int[np.ndarray, " scenes"] | None = None,
        steps: int | None = None,
    ) -> Future:
        """As `predict`, but so many samples: arrays with axes for scenes and samples in front."""
        batch, steps = self._on_host(scenes, seed, numbers), steps or self.network.horizon
        future = self.runner.sample(*batch, samples, steps)
        return future._replace(positions=self.units.restored(future.positions))

    def _on_host(
        self, scenes: Scene, seed: int, numbers: np.ndarray | None
    ) -> tuple[Scene, np.ndarray]:
        positions, known, role = map(np.asarray, self._inward(scenes))
        seeds = np.full((len(role), 2), seed % 2**32, np.uint32)
        seeds[:, 1] = np.arange(len(role)) if numbers is None else numbers
        positions, role = positions.astype(np.float32, copy=False), role.astype(np.int32)
        return Scene(positions, known, role), seeds

    def _inward(self, scene: Scene) -> Scene:
        return scene._replace(positions=self.units.inward(scene.positions))

    def _outward(self, prediction: Prediction, role: Any) -> Prediction:
        if prediction.radius is not None:
            players, ball = np.array(self.radius_scale, np.float32)
            scale = role.__array_namespace__().where(role == BALL, ball, players)
            prediction = prediction._replace(radius=prediction.radius * scale[..., None])
        return self.units.outward(prediction)
