"""Streaming frames into an MP4 or a GIF, with the FFmpeg that PyAV's wheels carry."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from matplotlib.colors import to_rgba_array
from PIL import Image

from jaxfoot.report.pitch import HALO, INK, TEAM_COLOURS
from jaxfoot.report.video.borders import NAVY
from jaxfoot.report.video.painter import GRASS, LINES, Pixels, shades

BT709, VIDEO_RANGE = 1, 1
"""FFmpeg's numbers for them. A player that is not told would guess, and shift the colours."""


class Format(NamedTuple):
    """How one kind of file is written, and its usual width in pixels."""

    rate: Fraction
    width: int
    write: Callable[[Iterable[Pixels], Path, Fraction, tuple[int, int], bytes], None]


def _write_mp4(
    frames: Iterable[Pixels], path: Path, rate: Fraction, size: tuple[int, int], mark: bytes
) -> None:
    """H.264 in yuv420p with its index first, which browsers and tablets play as it downloads."""
    with av.open(str(path.absolute()), "w", "mp4", options={"movflags": "+faststart"}) as file:
        stream: Any = file.add_stream("libx264", rate, {"preset": "superfast", "crf": "22"})
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = *size, "yuv420p"
        codec.colorspace = codec.color_primaries = codec.color_trc = BT709
        codec.color_range = VIDEO_RANGE
        codec.thread_type = "FRAME"  # So that it encodes while the next frames are drawn.
        converter: Any = av.video.reformatter.VideoReformatter()
        for pixels in frames:
            frame = av.VideoFrame.from_numpy_buffer(pixels, "rgba")
            frame = converter.reformat(
                frame, format="yuv420p", dst_colorspace="ITU709", interpolation="POINT"
            )
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    # A long video's own tags lie too far from either end to be found. Players skip this box.
    with path.open("ab") as end:
        end.write((8 + len(mark)).to_bytes(4) + b"free" + mark)


def _write_gif(
    frames: Iterable[Pixels], path: Path, rate: Fraction, size: tuple[int, int], mark: bytes
) -> None:
    """With one palette throughout, each frame need hold only the pixels that have changed."""
    colours, holder = _palette(), Image.new("P", (1, 1))
    holder.putpalette(colours.tobytes())
    argb = np.zeros((256, 4), np.uint8)
    argb[: len(colours)] = np.insert(colours, 0, 255, axis=1)
    with av.open(str(path.absolute()), "w", "gif") as file:
        stream: Any = file.add_stream("gif", rate)
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = *size, "pal8"
        for pixels in frames:
            image = Image.fromarray(pixels).convert("RGB")
            indices = np.array(image.quantize(palette=holder, dither=Image.Dither.NONE))
            paletted: Any = indices, argb
            file.mux(stream.encode(av.VideoFrame.from_ndarray(paletted, "pal8")))
        file.mux(stream.encode())
    with path.open("r+b") as end:  # A comment block, before the byte that ends the file.
        end.seek(-1, 2)
        end.write(b"\x21\xfe" + bytes([len(mark)]) + mark + b"\x00\x3b")


def _palette() -> np.ndarray:
    """The colours that are drawn with, and the blends that their edges and shading make."""
    pure = 255 * to_rgba_array([GRASS, "white", INK, NAVY, HALO, *TEAM_COLOURS])[:, :3]
    blends = [np.linspace(*pair, 9)[1:-1] for pair in combinations(pure, 2)]
    lines = np.linspace(pure[0], 255 * to_rgba_array(LINES)[0, :3], 5)[1:]
    return np.concatenate([pure, lines, *blends, shades()[::6, :3]]).round().astype(np.uint8)


FORMATS = {
    ".mp4": Format(Fraction(25), 1280, _write_mp4),
    ".gif": Format(Fraction(25, 2), 960, _write_gif),
}
