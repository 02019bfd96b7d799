"""A program as an ONNX model."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np
from onnx import ModelProto, helper

from jaxfoot import __version__
from jaxfoot.errors import JaxfootError
from jaxfoot.files import kinds
from jaxfoot.forecast.export.program import OUTPUTS, Program
from jaxfoot.forecast.export.translation import RULES, Translator, Untranslatable
from jaxfoot.forecast.export.translation.graph import OPSET
from jaxfoot.forecast.export.translation.values import Value
from jaxfoot.models.scene import Scene

_ROLE_NAMES = ("ball", "attacker", "defender", "attacking keeper", "defending keeper")


def serialised(program: Program) -> bytes:
    try:
        model = translated(program.forecast, program.inputs, OUTPUTS)
    except Untranslatable as error:
        raise JaxfootError(
            f"`{program.model.arch}` cannot be written as ONNX: there is no translation for "
            f"{error}, at {error.place or 'its result'}. Write that step in another way, or "
            "export to a .stablehlo file."
        ) from None
    model.doc_string = kinds.EXPORTED_MODEL.mark
    helper.set_model_props(model, {name: json.dumps(x) for name, x in _facts(program).items()})
    return bytes(model.SerializeToString())


def translated(
    function: Callable[..., Any], inputs: Mapping[str, jax.ShapeDtypeStruct], outputs: Sequence[str]
) -> ModelProto:
    """A function of arrays with a symbolic first axis. Its results take the first of `outputs`."""
    operands = [Value.tensor(name, like.dtype, like.shape) for name, like in inputs.items()]
    graph = Translator(operands[0].data, RULES)
    results = dict(zip(outputs, graph.inline(function, *operands), strict=False))
    return helper.make_model_gen_version(
        graph.finished(operands, results),
        opset_imports=[helper.make_opsetid("", OPSET)],
        producer_name="jaxfoot",
        producer_version=__version__,
    )


def _facts(program: Program) -> dict[str, object]:
    """What someone who has only the file needs in order to prepare a scene."""
    model, protocol = program.model, program.model.protocol
    return {
        "arch": model.arch,
        "rate": float(protocol.rate),
        "history": int(protocol.history),
        "horizon": int(protocol.horizon),
        "skipped": int(protocol.skipped),
        "agents": int(program.agents),
        "goalkeepers": protocol.goalkeepers,
        "roles": _ROLE_NAMES,
        "tasks": model.tasks if model.network.sees_given_futures else ["mp"],
    }


def run(path: Path, batches: Sequence[Scene]) -> list[list[np.ndarray]]:
    """In a process of its own, since ONNX Runtime's telemetry is turned off for a whole process."""
    files = [path.with_name(f"batch-{number}.npz") for number in range(len(batches))]
    for file, batch in zip(files, batches, strict=True):
        np.savez(file, **batch._asdict())
    command = [sys.executable, "-P", Path(__file__).with_name("onnx_runner.py"), path, *files]
    settings = {"ORT_DISABLE_TELEMETRY": "1", "PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    done = subprocess.run(
        [*map(str, command)], env=os.environ | settings, capture_output=True, text=True
    )
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
        raise JaxfootError(
            f"ONNX Runtime cannot run the exported model, so nothing was written: {reason}. "
            "Keep the network to float32, int32 and bool, or export to a .stablehlo file."
        )
    return [_arrays(file) for file in files]


def _arrays(file: Path) -> list[np.ndarray]:
    with np.load(file) as arrays:
        return list(arrays.values())
