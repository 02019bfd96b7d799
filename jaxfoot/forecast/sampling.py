"""Samples of a match's windows, as the rows of a `Forecast`."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
from jaxtyping import Bool

from jaxfoot.errors import JaxfootError
from jaxfoot.forecast.batching import holders_in
from jaxfoot.forecast.holders import from_origin, holder_of, last_holder
from jaxfoot.forecast.predictor import Predictor
from jaxfoot.models.scene import Scene
from jaxfoot.scenes.windows import Windows
from jaxfoot.tracking import NOBODY

MOST_SAMPLES, LONGEST_SECONDS, MOST_POSITIONS = 10_000, 300, 100_000_000


def checked_samples(samples: int) -> int:
    if not isinstance(samples, Integral) or not 1 <= samples <= MOST_SAMPLES:
        raise JaxfootError(
            f"`samples=` is a whole number from 1 to {MOST_SAMPLES:,}, not {samples}."
        )
    return int(samples)


@dataclass(frozen=True)
class Sampling:
    model: Predictor
    count: int
    steps: int
    seed: int

    @classmethod
    def asked_for(
        cls, model: Predictor, samples: int | None, seconds: float | None, seed: int, origins: int
    ) -> "Sampling | None":
        """What the arguments of `forecast` ask for, checked. A length alone means one sample."""
        if samples is None and seconds is None:
            return None
        protocol, count = model.protocol, checked_samples(1 if samples is None else samples)
        if seconds is not None and not protocol.frame_seconds <= seconds <= LONGEST_SECONDS:
            raise JaxfootError(
                f"`seconds=` lies between {protocol.frame_seconds:g} and {LONGEST_SECONDS}, not "
                f"{seconds:g}."
            )
        steps = protocol.horizon if seconds is None else round(seconds * protocol.rate)
        if (positions := origins * count * steps * protocol.usual_agents) > MOST_POSITIONS:
            raise JaxfootError(
                f"That would be {positions:,} positions, and the limit is {MOST_POSITIONS:,}. Ask "
                "for fewer or shorter samples, or forecast less often."
            )
        return cls(model, count, steps, seed)

    def rows_of(
        self, windows: Windows, scenes: Scene, predicted: Bool[np.ndarray, "windows agents"]
    ) -> dict[str, np.ndarray]:
        positions, has_ball = self.model.draw(
            scenes, self.count, self.seed, windows.origin, self.steps
        )
        assert has_ball is not None
        window, agent = np.nonzero(predicted)
        paths = positions[window, :, agent] * windows.turn[window, None, None, None]
        if self.count > 1 and len(paths) and not np.ptp(positions, axis=1).any():
            raise JaxfootError(
                f"`{self.model.arch}` draws nothing at random, so its samples would all be the "
                "same. Use a model that samples, such as the bundled one."
            )
        past = holders_in(windows.scenes(np.zeros_like(predicted)), windows.protocol)
        holder = from_origin(last_holder(past)[:, None], holder_of(has_ball))
        who = np.take_along_axis(windows.who[:, None].astype(np.int16), holder, axis=-1)
        return {"samples": paths, "holder": np.where(holder == NOBODY, holder, who)[window]}
