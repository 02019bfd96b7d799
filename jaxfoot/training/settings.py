"""Training settings, typed, and read from TOML."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from jaxfoot.errors import JaxfootError
from jaxfoot.files import PathLike

Count = Annotated[int, Meta(ge=1, le=10**9)]
Amount = Annotated[float, Meta(ge=0, le=10**6)]
Share = Annotated[float, Meta(ge=0, le=1)]


class Augment(Struct, frozen=True, forbid_unknown_fields=True):
    """Random changes to each training window. Zero turns one off."""

    mirror: Share = 0.5
    """Chance of swapping the wings."""
    speed: Annotated[float, Meta(ge=0, le=0.4)] = 0.15
    """Play runs up to this much faster or slower."""
    crop: Share = 0.2
    """Chance of seeing only what a camera that follows the ball would."""
    smooth: Share = 0.0
    """Chance that the players' tracks are smoothed first, as many vendors' are."""
    noise: Amount = 0.04
    """Inputs get tracking noise of up to this many metres, since vendors smooth differently."""
    distort: Amount = 1.3
    """Stretches, turns and shifts the scene and its players. 1 is up to 8 m and 23 degrees."""


class Teachers(Struct, frozen=True, forbid_unknown_fields=True):
    """Models trained first, from different seeds, whose mean forecast the final one learns."""

    count: Annotated[int, Meta(ge=0, le=64)] = 0
    steps: Count = 2000
    batch: Annotated[int, Meta(ge=1, le=2**20)] = 48
    weight_decay: Amount = 0.5
    distort: Amount = 1.0


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """Everything that decides a training run's result, other than its matches."""

    arch: str = "fast"
    task: str = "all"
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
    validation_windows: Count = 512
    """At most about this many are scored each time."""
    shares: Count | None = None
    """Groups that the matches are dealt into, a multiple of the processes; by default one each."""
    device_megabytes: Annotated[float, Meta(gt=0)] = 2048.0
    """More resampled play than this streams through the device in parts."""
    network: dict[str, Any] = {}
    augment: Augment = Augment()
    teachers: Teachers = Teachers()

    def __hash__(self) -> int:
        return hash(msgspec.json.encode(self))


def settings_from(
    config: Settings | PathLike | None,
    overrides: dict[str, Any] | None = None,
    defaults: dict[str, Any] | None = None,
) -> Settings:
    """The overrides that are not None, then the TOML file, then `defaults`, then the usual ones."""
    where = "the settings" if config is None or isinstance(config, Settings) else str(config)
    try:
        if config is None or isinstance(config, Settings):
            table = msgspec.to_builtins(config or {})
        else:
            table = msgspec.toml.decode(Path(config).read_text("utf-8-sig"))
        table |= {key: value for key, value in (overrides or {}).items() if value is not None}
        return msgspec.convert(msgspec.to_builtins((defaults or {}) | table), Settings)
    except OSError as error:
        raise JaxfootError(f"Cannot read {where}: {error.strerror}.") from error
    except (msgspec.MsgspecError, UnicodeError) as error:
        keys = ", ".join(Settings.__struct_fields__)
        raise JaxfootError(f"Cannot use {where}: {error}. The keys are {keys}.") from error
