"""Bringing positions in any units to the scale that networks are built for, and back."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from jaxfoot.errors import JaxfootError
from jaxfoot.models.scene import AnyArray, Prediction

_USUAL_SPEED, _WIDEST_SPREAD = 2.0, 60.0
"""A footballer's mean metres a second, and three times the spread of positions on a pitch."""
_SCENES_MEASURED = 2048


@dataclass(frozen=True)
class Units:
    """A network sees `(positions - centre) / metre`. For a match that changes nothing."""

    centre: tuple[float, float] = (0.0, 0.0)
    metre: float = 1.0
    """The length in the user's units that the network takes for a metre."""

    @classmethod
    def fitted(cls, arrays: Sequence[Float[np.ndarray, "_ _ _ 2"]], rate: float) -> "Units":
        """So that agents move as fast as footballers, unless they would then be spread too wide."""
        some = [each[:: -(-len(each) // _SCENES_MEASURED)].astype(float) for each in arrays]
        places = np.concatenate([each[~np.isnan(each[..., 0])] for each in some])
        if not len(places):
            raise JaxfootError("No agent is seen in these scenes: every position is NaN.")
        steps = np.concatenate([np.linalg.norm(np.diff(x, axis=2), axis=-1).ravel() for x in some])
        speed = np.nansum(steps) / max(np.isfinite(steps).sum(), 1) * rate
        metre = max(speed / _USUAL_SPEED, places.std(axis=0).max() / _WIDEST_SPREAD)
        x, y = places.mean(axis=0).tolist()
        return cls((x, y), float(metre) or 1.0)

    def inward(self, positions: Float[AnyArray, "*points 2"]) -> Float[AnyArray, "*points 2"]:
        if self == Units():
            return positions
        return (positions - self._centre_of(positions)) / self.metre

    def restored(self, positions: Float[AnyArray, "*points 2"]) -> Float[AnyArray, "*points 2"]:
        if self == Units():
            return positions
        return positions * self.metre + self._centre_of(positions)

    def outward(self, prediction: Prediction) -> Prediction:
        if self == Units():
            return prediction
        positions, radius, scenarios, log_odds = prediction
        return Prediction(
            self.restored(positions),
            None if radius is None else radius * self.metre,
            None if scenarios is None else self.restored(scenarios),
            log_odds,
        )

    def _centre_of(self, like: AnyArray) -> np.ndarray:
        """In 64 bits, which NumPy then keeps: map coordinates need them."""
        return np.reshape(self.centre, (*[1] * (like.ndim - 1), 2))
