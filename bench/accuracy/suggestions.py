"""Whether suggested runs are legal, humanly possible, and still good under fresh samples.

    python -m bench suggestions MATCH... [--last MINUTES] [--moments N]

Moments are drawn at random from play that the model did not train on, with a player on the ball
beyond his own third. The runner is one of the five most advanced team-mates in view. Each kind of
run is then valued on the same 100 futures, whose noise the search never saw.
"""

import argparse
from collections.abc import Iterator

import numpy as np
import pandas as pd

import jaxfoot
from bench.accuracy.value_statistics import blocks, interval
from bench.measuring import progress
from jaxfoot.errors import JaxfootError
from jaxfoot.forecast import Model
from jaxfoot.forecast.reach import reach
from jaxfoot.report.board.answers import player_id
from jaxfoot.runs import surroundings
from jaxfoot.scenes.origins import scoring_origins
from jaxfoot.space import offside_line, take_snapshots
from jaxfoot.tactics import Moment, Run, WhatIf
from jaxfoot.tactics.running import length_of
from jaxfoot.tactics.search import is_legal
from jaxfoot.tactics.situation import Situation
from jaxfoot.tracking import NOBODY, Match
from jaxfoot.tracking.jumps import is_jump
from jaxfoot.tracking.resample import frame_at, sample

FORWARDS = 5
RANDOM_METRES, STRAIGHT_METRES = (7, 24), (14, 24)
SUGGESTED = "suggested"


def cases(match: Match, model: Model, minutes: float) -> Iterator[tuple[Moment, int]]:
    """Moments in a random order, each with its runner."""
    rng, frames = np.random.default_rng(0), scoring_origins(match, model.protocol, every=2.0)
    late = (match.period[frames] == match.period[-1]) & (
        match.time[frames] > match.time[-1] - 60 * minutes
    )
    frames = frames[late | np.isinf(minutes)]
    for frame in rng.permutation(frames[~model.learnt.touches(match, frames, model.protocol)]):
        moment = Moment(match, match.time[frame], int(match.period[frame]), model)
        situation = moment.situation
        if situation.on_ball == NOBODY or situation.place[0, 0] < -match.pitch.length / 6:
            continue
        free = situation.attacks & ~situation.estimated & ~situation.keeper
        free[situation.on_ball] = False
        if free.any():
            forwards = np.flatnonzero(free)[np.argsort(-situation.place[free, 0])][:FORWARDS]
            yield moment, int(rng.choice(forwards))


def simple_routes(situation: Situation, agent: int) -> dict[str, np.ndarray]:
    """The baselines' ends, attacking towards +x."""
    rng, start = np.random.default_rng(situation.frame), situation.place[agent]
    to_goal = np.array([situation.pitch.length / 2 - 6, 0]) - start
    angle, towards = rng.uniform(0, 2 * np.pi), to_goal / np.hypot(*to_goal)
    at_random = rng.uniform(*RANDOM_METRES) * np.array([np.cos(angle), np.sin(angle)])
    at_goal = {f"{m:g} m at goal": towards * min(m, np.hypot(*to_goal)) for m in STRAIGHT_METRES}
    return {name: start + way for name, way in ({"random": at_random} | at_goal).items()}


def judge(moment: Moment, around: Match, what_if: WhatIf, agent: int) -> dict[str, float]:
    """What a run is worth, and whether it could be made."""
    situation, path, offer = moment.situation, what_if.plan.runs[agent], what_if.offer_to(agent)
    rate = moment.model.protocol.rate
    half = np.array([situation.pitch.length, situation.pitch.width]) / 2
    velocity = np.diff(path, axis=0) * rate
    circles = [reach(step / rate, situation.velocity[agent]) for step in range(len(path))]
    # The real defenders did not see this run, so they are a check that owes nothing to the model.
    period, now = int(around.period[moment.frame]), around.time[moment.frame]
    then = frame_at(around, period, np.array([now + offer.seconds]))
    real_line = offside_line(take_snapshots(around, then, np.array([situation.team]))[0])[0]
    depth = what_if.futures.positions[:, round(offer.seconds * rate), agent, 0].mean()
    return {
        "gain": 100 * what_if.gain.mean,
        "gain if onside": 100 * what_if.gain.mean * is_legal(what_if, agent),
        "better": what_if.gain.mean > 0,
        "onside": offer.onside,
        "really onside": bool(depth <= real_line),
        "on the pitch": (np.abs(path) <= np.maximum(half, np.abs(path[0]))).all(),
        "reachable": all(
            np.hypot(*(place - path[0] - centre)) <= radius
            for place, (centre, radius) in zip(path, circles, strict=True)
        ),
        "metres": length_of(path),
        "speed": np.linalg.norm(velocity, axis=-1).max(),
        "acceleration": np.linalg.norm(np.diff(velocity, axis=0) * rate, axis=-1).max(initial=0),
    }


