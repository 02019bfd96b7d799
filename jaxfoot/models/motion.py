"""A first guess at the unknown frames: the `coast` baseline, which `fast` then corrects."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int

from jaxfoot.models.scene import BALL, Scene

PLAYER_DECAY_SECONDS, BALL_DECAY_SECONDS = 2.0, 1.2


class Guess(NamedTuple):
    path: Float[Array, "agents frames 2"]
    """Through every known position."""
    seconds_unseen: Float[Array, "agents frames"]
    """About how many seconds each frame lies from a known one."""
    ends: Int[Array, "agents frames 2"]
    """The known frames before and after each frame."""
    share: Float[Array, "agents frames"]
    """How far each frame lies from the first of them to the second."""

    def integral(
        self, change: Float[Array, "agents steps columns"], rate: float
    ) -> Float[Array, "agents frames columns"]:
        """Changes of velocity in the last frames, as changes of position that vanish if known."""
        frames, steps = self.share.shape[1], change.shape[1]
        # Row 0 is the sum before the first frame.
        so_far = np.tri(frames + 1, steps, steps - frames - 1, np.float32) / rate
        sums = jnp.einsum("fs,asc->afc", so_far, change)
        before, after = (
            jnp.take_along_axis(sums, 1 + end[..., None], axis=1, mode="clip")
            for end in (self.ends[..., 0], self.ends[..., 1])
        )
        return sums[:, 1:] - before - self.share[..., None] * (after - before)


def coast(scene: Scene, frame_seconds: float) -> Guess:
    """Each agent carries on at a velocity that fades; in a gap, it does so from both ends."""
    decay = jnp.where(scene.role == BALL, BALL_DECAY_SECONDS, PLAYER_DECAY_SECONDS)
    return jax.vmap(_coast_one, (0, 0, 0, None))(scene.positions, scene.known, decay, frame_seconds)


def _coast_one(
    track: Float[Array, "frames 2"],
    known: Bool[Array, " frames"],
    decay: Float[Array, ""],
    frame_seconds: float,
) -> Guess:
    frames = len(known)
    frame = jnp.arange(frames)
    before = jax.lax.cummax(jnp.where(known, frame, -1))
    after = jax.lax.cummin(jnp.where(known, frame, frames), reverse=True)
    has_before, has_after = before >= 0, after < frames
    since, until = (frame - before) * frame_seconds, (after - frame) * frame_seconds
    share = jnp.where(has_before, has_after * since / jnp.maximum(since + until, 1e-6), 1.0)

    def slope(other: Array) -> Array:
        seconds = jnp.where(other == frame, 1, frame - other) * frame_seconds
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

    seconds_unseen = jnp.where(has_before, since * (1 - share), until)
    return Guess(path, seconds_unseen, jnp.stack([before, after], -1), share)
