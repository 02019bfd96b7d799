"""What the `jaxfoot runs` commands share: their options, and getting runs from what was named."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jaxfoot.errors import JaxfootError

if TYPE_CHECKING:
    import pandas as pd

    from jaxfoot.runs import RunRules, Runs
    from jaxfoot.tracking import Match

Sources = Annotated[
    list[Path],
    typer.Argument(metavar="MATCH...", help="Matches, or runs saved as .parquet or as a folder."),
]
Smoothing = Annotated[
    float | None,
    typer.Option(help="Seconds over which speed is measured.", show_default="0.5"),
]
Rule = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=VALUE", help="Change a threshold, such as start_speed=5.5."),
]
SameTeams = Annotated[
    bool,
    typer.Option("--same-teams", help="Unnamed home and away are the same teams in every match."),
]
AllRuns = Annotated[
    bool, typer.Option("--all-runs", help="Include runs with the ball and out of possession.")
]
Seed = Annotated[int, typer.Option(help="The same seed gives the same types.")]
TableFile = Annotated[Path, typer.Option("--output", "-o", help="A .csv or .parquet file.")]
MaybeTableFile = Annotated[
    Path | None, typer.Option("--output", "-o", help="Also write a .csv or .parquet file.")
]
Players = Annotated[list[str] | None, typer.Option(help="Only this player: an id or a name.")]
Teams = Annotated[list[str] | None, typer.Option(help="Only this team: home, away or a name.")]
Positions = Annotated[list[str] | None, typer.Option(help="Only this position.")]
Names = Annotated[list[str] | None, typer.Option(help="Only runs of this name, such as overlap.")]
Types = Annotated[list[int] | None, typer.Option("--type", help="Only runs of this type.")]
Matches = Annotated[list[str] | None, typer.Option(help="Only this match.")]


class Inputs:
    """The runs of the named files. A bad match is skipped, and reported by `finish`."""

    def __init__(
        self, sources: list[Path], rules: "RunRules | None" = None, same_teams: bool = False
    ) -> None:
        from jaxfoot.runs import RunRules, combine, load_runs
        from jaxfoot.runs.store import holds_runs
        from jaxfoot.tracking import read_many

        stored = [source for source in sources if holds_runs(source)]
        saved = [load_runs(source) for source in stored]
        if rules and any(runs.rules != rules for runs in saved):
            raise JaxfootError("The saved runs were detected by other rules. Give the matches.")
        self._batch = read_many(source for source in sources if source not in stored)
        self.first_match: Match | None = None
        detected = list(self._detect(rules or (saved[0].rules if saved else RunRules())))
        if not saved + detected:
            raise JaxfootError("None of the matches can hold a run. The causes are given above.")
        self.runs = combine(saved + detected, same_teams)

    def finish(self) -> None:
        """End with status 2 if a match was skipped. Call it once the output is written."""
        self._batch.raise_if_failed()

    def _detect(self, rules: "RunRules") -> Iterator["Runs"]:
        from jaxfoot.runs import detect

        for match in self._batch if self._batch.paths else ():
            try:
                runs = detect(match, rules)
            except JaxfootError as error:
                if len(self._batch.paths) == 1:
                    raise
                self._batch.failed[Path(match.name)] = str(error)
                print(f"Skipped: {error}", file=sys.stderr)
                continue
            self.first_match = self.first_match or match
            print(f"{match.name}: {counted(runs)}", file=sys.stderr)
            if (match.possession < 0).all():
                print("  Possession is unknown, so no run counts as off the ball.", file=sys.stderr)
            yield runs


def counted(runs: "Runs") -> str:
    """How many runs there are, in words."""
    off_ball = runs.table.off_ball.sum()
    return f"{len(runs)} run{'s' * (len(runs) != 1)}, {off_ball} off the ball and in possession"


def parse_rules(smoothing: float | None, changes: list[str] | None) -> "RunRules | None":
    """The rules that the options describe, or None if they change nothing."""
    from jaxfoot.runs import RunRules

    values = {} if smoothing is None else {"smoothing": smoothing}
    for change in changes or ():
        name, _, value = change.partition("=")
        name = name.strip().replace("-", "_")
        if name not in RunRules.__struct_fields__:
            names = ", ".join(RunRules.__struct_fields__)
            raise JaxfootError(f"There is no rule {name!r}. Choose from {names}.")
        values[name] = parse_number(value, f"--rule {name}=NUMBER")
    return RunRules(**values) if values else None


def parse_number(text: str, usage: str) -> float:
    """A number, or a message that shows `usage`."""
    try:
        return float(text)
    except ValueError:
        raise JaxfootError(f"{text!r} is not a number. Write {usage}.") from None


def check_table(output: Path | None, sources: list[Path]) -> None:
    """Refuse an unusable output before any work is done."""
    from jaxfoot.files import TABLE_SUFFIXES, check_output
    from jaxfoot.runs.store import RUNS_FILE

    if output:
        check_output(output, TABLE_SUFFIXES, [*sources, *(path / RUNS_FILE for path in sources)])


def show(table: "pd.DataFrame", empty: str = "No runs.") -> None:
    """Print a table as plain text, with words to the left and numbers to the right."""
    if table.empty:
        return print(empty)
    columns = []
    for name, values in table.items():
        numeric = values.dtype.kind in "if"
        cells = [str(name), *values.astype("string").fillna("-")]
        width = max(map(len, cells))
        columns.append([cell.rjust(width) if numeric else cell.ljust(width) for cell in cells])
    print("\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True)))
