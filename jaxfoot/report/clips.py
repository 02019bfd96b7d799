"""Runs as a Sportscode XML timeline, which video tools turn into clips."""

import re
from collections.abc import Mapping
from itertools import cycle
from typing import Any
from xml.etree import ElementTree

import pandas as pd

from jaxfoot import clock
from jaxfoot.errors import JaxfootError
from jaxfoot.files import PathLike, claim, kinds
from jaxfoot.report.pitch import GREEN, GREY, ORANGE, PALETTE, SKY, TEAM_COLOURS, VERMILION
from jaxfoot.runs.collection import Runs
from jaxfoot.runs.names import NAMES
from jaxfoot.tracking.match import TEAMS
from jaxfoot.tracking.match_clock import KICK_OFFS
from jaxfoot.tracking.naming import listed

LABELS = {
    "player": "player_name",
    "team": "team_name",
    "position": "position",
    "name": "name",
    "type": "type",
    "side": "side",
    "period": "period",
    "run": "run",
    "outcome": "outcome",
    "shot": "shot_followed",
    "value": "value_shown",
}
"""The label groups of a clip, and the column that each comes from."""
OUTCOME_COLOURS = {
    "received": GREEN,
    "targeted": SKY,
    "targeted, not received": ORANGE,
    "not targeted": VERMILION,
}
ROW_COLOURS = (*PALETTE[:-1], "#F0E442", "#8C6BB1", "#A6761D", "#7FBC41")
"""One for each of the runs' `NAMES`, and none so dark that it would hide a row's black title."""
LATE_SECONDS = 300
"""Tracking that begins this soon after one of the `KICK_OFFS` belongs to that kick-off."""
LONGEST_SECONDS = 7 * 86_400
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_clips(
    runs: Runs,
    path: PathLike,
    before: float = 3.0,
    after: float = 2.0,
    offsets: Mapping[int, clock.Time] | None = None,
    rows: str = "name",
    *,
    overwrite: bool = False,
) -> None:
    """Write a clip for each run of one match.

    Args:
        runs: The runs.
        path: An `.xml` file.
        before: Seconds of video before each run.
        after: Seconds of video after it.
        offsets: By period, where in the video its clock reads zero; see `video_offsets`.
        rows: What the timeline's rows are: name, player, team, position, type or outcome.
        overwrite: Whether to replace a file other than a timeline that jaxfoot wrote.

    >>> found = jaxfoot.runs.detect(match, value=False).off_ball()
    >>> write_clips(found, "clips.xml", offsets={1: "0:42", 2: "1:03:10"})
    """
    output = claim(path, kinds.CLIPS, overwrite=overwrite)
    if not (0 <= before <= 3600 and 0 <= after <= 3600):
        raise JaxfootError(f"Padding must be 0 to 3600 seconds, not {before:g} and {after:g}.")
    table = _with_outcomes(runs.table)
    groups = {group: column for group, column in LABELS.items() if column in table}
    if rows not in groups:
        raise JaxfootError(f"Cannot make rows of {rows!r}. Choose from {listed(groups)}.")
    shift = table.period.map(video_offsets(runs, offsets))
    clips = table.assign(
        start=(table.start + shift - before).clip(lower=0), end=table.end + shift + after
    ).sort_values("start", kind="stable")
    if (early := clips.end <= 0).any():
        raise JaxfootError(
            f"Run {clips.run[early].iloc[0]} would end before the video starts. Check the offset "
            f"of period {clips.period[early].iloc[0]}, or leave the run out."
        )
    labels = [
        {group: str(clip[column]) for group, column in groups.items() if pd.notna(clip[column])}
        for clip in clips.to_dict("records")
    ]
    codes = [_row(rows, own, clip) for own, clip in zip(labels, clips.itertuples(), strict=True)]
    clips = clips.assign(code=[NOT_XML.sub(" ", code) for code in codes])

    file = ElementTree.Element("file")
    _add(file, "SORT_INFO", sort_type="sort order")
    instances = _add(file, "ALL_INSTANCES")
    for number, (clip, own) in enumerate(zip(clips.itertuples(), labels, strict=True), 1):
        times = {"start": round(clip.start, 2), "end": round(clip.end, 2)}
        instance = _add(instances, "instance", ID=number, **times, code=clip.code)
        for group, text in own.items():
            _add(instance, "label", group=group.capitalize(), text=text)
    listing = _add(file, "ROWS")
    for order, (code, colour) in enumerate(_row_colours(clips, rows).items(), 1):
        # Each channel has 16 bits.
        red, green, blue = (257 * channel for channel in bytes.fromhex(colour[1:]))
        _add(listing, "row", sort_order=order, code=code, R=red, G=green, B=blue)
    ElementTree.indent(file)
    with output.writing() as scratch:
        scratch.write_bytes(ElementTree.tostring(file, "utf-8", xml_declaration=True) + b"\n")


