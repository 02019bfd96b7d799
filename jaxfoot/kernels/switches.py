"""Which twins may run. A switch acts while JAX traces, so set it inside the function you `jit`."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from jaxfoot.errors import JaxfootError

TWINS = (
    "narrow_heads",
    "cached_attention",
    "summed_attention",
    "hashed_dropout",
    "unfused",
    "unrolled_players",
)
_off = ContextVar("off", default=frozenset[str]())


def is_on(twin: str) -> bool:
    return twin not in _off.get()


@contextmanager
def without(*twins: str) -> Iterator[None]:
    """Trace the plain functions in place of these `TWINS`, or of all if none is named."""
    if unknown := set(twins) - set(TWINS):
        raise JaxfootError(f"No twin is called {min(unknown)}. Choose from {', '.join(TWINS)}.")
    token = _off.set(_off.get() | set(twins or TWINS))
    try:
        yield
    finally:
        _off.reset(token)
