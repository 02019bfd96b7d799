"""The base class of every forecaster, ours and yours."""

from typing import ClassVar

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax.typing import DTypeLike
from jaxtyping import Array, Bool, Float

from jaxfoot.errors import JaxfootError
from jaxfoot.models.losses import PathError, prediction_loss
from jaxfoot.models.protocol import PAPER_HISTORY, PAPER_HORIZON, PAPER_RATE, Protocol
from jaxfoot.models.scene import AnyArray, Future, Prediction, Scene


class Network(nn.Module):
    """A forecaster for one scene; `vmap` carries the batch. A subclass writes `__call__`.

    It may keep state, such as BatchNorm's, and draw random numbers with `self.make_rng("sample")`.
    Its fields are stored with a trained model, so give each a default.

    >>> class StandStill(Network):
    ...     def __call__(self, scene, train=False):
    ...         now = scene.zeroed().positions[:, self.history - 1]
    ...         return now[:, None].repeat(self.horizon, axis=1)
    >>> StandStill(horizon=10).apply({}, jaxfoot.testing.random_scene(horizon=10)).shape
    (21, 10, 2)
    """

    history: int = PAPER_HISTORY
    horizon: int = PAPER_HORIZON
    dtype: DTypeLike = jnp.float32
    """For activations. Parameters, positions and the loss are always float32."""
    rate: float = PAPER_RATE
    agents: int | None = None
    """With `history`, `horizon` and `rate`, its `protocol`, which describes them."""

    sees_given_futures: ClassVar[bool] = False
    """Whether it reads known futures, and so can do the CMP tasks."""
    models_goalkeepers: ClassVar[bool] = False
    """Without it, scenes from a match hold the paper's 20 outfield players and the ball."""
    fills_gaps: ClassVar[bool] = False
    """Whether it predicts between known positions: gaps in a track, and paths through waypoints.

    Its prediction must then cover the last `frames_read` frames of the history as well.
    """

    @property
    def frames_read(self) -> int:
        """How much of the history it looks at."""
        return self.history

    @property
    def has_sampler(self) -> bool:
        """Whether it has a `sample` of its own."""
        return type(self).sample is not Network.sample

    @property
    def protocol(self) -> Protocol:
        skipped = self.history - self.frames_read
        return Protocol(
            self.rate, self.history, self.horizon, self.agents, self.models_goalkeepers, skipped
        )

    def __call__(
        self, scene: Scene, train: bool = False
    ) -> Float[Array, "agents horizon 2"] | Prediction:
        """Each agent's future positions, or a `Prediction` that adds a radius or scenarios."""
        raise JaxfootError(f"{type(self).__name__} needs a method __call__(scene, train=False).")

    def predict(self, scene: Scene) -> Prediction:
        """The forecast, with uncertainty and scenarios where the network has them."""
        output = self(scene, train=False)
        return output if isinstance(output, Prediction) else Prediction(output)

    def sample(self, scene: Scene) -> Future:
        """One joint future, drawn with `self.make_rng("sample")`.

        By default it is a scenario, chosen by its odds, or else the forecast, which differs from
        key to key only if `__call__` draws random numbers.
        """
        positions, _, scenarios, log_odds = self.predict(scene)
        if scenarios is not None:
            logits = jnp.zeros(len(scenarios)) if log_odds is None else log_odds
            positions = scenarios[jax.random.categorical(self.make_rng("sample"), logits)]
        return Future(positions[:, -self.horizon :])

    def loss(
        self,
        scene: Scene,
        truth: Float[AnyArray, "agents frames 2"],
        scored: Bool[AnyArray, "agents frames"],
    ) -> Float[Array, ""]:
        """The training loss summed over `scored`; the step divides by the batch's count of them.

        By default this is the ADE of equation 6, with terms that teach any radius and scenarios.
        """
        return self.loss_with(None, scene, truth, scored)

    def loss_with(
        self,
        path_error: PathError | None,
        scene: Scene,
        truth: Float[AnyArray, "agents frames 2"],
        scored: Bool[AnyArray, "agents frames"],
    ) -> Float[Array, ""]:
        """The default loss, with the single forecast judged by a user's loss or by teachers."""
        output = self(scene, train=True)
        if isinstance(output, Prediction):
            prediction = output
        elif type(self).predict is Network.predict:
            prediction = Prediction(output)
        else:
            prediction = self.predict(scene)
            whole = jnp.asarray(prediction.positions).at[:, -output.shape[1] :].set(output)
            prediction = prediction._replace(positions=whole)
        return prediction_loss(prediction, truth, scored, path_error)
