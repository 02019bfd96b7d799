"""Second Spectrum's tracking, with its metadata as JSON, XML or both."""

from collections import Counter
from pathlib import Path

from jaxfoot.tracking.io.vendors.line_ups import SIDES, position_code
from jaxfoot.tracking.io.vendors.parsing import Record, opened
from jaxfoot.tracking.io.vendors.recording import Recording, not_one_match
from jaxfoot.tracking.match import AWAY, HOME, TEAMS, Player
from jaxfoot.tracking.sightings import BALL, UNKNOWN

_UNSEEN_BALL_HEIGHT = -10
_NO_OPTA_ID = "no Opta identifier"


class _Player(Record, rename="camel"):
    number: int | None = None
    name: str | None = None
    position: str | None = None
    opta_id: int | str | None = None
    ssi_id: int | str | None = None
    opta_uuid: str | None = None


class _Match(Record, rename="camel"):
    home_players: list[_Player]
    away_players: list[_Player]
    description: str | None = None
    pitch_length: float | None = None
    pitch_width: float | None = None


class _Object(Record, rename="camel"):
    xyz: list[float | None] | None = None
    number: int | None = None
    player_id: int | str | None = None


class _Frame(Record, rename="camel"):
    period: int | None
    frame_idx: int
    game_clock: float | None
    home_players: list[_Object] | None = None
    away_players: list[_Object] | None = None
    ball: _Object | None = None
    live: bool | None = None
    last_touch: str | None = None


def read(
    recording: Recording, metadata: Path, tracking: Path, more_metadata: Path | None = None
) -> None:
    """Record a match. Its rate comes from the frames' clock, so the metadata needs none."""
    listed: dict[str, int] = {}
    for path in filter(None, (more_metadata, metadata)):
        earlier = recording.pitch, listed
        listed = _read_metadata(recording, path) or listed
        if earlier[1] not in ({}, listed):
            raise not_one_match("their line-ups differ")
        if earlier[0] and recording.pitch and abs(earlier[0].length - recording.pitch.length) > 0.5:
            raise not_one_match("their pitches differ")
    tracked: tuple[set[object], set[object]] = set(), set()
    with opened(tracking) as source:
        for frame in source.records(_Frame):
            in_play = UNKNOWN if frame.live is None else frame.live
            possession = SIDES.get(frame.last_touch, UNKNOWN)
            stamp = recording.frame(
                frame.period, frame.game_clock, frame.frame_idx, possession, in_play
            )
            if frame.ball and frame.ball.xyz:
                x, y, *height = frame.ball.xyz
                if not height or height[0] != _UNSEEN_BALL_HEIGHT:
                    recording.add(stamp, BALL, x, y)
            for team, people in ((HOME, frame.home_players), (AWAY, frame.away_players)):
                for one in people or ():
                    tracked[team].add(one.player_id)
                    if one.xyz:
                        recording.add(stamp, _who(recording, team, one), one.xyz[0], one.xyz[1])
    for team, ids in enumerate(tracked):
        found = [listed.get(str(id)) == team for id in ids if id]
        if listed and found and not any(found):
            raise not_one_match(f"none of the tracked {TEAMS[team]} players is in that line-up")


def _who(recording: Recording, team: int, one: _Object) -> int:
    """A player by identifier, or by shirt where either file gives them none."""
    id = str(one.player_id) if one.player_id else None
    shirt = (team, one.number) if id is None else (team, one.number, _NO_OPTA_ID)
    for key in ((team, id), shirt):
        if key in recording.known:
            return recording.known[key]
    if one.number is None:
        return recording.anonymous(team, id)
    player = Player(team, id or f"{TEAMS[team]}_{one.number}", number=one.number)
    return recording.enlist((team, id, one.number), player)


def _read_metadata(recording: Recording, path: Path) -> dict[str, int]:
    """Read either kind of metadata. Returns the team of each identifier that it lists."""
    with opened(path) as source:
        if source.first_character() == "<":
            given = next(iter(source.xml().iter("match")), None)
            sizes = given.attrib if given is not None else {}
            recording.set_pitch(*(float(sizes[f"fPitch{axis}SizeMeters"]) for axis in "XY"))
            return {}
        match = source.json(_Match)
    recording.set_pitch(match.pitch_length, match.pitch_width)
    # The description reads "HOME - AWAY : date".
    home, _, away = (match.description or "").split(":")[0].partition(" - ")
    if away:
        recording.team_names = home.strip(), away.strip()
    return _enlist(recording, HOME, match.home_players) | _enlist(
        recording, AWAY, match.away_players
    )


def _enlist(recording: Recording, team: int, people: list[_Player]) -> dict[str, int]:
    from kloppy.infra.serializers.tracking.secondspectrum import position_mapping

    given = [
        dict.fromkeys(str(id) for id in (p.opta_id, p.ssi_id, p.opta_uuid) if id) for p in people
    ]
    # A placeholder that several players share identifies nobody.
    holders = Counter(id for ids in given for id in ids)
    for one, candidates in zip(people, given, strict=True):
        ids = [id for id in candidates if holders[id] == 1]
        id = ids[0] if ids else f"{TEAMS[team]}_{one.number}"
        position = position_code(position_mapping, one.position)
        who = recording.enlist((team, id), Player(team, id, one.name, position, number=one.number))
        recording.known.update({(team, id): who for id in ids})
        if one.number is not None:
            recording.known[team, one.number] = who
            if str(one.opta_id) not in ids:
                recording.known[team, one.number, _NO_OPTA_ID] = who
    return {id: team for id, count in holders.items() if count == 1}
