"""Cutting, augmenting and masking one training window, on the device."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray

from jaxfoot.forecast.gaps import LONGEST_GAP_SECONDS
from jaxfoot.forecast.tasks import GIVEN_ROLES, TASKS
from jaxfoot.forecast.windows import RECENT_FRAMES, usual_agents
from jaxfoot.models.interface import (
    ATTACKING_KEEPER,
    BALL,
    FRAME_SECONDS,
    Network,
    Scene,
    last_seen,
)
from jaxfoot.training.settings import Augment
from jaxfoot.training.timeline import UNITS_PER_METRE, Timeline

# How often `all` draws each of the five tasks, a random choice of given agents, and gaps.
_TASK_MIX = np.array([0.4, 0.09, 0.09, 0.09, 0.11, 0.1, 0.12])
_ANY_GIVEN, _GAPS = len(TASKS), len(TASKS) + 1
_OTHER_SIDE = np.array([0, 2, 1, 4, 3])


class Example(NamedTuple):
    """The arguments of `Network.loss`."""

    scene: Scene
    truth: Float[Array, "agents frames 2"]
    scored: Bool[Array, "agents frames"]


def draw_example(
    key: PRNGKeyArray,
    timeline: Timeline,
    origin: Int[Array, ""],
    network: Network,
    task: str,
    augment: Augment,
) -> Example:
    """A randomly changed window around one origin, with a task's futures hidden."""
    cut_key, move_key, view_key, task_key, noise_key, smooth_key = jax.random.split(key, 6)
    real, playing = _cut(cut_key, timeline, origin, network, augment)
    real = _smoothed(smooth_key, real, augment) if augment.smooth else real
    truth = _moved(move_key, real, augment)
    seen = real.known & _in_view(view_key, real, augment)
    known = seen & _shown(task_key, real.role, network, task)
    current = seen[:, max(network.history - RECENT_FRAMES, 0) : network.history].any(axis=1)
    scored = seen & ~known & current[:, None] & playing[None]
    shown = _noisy(noise_key, truth, network, augment.noise) if augment.noise else truth
    return Example(Scene(shown, known, real.role).zeroed(), truth, scored)


def _smoothed(key: PRNGKeyArray, scene: Scene, augment: Augment) -> Scene:
    """Another vendor's version of the same play, history and future alike."""
    chance, strength = jax.random.uniform(key, (2,))
    between = scene.known[:, :-2] & scene.known[:, 1:-1] & scene.known[:, 2:]
    between &= (scene.role != BALL)[:, None] & (chance < augment.smooth)
    weight, positions = between[..., None] * (0.1 + 0.2 * strength), scene.positions
    for _ in range(3):
        positions = positions.at[:, 1:-1].add(weight * jnp.diff(positions, 2, axis=1))
    return scene._replace(positions=positions)


def _noisy(key: PRNGKeyArray, positions: Array, network: Network, most: float) -> Array:
    size_key, key = jax.random.split(key)
    read = positions[:, network.history - network.frames_read :]
    # Uniform noise of unit variance, which is far cheaper to draw than a normal one.
    noise = jax.random.uniform(key, read.shape, minval=-(3**0.5), maxval=3**0.5)
    return positions.at[:, -read.shape[1] :].add(noise * most * jax.random.uniform(size_key))


def _cut(
    key: PRNGKeyArray, timeline: Timeline, origin: Array, network: Network, augment: Augment
) -> tuple[Scene, Bool[Array, " frames"]]:
    steps = jnp.arange(network.history + network.horizon) - (network.history - 1)
    offsets = steps * (1 + augment.speed * jax.random.uniform(key, minval=-1))
    ends = origin + jnp.stack([jnp.floor(offsets), jnp.ceil(offsets)]).astype(int)
    inside = (ends >= 0) & (ends < len(timeline.stretch)) & (steps > -network.frames_read)[None]
    inside &= timeline.stretch[ends] == timeline.stretch[origin]
    track, other_end = timeline.track[ends] * inside[..., None]
    track = jnp.where(track == other_end, track, 0)

    # A slot's agent is whoever was last seen in it during the history.
    latest = jnp.max(
        (track > 0) * jnp.arange(1, len(steps) + 1)[:, None] * (steps <= 0)[:, None], 0
    )
    slot = jnp.arange(len(latest))
    role = timeline.role[ends[0, latest - 1], slot].astype(int)
    if not network.models_goalkeepers:
        latest *= role < ATTACKING_KEEPER
    seen = (track == track[latest - 1, slot][None]) & (latest > 0)[None]
    chosen = jnp.argsort(-latest)[: usual_agents(network)]

    start, end = timeline.positions[ends].astype(jnp.float32) / UNITS_PER_METRE
    positions = start + (end - start) * (offsets % 1)[:, None, None]
    away = timeline.away_attacks[origin]
    positions = jnp.where(away, -positions, positions).swapaxes(0, 1)
    role = jnp.where(away, jnp.asarray(_OTHER_SIDE)[role], role)
    return Scene(positions[chosen], seen.T[chosen], role[chosen]), timeline.playing[ends[0]]


