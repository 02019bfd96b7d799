"""The real play around each run: as the page's script replays it, and as a still picture."""

import base64
import math
import zlib
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
import pandas as pd
from jaxtyping import Bool, Float, Int

from jaxfoot.filling import without_estimates
from jaxfoot.models import Protocol
from jaxfoot.report.labels import short_name
from jaxfoot.report.wording import shown
from jaxfoot.runs.pull import origins
from jaxfoot.runs.value import best_offers, passes_on_offer
from jaxfoot.runs.value_outcomes import passes_to, run_frames
from jaxfoot.tracking import Match
from jaxfoot.tracking.infer.passes import ball_actions
from jaxfoot.tracking.match_clock import MatchClock
from jaxfoot.tracking.resample import sample

SECONDS_BEFORE, SECONDS_AFTER, MOST_SECONDS = 1.92, 2.4, 30
"""Shown before the run and after it; and from the forecasts' origin on, at most."""
UNSEEN = 9999


@dataclass(frozen=True)
class Still:
    """A run at its best moment, or else at its end, with the runner attacking +x."""

    runner: int
    """An index into the match's players."""
    players: Int[np.ndarray, " shown"]
    positions: Float[np.ndarray, "shown 2"]
    estimated: Bool[np.ndarray, " shown"]
    ball: Float[np.ndarray, " 2"]
    offer: Float[np.ndarray, "2 2"] | None
    """The ends of the best pass to the runner."""


def packed(value: Any) -> str:
    """Compressed JSON in base64, in which no user's text can close the tag that holds it."""
    return base64.b64encode(zlib.compress(msgspec.json.encode(value))).decode()


def series(metres: Float[np.ndarray, "rows steps ..."]) -> list[int]:
    """Decimetres, with steps as the last axis, each as its change from the one before."""
    flat = np.nan_to_num(np.moveaxis(metres, 1, -1).ravel() * 10, nan=UNSEEN)
    return np.diff(flat.round().astype(int), prepend=0).tolist()


class Plays:
    """The play of `around`, a match's `surroundings`, at some of its runs, by their row labels.

    It is turned so that the runner attacks +x. Times are seconds from the forecasts' origin, and
    `who` is numbered as in `Forecast`.
    """

    def __init__(
        self, match: Match, around: Match, table: pd.DataFrame, protocol: Protocol
    ) -> None:
        self._match, self._protocol, self._clock = around, protocol, MatchClock.of(match)
        self._players = len(match.players)  # The page knows no others.
        runner, start, end = run_frames(match, table)
        table = table.assign(runner=runner, origin=origins(match, table), place=range(len(table)))
        self._runs: dict[Any, Any] = {run.Index: run for run in table.itertuples()}
        self._offers: dict[Any, Any] = {}
        if not len(table):
            return
        self._actions = ball_actions(without_estimates(match))
        self._to_runner = passes_to(around, self._actions.passes, runner, start, end)
        if len(valued := table[shown(100 * table.value) > 0]):
            offers = best_offers(passes_on_offer(around, valued, self._actions))
            self._offers = dict(zip(valued.index, offers.itertuples(), strict=True))

    def replay(self, row: int) -> dict[str, Any]:
        """`estimated` lists, for each path, the steps at which it turns from seen or back."""
        match, run, rate = self._match, self._runs[row], self._protocol.rate
        zero, offer = match.time[run.origin], self._offers.get(row)
        start, end = run.start - zero, run.end - zero
        last = max(min(end + SECONDS_AFTER, MOST_SECONDS), self._protocol.horizon_seconds)
        steps = np.arange(round((min(start, 0) - SECONDS_BEFORE) * rate), round(last * rate) + 1)
        tracks, sighted = (
            sample(match, np.array([run.origin]), steps / rate, filled)[0].swapaxes(0, 1)
            for filled in (True, False)
        )
        placed = ~np.isnan(tracks[: 1 + self._players, :, 0])
        who, tracked = np.flatnonzero(placed.any(1)), np.flatnonzero(placed.any(0))
        kept = slice(tracked[0], tracked[-1] + 1)
        first, last = zero + steps[kept][[0, -1]] / rate
        seconds = range(math.floor(first), math.floor(last) + 1)
        return {
            "step": 1 / rate,
            "first": float(first - zero),
            "start": float(start),
            "end": float(end),
            "breaksOff": bool(tracked[-1] < len(steps) - 1),
            "clockStart": float(seconds[0] - zero),
            "clock": [self._clock.text(run.period, second) for second in seconds],
            "runner": 1 + int(run.runner),
            "who": who.tolist(),
            "keepers": (1 + np.flatnonzero(match.goalkeeper[run.origin])).tolist(),
            "paths": series(tracks[who, kept] * run.direction),
            "estimated": [
                np.flatnonzero(np.diff(each, prepend=False)).tolist()
                for each in (placed[who] & np.isnan(sighted[who, :, 0]))[:, kept]
            ],
            "kicks": self._kicks(run, zero, first, last),
            "offer": offer
            and {"time": float(match.time[offer.frame] - zero), "ends": _ends(offer).tolist()},
        }

    def still(self, row: int) -> Still:
        """The run's most telling moment."""
        match, run, offer = self._match, self._runs[row], self._offers.get(row)
        frame = offer.frame if offer else run.end_frame
        positions = match.positions[frame, : self._players] * run.direction
        who = np.flatnonzero(~np.isnan(positions[:, 0]))
        guessed = np.zeros(len(who), bool) if match.filled is None else match.filled[frame, 1 + who]
        ball = match.ball[frame] * run.direction
        return Still(run.runner, who, positions[who], guessed, ball, offer and _ends(offer))

    def _kicks(self, run: Any, zero: float, first: float, last: float) -> list[dict[str, Any]]:
        """The passes and shots between two times. Those that `stay` are drawn from then on."""
        match, actions, found = self._match, self._actions, []
        for kicks in (actions.passes, actions.shots):
            start, end = match.time[kicks.start], match.time[kicks.end]
            during = (match.period[kicks.start] == run.period) & (end > first) & (start < last)
            for kick in np.flatnonzero(during):
                is_shot = kicks is actions.shots
                words = f"{short_name(match.players[kicks.player[kick]])} "
                words += "shoots" if is_shot else "passes"
                if not is_shot and kicks.completed[kick]:
                    words += f" to {short_name(match.players[kicks.receiver[kick]])}"
                ends = np.array([kicks.start_xy[kick], kicks.end_xy[kick]], float) * run.direction
                found.append(
                    {
                        "start": float(start[kick] - zero),
                        "end": float(end[kick] - zero),
                        "ends": ends.round(1).tolist(),
                        "words": f"{words}.",
                        "stays": is_shot or bool(self._to_runner[run.place, kick]),
                    }
                )
        return found


def _ends(offer: Any) -> Float[np.ndarray, "2 2"]:
    return np.array([[offer.ball_x, offer.ball_y], [offer.x, offer.y]], float).round(1)
