"""The bands above and below the pitch: title, clock, notices and key."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import compress

import numpy as np

from jaxfoot.report.labels import team_label
from jaxfoot.report.pitch import HALO, INK
from jaxfoot.report.video.animation import BALL, Agent, Animation
from jaxfoot.report.video.canvas import Canvas, Point, Stamp, shortened, text_width
from jaxfoot.report.video.symbols import COLOURS, FADED, draw_arrow, draw_marker
from jaxfoot.tracking.match import AWAY, HOME

WIDTH, HEIGHT = 1280, 960
"""A frame's size in the units of its canvas, whatever its size in pixels."""
FOOT, HEAD = 68, 876
"""The heights between which the pitch lies."""
MARGIN, CLOCK_ROOM, SYMBOL_ROOM, KEY_GAP = 24, 170, 38, 22
NAVY, PALE, MUTED = "#0F2436", "#C3D1DC", "#55636E"
Symbol = Callable[[Canvas, Point], None]


def draw_borders(canvas: Canvas, animation: Animation) -> None:
    """All of the bands that stays the same throughout a clip."""
    canvas.box((0, HEAD), (WIDTH, HEIGHT), NAVY)
    room = WIDTH - 2 * MARGIN
    _write(canvas, animation.title, (MARGIN, HEIGHT - 28), 27, room - CLOCK_ROOM, "white", True)
    _write(canvas, animation.caption, (MARGIN, HEAD + 21), 19, room, PALE)
    canvas.box((0, 0), (WIDTH, FOOT), "white")
    end = _draw_key(canvas, list(_teams(animation)), FOOT - 20, 18)
    at = WIDTH - MARGIN, FOOT - 20
    _write(canvas, animation.credit, at, 14, WIDTH - MARGIN - end, MUTED, align=1)
    _draw_key(canvas, list(_meanings(animation)), 18, 16)


def clock_stamp(text: str) -> tuple[Stamp, Point]:
    """The clock, and where it goes."""
    width = text_width(text, 27, bold=True)
    stamp = Stamp(lambda own, at: own.text(text, at, 27, "white", True, 0.5), (width, 40))
    return stamp, (WIDTH - MARGIN - width / 2, HEIGHT - 28)


def notice_stamp(text: str) -> tuple[Stamp, Point]:
    """A few words on what cannot be seen, and where they go: beyond the far touchline."""
    size = np.array([text_width(text, 17, bold=True) + 20, 24])

    def draw(own: Canvas, at: np.ndarray) -> None:
        own.box(at - size / 2, at + size / 2, HALO)
        own.text(text, at, 17, INK, True, 0.5)

    return Stamp(draw, size), (WIDTH / 2, HEAD - size[1] / 2)


def _write(
    canvas: Canvas,
    text: str,
    at: Point,
    size: float,
    room: float,
    colour: str,
    bold: bool = False,
    align: float = 0.0,
) -> None:
    """A line that is too long is made a little smaller, and only then cut short."""
    text = shortened(text, 0.75 * size, room, bold)
    size = min(size, room / max(text_width(text, 1, bold), 1))
    canvas.text(text, at, size, colour, bold, align)


def _draw_key(canvas: Canvas, entries: list[tuple[Symbol, str]], y: float, size: float) -> float:
    """A row of symbols and their meanings. Returns where it ends."""
    room = WIDTH - 2 * MARGIN - len(entries) * (SYMBOL_ROOM + KEY_GAP) + KEY_GAP
    size = min(size, room / max(sum(text_width(text, 1) for _, text in entries), 1))
    x: float = MARGIN
    for symbol, text in entries:
        symbol(canvas, (x + 15, y))
        canvas.text(text, (x + SYMBOL_ROOM, y), size, INK)
        x += SYMBOL_ROOM + text_width(text, size) + KEY_GAP
    return x


def _teams(animation: Animation) -> Iterator[tuple[Symbol, str]]:
    for team, way in ((HOME, animation.home_direction), (AWAY, -animation.home_direction)):
        name = shortened(team_label(animation.team_names[team]), 18, 250)
        attack = "" if not way else ", attacking →" if way > 0 else ", attacking ←"
        yield partial(draw_marker, Agent(team), size=0.75), name + attack


def _meanings(animation: Animation) -> Iterator[tuple[Symbol, str]]:
    """Only what the clip shows."""
    balls = np.array([agent.team == BALL for agent in animation.agents], bool)
    unseen = np.isnan(animation.positions[:, balls, 0])
    if not unseen.all():
        yield partial(draw_marker, Agent(BALL)), "Ball"
    if (unseen[1:] & ~unseen[:-1]).any():
        yield partial(draw_marker, Agent(BALL, outlined=True)), "Ball last seen"
    if animation.estimated is not None and animation.estimated.any():
        faded = Stamp(partial(draw_marker, Agent(HOME), size=0.75), (24, 24))
        yield partial(faded.put, alpha=FADED), "Out of view, estimated"
    shown = compress(animation.agents, ~np.isnan(animation.positions[..., 0]).all(0))
    players = [agent for agent in shown if agent.team != BALL]
    if any(agent.label for agent in players):
        for agent in [each for each in players if not each.label and not each.name][:1]:
            yield partial(draw_marker, Agent(agent.team), size=0.75), "No label: unidentified"
    for label, team in {arrow.label: arrow.team for arrow in animation.arrows}.items():
        if label:
            yield partial(_arrow, team), label
    if animation.futures:
        yield _dots, animation.futures.label
    if animation.shading:
        yield _swatch, animation.shading.label


def _arrow(team: int, canvas: Canvas, at: Point) -> None:
    draw_arrow(canvas, np.array([[-15.0, 0], [15, 0]]) + at, team)


def _dots(canvas: Canvas, at: Point) -> None:
    for colour, x in zip(COLOURS, (-9, 0, 9), strict=True):
        canvas.dots(np.array([[x, -4.0], [x + 3, 4]]) + at, colour, 3, 0.55)


def _swatch(canvas: Canvas, at: Point) -> None:
    for team, x in ((HOME, -7), (AWAY, 7)):
        canvas.dots(np.array([x, 0.0]) + at, COLOURS[team], 9, 0.4)
