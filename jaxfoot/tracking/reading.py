"""The way in: a path, a DataFrame or a kloppy dataset becomes a Match."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.assemble import assemble
from jaxfoot.tracking.conventions import Conventions
from jaxfoot.tracking.from_kloppy import from_kloppy
from jaxfoot.tracking.inference import infer
from jaxfoot.tracking.long_table import from_long
from jaxfoot.tracking.match import Match
from jaxfoot.tracking.store import stored_facts


def read(source: Any, *, name: str | None = None, **options: Any) -> Match:
    """Read a match from a CSV or Parquet file, a DataFrame or a kloppy dataset."""
    import pyarrow.csv
    import pyarrow.parquet as pq

    conventions = Conventions(**options)
    if isinstance(source, Match):
        return replace(source, name=name) if name else source
    if hasattr(source, "records"):
        seen = from_kloppy(source)
        return infer(assemble(seen, name or "match", conventions), seen, conventions)
    if isinstance(source, str | os.PathLike):
        name = name or Path(source).stem
        try:
            table = (pyarrow.csv.read_csv if str(source).endswith("csv") else pq.read_table)(source)
        except (OSError, pa.ArrowException) as error:
            raise JaxfootError(f"Cannot read {source}: {error}") from error
    else:
        table = pa.Table.from_pandas(source)
    seen = from_long({column: table[column] for column in table.column_names}, conventions)
    match = assemble(seen, name or "match", conventions)
    facts = stored_facts(table)
    if facts is None:
        return infer(match, seen, conventions)
    known = {(player.team, player.id): player for player in facts.players}
    return replace(
        match,
        pitch=facts.pitch,
        team_names=facts.team_names,
        home_direction=facts.home_direction,
        players=tuple(known[player.team, player.id] for player in match.players),
    )
