"""Who is in a window, and which of their positions count. Forecasts and training share this.

It runs in NumPy for a forecast, so that no match compiles anything, and in JAX inside the
training step.
"""

from typing import Any

from jaxtyping import Bool, Float, Int, Integer

from jaxfoot.models.protocol import Protocol
from jaxfoot.models.scene import ATTACKING_KEEPER, BALL, AnyArray, Scene


def select_agents(
    positions: Float[AnyArray, "windows frames slots 2"],
    track: Integer[AnyArray, "windows frames slots"],
    role: Integer[AnyArray, "windows frames slots"],
    protocol: Protocol,
    agents: int,
) -> tuple[Scene, Int[AnyArray, "windows agents"]]:
    """Scenes that know all that was seen of their agents, and the slot that each came from.

    `track` numbers the unbroken tracks that pass through a slot, and is 0 where nobody is seen.
    Nothing after the history decides who is in a scene. Absent agents come last.
    """
    xp: Any = positions.__array_namespace__()
    windows, frames, slots = track.shape
    window, frame = xp.arange(windows)[:, None], xp.arange(frames)[None, :, None]
    track = track * (frame >= protocol.skipped)

    # A slot's agent is whoever was last seen in it during the history.
    recency = ((track > 0) * (frame + 1))[:, : protocol.history].max(axis=1)
    latest = window, recency - 1, xp.arange(slots)[None]
    role = role[latest]
    if not protocol.goalkeepers:
        recency = recency * (role < ATTACKING_KEEPER)
    seen = (track == track[latest][:, None]) & (recency > 0)[:, None]

    # Everyone in view is kept, and those who left it last fill what room remains.
    room = xp.maximum((recency == protocol.history).sum(axis=1), protocol.usual_agents)
    rank = -recency
    if protocol.agents:
        rank = rank + _remoteness(positions[latest], role, recency > 0)
    order = xp.argsort(rank, axis=1, stable=True)[:, :agents]
    kept = (recency[window, order] > 0) & (xp.arange(order.shape[1])[None] < room[:, None])
    spare = xp.full((windows, agents - order.shape[1]), slots)
    slot = xp.concatenate([xp.sort(xp.where(kept, order, slots), axis=1), spare], axis=1)
    present, slot = slot < slots, slot % slots

    seen = seen[window, :, slot] & present[..., None]
    chosen = xp.where(seen[..., None], positions[window, :, slot], 0)
    return Scene(chosen, seen, role[window, slot].astype(xp.int32)), slot


def forecastable(
    seen: Bool[AnyArray, "*agents frames"], protocol: Protocol
) -> Bool[AnyArray, "*agents"]:
    """The agents that were seen lately enough to be forecast."""
    lately: Any = seen[..., protocol.recent].any(axis=-1)
    return lately


def _remoteness(
    places: Float[AnyArray, "windows slots 2"],
    role: Integer[AnyArray, "windows slots"],
    present: Bool[AnyArray, "windows slots"],
) -> Float[AnyArray, "windows slots"]:
    """From 0 at the ball, or without one at everyone's centre, towards 1 far from it."""
    xp: Any = places.__array_namespace__()
    places = xp.where(present[..., None], places, 0)
    weight = (present * xp.where(role == BALL, 1e6, 1.0))[..., None]
    centre = (places * weight).sum(axis=1) / xp.maximum(weight.sum(axis=1), 1)
    metres = xp.linalg.norm(places - centre[:, None], axis=-1)
    return metres / (metres + 50)
