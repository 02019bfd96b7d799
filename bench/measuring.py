"""What the suites need beside the installed harness: trials of opponents, memory, progress."""

import ctypes
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from jaxfoot.testing.timing import Side, take_turns


def fastest(candidates: Iterable[Side], seconds: float) -> tuple[Side, dict[str, float | str]]:
    """The quickest of several ways, and each one's time or why it could not run."""
    able, trials = [], {}
    for side in candidates:
        try:
            able.append(side.warm())
        except Exception as error:  # torch.compile needs a C++ compiler, for one.
            trials[side.label] = f"failed: {type(error).__name__}: {str(error)[:300]}"
            progress(f"  {side.label} {trials[side.label]}")
    if not able:
        raise RuntimeError(f"No opponent could run: {trials}")
    take_turns(able, seconds, rounds=2)
    best = min(able, key=lambda side: side.median_s)
    return best, trials | {side.label: side.median_s for side in able}


def host_bytes(call: Callable[[], object]) -> int | None:
    """How far one call raises the process's resident memory; None except on Linux with glibc."""

    def status(name: str) -> int:
        return 1024 * int(re.findall(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[0])

    try:
        ctypes.CDLL("libc.so.6").malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
        before = status("VmRSS")
    except OSError:
        return None
    call()
    return max(status("VmHWM") - before, 0)


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
