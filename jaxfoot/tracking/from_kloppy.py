"""A kloppy tracking dataset as sightings."""

from typing import Any

import numpy as np

from jaxfoot.tracking.identities import is_anonymous
from jaxfoot.tracking.match import Pitch, Player
from jaxfoot.tracking.sightings import BALL, LOOSE, UNKNOWN, Sightings


def from_kloppy(dataset: Any) -> Sightings:
    """Read a dataset whose coordinates are metres from the centre spot."""
    frames, teams = dataset.frames, dataset.metadata.teams
    index: dict[Any, int] = {}
    rows = [
        (stamp, index.setdefault(player, len(index)), data.coordinates.x, data.coordinates.y)
        for stamp, frame in enumerate(frames)
        for player, data in frame.players_data.items()
    ] + [
        (stamp, BALL, frame.ball_coordinates.x, frame.ball_coordinates.y)
        for stamp, frame in enumerate(frames)
        if frame.ball_coordinates
    ]
    stamp, who, x, y = np.array(rows).T
    owner = np.array(
        [teams.index(f.ball_owning_team) if f.ball_owning_team else -1 for f in frames]
    )
    return Sightings(
        period=np.array([frame.period.id for frame in frames]),
        time=np.array([frame.timestamp.total_seconds() for frame in frames]),
        possession=owner,
        in_play=np.where(owner == UNKNOWN, LOOSE, 1),
        players=[
            Player(
                teams.index(p.team),
                p.player_id,
                p.name,
                p.starting_position and p.starting_position.code,
                is_anonymous(p.player_id),
            )
            for p in index
        ],
        stamp=stamp.astype(int),
        who=who.astype(int),
        x=x,
        y=y,
        pitch=Pitch(),
        team_names=(teams[0].name, teams[1].name),
    )
