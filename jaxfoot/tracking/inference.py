"""Completing a Match: whatever the file leaves out is inferred, and recorded as inferred."""

from dataclasses import replace

import numpy as np

from jaxfoot.tracking.conventions import Conventions
from jaxfoot.tracking.match import Match
from jaxfoot.tracking.play import settle_play
from jaxfoot.tracking.sides import find_goalkeepers, infer_direction
from jaxfoot.tracking.sightings import Sightings


def infer(match: Match, seen: Sightings, conventions: Conventions) -> Match:
    """Settle direction, goalkeepers, possession and ball state."""
    direction = {n: infer_direction(match, frames) for n, frames in match.periods.items()}
    keepers = [find_goalkeepers(match, f, direction[n]) for n, f in match.periods.items()]
    possession, in_play = settle_play(match, seen.in_play)
    return replace(
        match,
        home_direction=direction,
        goalkeeper=np.concatenate(keepers),
        possession=possession,
        in_play=in_play,
    )
