"""The report: one HTML file that holds its own data, style and script."""

import base64
import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from jaxfoot import __version__
from jaxfoot.files import PathLike, claim, kinds
from jaxfoot.forecast import Model, load
from jaxfoot.report.contents import MOST_REPLAYS, Contents, gather
from jaxfoot.report.replays import UNSEEN, packed, series
from jaxfoot.runs.profiles import KEYS
from jaxfoot.runs.vocabulary import Vocabulary
from jaxfoot.scenes.sources import as_many
from jaxfoot.tracking import TEAMS, Batch
from jaxfoot.tracking.io.reading import Source

ASSETS = Path(__file__).with_name("assets")
STYLES = ("page.css", "pitch.css")
SCRIPTS = (
    "dom.js",
    "data.js",
    "pitch.js",
    "cards.js",
    "table.js",
    "scene.js",
    "replay.js",
    "main.js",
)
PATH_POINTS = 5


def write_report(
    matches: "Source | Iterable[Source]",
    path: PathLike,
    *,
    model: Model | None = None,
    types: int | Vocabulary | None = None,
    pull: bool | None = None,
    same_teams: bool = False,
    replays: int = MOST_REPLAYS,
    title: str | None = None,
    credit: str | None = None,
    overwrite: bool = False,
) -> Contents:
    """Write the report on one match or several, and return what it shows.

    Args:
        matches: One match or several, in any form that `jaxfoot.read` takes. The same match under
            two names counts once.
        path: An `.html` file.
        model: The model for forecasts and pull. By default, the bundled one.
        types: A number of run types, or a saved vocabulary, whose rules then cut the runs. By
            default, a number that suits the runs found.
        pull: Whether to show pull. By default, only with the bundled model.
        same_teams: Whether teams known only as home and away are the same two in every match.
        replays: The most runs that get a replay.
        title: The page's heading. By default, the teams or the file's name.
        credit: A line on the data's source, for the foot of the page.
        overwrite: Whether to replace a file other than a report that jaxfoot wrote.

    >>> write_report(match, "report.html", model=jaxfoot.load("velocity"), types=2).skipped
    []
    """
    output = claim(path, kinds.REPORT, overwrite=overwrite)
    sources = matches if isinstance(matches, Batch) else list(as_many(matches))
    with_pull = model is None if pull is None else pull
    contents = gather(sources, model or load(), types, with_pull, same_teams, replays)
    with output.writing() as scratch:
        scratch.write_text(_render(contents, title, credit), "utf-8", "replace")
    return contents


def _render(contents: Contents, title: str | None, credit: str | None) -> str:
    style, script = (
        "\n".join((ASSETS / name).read_text("utf-8") for name in names)
        for names in (STYLES, SCRIPTS)
    )
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return pages.get_template("page.html").render(
        contents=contents,
        title=title,
        credit=credit,
        version=__version__,
        mark=kinds.REPORT.mark,
        has_pull=contents.runs.table.pull.notna().any(),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=packed(_data(contents)),
        replays=" ".join(contents.runs.table.replay.dropna()),
    )


def _data(contents: Contents) -> dict[str, Any]:
    """What the script reads. Runs come as columns, and refer to the other lists by index."""
    runs, vocabulary = contents.runs, contents.vocabulary
    teams = pd.Index(runs.players.sort_values("team", ascending=False, kind="stable").team_name)
    teams = teams.unique()
    squads = runs.players.assign(
        side=runs.players.team.map(TEAMS.index),
        team_minutes=runs.players.minutes * runs.players.team_share,
        shirt=runs.players.number.astype("string").fillna(""),
        club=teams.get_indexer(runs.players.team_name),
        index=runs.players.groupby(KEYS["player"], sort=False).ngroup(),
    )
    # A player's name and position are those of the longest appearance.
    players = (
        squads.sort_values("minutes", ascending=False)
        .groupby("index")
        .agg(
            id=("player", "first"),
            name=("player_name", "first"),
            team=("club", "first"),
            position=("position", "first"),
            guessed=("position_inferred", "first"),
            anonymous=("anonymous", "first"),
            minutes=("minutes", "sum"),
            teamMinutes=("team_minutes", "sum"),
            number=("shirt", "first"),
        )
    )
    table = runs.table.merge(squads[["match", "team", "player", "index"]], how="left")
    by_match = dict(list(squads.groupby("match")))
    columns = {
        "match": pd.Index([match["name"] for match in contents.matches]).get_indexer(
            table["match"]
        ),
        "player": table["index"],
        "name": table["name"].fillna("unnamed"),
        "type": table.get("type", table.run),
        "start": table.start.round(2),
        "replay": (table.replay.notna().cumsum() - 1).where(table.replay.notna(), -1),
        "forecast": table.forecast.eq(True),
        **table[["period", "duration", "distance", "pull", "drawn"]],
    }
    types = zip(vocabulary.types, vocabulary.curves(12), strict=True) if vocabulary else ()
    return {
        "stepSeconds": contents.step_seconds,
        "unseen": UNSEEN,
        "teams": teams.tolist(),
        "players": players.to_dict("records"),
        "matches": [_match(match, by_match[match["name"]]) for match in contents.matches],
        "types": [{"words": kind.description, "curve": curve.tolist()} for kind, curve in types],
        "runs": {name: column.tolist() for name, column in columns.items()},
        "paths": series(runs.aligned("pitch").at(np.linspace(0, 1, PATH_POINTS))),
    }


def _match(summary: dict[str, Any], squad: pd.DataFrame) -> dict[str, Any]:
    sides = squad.drop_duplicates("side")
    return {
        "name": summary["name"],
        "pitch": {name: float(metres) for name, metres in summary["pitch"].items()},
        "minutes": summary["minutes"],
        "squad": squad["index"].tolist(),
        "sides": [
            {"team": club, "possession": summary["teams"][team]["possession"]}
            for club, team in zip(sides.club.tolist(), sides.team, strict=True)
        ],
    }
