"""Pictures of randomly drawn off-ball runs, to judge by eye: `python -m bench runs sample`."""

from pathlib import Path
from typing import Any

import numpy as np

from jaxfoot.report.pitch import BLUE, GREEN, INK, VERMILION, draw_pitch, new_figure, save_figure
from jaxfoot.report.run_figures import draw_path
from jaxfoot.runs import detect
from jaxfoot.tracking import Match
from jaxfoot.tracking.naming import find_player

ROWS, COLUMNS, AROUND_SECONDS = 3, 6, 1.5


def draw_sample(matches: list[Match], folder: Path, count: int, seed: int) -> None:
    """Each run on the pitch, above how far the ball is from the runner and from each team."""
    runs = [
        (match, run)
        for match in matches
        for run in detect(match, value=False).off_ball().table.itertuples()
    ]
    drawn = np.random.default_rng(seed).permutation(len(runs))[:count]
    for page, first in enumerate(range(0, len(drawn), ROWS * COLUMNS), 1):
        figure = new_figure(3.4 * COLUMNS, 3.8 * ROWS)
        axes = figure.subplots(2 * ROWS, COLUMNS, height_ratios=[5, 2] * ROWS)
        for unused in axes.flat:
            unused.set_visible(False)
        panels = zip(axes[::2].flat, axes[1::2].flat, drawn[first:], strict=False)
        for pitch, chart, row in panels:
            _draw(pitch, chart, *runs[row])
        save_figure(figure, folder / f"runs-{page}.png", dpi=85)


def _draw(pitch: Any, chart: Any, match: Match, run: Any) -> None:
    pitch.set_visible(True)
    chart.set_visible(True)
    runner = find_player(match, f"{run.team}:{run.player}")
    near = (match.time > run.start - AROUND_SECONDS) & (match.time < run.end + AROUND_SECONDS)
    frames = np.flatnonzero(near & (match.period == run.period))
    during = slice(run.start_frame, run.end_frame + 1)
    mates = match.team == match.team[runner]
    opponents = ~mates
    mates[runner] = False
    draw_pitch(pitch, match.pitch, margin=1)
    metres = np.linalg.norm(match.positions[frames] - match.ball[frames, None], axis=-1)
    for who, colour in ((mates, BLUE), (opponents, VERMILION), ([runner], GREEN)):
        tracks = match.positions[during, who] * run.direction
        pitch.plot(*tracks.transpose(2, 0, 1), color=colour, linewidth=0.5)
        pitch.plot(*tracks[-1].T, ".", color=colour)
        chart.plot(match.time[frames] - run.start, np.fmin.reduce(metres[:, who], 1), color=colour)
    for track, colour, width in ((match.positions[:, runner], GREEN, 2), (match.ball, INK, 1)):
        if len(seen := track[during][~np.isnan(track[during, 0])]):
            draw_path(pitch, seen * run.direction, colour, width)
    helped = match.time[[run.off_ball_start_frame, run.off_ball_end_frame]] - run.start
    chart.axvspan(0, run.duration, color=INK, alpha=0.1)
    chart.axvspan(*helped, color=GREEN, alpha=0.15)
    chart.set(ylim=(0, 10))
    when = f"{run.period}, {run.start:.1f} s"
    pitch.set_title(f"{match.name[:3]} {run.run} ({when}): {run.name}", fontsize=10)
