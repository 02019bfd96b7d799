"""What-if conditions in the user's own terms: whose real path is given, and made-up waypoints."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from jaxtyping import Bool

from jaxfoot.errors import JaxfootError
from jaxfoot.models.scene import Scene
from jaxfoot.scenes.windows import Windows
from jaxfoot.tracking import TEAMS, Match
from jaxfoot.tracking.naming import find_player

Waypoints = Mapping[str, Sequence[tuple[float, float, float]]]
"""For each agent, points as (seconds after the origin, x, y) in the match's coordinates."""
_RUN_OFF_METRES = 10.0


def labels(match: Match) -> list[tuple[str, str]]:
    """The table's team and player for each value of `Windows.who`."""
    return [("ball", "ball"), *((TEAMS[player.team], player.id) for player in match.players)]


def named(
    match: Match, windows: Windows, names: Iterable[str]
) -> Bool[np.ndarray, "windows agents"]:
    """The agents called `ball`, `home`, `away` or as `find_player` takes a player's name."""
    chosen = np.zeros(windows.who.shape, bool)
    for name in names:
        if (word := name.strip().lower()) in ("ball", *TEAMS):
            found = [who for who, (team, _) in enumerate(labels(match)) if team == word]
        else:
            found = [1 + find_player(match, name)]
        here = np.isin(windows.who, found) & windows.current
        if len(here) == 1 and not here.any():
            raise JaxfootError(
                f"{name} was not seen in the second before that time. Choose another."
            )
        chosen |= here
    return chosen


def place_waypoints(match: Match, windows: Windows, scenes: Scene, waypoints: Waypoints) -> None:
    """Make each waypoint a known position of the one scene, at its nearest frame."""
    positions, known = np.asarray(scenes.positions), np.asarray(scenes.known)
    step, longest = windows.protocol.frame_seconds, windows.protocol.horizon_seconds
    limit = np.array([match.pitch.length, match.pitch.width]) / 2 + _RUN_OFF_METRES
    for name, points in waypoints.items():
        (agents,) = np.nonzero(named(match, windows, [name])[0])
        if len(agents) != 1:
            raise JaxfootError(
                f"Waypoints are for the ball or one player, like home:7, not {name!r}."
            )
        if known[0, agents[0], windows.history :].any():
            raise JaxfootError(
                f"{name} has waypoints and a given real path. Choose one of the two."
            )
        for seconds, *place in points:
            if not step / 2 < seconds <= longest:
                raise JaxfootError(
                    f"A waypoint's time counts from the origin and lies between {step:g} "
                    f"and {longest:g} s, but {name} has one at {seconds:g} s."
                )
            if not (np.abs(place) <= limit).all():
                raise JaxfootError(
                    f"{name} has a waypoint at {tuple(place)}, off the pitch. "
                    "Give metres from the centre spot."
                )
            frame = windows.history - 1 + round(seconds / step)
            positions[0, agents[0], frame] = np.multiply(place, windows.turn[0])
            known[0, agents[0], frame] = True
