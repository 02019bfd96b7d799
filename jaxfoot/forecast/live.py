"""Forecasting from a live feed, one frame at a time."""

from collections.abc import Collection, Mapping

import numpy as np

from jaxfoot.errors import JaxfootError
from jaxfoot.forecast.model import Model
from jaxfoot.forecast.result import Forecast
from jaxfoot.models import Scene
from jaxfoot.scenes.origins import has_history
from jaxfoot.scenes.windows import CROWD
from jaxfoot.tracking import NOBODY, TEAMS, Match, Pitch, Player
from jaxfoot.tracking.match import BREAK_SECONDS


class Live:
    """Keeps the last few seconds of a feed, and forecasts from them as it would offline.

    `home_direction` gives, for each period, +1 if the home team attacks towards +x and else -1.
    Making one compiles the network, so that no frame waits for that.
    """

    def __init__(self, model: Model, home_direction: Mapping[int, int]) -> None:
        if not set(home_direction.values()) <= {1, -1}:
            raise JaxfootError("home_direction maps each period to +1 or -1, as in {1: 1, 2: -1}.")
        self._model, self._direction = model, dict(home_direction)
        self._possession, self._period = NOBODY, 0
        self._players: dict[str, Player] = {}
        self._time = np.empty(0)
        self._tracks = np.empty((0, 1, 2), np.float32)
        # A substitute may be tracked beside the player he replaces, which makes a larger scene.
        for agents in {model.protocol.usual_agents, model.protocol.agents or CROWD}:
            known = np.zeros((1, agents, model.protocol.frames), bool)
            positions, role = (
                np.zeros((*known.shape, 2), np.float32),
                np.zeros((1, agents), np.int32),
            )
            model.predict(Scene(positions, known, role))

    def push(
        self,
        period: int,
        time: float,
        positions: Mapping[str, tuple[float, float] | None],
        possession: str | None,
        goalkeepers: Collection[str] = (),
    ) -> Forecast | None:
        """Add a frame, and forecast from it; None until there is enough unbroken history.

        `positions` holds whoever is seen, by names like `ball` and `home:7`. `possession` is
        `home`, `away`, or None for no change. A refused frame leaves the feed as it was.
        """
        if period not in self._direction:
            raise JaxfootError(f"home_direction says nothing of period {period}. Add it.")
        if not np.isfinite(time) or (
            len(self._time) and (period, time) <= (self._period, self._time[-1])
        ):
            raise JaxfootError(
                f"Frames must come in order, and {time:g} s of period {period} is not."
            )
        if possession not in (*TEAMS, None):
            raise JaxfootError(f"possession is home, away or None, not {possession!r}.")
        new = {
            name: _player(name)
            for name in positions
            if name != "ball" and name not in self._players
        }
        names = ["ball", *self._players, *new]
        frame = np.array([[_point(name, positions.get(name)) for name in names]], np.float32)
        frame[~np.isfinite(frame).all(-1)] = np.nan
        if np.isnan(frame).all():
            return None

        # Two more steps than the network reads, to judge whether its first frame follows a gap.
        recent = self._time >= time - self._model.protocol.history_seconds - 2 * BREAK_SECONDS
        recent &= period == self._period
        tracks = np.full((recent.sum() + 1, len(names), 2), np.nan, np.float32)
        tracks[:-1, : self._tracks.shape[1]], tracks[-1:] = self._tracks[recent], frame
        around = np.append(True, ~np.isnan(tracks[:, 1:, 0]).all(axis=0))
        players = zip((self._players | new).items(), around[1:], strict=True)
        self._players = dict(entry for entry, stays in players if stays)
        self._time, self._tracks = np.append(self._time[recent], time), tracks[:, around]
        self._period = period
        if possession is not None:
            self._possession = TEAMS.index(possession)

        match = self._match(goalkeepers)
        origin = np.array([len(self._time) - 1])
        if not has_history(match, origin, self._model.protocol)[0]:
            return None
        return self._model.forecast_frames(match, origin)

    def _match(self, goalkeepers: Collection[str]) -> Match:
        period, time, tracks = self._period, self._time, self._tracks
        keeper = np.array([name in goalkeepers for name in self._players], bool)
        return Match(
            name="live",
            pitch=Pitch(),
            players=tuple(self._players.values()),
            period=np.full(len(time), period),
            time=time,
            positions=tracks[:, 1:],
            ball=tracks[:, 0],
            goalkeeper=np.broadcast_to(keeper, (len(time), len(keeper))),
            possession=np.full(len(time), self._possession),
            in_play=np.ones(len(time), bool),
            home_direction=self._direction,
        )


def _point(name: str, position: tuple[float, float] | None) -> tuple[float, float]:
    try:
        x, y = (None, None) if position is None else position
        return (np.nan, np.nan) if x is None or y is None else (float(x), float(y))
    except (TypeError, ValueError):
        raise JaxfootError(f"{name} is at {position!r}. Give x and y in metres, or None.") from None


def _player(name: str) -> Player:
    team, _, player = name.partition(":")
    if team not in TEAMS or not player:
        raise JaxfootError(f"{name!r} is not an agent's name. Use ball, or one like home:7.")
    return Player(TEAMS.index(team), player)
