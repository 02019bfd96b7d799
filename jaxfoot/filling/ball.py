"""The ball through a gap, as the mean of all the chains of carries and passes that fit it.

A gap is cut into steps. A chain rolls from the last sighting to a player, goes on by carries and
passes, and rolls from a player to the next sighting. The forward-backward algorithm weighs them.
Points are the complex numbers x + iy.
"""

import numpy as np
from jaxtyping import Complex, Float, Int

from jaxfoot.filling.gaps import Gaps, Guide, follow, interpolate
from jaxfoot.filling.steps import nearest
from jaxfoot.tracking.match import Match

STEPS = 14
CANDIDATES = 10
"""Only so many players, the nearest to the first guess, can have had the ball."""
HOLD_SECONDS = 2.5
"""How long a player usually keeps the ball."""
PASS_SPEED, PASS_SPEED_PER_METRE, PASS_SPEED_SPREAD = 6.0, 0.5, 0.25
PASS_METRES = 15.0
TURNOVER = 0.1
"""How likely an opponent is to have it next, beside a team-mate."""
ROLL_SECONDS = 3.0
"""The time over which a rolling ball slows, and in which somebody usually reaches it."""
FEET_METRES, AIM = 0.25, 0.13
"""A rolling ball comes this near to its player, and this share of the way that it has rolled."""
UNTOUCHED, UNEXPLAINED = 1e-2, 1e-7
"""The weights left to the first guess: that nobody touched it, and that no chain fits."""
TRUST = 0.85
"""How far the first guess is drawn towards the mean of the chains."""
_GAPS_AT_ONCE = 64
_STEP = np.arange(STEPS + 1, dtype=np.float32)


def ball_paths(
    gaps: Gaps, match: Match, clock: Float[np.ndarray, " frames"], guide: Guide
) -> Float[np.ndarray, "points 2"]:
    """The ball in each missing frame: the guide's path, drawn towards the players who had it."""
    (gap, missing), span, guess = gaps.frames(), gaps.seconds(clock), match.ball.copy()
    guess[missing] = follow(gaps, match.ball[:, None], clock, guide)
    if not match.players:
        return guess[missing]
    seconds = span[:, None] * _STEP / STEPS
    frames = nearest(clock, clock[gaps.before, None] + seconds)
    rough = _complex(guess[frames])
    parts = (slice(first, first + _GAPS_AT_ONCE) for first in range(0, len(span), _GAPS_AT_ONCE))
    mean = np.concatenate([_mean_chain(match, clock, frames[at], rough[at]) for at in parts])
    # In a gap under a second, and beside a sighting, the ball's own momentum says more.
    edge = np.minimum(seconds, seconds[:, ::-1])
    shift = (mean - rough) * TRUST / (1 + span[:, None] ** -4) * -np.expm1(-((edge / 0.3) ** 2))
    step = (clock[missing] - clock[gaps.before[gap]]) / span[gap] * STEPS
    return guess[missing] + interpolate(np.stack([shift.real, shift.imag], axis=-1), gap, step)


def ball_radii(gaps: Gaps, clock: Float[np.ndarray, " frames"]) -> Float[np.ndarray, " points"]:
    """The radius that holds the ball nine times in ten, from the time to each sighting."""
    return 0.3 + 7.5 * (1 / gaps.from_sightings(clock)).sum(0) ** -1.5


