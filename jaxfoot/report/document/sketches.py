"""Still pictures of runs on a pitch, as plain shapes that both SVG and PDF can draw."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from jaxtyping import Float

from jaxfoot.report.document.roster import Fixture
from jaxfoot.report.labels import marker_labels
from jaxfoot.report.replays import Still
from jaxfoot.tracking.match import TEAMS, Pitch

INK, OFFER_COLOUR, HALO_COLOUR = "#15212B", "#007A5A", "#F0E442"
MARGIN, ASPECT, CLOSEST = 3.0, 1.5, 54.0
"""Metres around the pitch; a picture's width over its height; and its least width in metres."""


@dataclass(frozen=True)
class Stroke:
    """Lines in one style. `width` is in hundredths of the picture's."""

    lines: list[np.ndarray]
    colour: str
    width: float
    opacity: float = 1.0
    dotted: bool = False


@dataclass(frozen=True)
class Marker:
    """A player, the ball or a ring. `radius` is in hundredths of the picture's width."""

    x: float
    y: float
    radius: float
    fill: str
    edge: str = "#FFFFFF"
    square: bool = False
    opacity: float = 1.0
    label: str = ""


@dataclass(frozen=True)
class Sketch:
    """Metres from the centre spot, y up. Markers lie on top of strokes."""

    label: str
    """What it shows, for those who cannot see it."""
    pitch: Pitch
    window: tuple[float, float, float, float]
    """The left, bottom, width and height of what is shown."""
    strokes: list[Stroke]
    markers: list[Marker] = field(default_factory=list)


def whole(pitch: Pitch) -> tuple[float, float, float, float]:
    """The window that shows all of a pitch."""
    length, width = pitch.length + 2 * MARGIN, pitch.width + 2 * MARGIN
    return -length / 2, -width / 2, length, width


def arrows(paths: Float[np.ndarray, "runs steps 2"], head: float) -> list[np.ndarray]:
    """A line for each path, which goes on to draw a head of so many metres."""
    tip, back = paths[:, -1], (paths[:, -2] - paths[:, -1]) @ np.array([1, 1j])
    barbs = head * np.exp(1j * (np.angle(back)[:, None] + np.array([[-0.5, 0.5]])))
    one, other = (tip + np.column_stack([barb.real, barb.imag]) for barb in barbs.T)
    return list(np.concatenate([paths, np.stack([one, tip, other], 1)], 1))


def evenly(rows: np.ndarray, most: int) -> np.ndarray:
    """All the rows, or an even sample of them."""
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).round().astype(int)]


def still_of(run: Any, path: Float[np.ndarray, "steps 2"], fixture: Fixture) -> Sketch:
    """A row of the listing, among the players at its best moment if its tracking is at hand."""
    colour, label = fixture.sides[run.team].colour, f"{run.who}: {run.kind.lower()}"
    still = run.still if isinstance(run.still, Still) else None
    nearby = [] if still is None else [still.ball[None], *[still.offer] * (still.offer is not None)]
    window = _around(np.concatenate([path, *nearby]), fixture.pitch)
    strokes = [Stroke(arrows(path[None], window[2] / 32), colour, 0.9)]
    if still is None or fixture.summary is None:
        return Sketch(label, fixture.pitch, window, strokes)
    squad, markers = fixture.summary["squad"], []
    labels, size = marker_labels(squad), float(np.clip(150 / window[2], 1.8, 2.2))
    # The runner goes last, to lie on top.
    for row in np.argsort(still.players == still.runner, kind="stable"):
        player, (x, y) = still.players[row], still.positions[row].tolist()
        team, opacity = fixture.sides[TEAMS[squad[player].team]], 1 - 0.55 * still.estimated[row]
        style = {"square": fixture.is_square(team), "opacity": opacity, "label": labels[player]}
        markers.append(Marker(x, y, size, team.colour, **style))
        if player == still.runner:
            markers.insert(0, Marker(x, y, 1.6 * size, HALO_COLOUR, INK))
    if still.offer is not None:
        strokes.append(Stroke([still.offer], OFFER_COLOUR, 0.7, dotted=True))
        x, y = still.offer[1].tolist()
        markers.insert(0, Marker(x, y, 1.2, "#FFFFFF", OFFER_COLOUR))
    if not np.isnan(still.ball).any():
        x, y = still.ball.tolist()
        markers.append(Marker(x, y, 0.9, INK))
    return Sketch(label, fixture.pitch, window, strokes, markers)


def _around(points: np.ndarray, pitch: Pitch) -> tuple[float, float, float, float]:
    """Close in on the points, staying on the pitch."""
    low, high = np.nanmin(points, 0), np.nanmax(points, 0)
    full, shape = np.array(whole(pitch)[2:]), np.array([1, 1 / ASPECT])
    width = min(max(((high - low + 14) / shape).max(), CLOSEST), (full / shape).max())
    slack = np.maximum(full - width * shape, 0) / 2
    left, bottom = np.clip((low + high) / 2, -slack, slack) - width * shape / 2
    return float(left), float(bottom), float(width), float(width / ASPECT)
