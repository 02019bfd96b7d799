"""What the suites need beside the installed harness: trials of opponents, and progress."""

import sys
from collections.abc import Iterable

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


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
