"""Whatever goes wrong in reading becomes one message, which names the input and the way out."""

import csv
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import pyarrow as pa

from jaxfoot.errors import JaxfootError
from jaxfoot.files import PathLike
from jaxfoot.tracking.io.conventions import Conventions, NeedsOptions

Options = Mapping[str, object]


def match_name(path: PathLike) -> str:
    """A file's name without its extensions: `final.csv.gz` holds the match `final`."""
    path = Path(path)
    return Path(path.stem).stem if path.suffix in (".gz", ".bz2", ".zst") else path.stem


@contextmanager
def explained(paths: Sequence[Path], options: Options) -> Iterator[None]:
    """Reword the block's errors. `options` are those that the user has given already."""
    subject = f"Cannot read {', '.join(map(str, paths[:3])) or 'the data'}"
    try:
        yield
    except NeedsOptions as error:
        python, shell = (
            f"{subject}. {_remedy(error, line, paths, options)}" for line in (_call, _command)
        )
        raise JaxfootError(python, shell=shell) from None
    except JaxfootError as error:
        shell = f"{subject}. {error.shell}"
        raise JaxfootError(f"{subject}. {error}", shell=shell) from error.__cause__
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise JaxfootError(f"{subject}: {error.strerror}. Check the path.") from error
    except (OSError, EOFError, UnicodeError, csv.Error, pa.ArrowException) as error:
        detail = "".join(filter(str.isprintable, str(error)[:200])).rstrip(".")
        raise JaxfootError(
            f"{subject}. It is damaged or not a table ({detail}). Mend it, or export it again."
        ) from error


def _remedy(
    error: NeedsOptions,
    line: Callable[[Sequence[Path], Options], str],
    paths: Sequence[Path],
    given: Options,
) -> str:
    defaults = asdict(Conventions())
    lines = [str(error)]
    for case, more in error.choices:
        options = {k: v for k, v in {**given, **more}.items() if v != defaults.get(k)}
        lines += [f"{case or 'Check the options, and run'}:", f"  {line(paths, options)}"]
    return "\n".join(lines)


def _call(paths: Sequence[Path], options: Options) -> str:
    arguments = [f"{name}={value!r}" for name, value in options.items()]
    return f"read({', '.join([repr(str(paths[0])) if paths else '...', *arguments])})"


def _command(paths: Sequence[Path], options: Options) -> str:
    if not paths:
        return _call(paths, options)
    words = ["jaxfoot", "import", *map(str, paths)]
    for name, value in options.items():
        if isinstance(value, Mapping):
            value = ",".join(f"{meaning}={column or ''}" for meaning, column in value.items())
        elif isinstance(value, Sequence) and not isinstance(value, str):
            value = "{:g}x{:g}".format(*value) if name == "pitch" else ",".join(map(str, value))
        words += [f"--{name.replace('_', '-')}", str(value)]
    output = paths[0].with_name(f"{match_name(paths[0])}-imported.parquet")
    return shlex.join([*words, "-o", str(output)])
