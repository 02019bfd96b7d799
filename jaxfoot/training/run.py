"""`train`: from matches and settings to a finished model folder."""

import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import jax
import msgspec
import numpy as np

from jaxfoot.errors import JaxfootError
from jaxfoot.files import PathLike
from jaxfoot.forecast import Model, load, save, tasks
from jaxfoot.forecast.model import as_many
from jaxfoot.models import build, options_of
from jaxfoot.runtime import cache_compilation
from jaxfoot.training.data import Data, digest, prepare
from jaxfoot.training.folder import RunFolder
from jaxfoot.training.loop import fit
from jaxfoot.training.settings import Settings, settings_from
from jaxfoot.training.sharding import gathered

FINE_TUNING = {"learning_rate": 5e-4, "steps": 1000}


def train(
    matches: Any,
    output: PathLike,
    *,
    val: Any = (),
    config: Settings | PathLike | None = None,
    init: Model | PathLike | None = None,
    overwrite: bool = False,
    **settings: Any,
) -> Model:
    """Train on one match or several, save the model in `output`, and return it.

    Further keywords are `Settings`, and override `config`. Without `val`, the end of each match
    is held out. An unfinished run in `output` is resumed.
    """
    cache_compilation()
    if init is None:
        chosen = settings_from(config, settings)
        start = Model(chosen.arch, build(chosen.arch, chosen.network), {})
    else:
        start = init if isinstance(init, Model) else load(init)
        chosen = settings_from(
            config, settings, FINE_TUNING | {"arch": start.arch, "task": start.task}
        )
        if (
            build(chosen.arch, options_of(start.network) | chosen.network) != start.network
            or chosen.arch != start.arch
        ):
            raise JaxfootError(
                f"--init keeps the model's own network (`{start.arch}`). Leave out `arch` and [network]."
            )
    start = replace(start, task=_task_for(start, chosen.task))
    chosen = msgspec.structs.replace(chosen, task=start.task, network=options_of(start.network))
    _check_batch(chosen)

    folder = RunFolder(Path(output), overwrite)
    data = (
        matches
        if isinstance(matches, Data)
        else prepare(list(as_many(matches)), list(as_many(val)), start.network, chosen)
    )
    weights = [zlib.crc32(np.ascontiguousarray(x)) for x in jax.tree.leaves(start.params)]
    run = msgspec.to_builtins(chosen) | {"matches": digest(data), "initial weights": sum(weights)}
    resumed = folder.resumes(run)
    gathered(0)  # Every process has looked at the folder before the first one changes it.
    if jax.process_index() == 0 and not resumed:
        folder.begin(run)
    gathered(0)

    model = fit(start, chosen, data, folder)
    record = model.training | {
        "device": jax.devices()[0].device_kind,
        "settings": msgspec.to_builtins(chosen),
        "matches": sorted({*data.matches, *start.training.get("matches", [])}),
    }
    model = replace(model, training=record)
    if jax.process_index() == 0:
        save(model, output)
        folder.record(run, finished=True)
    return model


def _task_for(model: Model, task: str) -> str:
    task = tasks.checked(task, "all")
    if model.arch == "velocity":
        raise JaxfootError("`velocity` has nothing to train. Use it with --model velocity.")
    if model.network.sees_given_futures:
        return task
    if task not in ("mp", "all"):
        raise JaxfootError(f"`{model.arch}` cannot use given futures. Train it with --task mp.")
    return "mp"


def _check_batch(settings: Settings) -> None:
    unit = int(np.lcm(jax.device_count() * settings.accumulate, settings.shares or 1))
    if settings.batch % unit:
        raise JaxfootError(
            f"A batch of {settings.batch} cannot be divided evenly among devices, shares and "
            f"accumulation. Set `batch` to a multiple of {unit}."
        )
