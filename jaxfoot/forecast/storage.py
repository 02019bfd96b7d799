"""The model folder: `model.json`, and the arrays that it names."""

import hashlib
import io
import json
import os
from pathlib import Path
from typing import Any, TypeVar

import jax
import msgspec
import numpy as np
from flax.traverse_util import flatten_dict, unflatten_dict

from jaxfoot.errors import JaxfootError, require_version
from jaxfoot.files import PathLike, atomic
from jaxfoot.forecast.learnt import LearntPlay
from jaxfoot.forecast.predictor import Predictor
from jaxfoot.models.functions import initial_variables
from jaxfoot.models.network import Network
from jaxfoot.models.protocol import SIZES
from jaxfoot.models.registry import ARCHITECTURES, Architecture, build, code_options_of, options_of
from jaxfoot.scenes.units import Units

FORMAT_VERSION = 3
DESCRIPTION = "model.json"
BUNDLED = Path(__file__).with_name("bundled")
Loaded = TypeVar("Loaded", bound=Predictor)


class Description(msgspec.Struct, kw_only=True):
    """`model.json`. Earlier versions lack the fields that have defaults."""

    format_version: int
    arch: str
    protocol: dict[str, Any] = {}
    network: dict[str, Any]
    code_options: dict[str, str] = {}
    """Fields that are not plain values, and so cannot be restored from here."""
    task: str
    radius_scale: tuple[float, float]
    scenario_trust: float | None = None
    units: Units = Units()
    training: dict[str, Any]
    weights: str = ""

    def name_for(self, arrays: bytes) -> str:
        """By content, so that a new model replaces an old one in the single step of its JSON."""
        defining: list[Any] = [self.arch, self.network, self.task, self.radius_scale]
        if self.format_version > 1:
            defining += [self.protocol, self.code_options, self.units.centre, self.units.metre]
        if self.scenario_trust is not None:
            defining += [self.scenario_trust]
        digest = hashlib.sha256(json.dumps(defining, sort_keys=True).encode() + arrays)
        return f"weights-{digest.hexdigest()[:16]}.npz"


def save(model: Predictor, folder: PathLike) -> None:
    """Write a model into a folder, in place of any model that it holds.

    >>> save(jaxfoot.load(), "copy")
    >>> jaxfoot.load("copy")
    <Model fast for mp, cmp1, cmp2, cmp3, cmp4>
    """
    trees = {"params": model.params, "state": model.state, "learnt": model.learnt.to_arrays()}
    buffer, options = io.BytesIO(), options_of(model.network)
    np.savez(buffer, **flatten_dict(jax.device_get(trees), sep="/"))
    description = Description(
        format_version=FORMAT_VERSION,
        arch=model.arch,
        protocol={name: options.pop(name) for name in SIZES},
        network=options,
        code_options=code_options_of(model.network),
        task=model.task,
        radius_scale=(float(model.radius_scale[0]), float(model.radius_scale[1])),
        scenario_trust=model.scenario_trust,
        units=model.units,
        training=model.training,
    )
    name = description.weights = description.name_for(buffer.getvalue())
    with atomic(Path(folder, name)) as scratch:
        scratch.write_bytes(buffer.getvalue())
    with atomic(Path(folder, DESCRIPTION)) as scratch:
        scratch.write_text(json.dumps(msgspec.to_builtins(description), indent=2) + "\n")
    for old in set(Path(folder).glob(f"weights-{'[0-9a-f]' * 16}.npz")) - {Path(folder, name)}:
        old.unlink()


def read_model(folder: PathLike, arch: Architecture | None, kind: type[Loaded]) -> Loaded:
    """The model in a folder. Only `arch`, which the user gives, can cause an import."""
    description, trees, learnt = _read_files(Path(folder))
    network = _network(description, arch, Path(folder))
    variables = trees.get("params", {}), trees.get("state", {})
    if description.arch not in ARCHITECTURES:
        _check_fit(network, variables, Path(folder))
    params, state = jax.device_put(variables)
    return kind(
        network,
        params,
        state,
        description.task,
        description.radius_scale,
        description.units,
        learnt,
        description.training,
        description.scenario_trust,
    )


def is_own_network(folder: PathLike | None) -> bool:
    """Whether this is a model folder that needs the user to name its class."""
    if folder is None or not os.path.isfile(Path(folder, DESCRIPTION)):
        return False
    return _read_files(Path(folder))[0].arch not in ARCHITECTURES


def _read_files(folder: Path) -> tuple[Description, dict[str, Any], LearntPlay]:
    if not os.path.isfile(folder / DESCRIPTION):
        raise JaxfootError(
            f"{folder} is not a finished model: it has no {DESCRIPTION}. Give the folder that "
            "training wrote, or run the same training again to finish it."
        )
    try:
        fields = json.loads((folder / DESCRIPTION).read_bytes())
        require_version(f"The model in {folder}", fields["format_version"], FORMAT_VERSION)
        description = msgspec.convert(fields, Description)
        arrays = (folder / Path(description.weights).name).read_bytes()
        if description.name_for(arrays) != description.weights:
            raise ValueError("its weights or settings have changed since it was saved")
        trees = unflatten_dict(dict(np.load(io.BytesIO(arrays), allow_pickle=False)), sep="/")
        if description.format_version < 3 and "head_scenarios" in trees.get("params", trees):
            description.network["sampler_layers"] = ""  # `fast` and its subclasses had no sampler.
        if description.format_version == 1:
            return description, {"params": trees}, LearntPlay.from_version_1(description.training)
        return description, trees, LearntPlay.from_arrays(trees["learnt"])
    except JaxfootError:
        raise
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise JaxfootError(
            f"The model in {folder} is damaged ({error}). Restore it from a copy, or train again."
        ) from error


def _network(description: Description, arch: Architecture | None, folder: Path) -> Network:
    if arch is None and description.arch not in ARCHITECTURES:
        raise JaxfootError(
            f"The model in {folder} is a network of your own, and a folder never imports code by "
            f'itself. If you trust it, name its class with `arch="{description.arch}"`.'
        )
    options = description.network | description.protocol
    stored = ARCHITECTURES.get(description.arch)
    stored_class = type(stored).__name__ if stored else description.arch.replace(":", ".")
    network = build(arch or description.arch, options, named=stored_class.split(".")[-1])
    if (found := code_options_of(network)) != description.code_options:
        field = min(set(found.items()) ^ set(description.code_options.items()))[0]
        raise JaxfootError(
            f"The model in {folder} was trained with {field} set to "
            f"{description.code_options.get(field, 'another value')}, which a folder cannot hold. "
            "Give `arch=` an instance of the network that has it."
        )
    return network


def _check_fit(network: Network, variables: tuple[Any, Any], folder: Path) -> None:
    wanted, found = (
        {jax.tree_util.keystr(path): leaf.shape for path, leaf in jax.tree.leaves_with_path(tree)}
        for tree in (initial_variables.eval_shape(network), variables)
    )
    if wanted != found:
        name = min(set(wanted.items()) ^ set(found.items()))[0]
        raise JaxfootError(
            f"The weights in {folder} do not fit {type(network).__name__}: {name[3:]} is "
            f"{found.get(name, 'missing')} there and {wanted.get(name, 'missing')} in the class. "
            "Use the code that it was trained with."
        )
