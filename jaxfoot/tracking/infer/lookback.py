"""Running quantities along a match's frames, each of which looks only backwards."""

import numpy as np
from jaxtyping import Bool, Float, Int


class Lookback:
    """The frames up to each frame. No result depends on a later one."""

    def __init__(self, time: Float[np.ndarray, " frames"]) -> None:
        self.time = time
        self.frames = np.arange(len(time))

    def latest(self, event: Bool[np.ndarray, " frames"]) -> Int[np.ndarray, " frames"]:
        """The last frame so far at which the event happened, or -1."""
        return np.maximum.accumulate(np.where(event, self.frames, -1))

    def since(self, event: Bool[np.ndarray, " frames"]) -> Float[np.ndarray, " frames"]:
        """Seconds since the event last happened; infinite until it has."""
        latest = self.latest(event)
        return np.where(latest >= 0, self.time - self.time[latest] + 1e-6, np.inf)

    def hold(
        self, values: np.ndarray, known: Bool[np.ndarray, " frames"], first: int
    ) -> np.ndarray:
        """The last known value, and `first` until there is one."""
        latest = self.latest(known)
        return np.where(latest >= 0, values[latest], first)

    def unchanged(self, values: np.ndarray) -> Float[np.ndarray, " frames"]:
        """Seconds for which the value has been what it is."""
        return self.since(np.r_[True, values[1:] != values[:-1]])

    def ago(self, seconds: float) -> Int[np.ndarray, " frames"]:
        """The last frame that is at least this old, or the first frame."""
        return np.maximum(np.searchsorted(self.time, self.time - seconds + 1e-6) - 1, 0)

    def mean(self, values: np.ndarray, seconds: float) -> Float[np.ndarray, " frames"]:
        """The mean of the values that are not NaN over the last seconds."""
        known = values == values
        start = np.searchsorted(self.time, self.time - seconds + 1e-6)
        total = np.r_[0.0, np.cumsum(np.where(known, values, 0), dtype=np.float64)]
        count = np.r_[0, np.cumsum(known)]
        number = count[1:] - count[start]
        return np.where(number > 0, (total[1:] - total[start]) / np.maximum(number, 1), np.nan)

    def balance(self, changes: Float[np.ndarray, " frames"]) -> Float[np.ndarray, " frames"]:
        """A running total that starts at -1, and is held between -1 and 1 at every frame."""
        # Two steps of "add, then clip" make one such step, so spans can be doubled in place.
        total, low, high = changes.astype(float), -np.ones(len(changes)), np.ones(len(changes))
        span = 1
        while span < len(total) and (low[span:] < high[span:]).any():
            low[span:], high[span:] = (
                np.clip(limit[:-span] + total[span:], low[span:], high[span:])
                for limit in (low, high)
            )
            total[span:] = total[span:] + total[:-span]
            span *= 2
        return np.clip(total - 1, low, high)
