"""How a player, the ball and an arrow look, on the pitch and in the key alike."""

import numpy as np
from matplotlib.patches import BoxStyle
from matplotlib.path import Path

from jaxfoot.report.pitch import BALL_COLOUR, HALO, INK, TEAM_COLOURS
from jaxfoot.report.video.animation import BALL, Agent
from jaxfoot.report.video.canvas import Canvas, Point, text_width

COLOURS = (*TEAM_COLOURS, BALL_COLOUR)
"""Indexed by an agent's team."""
RADIUS, HALO_RADIUS, BALL_RADIUS = 13.5, 20.0, 6.0
FADED = 0.4
"""The opacity of an estimate."""
CIRCLE = Path.unit_circle()
BODIES = CIRCLE, BoxStyle.Round(pad=0.35)(-0.55, -0.55, 1.1, 1.1, 1)
ARROW_HEAD = 15.0


def draw_marker(agent: Agent, canvas: Canvas, at: Point, size: float = 1.0) -> None:
    """A circle for the home team, a square for the away team, or the ball."""
    colour, radius = COLOURS[agent.team], RADIUS * size
    if agent.team == BALL:
        if agent.outlined:
            canvas.shape(CIRCLE, at, BALL_RADIUS + 1, edge=colour, width=1.8, dashes=(3, 2.5))
        else:
            canvas.shape(CIRCLE, at, BALL_RADIUS, "white", colour, 4)
        return
    if agent.highlighted:
        canvas.shape(CIRCLE, at, HALO_RADIUS * size, HALO, INK, 1.2)
    if agent.outlined:
        canvas.shape(BODIES[agent.team], at, radius, "white", colour, 1.8, 0.85, (4, 3))
    else:
        rim = (INK, 3) if agent.keeper else ("white", 1.5)
        canvas.shape(BODIES[agent.team], at, radius, colour, *rim)
    if width := text_width(agent.label, 1, bold=True):
        letters = min(radius, 1.6 * radius / width)
        canvas.text(agent.label, at, letters, colour if agent.outlined else "white", True, 0.5)


def draw_arrow(canvas: Canvas, points: np.ndarray, team: int) -> None:
    """A line with a head at its last point. One that is shorter than its head is left out."""
    points = points[~np.isnan(points[:, 0])]
    (shaft,) = np.nonzero(np.linalg.norm(points - points[-1:], axis=1) >= ARROW_HEAD)
    if not len(shaft):
        return
    back = points[shaft[-1]] - points[-1]
    back *= ARROW_HEAD / np.linalg.norm(back)
    neck, across = points[-1] + back, back[::-1] * [0.5, -0.5]
    line = np.vstack([points[: shaft[-1] + 1], neck])
    canvas.lines([line], COLOURS[team], 3.5, dashes=(8, 6) if team == BALL else None)
    canvas.shape(Path([points[-1], neck + across, neck - across]), fill=COLOURS[team])
