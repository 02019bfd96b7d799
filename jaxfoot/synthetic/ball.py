"""The ball in many passages of play at once: carried, passed, shot and intercepted."""

import numpy as np
from jaxtyping import Bool, Complex, Int

from jaxfoot.synthetic.tactics import FORWARD, KEEPER, SLOT_TEAM, STEP, inside, limit

LOSS_CHANCE = 0.2
SHOOTING_RANGE = 19.0


class Ball:
    """`holder` has the ball, or will have it when `flight` seconds have passed."""

    def __init__(
        self,
        rng: np.random.Generator,
        position: Complex[np.ndarray, " passages"],
        holder: Int[np.ndarray, " passages"],
    ) -> None:
        self.rng, self.position, self.holder = rng, position.copy(), holder
        self.landing = position.copy()
        self.possession = SLOT_TEAM[holder]
        self.flight = np.zeros(len(holder))
        self.hold = np.full(len(holder), 0.3)

    def move(
        self, feet: Complex[np.ndarray, " passages"], velocity: Complex[np.ndarray, " passages"]
    ) -> None:
        """Advance one step, given the holder's position and velocity."""
        flying = self.flight > STEP / 2
        # A share above STEP / flight makes the pass slow down as it travels.
        share = np.minimum(1.3 * STEP / np.maximum(self.flight, STEP), 1)
        touch = feet + velocity * (0.22 + 0.08 * np.sin(7 * self.hold))
        carried = limit(0.6 * (touch - self.position), 9 * STEP)
        self.position += np.where(flying, share * (self.landing - self.position), carried)
        self.landing = np.where(flying, self.landing, self.position)
        self.possession = np.where(flying, self.possession, SLOT_TEAM[self.holder])
        self.flight = np.maximum(self.flight - STEP, 0)
        self.hold -= STEP * ~flying

    def kick(
        self,
        positions: Complex[np.ndarray, "passages 22"],
        velocities: Complex[np.ndarray, "passages 22"],
        appeal: np.ndarray,
        safe: Bool[np.ndarray, " passages"],
    ) -> None:
        """Pass or shoot wherever the holder's time is up. A `safe` ball is never lost."""
        due = np.flatnonzero(self.hold <= 0)
        if not len(due):
            return
        rows, holder, ball = np.arange(len(due)), self.holder[due], self.position[due]
        at, forward = positions[due], FORWARD[holder]
        mates = SLOT_TEAM[None] == SLOT_TEAM[holder, None]
        gap = at - ball[:, None]

        marked = np.where(mates[:, None], np.inf, np.abs(at[:, :, None] - at[:, None])).min(-1)
        score = 0.035 * gap.real * forward[:, None] - np.abs(np.abs(gap) - 14) / 6
        score += 0.12 * np.minimum(marked, 10) - KEEPER[None] + appeal[due]
        score += self.rng.gumbel(size=score.shape)
        score[rows, holder] = -np.inf
        receiver = np.where(mates, score, -np.inf).argmax(1)

        shot = (np.abs(52.5 * forward - ball) < SHOOTING_RANGE) & ~safe[due]
        lost = (self.rng.random(len(due)) < LOSS_CHANCE) & ~safe[due]
        lane = np.abs(gap - 0.75 * gap[rows, receiver, None])
        receiver = np.where(lost, np.where(mates, np.inf, lane).argmin(1), receiver)
        receiver = np.where(shot, 11 * (1 - SLOT_TEAM[holder]), receiver)

        metres = np.abs(gap[rows, receiver])
        flight = 0.25 + metres / (self.rng.uniform(10, 15, len(due)) + 0.17 * metres + 8 * shot)
        flight = np.round(flight / STEP) * STEP
        lead = velocities[due, receiver] * np.minimum(0.8 * flight, 1.3)
        self.landing[due] = inside(at[rows, receiver] + lead, 1)
        self.holder[due], self.flight[due] = receiver, flight
        self.hold[due] = 0.2 + self.rng.gamma(1.6, 1.0, len(due)) + 1.5 * KEEPER[receiver]
