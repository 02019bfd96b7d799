"""Where everyone was at each step: the shape, the smoother and the view, refined in turns."""

import numpy as np
from jaxtyping import Bool, Float, Int

from jaxfoot.filling.kalman import smooth
from jaxfoot.filling.shape import KEEPER_FOLLOWS, describe_play, usual_places
from jaxfoot.filling.steps import TEAM_OF_SLOT, Steps, blurred, bridged, mean_of, team_centre
from jaxfoot.filling.view import learn_view
from jaxfoot.tracking.match import AWAY, HOME, NOBODY

SIGHTING_METRES = 0.1
ESTIMATE_WEIGHT = 0.4
"""What an estimated position counts for in learning the shape, beside a seen one."""
VIEW_WEIGHT = 0.4
"""Being out of view at one step says much the same as at the next, so each counts for less."""
KEEPER_AGILITY = 0.6
MARGIN_METRES = 1.0
"""Nobody is put further than this outside the lines."""
USUAL_RADIUS = 2.0
"""The 90% radius over the smoother's deviation, where a match is too short to show its own."""
TRIAL_STEPS, TRIAL_GAP, TRIAL_FACTOR = 1536, 12, 1.05
"""The radius is set by hiding stretches of `TRIAL_GAP` steps from so much of the match."""


def estimate(
    steps: Steps,
    tracks: Float[np.ndarray, "frames slots 2"],
    holder: Int[np.ndarray, "steps slots"],
    keeper: Bool[np.ndarray, " slots"],
) -> tuple[Float[np.ndarray, "steps slots 2"], Float[np.ndarray, "steps slots"]]:
    """Each slot's position at each step, and the radius that holds it nine times in ten."""
    match = steps.match
    seen = np.stack([steps.at_steps(track) for track in tracks.swapaxes(0, 1)], axis=1)
    known = ~np.isnan(seen[..., 0])
    hidden = ~known & steps.tracked[:, None] & (holder != NOBODY)
    focus, owner = _focus(steps, seen), match.possession[steps.frame]
    play = describe_play(focus, (owner == HOME) * 1.0 - (owner == AWAY))
    weight, agility = known + ESTIMATE_WEIGHT * hidden, np.where(keeper, KEEPER_AGILITY, 1.0)
    observed = np.nan_to_num(seen)
    precision = np.repeat(known[..., None] / SIGHTING_METRES**2, 2, axis=-1)

    places = _with_the_team(seen, keeper)
    usual = usual_places(places, weight, holder, keeper, play)
    departure, variance = smooth(observed - usual, precision, places, agility)
    places = usual + departure
    if view := learn_view(steps, tracks, seen, focus):
        x, firmness = view.evidence(places, variance[..., 0])
        observed[hidden, 0], precision[hidden, 0] = x[hidden], VIEW_WEIGHT * firmness[hidden]
    usual = usual_places(places, weight, holder, keeper, play)
    departure, variance = smooth(observed - usual, precision, places, agility)
    scale = _radius_scale(observed - usual, precision, places, agility, known)
    limit = np.array([match.pitch.length, match.pitch.width]) / 2 + MARGIN_METRES
    # The limit gives way to a player who is seen beyond it, as when he takes a corner.
    limit = np.maximum(limit, np.abs(np.nan_to_num(seen)))
    return (usual + departure).clip(-limit, limit), scale * np.sqrt(variance.sum(-1))


def _focus(steps: Steps, seen: np.ndarray) -> Float[np.ndarray, "steps 2"]:
    """Where the play is: the ball, or where it is lost for long the middle of those in view."""
    ball = steps.at_steps(steps.match.ball * steps.turn[:, None])
    lost = (blurred(np.isnan(ball[:, 0]) * 1.0, 2) > 0.9) & np.isnan(ball[:, 0])
    return bridged(np.where(lost[:, None], mean_of(seen, ~np.isnan(seen[..., 0]), 1), ball))


def _with_the_team(seen: np.ndarray, keeper: np.ndarray) -> Float[np.ndarray, "steps slots 2"]:
    """A first guess: each player goes straight from sighting to sighting, relative to his team."""
    teams = [team_centre(seen[:, (team == TEAM_OF_SLOT) & ~keeper]) for team in (HOME, AWAY)]
    moved = np.stack(teams, axis=1)[:, TEAM_OF_SLOT] * np.where(keeper[:, None], KEEPER_FOLLOWS, 1)
    return bridged(seen - moved) + moved


def _radius_scale(
    observed: np.ndarray,
    precision: np.ndarray,
    places: np.ndarray,
    agility: np.ndarray,
    known: np.ndarray,
) -> float:
    """Hide some of what was seen, and find how many deviations hold nine in ten of the misses."""
    some = slice(TRIAL_STEPS)
    step, slot = np.indices(known[some].shape)
    withheld = ((step + 17 * slot) // TRIAL_GAP % 5 == 0) & known[some]
    told = precision[some] * ~withheld[..., None]
    departure, variance = smooth(observed[some], told, places[some], agility)
    misses = np.sqrt(((departure - observed[some]) ** 2).sum(-1) / variance.sum(-1))[withheld]
    own = TRIAL_FACTOR * np.quantile(misses, 0.9) if len(misses) else 0
    return float((own * len(misses) + USUAL_RADIUS * 100) / (len(misses) + 100))
