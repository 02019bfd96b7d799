"""Batches of training examples as arrays, for a loop of the user's own."""

from collections.abc import Iterator
from itertools import count

import jax
import jax.numpy as jnp
import numpy as np

from jaxfoot.errors import JaxfootError
from jaxfoot.models.network import Network
from jaxfoot.models.scene import Example
from jaxfoot.scenes.arrays import Scenes
from jaxfoot.scenes.sources import Sources, each_once
from jaxfoot.scenes.tasks import trainable
from jaxfoot.training.data import require_origins
from jaxfoot.training.examples import draw_batch
from jaxfoot.training.settings import NO_AUGMENT, Augment
from jaxfoot.training.sharding import Part
from jaxfoot.training.timeline import from_match, from_scenes, join

_draw = jax.jit(draw_batch, static_argnames=("network", "task", "augment"))


def batches(
    matches: Sources,
    network: Network,
    size: int = 32,
    *,
    task: str = "mp",
    augment: Augment | None = None,
    seed: int = 0,
) -> Iterator[Example]:
    """Random batches without end, cut on the device as `train` cuts them. Nothing is held out.

    Args:
        matches: One match or several, or plain arrays, which keep their units.
        network: Its protocol decides the size of each scene.
        size: Scenes in a batch.
        task: Whose futures are given, or `all` for a mixture.
        augment: Random changes to each scene; `Augment()` gives those of `train`.
        seed: Decides every draw.

    >>> batch = next(batches(match, jaxfoot.models.Fast(), size=8))
    >>> batch.scene.positions.shape, batch.scored.shape
    ((8, 23, 60, 2), (8, 23, 60))
    """
    if size < 1:
        raise JaxfootError(f"`size=` is the number of scenes in a batch, not {size}.")
    task, protocol, timelines = trainable(task, network), network.protocol, []
    changes = augment or NO_AUGMENT
    for source in each_once(matches):
        if isinstance(source, Scenes):
            network = network.clone(agents=source.positions.shape[1])
            timelines.append(from_scenes(source, protocol))
        else:
            timelines.append(from_match(source, protocol, changes.whole > 0))
    require_origins([sum(len(timeline.origins) for timeline in timelines)])
    timeline = join(timelines)
    part = jax.device_put(Part(timeline, np.zeros(1, np.int32), np.array([len(timeline.origins)])))
    key, places = jax.random.key(seed), jnp.arange(size)
    return (
        _draw(jax.random.fold_in(key, step), part, places, 0 * places, network, task, changes)[0]
        for step in count()
    )
