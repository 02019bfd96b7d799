"""`train`: from matches and settings to a finished model folder."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from threading import Event
from typing import Any, Unpack

import jax
import msgspec
import optax
from msgspec import structs

from jaxfoot.errors import JaxfootError
from jaxfoot.files import PathLike
from jaxfoot.forecast import Measure, Model, save
from jaxfoot.forecast.metrics import check_names
from jaxfoot.models.registry import Architecture, code_options_of
from jaxfoot.scenes.arrays import is_arrays, read_scenes
from jaxfoot.scenes.sources import Sources, as_many
from jaxfoot.scenes.units import Units
from jaxfoot.training.data import Data, checksum, digest, prepare
from jaxfoot.training.dispatch import Recipe
from jaxfoot.training.folder import RunFolder
from jaxfoot.training.log import Progress
from jaxfoot.training.loop import Loop, Watchers
from jaxfoot.training.optimizer import describe_optimizer
from jaxfoot.training.plan import plan
from jaxfoot.training.settings import Settings, SettingsKeywords
from jaxfoot.training.sharding import Parts, make_mesh
from jaxfoot.training.validation import radius_scale, scenario_trust


def train(
    matches: Sources,
    output: PathLike,
    *,
    arch: Architecture | None = None,
    val: Sources = (),
    config: Settings | PathLike | None = None,
    init: Model | PathLike | None = None,
    optimizer: str | optax.GradientTransformation | None = None,
    loss: Measure | None = None,
    metrics: Mapping[str, Measure] | None = None,
    callback: Callable[[Progress], object] | None = None,
    stop: Event | None = None,
    overwrite: bool = False,
    **settings: Unpack[SettingsKeywords],
) -> Model:
    """Train a network, save it in `output`, and return it. An unfinished run there is resumed.

    Args:
        matches: One match or several, or plain arrays as `scenes.read_scenes` takes them.
        output: The model's folder.
        arch: A network's name, your own `Network` or its class, or `"module:Class"`.
        val: What to validate on. By default the end of the training data is held out.
        config: `Settings`, or a TOML file of them.
        init: A model, its folder or `"bundled"`, to fine-tune.
        optimizer: `"muon"`, `"adamw"`, or an Optax optimiser, which is used just as it is.
        loss: Your own, in place of the distance between forecast and truth. See `Measure`.
        metrics: Your own, by name, to be measured at each validation.
        callback: Called with a `Progress` for each step and each validation, in every process.
        stop: Once it is set, the run is saved and `KeyboardInterrupt` is raised.
        overwrite: Whether to replace a finished model, or another run, in `output`.
        **settings: Any other field of `Settings`, which overrides `config`.

    >>> tiny = jaxfoot.models.Lstm(width=8, hidden=8)
    >>> train(match, "model", arch=tiny, steps=2, batch=2, optimizer="adamw")
    <Model lstm for mp>
    """
    folder = RunFolder(output, overwrite)
    check_names(metrics or {})
    if not isinstance(optimizer, str | optax.GradientTransformation | None):
        raise JaxfootError(
            "`optimizer=` is muon, adamw or an Optax optimiser, as optax.adam(1e-3)."
        )
    named, own = (optimizer, None) if isinstance(optimizer, str) else (None, optimizer)
    sources, validation = list(as_many(matches)), list(as_many(val))
    if len({is_arrays(source) for source in (*sources, *validation)}) > 1:
        raise JaxfootError("Matches and plain arrays cannot be mixed in one run. Give one kind.")
    arrays = [read_scenes(source) for source in sources if is_arrays(source)]
    start, chosen = plan(arch, config, {**settings, "optimizer": named}, init, arrays)
    if arrays and chosen.rescale and init is None:
        units = Units.fitted([scenes.positions for scenes in arrays], start.protocol.rate)
        start = replace(start, units=units)
    recipe, mesh = Recipe(start.network, chosen, own, loss), make_mesh(chosen)
    recipe.check()

    data = prepare(arrays or sources, validation, start.protocol, chosen, start.learnt, start.units)
    code = _own_code(recipe)
    with folder.running(_identity(start, chosen, data) | code):
        parts = Parts(data.shares, start.protocol, chosen.device_megabytes, mesh)
        watchers, teachers = Watchers(data.validation, metrics or {}, callback, stop or Event()), []
        for number in range(1, chosen.teachers.count + 1):
            lesson = replace(recipe, settings=_teacher_settings(chosen, number))
            place = folder.teachers / str(number)
            teachers.append(Loop(start, lesson, parts, watchers, place, number).fit())
        model = Loop(start, recipe, parts, watchers, folder.path).fit(teachers)
        record = model.training | {
            "seconds": round(sum(one.training["seconds"] for one in (model, *teachers)), 3),
            "device": jax.devices()[0].device_kind,
            "settings": msgspec.json.decode(msgspec.json.encode(chosen)) | code,
        }
        scale, trust = radius_scale(model, data.validation), scenario_trust(model, data.validation)
        model = replace(
            model, radius_scale=scale, scenario_trust=trust, learnt=data.learnt, training=record
        )
        if jax.process_index() == 0:
            save(model, folder.path)
    return model


def _identity(start: Model, settings: Settings, data: Data) -> dict[str, Any]:
    """What must be the same for a run to be resumed."""
    weights = checksum(jax.tree.leaves((start.params, start.state)))
    return msgspec.to_builtins(settings) | {"matches": digest(data), "initial weights": weights}


def _own_code(recipe: Recipe) -> dict[str, Any]:
    """The user's own parts of a run, in words that another process repeats."""
    code: dict[str, Any] = {}
    if recipe.own_optimizer:
        code["optimizer"] = describe_optimizer(recipe.own_optimizer, recipe.network)
    if recipe.measure:
        code["loss"] = getattr(recipe.measure, "__qualname__", type(recipe.measure).__name__)
    if options := code_options_of(recipe.network):
        code["code_options"] = options
    return code


def _teacher_settings(settings: Settings, number: int) -> Settings:
    return replace(
        settings,
        steps=settings.teachers.steps,
        batch=settings.teachers.batch,
        weight_decay=settings.teachers.weight_decay,
        validate_every=None,
        seed=(settings.seed + number) % 2**31,
        augment=structs.replace(settings.augment, distort=settings.teachers.distort),
    )
