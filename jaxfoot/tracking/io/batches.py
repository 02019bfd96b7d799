"""Many matches, one at a time, where a bad file does not cost the work on the others."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Unpack

from jaxfoot.errors import Failures, JaxfootError
from jaxfoot.files import PathLike
from jaxfoot.tracking.io.conventions import ReadOptions
from jaxfoot.tracking.io.explaining import match_name
from jaxfoot.tracking.io.reading import read
from jaxfoot.tracking.match import Match
from jaxfoot.tracking.recognition import DistinctMatches


class Batch:
    """Iterate over it for the readable matches; `failed` then holds the others' messages."""

    def __init__(
        self, paths: Iterable[PathLike], options: ReadOptions, distinct: bool = False
    ) -> None:
        files: dict[str, Path] = {}
        for path in map(Path, paths):
            files.setdefault(os.path.realpath(path), path)
        self.paths = list(files.values())
        self.failed = Failures()
        self._options, self._distinct = options, distinct and len(files) > 1

    def __iter__(self) -> Iterator[Match]:
        if not self.paths:
            raise JaxfootError("No match was given. Name at least one file.")
        self.failed.clear()
        earlier = DistinctMatches()
        for path, name in zip(self.paths, _distinct_names(self.paths), strict=True):
            with self.failed.skipping(path, alone=len(self.paths) == 1):
                match = read(path, name=name, **self._options)
                if not self._distinct or earlier.is_new(match):
                    yield match
                del match  # Or it would be held while the next is read.
        if len(self.failed) == len(self.paths):
            raise JaxfootError(f"None of the {len(self.paths)} files could be read.")

    def read_again(self, name: str) -> Match:
        """The match that was given this name."""
        path = self.paths[_distinct_names(self.paths).index(name)]
        return read(path, name=name, **self._options)

    def raise_if_failed(self) -> None:
        """Call this once the output is written, so that the command still ends with status 2."""
        if self.failed:
            raise JaxfootError(
                f"{len(self.failed)} of {len(self.paths)} files could not be read, and the result "
                f"leaves out {', '.join(map(str, self.failed))}. The causes are given above."
            )


def read_many(
    paths: Iterable[PathLike] | PathLike, *, distinct: bool = False, **options: Unpack[ReadOptions]
) -> Batch:
    """Read matches one at a time, with distinct names; a file given twice is read once.

    A bad file is logged as a warning and skipped. It is an error if none is readable.

    Args:
        paths: The CSV or Parquet files.
        distinct: Skip, with a warning, a file whose play is that of an earlier one.
        options: Any of `read`'s options but `name`. They apply to every file.

    >>> batch = jaxfoot.tracking.read_many(["match.parquet", "other.parquet"])
    >>> [each.name for each in batch], batch.failed
    (['match', 'other'], {})
    """
    return Batch([paths] if isinstance(paths, str | os.PathLike) else paths, options, distinct)


def _distinct_names(paths: list[Path]) -> list[str]:
    """Each file's stem, lengthened by its folders, then its extension, where that is shared."""

    def choices(path: Path) -> list[str]:
        real = Path(os.path.realpath(path))
        folders = real.parent.parts[1:]
        stems = ["/".join((*folders[n:], match_name(path))) for n in range(len(folders), -1, -1)]
        return [*stems, path.name, str(real)]

    options = [choices(path) for path in paths]
    uses = Counter(name for names in options for name in set(names))
    return [next((name for name in names if uses[name] == 1), names[-1]) for names in options]
