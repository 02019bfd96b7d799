"""Planted runs in many passages of play at once, one at a time in each."""

import numpy as np
from jaxtyping import Bool, Complex, Float, Int

from jaxfoot.synthetic.ball import Ball
from jaxfoot.synthetic.tactics import FORWARD, KEEPER, RUN_TYPES, SLOT_TEAM, STEP, inside

WAITING, APPROACHING, BURSTING, RUNNING, BRAKING = range(5)
MEAN_WAIT = 0.15
"""Seconds between plans; set so that a match has about the paper's 346 runs."""
PATIENCE = 2.6
BRAKING_SECONDS = 0.8
START_SPEED = 5.0
_START, _HEADING, _BEND, _SECONDS = (np.array(part) for part in [*zip(*RUN_TYPES, strict=True)][1:])


class Runs:
    """A runner jogs to the type's start, bursts, runs and brakes; the nearest defender follows."""

    def __init__(self, rng: np.random.Generator, passages: int) -> None:
        self.rng, self.rows = rng, np.arange(passages)
        self.phase, self.type, self.runner, self.marker = np.zeros((4, passages), int)
        self.timer = rng.uniform(0.5, 3, passages)
        self.side = np.ones(passages)
        self.start, self.velocity, self.turn = np.zeros((3, passages), complex)
        self.log: list[tuple] = []
        """Passage, type, runner, marker, first step and last step of each run."""

    def advance(
        self,
        step: int,
        positions: Complex[np.ndarray, "passages 22"],
        velocities: Complex[np.ndarray, "passages 22"],
        ball: Ball,
        presser: Int[np.ndarray, " passages"],
        seconds_left: Float[np.ndarray, " passages"],
    ) -> None:
        """Move every passage's run on to its next phase where that is due."""
        self.timer -= STEP
        due, phase = self.timer <= 0, self.phase.copy()
        home, away = positions[:, 1:11].mean(1), positions[:, 12:].mean(1)
        centroid = np.where(ball.possession == 0, home, away)
        self._plan(np.flatnonzero(due & (phase == WAITING)), positions, centroid, ball)
        self.start = centroid + self._on_pitch(_START[self.type], self.runner, self.side)

        free = (SLOT_TEAM[self.runner] == ball.possession) & (ball.holder != self.runner)
        free &= (SLOT_TEAM[ball.holder] == ball.possession) & (seconds_left > 5.5)
        approaching = (phase == APPROACHING) & free & ~due
        arrived = np.abs(positions[self.rows, self.runner] - self.start) < 2.8
        self._launch(np.flatnonzero(approaching & arrived), positions, presser)
        self._rest(((phase == APPROACHING) & ~approaching) | ((phase == BRAKING) & due))

        # Speed along the run, or a jog the other way would count as its start.
        along = (velocities[self.rows, self.runner] * self.velocity.conj()).real
        fast = along >= START_SPEED * np.abs(self.velocity)
        for row in np.flatnonzero((phase == BURSTING) & fast):
            seconds = _SECONDS[self.type[row]] * self.rng.uniform(0.93, 1.07)
            self.phase[row], self.timer[row] = RUNNING, seconds
            last = step + int(np.ceil(seconds / STEP))
            self.log.append((row, self.type[row], self.runner[row], self.marker[row], step, last))
        self.velocity *= np.where(phase == RUNNING, self.turn, 1)
        over = (phase == RUNNING) & due
        self.phase[over], self.timer[over] = BRAKING, BRAKING_SECONDS
        self.velocity[over] *= 0.35

    def appeal(self) -> Float[np.ndarray, "passages 22"]:
        """Added to each player's score as a receiver: a runner is found only as the run ends."""
        appeal = np.zeros((len(self.rows), 22))
        ending = (self.phase == BRAKING) | ((self.phase == RUNNING) & (self.timer < 0.6))
        appeal[self.rows, self.runner] = np.where(ending, 2, -99 * (self.phase != WAITING))
        return appeal

    @staticmethod
    def _on_pitch(left: np.ndarray, runner: np.ndarray, side: np.ndarray) -> np.ndarray:
        return FORWARD[runner] * (left.real + 1j * side * left.imag)

    def _plan(
        self, rows: np.ndarray, positions: np.ndarray, centroid: np.ndarray, ball: Ball
    ) -> None:
        if not len(rows):
            return
        team = ball.possession[rows]
        kind = self.rng.integers(len(RUN_TYPES), size=len(rows))
        side = self.rng.choice((-1.0, 1.0), len(rows))
        start = centroid[rows] + self._on_pitch(_START[kind], 11 * team, side)
        able = (SLOT_TEAM[None] == team[:, None]) & ~KEEPER[None]
        self.runner[rows] = _nearest(positions[rows], start, able)
        self.type[rows], self.side[rows] = kind, side
        fits = self._fits(start, kind, 11 * team, side)
        self.phase[rows], self.timer[rows] = np.where(fits, APPROACHING, WAITING), PATIENCE * fits

    def _fits(
        self, at: np.ndarray, kind: np.ndarray, runner: np.ndarray, side: np.ndarray
    ) -> Bool[np.ndarray, " rows"]:
        """Whether a run from here, braking included, stays on the pitch."""
        course = self._on_pitch(np.exp(1j * np.radians(_HEADING[kind])), runner, side)
        end = at + course * 7.5 * (_SECONDS[kind] + 1.7)
        # Near the middle, a run could start on one wing of the team and the other of the pitch.
        return (inside(end, 0) == end) & (at.imag * FORWARD[runner] * side > 4)

    def _launch(self, rows: np.ndarray, positions: np.ndarray, presser: np.ndarray) -> None:
        if not len(rows):
            return
        kind, runner, side = self.type[rows], self.runner[rows], self.side[rows]
        at = positions[rows, runner]
        heading = np.radians(_HEADING[kind] + self.rng.normal(0, 4, len(rows)))
        velocity = self._on_pitch(np.exp(1j * heading), runner, side)
        velocity *= self.rng.uniform(7.2, 7.9, len(rows))
        go = self._fits(at, kind, runner, side)

        able = (SLOT_TEAM[None] != SLOT_TEAM[runner, None]) & ~KEEPER[None]
        able[np.arange(len(rows)), presser[rows]] = False
        self.marker[rows] = _nearest(positions[rows], at, able)
        self.velocity[rows] = velocity
        self.turn[rows] = np.exp(1j * np.radians(_BEND[kind]) * side * STEP)
        self.phase[rows], self.timer[rows] = np.where(go, BURSTING, WAITING), 0

    def _rest(self, done: Bool[np.ndarray, " passages"]) -> None:
        self.phase[done] = WAITING
        self.timer[done] = self.rng.exponential(MEAN_WAIT, done.sum())


def _nearest(
    positions: Complex[np.ndarray, "rows 22"],
    point: Complex[np.ndarray, " rows"],
    able: Bool[np.ndarray, "rows 22"],
) -> Int[np.ndarray, " rows"]:
    return np.where(able, np.abs(positions - point[:, None]), np.inf).argmin(1)
