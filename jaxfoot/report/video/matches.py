"""A video of a moment or of some runs, from their matches."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from jaxfoot import clock
from jaxfoot.errors import JaxfootError
from jaxfoot.files import PathLike, claim, kinds
from jaxfoot.report.video.animation import Animation
from jaxfoot.report.video.scenes import MatchScenes, Style
from jaxfoot.report.video.writing import Video, check_settings, write_animation
from jaxfoot.runs.collection import Runs
from jaxfoot.tracking import Batch, Match, read
from jaxfoot.tracking.io.reading import Source
from jaxfoot.tracking.match_clock import MatchClock, is_added_time
from jaxfoot.tracking.naming import listed
from jaxfoot.tracking.resample import tracked_frame

if TYPE_CHECKING:
    from jaxfoot.forecast import Model

logger = logging.getLogger(__name__)
AROUND_A_MOMENT, AROUND_A_RUN = (5.0, 5.0), (3.0, 2.0)
LONGEST_PADDING, MOST_SAMPLES = 300, 100
REEL_PAUSE_SECONDS = 1.0


def write_video(
    match: "Source | list[Source] | Batch",
    path: PathLike,
    *,
    at: clock.Time | None = None,
    period: int | None = None,
    runs: Runs | None = None,
    before: float | None = None,
    after: float | None = None,
    names: bool = True,
    control: bool = False,
    samples: int = 0,
    model: "Model | None" = None,
    seed: int = 0,
    speed: float = 1.0,
    width: int | None = None,
    credit: str = "",
    overwrite: bool = False,
) -> Video:
    """Write a video of the play around a time, or of each of some runs in turn.

    Args:
        match: A match, in any form that `jaxfoot.read` takes. For runs from several, a list.
        path: An `.mp4` or `.gif` file.
        at: A reading of the match clock, such as `"81:23"` or `"45+1:10"`, or else seconds on the
            file's own clock.
        period: The period on whose clock in the file `at` is read.
        runs: The runs to show instead. Within each match they keep their order.
        before: Seconds of play before the time or each run, up to 300. By default 5, or 3 for runs.
        after: Seconds after it, up to 300. By default 5, or 2 for runs.
        names: Whether to write the players' names. A runner's is always written.
        control: Whether to shade the pitch by pitch control.
        samples: How many futures to sample, up to 100, of the ball and two players in the action.
        model: The model that samples them. By default, the bundled one.
        seed: The same seed gives the same futures.
        speed: How fast the play goes, from 0.1 to 10: 0.5 is slow motion.
        width: In pixels, from 320 to 1920. By default 1280, or 960 for a GIF.
        credit: A line on the data's source, for the foot of each frame.
        overwrite: Whether to replace a file other than a video that jaxfoot wrote.

    >>> write_video(match, "moment.gif", at="0:30", before=0, after=1, width=320).clips
    1
    """
    output = claim(path, kinds.VIDEO, overwrite=overwrite)
    check_options(before, after, samples, width, speed)
    if (at is None) == (runs is None):
        raise JaxfootError("Give either a time (`at=`) or some runs (`runs=`).")
    if samples and model is None:
        from jaxfoot.forecast import load

        model = load()
    usual = AROUND_A_MOMENT if runs is None else AROUND_A_RUN
    before, after = (usual[0] if before is None else before), (usual[1] if after is None else after)
    style = Style(before, after, names, control, samples, model if samples else None, seed, credit)
    sources = match if isinstance(match, list | Batch) else [match]
    count = len(sources.paths if isinstance(sources, Batch) else sources)
    if runs is not None:
        animations = _reel(map(read, sources), runs, style, count)
    elif at is not None and count == 1:
        one = read(next(iter(sources)))
        frame = _frame_at(one, at, period)
        animations = MatchScenes(one, style).moment(frame)
    else:
        raise JaxfootError(f"A time (`at=`) belongs to one match. Give one, not {count}.")
    return write_animation(animations, output, width=width, speed=speed)


def check_options(
    before: float | None, after: float | None, samples: int, width: int | None, speed: float
) -> None:
    """Refuse the numbers of `write_video` that are out of range, before any work is done."""
    check_settings(width, speed)
    for name, seconds in {"before": before, "after": after}.items():
        if seconds is not None and not 0 <= seconds <= LONGEST_PADDING:
            raise JaxfootError(
                f"`{name}=` must be 0 to {LONGEST_PADDING} seconds, not {seconds:g}."
            )
    if not 0 <= samples <= MOST_SAMPLES:
        raise JaxfootError(f"A video shows up to {MOST_SAMPLES} `samples=`, not {samples}.")


def _frame_at(match: Match, at: clock.Time, period: int | None) -> int:
    """A time that is not on the clock that it was taken for may still be on the other."""
    text, added_time = str(at).strip(), is_added_time(at)
    found = MatchClock.of(match).find(at) if ":" in text or added_time else None
    if found and period in (None, found[0]):
        frames = match.periods[found[0]]
        in_file = not added_time and period and clock.seconds(at) <= match.time[frames][-1]
        if not in_file:
            period, at = found
    elif added_time:
        raise JaxfootError(f"{match.name} has no tracking at {text}. Choose another time.")
    return tracked_frame(match, at, period)


def _reel(matches: Iterator[Match], runs: Runs, style: Style, count: int) -> Iterator[Animation]:
    """One of the `count` matches is in memory at a time, so the reel takes them in their order."""
    if not len(runs):
        raise JaxfootError("The selection holds no runs, so there is nothing to show. Widen it.")
    waiting = list(runs.table["match"].unique())
    shown, pause = 0, REEL_PAUSE_SECONDS * (len(runs) > 1)
    for done, match in enumerate(matches, 1):
        wanted = match.name in waiting
        waiting = [name for name in waiting if name != match.name]
        if len(waiting) > count - done:
            break
        own = runs.take(runs.table["match"] == match.name)
        for play in MatchScenes(match, style).runs(own) if wanted else ():
            shown += 1
            if len(runs) > 1:
                logger.info("Run %s of %s, %s", shown, len(runs), play.title)
            yield replace(play, pause_seconds=pause)
        if not waiting:
            return
    raise JaxfootError(
        f"A run is drawn from its own match. Give {listed(waiting)} as well, under the name that "
        "the file had when the runs were detected, or leave those runs out."
    )
