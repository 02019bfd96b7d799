"""A kloppy tracking dataset as sightings, in true metres from the centre spot."""

from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np
import pyarrow as pa
from jaxtyping import Float, Int

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.io.conventions import Conventions, is_pitch_size
from jaxfoot.tracking.io.vendors.cleaning import clean, mark_unflagged
from jaxfoot.tracking.io.vendors.line_ups import side, team_names, to_player
from jaxfoot.tracking.io.vendors.recording import OFFICIALS
from jaxfoot.tracking.match import Pitch, Player
from jaxfoot.tracking.sightings import BALL, LOOSE, UNKNOWN, Sightings, is_missing_ball

_STATES = {"alive": 1, "dead": 0}


def from_kloppy(dataset: Any, conventions: Conventions) -> Sightings:
    """Read a dataset in any of kloppy's coordinate systems."""
    metadata, frames = dataset.metadata, dataset.records
    if dataset.dataset_type.name != "TRACKING":
        raise JaxfootError("This kloppy dataset holds no tracking data. Load the tracking feed.")
    if metadata.orientation.name in ("BALL_OWNING_TEAM", "ACTION_EXECUTING_TEAM"):
        raise JaxfootError(
            "This dataset turns the pitch whenever possession changes. "
            "Read it before `transform(to_orientation=...)`."
        )
    provider = metadata.provider.value if metadata.provider else ""
    _check_identifiers(metadata.teams)
    # Each point passes through C loops only: a full match has three million.
    people = list(chain.from_iterable(frame.players_data for frame in frames))
    who, players = _identify(people)
    data = chain.from_iterable(frame.players_data.values() for frame in frames)
    points = [*map(attrgetter("coordinates"), data), *(frame.ball_coordinates for frame in frames)]
    stamps = np.arange(len(frames), dtype=np.int32)
    seen = Sightings(
        period=np.array([frame.period.id if frame.period else -1 for frame in frames], np.int32),
        time=np.array([frame.timestamp.total_seconds() for frame in frames]),
        possession=np.array([side(frame.ball_owning_team) for frame in frames], np.int8),
        in_play=np.array(
            [_STATES[frame.ball_state.value] if frame.ball_state else UNKNOWN for frame in frames],
            np.int8,
        ),
        frame=np.array([frame.frame_id for frame in frames], np.int64),
        players=players,
        stamp=np.r_[np.repeat(stamps, [len(frame.players_data) for frame in frames]), stamps],
        who=np.r_[who, np.full(len(frames), BALL, np.int32)],
        x=_axis(points, "x"),
        y=_axis(points, "y"),
    )
    seen.x[len(people) :][is_missing_ball(_axis(points[len(people) :], "z"))] = np.nan
    seen.team_names = team_names(metadata.teams)
    teamless = [index for index, player in enumerate(players) if player.team == UNKNOWN]
    seen.drop(np.isin(seen.who, teamless), OFFICIALS)
    _to_metres(seen, metadata, conventions)
    if provider == "skillcorner":
        seen.in_play[seen.in_play == 0] = LOOSE
    if provider == "pff":
        _recentre_extra_time(seen)
    if provider == "metrica" and all(p.id.startswith(("home_", "away_")) for p in players):
        # kloppy turns the y of Metrica's CSV files upwards, and still declares it as downwards.
        seen.y = -seen.y
    mark_unflagged(seen, provider, "kloppy")
    return clean(seen)


def _check_identifiers(teams: list[Any]) -> None:
    for team in teams:
        shirts = {player.jersey_no for player in team.players if player.player_id in (None, "")}
        if len(shirts) > 1:
            raise JaxfootError(
                f"{len(shirts)} players of {team.name} have no identifier, and kloppy has merged "
                "them into one. Read the files with jaxfoot.tracking.read_provider."
            )


def _identify(people: list[Any]) -> tuple[Int[np.ndarray, " rows"], list[Player]]:
    """Each row's index into the distinct players. kloppy's own hash is too slow to call."""
    addresses = pa.array(np.fromiter(map(id, people), np.int64, len(people))).dictionary_encode()
    codes = addresses.indices.to_numpy()
    example = np.zeros(len(addresses.dictionary), np.intp)
    example[codes] = np.arange(len(codes))
    players: dict[tuple[int, str], tuple[int, Player]] = {}
    index = []
    for person in (people[row] for row in example):
        key = side(person.team), str(person.player_id)
        if key not in players:
            players[key] = len(players), to_player(person)
        index.append(players[key][0])
    return np.array(index, np.int32)[codes], [player for _, player in players.values()]


def _recentre_extra_time(seen: Sightings) -> None:
    """kloppy turns PFF's extra time about (0, 0), which in its default coordinates is a corner."""
    pitch, rows = seen.pitch or Pitch(), seen.period[seen.stamp] > 2
    for values, size in ((seen.x, pitch.length), (seen.y, pitch.width)):
        if np.isfinite(values[rows]).any():
            values[rows] -= size * np.round(np.nanmedian(values[rows]) / size)


def _axis(points: list[Any], axis: str) -> Float[np.ndarray, " rows"]:
    """One coordinate, with NaN where the point or the coordinate is None."""
    return np.array([getattr(point, axis, None) for point in points], float)


def _to_metres(seen: Sightings, metadata: Any, conventions: Conventions) -> None:
    from kloppy.domain import Point

    dimensions, system = metadata.pitch_dimensions, metadata.coordinate_system
    if dimensions is None or system is None:
        raise JaxfootError("It does not give its coordinate system. Check the metadata file.")
    length, width = dimensions.pitch_length, dimensions.pitch_width
    known = length and width and is_pitch_size(length, width)
    if known and not dimensions.standardized:
        seen.pitch = Pitch(float(length), float(width))
    declared = Pitch(float(length), float(width)) if known else Pitch()
    pitch = conventions.given_pitch or declared
    normed = dimensions.unit.name == "NORMED" or dimensions.standardized
    for axis, bounds, size, true_size in (
        ("x", dimensions.x_dim, declared.length, pitch.length),
        ("y", dimensions.y_dim, declared.width, pitch.width),
    ):
        values = getattr(seen, axis)
        if normed:
            # kloppy stretches each zone of a pitch by its own factor; tabulate its inverse.
            span = bounds.max - bounds.min
            grid = np.linspace(bounds.min - span, bounds.max + span, 3001)
            base = (
                dimensions.to_metric_base(Point(at, at), declared.length, declared.width)
                for at in grid
            )
            metres = np.interp(values, grid, [getattr(point, axis) for point in base], -1e6, 1e6)
            values = (metres / size - 0.5) * true_size
        else:
            middle = 0 if None in (bounds.min, bounds.max) else (bounds.min + bounds.max) / 2
            values = (values - middle) * dimensions.unit.convert(type(dimensions.unit)("m"), 1.0)
        setattr(seen, axis, values)
    if system.vertical_orientation.name == "TOP_TO_BOTTOM":
        seen.y = -seen.y
