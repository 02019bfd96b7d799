"""Pitches, bars and grids as ReportLab lays them out. Lengths are points."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from reportlab.platypus import Flowable, Table

from jaxfoot.report.document.sketches import Sketch
from jaxfoot.report.markings import markings
from jaxfoot.report.pdf.text import BOLD

GRASS, LINES, RULE = "#EDF4EC", "#A3B6A3", "#D5DCE1"
LEAST_TYPE = 4.5


class Picture(Flowable):
    """A sketch, as wide as the space that it is given."""

    def __init__(self, sketch: Sketch) -> None:
        super().__init__()
        self.sketch, self.spaceBefore, self.spaceAfter = sketch, 3, 3

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        self.width, self.height = width, width * self.sketch.window[3] / self.sketch.window[2]
        return self.width, self.height

    def draw(self) -> None:
        canvas, sketch, unit = self.canv, self.sketch, self.width / 100
        edge = canvas.beginPath()
        edge.rect(0, 0, self.width, self.height)
        canvas.setFillColor(GRASS)
        canvas.clipPath(edge, stroke=0, fill=1)
        canvas.setLineCap(1)
        canvas.setLineJoin(1)
        self._lines(markings(sketch.pitch), LINES, 0.5, 1)
        for stroke in sketch.strokes:
            canvas.setDash([0.01, 1.6 * unit] if stroke.dotted else [])
            self._lines(stroke.lines, stroke.colour, stroke.width * unit, stroke.opacity)
        canvas.setDash([])
        canvas.setLineWidth(0.3 * unit)
        for marker in sketch.markers:
            (x, y), radius = self._placed(np.array([marker.x, marker.y])), marker.radius * unit
            canvas.setFillColor(marker.fill, marker.opacity)
            canvas.setStrokeColor(marker.edge, marker.opacity)
            corner = radius / 3 if marker.square else radius
            canvas.roundRect(x - radius, y - radius, 2 * radius, 2 * radius, corner, fill=1)
            size = 1.2 * radius
            if 0 < len(marker.label) < 3 and marker.label.isascii() and size >= LEAST_TYPE:
                canvas.setFillColor("#FFFFFF", 1)
                canvas.setFont(BOLD, size)
                canvas.drawCentredString(x, y - 0.36 * size, marker.label)

    def _placed(self, metres: np.ndarray) -> list[Any]:
        left, bottom, width, _ = self.sketch.window
        return ((metres.astype(float) - (left, bottom)) * self.width / width).round(1).tolist()

    def _lines(self, lines: list[np.ndarray], colour: str, width: float, opacity: float) -> None:
        self.canv.setStrokeColor(colour, opacity)
        self.canv.setLineWidth(width)
        for first, *rest in map(self._placed, lines):
            path = self.canv.beginPath()
            path.moveTo(*first)
            for point in rest:
                path.lineTo(*point)
            self.canv.drawPath(path)


class Bar(Flowable):
    """Coloured parts of a bar, each as its start and its length in shares of the whole."""

    def __init__(
        self, parts: Sequence[tuple[float, float]], colour: str, behind: str | None = None
    ) -> None:
        super().__init__()
        self.parts, self.colour, self.behind = parts, colour, behind

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        self.width, self.height = width, 10 if self.behind else 5
        return self.width, self.height

    def draw(self) -> None:
        for colour, parts in ((self.behind, [(0.0, 1.0)]), (self.colour, self.parts)):
            for start, length in parts if colour else ():
                self.canv.setFillColor(colour)
                self.canv.rect(start * self.width, 0, length * self.width, self.height, 0, 1)


def table(
    rows: list[list[Any]],
    widths: Sequence[float],
    *style: tuple,
    gap: float = 4,
    space: float = 1,
    **options: Any,
) -> Table:
    """Cells with `gap` between the columns and `space` above and below."""
    everywhere = (0, 0), (-1, -1)
    plain = [
        ("VALIGN", *everywhere, "TOP"),
        ("LEFTPADDING", *everywhere, 0),
        ("RIGHTPADDING", *everywhere, gap),
        ("TOPPADDING", *everywhere, space),
        ("BOTTOMPADDING", *everywhere, space),
    ]
    return Table(rows, list(widths), style=[*plain, *style], hAlign="LEFT", **options)


def grid(cells: list[Any], across: int, width: float, space: float = 5) -> list[Table]:
    """Cells in rows of so many, between any two of which a page may end."""
    rows = [cells[at : at + across] for at in range(0, len(cells), across)]
    return [table([row], [width / across] * len(row), gap=10, space=space) for row in rows]
