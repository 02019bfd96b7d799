"""Which minutes of a match are new to a model, so that a forecast there is a fair one."""

import numpy as np
from jaxtyping import Bool

from jaxfoot.forecast import Model
from jaxfoot.forecast.origins import needed_seconds
from jaxfoot.tracking import Match
from jaxfoot.tracking.io.store import fingerprint


def unseen_frames(match: Match, model: Model) -> Bool[np.ndarray, " frames"]:
    """The frames from which a forecast, its history included, touches no training minute."""
    from jaxfoot.training.data import held_out

    learned = model.training.get("matches", ())
    start, end = held_out(match)
    whole = fingerprint(match) in learned
    if not whole and fingerprint(start) not in learned:
        return np.ones(len(match.time), bool)
    if end is None or (whole and fingerprint(match) not in model.training.get("held_out", ())):
        return np.zeros(len(match.time), bool)
    return (match.period == end.period[0]) & (
        match.time >= end.time[0] + needed_seconds(model.network)
    )
