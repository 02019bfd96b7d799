"""Runs as a Sportscode XML timeline, which video tools turn into clips."""

import re
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

import pandas as pd

from jaxfoot import clock
from jaxfoot.errors import JaxfootError
from jaxfoot.files import PathLike, claim, kinds
from jaxfoot.runs.collection import Runs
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
KICK_OFFS = (45 * 60, 90 * 60, 105 * 60)
"""What a clock that runs on is set to as the later periods start."""
LATE_SECONDS = 300
"""Tracking that begins this soon after such a reading belongs to that kick-off."""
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
    from kloppy import domain, sportscode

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
    # With one period, kloppy adds no offsets of its own.
    video = domain.Period(1, timedelta(0), timedelta(seconds=clips.end.max()))

    def code(number: int, clip: dict[str, Any]) -> domain.Code:
        known = {group: clip[column] for group, column in groups.items() if pd.notna(clip[column])}
        labels = {group: NOT_XML.sub(" ", str(value)) for group, value in known.items()}
        return domain.Code(
            period=video,
            code_id=str(number),
            code=_row(rows, labels, clip),
            timestamp=timedelta(seconds=round(clip["start"], 2)),
            end_timestamp=timedelta(seconds=round(clip["end"], 2)),
            labels={group.capitalize(): text for group, text in labels.items()},
            ball_state=None,
            ball_owning_team=None,
            statistics=[],
        )

    codes = [code(number, clip) for number, clip in enumerate(clips.to_dict("records"), 1)]
    metadata = domain.Metadata(
        periods=[video],
        teams=[],
        coordinate_system=None,
        pitch_dimensions=None,
        orientation=domain.Orientation.NOT_SET,
        flags=domain.DatasetFlag(0),
        provider=domain.Provider.OTHER,
    )
    with output.writing() as scratch, scratch.open("wb") as file:
        sportscode.save(domain.CodeDataset(records=codes, metadata=metadata), file)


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
    return next((float(each) for each in KICK_OFFS if 0 <= start - each < LATE_SECONDS), start)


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


def _row(rows: str, labels: dict[str, str], clip: dict[str, Any]) -> str:
    if rows == "player":
        return f"{labels['player']} ({labels['team']})"
    if rows == "type":
        return f"type {labels['type']}"
    unnamed = "off the ball" if clip["off_ball"] else "in possession"
    return labels.get(rows, unnamed if clip["in_possession"] else "out of possession")