def video_offsets(runs: Runs, given: Mapping[int, clock.Time] | None = None) -> dict[int, float]:
    """The seconds to add to each period's clock to reach the video's.

    Args:
        runs: Runs of one match.
        given: Offsets by period, in seconds or like `"1:01:52.5"`. If there are none, the video
            is taken to show the periods back to back, each with its added time.
    """
    matches = runs.table["match"].unique()
    if not len(matches):
        raise JaxfootError("The selection holds no runs, so there is nothing to clip. Widen it.")
    if len(matches) > 1:
        raise JaxfootError(
            "A timeline belongs to one video, but these runs come from several matches. "
            f"Choose one with `match=`: {listed(matches)}."
        )
    periods = runs.periods[runs.periods["match"] == matches[0]]
    if not given:
        ended = periods.end.shift(fill_value=0)
        set_back = (ended - list(map(_kick_off, periods.start, ended))).clip(lower=0)
        return dict(zip(periods.period.tolist(), set_back.cumsum().tolist(), strict=True))
    if missing := sorted(set(runs.table.period) - set(given)):
        raise JaxfootError(f"Period {missing[0]} has runs but no offset. Give one for it too.")
    offsets = {period: clock.seconds(time) for period, time in given.items()}
    if not all(abs(seconds) < LONGEST_SECONDS for seconds in offsets.values()):
        raise JaxfootError("An offset is not a time in a video. Give it in seconds.")
    return offsets


def _kick_off(start: float, ended_before: float) -> float:
    """The clock's reading as a period began, which may be before its tracking does."""
    if start < ended_before / 2:
        return 0.0
    recent = (each for each in KICK_OFFS.values() if each and 0 <= start - each < LATE_SECONDS)
    return float(next(recent, start))


def outcome_words(table: pd.DataFrame) -> pd.Series:
    """Whether each run was passed to and found, in words; missing where neither is known."""
    words = table.targeted.map({True: "targeted", False: "not targeted"})
    missed = (table.targeted.eq(True) & table.received.eq(False)).fillna(False)
    found = table.received.eq(True).fillna(False)
    return words.mask(missed, "targeted, not received").mask(found, "received")


def _with_outcomes(table: pd.DataFrame) -> pd.DataFrame:
    """What came of each run, in words that a video tool can filter by."""
    if not {"targeted", "received", "shot", "value"} <= set(table):
        return table
    return table.assign(
        outcome=outcome_words(table),
        shot_followed=table.shot.map({True: "shot followed", False: "no shot"}),
        value_shown=table.value.map("{:.1%}".format, na_action="ignore"),
    )


def _row(rows: str, labels: dict[str, str], clip: Any) -> str:
    if rows == "player":
        return f"{labels['player']} ({labels['team']})"
    if rows == "type":
        return f"type {labels['type']}"
    unnamed = "off the ball" if clip.off_ball else "in possession"
    return labels.get(rows, unnamed if clip.in_possession else "out of possession")


def _row_colours(clips: pd.DataFrame, rows: str) -> dict[str, str]:
    """The rows from top to bottom. A name, outcome, type or side has one colour in every match."""
    if rows in ("player", "team"):
        sides = clips.assign(side=clips.team.map(TEAMS.index)).sort_values(["side", "code"])
        return {clip.code: TEAM_COLOURS[clip.side] for clip in sides.itertuples()}
    values = sorted(clips[LABELS[rows]].dropna().unique())
    if rows == "type":
        known = {f"type {each}": ROW_COLOURS[int(each) % len(ROW_COLOURS)] for each in values}
    elif rows == "outcome":
        known = OUTCOME_COLOURS
    else:
        known = dict(zip(NAMES if rows == "name" else map(str, values), cycle(ROW_COLOURS)))
    used = set(clips.code)
    coloured = {code: colour for code, colour in known.items() if code in used}
    return coloured | dict.fromkeys(sorted(used - set(known)), GREY)


def _add(parent: ElementTree.Element, tag: str, **children: object) -> ElementTree.Element:
    """An element, whose children each hold a text."""
    element = ElementTree.SubElement(parent, tag)
    for name, text in children.items():
        ElementTree.SubElement(element, name).text = NOT_XML.sub(" ", str(text))
    return element
