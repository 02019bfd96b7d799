"""Sportec's (DFL) positions, which list each object's frames in turn."""

from pathlib import Path
from xml.parsers import expat

from jaxfoot.tracking.io.vendors.line_ups import position_code
from jaxfoot.tracking.io.vendors.parsing import number, opened
from jaxfoot.tracking.io.vendors.recording import OFFICIALS, Recording, not_one_match
from jaxfoot.tracking.match import AWAY, HOME, Player
from jaxfoot.tracking.sightings import BALL, UNKNOWN

FRAME_RATE = 25
FIRST_FRAME = {1: 10_000, 2: 100_000, 3: 200_000, 4: 250_000}
"""The number of each period's first frame, which is the same in every match."""
_PERIODS = {"firstHalf": 1, "secondHalf": 2, "firstHalfExtra": 3, "secondHalfExtra": 4}
_OWNERS: dict[str | None, int] = {"1": HOME, "2": AWAY}
_STATES: dict[str | None, int] = {"1": 1, "0": 0}


def read(recording: Recording, metadata: Path, tracking: Path) -> None:
    """Record a match, streaming the XML: a whole match's runs to hundreds of megabytes."""
    parser = expat.ParserCreate()
    parser.StartElementHandler = _Positions(recording, metadata).start
    with opened(tracking) as source:
        parser.ParseFile(source.bytes)


class _Positions:
    """The match information, and whose frames are being read."""

    def __init__(self, recording: Recording, metadata: Path) -> None:
        from kloppy.infra.serializers.event.sportec.deserializer import position_types_mapping

        self.recording = recording
        self.stamps: dict[tuple[int | None, str], int] = {}
        self.period: int | None = None
        self.who: int | None = None
        with opened(metadata) as source:
            root = source.xml()
            facts = {
                key: value
                for tag in ("General", "Environment")
                for element in root.iter(tag)
                for key, value in element.items()
            }
            self.match = facts.get("MatchId")
            recording.set_pitch(number(facts.get("PitchX", "")), number(facts.get("PitchY", "")))
            roles = {team.get("Role"): team for team in root.iter("Team")}
            home, away = roles["home"], roles["guest"]
            recording.team_names = home.get("TeamName", "home"), away.get("TeamName", "away")
            self.sides = {home.attrib["TeamId"]: HOME, away.attrib["TeamId"]: AWAY}
            self.officials = {one.get("PersonId") for one in root.iter("Referee")}
            for side, team in enumerate((home, away)):
                for one in team.iter("Player"):
                    id, shirt = one.attrib["PersonId"], one.get("ShirtNumber")
                    position = position_code(position_types_mapping, one.get("PlayingPosition"))
                    name, worn = one.get("Shortname"), int(shirt) if shirt else None
                    recording.enlist(id, Player(side, id, name, position, number=worn))

    def start(self, tag: str, given: dict[str, str]) -> None:
        """Take in one XML element."""
        if tag == "Frame":
            self._add(given)
        elif tag == "FrameSet":
            if self.match and given.get("MatchId", self.match) != self.match:
                raise not_one_match(f"they are of {self.match} and {given['MatchId']}")
            self.period, self.who = _PERIODS.get(given["GameSection"]), self._identify(given)

    def _identify(self, given: dict[str, str]) -> int | None:
        team, id = given["TeamId"], given["PersonId"]
        if team.lower() == "ball":
            return BALL
        if team.lower() == "referee" or id in self.officials:
            return None
        if id in self.recording.known:
            return self.recording.known[id]
        return self.recording.unlisted(id, Player(self.sides.get(team, UNKNOWN), id))

    def _add(self, given: dict[str, str]) -> None:
        recording, period = self.recording, self.period
        if self.who is None:
            recording.dropped[OFFICIALS] += 1
            return
        stamp = self.stamps.get((period, given["N"]))
        if stamp is None:
            count = int(given["N"])
            time = None if period is None else (count - FIRST_FRAME[period]) / FRAME_RATE
            stamp = self.stamps[period, given["N"]] = recording.frame(period, time, count)
        if self.who == BALL:
            owner = _OWNERS.get(given.get("BallPossession"), UNKNOWN)
            recording.label(stamp, owner, _STATES.get(given.get("BallStatus"), UNKNOWN))
        recording.add(stamp, self.who, number(given.get("X", "")), number(given.get("Y", "")))
