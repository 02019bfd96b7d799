"""Networks as pure Linen modules: arrays in, arrays out, no I/O."""

import dataclasses
from collections.abc import Mapping
from typing import Annotated, Any, get_type_hints

import msgspec

from jaxfoot.errors import JaxfootError
from jaxfoot.models.baller2vec import Baller2vec
from jaxfoot.models.fast import Fast
from jaxfoot.models.interface import Network, Prediction, Scene
from jaxfoot.models.lstm import Lstm
from jaxfoot.models.paper import Paper
from jaxfoot.models.simlpe import Simlpe
from jaxfoot.models.velocity import Velocity

__all__ = [
    "ARCHITECTURES",
    "Baller2vec",
    "Fast",
    "Lstm",
    "Network",
    "Paper",
    "Prediction",
    "Scene",
    "Simlpe",
    "Velocity",
    "build",
    "options_of",
]

ARCHITECTURES: dict[str, Network] = {
    "fast": Fast(),
    "paper": Paper(),
    "paper-ns": Paper(social=False),
    "lstm": Lstm(),
    "simlpe": Simlpe(),
    "baller2vec": Baller2vec(),
    "velocity": Velocity(),
}


def options_of(network: Network) -> dict[str, Any]:
    """The settings that define a network. Its precision is not one: that goes with the device."""
    names = [field.name for field in dataclasses.fields(network)]
    return {
        name: getattr(network, name) for name in names if name not in ("dtype", "parent", "name")
    }


def build(arch: str, options: Mapping[str, Any] | None = None) -> Network:
    """The network of that name, with some settings changed. An unknown setting is an error."""
    if arch not in ARCHITECTURES:
        raise JaxfootError(
            f"Unknown architecture {arch!r}. Choose from {', '.join(ARCHITECTURES)}."
        )
    default = ARCHITECTURES[arch]
    types, defaults = get_type_hints(type(default)), options_of(default)
    size = Annotated[int, msgspec.Meta(ge=1)]
    fields = [
        (name, size if types[name] is int else types[name], defaults[name]) for name in defaults
    ]
    schema = msgspec.defstruct("network", fields, forbid_unknown_fields=True)
    try:
        chosen = msgspec.structs.asdict(msgspec.convert(options or {}, schema))
    except msgspec.ValidationError as error:
        raise JaxfootError(
            f"Bad [network] setting for {arch}: {error}. It takes {', '.join(defaults)}."
        ) from error
    if "heads" in chosen and chosen["width"] % chosen["heads"]:
        raise JaxfootError(f"[network] width must be a multiple of heads ({chosen['heads']}).")
    return default.clone(**chosen)
