"""Signality's tracking, which comes as one file for each period."""

from datetime import datetime
from pathlib import Path

from jaxfoot.tracking.io.vendors.parsing import Record, opened
from jaxfoot.tracking.io.vendors.recording import OFFICIALS, Recording, not_one_match
from jaxfoot.tracking.match import AWAY, HOME, TEAMS, Player
from jaxfoot.tracking.sightings import BALL, UNKNOWN

_SIDES: dict[str | None, int] = {"home_team": HOME, "away_team": AWAY}
_SAME_DAY_SECONDS = 12 * 3600


class _Player(Record):
    jersey_number: int
    name: str | None = None


class _Match(Record):
    team_home_players: list[_Player]
    team_away_players: list[_Player]
    team_home_name: str | None = None
    team_away_name: str | None = None
    time_start: datetime | None = None
    venueId: int | str | None = None


class _Venue(Record):
    pitch_size: tuple[float, float]
    id: int | str | None = None


class _Object(Record):
    position: list[float | None] | None = None
    jersey_number: int | None = None
    track_id: int | str | None = None
    team: str | None = None


class _Frame(Record):
    phase: int | None
    idx: int
    match_time: float
    utc_time: float | None = None
    state: str | None = None
    home_team: list[_Object] | None = None
    away_team: list[_Object] | None = None
    referees: list[_Object] | None = None
    ball: _Object | None = None


def read(recording: Recording, metadata: Path, venue: Path, feeds: list[Path]) -> None:
    """Record a match. Each frame's `phase` is its period, whatever its file is called."""
    match = _enlist(recording, metadata, venue)
    day = match.time_start.timestamp() if match.time_start else None
    for path in feeds:
        with opened(path) as source:
            for frame in source.records(_Frame):
                if frame.utc_time:
                    day = day or frame.utc_time / 1000
                    if abs(frame.utc_time / 1000 - day) > _SAME_DAY_SECONDS:
                        raise not_one_match(f"{path.name} was recorded on another day")
                _add(recording, frame)


def _add(recording: Recording, frame: _Frame) -> None:
    in_play = UNKNOWN if frame.state is None else frame.state == "running"
    possession = _SIDES.get(frame.ball.team if frame.ball else None, UNKNOWN)
    # The clock stands at zero until the kick-off.
    started = frame.match_time > 0 or (frame.match_time == frame.idx == 0 and in_play)
    time = frame.match_time / 1000 if started else None
    stamp = recording.frame(frame.phase, time, frame.idx, possession, in_play)
    recording.dropped[OFFICIALS] += len(frame.referees or ())
    if frame.ball and frame.ball.position:
        recording.add(stamp, BALL, frame.ball.position[0], frame.ball.position[1])
    for team, people in ((HOME, frame.home_team), (AWAY, frame.away_team)):
        for one in people or ():
            if one.jersey_number is None or one.jersey_number < 0:
                who = recording.anonymous(team, one.track_id)
            else:
                who = recording.shirt(team, one.jersey_number)
            if one.position:
                recording.add(stamp, who, one.position[0], one.position[1])


def _enlist(recording: Recording, metadata: Path, venue: Path) -> _Match:
    with opened(metadata) as source:
        match = source.json(_Match)
    with opened(venue) as source:
        ground = source.json(_Venue)
    if None not in (ground.id, match.venueId) and str(ground.id) != str(match.venueId):
        raise not_one_match(f"it was played at venue {match.venueId}, not {ground.id}")
    recording.set_pitch(*ground.pitch_size)
    recording.team_names = match.team_home_name or "home", match.team_away_name or "away"
    for team, people in ((HOME, match.team_home_players), (AWAY, match.team_away_players)):
        for one in people:
            number = one.jersey_number
            player = Player(team, f"{TEAMS[team]}_{number}", one.name, number=number)
            recording.enlist((team, number), player)
    return match
