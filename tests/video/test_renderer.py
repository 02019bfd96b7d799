"""Plain arrays in, and frames that are read back from the files."""

from dataclasses import replace

import av
import numpy as np
import pytest
from matplotlib.colors import to_rgb
from PIL import Image

from jaxfoot import JaxfootError
from jaxfoot.report.name_places import NO_ROOM, choose_sides, name_offsets
from jaxfoot.report.pitch import HALO, TEAM_COLOURS
from jaxfoot.report.video import (
    BALL,
    Agent,
    Animation,
    Futures,
    Shading,
    write_animation,
    write_still,
)
from jaxfoot.report.video.painter import Painter

WIDTH = 640
PLAY = Animation(
    np.array([10.0, 11.0]),
    np.array([[[0.0, -20], [-20, 20], [30, -10]], [[0, -20], [20, 20], [30, -10]]]),
    [Agent(BALL), Agent(0), Agent(1)],
    trail_seconds=0,
)


def pixel(x, y):
    """The row and column of a place in metres, in a frame that is 640 wide."""
    return round(244 - 5.58 * y), round(320 + 5.58 * x)


def shows(frame, colour, place, within=12):
    return np.abs(frame[pixel(*place)][:3] - 255 * np.array(to_rgb(colour))).max() <= within


def painted(animation, time):
    return Painter(animation, WIDTH).frame(time).astype(int)


@pytest.mark.parametrize(("name", "count"), [("a.mp4", 26), ("a.GIF", 13)])
def test_a_video_holds_the_play_in_its_colours(tmp_path, name, count):
    made = write_animation(PLAY, tmp_path / name, width=WIDTH)
    with av.open(made.path) as file:
        frames = [(each.time, each.to_ndarray(format="rgb24")) for each in file.decode(video=0)]
    assert len(frames) == count and made.seconds == pytest.approx(1.04)
    for time, frame in frames:
        assert shows(frame, TEAM_COLOURS[0], (-20 + 40 * time, 20), within=25)
        assert shows(frame, TEAM_COLOURS[1], (30, -10), within=25)
        assert shows(frame, "#EDF4EC", (-25, -25), within=5)


def test_an_mp4_is_what_tablets_and_browsers_play(tmp_path):
    write_animation(PLAY, tmp_path / "a.mp4", width=333, speed=5)
    with av.open(tmp_path / "a.mp4") as file:
        codec = file.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt, codec.profile) == ("h264", "yuv420p", "High")
        assert (codec.width % 2, codec.height % 2) == (0, 0)
    content = (tmp_path / "a.mp4").read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")


@pytest.mark.parametrize("name", ["a.mp4", "a.gif", "a.png"])
def test_only_our_own_file_is_replaced(tmp_path, name):
    write = write_still if name == "a.png" else write_animation
    instant, path = (
        replace(PLAY, times=PLAY.times[:1], positions=PLAY.positions[:1]),
        tmp_path / name,
    )
    path.write_bytes(b"the club's own")
    with pytest.raises(JaxfootError, match="already exists"):
        write(instant, path, width=320)
    write(instant, path, width=320, overwrite=True)
    write(instant, path, width=400)
    if name != "a.mp4":
        with Image.open(path) as image:
            assert image.convert("RGB").size == (400, 300)


def test_a_reel_is_streamed_and_a_failure_leaves_nothing(tmp_path):
    def reel():
        yield from [PLAY] * 3
        assert [path.stat().st_size for path in tmp_path.rglob("a.gif")] != []  # Under way.
        raise JaxfootError("The next match is unreadable.")

    with pytest.raises(JaxfootError, match="unreadable"):
        write_animation(reel(), tmp_path / "a.gif", width=320)
    with pytest.raises(JaxfootError, match="nothing to show"):
        write_animation([], tmp_path / "a.mp4")
    assert not list(tmp_path.iterdir())


def test_what_was_not_seen_is_shown_as_such():
    positions = PLAY.positions.copy()
    positions[1, 0] = np.nan
    estimated = np.array([[False, False, True]] * 2)
    seen, unseen = (
        painted(PLAY, 11),
        painted(replace(PLAY, positions=positions, estimated=estimated), 11),
    )
    assert shows(unseen, "#DEB48E", (30, -10)) and shows(seen, TEAM_COLOURS[1], (30, -10))
    notice = (np.abs(unseen[42:54, :, :3] - 255 * np.array([[to_rgb(HALO)]])) < 2).all(-1)
    assert notice.sum() > 300 and (seen[42:54] != unseen[42:54]).any()
    row, column = pixel(0, -20)
    ink = [(x[row - 6 : row + 6, column - 6 : column + 6, 1] < 150).sum() for x in (seen, unseen)]
    assert 0 < ink[1] < ink[0] / 2  # A dashed ring where the ball was.


def test_shading_and_futures_lie_where_they_are_given():
    values = np.zeros((1, 10, 10))
    values[0, 5:, :5], values[0, :5, 5:] = 1, -1
    dots = np.full((2, 1, 3, 2), np.nan)
    dots[:, 0, 1] = [[-30, -25], [-10, -25]]
    shading, futures = Shading(np.zeros(1), values), Futures(np.array([10.0, 10.8]), dots)
    play = replace(PLAY, shading=shading, futures=futures)
    frame = painted(play, 10.4)
    assert shows(frame, "#8EC0D5", (-25, 28)) and shows(frame, "#DEB48E", (25, -28))
    assert shows(frame, "#55A0C6", (-20, -25), within=30) and shows(frame, "#EDF4EC", (-12, -25))
    assert shows(painted(play, 11), "#EDF4EC", (-10, -25))


def test_any_text_is_drawn_as_it_is_and_stays_in_its_place():
    long = "$\\frac{ a\nb\x00 " * 200
    agents = [Agent(BALL), Agent(0, "123", long), Agent(1, " ", " ")]
    frame = painted(replace(PLAY, agents=agents, title=long, caption=long, credit=long), 10)
    assert (frame[4:24, :540, 0] > 200).any() and (frame[:24, 560:, 0] < 50).all()


def test_names_cover_no_marker_and_no_other_name():
    random = np.random.default_rng(0)
    points, radii = random.uniform(0, 400, (1, 22, 2)), np.full(22, 14.0)
    sizes = np.column_stack([random.uniform(30, 90, 22), np.full(22, 16)])
    sides = choose_sides(points, sizes, radii, np.array([[0.0, 0], [400, 400]]))
    (named,) = np.nonzero(sides != NO_ROOM)
    assert 14 < len(named) < 22
    centres, half = (
        (points[0] + name_offsets(sizes, radii)[range(22), sides])[named],
        sizes[named] / 2,
    )
    assert (centres - half >= 0).all() and (centres + half <= 400).all()
    assert not (np.abs(centres[:, None] - points) < half[:, None] + 12).all(-1).any()
    overlaps = (np.abs(centres[:, None] - centres[None]) < half[:, None] + half[None]).all(-1)
    assert overlaps.sum() == len(named)  # Each with itself.


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"times": np.array([1.0, 1.0])}, "rising"),
        ({"agents": [Agent(0)]}, r"shape \(2, 1, 2\)"),
        ({"agents": [Agent(2)] * 3}, "A team is"),
        ({"shading": Shading(np.zeros(2), np.zeros((1, 4, 4)))}, "shading"),
    ],
)
def test_arrays_that_do_not_fit_are_refused(change, message):
    with pytest.raises(JaxfootError, match=message):
        replace(PLAY, **change)
