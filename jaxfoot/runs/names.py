"""Football names for off-ball runs, from where runner, ball carrier and defensive line are.

Each name is a few conditions with soft edges, and a run gets the name that it fits best. The
edges in names.json are fitted to SkillCorner's open labels (MIT) by `python -m bench names --fit`.
"""

from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple

import msgspec
import numpy as np
from jaxtyping import Bool, Float
from scipy.special import log_expit

NAMES = (
    "cross receiver",
    "overlap",
    "underlap",
    "pulling wide",
    "in behind",
    "pulling into the half-space",
    "coming short",
    "dropping off",
    "support",
    "ahead of the ball",
)
NEED_A_CARRIER = ("overlap", "underlap")
UNSEEN_LINE_METRES = 20.0
"""How far ahead of the runner the defensive line is taken to be if no opponent is in view."""


class Situation(NamedTuple):
    """Metres from the centre spot, with the runner's team attacking +x."""

    runner: Float[np.ndarray, "runs 2 2"]
    """At the start and at the end of the run."""
    carrier: Float[np.ndarray, "runs 2 2"]
    line: Float[np.ndarray, " runs"]
    """The x of the deepest outfield opponent as the run ends."""
    pitch_length: float = 105.0
    has_carrier: Bool[np.ndarray, " runs"] | bool = True
    """False where `carrier` is only the ball."""


class Condition(msgspec.Struct, frozen=True, array_like=True):
    """One of `measures` is above or below `edge`, where the condition is half true."""

    measure: str
    side: Literal[">", "<"]
    edge: float
    softness: float

    def margin(self, measured: dict[str, np.ndarray]) -> Float[np.ndarray, " runs"]:
        """The log odds that it holds."""
        sign = 1 if self.side == ">" else -1
        return sign * (measured[self.measure] - self.edge) / self.softness


class Definition(msgspec.Struct, frozen=True):
    """A name's conditions, and the log weight that it has among the names that fit."""

    weight: float
    conditions: tuple[Condition, ...]


def name_runs(situation: Situation, definitions: dict[str, Definition] | None = None) -> np.ndarray:
    """The name that each run fits best; None where neither carrier nor ball is known."""
    measured, scores = measures(situation), []
    for name, definition in (definitions := definitions or _fitted()).items():
        score = definition.weight + sum(
            log_expit(c.margin(measured)) for c in definition.conditions
        )
        possible = situation.has_carrier if name in NEED_A_CARRIER else True
        scores.append(np.where(possible, score, -np.inf))
    known = ~np.isnan(situation.carrier).any(axis=(1, 2))
    return np.array([*definitions, None])[np.where(known, np.argmax(scores, axis=0), -1)]


def measures(situation: Situation) -> dict[str, Float[np.ndarray, " runs"]]:
    """What the conditions speak of, in metres and degrees, as the run ends unless it says not."""
    # Points are x + iy, mirrored so that y counts outwards on the side where the run ends.
    axes = np.where(situation.runner[:, 1:, 1:] < 0, (1, -1j), (1, 1j))
    start, end = (situation.runner * axes).sum(-1).T
    carrier_start, carrier = (situation.carrier * axes).sum(-1).T
    goal, move = situation.pitch_length / 2, end - start

    def degrees_from(heading: np.ndarray | float) -> np.ndarray:
        return np.abs(np.angle(move * np.conj(heading), deg=True))

    return {
        "forward": move.real,
        "outward": move.imag,
        "width_at_start": start.imag,
        "width": end.imag,
        "to_goal_line": goal - end.real,
        "beyond_defence": np.nan_to_num(end.real - situation.line, nan=-UNSEEN_LINE_METRES),
        "carrier_width": np.abs(carrier.imag),
        "carrier_to_goal_line": goal - carrier.real,
        "ahead_at_start": (start - carrier_start).real,
        "ahead": (end - carrier).real,
        "outside_carrier": (end - carrier).imag,
        "across_from_carrier": np.abs((end - carrier).imag),
        "from_carrier": np.abs(end - carrier),
        "degrees_from_forward": degrees_from(1.0),
        "degrees_from_goal": degrees_from(goal - start),
        "degrees_from_carrier": degrees_from(carrier - start),
    }


@cache
def _fitted() -> dict[str, Definition]:
    stored = files("jaxfoot.runs").joinpath("names.json").read_bytes()
    return msgspec.json.decode(stored, type=dict[str, Definition])
