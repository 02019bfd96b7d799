"""What the pictures of forecasts and of samples share: real tracks, names, heading and key."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from jaxtyping import Float, Int

from jaxfoot.forecast import Forecast
from jaxfoot.report.labels import has_name, marker_labels, short_name, team_label
from jaxfoot.report.name_places import NO_ROOM, choose_sides, name_offsets
from jaxfoot.report.pitch import BALL_COLOUR, GRASS, HALO, INK, TEAM_COLOURS, TEAM_MARKERS, plain
from jaxfoot.scenes.windows import attacking_team, cut
from jaxfoot.tracking import Match
from jaxfoot.tracking.match_clock import MatchClock

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Corners = Float[np.ndarray, "2 2"]
"""The lowest x and y of a view, and then the highest."""
RUN_OFF, VIEW_MARGIN, SMALLEST_VIEW = 3.0, 5.0, (54.0, 40.0)
NOT_CAUSE = "A what-if shows what usually goes with such a path. It is not proof of cause."
LETTER_WIDTH = 0.6
"""As a share of the font's size, on average."""
KEY_SIZE = 10
WAYPOINT: dict[str, Any] = {"c": HALO, "mec": INK, "mew": 0.7, "marker": "*", "ms": 15, "ls": ""}


@dataclass(frozen=True)
class RealPlay:
    """What was seen of those who are in view at a forecast's origin. NaN means not seen."""

    who: Int[np.ndarray, " agents"]
    """As `Forecast.who`."""
    past: Float[np.ndarray, "agents history 2"]
    future: Float[np.ndarray, "agents steps 2"]
    """It starts where each was last seen."""

    @classmethod
    def around(cls, forecast: Forecast, steps: int) -> "RealPlay":
        """With so many steps after the origin."""
        everyone = replace(
            forecast.protocol, agents=None, goalkeepers=True, skipped=0, horizon=steps
        )
        real = cut(forecast.match, forecast.origin[:1], everyone)
        tracks = np.where(real.seen[0, ..., None], real.truth[0] * real.turn[0], np.nan)
        past, future = np.split(tracks[real.current[0]], [real.history], axis=1)
        now = np.array([track[~np.isnan(track[:, 0])][-1:] for track in past])
        return cls(real.who[0, real.current[0]], past, np.concatenate([now, future], axis=1))

    def with_paths(
        self, who: Int[np.ndarray, " rows"], paths: Float[np.ndarray, "rows ahead 2"]
    ) -> Float[np.ndarray, "agents steps 2"]:
        """The future with these paths in place of the real ones. The others were given."""
        future = self.future.copy()
        rows, agents = np.nonzero(who[:, None] == self.who[None])
        future[agents, 1:] = paths[rows]
        return future


def colour_of(match: Match, who: int) -> str:
    """That of the ball or of a player's team."""
    return TEAM_COLOURS[match.team[who - 1]] if who else BALL_COLOUR


def name_of(match: Match, who: int) -> str:
    """A short name. One that is only a number comes with its team."""
    if not who:
        return "the ball"
    player = match.players[who - 1]
    name, team = short_name(player), team_label(match.team_names[player.team])
    return name if has_name(player) else f"{team} {name.removeprefix('Player ').lower()}"


def view_of(match: Match, points: Sequence[np.ndarray], widest: float = 1.0) -> Corners:
    """The part of the pitch that holds these arrays of points, and enough around them.

    A view of more than the share `widest` of the length or width takes in the whole of it.
    """
    edge = np.array([match.pitch.length, match.pitch.width]) / 2 + RUN_OFF
    every = np.concatenate([each.reshape(-1, 2) for each in points])
    low, high = np.nanmin(every, 0), np.nanmax(every, 0)
    half = np.maximum((high - low) / 2 + VIEW_MARGIN, np.divide(SMALLEST_VIEW, 2))
    half = np.where(half > widest * edge, edge, half)
    half = np.minimum(np.maximum(half, half[::-1] * [1.2, 0.55]), edge)  # Neither tall nor thin.
    centre = np.clip((low + high) / 2, half - edge, edge - half)
    return np.array([centre - half, centre + half])


