"""What every picture shares: the pitch, the colours and saving.

Figures are made without pyplot, so they need no display and leave no global state behind.
"""

from typing import TYPE_CHECKING, Any

from jaxfoot.files import PathLike, write_figure
from jaxfoot.tracking.match import Pitch

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PURPLE, SKY, INK, GREY = "#CC79A7", "#56B4E9", "#1A1A1A", "#8A9199"
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, INK)
TEAM_COLOURS = (BLUE, "#C75300")
"""Indexed by HOME and AWAY. The vermilion is darkened so that white text can be read on it."""
BALL_COLOUR = INK
GRASS, LINES = "#F7F9F5", "#B9C2B7"
HALO = "#F0E442"
"""Around the player to watch."""
TEAM_MARKERS = ("o", "s")
"""The teams differ in shape as well as colour."""


def new_figure(width: float, height: float) -> "Figure":
    """An empty figure, measured in inches, that lays itself out."""
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), layout="constrained")


def draw_pitch(axes: "Axes", pitch: Pitch | None = None, margin: float = 3.0) -> None:
    """Draw the markings in metres from the centre spot, y up, with `margin` metres around."""
    import mplsoccer

    pitch = pitch or Pitch()
    mplsoccer.Pitch(
        pitch_type="skillcorner",  # mplsoccer's name for centred metres
        pitch_length=pitch.length,
        pitch_width=pitch.width,
        pitch_color=GRASS,
        line_color=LINES,
        linewidth=1,
        goal_type="box",
        pad_left=margin,
        pad_right=margin,
        pad_top=margin,
        pad_bottom=margin,
    ).draw(ax=axes)


def pitch_grid(
    rows: int = 1,
    columns: int = 1,
    pitch: Pitch | None = None,
    width: float = 5.0,
    margin: float = 3.0,
) -> tuple["Figure", list["Axes"]]:
    """A figure of pitches, each `width` inches across, and their axes in reading order."""
    figure = new_figure(columns * width, rows * (0.68 * width + 0.3) + 0.4)
    panels: Any = figure.subplots(rows, columns, squeeze=False)
    for axes in panels.flat:
        draw_pitch(axes, pitch, margin)
    return figure, list(panels.flat)


def plain(text: object) -> str:
    """A user's text as a label: matplotlib would read what lies between dollars as a formula."""
    return str(text).replace("$", r"\$")


def save_figure(
    figure: "Figure", path: PathLike, dpi: int = 130, *, overwrite: bool = False
) -> None:
    """Write a figure, whole or not at all.

    Args:
        figure: A matplotlib figure.
        path: A `.png`, `.svg` or `.pdf` file.
        dpi: Dots per inch.
        overwrite: Whether to replace a file other than a picture that jaxfoot drew.
    """
    write_figure(figure, path, dpi, overwrite=overwrite)
