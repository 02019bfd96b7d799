"""Runs as a Sportscode XML timeline, which video tools turn into clips."""

import math
import re
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

import pandas as pd

from jaxfoot.errors import JaxfootError
from jaxfoot.files import PathLike, atomic, check_output
from jaxfoot.runs.collection import Runs
from jaxfoot.runs.filters import listed

LABELS = {
    "player": "player_name",
    "team": "team_name",
    "position": "position",
    "name": "name",
    "type": "type",
    "side": "side",
    "period": "period",
    "run": "run",
}
"""The label groups of a clip, and the column that each comes from."""
LONGEST_SECONDS = 7 * 86_400
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_clips(
    runs: Runs,
    path: PathLike,
    before: float = 3.0,
    after: float = 2.0,
    offsets: Mapping[int, float] | None = None,
    rows: str = "name",
) -> None:
    """Write a clip for each run of one match, padded by `before` and `after` seconds.

    Video time is the run's time plus its period's offset; see `video_offsets` for the default.
    The timeline has a row for each value of `rows`: name, player, team, position or type.
    """
    from kloppy import domain, sportscode

    check_output(path, (".xml",))
    if not (0 <= before <= 3600 and 0 <= after <= 3600):
        raise JaxfootError(f"Padding must be 0 to 3600 seconds, not {before:g} and {after:g}.")
    groups = {group: column for group, column in LABELS.items() if column in runs.table}
    if rows not in groups:
        raise JaxfootError(f"Cannot make rows of {rows!r}. Choose from {listed(groups)}.")
    shift = runs.table.period.map(video_offsets(runs, offsets))
    clips = runs.table.assign(
        start=(runs.table.start + shift - before).clip(lower=0), end=runs.table.end + shift + after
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
    with atomic(path) as scratch, scratch.open("wb") as file:
        sportscode.save(domain.CodeDataset(records=codes, metadata=metadata), file)


def video_offsets(runs: Runs, given: Mapping[int, float] | None = None) -> dict[int, float]:
    """The seconds to add to each period's clock to reach the video's.

    If none are given, the video is taken to show the periods back to back: a clock that restarts
    follows on from the end of the period before, and one that runs on is left alone.
    """
    matches = runs.table["match"].unique()
    if not len(matches):
        raise JaxfootError("The selection holds no runs, so there is nothing to clip. Widen it.")
    if len(matches) > 1:
        raise JaxfootError(
            "A timeline belongs to one video, but these runs come from several matches. "
            f"Choose one with --match: {listed(matches)}."
        )
    periods = runs.periods[runs.periods["match"] == matches[0]]
    if not given:
        ended_before = periods.end.shift(fill_value=0)
        restarts = (periods.start < ended_before / 2) * ended_before
        return dict(zip(periods.period.tolist(), restarts.cumsum().tolist(), strict=True))
    if missing := sorted(set(runs.table.period) - set(given)):
        raise JaxfootError(f"Period {missing[0]} has runs but no offset. Give one for it too.")
    if not all(math.fabs(seconds) < LONGEST_SECONDS for seconds in given.values()):
        raise JaxfootError("An offset is not a time in a video. Give it in seconds.")
    return dict(given)


def _row(rows: str, labels: dict[str, str], clip: dict[str, Any]) -> str:
    if rows == "player":
        return f"{labels['player']} ({labels['team']})"
    if rows == "type":
        return f"type {labels['type']}"
    unnamed = "off the ball" if clip["off_ball"] else "on the ball"
    return labels.get(rows, unnamed if clip["in_possession"] else "out of possession")
