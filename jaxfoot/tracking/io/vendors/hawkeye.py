"""Hawk-Eye's samples, which come as a ball file and a centroids file for each minute."""

from collections import Counter
from pathlib import Path

import msgspec

from jaxfoot.tracking.io.vendors.parsing import Record, opened
from jaxfoot.tracking.io.vendors.recording import (
    KICK_OFF_MINUTE,
    OFFICIALS,
    Recording,
    not_one_match,
)
from jaxfoot.tracking.match import AWAY, HOME, Player
from jaxfoot.tracking.sightings import BALL, UNKNOWN

_IN_PLAY: dict[str | None, int] = {"In": 1, "Out": 0}
_TICK_SECONDS = 0.002
"""Samples within a tick or two of each other are of one frame."""


class _Id(msgspec.Struct, rename="camel", frozen=True, gc=False):
    fifa_id: int | str | None = None
    uefa_id: int | str | None = None
    he_id: int | str | None = None

    @property
    def all(self) -> list[str]:
        """The identifiers that are given, the most widely known first."""
        return [str(id) for id in (self.fifa_id, self.uefa_id, self.he_id) if id]


class _Named(Record, rename="camel"):
    id: _Id = _Id()
    name: str | None = None
    home: bool | None = None


class _Role(Record):
    name: str | None = None


class _Player(Record, rename="camel"):
    id: _Id
    team_id: _Id
    jersey_number: int | None = None
    role: _Role | None = None


class _Details(Record):
    match: _Named
    teams: list[_Named]
    competition: _Named | None = None
    players: tuple[_Player, ...] = ()


class _Possession(Record, rename="camel"):
    team_id: _Id = _Id()


class _Sample(Record):
    time: float
    pos: list[float | None] | None = None
    possession: _Possession | None = None
    play: str | None = None


class _Person(Record, rename="camel"):
    centroid: list[_Sample]
    role: _Role
    person_id: _Id | None = None


class _Samples(Record):
    ball: tuple[_Sample, ...] = ()
    people: tuple[_Person, ...] = ()


class _Sequence(Record, rename="kebab"):
    segment: int
    match_minute: int


class _Minute(Record):
    details: _Details
    sequences: _Sequence
    samples: _Samples


class _Stadium(Record, rename="pascal"):
    pitch_length: float | None = None
    pitch_width: float | None = None


class _Metadata(Record, rename="pascal"):
    match_id: int | str | None = None
    stadium: _Stadium | None = None


def read(
    recording: Recording,
    ball_feeds: list[Path],
    player_feeds: list[Path],
    metadata: Path | None = None,
) -> None:
    """Record a match. A frame is known by its period and time: minute 46 is in both halves."""
    stamps: dict[tuple[int, int], int] = {}
    files: Counter[tuple[int, int]] = Counter()
    first = None
    for path in (*ball_feeds, *player_feeds):
        with opened(path) as source:
            minute = source.json(_Minute)
            first = first or minute.details
            if not set(first.match.id.all) & set(minute.details.match.id.all):
                raise not_one_match(f"{path.name} is of another match than {ball_feeds[0].name}")
            _add(recording, minute, stamps)
            files[minute.sequences.segment, minute.sequences.match_minute] += 1
    assert first is not None
    names = {team.home: team.name for team in first.teams}
    recording.team_names = names.get(True) or "home", names.get(False) or "away"
    if lone := list(files.values()).count(1):
        recording.notes.append(f"{lone} of the minutes lack their ball file or centroids file.")
    if metadata:
        id = _read_metadata(recording, metadata)
        # Some metadata gives the competition's identifier for the match's.
        known = first.match.id.all + (first.competition.id.all if first.competition else [])
        if id and str(id) not in known:
            raise not_one_match(f"{metadata.name} is of match {id}, and the samples are not")


def _add(recording: Recording, minute: _Minute, stamps: dict[tuple[int, int], int]) -> None:
    period = minute.sequences.segment
    start = 60 * (minute.sequences.match_minute - 1 - KICK_OFF_MINUTE.get(period, 0))

    def stamp(sample: _Sample) -> int:
        tick = round((start + sample.time) / _TICK_SECONDS)
        for near in (tick, tick - 1, tick + 1):
            if (period, near) in stamps:
                return stamps[period, near]
        in_match = period if period in KICK_OFF_MINUTE else None
        stamps[period, tick] = recording.frame(in_match, start + sample.time)
        return stamps[period, tick]

    sides = {id: HOME if team.home else AWAY for team in minute.details.teams for id in team.id.all}

    def side(team: _Id) -> int:
        return next((sides[id] for id in team.all if id in sides), UNKNOWN)

    for one in minute.details.players:
        role = one.role.name if one.role else None
        player = Player(side(one.team_id), one.id.all[0], None, role, number=one.jersey_number)
        recording.known[one.id] = recording.enlist(player.id, player)
    for sample in minute.samples.ball:
        possession = side(sample.possession.team_id) if sample.possession else UNKNOWN
        recording.label(stamp(sample), possession, _IN_PLAY.get(sample.play, UNKNOWN))
        if sample.pos:
            recording.add(stamp(sample), BALL, sample.pos[0], sample.pos[1])
    for person in minute.samples.people:
        if person.role.name not in ("Outfielder", "Goalkeeper"):
            recording.dropped[OFFICIALS] += len(person.centroid)
            continue
        who = _who(recording, person.person_id or _Id())
        for sample in person.centroid:
            if sample.pos:
                recording.add(stamp(sample), who, sample.pos[0], sample.pos[1])


def _who(recording: Recording, person: _Id) -> int:
    if person in recording.known:
        return recording.known[person]
    id = next(iter(person.all), "")
    return (
        recording.known[id]
        if id in recording.known
        else recording.unlisted(id, Player(UNKNOWN, id))
    )


def _read_metadata(recording: Recording, path: Path) -> int | str | None:
    """Take the pitch from JSON or XML, and return the match's identifier."""
    with opened(path) as source:
        if source.first_character() == "<":
            root = source.xml()
            sizes = (root.findtext(f"stadium/pitch/{size}") or 0 for size in ("length", "width"))
            recording.set_pitch(*map(float, sizes))
            return root.findtext("id")
        given = source.json(_Metadata)
    if given.stadium:
        recording.set_pitch(given.stadium.pitch_length, given.stadium.pitch_width)
    return given.match_id
