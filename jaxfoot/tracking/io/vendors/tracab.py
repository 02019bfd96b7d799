"""TRACAB's tracking, as .dat lines or JSON, in centimetres."""

import io
from collections.abc import Iterator
from pathlib import Path

import msgspec

from jaxfoot.tracking.io.vendors.line_ups import team_names, to_player
from jaxfoot.tracking.io.vendors.parsing import Record, Source, opened
from jaxfoot.tracking.io.vendors.recording import OFFICIALS, TEAMLESS, Recording, not_one_match
from jaxfoot.tracking.match import AWAY, HOME
from jaxfoot.tracking.sightings import BALL, UNKNOWN

_SIDES = {1: HOME, 0: AWAY}
_REFEREE = 3
_OWNERS: dict[str | None, int] = {"H": HOME, "A": AWAY}
_STATES: dict[str | None, int] = {"Alive": 1, "Dead": 0}


class _Person(Record, rename="pascal"):
    team: int
    jersey_number: int
    x: float
    y: float
    track: str | None = None


class _Ball(Record, rename="pascal"):
    x: float
    y: float
    ball_owning_team: str | None = None
    ball_status: str | None = None


class _Frame(Record, rename="pascal"):
    frame_count: int
    player_positions: list[_Person]
    ball_position: list[_Ball]


class _Feed(Record, rename="pascal"):
    frame_data: list[msgspec.Raw]


def read(recording: Recording, metadata: Path, tracking: Path) -> None:
    """Record a match. The metadata says which frames each period runs over."""
    rate, periods = _read_metadata(recording, metadata)
    any_play = False
    with opened(tracking) as source:
        for frame in _json_frames(source) if source.first_character() == "{" else _lines(source):
            count = frame.frame_count
            period = next((number for number in periods if count in periods[number]), None)
            time = None if period is None else (count - periods[period].start) / rate
            any_play |= period is not None
            stamp = recording.frame(period, time, count)
            for ball in frame.ball_position[:1]:
                owner = _OWNERS.get(ball.ball_owning_team, UNKNOWN)
                recording.label(stamp, owner, _STATES.get(ball.ball_status, UNKNOWN))
                recording.add(stamp, BALL, ball.x / 100, ball.y / 100)
            for slot, one in enumerate(frame.player_positions):
                if one.team not in _SIDES:
                    recording.dropped[OFFICIALS if one.team == _REFEREE else TEAMLESS] += 1
                    continue
                if one.jersey_number < 0:
                    who = recording.anonymous(_SIDES[one.team], one.track or slot)
                else:
                    who = recording.shirt(_SIDES[one.team], one.jersey_number)
                recording.add(stamp, who, one.x / 100, one.y / 100)
    if not any_play:
        raise not_one_match(f"no frame of {tracking.name} is in a period of {metadata.name}")


def _json_frames(source: Source) -> Iterator[_Frame]:
    return map(msgspec.json.Decoder(_Frame, strict=False).decode, source.json(_Feed).frame_data)


def _lines(source: Source) -> Iterator[_Frame]:
    for line in source.lines():
        count, people, ball = line.split(":")[:3]
        rows = (person.split(",") for person in people.split(";") if person)
        persons = [
            _Person(int(team), int(shirt), float(x), float(y), track)
            for team, track, shirt, x, y, _ in rows
        ]
        balls = []
        if ball := ball.strip(";"):
            x, y, _, _, owner, state, *_ = ball.split(",")
            balls = [_Ball(float(x), float(y), owner, state)]
        yield _Frame(int(count), persons, balls)


def _read_metadata(recording: Recording, path: Path) -> tuple[int, dict[int, range]]:
    """The frame rate and each period's frames. kloppy knows the metadata's three layouts."""
    from kloppy.infra.serializers.tracking.tracab.parsers import get_metadata_parser

    with opened(path) as source:
        parser = get_metadata_parser(io.BytesIO(source.content()))
        recording.set_pitch(*parser.extract_pitch_dimensions())
        teams, rate = list(parser.extract_lineups()), parser.extract_frame_rate()
        recording.team_names = team_names(teams)
        for player in (to_player(person) for team in teams for person in team.players):
            recording.enlist((player.team, player.number), player)
        return rate, {
            period.id: range(
                round(period.start_timestamp.total_seconds() * rate),
                round(period.end_timestamp.total_seconds() * rate) + 1,
            )
            for period in parser.extract_periods()
        }
