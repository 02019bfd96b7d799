"""SkillCorner's broadcast tracking, in its older layout (`data`) and its current one."""

from pathlib import Path

from jaxfoot.clock import seconds
from jaxfoot.tracking.io.vendors.line_ups import position_code
from jaxfoot.tracking.io.vendors.parsing import Record, opened
from jaxfoot.tracking.io.vendors.recording import KICK_OFF_MINUTE, OFFICIALS, TEAMLESS, Recording
from jaxfoot.tracking.match import AWAY, HOME, Player
from jaxfoot.tracking.sightings import BALL, LOOSE, UNKNOWN

_GROUPS: dict[str | None, int] = {
    "home team": HOME,
    "home_team": HOME,
    "away team": AWAY,
    "away_team": AWAY,
}


class _Named(Record):
    id: int | str | None = None
    name: str | None = None
    trackable_object: int | None = None


class _Player(Record):
    id: int | str
    team_id: int | str
    trackable_object: int | None = None
    number: int | None = None
    first_name: str | None = None
    last_name: str | None = None
    player_role: _Named | None = None


class _Match(Record):
    home_team: _Named
    away_team: _Named
    players: list[_Player]
    referees: list[_Named] | None = None
    ball: _Named | None = None
    pitch_length: float | None = None
    pitch_width: float | None = None


class _Object(Record):
    x: float | None = None
    y: float | None = None
    z: float | None = None
    player_id: int | str | None = None
    is_detected: bool | None = None
    trackable_object: int | None = None
    track_id: int | str | None = None
    group_name: str | None = None


class _Possession(Record):
    group: str | None = None


class _Frame(Record):
    frame: int
    period: int | None
    time: str | None = None
    timestamp: str | None = None
    possession: _Possession | None = None
    ball_data: _Object | None = None
    player_data: list[_Object] | None = None
    data: list[_Object] | None = None


def read(recording: Recording, metadata: Path, tracking: Path) -> None:
    """Record a match. `is_detected` tells what the camera saw from what was extrapolated."""
    with opened(metadata) as source:
        match = source.json(_Match)
        _enlist(recording, match)
    officials = {one.trackable_object for one in match.referees or ()} - {None}
    ball = match.ball.trackable_object if match.ball else None
    with opened(tracking) as source:
        for frame in source.records(_Frame):
            team = _GROUPS.get(frame.possession.group if frame.possession else None, UNKNOWN)
            in_play = LOOSE if team == UNKNOWN else 1
            stamp = recording.frame(frame.period, _seconds(frame), frame.frame, team, in_play)
            if one := frame.ball_data:
                recording.add(stamp, BALL, one.x, one.y, one.is_detected is False)
            for one in frame.player_data or ():
                who = _named(recording, str(one.player_id))
                recording.add(stamp, who, one.x, one.y, one.is_detected is False)
            for one in frame.data or ():
                if (found := _identify(recording, one, ball, officials)) is not None:
                    recording.add(stamp, found, one.x, one.y, one.is_detected is False)


def _enlist(recording: Recording, match: _Match) -> None:
    from kloppy.infra.serializers.tracking.skillcorner import position_types_mapping

    recording.set_pitch(match.pitch_length, match.pitch_width)
    recording.team_names = match.home_team.name or "home", match.away_team.name or "away"
    sides = {match.home_team.id: HOME, match.away_team.id: AWAY}
    for one in match.players:
        name = " ".join(filter(None, (one.first_name, one.last_name))) or None
        position = position_code(position_types_mapping, one.player_role and one.player_role.id)
        team = sides.get(one.team_id, UNKNOWN)
        who = recording.enlist(
            str(one.id), Player(team, str(one.id), name, position, number=one.number)
        )
        recording.known[one.trackable_object] = who


def _named(recording: Recording, key: int | str) -> int:
    who = recording.known.get(key)
    return recording.unlisted(key, Player(UNKNOWN, str(key))) if who is None else who


def _identify(
    recording: Recording, one: _Object, ball: int | None, officials: set[int | None]
) -> int | None:
    """Who an object of the older layout is, or None if it is dropped."""
    key = one.trackable_object
    # Only the ball has a height, which tells it where the metadata does not.
    if one.group_name == "balls" or (one.z is not None if ball is None else key == ball):
        return BALL
    if key in officials or one.group_name == "referee":
        recording.dropped[OFFICIALS] += 1
    elif key is not None:
        return _named(recording, key)
    elif one.group_name in _GROUPS:
        return recording.anonymous(_GROUPS[one.group_name], one.track_id)
    else:
        recording.dropped[TEAMLESS] += 1
    return None


def _seconds(frame: _Frame) -> float | None:
    """The time since the period's kick-off. The file's clock runs on through the match."""
    clock = frame.timestamp or frame.time
    if clock is None or frame.period not in KICK_OFF_MINUTE:
        return None
    return seconds(clock) - 60 * KICK_OFF_MINUTE[frame.period]
