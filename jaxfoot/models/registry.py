"""Networks by name, and their settings as plain values."""

import dataclasses
import pkgutil
import re
from collections.abc import Mapping
from typing import Annotated, Any

import msgspec

from jaxfoot.errors import JaxfootError
from jaxfoot.models.baller2vec import Baller2vec
from jaxfoot.models.fast import Fast
from jaxfoot.models.lstm import Lstm
from jaxfoot.models.network import Network
from jaxfoot.models.paper import Paper
from jaxfoot.models.simlpe import Simlpe
from jaxfoot.models.untrained import Coast, Velocity

Architecture = str | Network | type[Network]
"""A built-in network's name, `"module:Class"`, a subclass of `Network`, or an instance of one."""
BASELINES: dict[str, Network] = {"velocity": Velocity(), "coast": Coast()}
ARCHITECTURES: dict[str, Network] = {
    "fast": Fast(),
    "paper": Paper(),
    "paper-ns": Paper(social=False),
    "lstm": Lstm(),
    "simlpe": Simlpe(),
    "baller2vec": Baller2vec(),
    **BASELINES,
}
_Size = Annotated[int, msgspec.Meta(ge=1)]


def build(
    arch: Architecture, options: Mapping[str, Any] | None = None, named: str | None = None
) -> Network:
    """A network, with the fields in `options` changed. An unknown field is an error.

    So is a class that does not have the name `named`, where that is given.

    >>> build("paper", {"width": 64}).width
    64
    """
    found = _imported(arch) if isinstance(arch, str) else arch
    kind = found if isinstance(found, type) else type(found)
    if not issubclass(kind, Network):
        raise JaxfootError(f"{arch!r} is not a network. Subclass jaxfoot.models.Network.")
    if named not in (None, kind.__name__):
        raise JaxfootError(f"That model's network is {named}, not {kind.__name__}. Check `arch=`.")
    fields = {} if isinstance(found, type) else _fields(found)
    fields |= _checked(kind, options or {})
    try:
        network = kind(**{name: _hashable(value) for name, value in fields.items()})
        hash(network)
    except TypeError as error:
        raise JaxfootError(
            f"Cannot use {kind.__name__} ({error}). Each field needs a value, and one that can "
            "be hashed, such as a number, text, a tuple or a function."
        ) from error
    _ = network.protocol  # Which refuses impossible sizes.
    return network


def given_sizes(rate: float | None, history: int | None, horizon: int | None) -> dict[str, Any]:
    """Those that are not None, as options for `build`."""
    sizes = {"rate": rate, "history": history, "horizon": horizon}
    return {name: value for name, value in sizes.items() if value is not None}


def name_of(network: Network) -> str:
    """The name of the built-in network that it is most like, or else `module:Class`."""
    fields = _fields(network)
    changes = {
        name: sum(value != fields[field] for field, value in _fields(known).items())
        for name, known in ARCHITECTURES.items()
        if type(known) is type(network)
    }
    kind = type(network)
    return min(changes, key=changes.__getitem__, default=f"{kind.__module__}:{kind.__qualname__}")


def is_built_in(network: Network) -> bool:
    """Whether it runs no code but ours."""
    return type(network) in map(type, ARCHITECTURES.values()) and not code_options_of(network)


def options_of(network: Network) -> dict[str, Any]:
    """The fields that JSON can hold. Precision is not among them: it goes with the device."""
    return {name: value for name, value in _defining(network).items() if _is_plain(value)}


def code_options_of(network: Network) -> dict[str, str]:
    """The other fields, such as an activation function, in words that another process repeats."""
    return {
        name: re.sub(r" at 0x\w+", "", getattr(value, "__qualname__", None) or repr(value))
        for name, value in _defining(network).items()
        if not _is_plain(value)
    }


def _imported(name: str) -> Any:
    if name.lower() in ARCHITECTURES:
        return ARCHITECTURES[name.lower()]
    if ":" not in name:
        raise JaxfootError(
            f"Unknown architecture {name!r}. Choose from {', '.join(ARCHITECTURES)}, or name your "
            "own as module:Class."
        )
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise JaxfootError(
            f"Cannot import {name} ({error}). For the class Mine in mine.py, write mine:Mine."
        ) from error


def _declared(kind: type[Network]) -> dict[str, Any]:
    fields = dataclasses.fields(kind)
    return {f.name: f.type for f in fields if f.init and f.name not in ("parent", "name")}


def _fields(network: Network) -> dict[str, Any]:
    return {name: getattr(network, name) for name in _declared(type(network))}


def _defining(network: Network) -> dict[str, Any]:
    return {name: value for name, value in _fields(network).items() if name != "dtype"}


def _checked(kind: type[Network], options: Mapping[str, Any]) -> dict[str, Any]:
    """We know the types of our own fields. A user's annotations need not be exact."""
    ours = kind in map(type, ARCHITECTURES.values())
    types = dict.fromkeys(_declared(kind), Any) | _declared(kind if ours else Network)
    del types["dtype"]
    sizes: dict[Any, Any] = {int: _Size, int | None: _Size | None}
    fields = [(name, sizes.get(hint, hint), None) for name, hint in types.items()]
    try:
        chosen = msgspec.convert(
            dict(options), msgspec.defstruct("network", fields, forbid_unknown_fields=True)
        )
    except msgspec.ValidationError as error:
        raise JaxfootError(
            f"Bad [network] setting for {kind.__name__}: {error}. It takes {', '.join(types)}."
        ) from error
    return {name: getattr(chosen, name) for name in options}


def _is_plain(value: Any) -> bool:
    if isinstance(value, tuple | list):
        return type(value) in (tuple, list) and all(map(_is_plain, value))
    return value is None or type(value) in (bool, int, float, str)


def _hashable(value: Any) -> Any:
    return tuple(map(_hashable, value)) if isinstance(value, list) else value
