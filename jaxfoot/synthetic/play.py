"""Passages of play, from a restart to a stoppage.

Passages do not depend on each other, so all of a match's advance together: the loop is as long as
the longest passage, not the match, and needs nothing compiled.
"""

from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Complex, Float, Int

from jaxfoot.synthetic.ball import Ball
from jaxfoot.synthetic.planted import APPROACHING, BURSTING, Runs
from jaxfoot.synthetic.tactics import FORWARD, KEEPER, SLOT_TEAM, STEP, inside, limit, scatter

RETHINK_STEPS = 4
"""Players choose where to stand this often, which is also their reaction time."""
WANDER_METRES, WANDER_SECONDS = 4.0, 9.0


class Passages(NamedTuple):
    """Every passage, simulated for as long as the longest. Slot 22 is the ball."""

    paths: Complex[np.ndarray, "passages steps 23"]
    possession: Int[np.ndarray, "passages steps"]
    runs: Int[np.ndarray, "runs 6"]
    """As `Runs.log`."""


def play(
    rng: np.random.Generator,
    formation: Complex[np.ndarray, " 22"],
    steps: Int[np.ndarray, " passages"],
    kick_off: Bool[np.ndarray, " passages"],
) -> Passages:
    """Simulate passages of the given lengths, with the home team attacking towards +x."""
    state = _Play(rng, formation, kick_off)
    paths = np.empty((len(steps), steps.max(), 23), np.complex64)
    possession = np.empty(paths.shape[:2], np.int8)
    for step in range(steps.max()):
        paths[:, step, :22], paths[:, step, 22] = state.positions, state.ball.position
        possession[:, step] = state.ball.possession
        state.advance(step, (steps - step) * STEP)
    return Passages(paths, possession, np.array(state.runs.log, int).reshape(-1, 6))


