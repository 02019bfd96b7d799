"""From the arguments of `train` to the network that it trains and its complete settings."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from msgspec import structs

from jaxfoot.errors import JaxfootError
from jaxfoot.files import PathLike
from jaxfoot.forecast.model import Model, load
from jaxfoot.models.fast import Fast
from jaxfoot.models.functions import initial_variables
from jaxfoot.models.protocol import PAPER_HISTORY, PAPER_HORIZON, SIZES
from jaxfoot.models.registry import ARCHITECTURES, Architecture, build, options_of
from jaxfoot.scenes.arrays import Scenes
from jaxfoot.scenes.tasks import trainable
from jaxfoot.training.settings import NO_AUGMENT, Settings, given_settings, settings_from

FINE_TUNING = {"learning_rate": 5e-4, "steps": 1000}


def plan(
    arch: Architecture | None,
    config: Settings | PathLike | None,
    overrides: Mapping[str, Any],
    init: Model | PathLike | None,
    arrays: list[Scenes],
) -> tuple[Model, Settings]:
    """The model to train, without weights unless it is fine-tuned, and its checked settings."""
    given = given_settings(config, overrides)
    arch = given.get("arch") if arch is None else arch
    options = given.get("network", {}) | {name: given[name] for name in SIZES if name in given}
    defaults: dict[str, Any] = {}
    if init is None:
        start = Model(build(arch or Settings.arch), {})
        sizes = _sizes_of(arrays, options, start)
        start = replace(start, network=build(start.network, sizes))
    else:
        by_name = isinstance(arch, str) and arch in ARCHITECTURES
        start = init if isinstance(init, Model) else load(init, arch=None if by_name else arch)
        same_class = arch is None or type(build(arch)) is type(start.network)
        same_kind = arch == start.arch if by_name else same_class
        start = _with_sampler(start, options) if isinstance(start.network, Fast) else start
        if not same_kind or build(start.network, options) != start.network:
            raise JaxfootError(
                f"`init=` keeps the model's own network (`{start.arch}`) and protocol. Leave out "
                "`arch=`, the sizes and [network]."
            )
        defaults = FINE_TUNING | {"task": start.task}
    for scenes in arrays:
        scenes.check(start.protocol)

    settings = settings_from(given, defaults)
    if settings.keep == "halfway" and (init is None or settings.teachers.count):
        raise JaxfootError('`keep="halfway"` is for fine-tuning, with `init=` and no teachers.')
    if arrays and settings.simulated:
        raise JaxfootError("Simulated football cannot be mixed with plain arrays. Leave it out.")
    if arrays:
        # Wings, cameras and pitches mean nothing in another sport, so only what is asked for.
        augment = structs.replace(NO_AUGMENT, **given.get("augment", {}))
        teachers = structs.replace(
            settings.teachers, distort=given.get("teachers", {}).get("distort", 0)
        )
        settings = replace(settings, augment=augment, teachers=teachers)
    task, network = trainable(settings.task, start.network), options_of(start.network)
    sizes = {name: network.pop(name) for name in SIZES}
    settings = replace(settings, arch=start.arch, task=task, network=network, **sizes)
    return replace(start, task=task), settings


def _with_sampler(model: Model, options: Mapping[str, Any]) -> Model:
    """What fine-tuning may change in `fast`: how it learns from its sampler, or that it has one."""
    changes = {"lesson_chains": options.get("lesson_chains")}
    if not model.network.has_sampler:
        changes["sampler_layers"] = options.get("sampler_layers", "")
    network = build(model.network, changes)
    fresh = initial_variables(network)[0] if network.has_sampler > model.network.has_sampler else {}
    return replace(model, network=network, params={**fresh, **model.params})


def _sizes_of(arrays: list[Scenes], options: dict[str, Any], start: Model) -> dict[str, Any]:
    """The options, with what plain arrays decide: the agents, any length, and no pitch."""
    if not arrays:
        return options
    widest = max(arrays, key=lambda scenes: scenes.positions.shape[1])
    history, horizon = options.get("history"), options.get("horizon")
    network = start.network
    if history is None and horizon is None:
        history = network.history if network.history != PAPER_HISTORY else None
        horizon = network.horizon if network.horizon != PAPER_HORIZON else None
    sizes = widest.sizes(history, horizon)
    if options.get("agents", sizes["agents"]) != sizes["agents"]:
        raise JaxfootError(f"The scenes hold {sizes['agents']} agents. Leave out `agents=`.")
    return sizes | ({"pitch": None} if isinstance(network, Fast) else {}) | options
