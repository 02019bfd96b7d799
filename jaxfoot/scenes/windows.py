"""Windows of a match around chosen instants, and the scenes that a network is shown of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Bool, Float, Int

from jaxfoot.models.protocol import Protocol
from jaxfoot.models.scene import ATTACKER, ATTACKING_KEEPER, BALL, Scene
from jaxfoot.scenes.selection import forecastable, select_agents
from jaxfoot.tracking import HOME, Match
from jaxfoot.tracking.infer.possession import last_in_possession
from jaxfoot.tracking.resample import frames_from, sample, track_pieces

CROWD = 32
"""A scene with more than the usual agents is padded to a multiple of this."""
_FRAMES_PER_BATCH = 512 * 60


@dataclass(frozen=True)
class Windows:
    """What really happened around each origin, turned so that the attack is towards +x."""

    origin: Int[np.ndarray, " windows"]
    """The match's last observed frame, or the number of a scene among plain arrays."""
    who: Int[np.ndarray, "windows agents"]
    """0 for the ball, and otherwise one more than the index into the match's players."""
    turn: Float[np.ndarray, " windows"]
    """+1 or -1: multiplies positions to and from the match's coordinates."""
    truth: Float[np.ndarray, "windows agents frames 2"]
    """Zero where not `seen`."""
    seen: Bool[np.ndarray, "windows agents frames"]
    role: Int[np.ndarray, "windows agents"]
    protocol: Protocol

    @property
    def history(self) -> int:
        return self.protocol.history

    @property
    def current(self) -> Bool[np.ndarray, "windows agents"]:
        """Agents seen lately enough to be forecast."""
        return np.asarray(forecastable(self.seen, self.protocol))

    @property
    def scorable(self) -> Bool[np.ndarray, "windows agents"]:
        """The current agents but goalkeepers, whom the paper's protocol leaves out."""
        return self.current & (self.role < ATTACKING_KEEPER)

    def scenes(self, given: Bool[np.ndarray, "windows agents"]) -> Scene:
        """Everyone's past and the given agents' futures. Other futures never reach a network."""
        known = self.seen.copy()
        known[..., self.history :] &= given[..., None]
        positions = self.truth.copy()
        positions[~given, self.history :] = 0
        return Scene(positions, known, self.role)


def roles_and_turn(
    match: Match, frames: Int[np.ndarray, " frames"]
) -> tuple[Int[np.ndarray, "frames objects"], Float[np.ndarray, " frames"]]:
    """The role of the ball and each player, and the sign that points the attack towards +x."""
    attack = attacking_team(match, frames)
    role = np.full((len(frames), 1 + len(match.players)), BALL, np.int32)
    role[:, 1:] = np.where(match.goalkeeper[frames], ATTACKING_KEEPER, ATTACKER)
    role[:, 1:] += match.team != attack[:, None]
    return role, match.attack_direction(attack, frames)


def attacking_team(match: Match, frames: Int[np.ndarray, " frames"]) -> Int[np.ndarray, " frames"]:
    """The team in possession, or else the last one that was, or else the home team."""
    team = match.possession[frames]
    return team if (team >= 0).all() else last_in_possession(match, HOME)[frames]


def cut(
    match: Match, origins: Int[np.ndarray, " windows"], protocol: Protocol, future: bool = True
) -> Windows:
    """The windows whose last observed frames are `origins`. Who is in one depends on its past.

    Without `future`, nobody is seen after the origin, which takes less than half as long.
    """
    read = np.arange(protocol.skipped, protocol.frames if future else protocol.history)
    offsets = (read - (protocol.history - 1)) * protocol.frame_seconds
    samples = sample(match, origins, offsets)
    track = (track_pieces(samples, protocol.frame_seconds) + 1) * ~np.isnan(samples[..., 0])
    role, turn = roles_and_turn(match, origins)

    wanted = protocol.goalkeepers | (role < ATTACKING_KEEPER)
    in_view = int(((track[:, protocol.frames_read - 1] > 0) & wanted).sum(axis=1).max())
    crowded = in_view > protocol.usual_agents and not protocol.agents
    agents = -(-in_view // CROWD) * CROWD if crowded else protocol.usual_agents
    # A goalkeeper is marked only while he is seen, and he may have left the picture by the origin.
    roles = np.repeat(role[:, None], len(read), axis=1)
    kept_goal = match.goalkeeper[frames_from(match, origins, offsets)]
    roles[..., 1:] += (ATTACKING_KEEPER - ATTACKER) * (kept_goal & ~match.goalkeeper[origins, None])
    as_read = replace(protocol, history=protocol.frames_read, skipped=0)
    scenes, who = select_agents(samples, track, roles, as_read, agents)
    seen = np.zeros((len(origins), agents, protocol.frames), bool)
    truth, part = np.zeros((*seen.shape, 2), samples.dtype), slice(read[0], read[-1] + 1)
    truth[:, :, part], seen[:, :, part] = scenes.positions * turn[:, None, None, None], scenes.known
    return Windows(origins, np.asarray(who), turn, truth, seen, np.asarray(scenes.role), protocol)


def cut_in_batches(
    match: Match, origins: Int[np.ndarray, " windows"], protocol: Protocol
) -> Iterator[Windows]:
    """`cut`, a bounded number of windows at a time."""
    for part in in_batches(origins, protocol):
        yield cut(match, part, protocol)


def in_batches(
    origins: Int[np.ndarray, " windows"], protocol: Protocol, samples: int = 0
) -> list[np.ndarray]:
    """In equal parts, since a last batch of one window would need a program of its own."""
    most = max(_FRAMES_PER_BATCH // (protocol.frames + samples * protocol.horizon), 1)
    return np.array_split(origins, -(-len(origins) // most)) if len(origins) else []
