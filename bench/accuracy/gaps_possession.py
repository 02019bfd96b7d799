"""Possession with no ball, against the match's own, and whether its stated chance is true."""

from dataclasses import replace

import numpy as np

import jaxfoot
from bench.accuracy.gaps_camera import last_minutes
from jaxfoot.tracking import HOME, NOBODY, possession_chance
from jaxfoot.tracking.infer.motion import motion_of
from jaxfoot.tracking.infer.possession import infer_possession
from jaxfoot.tracking.infer.team_shape import signs

COLUMNS = ["Stated chance", "Share of frames", "Mean stated", "Right", "The wider team is right"]
BANDS = ((0, 1), (0, 0.7), (0.7, 0.85), (0.85, 1))


def compare(match: jaxfoot.Match, last: float | None) -> list[list[object]]:
    """How often possession is right, by the chance that jaxfoot gives it."""
    bare = replace(match, ball=match.ball * np.nan, possession=match.possession * 0 + NOBODY)
    parts = [bare.between(period) for period in bare.periods]
    inferred = np.concatenate([infer_possession(motion_of(part), part.in_play) for part in parts])
    chance, motion = possession_chance(replace(bare, possession=inferred)), motion_of(bare)
    wider = (signs(motion)[motion.step_of_frame, 0] > 0) == (match.possession == HOME)
    scored = match.in_play & (match.possession != NOBODY) & last_minutes(match, last)
    columns = chance, inferred == match.possession, wider
    rows: list[list[object]] = []
    for low, high in BANDS:
        if (chosen := scored & (chance > low) & (chance <= high)).any():
            shares = (chosen.sum() / scored.sum(), *(column[chosen].mean() for column in columns))
            rows.append([f"{low:.0%} to {high:.0%}", *(f"{share:.0%}" for share in shares)])
    return rows
