"""A program as `jax.export` serialises it."""

from collections.abc import Sequence
from pathlib import Path

import jax
import numpy as np

from jaxfoot.errors import JaxfootError
from jaxfoot.files import kinds
from jaxfoot.forecast.export.program import Program
from jaxfoot.models.scene import Scene

PLATFORMS = ("cpu", "cuda", "tpu")


def serialised(program: Program) -> bytes:
    exporter = jax.export.export(jax.jit(program.forecast), platforms=PLATFORMS)
    try:
        # By default an accelerator rounds its products, by more than the millimetre promised.
        with jax.default_matmul_precision("highest"):
            content = exporter(*program.inputs.values()).serialize()
    except (NotImplementedError, ValueError) as error:
        raise JaxfootError(
            f"JAX cannot export `{program.model.arch}`: {str(error).splitlines()[0]} Write that "
            "step in plain JAX operations."
        ) from error
    # The format has no place for a comment, and its reader ignores what follows it.
    return bytes(content) + kinds.EXPORTED_MODEL.mark.encode()


def run(path: Path, batches: Sequence[Scene]) -> list[list[np.ndarray]]:
    exported = jax.export.deserialize(bytearray(path.read_bytes()))
    return [[np.asarray(output) for output in exported.call(*batch)] for batch in batches]
