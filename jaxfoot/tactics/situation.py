"""All that is known at one frame, and futures from it. Nothing later is ever read.

Places are turned so that the attack plays towards +x. Agents are the ball and then `players`.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from jaxfoot.errors import JaxfootError
from jaxfoot.filling import is_broadcast, whole_pitch, without_estimates
from jaxfoot.filling.shape import KEEPER_FOLLOWS
from jaxfoot.forecast import Model
from jaxfoot.forecast.batching import holders_in
from jaxfoot.forecast.holders import from_origin, holder_of, last_holder
from jaxfoot.models.protocol import Protocol
from jaxfoot.models.scene import Scene
from jaxfoot.scenes.windows import Windows, attacking_team, cut, roles_and_turn
from jaxfoot.tactics.running import Path
from jaxfoot.tracking.match import NOBODY, Match
from jaxfoot.tracking.naming import find_player

MEMORY_SECONDS = 180
"""The tracked play from which the players out of view are estimated."""
ON_BALL_METRES = 3.0
_VELOCITY_FRAMES = 3


class Futures(NamedTuple):
    """Step 0 is the moment itself."""

    positions: Float[np.ndarray, "samples steps agents 2"]
    holder: Int[np.ndarray, "samples steps"]
    """The agent on the ball, or NOBODY. In step 0, the last who was."""


class Situation:
    """The agents at a frame of a match, and the scene that a model is shown of them.

    `team` is the attack whose threat counts, by default the one in possession. No sample
    depends on it.
    """

    def __init__(self, match: Match, frame: int, model: Model, team: int | None = None) -> None:
        self.model, self.frame, self.pitch = model, frame, match.pitch
        past, windows, holders = _read_the_past(match, frame, model.protocol)
        self._whole = whole = whole_pitch(past, join=False) if is_broadcast(past) else past
        self._scene = windows.scenes(np.zeros_like(windows.current))
        now = np.array([len(past.time) - 1])
        self.team = int(attacking_team(past, now)[0]) if team is None else team
        self.turn = float(match.attack_direction(self.team, frame))
        self._scene_turn = self.turn * float(windows.turn[0])

        place, velocity = whole.objects(now)[0] * self.turn, np.zeros((1 + len(whole.players), 2))
        in_view = np.zeros(len(place), bool)
        row, sampled = np.full(len(place), NOBODY), np.zeros(len(place), bool)
        for index in np.flatnonzero(self._scene.known[0].any(1)):
            who = windows.who[0, index]
            row[who], in_view[who] = index, windows.seen[0, index, windows.history - 1]
            # An anonymous track that has just ended is somebody who has an estimate by now.
            ended = who > 0 and past.players[who - 1].anonymous and not in_view[who]
            if windows.current[0, index] and not (ended and whole is not past):
                place[who], velocity[who] = self._scene_turn * np.array(
                    _latest(windows, int(index))
                )
                sampled[who] = True
        self._who = who = np.flatnonzero(np.append(True, ~np.isnan(place[1:, 0])))

        self.players = tuple(whole.players[each - 1] for each in who[1:])
        self.place, self.velocity = place[who], velocity[who]
        self.sampled: Bool[np.ndarray, " agents"] = sampled[who]
        """Who was seen lately enough to be forecast. The others keep their place in the team."""
        self.estimated: Bool[np.ndarray, " agents"] = ~in_view[who]
        self.keeper = np.append(False, whole.goalkeeper[-1])[who]
        self.attacks = np.append(False, whole.team == self.team)[who]
        self.defends = np.append(False, ~self.attacks[1:])
        self._role, self._row = roles_and_turn(whole, now)[0][0, who], row[who]
        self.last_holder = int(self._agents_of(self._row)[last_holder(holders)])
        held = self.last_holder != NOBODY and _is_held(windows, holders)
        self.on_ball = self.last_holder if held and self.attacks[self.last_holder] else NOBODY
        """The attacker who has the ball, if one does."""

    @property
    def has_ball(self) -> bool:
        """Whether the ball was seen lately enough to be forecast."""
        return bool(self.sampled[0])

    def agent(self, player: str) -> int:
        """The agent that a user means."""
        (found,) = np.nonzero(self._who == 1 + find_player(self._whole, player))
        if not len(found):
            raise JaxfootError(f"{player} is not on the pitch at that moment. Choose another.")
        return int(found[0])

    def within_lines(self, places: Float[np.ndarray, "*places 2"], margin: float = 0) -> np.ndarray:
        """The nearest places that are so far inside the pitch."""
        half = np.array([self.pitch.length, self.pitch.width]) / 2 - margin
        return np.asarray(places.clip(-half, half))

    def futures(self, paths: Mapping[int, Path], samples: int, seed: int) -> Futures:
        """Samples in which some agents first follow a path. The noise depends on `seed` alone."""
        scene, row = self._scene_with(paths)
        drawn, has_ball = self.model.draw(scene, samples, seed, np.array([self.frame]))
        assert has_ball is not None
        followed = self.sampled.copy()
        followed[list(paths)] = True
        shape = (samples, 1 + drawn.shape[3], *self.place.shape)
        positions = np.broadcast_to(self.place, shape).astype(np.float32)
        positions[:, 1:, followed] = self._scene_turn * drawn[0][:, row[followed]].swapaxes(1, 2)
        for agent, path in paths.items():
            positions[:, : len(path), agent] = path
        for side in (self.attacks, self.defends):
            guides = side & self.sampled & ~self.keeper
            guides[list(paths)] = False
            if (hidden := side & ~followed).any() and guides.any():
                moved = (positions[:, :, guides] - self.place[guides]).mean(2, keepdims=True)
                share = np.where(self.keeper[hidden, None], KEEPER_FOLLOWS, 1)
                positions[:, :, hidden] = self.within_lines(self.place[hidden] + share * moved)
        holder = self._agents_of(row)[holder_of(has_ball[0])]
        return Futures(positions, from_origin(np.array(self.last_holder), holder))

    def _scene_with(self, paths: Mapping[int, Path]) -> tuple[Scene, np.ndarray]:
        """The scene with the paths as known futures, and each agent's row in it."""
        positions, known, role = (np.array(part[0]) for part in self._scene)
        row, history = self._row.copy(), self.model.protocol.history
        taken = np.append(row[self.sampled], row[list(paths)])
        spare = [each for each in known.sum(1).argsort(kind="stable") if each not in taken]
        for agent, path in paths.items():
            if row[agent] == NOBODY:  # The model learns of him from his path alone.
                if not spare:
                    raise JaxfootError("The model has no room for a player who is out of view.")
                free = spare.pop(0)
                row[row == free], row[agent] = NOBODY, free
                known[free], role[free] = False, self._role[agent]
            frames = slice(history, history + len(path) - 1)
            positions[row[agent], frames], known[row[agent], frames] = (
                self._scene_turn * path[1:],
                True,
            )
        return Scene(positions[None], known[None], role[None]), row

    def _agents_of(self, row: np.ndarray) -> np.ndarray:
        """The agent in each row of the scene. Its last entry takes NOBODY to NOBODY."""
        agents = np.full(self._scene.role.shape[1] + 1, NOBODY)
        agents[row[row != NOBODY]] = np.flatnonzero(row != NOBODY)
        return agents


