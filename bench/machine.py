"""The hardware and versions that a figure was measured on."""

import platform
import re
import sys
from importlib.metadata import version
from pathlib import Path

import jax

from jaxfoot.runtime import CORES


def describe() -> dict[str, str]:
    info = Path("/proc/cpuinfo")
    models = re.findall(r"model name\s*: (.*)", info.read_text()) if info.exists() else []
    hardware = f"{CORES} cores of {models[0] if models else platform.machine()}"
    if jax.default_backend() != "cpu":
        hardware = f"{jax.devices()[0].device_kind}, with {hardware}"
    used = [name for name in ("jax", "flax", "numpy", "scipy", "torch") if name in sys.modules]
    versions = {name: version(name) for name in used}
    return {"hardware": hardware, "python": platform.python_version()} | versions
