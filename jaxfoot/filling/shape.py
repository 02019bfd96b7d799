"""Each player's usual place in his team's shape, given the ball and who has it."""

import numpy as np
from jaxtyping import Bool, Float, Int

from jaxfoot.filling.steps import TEAM_OF_SLOT, blurred, bridged, mean_of, regress

TEAM_PENALTY, PLAYER_PENALTY = 40.0, 300.0
"""It takes about this many seconds of evidence to believe half of an effect."""
DRIFT_SECONDS = 60.0
"""Wingers swap sides and teams change shape, so what the regression leaves is followed slowly."""
KEEPER_FOLLOWS = np.array([[0.4, 0.25]])
"""How much of his team's movement a goalkeeper makes, along and across the pitch."""


def describe_play(
    focus: Float[np.ndarray, "steps 2"], home_has_it: Float[np.ndarray, " steps"]
) -> Float[np.ndarray, "steps clues"]:
    """What a team's shape answers to, each scaled by how much it is expected to matter."""
    ball = focus / (25, 18)
    now, lately, owner = blurred(ball, 3), blurred(ball, 5), blurred(home_has_it, 3)
    x, y = now.T
    trend = 8 * np.gradient(lately, axis=0)
    return np.column_stack([now, lately, trend, 2 * owner, x * x / 2, x * y / 2, owner * x / 2])


def usual_places(
    places: Float[np.ndarray, "steps slots 2"],
    weight: Float[np.ndarray, "steps slots"],
    holder: Int[np.ndarray, "steps slots"],
    keeper: Bool[np.ndarray, " slots"],
    play: Float[np.ndarray, "steps clues"],
) -> Float[np.ndarray, "steps slots 2"]:
    """Regress the places, seen or estimated, on the play: first a team's, then each player's."""
    usual = np.zeros_like(places)
    for team in (0, 1):
        slots = np.flatnonzero(team == TEAM_OF_SLOT)
        outfield = (weight[:, slots] > 0) & ~keeper[slots]
        centre = bridged(mean_of(places[:, slots], outfield, 1))
        expected = _ridge(play, centre, outfield.any(1) * 1.0, TEAM_PENALTY)
        clues = np.column_stack([play, blurred(centre, 2) / (15, 8)])
        for slot in slots:
            follows = KEEPER_FOLLOWS if keeper[slot] else 1
            offset, counts = places[:, slot] - follows * centre, weight[:, slot]
            for player in np.unique(holder[:, slot]):
                his = holder[:, slot] == player
                usual[his, slot] = _ridge(clues[his], offset[his], counts[his], PLAYER_PENALTY)
            left = blurred((offset - usual[:, slot]) * counts[:, None], DRIFT_SECONDS)
            drift = left / (blurred(counts, DRIFT_SECONDS)[:, None] + 0.5)
            usual[:, slot] += follows * expected + drift
    return usual


def _ridge(clues: np.ndarray, values: np.ndarray, weight: np.ndarray, penalty: float) -> np.ndarray:
    """The fitted values of a weighted ridge regression with a free intercept."""
    share = weight / max(weight.sum(), 1e-9)
    clues, mean = clues - np.einsum("s,sc->c", share, clues), np.einsum("s,sv->v", share, values)
    return mean + np.einsum("sc,cv->sv", clues, regress(clues, values - mean, weight, penalty))