def _read_the_past(
    match: Match, frame: int, protocol: Protocol
) -> tuple[Match, Windows, np.ndarray]:
    """What was really seen up to a frame, its window, and who had the ball in each step of that."""
    start = match.periods[int(match.period[frame])].start
    memory = round(max(MEMORY_SECONDS, 2 * protocol.history_seconds) * match.frame_rate)
    past = without_estimates(match.take(slice(max(start, frame - memory), frame + 1)))
    if past.filled is not None:  # Whoever filled these may have used later frames.
        seen = np.where(past.filled[..., None], np.nan, past.objects())
        past = replace(past, ball=seen[:, 0], positions=seen[:, 1:], filled=None, radius=None)

    def with_attack(team: int) -> tuple[Match, Windows]:
        labelled = replace(past, possession=np.append(past.possession[:-1], team))
        return labelled, cut(labelled, np.array([len(past.time) - 1]), protocol)

    labelled, windows = with_attack(int(attacking_team(match, np.array([frame]))[0]))
    holders = holders_in(windows.scenes(np.zeros_like(windows.current)), protocol)[0]
    holders = holders[: protocol.history]
    if _is_held(windows, holders):
        # Possession is slow to change hands, and a coach goes by who has the ball.
        labelled, windows = with_attack(past.team[windows.who[0, last_holder(holders)] - 1])
    return labelled, windows, holders


def _is_held(windows: Windows, holders: Int[np.ndarray, " frames"]) -> bool:
    """Whether the last player to touch the ball still has it."""
    if (holders[-2:] == NOBODY).all():
        return False
    ball, player = (_latest(windows, row)[0] for row in (0, int(last_holder(holders))))
    return bool(np.hypot(*(ball - player)) < ON_BALL_METRES)


def _latest(windows: Windows, row: int) -> tuple[np.ndarray, np.ndarray]:
    """An agent's place and velocity at the origin, carried on from where he was last seen."""
    frames = np.flatnonzero(windows.seen[0, row])[-_VELOCITY_FRAMES:]
    first, last = windows.truth[0, row, frames[[0, -1]]]
    step = (last - first) / max(np.ptp(frames), 1)
    return last + step * (windows.history - 1 - frames[-1]), step * windows.protocol.rate