def _moved(key: PRNGKeyArray, scene: Scene, augment: Augment) -> Array:
    mirror_key, scene_key, agent_key = jax.random.split(key, 3)
    x, y = scene.positions[..., 0], scene.positions[..., 1]
    y = jnp.where(jax.random.uniform(mirror_key) < augment.mirror, -y, y)
    if not augment.distort:
        return jnp.stack([x, y], -1)
    draws = jax.random.uniform(scene_key, (6,), minval=-1)
    long, wide, turn, dx, dy, scatter = draws * augment.distort
    x, y = x * (1 + 0.1 * long), y * (1 + 0.15 * wide)
    cos, sin = jnp.cos(0.4 * turn), jnp.sin(0.4 * turn)
    moved = jnp.stack([cos * x - sin * y + 8 * dx, sin * x + cos * y + 6 * dy], -1)
    nudges = 3 * scatter * jax.random.normal(agent_key, (len(x), 1, 2))
    return moved + nudges * (scene.role != BALL)[:, None, None]


def _in_view(key: PRNGKeyArray, scene: Scene, augment: Augment) -> Bool[Array, "agents frames"]:
    crop, zoom = jax.random.uniform(key, (2,))
    is_ball = scene.role == BALL
    ball = jnp.argmax(is_ball & scene.known.any(axis=1))
    centre, _ = last_seen(scene.positions[ball], scene.known[ball])
    along = jnp.where(scene.known[ball], scene.positions[ball, :, 0], centre[0])
    framed = jnp.abs(scene.positions[..., 0] - along[None]) < 14 + 16 * zoom
    return framed | (crop >= augment.crop)


def _shown(
    key: PRNGKeyArray, role: Array, network: Network, task: str
) -> Bool[Array, "agents frames"]:
    frame = jnp.arange(network.history + network.horizon)[None]
    past = frame < network.history
    if task != "all":
        return past | jnp.asarray(GIVEN_ROLES[task])[role][:, None]
    kind_key, agent_key, frame_key = jax.random.split(key, 3)
    mix = _TASK_MIX if network.fills_gaps else _TASK_MIX[:_GAPS]
    kind, crowd = jax.random.uniform(kind_key, (2,))
    kind = jnp.sum(kind >= np.cumsum(mix / mix.sum())[:-1])
    picked, sparse, length, place = jax.random.uniform(agent_key, (4, len(role), 1))
    picked = picked < jnp.where(role[:, None] == BALL, 0.4, 0.05 + 0.5 * crowd**2)
    table = jnp.asarray(np.stack(list(GIVEN_ROLES.values())))
    given = jnp.where(
        kind < _ANY_GIVEN, table[jnp.minimum(kind, len(TASKS) - 1), role][:, None], picked
    )
    if not network.fills_gaps:
        return past | given

    waypoints = jax.random.uniform(frame_key, (len(role), frame.size)) < 0.08
    given &= (kind < _ANY_GIVEN) | (sparse < 0.6) | waypoints
    span = network.frames_read + network.horizon
    length = 1 + length * min(LONGEST_GAP_SECONDS / FRAME_SECONDS, span - 3)
    start = frame.size - span + (span - length) * (0.25 + 0.5 * place)
    gap = picked & (frame >= start) & (frame < start + length)
    return jnp.where(kind == _GAPS, ~gap, past | given)
