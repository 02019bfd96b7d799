"""What a sequence of ball holders says. Each is an index, or NOBODY while the ball travels."""

from typing import Any

import numpy as np
from jaxtyping import Bool, Int

from jaxfoot.tracking import NOBODY

Holders = Int[np.ndarray, "*sequences steps"]
"""The first entry is whoever last had the ball at the origin, and the rest are the steps."""


def holder_of(has_ball: Bool[np.ndarray, "*sequences agents steps"]) -> Any:
    return np.where(has_ball.any(axis=-2), has_ball.argmax(axis=-2), NOBODY).astype(np.int16)


def last_touch(holders: Holders) -> Holders:
    """The latest step at which somebody had the ball, or 0."""
    steps = np.arange(holders.shape[-1], dtype=np.int16)
    return np.maximum.accumulate(np.where(holders != NOBODY, steps, 0), axis=-1)


def last_holder(holders: Holders) -> Int[np.ndarray, "*sequences"]:
    return np.asarray(np.take_along_axis(holders, last_touch(holders)[..., -1:], -1)[..., 0])


def from_origin(last: Int[np.ndarray, "..."], ahead: Int[np.ndarray, "... steps"]) -> Any:
    """`Holders`, from the last one at the origin and those of the steps ahead."""
    return np.concatenate([np.broadcast_to(last, ahead.shape[:-1])[..., None], ahead], axis=-1)


def next_receiver(holders: Holders) -> Int[np.ndarray, "*sequences"]:
    """The first player to have the ball who did not have it last, or NOBODY."""
    new = (holders != NOBODY) & (holders != holders[..., :1])
    first = np.take_along_axis(holders, new.argmax(axis=-1)[..., None], -1)[..., 0]
    return np.where(new.any(axis=-1), first, NOBODY)


def handovers(holders: Int[np.ndarray, "sequences steps"]) -> tuple[np.ndarray, ...]:
    """The sequence, the step of the last touch and that of the next, for each change of holder."""
    before = last_touch(holders)[:, :-1]
    passer, receiver = np.take_along_axis(holders, before, 1), holders[:, 1:]
    sequence, step = np.nonzero((receiver != NOBODY) & (passer != NOBODY) & (receiver != passer))
    return sequence, before[sequence, step], step + 1
