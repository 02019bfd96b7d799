"""The frames of an animation. What stands still is drawn once, and only the rest for each frame."""

from functools import cache, lru_cache, partial

import numpy as np
from jaxtyping import Float, UInt8
from matplotlib.colors import to_rgba_array
from PIL import Image

from jaxfoot.report.markings import markings
from jaxfoot.report.name_places import NO_ROOM, choose_sides, name_offsets
from jaxfoot.report.pitch import INK, TEAM_COLOURS
from jaxfoot.report.video import borders
from jaxfoot.report.video.animation import BALL, Agent, Animation, Shading, step_at, value_at
from jaxfoot.report.video.borders import FOOT, HEAD, HEIGHT, MUTED, WIDTH
from jaxfoot.report.video.canvas import Canvas, Stamp, shortened, text_width
from jaxfoot.report.video.symbols import (
    COLOURS,
    FADED,
    HALO_RADIUS,
    RADIUS,
    draw_arrow,
    draw_marker,
)

GRASS, LINES = "#EDF4EC", "#A9BBA9"
RUN_OFF = np.array([3.0, 2.2])
"""Metres that show beyond the goal lines and the touchlines."""
NAME_SIZE, WIDEST_NAME = 15.0, 150.0
NAME_SECONDS = 0.4
"""A name keeps its side of the marker for at least this long."""
NOTICE_SECONDS = 0.3
"""An agent who is lost for less than this gets no notice."""
DEEPEST_SHADE = 0.4
MOST_FANS = 4
"""With the futures of more agents than this, only a highlighted one's leave their paths."""
Pixels = UInt8[np.ndarray, "height width 4"]


