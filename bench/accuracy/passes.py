"""Passes, possession and ball state from positions alone, against the labels of real matches."""

import argparse
import json
import time
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from jaxfoot import clock
from jaxfoot.errors import JaxfootError
from jaxfoot.synthetic import simulate
from jaxfoot.tracking import NOBODY, TEAMS, Match, ball_actions, read, sample_match
from jaxfoot.tracking.infer.ball_state import infer_in_play
from jaxfoot.tracking.infer.motion import motion_of
from jaxfoot.tracking.infer.possession import infer_possession
from jaxfoot.tracking.sightings import UNKNOWN

TOLERANCE_SECONDS = 2.0


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m bench passes", description=__doc__)
    parser.add_argument("--tracking", type=Path, help="a match with possession and in_play")
    parser.add_argument("--events", type=Path, help="its period, time, team, player and event")
    options = parser.parse_args(arguments)
    if bool(options.tracking) != bool(options.events):
        parser.error("give --tracking and --events together")
    if options.tracking:
        score_events(read(options.tracking), pd.read_csv(options.events, dtype={"player": str}))
    else:
        score_skillcorner()
        match = simulate(minutes=90, frame_rate=25).match
        began = time.perf_counter()
        ball_actions(match)
        print(f"ball_actions on 90 simulated minutes at 25 Hz: {time.perf_counter() - began:.2f} s")


def without_labels(match: Match) -> Match:
    """The match as it would be read from positions alone."""
    bare = replace(match, possession=np.full(len(match.time), NOBODY), in_play=match.in_play.copy())
    possession = bare.possession.copy()
    for number, frames in match.periods.items():
        motion = motion_of(bare.between(number))
        bare.in_play[frames] = infer_in_play(motion, np.full(frames.stop - frames.start, UNKNOWN))
        possession[frames] = infer_possession(motion, bare.in_play[frames])
    return replace(bare, possession=possession)


def simple_rule(match: Match) -> tuple[np.ndarray, np.ndarray]:
    """The baseline's passers and frames: each last touch before another player's, 3 m away.

    A touch is a ball within 1.3 m that is slow or changes velocity, while it is in play.
    """
    gap, nearest = nearest_player(match)
    frames, span = np.arange(len(gap)), max(round(0.2 * match.frame_rate), 1)
    before, after = (
        (match.ball[np.clip(frames + shift, 0, frames[-1])] - match.ball) * match.frame_rate / shift
        for shift in (-span, span)
    )
    played = (np.hypot(*(after - before).T) > 3) | (np.hypot(*before.T) < 4)
    touches = np.flatnonzero((gap < 1.3) & played & match.in_play)
    metres = np.hypot(*np.diff(match.ball[touches], axis=0).T)
    last = touches[:-1][(np.diff(nearest[touches]) != 0) & (metres > 3)]
    return nearest[last], last


def nearest_player(match: Match) -> tuple[np.ndarray, np.ndarray]:
    gaps = np.nan_to_num(np.linalg.norm(match.positions - match.ball[:, None], axis=-1), nan=999)
    return gaps.min(axis=1), gaps.argmin(axis=1)


def compare_passes(match: Match, truth: pd.DataFrame, title: str) -> None:
    """Pair each labelled pass with at most one found pass by the same player."""
    ours = ball_actions(match).passes
    for name, (players, frames) in {
        "jaxfoot": (ours.player, ours.start),
        "simple rule": simple_rule(match),
    }.items():
        period, start, player = (truth[key].to_numpy()[:, None] for key in truth.columns)
        close = np.abs(start - match.time[frames]) <= TOLERANCE_SECONDS
        pairs = csr_array(close & (period == match.period[frames]) & (player == players))
        hits = (maximum_bipartite_matching(pairs) >= 0).sum()
        print(
            f"{title}, {name}: {hits} of {len(truth)} passes among {len(frames)} found. "
            f"Recall {hits / len(truth):.2f}, precision {hits / len(frames):.2f}, "
            f"F1 {2 * hits / (len(truth) + len(frames)):.3f}"
        )


def compare_possession(bare: Match, team: np.ndarray, judged: np.ndarray) -> None:
    gap, nearest = nearest_player(bare)
    simple = bare.team[nearest[np.maximum.accumulate(np.arange(len(gap)) * (gap < 1.3))]]
    ours, theirs = ((guess == team)[judged].mean() for guess in (bare.possession, simple))
    print(f"Possession agrees in {ours:.1%} of frames; the last team within 1.3 m, {theirs:.1%}")


def score_events(match: Match, events: pd.DataFrame) -> None:
    index = {(TEAMS[player.team], player.id): i for i, player in enumerate(match.players)}
    passes = events[events.event == "pass"]
    who = [index.get(key, NOBODY) for key in zip(passes.team, passes.player, strict=True)]
    truth, bare = passes[["period", "time"]].assign(player=who), without_labels(match)
    compare_passes(match, truth, "With the file's ball state")
    compare_passes(bare, truth, "From positions alone")
    compare_possession(bare, match.possession, match.in_play)
    half = np.array([match.pitch.length, match.pitch.width]) / 2
    on_pitch = (np.abs(match.ball) <= half).all(axis=1)
    for name, alive in (("jaxfoot", bare.in_play), ("ball seen on the pitch", on_pitch)):
        dead, kept = (~alive)[~match.in_play].mean(), alive[match.in_play].mean()
        print(f"Ball state, {name}: finds {dead:.1%} of dead frames and keeps {kept:.1%} of play")


def score_skillcorner() -> None:
    """Against the player and the team in possession that SkillCorner's raw file names."""
    if (match := sample_match()) is None:
        raise JaxfootError("This kloppy ships no SkillCorner match. Give --tracking and --events.")
    folder = files("kloppy") / "tests" / "files"
    index = {player.id: i for i, player in enumerate(match.players)}
    people = json.loads((folder / "skillcorner_match_data.json").read_bytes())["players"]
    who = {person["trackable_object"]: index.get(str(person["id"]), NOBODY) for person in people}
    tenths = np.rint(match.time * 10).astype(int).tolist()
    frame_of = {key: i for i, key in enumerate(zip(match.period.tolist(), tenths, strict=True))}
    carrier, team = np.full((2, len(match.time)), NOBODY)
    for row in json.loads((folder / "skillcorner_structured_data.json").read_bytes()):
        if row["period"] and row["time"]:
            seconds = clock.seconds(row["time"]) - 2700 * (row["period"] - 1)
            if (frame := frame_of.get((row["period"], round(seconds * 10)))) is not None:
                label = row["possession"]
                carrier[frame] = who.get(label["trackable_object"], NOBODY)
                team[frame] = {"home team": 0, "away team": 1}.get(label["group"], NOBODY)
    named = np.flatnonzero(carrier != NOBODY)
    ours = ball_actions(match).carrier[named]
    print(
        f"Of {len(named):,} frames with a named player, the carrier is that player in "
        f"{(ours == carrier[named]).mean():.1%} and nobody in {(ours == NOBODY).mean():.1%}"
    )
    # The labels skip most first-time passes, so precision is understated for both methods.
    last = named[:-1][(np.diff(carrier[named]) != 0) & (np.abs(np.diff(match.time[named])) < 4)]
    truth = {"period": match.period[last], "time": match.time[last], "player": carrier[last]}
    compare_passes(match, pd.DataFrame(truth), "Changes of named player")
    compare_possession(without_labels(match), team, team != NOBODY)
