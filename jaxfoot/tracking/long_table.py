"""The tracking table: one row for each object and frame."""

import numpy as np

from jaxfoot.tracking import cells
from jaxfoot.tracking.conventions import Conventions
from jaxfoot.tracking.identities import is_anonymous
from jaxfoot.tracking.match import Player
from jaxfoot.tracking.sightings import BALL, UNKNOWN, Sightings


def from_long(columns: dict[str, cells.Column], conventions: Conventions) -> Sightings:
    """Read a table whose column names are already tidy."""
    sides = {"home": 0, "away": 1, "ball": 2}
    time = cells.seconds(columns["time"], "time")
    team = cells.labels(columns["team"], lambda text: sides.get(text, -1))
    codes, ids = cells.names(columns["player"])
    players = [Player(side, id, anonymous=is_anonymous(id)) for side in (0, 1) for id in ids]
    unknown = np.full(len(time), UNKNOWN, np.int8)
    return Sightings(
        period=cells.numbers(columns["period"], "period") if "period" in columns else -unknown,
        time=time,
        possession=cells.labels(columns["possession"], lambda text: sides.get(text, -1))
        if "possession" in columns
        else unknown,
        in_play=cells.flags(columns["in_play"], "in_play") if "in_play" in columns else unknown,
        players=players,
        stamp=np.arange(len(time)),
        who=np.where(team == 2, BALL, team.astype(int) * len(ids) + codes),
        x=cells.numbers(columns["x"], "x"),
        y=cells.numbers(columns["y"], "y"),
        keeper=cells.flags(columns["goalkeeper"], "goalkeeper") == 1
        if "goalkeeper" in columns
        else None,
    )
