"""The hardware and versions that a figure was measured on."""

import platform
import re
from importlib.metadata import packages_distributions, version
from importlib.util import find_spec
from pathlib import Path

import jax

from jaxfoot.runtime import CORES

PEERS = ("torch", "onnxruntime", "openvino")


def describe() -> dict[str, str]:
    info = Path("/proc/cpuinfo")
    models = re.findall(r"model name\s*: (.*)", info.read_text()) if info.exists() else []
    hardware = f"{CORES} cores of {models[0] if models else platform.machine()}"
    if jax.default_backend() != "cpu":
        hardware = f"{jax.devices()[0].device_kind}, with {hardware}"
    # The peers run in other processes, so this one has not imported them.
    used = ["jax", "flax", "numpy", "scipy", *filter(find_spec, PEERS)]
    providers = packages_distributions()  # `onnxruntime` may come from `onnxruntime-gpu`.
    versions = {name: version(providers.get(name, [name])[0]) for name in used}
    return {"hardware": hardware, "python": platform.python_version()} | versions