def check(match: Match, model: Model, minutes: float, count: int) -> pd.DataFrame:
    """A row for each moment and kind of run. With no suggestion, its row has a gain of 0."""
    around, rows = surroundings(match), []
    for number, (moment, agent) in zip(range(count), cases(match, model, minutes), strict=False):
        progress(f"{match.name}: moment {number + 1} of {count}")
        situation = moment.situation
        player = player_id(situation.players[agent - 1])
        tried = {
            name: moment.what_if(Run(player, [end * situation.turn]))
            for name, end in simple_routes(situation, agent).items()
        }
        where = {
            "block": float(blocks(match.period[moment.frame], match.time[moment.frame])),
            "unchanged": 100 * moment.what_if().threat.mean,
        }
        try:
            tried[SUGGESTED] = moment.suggest_run(player).what_if
        except JaxfootError:
            rows.append(where | {"run": SUGGESTED, "gain": 0.0})
        rows += [where | {"run": n} | judge(moment, around, w, agent) for n, w in tried.items()]
    if not rows:
        raise JaxfootError(f"{match.name} has no such moment that is new to the model.")
    return pd.DataFrame(rows)


def fastest_real(match: Match) -> tuple[float, float]:
    """The speed over half a second, and the metres in four, that one real move in 1,000 beats."""
    frames = np.arange(0, len(match.time), round(match.frame_rate))
    start, soon, later = sample(match, frames, np.array([0, 0.5, 4]))[:, :, 1:].swapaxes(0, 1)
    moves = np.linalg.norm([2 * (soon - start), later - start], axis=-1)
    moves[:, is_jump(moves[0], 1.0) | is_jump(moves[1], 4.0)] = np.nan
    return tuple(np.nanquantile(moves, 0.999, axis=(1, 2)))


def summary(rows: pd.DataFrame) -> str:
    """Gains are percentage points of threat, with 95% intervals from resampling blocks of play."""
    ours, table = rows[rows.run == SUGGESTED], {}
    for name, own in rows.groupby("run", sort=False):
        gain, lead = own.gain.to_numpy(), ours.gain.to_numpy() - own.gain.to_numpy()
        shares = own[["better", "onside", "really onside", "on the pitch", "reachable"]]
        table[name] = {
            "gain": interval(lambda some, gain=gain: gain[some].mean(), own.block),
            "suggested less this": interval(lambda some, lead=lead: lead[some].mean(), own.block),
            "gain, or 0 if offside": f"{own['gain if onside'].fillna(0).mean():.3f}",
            **shares.astype(float).mean().map("{:.0%}".format),
            **own[["metres", "speed", "acceleration"]].max().round(1).add_prefix("greatest "),
        }
    return (
        f"{len(ours)} moments, {ours.onside.isna().sum()} with no suggestion. Unchanged, threat "
        f"is {ours.unchanged.mean():.2f}%.\n{pd.DataFrame(table).to_string()}"
    )


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("python -m bench suggestions", description=__doc__)
    parser.add_argument("matches", nargs="+")
    parser.add_argument("--last", type=float, default=np.inf, metavar="MINUTES")
    parser.add_argument("--moments", type=int, default=60)
    parser.add_argument("--model")
    given = parser.parse_args(arguments)
    jaxfoot.setup()
    model = jaxfoot.load(given.model)
    for match in map(jaxfoot.read, given.matches):
        print(f"{match.name}: {summary(check(match, model, given.last, given.moments))}")
        print(
            "One real move in 1,000 beats {:.1f} m/s, or {:.0f} m in 4 s.".format(
                *fastest_real(match)
            )
        )
