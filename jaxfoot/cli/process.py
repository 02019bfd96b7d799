"""What the command line changes in its own process, and a library call never would."""

import gc
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from jaxfoot.errors import JaxfootError, as_options


class _Console(logging.Handler):
    """Prints the library's log, with options in place of Python's arguments."""

    def emit(self, record: logging.LogRecord) -> None:
        values = tuple(x.shell if isinstance(x, JaxfootError) else x for x in record.args or ())
        text = str(record.msg)
        print(as_options(text % values if values else text), file=sys.stderr)


@contextmanager
def log_to_console() -> Iterator[None]:
    """Show the library's progress and warnings on standard error."""
    logger, console = logging.getLogger("jaxfoot"), _Console()
    level, propagate = logger.level, logger.propagate
    logger.addHandler(console)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    try:
        yield
    finally:
        logger.removeHandler(console)
        logger.setLevel(level)
        logger.propagate = propagate


@contextmanager
def collector_paused() -> Iterator[None]:
    """The garbage collector rescans kloppy's millions of points as they pile up, freeing none."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
