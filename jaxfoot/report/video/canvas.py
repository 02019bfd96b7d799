"""Drawing straight onto matplotlib's Agg renderer, which takes far less time than a figure."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from jaxtyping import UInt8
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

Point = Sequence[float] | np.ndarray
SUBPIXELS = 2
"""A stamp is placed to this share of a pixel, so that a slow player does not judder."""
CAPITAL_HEIGHT = 0.73


class Canvas:
    """A picture that is measured in units of `scale` pixels, from its bottom left corner."""

    def __init__(self, width: int, height: int, scale: float) -> None:
        self.scale = scale
        self._agg: Any = RendererAgg(width, height, 72 * scale)  # A point is then one unit.
        self.pixels: UInt8[np.ndarray, "height width 4"] = np.asarray(self._agg.buffer_rgba())
        self._plain_pen = self._agg.new_gc()

    def shape(
        self,
        path: Path,
        at: Point = (0, 0),
        size: float = 1.0,
        fill: str | None = None,
        edge: str | None = None,
        width: float = 1.0,
        alpha: float = 1.0,
        dashes: tuple[float, float] | None = None,
    ) -> None:
        """Fill or outline a path, enlarged by `size` and moved to `at`."""
        place = Affine2D().scale(size).translate(*at).scale(self.scale)
        pen = self._pen(edge, width, alpha, dashes)
        self._agg.draw_path(pen, path, place, fill and to_rgba(fill, alpha))

    def lines(
        self,
        lines: Sequence[np.ndarray] | np.ndarray,
        colour: str,
        width: float,
        alpha: float = 1.0,
        dashes: tuple[float, float] | None = None,
    ) -> None:
        """Draw lines of shape (points, 2), each broken wherever it holds NaN."""
        if len(lines):
            gap = np.full((1, 2), np.nan)
            path = Path(np.concatenate([part for line in lines for part in (line, gap)]))
            self.shape(path, edge=colour, width=width, alpha=alpha, dashes=dashes)

    def dots(self, points: np.ndarray, colour: str, radius: float, alpha: float) -> None:
        """Draw a dot at each point of an array of shape (..., 2)."""
        size, place = Affine2D().scale(radius * self.scale), Affine2D().scale(self.scale)
        pen, centres = self._pen(None, 0, alpha, None), Path(points.reshape(-1, 2))
        self._agg.draw_markers(
            pen, Path.unit_circle(), size, centres, place, to_rgba(colour, alpha)
        )

    def box(self, low: Point, high: Point, colour: str) -> None:
        """Fill a rectangle between two corners."""
        corners = np.array([low, (high[0], low[1]), high, (low[0], high[1])], float)
        self.shape(Path(corners), fill=colour)

    def text(
        self,
        text: str,
        at: Point,
        size: float,
        colour: str,
        bold: bool = False,
        align: float = 0.0,
        halo: str | None = None,
    ) -> None:
        """Write one line, with `at` halfway up it and the share `align` of the way along it."""
        outline, width = _letters(text, bold)
        start = at[0] - align * width * size, at[1] - CAPITAL_HEIGHT / 2 * size
        if halo:
            self.shape(outline, start, size, edge=halo, width=size / 4, alpha=0.85)
        self.shape(outline, start, size, fill=colour)

    def paste(self, image: UInt8[np.ndarray, "height width 4"], left: int, bottom: int) -> None:
        """Blend in an image whose first row is its lowest, at a place in pixels."""
        self._agg.draw_image(self._plain_pen, left, bottom, image)

    def _pen(
        self, colour: str | None, width: float, alpha: float, dashes: tuple[float, float] | None
    ) -> Any:
        pen = self._agg.new_gc()
        pen.set_foreground(to_rgba(colour or "none", alpha), isRGBA=True)
        pen.set_linewidth(width if colour else 0)
        pen.set_capstyle("butt" if dashes else "round")
        pen.set_dashes(0, dashes)
        pen.set_snap(False)
        return pen


class Stamp:
    """A small drawing that is made once and then pasted wherever it is needed.

    Args:
        draw: Draws it on a canvas, centred on a point.
        size: A width and height that hold it.
    """

    def __init__(self, draw: Callable[[Canvas, np.ndarray], None], size: Point) -> None:
        self._draw, self._size = draw, size
        self._images: dict[tuple[float, ...], np.ndarray] = {}

    def put(self, canvas: Canvas, at: Point, alpha: float = 1.0) -> None:
        """Paste it with its centre at a point."""
        (x, right), (y, up) = (divmod(round(z * canvas.scale * SUBPIXELS), SUBPIXELS) for z in at)
        half = [int(z * canvas.scale / 2) + 2 for z in self._size]
        if (key := (right, up, alpha)) not in self._images:
            own = Canvas(2 * half[0], 2 * half[1], canvas.scale)
            self._draw(own, (np.array([right, up]) / SUBPIXELS + half) / canvas.scale)
            self._images[key] = (own.pixels[::-1] * [1, 1, 1, alpha]).astype(np.uint8)
        canvas.paste(self._images[key], x - half[0], y - half[1])


def text_width(text: str, size: float, bold: bool = False) -> float:
    """How wide a line is, in the units of its size."""
    return _letters(text, bold)[1] * size


def shortened(text: str, size: float, room: float, bold: bool = False) -> str:
    """The text, or as much of it as fits before an ellipsis."""
    text = kept = text[: int(4 * room / size)]
    while kept and (width := text_width(text, size, bold)) > room:
        kept = kept[: min(len(kept) - 1, int(len(kept) * room / width))].rstrip()
        text = kept + "…"
    return text


@lru_cache(maxsize=512)
def _letters(text: str, bold: bool) -> tuple[Path, float]:
    """The outline of a line of size 1, and its width. A user's text is never read as a formula."""
    text = " ".join("".join(x if x.isprintable() else " " for x in text).split())
    if not text:
        return Path(np.empty((0, 2))), 0.0
    font = FontProperties(weight="bold" if bold else "normal")
    points, codes = text_to_path.get_text_path(font, text, ismath=False)
    outline = np.asarray(points) / text_to_path.FONT_SCALE
    return Path(outline, codes), float(outline[:, 0].max())
