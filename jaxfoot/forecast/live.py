"""Forecasting from a live feed, one frame at a time."""

from collections.abc import Collection, Mapping

import numpy as np

from jaxfoot.forecast.model import Model
from jaxfoot.forecast.result import Forecast
from jaxfoot.models import Scene
from jaxfoot.scenes.origins import has_history
from jaxfoot.scenes.windows import CROWD
from jaxfoot.tracking.feed import Feed, Positions
from jaxfoot.tracking.match import BREAK_SECONDS


class Live:
    """Keeps the last few seconds of a feed, and forecasts from them as it would offline.

    Making one compiles the network, so that no frame waits for that.

    Args:
        model: The model that forecasts.
        home_direction: For each period, +1 if the home team attacks towards +x, and -1 if not.
        pitch: The pitch's length and width in metres.

    >>> live = jaxfoot.Live(jaxfoot.load(), home_direction={1: 1, 2: -1})
    >>> for frame in range(40):
    ...     forecast = live.push(1, frame / 10, {"ball": (frame, 0), "home:7": (0, frame / 4)})
    >>> sorted(set(forecast.to_frame().team))
    ['ball', 'home']
    """

    def __init__(
        self,
        model: Model,
        home_direction: Mapping[int, int],
        pitch: tuple[float, float] = (105.0, 68.0),
    ) -> None:
        self._model, protocol = model, model.protocol
        # Two more steps than the network reads, to judge whether its first frame follows a gap.
        self._feed = Feed(home_direction, protocol.history_seconds + 2 * BREAK_SECONDS, pitch)
        # A substitute may be tracked beside the player he replaces, which makes a larger scene.
        for agents in {protocol.usual_agents, protocol.agents or CROWD}:
            known = np.zeros((1, agents, protocol.frames), bool)
            positions = np.zeros((*known.shape, 2), np.float32)
            model.predict(Scene(positions, known, np.zeros((1, agents), np.int32)))

    def push(
        self,
        period: int,
        time: float,
        positions: Positions,
        possession: str | None = "auto",
        goalkeepers: Collection[str] | None = None,
    ) -> Forecast | None:
        """Add a frame, and forecast from it; None until there is enough unbroken history.

        A frame that is malformed, late or repeated raises a `JaxfootError`, and leaves the feed
        as it was.

        Args:
            period: The period's number.
            time: Seconds on that period's clock.
            positions: x and y in metres from the centre spot, by names like `ball` and `home:7`.
            possession: `home`, `away`, `auto` to infer it, or None for no change.
            goalkeepers: Their names. A team's goalkeeper is inferred unless one is named.
        """
        match = self._feed.push(period, time, positions, possession, goalkeepers)
        if match is None:
            return None
        origin = np.array([len(match.time) - 1])
        if not has_history(match, origin, self._model.protocol)[0]:
            return None
        return self._model.forecast_frames(match, origin)
