"""Finding whose track an anonymous one is, and keeping a team to eleven."""

from bisect import bisect, insort
from collections.abc import Iterator

import numpy as np
from jaxtyping import Bool, Float

from jaxfoot.filling.gaps import FASTEST_LINE
from jaxfoot.filling.lineups import Lineups, Slot
from jaxfoot.filling.shape import KEEPER_FOLLOWS
from jaxfoot.filling.steps import TEAM_SIZE, team_centre
from jaxfoot.tracking.jumps import is_jump
from jaxfoot.tracking.match import Match

ROAMING_METRES = 7.0
"""The deviation of a player from his usual place in the team, along each axis."""
MEMORY_SECONDS = 4.0
"""How long it takes him to get about that far from where he was."""
STRANGER_COST = 7.5
"""The negative log-likelihood at which a track is taken for a player not yet seen."""
REFUSAL_COST = 9.0
"""The one at which it is nobody's: a referee, an opponent, or a double of a seen player."""
KEEPER_METRES = 18.0
"""Only this near to his goal can a goalkeeper be mistaken for another player."""
MOSTLY_NAMED = 0.75
"""With fewer named sightings than this, a name that is never seen again has not left the pitch."""


def join_anonymous(lineups: Lineups) -> None:
    """Give each anonymous track, in time order, to the unseen team-mate whom it fits best."""
    for team in (0, 1):
        ours = lineups.match.team == team
        spells = sorted(_spells(lineups, ours & ~lineups.named), key=lambda spell: spell[1][0])
        if not spells:
            continue
        centre, goal = _centre(lineups, ours), ((team - 0.5) * lineups.match.pitch.length, 0)
        mostly_named = (
            lineups.seen[ours & lineups.named].sum() > MOSTLY_NAMED * lineups.seen[ours].sum()
        )
        places = [_Place(lineups, s, centre, mostly_named) for s in lineups.slots if s.team == team]
        for player, frames in spells:
            keeper = lineups.match.goalkeeper[frames, player].mean() > 0.5
            points = lineups.match.positions[frames, player] * lineups.steps.turn[frames, None]
            near_goal = np.hypot(*(points - goal).T).max() < KEEPER_METRES
            costs = [
                place.cost(frames, points)
                if keeper == place.slot.keeper or (near_goal and place.pieces)
                else np.inf
                for place in places
            ]
            if min(costs) < REFUSAL_COST:
                place = places[int(np.argmin(costs))]
                place.add(frames, points)
                place.slot.joined.append((player, frames))


class _Place:
    """A slot's sightings so far, as unbroken pieces in time order."""

    def __init__(self, lineups: Lineups, slot: Slot, centre: np.ndarray, closes: bool) -> None:
        self.slot, self.clock = slot, lineups.steps.clock
        self.centre = centre * KEEPER_FOLLOWS if slot.keeper else centre
        self.pieces: list[tuple[int, int, np.ndarray, np.ndarray]] = []
        self.total, self.count = np.zeros(2), 0
        for player, seen in slot.stints:
            for frames in np.split(seen, np.flatnonzero(np.diff(seen) > 1) + 1):
                points = lineups.match.positions[frames, player]
                self.add(frames, points * lineups.steps.turn[frames, None])
        left = closes and self.pieces and lineups.has_left(slot, self.pieces[-1][1])
        self.last_frame = self.pieces[-1][1] if left else len(centre)

    def add(self, frames: np.ndarray, points: np.ndarray) -> None:
        insort(self.pieces, (frames[0], frames[-1], points[0], points[-1]), key=_start)
        self.total += (points - self.centre[frames]).sum(0)
        self.count += len(frames)

    def cost(self, frames: np.ndarray, points: np.ndarray) -> float:
        """The negative log-likelihood that this track is his."""
        at = bisect(self.pieces, frames[0], key=_start)
        before, after = self.pieces[at - 1 : at] if at else [], self.pieces[at : at + 1]
        busy = any(piece[1] >= frames[0] for piece in before)
        busy |= any(piece[0] <= frames[-1] for piece in after)
        if busy or frames[0] > self.last_frame:
            return np.inf
        if not self.pieces:
            return STRANGER_COST
        usual = self.total / self.count
        offsets = points[[0, -1]] - self.centre[frames[[0, -1]]] - usual
        alone = [_surprise(offset, ROAMING_METRES**2) for offset in offsets]
        cost = float(np.mean(alone))
        for end, frame, point in [(0, p[1], p[3]) for p in before] + [
            (-1, p[0], p[2]) for p in after
        ]:
            seconds = abs(self.clock[frames[end]] - self.clock[frame])
            if np.hypot(*(points[end] - point)) > FASTEST_LINE * seconds:
                return np.inf
            kept = 1 / np.hypot(1, seconds / MEMORY_SECONDS)
            miss = offsets[end] - kept * (point - self.centre[frame] - usual)
            cost += _surprise(miss, ROAMING_METRES**2 * (1 - kept**2) + 0.5) - alone[end]
        return cost


def _start(piece: tuple) -> int:
    return piece[0]


def _surprise(miss: np.ndarray, variance: float) -> float:
    """The negative log of a two-dimensional Student's t, less a constant."""
    return float(5 * np.log1p(miss @ miss / (8 * variance)) + np.log(variance))


def _spells(lineups: Lineups, chosen: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """The pieces of these players' tracks that have no gap of a second, and no jump."""
    for player in np.flatnonzero(chosen & lineups.seen.any(1)):
        frames = np.flatnonzero(lineups.seen[player])
        seconds = np.diff(lineups.steps.clock[frames])
        metres = np.hypot(*np.diff(lineups.match.positions[frames, player], axis=0).T)
        for spell in np.split(frames, np.flatnonzero((seconds > 1) | is_jump(metres, seconds)) + 1):
            yield int(player), spell


def _centre(lineups: Lineups, ours: np.ndarray) -> Float[np.ndarray, "frames 2"]:
    """The middle of a team's outfield players in each frame."""
    steps, outfield = lineups.steps, ours & ~lineups.in_goal
    points = lineups.match.positions[steps.frame][:, outfield] * steps.turn[steps.frame, None, None]
    centre = team_centre(np.where(steps.tracked[:, None, None], points, np.nan))
    return np.column_stack([np.interp(steps.clock, steps.times, axis) for axis in centre.T])


def surplus(
    match: Match, estimated: Bool[np.ndarray, "frames players"]
) -> Bool[np.ndarray, "frames players"]:
    """The estimates to take back so that no team has more than eleven.

    An anonymous track is somebody's, so the first to go are the estimates nearest to one.
    """
    dropped, placed = np.zeros_like(estimated), ~np.isnan(match.positions[..., 0])
    anonymous = np.array([player.anonymous for player in match.players], bool)
    for team in (0, 1):
        ours = np.flatnonzero(match.team == team)
        excess = placed[:, ours].sum(1) - TEAM_SIZE
        for frame in np.flatnonzero((excess > 0) & estimated[:, ours].any(1)):
            guessed = ours[estimated[frame, ours]]
            seen = ours[placed[frame, ours] & ~estimated[frame, ours]]
            seen = seen[anonymous[seen]] if anonymous[seen].any() else seen
            points = match.positions[frame]
            apart = np.linalg.norm(points[guessed, None] - points[None, seen], axis=-1)
            order = np.lexsort((apart.min(1, initial=np.inf), ~anonymous[guessed]))
            dropped[frame, guessed[order[: excess[frame]]]] = True
    return dropped
