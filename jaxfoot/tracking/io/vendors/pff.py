"""PFF FC's broadcast tracking. The company is now called Gradient Sports."""

from collections import deque
from pathlib import Path

from msgspec import UNSET, UnsetType

from jaxfoot.tracking.io.vendors.line_ups import position_code
from jaxfoot.tracking.io.vendors.parsing import Record, opened
from jaxfoot.tracking.io.vendors.recording import Recording, not_one_match
from jaxfoot.tracking.match import AWAY, HOME, Player
from jaxfoot.tracking.sightings import BALL, UNKNOWN

_IN_PLAY_AFTER: dict[str | None, int] = {
    "OUT": 0,
    "END": 0,
    "OTB": 1,
    **{f"{nth}KICKOFF": 1 for nth in ("FIRST", "SECOND", "THIRD", "FOURTH")},
}


class _Named(Record):
    id: int
    name: str | None = None
    nickname: str | None = None


class _Pitch(Record):
    length: float | None = None
    width: float | None = None


class _Stadium(Record):
    pitches: list[_Pitch] | None = None


class _Match(Record, rename="camel"):
    id: int
    home_team: _Named
    away_team: _Named
    stadium: _Stadium | None = None


class _Player(Record, rename="camel"):
    player: _Named
    team: _Named
    shirt_number: int
    position_group_type: str | None = None


class _Object(Record, rename="camel"):
    x: float | None = None
    y: float | None = None
    jersey_num: int | None = None
    visibility: str | None = None


class _Event(Record):
    game_event_type: str | None = None
    home_ball: bool | None = None


_Objects = list[_Object] | _Object | None


class _Frame(Record):
    frameNum: int
    period: int | None
    periodElapsedTime: float | None
    gameRefId: float | None = None
    game_event: _Event | None = None
    homePlayers: _Objects | UnsetType = UNSET
    awayPlayers: _Objects | UnsetType = UNSET
    balls: _Objects | UnsetType = UNSET
    homePlayersSmoothed: _Objects = None
    awayPlayersSmoothed: _Objects = None
    ballsSmoothed: _Objects = None


def read(recording: Recording, metadata: Path, roster: Path, tracking: Path) -> None:
    """Record a match from its raw positions.

    The smoothed ones are made from later frames and events too, so they give the future away.
    They are read, as estimates, only from a file that has had the raw ones taken out.
    """
    match = _enlist(recording, metadata, roster)
    possession = in_play = UNKNOWN
    kept: deque[_Frame] = deque(maxlen=2)
    with opened(tracking) as source:
        for frame in source.records(_Frame):
            if frame.gameRefId not in (None, match.id):
                raise not_one_match(
                    f"{tracking.name} is of game {frame.gameRefId:.0f} "
                    f"and {metadata.name} of game {match.id}"
                )
            if event := frame.game_event:
                in_play = _IN_PLAY_AFTER.get(event.game_event_type, in_play)
                if event.home_ball is not None:
                    possession = HOME if event.home_ball else AWAY
            if len(kept) == 2 and _is_held(frame, *kept):
                recording.dropped["frames that only hold the positions before them"] += 1
                continue
            if not kept or kept[-1].frameNum != frame.frameNum:
                kept.append(frame)
            stamp = recording.frame(
                frame.period, frame.periodElapsedTime, frame.frameNum, possession, in_play
            )
            _add(recording, stamp, HOME, frame.homePlayers, frame.homePlayersSmoothed)
            _add(recording, stamp, AWAY, frame.awayPlayers, frame.awayPlayersSmoothed)
            _add(recording, stamp, None, frame.balls, frame.ballsSmoothed)


def _is_held(frame: _Frame, earlier: _Frame, last: _Frame) -> bool:
    """Whether players who have just moved all stand exactly still for the next frame.

    Raw positions are measured on every other frame and copied to the next, so they would stutter.
    """
    now, before, last_seen = ((one.homePlayers, one.awayPlayers) for one in (frame, earlier, last))
    follows = (frame.period, frame.frameNum) == (last.period, last.frameNum + 1)
    return follows and now == last_seen != before


def _add(
    recording: Recording,
    stamp: int,
    team: int | None,
    raw: _Objects | UnsetType,
    smoothed: _Objects,
) -> None:
    objects = _placed(smoothed if raw is UNSET else raw)
    if not objects:
        recording.dropped["smoothed positions with no raw one"] += len(_placed(smoothed))
    for one in objects:
        estimated = raw is UNSET or one.visibility not in ("VISIBLE", None)
        if team is None:
            recording.add(stamp, BALL, one.x, one.y, estimated)
        elif one.jersey_num is None:
            recording.dropped["rows with no shirt number"] += 1
        else:
            recording.add(stamp, recording.shirt(team, one.jersey_num), one.x, one.y, estimated)


def _placed(objects: _Objects) -> list[_Object]:
    listed = [objects] if isinstance(objects, _Object) else objects or ()
    return [one for one in listed if one.x is not None]


def _enlist(recording: Recording, metadata: Path, roster: Path) -> _Match:
    from kloppy.infra.serializers.tracking.pff import position_types_mapping

    with opened(metadata) as source:
        match = (
            source.json(list[_Match])[0] if source.first_character() == "[" else source.json(_Match)
        )
    if match.stadium and match.stadium.pitches:
        recording.set_pitch(match.stadium.pitches[0].length, match.stadium.pitches[0].width)
    recording.team_names = match.home_team.name or "home", match.away_team.name or "away"
    sides = {match.home_team.id: HOME, match.away_team.id: AWAY}
    with opened(roster) as source:
        for one in source.records(_Player):
            if one.team.id not in sides:
                raise not_one_match(f"{roster.name} lists {one.team.name}, who do not play in it")
            team, number = sides[one.team.id], one.shirt_number
            position = position_code(position_types_mapping, one.position_group_type)
            player = Player(team, str(one.player.id), one.player.nickname, position, number=number)
            recording.enlist((team, number), player)
    return match
