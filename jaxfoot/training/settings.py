"""Training settings, typed, and read from TOML."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypedDict

import msgspec
from msgspec import Meta, Struct

from jaxfoot.errors import JaxfootError
from jaxfoot.files import PathLike

Count = Annotated[int, Meta(ge=1, le=10**9)]
Amount = Annotated[float, Meta(ge=0, le=10**6)]
Share = Annotated[float, Meta(ge=0, le=1)]


MOST_SPEED_CHANGE = 0.4


class Augment(Struct, frozen=True, forbid_unknown_fields=True):
    """Random changes to each training window. Zero turns one off."""

    mirror: Share = 0.5
    """Chance of swapping the wings."""
    speed: Annotated[float, Meta(ge=0, le=MOST_SPEED_CHANGE)] = 0.15
    """Play runs up to this much faster or slower."""
    crop: Share = 0.2
    """Chance of seeing only what a camera that follows the ball would."""
    whole: Share = 0.0
    """Chance of also seeing the players who were out of view, where `whole_pitch` puts them."""
    smooth: Share = 0.0
    """Chance that the players' tracks are smoothed first, as many vendors' are."""
    noise: Amount = 0.04
    """Inputs get tracking noise of up to this many metres, since vendors smooth differently."""
    distort: Amount = 1.3
    """Stretches, turns and shifts the scene and its players. 1 is up to 8 m and 23 degrees."""


NO_AUGMENT = Augment(mirror=0, speed=0, crop=0, smooth=0, noise=0, distort=0)


class Teachers(Struct, frozen=True, forbid_unknown_fields=True):
    """Models trained first, from different seeds, whose mean forecast the final one learns."""

    count: Annotated[int, Meta(ge=0, le=64)] = 0
    steps: Count = 2000
    batch: Annotated[int, Meta(ge=1, le=2**20)] = 48
    weight_decay: Amount = 0.5
    distort: Amount = 1.0


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Everything that decides a training run's result, other than its matches.

    Only the fields that you give count as chosen. Fine-tuning has other defaults for the rest.

    >>> Settings(batch=8, augment=Augment(mirror=0)).steps
    6000
    """

    arch: str = "fast"
    task: str = "all"
    rate: float | None = None
    history: Count | None = None
    horizon: Count | None = None
    agents: Count | None = None
    """These four are the `Protocol`. By default they are the network's own."""
    rescale: bool = True
    """Whether plain arrays are centred and scaled for the network. Results keep their units."""
    steps: Count = 6000
    batch: Annotated[int, Meta(ge=1, le=2**20)] = 32
    """Scenes in a step, over all devices."""
    accumulate: Count = 1
    """Each device takes its part of a batch in at least this many pieces, to save memory."""
    optimizer: Literal["muon", "adamw"] = "muon"
    learning_rate: Amount = 2e-3
    weight_decay: Amount = 1.0
    clip: Amount = 5.0
    seed: Annotated[int, Meta(ge=0, lt=2**31)] = 0
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    simulated: Annotated[float, Meta(ge=0, le=0.9)] = 0.0
    """The share of windows that come from simulated play."""
    validate_every: Count | None = None
    """Steps between validations and checkpoints; by default a tenth of the run."""
    keep: Literal["best", "last", "halfway"] = "best"
    """The weights with the lowest validation ADE, the last, or the mean of first and last."""
    only: str | None = None
    """Trains just the network's part of this name, such as `sampler`, and leaves the rest."""
    validation_windows: Count = 512
    """At most about this many are scored each time."""
    shares: Count | None = None
    """Groups that the matches are dealt into, a multiple of the processes; by default one each."""
    device_megabytes: Annotated[float, Meta(gt=0)] = 2048.0
    """More resampled play than this streams through the device in parts."""
    network: dict[str, Any] = field(default_factory=dict)
    augment: Augment = field(default_factory=Augment)
    teachers: Teachers = field(default_factory=Teachers)

    def __new__(cls, **given: Any) -> Self:
        settings = super().__new__(cls)
        vars(settings)["_given"] = tuple(given)
        return settings

    def __hash__(self) -> int:
        return hash(msgspec.json.encode(self))


class SettingsKeywords(TypedDict, total=False):
    """The fields of `Settings` that `train` takes as further keywords. None means not given."""

    task: str | None
    rate: float | None
    history: int | None
    horizon: int | None
    agents: int | None
    rescale: bool | None
    steps: int | None
    batch: int | None
    accumulate: int | None
    learning_rate: float | None
    weight_decay: float | None
    clip: float | None
    seed: int | None
    precision: str | None
    simulated: float | None
    validate_every: int | None
    keep: str | None
    only: str | None
    validation_windows: int | None
    shares: int | None
    device_megabytes: float | None
    network: Mapping[str, Any] | None
    augment: Augment | Mapping[str, float] | None
    teachers: Teachers | Mapping[str, float] | None


def given_settings(
    config: Settings | PathLike | None, overrides: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """What the user chose, checked: the overrides that are not None, and then `config`."""
    where = "the settings" if config is None or isinstance(config, Settings) else str(config)
    keys = [each.name for each in fields(Settings)]
    try:
        if config is None or isinstance(config, Settings):
            names = vars(config).get("_given", keys) if config else ()
            table = {name: getattr(config, name) for name in names}
        else:
            table = msgspec.toml.decode(Path(config).read_text("utf-8-sig"))
        table |= {key: value for key, value in (overrides or {}).items() if value is not None}
        table = {key: value for key, value in table.items() if value is not None}
        if unknown := set(table) - set(keys):
            raise msgspec.ValidationError(f"unknown field `{min(unknown)}`")
        table = msgspec.to_builtins(table, enc_hook=_as_python)
        settings_from(table)
    except OSError as error:
        raise JaxfootError(f"Cannot read {where}: {error.strerror}.") from error
    except (msgspec.MsgspecError, UnicodeError, TypeError) as error:
        raise JaxfootError(
            f"Cannot use {where}: {error}. The keys are {', '.join(keys)}."
        ) from error
    return table


def settings_from(given: Mapping[str, Any], defaults: Mapping[str, Any] | None = None) -> Settings:
    """What was given, then `defaults`, then the usual values."""
    return msgspec.convert({**(defaults or {}), **given}, Settings)


def _as_python(value: Any) -> Any:
    """NumPy's numbers, as a sweep makes them."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"{value!r} is not a number, text or table")
    return value.tolist()
