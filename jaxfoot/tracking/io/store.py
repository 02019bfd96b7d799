"""Storing a match, as Parquet or CSV."""

from jaxfoot.files import PathLike, claim, kinds, write_table
from jaxfoot.files.parquet import write_parquet
from jaxfoot.tracking.facts import fingerprint
from jaxfoot.tracking.match import Match
from jaxfoot.tracking.table import to_frame, to_table

__all__ = ["fingerprint", "write"]


def write(match: Match, path: PathLike, *, overwrite: bool = False) -> None:
    """Store a match as a tracking table, which `read` and any other tool can open.

    Args:
        match: The match to store.
        path: A `.parquet` file, which `read` gives back unchanged, or a `.csv` file. CSV has no
            metadata, so it has columns for names, pitch and direction, and a column that was
            inferred is called `inferred_possession`, `inferred_in_play` or `inferred_goalkeeper`.
        overwrite: Replace the file even if it is not a match that jaxfoot wrote.

    >>> jaxfoot.write(match.between(1, 0, 10), "opening.csv")
    >>> len(jaxfoot.read("opening.csv").time) == len(match.between(1, 0, 10).time)
    True
    """
    output = claim(path, kinds.MATCH_TABLE, overwrite=overwrite)
    if output.path.suffix.lower() == ".csv":
        write_table(to_frame(match, standalone=True), output)
    else:
        write_parquet(to_table(match), output, measured=["x", "y"], arrow_schema=False)
