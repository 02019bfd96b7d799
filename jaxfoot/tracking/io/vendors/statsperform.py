"""Stats Perform's MA25 tracking, in metres from the top left corner."""

import io
from pathlib import Path

from jaxfoot.tracking.io.vendors.line_ups import team_names, to_player
from jaxfoot.tracking.io.vendors.parsing import opened
from jaxfoot.tracking.io.vendors.recording import OFFICIALS, TEAMLESS, Recording
from jaxfoot.tracking.match import AWAY, HOME, Pitch, Player
from jaxfoot.tracking.sightings import BALL

_SIDES = {"0": HOME, "1": AWAY, "3": HOME, "4": AWAY}
"""3 and 4 are the goalkeepers."""
_REFEREE = "2"


def read(recording: Recording, metadata: Path, tracking: Path) -> None:
    """Record a match. The files give no pitch size, so the user's or the usual one is taken."""
    _enlist(recording, metadata)
    pitch = recording.pitch or Pitch()
    left, top = -pitch.length / 2, pitch.width / 2
    with opened(tracking) as source:
        for line in source.lines():
            head, people, *rest = line.split(":")
            number, clock = head.split(";")
            milliseconds, period, status = map(int, clock.split(",")[:3])
            stamp = recording.frame(period, milliseconds / 1000, int(number), in_play=status == 0)
            for person in filter(None, people.split(";")):
                kind, id, shirt, x, y = person.split(",")[:5]
                if kind not in _SIDES:
                    recording.dropped[OFFICIALS if kind == _REFEREE else TEAMLESS] += 1
                    continue
                who = recording.known.get(key := (_SIDES[kind], id))
                if who is None:
                    who = recording.unlisted(key, Player(*key, number=int(shirt)))
                recording.add(stamp, who, left + float(x), top - float(y))
            if rest and (ball := rest[0].split(";")[0]):
                x, y, _ = ball.split(",")
                recording.add(stamp, BALL, left + float(x), top - float(y))


def _enlist(recording: Recording, path: Path) -> None:
    """kloppy knows the MA1 feed as both JSON and XML."""
    from kloppy.infra.serializers.event.statsperform.parsers import get_parser

    with opened(path) as source:
        teams = list(get_parser(io.BytesIO(source.content()), "MA1").extract_lineups())
        recording.team_names = team_names(teams)
        for player in (to_player(person) for team in teams for person in team.players):
            recording.enlist((player.team, player.id), player)
