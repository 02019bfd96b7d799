"""The last step for a vendor's sightings, whether from its files or from another library."""

import numpy as np

from jaxfoot.tracking.sightings import BALL, UNKNOWN, Sightings

EXTRAPOLATED_PLAYERS = 20
"""No broadcast camera has this many players in view in most frames."""


def clean(seen: Sightings) -> Sightings:
    """Settle what the vendor repeats, and say whether it estimates."""
    _keep_last_position(seen)
    _keep_last_labels(seen)
    if seen.filled is not None and not seen.filled.any():
        seen.filled = None
    if seen.filled is not None:
        seen.notes.append("Broadcast tracking: the vendor's estimates are kept, and marked.")
    return seen


def mark_unflagged(seen: Sightings, provider: str, library: str) -> None:
    """Take every position for an estimate, if a library has dropped the flags that tell.

    PFF's come smoothed from both libraries. SkillCorner's older files hold no estimates.
    """
    is_player = (seen.who != BALL) & np.isfinite(seen.x)
    in_view = np.bincount(seen.stamp[is_player])
    full = is_player.any() and np.median(in_view[in_view > 0]) >= EXTRAPOLATED_PLAYERS
    if provider == "pff" or (provider == "skillcorner" and full):
        seen.filled = np.ones(len(seen.who), bool)
        seen.notes.append(
            f"This {library} dataset does not say which positions the camera saw. To keep "
            f'those, read the files with jaxfoot.tracking.read_provider(files, "{provider}").'
        )


def _keep_last_position(seen: Sightings) -> None:
    """One frame may give a player twice, as when two tracks are taken for the same person."""
    cell = seen.stamp.astype(np.int64) * (len(seen.players) + 1) + seen.who
    order = np.argsort(cell, kind="stable")
    cell = cell[order]
    earlier = np.zeros(len(cell), bool)
    earlier[order[:-1][cell[1:] == cell[:-1]]] = True
    seen.drop(earlier, "rows given twice in one frame")


def _keep_last_labels(seen: Sightings) -> None:
    """PFF repeats a frame for each event in it. The last says how play goes on."""
    order = np.lexsort((seen.time, seen.period))
    repeats = (np.diff(seen.period[order]) == 0) & (np.diff(seen.time[order]) == 0)
    if not repeats.any():
        return
    instant = np.r_[0, np.cumsum(~repeats)]
    for labels in (seen.possession, seen.in_play):
        given = np.flatnonzero(labels[order] != UNKNOWN)
        last = np.full(instant[-1] + 1, -1)
        np.maximum.at(last, instant[given], given)
        labels[order] = np.r_[labels[order], UNKNOWN][last[instant]]
