"""A process's resident memory. Each figure is None except on Linux with glibc."""

import ctypes
import re
from collections.abc import Callable
from pathlib import Path


def resident_bytes() -> int | None:
    """What the process holds once the allocator has given back what is free."""
    try:
        ctypes.CDLL("libc.so.6").malloc_trim(0)
        return _status("VmRSS")
    except OSError:
        return None


def host_bytes(call: Callable[[], object], since: int | None = None) -> int | None:
    """How far one call raises resident memory above the present, or above `since`."""
    before = resident_bytes()
    try:
        Path("/proc/self/clear_refs").write_text("5")
    except OSError:
        return None
    if before is None:
        return None
    call()
    return max(_status("VmHWM") - (since or before), 0)


def _status(name: str) -> int:
    return 1024 * int(re.findall(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[0])
