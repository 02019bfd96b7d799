"""How JAX is set up on this machine."""

import atexit
import math
import os
from contextlib import suppress
from pathlib import Path

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
CACHE_PARTS = ("compiled", "matches", "resampled")


def cache_folder() -> Path:
    """Where compiled programs and downloads are kept between commands."""
    # A service's user may have no home at all, and nothing can be made under the null device.
    home = os.devnull if os.path.expanduser("~") == "~" else Path.home()
    caches = os.environ.get("XDG_CACHE_HOME") or Path(home, ".cache")
    return Path(os.environ.get("JAXFOOT_CACHE") or Path(caches, "jaxfoot"))


def private_cache(name: str) -> Path:
    """A folder of the cache that its owner alone can read, made if it can be.

    The cache holds copies of matches. Whatever others can read in it already is closed to them.
    """
    root = cache_folder()
    with suppress(OSError):
        root.mkdir(0o700, parents=True, exist_ok=True)
        (root / name).mkdir(0o700, exist_ok=True)
    _close_to_others(root)
    return root / name


def _close_to_others(root: Path) -> None:
    ours = [root / name for name in CACHE_PARTS]
    with suppress(OSError):
        # The user may have pointed the cache at a folder that has other uses too.
        paths = [root] if set(root.iterdir()) <= set(ours) else []
        paths += [path for part in ours if part.is_dir() for path in (part, *part.iterdir())]
        for path in paths:
            with suppress(OSError):
                if (mode := path.lstat().st_mode) & 0o077 and not path.is_symlink():
                    path.chmod(mode & 0o700)


def setup() -> None:
    """Set JAX up for jaxfoot as the command line does. Call it first, before JAX computes anything.

    Compiled programs are then kept on disk between processes, each core of a CPU becomes a device
    that trains on its own part of a batch, and a call on the CPU returns when it has finished.
    Whatever you have set yourself is left alone. No other call changes JAX's settings.
    """
    cache_compilation()
    tune_cpu()


def tune_cpu() -> None:
    """What `setup` does, without the cache."""
    import jax

    _one_device_per_core()
    # Waking another thread to start each call would double its fixed cost.
    if "JAX_CPU_ENABLE_ASYNC_DISPATCH" not in os.environ:
        jax.config.update("jax_cpu_enable_async_dispatch", False)


def _one_device_per_core() -> None:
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
    folder = private_cache("compiled")
    if not os.path.isdir(folder):
        return
    with suppress(OSError):
        _remove_damaged(folder)
    atexit.register(_close_to_others, folder.parent)  # JAX gives its files the usual mode.
    jax.config.update("jax_compilation_cache_dir", str(folder))
    # JAX's default skips whatever compiles in under a second, which is most of ours.
    least = 0.05 if os.access(folder, os.W_OK) else math.inf
    jax.config.update("jax_persistent_cache_min_compile_time_secs", least)


def program_folder() -> Path | None:
    """Where programs are kept, once `setup` has pointed JAX at our cache."""
    import jax

    folder = cache_folder() / "compiled"
    return folder if jax.config.values["jax_compilation_cache_dir"] == str(folder) else None


def _remove_damaged(folder: Path) -> None:
    """JAX would warn about a damaged entry and compile it afresh for ever, but never replace it.

    Only the entries that have changed since the last look are unpacked.
    """
    from jax._src.compilation_cache import decompress_executable

    stamp = folder / ".checked"
    since = stamp.stat().st_mtime_ns if stamp.exists() else 0
    stamp.touch(0o600)
    for entry in folder.glob("*-cache"):
        try:
            if entry.stat().st_ctime_ns >= since:
                decompress_executable(entry.read_bytes())
        except Exception:  # Each compressor that JAX may use has an error of its own.
            entry.unlink(missing_ok=True)
