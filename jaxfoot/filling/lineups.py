"""Who is on the pitch when: starters, substitutes and players who are sent off."""

from dataclasses import dataclass, field

import numpy as np
from jaxtyping import Bool, Float, Int

from jaxfoot.filling.steps import SLOTS, TEAM_SIZE, Steps
from jaxfoot.tracking.match import BREAK_SECONDS, NOBODY, Match

BROADCAST_PATIENCE = (120.0, 300.0)
"""A player has left once he is unseen for 1.5 times the longest gap, held within these seconds."""
FULL_PITCH_PATIENCE = (20.0, 20.0)
BROADCAST_SHARE = 0.9
"""Broadcast tracking places on average less than this share of the players on the pitch."""


@dataclass
class Slot:
    """One of a team's eleven places, and the sightings that belong to it."""

    team: int
    keeper: bool = False
    stints: list[tuple[int, Int[np.ndarray, " sightings"]]] = field(default_factory=list)
    """Each named player who held it, in order, with the frames in which he is seen there."""
    joined: list[tuple[int, Int[np.ndarray, " sightings"]]] = field(default_factory=list)
    """The same for the anonymous tracks that were found to be him."""


def is_broadcast(match: Match) -> bool:
    """Whether players go in and out of view, as they do when a camera follows the ball.

    >>> is_broadcast(match)
    False
    """
    placed = ~np.isnan(match.positions[:: max(1, len(match.time) // 5000), :, 0])
    named = np.array([not player.anonymous for player in match.players], bool)
    in_view = placed.sum(1)
    expected = min(SLOTS, max(in_view.max(), (placed.any(0) & named).sum()))
    # With rolling substitutes too there are more names than players, but their number is steady.
    return bool(in_view.mean() < BROADCAST_SHARE * expected and in_view.std() > 0.5)


class Lineups:
    """The 22 slots of a match, filled from the sightings of its named players."""

    def __init__(self, steps: Steps) -> None:
        self.steps, self.match = steps, steps.match
        self.seen: Bool[np.ndarray, "players frames"] = ~np.isnan(self.match.positions[..., 0].T)
        self.played = np.append(0, np.diff(steps.clock).clip(0, BREAK_SECONDS).cumsum())
        """Tracked seconds up to each frame."""
        self.broadcast = is_broadcast(self.match)
        self.in_goal = self.match.goalkeeper.sum(0) > self.seen.sum(1) / 2
        self.named = np.array([not player.anonymous for player in self.match.players], bool)
        self.named &= self.seen.any(1)
        outfield = self.seen[self.named & ~self.in_goal]
        longest = max((np.diff(self.played[row]).max(initial=0) for row in outfield), default=0)
        limits = BROADCAST_PATIENCE if self.broadcast else FULL_PITCH_PATIENCE
        self.patience = float(np.clip(1.5 * longest, *limits))
        self.slots = [slot for team in (0, 1) for slot in self._team_slots(team)]

    def has_left(self, slot: Slot, last_seen: int) -> bool:
        """Whether a slot's last player, who is never seen after this frame, has left the pitch."""
        if not slot.stints or self.played[-1] - self.played[last_seen] <= self.patience:
            return False
        # A name that never came back into view is a broken track, whose player goes on.
        returned = (np.diff(self.played[slot.stints[-1][1]]) > 1).any()
        return not self.broadcast or bool(returned and not slot.keeper)

    def holders(self, unnamed: dict[int, int]) -> Int[np.ndarray, "frames slots"]:
        """The player in each slot, or NOBODY. `unnamed` has the players of slots with no name."""
        holder = np.full((len(self.played), SLOTS), NOBODY, np.int16)
        for number, slot in enumerate(self.slots):
            if not (pieces := [frames for _, frames in slot.stints + slot.joined]):
                continue
            holder[:, number] = slot.stints[0][0] if slot.stints else unnamed[number]
            for (_, old), (player, new) in zip(slot.stints, slot.stints[1:], strict=False):
                holder[self._change(old[-1], new[0]) :, number] = player
            first, last = min(each[0] for each in pieces), max(each[-1] for each in pieces)
            if self.has_left(slot, last):
                holder[last + 1 :, number] = NOBODY
            if not self.broadcast and self.played[first] > self.patience:
                holder[:first, number] = NOBODY
        return holder

    def _change(self, last: int, first: int) -> int:
        """The frame of a substitution: the longest break, or else a stoppage, or else halfway."""
        frames = np.arange(last + 1, first + 1)
        pause = self.steps.clock[frames] - self.steps.clock[frames - 1]
        off_centre = np.abs(frames - frames.mean()) / len(frames)
        merit = np.where(pause > BREAK_SECONDS, 2 + pause, ~self.match.in_play[frames]) - off_centre
        return int(frames[merit.argmax()])

    def _team_slots(self, team: int) -> list[Slot]:
        ours = self.match.team == team
        # With eleven in view and nobody in goal, the goalkeeper has not been recognised.
        keepers = int(self.in_goal[ours].any() or self.seen[ours].sum(0).max() < TEAM_SIZE)
        slots = [Slot(team, keeper=number < keepers) for number in range(TEAM_SIZE)]
        for keeper, group in ((True, slots[:keepers]), (False, slots[keepers:])):
            players = np.flatnonzero(ours & self.named & (self.in_goal == keeper))
            if not self.broadcast:  # The game may be small-sided.
                group = group[: self.seen[players].sum(0).max()]
            stints = [(int(player), np.flatnonzero(self.seen[player])) for player in players]
            fitted = _fit(stints, len(group), self.played, self.patience)
            for player, frames in sorted(fitted, key=lambda stint: stint[1][0]):
                self._slot_for(group, player, frames).stints.append((player, frames))
        return slots

    def _slot_for(self, slots: list[Slot], player: int, frames: np.ndarray) -> Slot:
        """A starter takes an empty slot, and a substitute that of a player who has gone."""

        def place(player: int, frames: np.ndarray) -> np.ndarray:
            return (self.match.positions[frames, player] * self.steps.turn[frames, None]).mean(0)

        def unlike(slot: Slot) -> float:
            other, seen = slot.stints[-1]
            apart = np.hypot(*(place(player, frames) - place(other, seen)))
            return self.played[frames[0]] - self.played[seen[-1]] + 2 * apart

        empty = [slot for slot in slots if not slot.stints]
        free = [slot for slot in slots if slot.stints and slot.stints[-1][1][-1] < frames[0]]
        if empty:  # He may only be late to come into view, and the other early to leave it.
            late = self.played[frames[0]] > self.patience
            free = [slot for slot in free if late and self.has_left(slot, slot.stints[-1][1][-1])]
        return min(free, key=unlike) if free else empty[0]


def _fit(
    stints: list[tuple[int, np.ndarray]],
    room: int,
    played: Float[np.ndarray, " frames"],
    patience: float,
) -> list[tuple[int, np.ndarray]]:
    """Cut stints until at most `room` overlap: at a long absence, or where least is lost.

    Too many overlap when a player returns after a rest, or a tracker names the wrong man.
    """
    while stints:
        first, last = np.array([(frames[0], frames[-1]) for _, frames in stints]).T
        covers = (first <= first[:, None]) & (first[:, None] <= last)
        if not (crowded := np.flatnonzero(covers.sum(1) > room)).size:
            break
        worst = crowded[first[crowded].argmin()]
        now, present = first[worst], np.flatnonzero(covers[worst])
        cuts = {index: int(stints[index][1].searchsorted(now)) for index in present}
        absence = {
            index: np.ptp(played[stints[index][1][cut - 1 : cut + 1]])
            for index, cut in cuts.items()
            if stints[index][1][cut] > now
        }
        if absence and absence[index := max(absence, key=absence.__getitem__)] >= patience:
            player, frames = stints.pop(index)
            stints += [(player, part) for part in np.split(frames, [cuts[index]])]
            continue
        until = last[present].min()
        trims = [
            (index, kept)
            for index in present
            for frames in [stints[index][1]]
            for kept in (frames[frames < now], frames[frames > until])
        ]
        index, kept = min(trims, key=lambda trim: len(stints[trim[0]][1]) - len(trim[1]))
        player, _ = stints.pop(index)
        stints += [(player, kept)] * bool(len(kept))
    return stints
