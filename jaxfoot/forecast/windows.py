"""Windows of a match around chosen instants, and the scenes that a network is shown of them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float, Int

from jaxfoot.models.interface import (
    ATTACKER,
    ATTACKING_KEEPER,
    BALL,
    FRAME_SECONDS,
    Network,
    Scene,
)
from jaxfoot.tracking import HOME, NOBODY, Match
from jaxfoot.tracking.resample import sample, track_pieces

RECENT_FRAMES = 7
"""An agent is forecast if it was seen in this many last frames, about a second."""
CROWD = 32
"""A scene with more than the usual agents is padded to a multiple of this."""
_WINDOWS_PER_BATCH = 512


def usual_agents(network: Network) -> int:
    """Two full teams and the ball."""
    return 23 if network.models_goalkeepers else 21


@dataclass(frozen=True)
class Windows:
    """What really happened around each origin, turned so that the attack is towards +x."""

    origin: Int[np.ndarray, " windows"]
    """The match's last observed frame."""
    who: Int[np.ndarray, "windows agents"]
    """0 for the ball, and otherwise one more than the index into the match's players."""
    turn: Float[np.ndarray, " windows"]
    """+1 or -1: multiplies positions to and from the match's coordinates."""
    truth: Float[np.ndarray, "windows agents frames 2"]
    seen: Bool[np.ndarray, "windows agents frames"]
    role: Int[np.ndarray, "windows agents"]
    history: int

    @property
    def current(self) -> Bool[np.ndarray, "windows agents"]:
        """Agents seen lately enough to be forecast."""
        recent = slice(max(self.history - RECENT_FRAMES, 0), self.history)
        return np.asarray(self.seen[..., recent].any(-1))

    def scenes(self, given: Bool[np.ndarray, "windows agents"]) -> Scene:
        """Everyone's past and the given agents' futures. Other futures never reach a network."""
        known = self.seen.copy()
        known[..., self.history :] &= given[..., None]
        return Scene(np.where(known[..., None], self.truth, 0), known, self.role)  # type: ignore[arg-type]


def attacking_team(match: Match, frames: Int[np.ndarray, " frames"]) -> Int[np.ndarray, " frames"]:
    """The team in possession, or else the last one that was, or else the home team."""
    team = match.possession[frames]
    if (team == NOBODY).any():
        held = np.append(-1, np.flatnonzero(match.possession != NOBODY))
        latest = held[held.searchsorted(frames, "right") - 1]
        team = np.where(latest >= 0, match.possession[latest], HOME)
    return team


def roles_and_turn(
    match: Match, frames: Int[np.ndarray, " frames"]
) -> tuple[Int[np.ndarray, "frames objects"], Float[np.ndarray, " frames"]]:
    """The role of the ball and each player, and the sign that points the attack towards +x."""
    attack = attacking_team(match, frames)
    role = np.full((len(frames), 1 + len(match.players)), BALL, np.int32)
    role[:, 1:] = np.where(match.goalkeeper[frames], ATTACKING_KEEPER, ATTACKER)
    role[:, 1:] += match.team != attack[:, None]
    home = np.array([match.home_direction[period] for period in match.period[frames].tolist()])
    return role, np.where(attack == HOME, home, -home).astype(np.float32)


def cut(match: Match, origins: Int[np.ndarray, " windows"], network: Network) -> Windows:
    """The windows whose last observed frames are `origins`. Who is in one depends on its past."""
    history = network.history
    offsets = (np.arange(history + network.horizon) - (history - 1)) * FRAME_SECONDS
    samples = sample(match, origins, offsets)
    samples[:, : history - network.frames_read] = np.nan
    role, turn = roles_and_turn(match, origins)

    pieces = track_pieces(samples, FRAME_SECONDS)
    seen = ~np.isnan(samples[..., 0]) & (pieces == pieces[:, history - 1, None])
    if not network.models_goalkeepers:
        seen &= role[:, None] < ATTACKING_KEEPER
    recency = (seen[:, :history] * np.arange(1, history + 1)[:, None]).max(axis=1)

    # Everyone in view is kept, and those who left it last fill what room remains.
    room = np.maximum((recency == history).sum(1), usual_agents(network))
    agents = usual_agents(network)
    if room.max() > agents:
        agents = -(-room.max() // CROWD) * CROWD
    order = np.argsort(-recency, axis=1, kind="stable")[:, :agents]
    window = np.arange(len(origins))[:, None]
    kept = (recency[window, order] > 0) & (np.arange(order.shape[1]) < room[:, None])
    nobody = role.shape[1]
    who = np.full((len(origins), agents), nobody)
    who[:, : order.shape[1]] = np.sort(np.where(kept, order, nobody), axis=1)
    present, who = who < nobody, who % nobody

    seen = seen[window, :, who] & present[..., None]
    truth = np.where(seen[..., None], samples[window, :, who] * turn[:, None, None, None], 0)
    return Windows(origins, who, turn, truth, seen, role[window, who], history)


def cut_in_batches(
    match: Match, origins: Int[np.ndarray, " windows"], network: Network
) -> Iterator[Windows]:
    """`cut`, a bounded number of windows at a time."""
    # In equal parts, since a last batch of one window would need a program of its own.
    batches = -(-len(origins) // _WINDOWS_PER_BATCH)
    for part in np.array_split(origins, batches) if batches else ():
        yield cut(match, part, network)
