"""The play around each run, and its forecasts, as the page's script reads them."""

import base64
import zlib
from contextlib import suppress
from typing import Any

import msgspec
import numpy as np
import pandas as pd
from jaxtyping import Bool, Float

from jaxfoot.errors import JaxfootError
from jaxfoot.forecast import Forecast, Model
from jaxfoot.models import Protocol
from jaxfoot.runs.pull import Pull, origins, runners
from jaxfoot.scenes.origins import has_history
from jaxfoot.tracking import Match
from jaxfoot.tracking.resample import sample

SECONDS_BEFORE, SECONDS_AROUND, MOST_SECONDS = 1.92, 1.44, 20
"""Shown before the forecast's origin and around the run; and from the origin on, at most."""
UNSEEN = 9999


def packed(value: Any) -> str:
    """Compressed JSON in base64, in which no user's text can close the tag that holds it."""
    return base64.b64encode(zlib.compress(msgspec.json.encode(value))).decode()


def series(metres: Float[np.ndarray, "rows steps ..."]) -> list[int]:
    """Decimetres, with steps as the last axis, each as its change from the one before."""
    flat = np.nan_to_num(np.moveaxis(metres, 1, -1).ravel() * 10, nan=UNSEEN)
    return np.diff(flat.round().astype(int), prepend=0).tolist()


def replays(
    match: Match,
    around: Match,
    table: pd.DataFrame,
    unseen: Bool[np.ndarray, " runs"],
    model: Model,
    pull: Pull | None,
) -> pd.DataFrame:
    """For each run, its packed `replay` and whether that holds a `forecast`.

    Play is that of `around`, the match's `surroundings`, turned so that the runner attacks +x.
    Only the `unseen` runs are forecast.
    """
    starts = origins(match, table)
    fair = unseen & has_history(match, starts, model.protocol)
    forecasts = []
    for task in model.tasks if fair.any() else ():
        with suppress(JaxfootError):  # Such as a task that gives the ball, where none is seen.
            forecasts.append(model.forecast_frames(match, np.unique(starts[fair]), task))
    rows = []
    cases = zip(table.itertuples(), runners(match, table), starts, fair, unseen, strict=True)
    for run, runner, origin, forecast, new in cases:
        views = _forecasts(forecasts, origin, run.direction) if forecast else {}
        if pull is not None:
            views |= _pull(pull, run.run, runner, run.direction)
        replay = _play(around, len(match.players), run, origin, model.protocol)
        replay |= {"runner": int(runner), "views": views, "trainedOn": not new}
        rows.append((packed(replay), bool(views)))
    return pd.DataFrame(rows, table.index, ["replay", "forecast"])


def _play(match: Match, players: int, run: Any, origin: int, protocol: Protocol) -> dict[str, Any]:
    """Times are in steps from the origin. `who` is numbered as in `Forecast`.

    `estimated` lists, for each path, the points at which it turns from seen to estimated or back.
    """
    start, end = (np.array([run.start, run.end]) - match.time[origin]) * protocol.rate
    before, around, most = (
        round(x * protocol.rate) for x in (SECONDS_BEFORE, SECONDS_AROUND, MOST_SECONDS)
    )
    steps = np.arange(
        min(-before, int(start) - around), max(min(int(end) + around, most), protocol.horizon) + 1
    )
    tracks, sighted = (
        sample(match, np.array([origin]), steps / protocol.rate, with_filled)[0].swapaxes(0, 1)
        for with_filled in (True, False)
    )
    tracks = tracks[: 1 + players]  # The page knows no others.
    seen = ~np.isnan(tracks[..., 0])
    who, shown = np.flatnonzero(seen.any(1)), np.flatnonzero(seen.any(0))
    return {
        "origin": float(match.time[origin]),
        "first": int(steps[shown[0]]),
        "start": float(start),
        "end": float(end),
        "who": who.tolist(),
        "keepers": (1 + np.flatnonzero(match.goalkeeper[origin, :players])).tolist(),
        "paths": series(tracks[who, shown[0] : shown[-1] + 1] * run.direction),
        "estimated": [
            np.flatnonzero(np.diff(row, prepend=False)).tolist()
            for row in (seen[who] & np.isnan(sighted[who, :, 0]))[:, shown[0] :]
        ],
    }


def _forecasts(forecasts: list[Forecast], origin: int, turn: int) -> dict[str, Any]:
    return {
        forecast.task: {
            "who": forecast.who[rows].tolist(),
            "paths": series(forecast.positions[rows] * turn),
            "radii": None if forecast.radius is None else series(forecast.radius[rows]),
        }
        for forecast in forecasts
        if (rows := forecast.origin == origin).any()
    }


def _pull(pull: Pull, run: int, runner: int, turn: int) -> dict[str, Any]:
    """The runner and the defence without the run, and the defence's forecast with it."""
    (rows,) = np.nonzero(pull.table.run.to_numpy() == run)
    if not len(rows):
        return {}
    view = {
        "who": [*pull.who[rows].tolist(), int(runner)],
        "paths": series(np.concatenate([pull.without_run[rows], pull.no_run[rows[:1]]]) * turn),
        "drawn": series(pull.with_run[rows] * turn),
        "metres": pull.table.metres.to_numpy()[rows].tolist(),
    }
    return {"pull": view}