def draw_agents(
    axes: "Axes",
    match: Match,
    who: Int[np.ndarray, " agents"],
    points: Float[np.ndarray, "agents 2"],
    size: float,
    inches: float,
    watched: Sequence[int] = (),
) -> None:
    """Labelled markers of `size` points, and the names for which `inches` of width leave room.

    The `watched` get a halo. Set the limits of the axes first.
    """
    from matplotlib.patheffects import withStroke

    corners = np.transpose([axes.get_xlim(), axes.get_ylim()])
    inside = np.flatnonzero(((corners[0] <= points) & (points <= corners[1])).all(1))
    order = inside[np.argsort(~np.isin(who[inside], watched), kind="stable")]
    who, points, labels = who[order], points[order], ["", *marker_labels(match.players)]
    for rank, (each, (x, y)) in enumerate(zip(who.tolist(), points.tolist(), strict=True)):
        layer = 5 - rank / 100  # So that a marker hides the label of one beneath it.
        if each in watched:
            axes.plot(x, y, "o", ms=1.55 * size, c=HALO, mec=INK, mew=0.6, zorder=layer)
        if not each:
            axes.plot(x, y, "o", ms=0.45 * size, c="white", mec=BALL_COLOUR, mew=2, zorder=7)
            continue
        team = match.team[each - 1]
        look: Any = {"c": TEAM_COLOURS[team], "mec": "white", "mew": 0.6, "zorder": layer}
        axes.plot(x, y, TEAM_MARKERS[team], ms=size * (1 - team / 8), **look)
        letters = size * min(0.5, 1.1 / max(len(labels[each]), 1))
        text: Any = {"ha": "center", "va": "center_baseline", "zorder": layer + 0.005}
        axes.text(x, y, plain(labels[each]), c="white", size=letters, weight="bold", **text)

    named = [each and has_name(match.players[each - 1]) for each in who.tolist()]
    names = [name_of(match, each)[:20] if own else "" for each, own in zip(who, named, strict=True)]
    font, scale = 8.5, 72 * inches / np.ptp(corners[:, 0])
    sizes = np.reshape([(LETTER_WIDTH * font * len(name), font + 1) for name in names], (-1, 2))
    halo = np.isin(who, watched)
    radii = np.where(who == 0, 0.3, np.where(halo, 0.8, 0.52)) * size
    sides = choose_sides(points[None] * scale, sizes, radii, corners * scale, always=halo.sum())
    for name, point, offsets, side in zip(
        names, points, name_offsets(sizes, radii), sides, strict=True
    ):
        if side != NO_ROOM:
            axes.annotate(
                plain(name),
                point,
                offsets[side],
                textcoords="offset points",
                ha="center",
                va="center",
                size=font,
                c=INK,
                zorder=6,
                path_effects=[withStroke(linewidth=2.5, foreground=GRASS)],
            ).set_in_layout(False)


def draw_waypoints(axes: "Axes", forecast: Forecast) -> None:
    """A star at each point that a what-if sends someone through, with its time."""
    for points in forecast.waypoints.values():
        for seconds, x, y in points:
            axes.plot(x, y, zorder=6, **WAYPOINT)
            axes.annotate(f"{seconds:g} s", (x, y), (7, 6), textcoords="offset points", size=9)


def heading(forecast: Forecast) -> str:
    """The match, the time and who attacks which way."""
    match, origin = forecast.match, int(forecast.origin[0])
    attack = int(attacking_team(match, forecast.origin[:1])[0])
    way = "right" if match.attack_direction(attack, origin) > 0 else "left"
    time = MatchClock.of(match).text(int(match.period[origin]), match.time[origin])
    return f"{match.name}, {time}: {team_label(match.team_names[attack])} attacking to the {way}"


def add_key(figure: "Figure", match: Match, lines: dict[str, dict[str, Any]]) -> None:
    """The teams, the ball and the style of each kind of line, in as many rows as they need."""
    from matplotlib.lines import Line2D

    teams = [
        (team_label(name)[:40], {"c": colour, "marker": marker, "ls": "", "ms": 9})
        for name, colour, marker in zip(match.team_names, TEAM_COLOURS, TEAM_MARKERS, strict=True)
    ]
    ball = {"c": "white", "mec": BALL_COLOUR, "mew": 2, "marker": "o", "ls": ""}
    entries: list[tuple[str, Any]] = [*teams, ("ball", ball), *lines.items()]
    handles = [Line2D([], [], **style) for _, style in entries]
    labels = [plain(label) for label, _ in entries]
    for rows in range(1, len(entries) + 1):
        columns = -(-len(entries) // rows)
        key = figure.legend(
            handles,
            labels,
            loc="outside lower center",
            ncols=columns,
            frameon=False,
            fontsize=KEY_SIZE,
        )
        if key.get_window_extent().width < 0.97 * figure.bbox.width or columns == 1:
            return
        key.remove()
