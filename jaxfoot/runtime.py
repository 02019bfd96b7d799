"""How JAX is set up on this machine."""

import os
from pathlib import Path


def cache_folder() -> Path:
    """Where compiled programs and downloads are kept between commands."""
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(os.environ.get("JAXFOOT_CACHE") or Path(home, "jaxfoot"))


def cache_compilation() -> None:
    """Keep compiled programs on disk, unless the user has set JAX's own cache."""
    import jax

    if jax.config.values["jax_compilation_cache_dir"] is None:
        jax.config.update("jax_compilation_cache_dir", str(cache_folder() / "compiled"))
        # JAX's default skips whatever compiles in under a second, which is most of ours.
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.05)
