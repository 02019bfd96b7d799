"""Cutting matches into plain arrays, for a benchmark or for other software."""

from dataclasses import replace

import numpy as np

from jaxfoot.errors import JaxfootError
from jaxfoot.models.protocol import Protocol
from jaxfoot.models.scene import ATTACKER, BALL
from jaxfoot.scenes.arrays import Scenes
from jaxfoot.scenes.origins import SHORTEST_STRIDE, scoring_origins
from jaxfoot.scenes.sources import Sources, each_once
from jaxfoot.scenes.windows import Windows, cut_in_batches
from jaxfoot.tracking import Match


def cut_scenes(
    matches: Sources,
    protocol: Protocol | None = None,
    *,
    every: float | None = None,
    complete: bool = False,
    as_filmed: bool = False,
) -> Scenes:
    """Unbroken windows of play as plain arrays, with the ball first and then each role in turn.

    Args:
        matches: One match or several.
        protocol: The size of a scene; by default the paper's, with goalkeepers.
        every: Seconds from one scene's start to the next. By default they do not overlap.
        complete: Keep only the scenes in which every agent is seen throughout.
        as_filmed: Keep the match's own coordinates, with role 1 for the home team and 2 for the
            away team, goalkeepers included. Otherwise the team in possession attacks towards +x.

    >>> cut_scenes(match, Protocol(history=10, horizon=30)).positions.shape[1:]
    (23, 40, 2)
    """
    protocol = protocol or Protocol()
    sized = replace(protocol, agents=protocol.usual_agents)
    every = protocol.frames / protocol.rate if every is None else every
    if not SHORTEST_STRIDE <= every < np.inf:
        raise JaxfootError(f"Scenes must start at least {SHORTEST_STRIDE} s apart, not {every:g}.")
    parts = []
    for match in each_once(matches):
        if not isinstance(match, Match):
            raise JaxfootError(f"{match.name} holds scenes already. Give matches to cut.")
        for windows in cut_in_batches(match, scoring_origins(match, sized, every), sized):
            kept = windows.seen.all(axis=(1, 2)) if complete else windows.current.any(axis=1)
            parts.append([array[kept] for array in _arrays(match, windows, as_filmed)])
    if not sum(len(role) for _, role in parts):
        raise JaxfootError(
            f"No scene was found: each needs {protocol.frames / protocol.rate:g} s of unbroken play"
            f"{f' with all {sized.agents} agents in view' if complete else ''}."
        )
    positions, role = map(np.concatenate, zip(*parts, strict=True))
    return Scenes(positions, role, rate=protocol.rate, history=protocol.history)


def _arrays(match: Match, windows: Windows, as_filmed: bool) -> tuple[np.ndarray, np.ndarray]:
    positions, role = np.where(windows.seen[..., None], windows.truth, np.nan), windows.role
    if as_filmed:
        positions *= windows.turn[:, None, None, None]
        role = np.append(BALL, ATTACKER + match.team).astype(np.int32)[windows.who]
    present = windows.seen.any(axis=-1)
    role = np.where(present, role, ATTACKER)
    order = np.arange(len(role))[:, None], np.lexsort((role, ~present))
    return positions[order], role[order]