def _mean_chain(
    match: Match,
    clock: Float[np.ndarray, " frames"],
    frames: Int[np.ndarray, "gaps steps"],
    rough: Complex[np.ndarray, "gaps steps"],
) -> Complex[np.ndarray, "gaps steps"]:
    everyone = _complex(match.positions[frames])
    off = np.nan_to_num(np.abs(everyone - rough[..., None]), nan=np.inf, posinf=np.inf)
    chosen = off.min(1).argsort(1)[:, :CANDIDATES]
    feet, off = (np.take_along_axis(x, chosen[:, None], 2) for x in (np.nan_to_num(everyone), off))
    span = np.ptp(clock[frames], axis=1).astype(np.float32)[:, None, None]
    step = span / STEPS
    # A player far from the first guess is unlikely to have the ball, and an unseen one cannot.
    likely = np.exp(-step * np.minimum(off / (1.5 + 0.8 * span), 8) ** 2 / 2) * np.isfinite(off)
    links = _links(feet, match.team[chosen], step) * likely[:, None, None]

    start, end, seconds = rough[:, :1, None], rough[:, -1:, None], step * _STEP[:, None]
    leaving, arriving = (
        _velocity(match, clock, frames[:, k], way) for k, way in ((0, -1), (-1, 1))
    )
    rolled = leaving * ROLL_SECONDS * -np.expm1(-seconds / ROLL_SECONDS)
    to_come = arriving * ROLL_SECONDS * np.expm1(seconds[:, ::-1] / ROLL_SECONDS)
    waiting = step * np.exp(-seconds / ROLL_SECONDS)
    opening = _fit(feet - start, rolled) * waiting * likely
    closing = _fit(end - feet, to_come) * waiting[:, ::-1]
    untouched = _fit(end - start, rolled[:, -1:]) * _fit(end - start, to_come[:, :1])
    guessed = UNTOUCHED * untouched[:, 0] + UNEXPLAINED

    reach, finish = opening.copy(), closing.copy()
    for k in range(STEPS):
        reach += np.einsum("gi,gilj->glj", reach[:, k], links[:, k])
        finish[:, STEPS - 1 - k] += np.einsum("gilj,glj->gi", links[:, STEPS - 1 - k], finish)
    # The weighted sums of where the ball leaves at step k and is received at step l.
    chance, first, last = (
        links * reach[..., None, None] * finish[:, None, None],
        opening * finish,
        closing * reach,
    )
    left = np.einsum("gkil,gki->gkl", chance.sum(4), feet)
    received = np.einsum("gklj,glj->gkl", chance.sum(2), feet)
    left[:, 0] += first.sum(2) * start[:, 0]
    received[:, 0] += (first * feet).sum(2)
    left[:, :, -1] += (last * feet).sum(2)
    received[:, :, -1] += last.sum(2) * end[:, 0]
    return (_along(left, received) + guessed * rough) / (first.sum((1, 2))[:, None] + guessed)


def _links(
    feet: Complex[np.ndarray, "gaps steps players"],
    team: Int[np.ndarray, "gaps players"],
    step: Float[np.ndarray, "gaps 1 1"],
) -> Float[np.ndarray, "gaps steps players steps players"]:
    """The chance that one player, with the ball at one step, is followed by another at a later."""
    metres, who = np.abs(feet[..., None, None] - feet[:, None, None]), np.arange(team.shape[1])
    apart, tick = (_STEP - _STEP[:, None])[:, None, :, None], step[..., None, None]
    usual = (metres + 1) / (PASS_SPEED + PASS_SPEED_PER_METRE * metres)
    slowness = np.log(np.maximum(apart, 1) * tick / usual) / PASS_SPEED_SPREAD
    mates = np.where(team[:, :, None] == team[:, None], np.float32(1), np.float32(TURNOVER))
    links = np.exp(-(slowness**2) / 2 - metres / PASS_METRES)
    links *= (mates * (who[:, None] != who))[:, None, :, None]
    links *= (apart > 0) / np.maximum(apart, 1) * tick / (4 * PASS_SPEED_SPREAD * HOLD_SECONDS)
    for k in range(STEPS):
        links[:, k, who, k + 1, who] = np.exp(-step[:, 0] / HOLD_SECONDS)
    return links


def _along(left: np.ndarray, received: np.ndarray) -> Complex[np.ndarray, "gaps steps"]:
    """At each step, the sum over the journeys that are under way of how far each has got."""
    start, end, now = np.ix_(_STEP, _STEP, _STEP)
    done, under_way = (now - start) / np.maximum(end - start, 1), (start < now) & (now <= end)
    done += 0.3 * done * (1 - done)  # A pass slows down.
    return np.tensordot(left, under_way * (1 - done), 2) + np.tensordot(
        received, under_way * done, 2
    )


def _fit(move: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """How well a move agrees with that of a rolling ball, as the density of a Student's t."""
    metres = FEET_METRES + AIM * np.abs(expected)
    return (1 + (np.abs(move - expected) / metres) ** 2 / 6) ** -4 / metres**2


def _velocity(match: Match, clock: np.ndarray, frames: np.ndarray, outwards: int) -> np.ndarray:
    outer = frames + outwards * max(1, round(0.05 * match.frame_rate))
    seconds = clock[frames] - clock.take(outer, mode="clip")
    move = _complex(match.ball[frames] - match.ball.take(outer, axis=0, mode="clip"))
    return np.nan_to_num(move / np.where(seconds, seconds, np.inf).astype(np.float32))[
        :, None, None
    ]


def _complex(points: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(points, np.float32).view(np.complex64)[..., 0]
