"""Play rolled forward past a network's horizon, each sample becoming the history of the next."""

import jax
import jax.numpy as jnp
from jaxtyping import PRNGKeyArray

from jaxfoot.models.functions import Params, State, sample_scene
from jaxfoot.models.network import Network
from jaxfoot.models.scene import OTHER_SIDE, Future, Scene, in_attack


def roll_out(
    network: Network, params: Params, state: State, scene: Scene, key: PRNGKeyArray, steps: int
) -> Future:
    """One joint future of any length, in one scan. It begins as the plain sample of this key."""
    if steps <= network.horizon:
        return jax.tree.map(
            lambda x: x[:, :steps], sample_scene(network, params, state, scene, key)
        )
    scene, history, horizon = Scene(*map(jnp.asarray, scene)), network.history, network.horizon
    current = scene.known[:, network.protocol.recent].any(axis=1, keepdims=True)

    def advance(carry: tuple[Scene, jax.Array], key: PRNGKeyArray) -> tuple[tuple, Future]:
        scene, turn = carry
        positions, has_ball = sample_scene(network, params, state, scene, key)
        assert has_ball is not None

        def moved_on(past: jax.Array, future: jax.Array) -> jax.Array:
            recent = jnp.concatenate([past[:, :history], future], axis=1)[:, -history:]
            return jnp.concatenate([recent, jnp.zeros_like(future)], axis=1)

        # A network always sees the team in possession attack towards +x.
        latest = jnp.max(has_ball * jnp.arange(1, horizon + 1)[None], axis=1)
        last = scene.role[jnp.argmax(latest)]
        lost = has_ball.any() & ~in_attack(last)
        sign = jnp.where(lost, -1.0, 1.0)
        after = Scene(
            moved_on(scene.positions, positions) * sign,
            moved_on(scene.known, current.repeat(horizon, axis=1)) & current,
            jnp.where(lost, jnp.asarray(OTHER_SIDE, scene.role.dtype)[scene.role], scene.role),
        )
        return (after, turn * sign), Future(positions * turn, has_ball)

    later = jax.random.split(jax.random.fold_in(key, 1000), -(-steps // horizon) - 1)
    keys = jnp.concatenate([key[None], later])
    _, parts = jax.lax.scan(advance, (scene.zeroed(), jnp.float32(1)), keys)
    return jax.tree.map(lambda x: jnp.concatenate(list(x), axis=1)[:, :steps], parts)
