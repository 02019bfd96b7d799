"""Cutting, augmenting and masking one training window, on the device."""

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Int, Key, PRNGKeyArray

from jaxfoot.forecast.gaps import LONGEST_GAP_SECONDS
from jaxfoot.models.features import norm
from jaxfoot.models.network import Network
from jaxfoot.models.protocol import Protocol
from jaxfoot.models.scene import BALL, OTHER_SIDE, Example, Scene, last_seen
from jaxfoot.models.touches import Cast
from jaxfoot.scenes.selection import forecastable, select_agents
from jaxfoot.scenes.tasks import GIVEN_ROLES, TASKS
from jaxfoot.training.settings import Augment
from jaxfoot.training.sharding import Part
from jaxfoot.training.timeline import Timeline, metres

# How often `all` draws each of the five tasks, a random choice of given agents, and gaps.
_TASK_MIX = np.array([0.4, 0.09, 0.09, 0.09, 0.11, 0.1, 0.12])
_ANY_GIVEN, _GAPS = len(TASKS), len(TASKS) + 1


def draw_batch(
    key: PRNGKeyArray,
    part: Part,
    places: Int[Array, " scenes"],
    shares: Int[Array, " scenes"],
    network: Network,
    task: str,
    augment: Augment,
) -> tuple[Example, Key[Array, " scenes"]]:
    """The examples at these places of a batch, each from its share, and a key for each."""

    def draw(place: Array, share: Array) -> tuple[Example, PRNGKeyArray]:
        pick, change, for_network = jax.random.split(jax.random.fold_in(key, place), 3)
        origin = part.draw_origin(pick, share)
        return draw_example(change, part.timeline, origin, network, task, augment), for_network

    return jax.vmap(draw)(places, shares)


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
    real, scorable = _cut(cut_key, timeline, origin, network.protocol, augment)
    real = _smoothed(smooth_key, real, augment) if augment.smooth else real
    truth = _moved(move_key, real, augment)
    seen = real.known & _in_view(view_key, real, augment)
    known = seen & _shown(task_key, real.role, network, task)
    scored = seen & ~known & forecastable(seen, network.protocol)[:, None] & scorable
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
    key: PRNGKeyArray, timeline: Timeline, origin: Array, protocol: Protocol, augment: Augment
) -> tuple[Scene, Bool[Array, "agents frames"]]:
    """The window at a random pace, and the positions that were really seen in open play."""
    pace, view = jax.random.uniform(key, (2,))
    steps = jnp.arange(protocol.frames) - (protocol.history - 1)
    offsets = steps * (1 + augment.speed * (2 * pace - 1))
    ends = origin + jnp.stack([jnp.floor(offsets), jnp.ceil(offsets)]).astype(int)
    inside = (ends >= 0) & (ends < len(timeline.stretch))
    inside &= timeline.stretch[ends] == timeline.stretch[origin]
    estimated = timeline.estimated[ends].any(axis=0)
    shown = inside[..., None] & (~estimated | (view < augment.whole))[None]
    track, other_end = timeline.track[ends] * shown
    start, end = metres(timeline.positions[ends])
    window = start + (end - start) * (offsets % 1)[:, None, None]
    track, role = jnp.where(track == other_end, track, 0), timeline.role[ends[0]]
    scenes, slot = select_agents(
        window[None], track[None], role[None], protocol, protocol.usual_agents
    )
    positions, seen, role = (x[0] for x in scenes)
    away = timeline.away_attacks[origin]
    role = jnp.where(away, jnp.asarray(OTHER_SIDE)[role], role)
    scorable = timeline.playing[ends[0]][None] & ~estimated.T[slot[0]]
    return Scene(jnp.where(away, -positions, positions), seen, role), scorable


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
    # Whoever comes near the ball stays where he was, or it would leave his feet.
    cast = Cast.of(scene)
    together = scene.known & cast.of_ball(scene.known)[None]
    gap = jnp.min(norm(moved - cast.of_ball(moved)[None]), axis=1, where=together, initial=jnp.inf)
    return moved + nudges * (jnp.clip(gap / 5 - 0.5, 0, 1) * cast.players)[:, None, None]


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
    length = 1 + length * min(LONGEST_GAP_SECONDS * network.rate, max(span - 3, 0))
    start = frame.size - span + (span - length) * (0.25 + 0.5 * place)
    gap = picked & (frame >= start) & (frame < start + length)
    return jnp.where(kind == _GAPS, ~gap, past | given)
