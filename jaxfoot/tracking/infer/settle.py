"""Completing a Match: whatever the file leaves out is inferred, and recorded as inferred."""

from dataclasses import replace

import numpy as np

from jaxfoot.tracking.infer.ball_state import infer_in_play
from jaxfoot.tracking.infer.cross_check import disagreements
from jaxfoot.tracking.infer.motion import motion_of
from jaxfoot.tracking.infer.possession import infer_possession
from jaxfoot.tracking.infer.sides import find_goalkeepers, infer_direction
from jaxfoot.tracking.match import AWAY, HOME, NOBODY, Match
from jaxfoot.tracking.sightings import LOOSE, UNKNOWN, Sightings


def settle_direction(match: Match, given: dict[int, int]) -> Match:
    """Infer the direction of each period that is not given."""
    direction = {
        number: given.get(number) or infer_direction(match.between(number))
        for number in match.periods
    }
    inferred = set() if set(direction) <= set(given) else {"direction"}
    return replace(match, home_direction=direction, inferred=match.inferred | inferred)


def settle_goalkeepers(match: Match) -> Match:
    """Leave each team at most one goalkeeper in each frame."""
    goalkeeper = np.concatenate(
        [
            find_goalkeepers(match.between(number), HOME, direction)
            | find_goalkeepers(match.between(number), AWAY, -direction)
            for number, direction in match.home_direction.items()
        ]
    )
    if np.array_equal(goalkeeper, match.goalkeeper) and goalkeeper.any():
        return match
    return replace(match, goalkeeper=goalkeeper, inferred=match.inferred | {"goalkeeper"})


def settle_play(match: Match, seen: Sightings) -> Match:
    """Fill and debounce possession, fill the ball state, and check what the file says of both."""
    possession, in_play = match.possession.copy(), match.in_play.copy()
    inferred, notes = set(match.inferred), list(match.notes)
    for number, frames in match.periods.items():
        motion = motion_of(match.between(number))
        in_play[frames] = infer_in_play(motion, seen.in_play[frames])
        possession[frames] = infer_possession(motion, in_play[frames])
        notes += disagreements(motion, seen.in_play[frames], in_play[frames])
    missing = {
        "possession": match.possession == NOBODY,
        "in_play": (seen.in_play == UNKNOWN) | (seen.in_play == LOOSE),
    }
    for column, frames_missing in missing.items():
        if count := int(frames_missing.sum()):
            # A file that marks any stoppage has given the ball's state, blanks or not.
            if column != "in_play" or not (seen.in_play == 0).any():
                inferred.add(column)
            if count < len(match.time):
                notes.append(f"{column} was inferred for the {count:,} frames that lack it.")
    if flicker := int(((possession != match.possession) & ~missing["possession"]).sum()):
        notes.append(f"possession was debounced, which changed {flicker:,} frames.")
    return replace(
        match,
        possession=possession,
        in_play=in_play,
        inferred=frozenset(inferred),
        notes=tuple(notes),
    )
