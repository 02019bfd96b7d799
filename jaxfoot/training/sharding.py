"""Spreading a run over devices and processes, and its data over time if it does not fit."""

import io
import math
from collections import defaultdict
from typing import Any, NamedTuple

import jax
import numpy as np
from jax.experimental.multihost_utils import process_allgather
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from jaxtyping import Array, Int, PRNGKeyArray

from jaxfoot.errors import JaxfootError
from jaxfoot.models.protocol import Protocol
from jaxfoot.models.scene import AnyArray
from jaxfoot.training.settings import Settings
from jaxfoot.training.timeline import Timeline, frames_around, join

AXES = ("process", "device")
_FEWEST_FRAMES = 2**16


def make_mesh(settings: Settings) -> Mesh:
    """Every accelerator, or as many CPU devices as the run's batches can be divided among."""
    batches = [settings.batch] + [settings.teachers.batch] * settings.teachers.count
    scenes = max(math.gcd(*batches) // settings.accumulate, 1)
    alone = not jax.distributed.is_initialized()
    devices = sorted(jax.devices(), key=lambda device: (device.process_index, device.id))
    while alone and jax.default_backend() == "cpu" and scenes % len(devices):
        devices.pop()
    unit = math.lcm(len(devices) * settings.accumulate, settings.shares or 1)
    for batch in batches:
        if batch % unit:
            raise JaxfootError(
                f"A batch of {batch} cannot be divided evenly among devices, shares and "
                f"accumulation. Set `batch=` to a multiple of {unit}."
            )
    return Mesh(np.array(devices).reshape(jax.process_count(), -1), AXES)


def gathered(values: Any) -> np.ndarray:
    """Every process's unsigned 32-bit integers, a row for each."""
    values = np.asarray(values, np.uint32)
    everyone = process_allgather(values) if jax.process_count() > 1 else values[None]
    return np.asarray(everyone, np.int64)


def gathered_arrays(mine: dict[int, dict[str, np.ndarray]]) -> dict[int, dict[str, np.ndarray]]:
    """Every process's numbered sets of arrays, which may have any sizes."""
    if jax.process_count() == 1:
        return mine
    arrays: dict[str, Any] = {f"{n}/{k}": x for n, each in mine.items() for k, x in each.items()}
    np.savez(file := io.BytesIO(), **arrays)
    sizes = gathered(file.tell())
    sent = np.frombuffer(file.getvalue().ljust(sizes.max(), b"\0"), np.uint8)
    everyone: dict[int, dict[str, np.ndarray]] = defaultdict(dict)
    for size, received in zip(sizes, process_allgather(sent), strict=True):
        for key, array in np.load(io.BytesIO(received[:size].tobytes())).items():
            number, name = key.split("/")
            everyone[int(number)][name] = array
    return everyone


def on_every_device(tree: Any, mesh: Mesh) -> Any:
    """Replicate arrays that each process already has."""
    sharding = NamedSharding(mesh, PartitionSpec())
    return jax.tree.map(
        lambda x: jax.make_array_from_process_local_data(sharding, np.asarray(x)), tree
    )


def on_host(tree: Any) -> Any:
    """A copy of replicated arrays that outlives the donation of their buffers."""
    return jax.tree.map(lambda x: np.array(x.addressable_data(0)), tree)


class Part(NamedTuple):
    """The play that is on the devices at one time: a process's shares, one after another."""

    timeline: Timeline
    first: Int[AnyArray, " shares"]
    """Where each share's origins start."""
    size: Int[AnyArray, " shares"]

    def draw_origin(self, key: PRNGKeyArray, share: Int[Array, ""]) -> Int[Array, ""]:
        index = self.first[share] + jax.random.randint(key, (), 0, self.size[share])
        return self.timeline.origins[index]  # type: ignore[return-value]


class Parts:
    """The training data in parts of equal shape that each fit the device, used in turn."""

    def __init__(
        self, shares: list[Timeline], protocol: Protocol, megabytes: float, mesh: Mesh
    ) -> None:
        """Empties `shares`, so that a season is not held in memory twice."""
        size = sum(array.nbytes for share in shares for array in share) / 2**20
        # While one part is in use the next arrives, so each gets half of the room.
        count = 1 if size <= megabytes else np.ceil(2 * size / megabytes)
        fewest = gathered(min(len(share.origins) for share in shares)).min()
        count = int(min(gathered(count).max(), fewest))
        around = frames_around(protocol)
        slices = [
            [_slice(share, index, count, around) for share in shares] for index in range(count)
        ]
        sizes = np.array([[len(share.origins) for share in part] for part in slices], np.int32)
        shares.clear()

        shapes = [np.array([share.track.shape for share in part]) for part in slices]
        needed = [max(s[:, 0].sum() for s in shapes), np.max(shapes, (0, 1))[1], sizes.sum(1).max()]
        frames, slots, origins = gathered(needed).max(axis=0).tolist()
        if count == 1:
            frames = origins = _rounded_up(frames)
        self.mesh, self._sharding = mesh, NamedSharding(mesh, PartitionSpec(AXES[0]))
        self._parts = [
            Part(join(part, frames, slots, origins), size.cumsum(dtype=np.int32) - size, size)
            for part, size in zip(slices, sizes, strict=True)
        ]
        if count == 1:
            self._parts = [self.placed(0)]

    def __len__(self) -> int:
        return len(self._parts)

    def placed(self, turn: int) -> Part:
        """The part for a turn, on the devices. The transfer runs while they compute."""
        part = self._parts[turn % len(self)]
        if isinstance(part.size, jax.Array):
            return part
        return jax.tree.map(
            lambda x: jax.make_array_from_process_local_data(self._sharding, x), part
        )


def _slice(share: Timeline, index: int, count: int, around: int) -> Timeline:
    origins = np.array_split(share.origins, count)[index]
    start = max(origins[0] - around, 0)
    frames = slice(start, origins[-1] + around + 1)
    return Timeline(*(array[frames] for array in share[:-1]), origins - start)  # type: ignore[call-arg]


def _rounded_up(frames: int) -> int:
    """One of a few sizes, so that other matches reuse the compiled step."""
    unit = max(_FEWEST_FRAMES, 2 ** (int(frames).bit_length() - 3))
    return -(-int(frames) // unit) * unit
