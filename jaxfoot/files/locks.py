"""Locks that last as long as their process, which the system releases even after a kill."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from jaxfoot.errors import JaxfootError

LOCK_FILE = ".jaxfoot-lock"


@contextmanager
def try_lock(folder: Path) -> Iterator[bool | None]:
    """Yield True with the folder's lock, False if another has it, or None if it cannot have one."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / LOCK_FILE, timeout=0, thread_local=False)
    try:
        held: bool | None = bool(lock.acquire())
    except Timeout:
        held = False
    except (OSError, NotImplementedError):  # Some network file systems have no locks.
        held = None
    try:
        yield held
    finally:
        lock.release()


@contextmanager
def hold_folder(folder: Path) -> Iterator[None]:
    """Make a folder and keep other jaxfoot processes and threads from holding it meanwhile."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise JaxfootError(f"Cannot write into {folder}: {error.strerror or error}.") from error
    with try_lock(folder) as held:
        if held is False:
            raise JaxfootError(
                f"Another jaxfoot command is writing into {folder}. Wait for it to finish, or "
                "choose another folder."
            )
        yield
