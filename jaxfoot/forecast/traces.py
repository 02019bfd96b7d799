"""Traced programs kept on disk, beside JAX's compiled ones.

JAX finds a compiled program only after it has traced the network again, which takes longer than
anything else in a short command.
"""

import gzip
import hashlib
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import flax
import jax
import jaxlib

from jaxfoot import runtime
from jaxfoot.errors import JaxfootError
from jaxfoot.files import atomic
from jaxfoot.kernels.devices import tuning
from jaxfoot.kernels.switches import TWINS, is_on


def call_traced_once(function: Callable[..., Any], description: str, *arguments: Any) -> Any:
    """`function(*arguments)` inside a `jit`, from the cache once `setup` has turned that on.

    The function may use no code but jaxfoot's, and `description` must tell it from any other.
    It takes and gives plain tuples of arrays.
    """
    folder = runtime.program_folder()
    if folder is None or not tuning().keeps_traces:
        return function(*arguments)
    shapes = jax.tree.map(lambda x: jax.ShapeDtypeStruct(x.shape, x.dtype), arguments)
    settings = jax.config.values, jax.default_backend(), tuning(), [*map(is_on, TWINS)]
    key = hashlib.sha256(repr((_code(), settings, description, shapes)).encode()).hexdigest()
    path = folder / f"{key}.traced"
    try:
        program = gzip.decompress(path.read_bytes())  # Which verifies a checksum.
    except (OSError, EOFError, zlib.error):
        program = b""
    if not program:
        program = bytes(jax.export.export(jax.jit(function))(*shapes).serialize())
        with suppress(JaxfootError), atomic(path, private=True) as scratch:
            scratch.write_bytes(gzip.compress(program, 1))
    return jax.export.deserialize(bytearray(program)).call(*arguments)


@cache
def _code() -> str:
    """Changes with any edit of jaxfoot, and with the libraries that trace it."""
    digest = hashlib.sha256()
    for source in sorted(Path(runtime.__file__).parent.rglob("*.py")):
        digest.update(source.read_bytes())
    return f"{digest.hexdigest()} {jax.__version__} {jaxlib.__version__} {flax.__version__}"
