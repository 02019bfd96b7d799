"""The options that the `jaxfoot runs` commands share."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from jaxfoot.errors import JaxfootError

if TYPE_CHECKING:
    from jaxfoot.runs.filters import Filters
    from jaxfoot.runs.rules import RunRules, WholeRules

Sources = Annotated[
    list[Path],
    typer.Argument(metavar="MATCH...", help="Matches, or runs saved as .parquet or as a folder."),
]
Rules = Annotated[
    Literal["whole", "paper"] | None,
    typer.Option(help="Whole efforts, or the bursts of Ready Player Run.", show_default="whole"),
]
Value = Annotated[bool, typer.Option(help="Add what came of each run, and what it was worth.")]
Smoothing = Annotated[
    float | None,
    typer.Option(
        help="Seconds over which speed is measured.", show_default="1, or the paper's 0.5"
    ),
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


def _filter(help: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, rich_help_panel="Which runs")


Players = Annotated[list[str] | None, _filter("Only this player: a name, shirt number or id.")]
Teams = Annotated[list[str] | None, _filter("Only this team: home, away or a name.")]
Positions = Annotated[list[str] | None, _filter("Only this position.")]
Names = Annotated[list[str] | None, _filter("Only runs of this name, such as overlap.")]
Types = Annotated[list[int] | None, _filter("Only runs of this type.", "--type")]
Matches = Annotated[list[str] | None, _filter("Only this match.")]
Targeted = Annotated[bool | None, _filter("Whether a pass was meant for the runner.")]
Received = Annotated[bool | None, _filter("Whether the pass reached the runner.")]
Shot = Annotated[bool | None, _filter("Whether a shot followed.")]
AtLeast = Annotated[
    list[str] | None, _filter("A lower limit, such as threat=0.05.", metavar="COLUMN=NUMBER")
]
AtMost = Annotated[
    list[str] | None, _filter("An upper limit, such as distance=15.", metavar="COLUMN=NUMBER")
]
Sort = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="Highest first, by a column such as value.")
]
_FILTERS = ("player", "team", "position", "name", "match", "targeted", "received", "shot")


def filters(context: typer.Context) -> "Filters":
    """The keyword arguments of `Runs.select`, from a command that declares the options above."""
    given = {name: None if value == () else value for name, value in context.params.items()}
    chosen: Any = {name: given[name] for name in _FILTERS} | {"type": given["types"]}
    for name in ("at_least", "at_most"):
        chosen[name] = _numbers(given[name], "--" + name.replace("_", "-"))
    return chosen


def parse_rules(
    name: str | None, smoothing: float | None, changes: list[str] | None
) -> "WholeRules | RunRules | None":
    """The rules that the options describe, or None if there are no such options."""
    from jaxfoot.runs.rules import BY_NAME

    values = ({} if smoothing is None else {"smoothing": smoothing}) | _numbers(changes, "--rule")
    kind = BY_NAME[name or "whole"]
    for rule in values.keys() - kind.__struct_fields__:
        papers = rule in BY_NAME["paper"].__struct_fields__
        raise JaxfootError(
            f"{rule} is one of the paper's rules. Add --rules paper."
            if papers
            else f"There is no rule {rule!r}. Choose from {', '.join(kind.__struct_fields__)}."
        )
    return kind(**values) if name or values else None


def parse_number(text: str, usage: str) -> float:
    """A number, or a message that shows `usage`."""
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if math.isnan(number):
        raise JaxfootError(f"{text!r} is not a number. Write {usage}.")
    return number


def _numbers(settings: list[str] | None, option: str) -> dict[str, float]:
    pairs = (setting.partition("=")[::2] for setting in settings or ())
    return {
        name.strip().replace("-", "_"): parse_number(value, f"{option} {name.strip()}=NUMBER")
        for name, value in pairs
    }
