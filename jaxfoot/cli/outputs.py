"""What the commands that write files share."""

from typing import TYPE_CHECKING, Annotated

import typer

from jaxfoot.errors import JaxfootError
from jaxfoot.files import Output

if TYPE_CHECKING:
    from jaxfoot.tracking import Match

Overwrite = Annotated[
    bool,
    typer.Option("--overwrite", help="Replace an output even if this command did not make it."),
]


def write_match(match: "Match", output: Output) -> None:
    """Write a command's match, as Parquet or CSV, to a path that it claimed with `command=`."""
    from jaxfoot.tracking import write

    if not output.check() and not _holds_same_play(output, match):
        raise output.holds_another_match()
    write(match, output)


def _holds_same_play(output: Output, match: "Match") -> bool:
    """An input that was corrected since gives the same play, but next week's export does not."""
    import numpy as np

    from jaxfoot.tracking import read
    from jaxfoot.tracking.recognition import Fingerprint

    try:
        old = read(output.path)
    except JaxfootError:
        return False
    # A match and its filled copy show the same play, yet neither stands in for the other.
    if (old.filled is None and output.command == "fill") or (
        old.filled is not None and match.filled is None
    ):
        return False
    if old.positions.shape == match.positions.shape:
        agreeing = np.isclose(old.positions, match.positions, atol=0.01, rtol=0)
        if agreeing.sum() >= 0.9 * np.isfinite(old.positions).sum():
            return True
    return bool(Fingerprint.of(match).seen_frames(old).mean() >= 0.99)
