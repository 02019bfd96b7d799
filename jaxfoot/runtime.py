"""How JAX is set up on this machine."""

import math
import os
from contextlib import suppress
from pathlib import Path

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def cache_folder() -> Path:
    """Where compiled programs and downloads are kept between commands."""
    # A service's user may have no home at all, and nothing can be made under the null device.
    home = os.devnull if os.path.expanduser("~") == "~" else Path.home()
    caches = os.environ.get("XDG_CACHE_HOME") or Path(home, ".cache")
    return Path(os.environ.get("JAXFOOT_CACHE") or Path(caches, "jaxfoot"))


def setup() -> None:
    """Set JAX up for jaxfoot as the command line does. Call it first, before JAX computes anything.

    Compiled programs are then kept on disk between processes, and each core of a CPU becomes a
    device that trains on its own part of a batch. Whatever you have set yourself is left alone.
    No other call changes JAX's settings.
    """
    cache_compilation()
    one_device_per_core()


def one_device_per_core() -> None:
    """Up to twice as fast in training as all cores sharing each small operation."""
    import jax

    forced = "device_count" in os.environ.get("XLA_FLAGS", "")
    if jax.config.values["jax_num_cpu_devices"] < 0 and not forced:
        with suppress(RuntimeError):  # JAX has already started.
            jax.config.update("jax_num_cpu_devices", CORES)


def cache_compilation() -> None:
    """Keep compiled programs on disk, unless the user has set JAX's own cache.

    A read-only cache is still read, and one that cannot be made is done without.
    """
    import jax

    if jax.config.values["jax_compilation_cache_dir"] is not None:
        return
    folder = cache_folder() / "compiled"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        jax.config.update("jax_compilation_cache_dir", str(folder))
        # JAX's default skips whatever compiles in under a second, which is most of ours.
        least = 0.05 if os.access(folder, os.W_OK) else math.inf
        jax.config.update("jax_persistent_cache_min_compile_time_secs", least)
