"""The report as HTML. All but the Watch section is plain markup, and needs no script."""

from dataclasses import asdict
from typing import Any
from urllib.parse import urlencode

import jinja2

from jaxfoot.files import kinds
from jaxfoot.report.bundle import ASSETS, PITCH_SCRIPTS, PITCH_STYLES, joined, script_hash
from jaxfoot.report.document import Document
from jaxfoot.report.document.listing import USUAL_SHARE, columns_for
from jaxfoot.report.document.roster import Fixture
from jaxfoot.report.labels import full_name, marker_labels
from jaxfoot.report.markings import svg_path, svg_pitch
from jaxfoot.report.replay_views import VIEWS
from jaxfoot.report.replays import UNSEEN, packed, series
from jaxfoot.report.wording import KINDS, TARGETED, counted, story
from jaxfoot.tracking.match import TEAMS, Pitch

PAGE = ASSETS / "page"
STYLES = [PAGE / f"{name}.css" for name in ("page", "cards", "watch", "print")]
SCRIPTS = [
    PAGE / f"{name}.js"
    for name in ("data", "address", "filters", "table", "scene", "viewer", "cards", "main")
]


def render(document: Document) -> str:
    """The whole page."""
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pitches = list(dict.fromkeys([*(each.pitch for each in document.roster.fixtures), Pitch()]))
    pages.filters |= {"svg_path": svg_path, "query": urlencode, "counted": counted}
    pages.globals |= {"pitch_number": pitches.index, "meanings": KINDS}
    script = joined(*PITCH_SCRIPTS, *SCRIPTS)
    return pages.get_template("page.html").render(
        document=document,
        pitches=map(svg_pitch, pitches),
        mark=kinds.REPORT.mark,
        style=joined(*PITCH_STYLES, *STYLES),
        script=script,
        script_hash=script_hash(script),
        data=packed(_data(document, pitches)),
        replays=" ".join(document.roster.listing.replay.dropna()),
    )


def _data(document: Document, pitches: list[Pitch]) -> dict[str, Any]:
    """What the script reads. Runs come as columns, and refer to the other lists by index."""
    roster, listing = document.roster, document.roster.listing
    columns, has_replay = columns_for(listing), listing.replay.notna()
    keys = ["run", "duration", "dangerous", "forecast", "merit", *(each.key for each in columns)]
    runs = {
        "match": listing.fixture,
        "team": listing.club,
        "player": listing.person,
        "type": listing.get("type", listing.run),
        "replay": (has_replay.cumsum() - 1).where(has_replay, -1),
        "futures": listing.views.map(lambda views: "futures" in views, "ignore").eq(True),
        **listing[keys],
    }
    offered = {"play", *listing.views.explode().dropna()}
    return {
        "unseen": UNSEEN,
        "teams": [asdict(team) | {"square": team.square} for team in roster.teams.values()],
        "players": roster.people[["label", "club", "anonymous"]].to_dict("records"),
        "pitches": [svg_pitch(pitch) for pitch in pitches],
        "matches": [_match(each, pitches.index(each.pitch)) for each in roster.fixtures],
        "types": {card.filters["type"]: card.title for card in document.types.cards},
        "kinds": KINDS,
        "targeted": TARGETED,
        "views": {name: view for name, view in VIEWS.items() if name in offered},
        "columns": columns,
        "usualShare": USUAL_SHARE,
        "runs": {name: column.tolist() for name, column in runs.items()}
        | {"story": [story(run) for run in listing.itertuples()]},
        "paths": series(roster.paths[listing.index]),
    }


def _match(fixture: Fixture, pitch: int) -> dict[str, Any]:
    squad = fixture.summary["squad"] if fixture.summary else ()
    sides = [
        {"team": team.index, "colour": team.colour, "square": fixture.is_square(team)}
        for team in fixture.sides.values()
    ]
    side_of = {side: at for at, side in enumerate(fixture.sides)}
    return {
        "label": fixture.label,
        "against": fixture.against,
        "hasBall": bool(fixture.summary and fixture.summary["ball_seen"]),
        "pitch": pitch,
        "tracked": fixture.summary is not None,
        "sides": sides,
        "squad": [
            {"name": full_name(player), "label": label or "?", "side": side_of[TEAMS[player.team]]}
            for player, label in zip(squad, marker_labels(squad), strict=True)
        ],
    }
