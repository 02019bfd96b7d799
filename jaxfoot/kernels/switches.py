"""Which twins may run. A switch acts while JAX traces, so set it inside the function you `jit`."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from jaxfoot.errors import JaxfootError

TWINS = (
    "narrow_heads",
    "narrow_heads_gradient",
    "few_heads",
    "cached_attention",
    "summed_attention",
    "hashed_dropout",
    "turned_weights",
    "unfused",
    "unrolled_players",
)
_off = ContextVar("off", default=frozenset[str]())
# A hand-written gradient has no forward mode, so it waits to be asked for.
_reverse_mode_only = ContextVar("reverse_mode_only", default=False)


def is_on(twin: str) -> bool:
    return twin not in _off.get() and (_reverse_mode_only.get() or "gradient" not in twin)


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


@contextmanager
def reverse_mode_only() -> Iterator[None]:
    """Allow hand-written gradients, as the training step does. `grad` works on them; `jvp` not."""
    token = _reverse_mode_only.set(True)
    try:
        yield
    finally:
        _reverse_mode_only.reset(token)
