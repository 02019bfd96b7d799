"""The options that say how to read a file, which `import` and `info` share."""

import re
from typing import Annotated, Any

import typer

from jaxfoot.errors import JaxfootError


def _option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, rich_help_panel="How to read the file")


Units = Annotated[
    str | None, _option("UNITS", "m (the default), cm, mm, yd, ft, 0-1, 0-100 or a grid: 120x80.")
]
Origin = Annotated[
    str | None,
    _option(
        "PLACE", "Where (0, 0) is: centre (the default), bottom-left, top-left or centre-y-down."
    ),
]
Ball = Annotated[str | None, _option("NAME", "What the table calls the ball.")]
Columns = Annotated[
    list[str] | None,
    _option("WHAT=NAME", "The table's own column names, such as x=east,y=north,player=tag."),
]
PitchSize = Annotated[str | None, _option("LxW", "Pitch size in metres, such as 105x68.")]
FrameRate = Annotated[float | None, _option("HZ", "Frames a second, if the table counts frames.")]
Home = Annotated[str | None, _option("NAME", "What the table calls the home team.")]
HomePlayers = Annotated[
    str | None, _option("ID,ID", "The home team, if a wide table's columns give no team.")
]
Direction = Annotated[
    str | None, _option("WAY,WAY", "Where home attacks in each period: right, left or auto.")
]
Encoding = Annotated[str, _option("NAME", "A CSV file's encoding, such as cp1252 or utf-16.")]
_NAMES = ("units", "origin", "frame_rate", "home", "home_players", "ball", "direction", "encoding")


def reading_options(context: typer.Context) -> dict[str, Any]:
    """The keyword arguments of `read`, from a command that declares the options above."""
    options = {name: context.params[name] for name in _NAMES}
    for name in ("units", "origin"):
        options[name] = options[name] and options[name].lower().replace("center", "centre")
    if columns := context.params["columns"]:
        # A comma starts the next entry only before WHAT=, so a column's name may hold one.
        entries = [entry.partition("=") for entry in re.split(r",(?=\s*\w+=)", ",".join(columns))]
        if not all(sign for _, sign, _ in entries):
            raise JaxfootError("Write --columns as in x=east,y=north,player=tag.")
        options["columns"] = {what.strip().lower(): name.strip() for what, _, name in entries}
    if pitch := context.params["pitch"]:
        try:
            length, width = map(float, re.split(r"[xX,\N{MULTIPLICATION SIGN}]", pitch))
        except ValueError:
            raise JaxfootError(f"--pitch {pitch} is not a size. Write it as 105x68.") from None
        options["pitch"] = (length, width)
    return options