class _Play:
    def __init__(
        self,
        rng: np.random.Generator,
        formation: Complex[np.ndarray, " 22"],
        kick_off: Bool[np.ndarray, " passages"],
    ) -> None:
        count = len(kick_off)
        self.rng, self.formation, self.rows = rng, formation, np.arange(count)
        self.wander = WANDER_METRES * scatter(rng, count, 22)
        self.eagerness = rng.uniform(0.3, 0.5, (count, 22))
        self.velocities, self.accelerations = np.zeros((2, count, 22), complex)

        team = np.where(kick_off, np.cumsum(kick_off) % 2, rng.integers(2, size=count))
        spot = inside(rng.uniform(-35, 35, count) + 30j * rng.normal(size=count), 0.5) * ~kick_off
        attacking = SLOT_TEAM[None] == team[:, None]
        self.spread = attacking.astype(float)
        self.positions = self._shape(spot)
        own = self.positions[kick_off] * FORWARD
        own_half = np.where(KEEPER, own.real, np.minimum(0.7 * own.real - 14, -2))
        self.positions[kick_off] = (own_half + 1j * own.imag) * FORWARD
        taker = np.where(attacking, np.abs(self.positions - spot[:, None]), np.inf).argmin(1)
        self.positions[self.rows, taker] = spot - 0.4 * FORWARD[taker]
        self.ball, self.runs = Ball(rng, spot, taker), Runs(rng, count)
        self._rethink()

    def advance(self, step: int, seconds_left: Float[np.ndarray, " passages"]) -> None:
        ball, runs, rows = self.ball, self.runs, self.rows
        if step % RETHINK_STEPS == 0:
            self._rethink()
        runs.advance(step, self.positions, self.velocities, ball, self.presser, seconds_left)
        wanted = self._wanted_velocities()
        # At 5 m/s this is under 2.5 m/s², so only runners and markers make intentional runs.
        power = 3.6 - 0.29 * np.minimum(np.abs(self.velocities), 6)

        on = np.flatnonzero(runs.phase >= BURSTING)
        runner, marker = runs.runner[on], runs.marker[on]
        goal_side = self.positions[on, runner] + 1.5 * FORWARD[runner]
        closing = limit(0.6 * (goal_side - self.positions[on, marker]), 2.5)
        wanted[on, marker] = limit(self.velocities[on, runner] + closing, 7.6)
        # Anyone heading over a line brakes hard.
        ahead = self.positions + 1.3 * self.velocities
        overshoot = ahead - inside(ahead, 0)
        wanted -= 2 * overshoot
        wanted[on, runner] = runs.velocity[on]
        push = (wanted - self.velocities) / 0.7
        push[on, runner] *= 1.8
        push[on, marker] *= 1.6
        power[on, runner], power[on, marker] = 4.4, 3.8
        power[overshoot != 0] = 4.4

        self.accelerations += 0.4 * (limit(push, power) - self.accelerations)
        self.velocities += STEP * self.accelerations
        self.positions += STEP * self.velocities
        ball.move(self.positions[rows, ball.holder], self.velocities[rows, ball.holder])
        ball.kick(self.positions, self.velocities, runs.appeal(), runs.phase >= BURSTING)

    def _shape(self, ball: Complex[np.ndarray, " passages"]) -> Complex[np.ndarray, "passages 22"]:
        """Where each player belongs: the block follows the ball, and is wider in attack."""
        own, spread = ball[:, None] * FORWARD, self.spread
        x = np.clip(0.66 * own.real + 7 * spread - 6, -34, 27)
        x = x + (0.76 + 0.24 * spread) * self.formation.real
        y = (0.36 - 0.14 * spread) * own.imag + (0.68 + 0.32 * spread) * self.formation.imag
        keeper = -43 + 0.17 * own.real + 0.12j * own.imag + 0.15 * self.wander
        outfield = x + 1j * y + (0.6 + 0.4 * spread) * self.wander
        return inside(np.where(KEEPER, keeper, outfield) * FORWARD, 2)

    def _rethink(self) -> None:
        ball, rows, seconds = self.ball, self.rows, RETHINK_STEPS * STEP
        fade = np.exp(-seconds / WANDER_SECONDS)
        self.wander *= fade
        self.wander += WANDER_METRES * np.sqrt(1 - fade**2) * scatter(self.rng, len(rows), 22)
        attacking = SLOT_TEAM[None] == ball.possession[:, None]
        self.spread += seconds / 2.5 * (attacking - self.spread)
        self.targets = self._shape((ball.position + ball.landing) / 2)
        # Those near the ball come closer, to offer a pass or to cover one.
        gap = ball.landing[:, None] - self.targets
        self.targets += 0.3 * gap * np.exp(-np.abs(gap) / 16) * ~KEEPER

        # Each defender leans towards the attacker nearest to the zone, but leaves a runner to
        # the marker.
        outfield = np.arange(1, 11)
        attackers = 11 * ball.possession[:, None] + outfield
        defenders = 11 * (1 - ball.possession[:, None]) + outfield
        zones, men = (
            self.targets[rows[:, None], defenders],
            self.positions[rows[:, None], attackers],
        )
        running = (attackers == self.runs.runner[:, None]) & (self.runs.phase[:, None] >= BURSTING)
        gaps = (men + 1.5 * FORWARD[attackers] + 999 * running)[:, None] - zones[:, :, None]
        lean = np.take_along_axis(gaps, np.abs(gaps).argmin(-1)[..., None], -1)[..., 0]
        self.targets[rows[:, None], defenders] += limit(0.5 * lean, 4)
        to_ball = np.abs(self.positions[rows[:, None], defenders] - ball.landing[:, None])
        self.presser = defenders[rows, to_ball.argmin(1)]

    def _wanted_velocities(self) -> Complex[np.ndarray, "passages 22"]:
        ball, runs, rows, at = self.ball, self.runs, self.rows, self.positions
        wanted = limit(self.eagerness * (self.targets - at), 4.4)
        block = ball.landing - 1.8 * FORWARD[self.presser]
        wanted[rows, self.presser] = limit(0.7 * (block - at[rows, self.presser]), 5.2)

        on = np.flatnonzero(runs.phase == APPROACHING)
        wanted[on, runs.runner[on]] = limit(inside(runs.start[on], 1) - at[on, runs.runner[on]], 4)

        feet = at[rows, ball.holder]
        away = feet - at[rows, self.presser]
        ahead = FORWARD[ball.holder] * np.where(KEEPER[ball.holder], 0.7, 2.6) - 0.03j * feet.imag
        dribble = inside(feet + ahead + 7 * away / (np.abs(away) ** 2 + 2), 2) - feet
        meet = limit((ball.landing - feet) / np.maximum(ball.flight, 0.5), 6)
        wanted[rows, ball.holder] = np.where(ball.flight > STEP / 2, meet, dribble)
        return wanted
