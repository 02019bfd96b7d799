"""How the `jaxfoot runs` commands get runs from the files named, and show them."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from jaxfoot import runtime
from jaxfoot.errors import JaxfootError
from jaxfoot.files import Kind, Output, claim

if TYPE_CHECKING:
    import pandas as pd

    from jaxfoot.runs import Runs
    from jaxfoot.runs.rules import Rules
    from jaxfoot.tracking import Match


class Inputs:
    """The runs of the named files. A bad match is skipped, and reported by `finish`."""

    def __init__(
        self,
        sources: list[Path],
        rules: "Rules | None" = None,
        same_teams: bool = False,
        value: bool = True,
        keep_match: bool = False,
    ) -> None:
        from jaxfoot.runs import combine, load_runs
        from jaxfoot.runs.store import holds_runs
        from jaxfoot.tracking import read_many

        stored = [source for source in sources if holds_runs(source)]
        saved = [load_runs(source) for source in stored]
        if rules and any(runs.rules != rules for runs in saved):
            raise JaxfootError("The saved runs were detected by other rules. Give the matches.")
        self._batch = read_many((each for each in sources if each not in stored), distinct=True)
        self.first_match: Match | None = None
        """Only with `keep_match`."""
        rules = rules or (saved[0].rules if saved else None)
        detected = list(self._detect(rules, value, keep_match)) if self._batch.paths else []
        if not saved + detected:
            raise JaxfootError("None of the matches can hold a run. The causes are given above.")
        self.runs = combine(saved + detected, same_teams)

    def finish(self) -> None:
        """End with status 2 if a match was skipped. Call it once the output is written."""
        self._batch.raise_if_failed()

    def _detect(self, rules: "Rules | None", value: bool, keep_match: bool) -> Iterator["Runs"]:
        from jaxfoot.runs import detect

        if value:
            runtime.setup()
        for match in self._batch:
            with self._batch.failed.skipping(Path(match.name), alone=len(self._batch.paths) == 1):
                runs = detect(match, rules, value=value)
                if keep_match:
                    self.first_match = self.first_match or match
                print(f"{match.name}: {counted(runs)}", file=sys.stderr)
                if (match.possession < 0).all() and not runs.table.off_ball.any():
                    print("  Possession is unknown, so no run is off the ball.", file=sys.stderr)
                yield runs
            del match  # Before the next one is read.


def counted(runs: "Runs") -> str:
    """How many runs there are, in words."""
    off_ball = runs.table.off_ball.sum()
    return f"{len(runs)} run{'s' * (len(runs) != 1)}, {off_ball} off the ball"


def claim_output(output: Path, kind: Kind, sources: list[Path], overwrite: bool) -> Output:
    """Refuse, before any work is done, an output that would cost a file."""
    from jaxfoot.runs.store import RUNS_FILE

    inputs = [*sources, *(path / RUNS_FILE for path in sources)]
    return claim(output, kind, inputs, overwrite=overwrite)


def show(table: "pd.DataFrame", empty: str = "No runs.") -> None:
    """Print a table as plain text, with words to the left and numbers to the right."""
    if table.empty:
        return print(empty)
    flags = table.select_dtypes(["bool", "boolean"])
    table = table.assign(**{name: flags[name].map({True: "yes", False: "no"}) for name in flags})
    words = table.select_dtypes(exclude="number").astype("string").fillna("-")
    # pandas would set these to the right, like the numbers.
    widths = {name: max(len(name), words[name].str.len().max()) for name in words}
    table = table.assign(**{name: words[name].str.ljust(widths[name]) for name in words})
    headings = [name.ljust(widths.get(name, 0)) for name in table]
    print(table.to_string(index=False, header=headings, na_rep="-"))
