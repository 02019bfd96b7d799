"""Tables that turn the pitch whenever possession changes, so that every attack runs one way."""

from dataclasses import replace

import numpy as np
from jaxtyping import Int

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.jumps import is_jump
from jaxfoot.tracking.match import BREAK_SECONDS, NOBODY, Match

_HALF_TURN, _MIRROR = np.array([-1, -1], np.float32), np.array([-1, 1], np.float32)


def turn_back(match: Match) -> Match:
    """Give each period the orientation of its first frame, or refuse if that cannot be known."""
    for number, frames in match.periods.items():
        period = match.between(number)
        turns, mirrorings = _leaps(period)
        if _follow_possession(period, mirrorings):
            raise _refusal(period, mirrorings, "is mirrored")
        # One turn in the middle of a long period is half-time, which is refused as that.
        parts = np.diff(period.time[np.r_[0, turns, -1]])
        if not len(turns) or (len(turns) == 1 and parts.min() > 180):
            continue
        # A turn that happened during a break would go unnoticed.
        if len(period.stretches) > 1 and _follow_possession(period, turns):
            raise _refusal(period, turns, "turns round")
        sign = np.ones(len(match.time), np.float32)
        sign[frames.start + turns] = -1
        sign[frames] = np.cumprod(sign[frames])
        note = (
            f"In period {number} the pitch turned round {len(turns):,} times, as when it follows "
            "possession, and was turned back."
        )
        match = replace(
            match,
            positions=match.positions * sign[:, None, None],
            ball=match.ball * sign[:, None],
            notes=(*match.notes, note.replace(" 1 times", " once")),
        )
    return match


def _leaps(period: Match) -> list[Int[np.ndarray, " leaps"]]:
    """The frames in which the players leap to their half-turned places, and to mirrored ones."""
    seconds = np.diff(period.time)
    moved = np.abs(np.diff(period.positions[..., 0], axis=0))
    leaping = is_jump(moved, seconds[:, None].astype(np.float32)).sum(axis=1)
    frames = np.flatnonzero((leaping >= 4) & (seconds <= BREAK_SECONDS + 1e-6))
    before, after = period.positions[frames], period.positions[frames + 1]
    seen = np.isfinite(before[..., 0] + after[..., 0]).sum(axis=1)
    turned, mirrored = (
        is_jump(
            np.linalg.norm(after * flip[None, None] - before, axis=-1), seconds[frames, None]
        ).sum(axis=1)
        < np.minimum(0.15 * seen, leaping[frames] / 2)
        for flip in (_HALF_TURN, _MIRROR)
    )
    return [frames[turned] + 1, frames[mirrored & ~turned] + 1]


def _follow_possession(period: Match, leaps: Int[np.ndarray, " leaps"]) -> bool:
    """Whether leaps are the file's habit. A glitch is one leap, or two in quick succession."""
    if not len(leaps):
        return False
    times = period.time[leaps]
    known = period.possession != NOBODY
    changes = period.time[known][1:][np.diff(period.possession[known]) != 0]
    after = np.searchsorted(changes, times - 0.5)
    with_turnover = np.append(changes, np.inf)[after] <= times + 0.5
    return bool(with_turnover.mean() > 0.5 or (np.diff(times) > 2).sum() > len(leaps) / 3)


def _refusal(period: Match, leaps: Int[np.ndarray, " leaps"], what: str) -> JaxfootError:
    return JaxfootError(
        f"Its pitch {what} whenever possession changes, first at {period.time[leaps[0]]:g} s of "
        f"period {period.period[0]}. Export it as a fixed camera sees it, with each team "
        "attacking one way for a whole period."
    )
