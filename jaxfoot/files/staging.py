"""Writing beside a file and renaming, so that a failure leaves the old file or none, never half."""

import os
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from jaxfoot.errors import JaxfootError
from jaxfoot.files.locks import try_lock

PathLike = str | os.PathLike[str]
_PREFIX = ".partial-"
_LOCKED = ".locked"
"""The part of a scratch folder that is made only once its writer holds the lock."""
_ABANDONED_SECONDS = 3600
"""How long a scratch folder without a lock must lie untouched before it counts as abandoned."""


def check_place(path: Path) -> None:
    """Refuse a file that is read-only, or whose folder can be neither written to nor made."""
    if path.parts[:1] == ("~",):  # A folder of that name is dangerous to delete.
        raise JaxfootError(f"Cannot write {path}: spell ~ out, as in {os.path.expanduser(path)}.")
    if len(path.parts) > 1 and path.parts[0].endswith(":") and path.parts[0][:-1].isalnum():
        raise JaxfootError(
            f"Cannot write to {path.parts[0]}//{'/'.join(path.parts[1:])}: give a path on this "
            "machine, and copy the result there afterwards."
        )
    target = Path(os.path.realpath(path))
    if os.path.isdir(target):
        raise JaxfootError(f"Cannot write {path}: it is a folder. Give a file name.")
    if os.path.lexists(target):
        if not os.path.isfile(target):
            raise JaxfootError(f"Cannot write {path}: it is not an ordinary file. Choose another.")
        # The administrator may write to anything, so the mode is read too.
        if not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
            raise JaxfootError(f"{path} is read-only. Give the output another name.")
    folder = next(filter(os.path.lexists, target.parents))
    if not (os.path.isdir(folder) and os.access(folder, os.W_OK | os.X_OK)):
        raise JaxfootError(
            f"Cannot write {path}: {folder} is not a folder that you may write to. Choose another."
        )


@contextmanager
def atomic(path: PathLike, private: bool = False) -> Iterator[Path]:
    """Yield a scratch path of the same name, which becomes `path` if the block succeeds.

    A symbolic link is written through, and a file that is replaced hands on its mode and owner.
    A `private` file is readable by its owner alone.
    """
    check_place(path := Path(path))
    target = Path(os.path.realpath(path))
    with scratch_folder(target.parent, shown=path) as folder:
        yield (scratch := folder / path.name)
        if private:
            scratch.chmod(0o600)
        else:
            _copy_permissions(target, scratch)
        os.replace(scratch, target)


@contextmanager
def scratch_folder(parent: Path, shown: Path | None = None) -> Iterator[Path]:
    """Yield an empty private folder inside `parent`, and clear up those that a kill left there.

    A failure of the system is reported as a failure to write `shown`, by default `parent`.
    """
    try:
        parent.mkdir(parents=True, exist_ok=True)
        _clear_abandoned(parent)
        with (
            TemporaryDirectory(dir=parent, prefix=_PREFIX, ignore_cleanup_errors=True) as name,
            try_lock(Path(name)) as held,
        ):
            folder = Path(name, _LOCKED if held else ".unlocked")
            folder.mkdir()
            yield folder
    except OSError as error:
        raise JaxfootError(f"Cannot write {shown or parent}: {error.strerror or error}.") from error


def _copy_permissions(old: Path, new: Path) -> None:
    if not old.exists():
        return
    status = old.stat()
    # Any owner may keep the group, but only the administrator may keep another's ownership.
    for owner in ((-1, status.st_gid), (status.st_uid, -1)) if hasattr(os, "chown") else ():
        with suppress(OSError):
            os.chown(new, *owner)
    with suppress(OSError):  # Some file systems have no modes.
        new.chmod(stat.S_IMODE(status.st_mode))


def _clear_abandoned(parent: Path) -> None:
    for folder in parent.glob(_PREFIX + "[a-z0-9_]" * 8):
        with suppress(OSError):
            if folder.is_dir() and not folder.is_symlink() and _is_abandoned(folder):
                shutil.rmtree(folder)


def _is_abandoned(folder: Path) -> bool:
    if (folder / _LOCKED).is_dir():
        with try_lock(folder) as held:
            return bool(held)
    touched = max(path.lstat().st_mtime for path in (folder, *folder.rglob("*")))
    return time.time() - touched > _ABANDONED_SECONDS
