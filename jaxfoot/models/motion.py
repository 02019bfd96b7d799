"""A first guess at one agent's unknown frames, which `fast` then corrects."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from jaxfoot.models.interface import FRAME_SECONDS
from jaxfoot.models.lanes import stored


class Guess(NamedTuple):
    path: Float[Array, "frames 2"]
    """Through every known position."""
    blind: Float[Array, " frames"]
    """About how many seconds each frame lies from a known one."""
    integral: Float[Array, "frames frames"]
    """Turns changes of velocity into changes of position that vanish at each known frame."""


def coast(
    track: Float[Array, "frames 2"], known: Bool[Array, " frames"], decay: Float[Array, ""]
) -> Guess:
    """Carry on at a velocity that fades over `decay` seconds; in a gap, do so from both ends."""
    frames = len(known)
    frame = jnp.arange(frames)
    before = jax.lax.cummax(jnp.where(known, frame, -1))
    after = jax.lax.cummin(jnp.where(known, frame, frames), reverse=True)
    before, after = stored((before, after))
    has_before, has_after = before >= 0, after < frames
    since, until = (frame - before) * FRAME_SECONDS, (after - frame) * FRAME_SECONDS
    share = jnp.where(has_before, has_after * since / jnp.maximum(since + until, 1e-6), 1.0)

    def slope(other: Array) -> Array:
        seconds = jnp.where(other == frame, 1, frame - other) * FRAME_SECONDS
        return (track - track[other]) / seconds[:, None]

    # A lone known frame, such as a waypoint, borrows the slope on its other side.
    earlier, later = jnp.append(-1, before[:-1]), jnp.append(after[1:], frames)
    arriving = slope(jnp.where(earlier >= 0, earlier, jnp.where(later < frames, later, frame)))
    leaving = slope(jnp.where(later < frames, later, jnp.where(earlier >= 0, earlier, frame)))

    def carried(end: Array, velocity: Array, seconds: Array) -> Array:
        end = jnp.clip(end, 0, frames - 1)
        return track[end] + velocity[end] * (-decay * jnp.expm1(-seconds / decay))[:, None]

    # A smooth step keeps the velocity at both ends of a gap.
    blend = (share**2 * (3 - 2 * share))[:, None]
    path = (1 - blend) * carried(before, arriving, since) + blend * carried(after, -leaving, until)

    def up_to(end: Array) -> Array:
        return (frame[None] <= end[:, None]).astype(jnp.float32)

    integral = up_to(frame) - (1 - share[:, None]) * up_to(before) - share[:, None] * up_to(after)
    blind = jnp.where(has_before, since * (1 - share), until)
    return jax.lax.stop_gradient(Guess(path, blind, integral * FRAME_SECONDS))
