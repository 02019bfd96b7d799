"""`train`: from matches and settings to a finished model folder."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import jax
import msgspec
from msgspec.structs import replace as changed

from jaxfoot.errors import JaxfootError
from jaxfoot.files import PathLike
from jaxfoot.forecast import Model, load, save, tasks
from jaxfoot.forecast.model import as_many
from jaxfoot.models import build, options_of
from jaxfoot.runtime import cache_compilation
from jaxfoot.training.data import Data, checksum, digest, prepare
from jaxfoot.training.folder import RunFolder
from jaxfoot.training.loop import fit
from jaxfoot.training.settings import Settings, settings_from
from jaxfoot.training.sharding import Parts, gathered, make_mesh
from jaxfoot.training.validation import radius_scale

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
    start, chosen = _starting_point(config, settings, init)
    folder = RunFolder(Path(output), overwrite)
    if isinstance(matches, Data):
        data = matches
    else:
        data = prepare(list(as_many(matches)), list(as_many(val)), start.network, chosen)
    weights = checksum(jax.tree.leaves(start.params))
    run = msgspec.to_builtins(chosen) | {"matches": digest(data), "initial weights": weights}
    resumed = folder.resumes(run)
    gathered(0)  # Every process has looked at the folder before the first one changes it.
    if jax.process_index() == 0 and not resumed:
        folder.begin(run)
    gathered(0)

    parts, teachers = Parts(data.shares, chosen.device_megabytes, make_mesh(chosen)), []
    for index in range(chosen.teachers.count):
        place = folder.teachers / str(index + 1)
        teachers.append(fit(start, _teacher_settings(chosen, index), parts, data.validation, place))
    model = fit(start, chosen, parts, data.validation, folder.path, teachers)
    record = model.training | {
        "seconds": round(sum(one.training["seconds"] for one in (model, *teachers)), 3),
        "device": jax.devices()[0].device_kind,
        "settings": msgspec.to_builtins(chosen),
        **_play_seen(data, start.training),
    }
    model = replace(model, radius_scale=radius_scale(model, data.validation), training=record)
    if jax.process_index() == 0:
        save(model, output)
        folder.record(run, finished=True)
    return model


def _starting_point(
    config: Settings | PathLike | None, overrides: dict[str, Any], init: Model | PathLike | None
) -> tuple[Model, Settings]:
    """The model to train, without weights unless it is fine-tuned, and its checked settings."""
    chosen = settings_from(config, overrides)
    make_mesh(chosen)  # Before loading a model starts JAX, after which its devices are fixed.
    if init is None:
        start = Model(chosen.arch, build(chosen.arch, chosen.network), {})
    else:
        start = init if isinstance(init, Model) else load(init)
        inherited = {"arch": start.arch, "task": start.task, "network": options_of(start.network)}
        chosen = settings_from(config, overrides, FINE_TUNING | inherited)
        if chosen.arch != start.arch or build(chosen.arch, chosen.network) != start.network:
            raise JaxfootError(
                f"--init keeps the model's own network (`{start.arch}`). "
                "Leave out `arch` and [network]."
            )
    start = replace(start, task=_task_for(start, chosen.task))
    if chosen.teachers.count and start.arch != "fast":
        raise JaxfootError("Only `fast` learns from teachers. Leave out [teachers].")
    return start, changed(chosen, task=start.task, network=options_of(start.network))


def _play_seen(data: Data, before: dict[str, Any]) -> dict[str, list[int]]:
    """The matches learnt from, in this run or an earlier one, and those whose ends never were."""
    earlier = set(before.get("matches", ()))
    whole = (earlier - set(before.get("held_out", ()))) | (set(data.matches) - set(data.held_out))
    matches = earlier | set(data.matches)
    return {"matches": sorted(matches), "held_out": sorted(matches - whole)}


def _teacher_settings(settings: Settings, index: int) -> Settings:
    return changed(
        settings,
        steps=settings.teachers.steps,
        batch=settings.teachers.batch,
        weight_decay=settings.teachers.weight_decay,
        validate_every=None,
        seed=(settings.seed + index + 1) % 2**31,
        augment=changed(settings.augment, distort=settings.teachers.distort),
    )


def _task_for(model: Model, task: str) -> str:
    task = tasks.checked(task, "all")
    if model.arch == "velocity":
        raise JaxfootError("`velocity` has nothing to train. Use it with --model velocity.")
    if model.network.sees_given_futures:
        return task
    if task not in ("mp", "all"):
        raise JaxfootError(f"`{model.arch}` cannot use given futures. Train it with --task mp.")
    return "mp"
