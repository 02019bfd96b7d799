"""The model folder: `model.json`, and the weights that it names."""

import hashlib
import io
import json
import os
from pathlib import Path
from typing import Any

import jax
import numpy as np
from flax.traverse_util import flatten_dict, unflatten_dict

from jaxfoot.errors import JaxfootError, require_version
from jaxfoot.files import PathLike, atomic
from jaxfoot.forecast.model import Model
from jaxfoot.models import Velocity, build, options_of
from jaxfoot.runtime import cache_compilation

FORMAT_VERSION = 1
DESCRIPTION = "model.json"
BUNDLED = Path(__file__).with_name("bundled")


def _weights_name(description: dict[str, Any], weights: bytes) -> str:
    """Named by content, so that a new model replaces an old one in the single step of its JSON."""
    defining = [description[key] for key in ("arch", "network", "task", "radius_scale")]
    digest = hashlib.sha256(json.dumps(defining, sort_keys=True).encode() + weights)
    return f"weights-{digest.hexdigest()[:16]}.npz"


def save(model: Model, folder: PathLike) -> None:
    """Write a model, replacing any that the folder holds."""
    buffer = io.BytesIO()
    np.savez(buffer, **flatten_dict(jax.device_get(model.params), sep="/"))
    description: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "arch": model.arch,
        "network": options_of(model.network),
        "task": model.task,
        "radius_scale": list(model.radius_scale),
        "training": model.training,
    }
    name = description["weights"] = _weights_name(description, buffer.getvalue())
    with atomic(Path(folder, name)) as scratch:
        scratch.write_bytes(buffer.getvalue())
    with atomic(Path(folder, DESCRIPTION)) as scratch:
        scratch.write_text(json.dumps(description, indent=2) + "\n")
    for old in set(Path(folder).glob(f"weights-{'[0-9a-f]' * 16}.npz")) - {Path(folder, name)}:
        old.unlink()


def load(folder: PathLike | None = None) -> Model:
    """The model in a folder, the `velocity` baseline, or by default the bundled model."""
    cache_compilation()
    if folder == "velocity":
        return Model("velocity", Velocity(), {})
    folder = BUNDLED if folder in (None, "bundled") else Path(folder or "")
    if not os.path.isfile(folder / DESCRIPTION):
        raise JaxfootError(
            f"{folder} is not a finished model: it has no {DESCRIPTION}. Give the folder that "
            "`jaxfoot train` wrote, or run that command again to finish it."
        )
    damaged = f"The model in {folder} is damaged (%s). Restore it from a copy, or train it again."
    try:
        description = json.loads((folder / DESCRIPTION).read_bytes())
        require_version(f"The model in {folder}", description["format_version"], FORMAT_VERSION)
        weights = (folder / Path(description["weights"]).name).read_bytes()
        if _weights_name(description, weights) != description["weights"]:
            raise JaxfootError(damaged % "its weights or settings have changed since it was saved")
        training = description["training"]
    except JaxfootError:
        raise
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise JaxfootError(damaged % f"{type(error).__name__}: {error}") from error
    arrays = dict(np.load(io.BytesIO(weights), allow_pickle=False))
    return Model(
        description["arch"],
        build(description["arch"], description["network"]),
        jax.device_put(unflatten_dict(arrays, sep="/")),
        description["task"],
        tuple(description["radius_scale"]),
        training,
    )
