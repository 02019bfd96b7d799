"""Saving animations as a video, or one instant as a picture."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from jaxfoot.errors import JaxfootError
from jaxfoot.files import PathLike, claim, kinds
from jaxfoot.report.video.animation import Animation

NARROWEST, WIDEST = 320, 1920
"""Pixels. A tablet may refuse a wider video."""
SLOWEST, FASTEST = 0.1, 10
STILL = replace(kinds.PICTURE, suffixes=(".png",))


@dataclass(frozen=True)
class Video:
    """A video that was written: its path, how many clips it holds and how long it lasts."""

    path: Path
    clips: int
    seconds: float


def write_animation(
    animations: Animation | Iterable[Animation],
    path: PathLike,
    *,
    width: int | None = None,
    speed: float = 1.0,
    overwrite: bool = False,
) -> Video:
    """Write one animation, or several in turn. Frames are encoded as they are drawn.

    Args:
        animations: From a generator, any number of them take the memory of one.
        path: An `.mp4` or `.gif` file.
        width: In pixels, from 320 to 1920. By default 1280, or 960 for a GIF. The shape is 4:3.
        speed: How fast the play goes, from 0.1 to 10: 0.5 is slow motion.
        overwrite: Whether to replace a file other than a video that jaxfoot wrote.

    >>> from jaxfoot.report.video import BALL, Agent
    >>> rolling = Animation(np.array([0.0, 1]), np.array([[[0.0, 0]], [[9, 2]]]), [Agent(BALL)])
    >>> write_animation(rolling, "ball.mp4", width=320).seconds
    1.04
    """
    from jaxfoot.report.video.encoders import FORMATS
    from jaxfoot.report.video.painter import Painter, frame_size

    output = claim(path, kinds.VIDEO, overwrite=overwrite)
    form = FORMATS[output.path.suffix.lower()]
    pixels_wide = form.width if width is None else width
    check_settings(pixels_wide, speed)
    rate, lengths = float(form.rate), []

    def frames() -> Iterator[np.ndarray]:
        for animation in [animations] if isinstance(animations, Animation) else animations:
            painter, start = Painter(animation, pixels_wide), animation.times[0]
            last = int(np.ptp(animation.times) * rate / speed + 1e-3)
            steps = range(-round(animation.pause_seconds * rate), last + 1)
            lengths.append(len(steps))
            for step in steps:
                yield painter.frame(start + max(step, 0) * speed / rate)
        if not lengths:
            raise JaxfootError("There is nothing to show. Give at least one animation.")

    with output.writing() as scratch:
        form.write(frames(), scratch, form.rate, frame_size(pixels_wide), output.kind.mark.encode())
    return Video(output.path, len(lengths), sum(lengths) / rate)


def write_still(
    animation: Animation,
    path: PathLike,
    at: float | None = None,
    *,
    width: int = 1280,
    overwrite: bool = False,
) -> None:
    """Write one frame of an animation as a picture.

    Args:
        animation: The animation. With a long `trail_seconds`, the picture shows everyone's path.
        path: A `.png` file.
        at: A time on the clock of its `times`. By default, the last.
        width: In pixels, from 320 to 1920.
        overwrite: Whether to replace a file other than a picture that jaxfoot drew.

    >>> from jaxfoot.report.video import Agent
    >>> standing = Animation(np.zeros(1), np.zeros((1, 1, 2)), [Agent(0, "9", "Kane")])
    >>> write_still(standing, "kick-off.png", width=320)
    """
    from PIL import Image, PngImagePlugin

    from jaxfoot.report.video.painter import Painter

    output = claim(path, STILL, overwrite=overwrite)
    check_settings(width)
    pixels = Painter(animation, width).frame(animation.times[-1] if at is None else at)
    tags = PngImagePlugin.PngInfo()
    tags.add_text("Comment", output.kind.mark)
    with output.writing() as scratch:
        Image.fromarray(pixels).convert("RGB").save(scratch, "PNG", pnginfo=tags)


def check_settings(width: int | None, speed: float = 1.0) -> None:
    """Refuse a width or a speed that is out of range."""
    if width is not None and not NARROWEST <= width <= WIDEST:
        raise JaxfootError(f"`width=` must be from {NARROWEST} to {WIDEST} pixels, not {width}.")
    if not SLOWEST <= speed <= FASTEST:
        raise JaxfootError(f"`speed=` must be from {SLOWEST} to {FASTEST}, not {speed:g}.")
