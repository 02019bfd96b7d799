"""When a team-mate has the ball during a run, and who, from the match's touches and passes."""

import numpy as np
from jaxtyping import Bool, Int

from jaxfoot.runs.paths import spans
from jaxfoot.tracking.infer.actions import BallActions, BallState
from jaxfoot.tracking.infer.possession import last_in_possession
from jaxfoot.tracking.match import NOBODY, Match

RELEASE_SECONDS = 0.5
"""A run that gets going this soon after a team-mate has played the ball began while he had it."""
DUEL_METRES = 3.0
"""A player this near to the ball may be dribbling or fighting for it, whoever is nearer."""


class Possession:
    """Who has the ball in each frame of a match, as a runner's question needs it."""

    def __init__(self, match: Match, actions: BallActions) -> None:
        self.match, self.carrier = match, actions.carrier
        self.owner = last_in_possession(match)
        self.has_touches = bool((actions.carrier != NOBODY).any())
        aimed = np.isin(actions.state, (BallState.HELD, BallState.PASS, BallState.SHOT))
        self.team = np.where(aimed, np.append(match.team, NOBODY)[actions.last_player], NOBODY)
        """The team that holds the ball, or whose pass or shot is on its way."""
        completed = actions.passes[actions.passes.completed]
        self.kept = actions.state == BallState.HELD
        self.kept[spans(completed.start, completed.end - completed.start)] = True

    def of_team(self, team: int, frames: Int[np.ndarray, " samples"]) -> bool:
        """Whether the team has the ball for more of these frames than the other."""
        known = np.where(self.team[frames] == NOBODY, self.owner[frames], self.team[frames])
        return bool((known == team).sum() > (known == 1 - team).sum())

    def with_team_mate(
        self, runner: int, frames: Int[np.ndarray, " samples"]
    ) -> Bool[np.ndarray, " samples"]:
        """The frames of a run's longest spell in which a team-mate has the ball or has played it.

        A spell ends when the runner or an opponent gets the ball. A pass that fails counts only
        if the run began before it was played; a player who sets off later is chasing a loose ball.
        """
        team = self.match.team[runner]
        ours = (self.team[frames] == team) & (self.carrier[frames] != runner)
        taken = (self.team[frames] != NOBODY) & ~ours
        held = ours & (self.carrier[frames] != NOBODY)
        held[0] |= ours[0] and self._just_played(runner, frames[0])
        spell, best = np.cumsum(taken), np.zeros_like(ours)
        for number in np.unique(spell[held]):
            inside = ours & (spell == number)
            inside &= self.kept[frames] | (np.cumsum(held & inside) > 0)
            if inside.sum() > best.sum() and (self.owner[frames[inside]] != 1 - team).any():
                best = inside
        return best

    def clear_of_ball(
        self, runner: int, frames: Int[np.ndarray, " samples"]
    ) -> Bool[np.ndarray, " samples"]:
        """Where the ball is in sight, and is plainly not the runner's."""
        apart = self.match.ball[frames] - self.match.positions[frames, runner]
        return np.hypot(*apart.T) > DUEL_METRES

    def carrier_for(self, runner: int, start: int, end: int) -> int:
        """The team-mate for whom a run is made, or NOBODY: who holds the ball most, and latest."""
        holders = self.carrier[self._release_window(start).start : end + 1]
        mates = np.flatnonzero(self._is_mate(holders, runner))
        return int(np.bincount(holders[mates], mates + 1).argmax()) if len(mates) else NOBODY

    def _just_played(self, runner: int, frame: int) -> bool:
        return bool(self._is_mate(self.carrier[self._release_window(frame)], runner).any())

    def _release_window(self, frame: int) -> slice:
        period = self.match.periods[int(self.match.period[frame])]
        time = self.match.time[period]
        earliest = time.searchsorted(self.match.time[frame] - RELEASE_SECONDS - 1e-6)
        return slice(period.start + earliest, frame + 1)

    def _is_mate(self, players: np.ndarray, runner: int) -> np.ndarray:
        team = self.match.team
        return (players != NOBODY) & (players != runner) & (team[players] == team[runner])
