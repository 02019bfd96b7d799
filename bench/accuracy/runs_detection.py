"""How whole and how robust detected runs are: `python -m bench runs detection MATCH...`."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.ndimage import find_objects, label

from jaxfoot.runs import Runs, detect
from jaxfoot.runs.motion import motion, really_seen
from jaxfoot.runs.rules import RulesName
from jaxfoot.tracking import TEAMS, Match

EFFORT_SPEED, EFFORT_SECONDS, COVERED = 5.5, 2.0, 0.7


def clean_efforts(match: Match) -> pd.DataFrame:
    """Each spell over 5.5 m/s for 2 s with the ball in play, and no lost frame or jump.

    Speed is the plain Savitzky-Golay one over 0.5 s, not the one that whole runs are cut by.
    """
    rows = []
    for index, player in enumerate(match.players):
        track = motion(match, index, 0.5)
        fast = (track.speed > EFFORT_SPEED) & match.in_play[track.frames] & ~track.gap & ~track.jump
        for (span,) in find_objects(label(fast & really_seen(match, index, track.frames))[0]):
            frames = track.frames[span]
            if np.ptp(match.time[frames]) >= EFFORT_SECONDS - 1e-6:
                when = match.period[frames[0]], *match.time[frames[[0, -1]]]
                rows.append((TEAMS[player.team], player.id, *when))
    return pd.DataFrame(rows, columns=["team", "player", "period", "start", "end"])


def coverage(efforts: pd.DataFrame, runs: Runs) -> pd.Series:
    """The greatest share of each effort that a single run covers."""
    pairs = efforts.reset_index().merge(runs.table, on=["team", "player", "period"])
    shared = np.minimum(pairs.end_x, pairs.end_y) - np.maximum(pairs.start_x, pairs.start_y)
    best = (shared / (pairs.end_x - pairs.start_x)).groupby(pairs["index"]).max()
    return best.reindex(efforts.index).fillna(0).clip(lower=0)


def damaged(match: Match, seed: int = 0) -> dict[str, Match]:
    """The match with each of the faults that trackers have."""
    rng, shape = np.random.default_rng(seed), match.positions.shape

    def moved(offsets: np.ndarray) -> Match:
        return replace(match, positions=(match.positions + offsets).astype(np.float32))

    def leaps(every_seconds: float, least: float, most: float) -> np.ndarray:
        leap = rng.random(shape[:2]) < 1 / (every_seconds * match.frame_rate)
        turn = rng.uniform(0, 2 * np.pi, shape[:2])
        metres = leap * rng.uniform(least, most, shape[:2])
        return metres[..., None] * np.stack([np.cos(turn), np.sin(turn)], -1)

    jumps = leaps(60, 2, 6).cumsum(0)
    back = round(3 * match.frame_rate)
    jumps[back:] -= jumps[:-back].copy()
    return {
        "5% of frames lost": match.take(rng.random(shape[0]) >= 0.05),
        "5% of positions lost": moved(np.where(rng.random((*shape[:2], 1)) < 0.05, np.nan, 0)),
        "noise of 0.2 m": moved(rng.normal(0, 0.2, shape)),
        "a stray position every 10 s": moved(leaps(10, 0.5, 5)),
        "a jump there and back every 60 s": moved(jumps),
    }


def robustness(match: Match, rules: RulesName) -> pd.DataFrame:
    """A row for the match as it is, and one for each fault.

    A run is `new` if its player had, during it, no run in the undamaged match at all.
    """
    efforts, rows = clean_efforts(match), {}
    original = detect(match, rules, value=False)
    for fault, faulty in {"none": match, **damaged(match)}.items():
        runs = detect(faulty, rules, value=False)
        table = runs.table
        rows[fault] = {
            "efforts": len(efforts),
            "covered": (coverage(efforts, runs) >= COVERED).mean(),
            "runs": len(table),
            "change": len(table) / max(len(original), 1) - 1,
            "off_ball": table.off_ball.sum(),
            "new": (coverage(table[efforts.columns], original) == 0).sum(),
            "top_speed": table.peak_speed.max(),
        }
    return pd.DataFrame.from_dict(rows, orient="index")
