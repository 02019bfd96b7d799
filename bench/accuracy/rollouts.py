"""Whether play that is rolled forward keeps the pace, the width and the passing of real play."""

import argparse
from dataclasses import replace

import numpy as np

import jaxfoot
from bench.speed.tables import table
from jaxfoot.forecast.batching import holders_in
from jaxfoot.forecast.holders import from_origin, handovers, holder_of, last_holder
from jaxfoot.models import ATTACKER, DEFENDER
from jaxfoot.scenes.origins import scoring_origins
from jaxfoot.scenes.windows import cut
from jaxfoot.tracking import ball_actions

MEASURES = "Outfield speed (m/s)", "Team width (m)", "Off the pitch (%)", "Passes a minute"


def movement(paths: np.ndarray, role: np.ndarray, match: jaxfoot.Match, rate: float) -> list[float]:
    """The first three measures, of (scenes, agents, steps, 2) with NaN for the unseen."""
    teams = [
        np.where((role == side)[..., None, None], paths, np.nan) for side in (ATTACKER, DEFENDER)
    ]
    outfield = np.fmax(*teams)
    speed = np.nanmean(np.linalg.norm(np.diff(outfield, axis=2), axis=-1)) * rate
    width = np.nanmean([np.fmax.reduce(x[..., 1], 1) - np.fmin.reduce(x[..., 1], 1) for x in teams])
    outside = (np.abs(outfield) > (match.pitch.length / 2, match.pitch.width / 2)).any(axis=-1)
    return [speed, width, 100 * outside.sum() / np.isfinite(outfield[..., 0]).sum()]


def measure(model: jaxfoot.Model, match: jaxfoot.Match, seconds: float) -> dict[str, list[float]]:
    """Twenty samples from every fifth scoring window, beside the real play in all of them."""
    protocol = model.protocol
    origins = scoring_origins(replace(match, inferred=match.inferred - {"in_play"}), protocol)
    real, starts = (cut(match, each, protocol) for each in (origins, origins[::5]))
    truth = np.where(real.seen[..., None], real.truth, np.nan)[:, :, protocol.history :]
    carrier = ball_actions(match).carrier
    changes = len(handovers(np.where(match.in_play, carrier, -1)[None])[0])
    minutes = match.in_play.sum() / match.frame_rate / 60
    rows = {"Real play": [*movement(truth, real.role, match, protocol.rate), changes / minutes]}

    scenes, steps = starts.scenes(np.zeros(starts.who.shape, bool)), round(seconds * protocol.rate)
    future = model.draw(scenes, 20, numbers=starts.origin, steps=steps)
    paths = np.where(starts.current[:, None, :, None, None], future.positions, np.nan)
    paths, role = np.concatenate(paths), starts.role.repeat(20, axis=0)
    last = last_holder(holders_in(scenes, protocol))[:, None]
    received = handovers(np.concatenate(from_origin(last, holder_of(future.has_ball))))[2]
    for name, first in (
        (f"All {seconds:g} s", 0),
        ("The last 4 s", steps - round(4 * protocol.rate)),
    ):
        minutes = len(paths) * (steps - first) / protocol.rate / 60
        passes = (received > first).sum() / minutes
        rows[name] = [*movement(paths[:, :, first:], role, match, protocol.rate), passes]
    return rows


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m bench rollouts", description=__doc__)
    parser.add_argument("match", help="a match with all 22 players in view")
    parser.add_argument("--model", help="a model folder; by default the bundled model")
    parser.add_argument("--seconds", type=float, default=20)
    options = parser.parse_args(arguments)
    jaxfoot.setup()
    rows = measure(jaxfoot.load(options.model), jaxfoot.read(options.match), options.seconds)
    print(
        table(["", *MEASURES], [[name, *(f"{x:.2f}" for x in row)] for name, row in rows.items()])
    )
