"""Metrica's EPTS files: XML that describes each line's fields, and the lines."""

import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.io.vendors.parsing import number, opened
from jaxfoot.tracking.io.vendors.recording import Recording, not_one_match
from jaxfoot.tracking.match import AWAY, HOME, Pitch, Player
from jaxfoot.tracking.sightings import BALL, UNKNOWN

_PERIODS = ("first_half", "second_half", "first_extra_half", "second_extra_half")


@dataclass(frozen=True)
class _Layout:
    """What the lines of some frames hold. A substitution starts a new layout."""

    frames: range
    pattern: re.Pattern[str]
    """Has a group for each field."""
    fields: list[tuple[int, int, int]]
    """Who, and the groups of their x and y."""


def read(recording: Recording, metadata: Path, tracking: Path) -> None:
    """Record a match. A line that no layout describes is counted, as it cannot be read."""
    pitch = recording.pitch
    with opened(metadata) as source:
        root = source.xml()
        _enlist(recording, root)
        layouts, periods = _layouts(recording, root), _periods(root)
        rate = float(root.findtext(".//FrameRate", ""))
        if not (layouts and periods and rate > 0):
            raise ValueError("it lacks the frame rate, the periods or the lines' layout")
    pitch = pitch or recording.pitch or Pitch()
    any_read = False
    with opened(tracking) as source:
        for line in source.lines():
            count = int(line.partition(":")[0])
            layout = next((one for one in layouts if count in one.frames), None)
            if layout is None:
                recording.dropped["frames that the metadata does not describe"] += 1
                continue
            if not (found := layout.pattern.fullmatch(line)):
                raise ValueError(f"its fields are not those that {metadata.name} describes")
            any_read, cells = True, found.groups()
            period = next((one for one in periods if count in periods[one]), None)
            time = None if period is None else (count - periods[period].start) / rate
            stamp = recording.frame(period, time, count)
            for who, along, across in layout.fields:
                x, y = number(cells[along]), number(cells[across])
                if x is not None and y is not None:
                    recording.add(stamp, who, (x - 0.5) * pitch.length, (0.5 - y) * pitch.width)
    if not any_read:
        raise not_one_match(f"{metadata.name} describes no frame of {tracking.name}")


def _parameters(parent: Element | None) -> dict[str | None, str]:
    found = [] if parent is None else parent.iter("ProviderParameter")
    return {one.findtext("Name"): one.findtext("Value", "").strip() for one in found}


def _periods(root: Element) -> dict[int, range]:
    given = _parameters(root.find(".//GlobalConfig"))
    return {
        period: range(int(float(given[f"{name}_start"])), int(float(given[f"{name}_end"])) + 1)
        for period, name in enumerate(_PERIODS, 1)
        if given.get(f"{name}_start")
    }


def _enlist(recording: Recording, root: Element) -> None:
    if root.findtext(".//Sensor[@id='position']//Unit", "normalized").strip() != "normalized":
        raise JaxfootError(
            "Its positions are not fractions of the pitch, as Metrica's are, and EPTS does not "
            "say where their origin is. Export a table, and read that."
        )
    sizes = (root.findtext(f".//FieldSize/{size}", "") for size in ("Width", "Height"))
    recording.set_pitch(*map(number, sizes))
    names = {team.attrib["id"]: team.findtext("Name", "") for team in root.iter("Team")}
    score = root.find(".//Score")
    home, away = (
        names
        if score is None
        else (score.attrib[f"id{side}Team"] for side in ("Local", "Visiting"))
    )
    recording.team_names = names[home] or "home", names[away] or "away"
    for one in root.iter("Player"):
        team = {home: HOME, away: AWAY}.get(one.attrib["teamId"], UNKNOWN)
        position = "GK" if _parameters(one).get("position_index") == "0" else None
        id, shirt = one.attrib["id"], one.findtext("ShirtNumber")
        worn = int(shirt) if shirt else None
        name = one.findtext("Name")
        recording.enlist(id, Player(team, id, None if name == id else name, position, number=worn))


def _layouts(recording: Recording, root: Element) -> list[_Layout]:
    channels = {
        one.get("id"): (recording.known[one.attrib["playerId"]], one.get("channelId"))
        for one in root.iter("PlayerChannel")
    }
    layouts = []
    for described in root.iter("DataFormatSpecification"):
        meanings = (
            (BALL, one.get("channelId"))
            if one.tag == "BallChannelRef"
            else channels.get(one.get("playerChannelId"), (BALL, None))
            for one in described.iter()
            if len(one) == 0
        )
        group = {meaning: index for index, meaning in enumerate(meanings)}
        fields = [(who, group[who, "x"], group[who, "y"]) for who, axis in group if axis == "x"]
        frames = range(int(described.attrib["startFrame"]), int(described.attrib["endFrame"]) + 1)
        layouts.append(_Layout(frames, re.compile(_pattern(described)), fields))
    return layouts


def _pattern(register: Element) -> str:
    if len(register) == 0:
        return "([^,;:]*+)"
    separator = re.escape(register.attrib["separator"])
    return f"{separator.join(map(_pattern, register))}(?:{separator})?"