def frame_size(width: int) -> tuple[int, int]:
    """Width and height in pixels, both even, as H.264 needs."""
    return 2 * (width // 2), 2 * round(width // 2 * HEIGHT / WIDTH)


def shades() -> UInt8[np.ndarray, "255 4"]:
    """The colours of a `Shading`, from -1 to 1."""
    home, away, grass = to_rgba_array([*TEAM_COLOURS, GRASS])
    share = np.linspace(-DEEPEST_SHADE, DEEPEST_SHADE, 255)[:, None]
    mixed = grass + np.abs(share) * (np.where(share > 0, home, away) - grass)
    return (255 * mixed).round().astype(np.uint8)


class Painter:
    """Draws an animation at rising times, each frame over the last in the same memory."""

    def __init__(self, animation: Animation, width: int) -> None:
        self._animation, self._times = animation, animation.times
        width, height = frame_size(width)
        self._canvas = canvas = Canvas(width, height, height / HEIGHT)
        self._pitch = np.array([animation.pitch.length, animation.pitch.width])
        self._metre = min([WIDTH, HEAD - FOOT] / (self._pitch + 2 * RUN_OFF))
        self._markings = [self._placed(line) for line in markings(animation.pitch)]

        # The most important come first: they get their names first, and are drawn last.
        unseen = np.isnan(animation.positions[..., 0])
        self._order = sorted(
            range(len(animation.agents)), key=lambda row: _rank(animation.agents[row])
        )
        self._agents = agents = [animation.agents[row] for row in self._order]
        self._watched = sum(agent.highlighted or agent.team == BALL for agent in agents)
        self._team = np.array([agent.team for agent in agents], int)
        self._points = self._placed(animation.positions[:, self._order])
        estimated = np.zeros_like(unseen) if animation.estimated is None else animation.estimated
        self._estimated = (estimated & ~unseen)[:, self._order]
        self._sighted = np.where(self._estimated[..., None], np.nan, self._points)

        names = [shortened(each.name, NAME_SIZE, WIDEST_NAME, each.highlighted) for each in agents]
        self._name_sizes = np.reshape(list(map(_name_size, names, agents)), (-1, 2))
        self._names = [
            Stamp(partial(_draw_name, name, agent), size + 8)
            for name, agent, size in zip(names, agents, self._name_sizes, strict=True)
        ]
        self._radii = np.array([HALO_RADIUS if each.highlighted else RADIUS for each in agents]) + 1
        self._offsets = name_offsets(self._name_sizes, self._radii)
        self._sides, self._sides_until = np.zeros(len(agents), int), -np.inf
        self._markers = [_marker(agent) for agent in agents]
        self._lost_ball = _marker(Agent(BALL, outlined=True))
        self._clock, self._notice = lru_cache(1)(borders.clock_stamp), cache(borders.notice_stamp)
        self._shades = shades().view(np.uint32)[:, 0]

        canvas.box((0, 0), (WIDTH + 2, HEIGHT), GRASS)
        canvas.lines(self._markings, LINES, 1.6)
        borders.draw_borders(canvas, animation)
        self._background = canvas.pixels.copy()

    def frame(self, time: float) -> Pixels:
        """The picture at a time. The next call overwrites it."""
        animation, canvas = self._animation, self._canvas
        canvas.pixels[:] = self._background
        if animation.shading:
            self._shade(animation.shading, time)
        points, step = value_at(self._times, self._points, time), step_at(self._times, time)
        self._draw_futures(time)
        self._draw_trails(time)
        for arrow in animation.arrows:
            if arrow.start <= time:
                draw_arrow(canvas, self._placed(np.asarray(arrow.points)), arrow.team)
        self._draw_agents(time, step, points)
        if notice := self._out_of_view(time):
            stamp, at = self._notice(notice)
            stamp.put(canvas, at)
        if animation.clock:
            stamp, at = self._clock(animation.clock(time))
            stamp.put(canvas, at)
        return canvas.pixels

    def _placed(self, metres: Float[np.ndarray, "... 2"] | np.ndarray) -> np.ndarray:
        """Whoever leaves the picture is held at its edge."""
        room = np.array([WIDTH, HEAD - FOOT]) / 2 - 2
        return np.clip(metres * self._metre, -room, room) + np.array([WIDTH, HEAD + FOOT]) / 2

    def _shade(self, shading: Shading, time: float) -> None:
        canvas = self._canvas
        corners = self._placed(np.array([-self._pitch, self._pitch]) / 2) * canvas.scale
        (left, bottom), (right, top) = corners.round().astype(int).tolist()
        values = np.nan_to_num(value_at(shading.times, shading.values, time)).clip(-1, 1)
        levels = Image.fromarray((127 + 127 * values).round().astype(np.uint8))
        smooth = levels.resize((right - left, top - bottom), Image.Resampling.BILINEAR)
        rows = canvas.pixels.view(np.uint32)[::-1, :, 0]
        rows[bottom:top, left:right] = self._shades.take(np.asarray(smooth))
        canvas.lines(self._markings, MUTED, 1.2, 0.5)

    def _draw_futures(self, time: float) -> None:
        futures = self._animation.futures
        if not futures or not futures.times[0] < time <= futures.times[-1] + 1e-3:
            return
        now = self._placed(value_at(futures.times, futures.positions, time)[:, self._order])
        so_far = futures.positions[: step_at(futures.times, time) + 1]
        (shown,) = np.nonzero(~np.isnan(now[..., 0]).all(0))
        for row in shown:
            if len(shown) <= MOST_FANS or self._agents[row].highlighted:
                behind = self._placed(so_far[:, :, self._order[row]])
                paths = np.concatenate([behind, now[None, :, row]]).swapaxes(0, 1)
                self._canvas.lines(paths, COLOURS[self._team[row]], 1.2, 0.3)
        for team in np.unique(self._team):
            self._canvas.dots(now[:, self._team == team], COLOURS[team], 3.5, 0.6)

    def _draw_trails(self, time: float) -> None:
        """Only along what was really seen."""
        first = step_at(self._times, time - self._animation.trail_seconds)
        now = value_at(self._times, self._sighted, time)
        recent = self._sighted[first : step_at(self._times, time) + 1]
        trails = np.concatenate([recent, now[None]]).swapaxes(0, 1)
        for team in np.unique(self._team):
            self._canvas.lines(trails[self._team == team], COLOURS[team], 3, 0.3)

    def _draw_agents(self, time: float, step: int, points: np.ndarray) -> None:
        if time >= self._sides_until:
            self._choose_sides(time)
        canvas, alphas = self._canvas, np.where(self._estimated[step], FADED, 1.0).tolist()
        shown = np.flatnonzero(~np.isnan(points[:, 0]))[::-1].tolist()
        shown.sort(key=lambda row: row < self._watched or alphas[row] == 1)
        beside = (points + self._offsets[np.arange(len(points)), self._sides]).tolist()
        for row in shown:
            if self._sides[row] != NO_ROOM:
                self._names[row].put(canvas, beside[row], alphas[row] ** 0.6)
            self._markers[row].put(canvas, points[row].tolist(), alphas[row])
        for row in np.flatnonzero((self._team == BALL) & np.isnan(points[:, 0])):
            if len(seen := np.flatnonzero(~np.isnan(self._points[: step + 1, row, 0]))):
                self._lost_ball.put(canvas, self._points[seen[-1], row].tolist())

    def _choose_sides(self, time: float) -> None:
        self._sides_until = time + NAME_SECONDS
        ends = [value_at(self._times, self._points, each) for each in (time, self._sides_until)]
        points = np.array(ends)
        points[:, self._team == BALL] = np.nan  # Names would flicker as it passed.
        corners = np.array([[0.0, FOOT], [WIDTH, HEAD]])
        self._sides = choose_sides(
            points, self._name_sizes, self._radii, corners, self._sides, self._watched
        )

    def _out_of_view(self, time: float) -> str:
        """Words for a ball or a highlighted player that has not been seen for a while."""
        watched = self._sighted[:, : self._watched, 0]
        lately = time - NOTICE_SECONDS * np.array([0, 0.5, 1])
        lost = np.isnan([value_at(self._times, watched, each) for each in lately]).all(0)
        names = [
            "ball" if agent.team == BALL else shortened(agent.name, 17, 300) or "runner"
            for agent in (self._agents[row] for row in np.flatnonzero(lost))
            if not agent.outlined
        ]
        words = " and ".join(names)
        return words and f"{words[0].upper()}{words[1:]} out of view"


def _rank(agent: Agent) -> tuple[bool, ...]:
    return agent.team != BALL, not agent.highlighted, agent.outlined


def _marker(agent: Agent) -> Stamp:
    side = 2 * (HALO_RADIUS if agent.highlighted else RADIUS) + 4
    return Stamp(partial(draw_marker, agent), (side, side))


def _name_size(name: str, agent: Agent) -> tuple[float, float]:
    return text_width(name, NAME_SIZE, agent.highlighted), NAME_SIZE + 2


def _draw_name(name: str, agent: Agent, canvas: Canvas, at: np.ndarray) -> None:
    canvas.text(name, at, NAME_SIZE, INK, agent.highlighted, 0.5, halo=GRASS)
