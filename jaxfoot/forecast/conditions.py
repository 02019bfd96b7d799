"""What-if conditions in the user's own terms: whose real path is given, and made-up waypoints."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from jaxtyping import Bool, Float

from jaxfoot.errors import JaxfootError
from jaxfoot.forecast.reach import reach
from jaxfoot.models.scene import BALL, Scene
from jaxfoot.scenes.tasks import GIVEN_ROLES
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
        here = np.isin(windows.who, _called(match, name)) & windows.current
        if len(here) == 1 and not here.any():
            raise JaxfootError(
                f"{name} was not seen in the second before that time. Choose another."
            )
        chosen |= here
    return chosen


def conditioned(
    match: Match, windows: Windows, task: str, names: Sequence[str], waypoints: Waypoints
) -> tuple[Scene, Bool[np.ndarray, "windows agents"]]:
    """The scenes of a task or a what-if, and the agents to predict in them.

    An agent with waypoints leaves his real path, though the rest of his team may keep theirs.
    """
    given = GIVEN_ROLES[task][windows.role] | named(match, windows, names)
    steered = {name: _one_agent(match, windows, name) for name in waypoints}
    for name, agent in steered.items():
        singled_out = any(
            named(match, windows, [each])[0].nonzero()[0].tolist() == [agent] for each in names
        )
        if singled_out or (given[0, agent] and (given & windows.current).sum() == 1):
            raise JaxfootError(
                f"{name} has waypoints and a given real path. Choose one of the two."
            )
    given[0, list(steered.values())] = False
    scenes, predicted = windows.scenes(given), windows.current & ~given
    for name, agent in steered.items():
        _place_waypoints(match, windows, scenes, name, agent, waypoints[name])
    if task != "mp" or names:
        # With none of the given futures seen, this would be MP under another name.
        predicted &= np.asarray(scenes.known[..., windows.history :].any((1, 2)))[:, None]
    return scenes, predicted


def by_who(match: Match, waypoints: Waypoints) -> dict[int, Float[np.ndarray, "points 3"]]:
    """Waypoints that `conditioned` has accepted, in order of time."""
    return {
        _called(match, name)[0]: np.array(sorted(map(tuple, points)), float).reshape(-1, 3)
        for name, points in waypoints.items()
    }


def _called(match: Match, name: str) -> list[int]:
    if (word := name.strip().lower()) in ("ball", *TEAMS):
        return [who for who, (team, _) in enumerate(labels(match)) if team == word]
    return [1 + find_player(match, name)]


def _one_agent(match: Match, windows: Windows, name: str) -> int:
    (agents,) = np.nonzero(named(match, windows, [name])[0])
    if len(agents) != 1 or len(_called(match, name)) != 1:
        raise JaxfootError(f"Waypoints are for the ball or one player, like home:7, not {name!r}.")
    return int(agents[0])


def _place_waypoints(
    match: Match,
    windows: Windows,
    scenes: Scene,
    name: str,
    agent: int,
    points: Sequence[tuple[float, float, float]],
) -> None:
    """Make each waypoint a known position of the one scene, at its nearest frame."""
    track, known = scenes.positions[0, agent], scenes.known[0, agent]
    step, longest = windows.protocol.frame_seconds, windows.protocol.horizon_seconds
    limit = np.array([match.pitch.length, match.pitch.width]) / 2 + _RUN_OFF_METRES
    if known[windows.history :].any():
        raise JaxfootError(f"{name} has waypoints under two names. Give them under one.")
    seen, is_ball = np.flatnonzero(known)[-3:], windows.role[0, agent] == BALL
    before, running = seen[-1], None
    if len(seen) > 1:
        running = (track[before] - track[seen[0]]) / (step * (before - seen[0]))
    for seconds, *place in sorted(map(tuple, points)):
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
        frame, goal = (
            windows.history - 1 + round(seconds / step),
            np.multiply(place, windows.turn[0]),
        )
        way, time = goal - track[before], max(frame - before, 0.5) * step
        centre, radius = reach(time, running, is_ball)
        if np.hypot(*(way - centre)) > radius:
            metres, moving = (
                np.hypot(*way),
                "" if is_ball or running is None else " as he is moving",
            )
            raise JaxfootError(
                f"{name} cannot reach {tuple(place)} by {seconds:g} s{moving}: {metres:.0f} m in "
                f"{time:.2g} s needs a speed of {metres / time:.1f} m/s. Give a later time or a "
                "nearer point."
            )
        track[frame], known[frame], before, running = goal, True, frame, None
