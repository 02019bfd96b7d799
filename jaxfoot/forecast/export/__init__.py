"""Writing a model's single forecast as a file that runs without jaxfoot."""

from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from jaxfoot.errors import JaxfootError
from jaxfoot.files import Output, PathLike, claim, kinds
from jaxfoot.forecast.export.check import expected_outputs, largest_difference, trial_scenes
from jaxfoot.forecast.export.program import OUTPUTS, Program
from jaxfoot.forecast.predictor import Predictor

_FORMATS = {".onnx": "onnx_file", ".stablehlo": "stablehlo"}
"""Modules with `serialised(program)` and `run(path, batches)`."""


@dataclass(frozen=True)
class Exported:
    """What `Model.export` wrote."""

    path: Path
    agents: int
    outputs: tuple[str, ...]
    difference: float
    """The furthest that it lay from `model.apply` in the check, in the model's units."""


def export(model: Predictor, path: PathLike, agents: int | None, overwrite: bool) -> Exported:
    output = claim_export(path, overwrite)
    if (dtype := np.dtype(model.network.dtype)) != np.float32:
        raise JaxfootError(
            f"A network that computes in {dtype} cannot be exported to within a millimetre. "
            "Give it the dtype float32; the weights stay as they are."
        )
    program = Program(model, model.protocol.usual_agents if agents is None else agents)
    scenes = trial_scenes(program)
    expected = expected_outputs(program, scenes)
    writer = import_module(f"{__name__}.{_FORMATS[output.path.suffix.lower()]}")
    with output.writing() as scratch:
        scratch.write_bytes(writer.serialised(program))
        run = partial(writer.run, scratch)
        difference = largest_difference(run, scenes, expected, model.units.metre)
    return Exported(output.path, program.agents, OUTPUTS[: len(expected)], difference)


def claim_export(path: PathLike, overwrite: bool) -> Output:
    """Refuse, before any work, a file that may not be replaced or cannot be made here."""
    output = claim(path, kinds.EXPORTED_MODEL, overwrite=overwrite)
    if output.path.suffix.lower() == ".onnx" and not all(map(find_spec, ("onnx", "onnxruntime"))):
        raise JaxfootError(
            'Writing ONNX needs the `onnx` extra: pip install "jaxfoot[onnx]". A .stablehlo file '
            "needs nothing more."
        )
    return output
