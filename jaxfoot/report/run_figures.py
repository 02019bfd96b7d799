"""Pictures of how runs are found and aligned: Figures 1 to 5 of Ready Player Run."""

from typing import TYPE_CHECKING, Any

import numpy as np

from jaxfoot.errors import JaxfootError
from jaxfoot.report.pitch import (
    BLUE,
    GREY,
    INK,
    VERMILION,
    draw_pitch,
    new_figure,
    pitch_grid,
    plain,
)
from jaxfoot.runs.collection import Runs
from jaxfoot.runs.detection import surroundings
from jaxfoot.runs.glitches import mended_motion
from jaxfoot.runs.motion import Motion, motion
from jaxfoot.runs.rules import Rules, RunRules, as_rules
from jaxfoot.tracking.match import TEAMS, Match

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SPEED, ACCELERATION = "Speed (m/s)", "Acceleration (m/s²)"


def draw_path(axes: "Axes", points: np.ndarray, colour: str, width: float = 2.0) -> None:
    """A run, with a dot where it starts and an arrowhead where it ends."""
    from matplotlib.markers import MarkerStyle

    axes.plot(*points.T, color=colour, linewidth=width, solid_capstyle="round", zorder=3)
    axes.plot(*points[0], "o", color=colour, markersize=2 + 1.5 * width, zorder=3)
    dx, dy = points[-1] - points[max(-4, -len(points))]
    head = MarkerStyle([(1, 0), (-1, 0.6), (-1, -0.6), (1, 0)]).rotated(rad=np.arctan2(dy, dx))
    axes.plot(*points[-1], marker=head, color=colour, markersize=4 + 2 * width, zorder=3)


def distributions(match: Match, rules: Rules | None = None) -> "Figure":
    """How fast players move and speed up with the ball in play, beside the thresholds."""
    rules = as_rules(rules)
    edges = np.linspace(0, 10, 101), np.linspace(-6, 6, 101)
    counts = np.zeros((2, 100))
    for player in range(len(match.players)):
        track = _motion(match, player, rules)
        kept = track.settled & match.in_play[track.frames]
        for i, values in enumerate((track.speed, track.acceleration)):
            counts[i] += np.histogram(values[kept], 100, (edges[i][0], edges[i][-1]))[0]
    figure = new_figure(10, 3.8)
    panels = figure.subplots(1, 2)
    for axes, count, edge, label in zip(panels, counts, edges, (SPEED, ACCELERATION), strict=True):
        axes.stairs(100 * count / max(count.sum(), 1), edge, fill=True, color=BLUE)
        axes.set(xlabel=label, ylabel="Share of the time (%)")
        _mark_thresholds(axes.axvline, rules, label)
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].legend(frameon=False)
    figure.suptitle(f"Speed and acceleration in {plain(match.name)}")
    return figure


def marked_track(match: Match, runs: Runs, run: int, seconds: float = 12.0) -> "Figure":
    """A player's speed, acceleration and path for `seconds` around a run, with the runs marked."""
    row, player = _locate(match, runs.select(run=run))
    track = _motion(match, player, runs.rules)
    time = match.time[track.frames]
    shown = (time > row.start - seconds) & (time < row.end + seconds)
    shown &= match.period[track.frames] == row.period
    frames, time = track.frames[shown], time[shown]
    cuts = np.flatnonzero((track.gap | track.jump)[shown])
    own = runs.select(match=match.name, team=row.team, player=row.player).table

    figure = new_figure(12, 4.6)
    layout: Any = [[SPEED, "pitch"], [ACCELERATION, "pitch"]]
    panels: Any = figure.subplot_mosaic(layout)
    draw_pitch(panels["pitch"], match.pitch)
    path = track.points.T[shown]
    panels["pitch"].plot(*np.insert(path, cuts, np.nan, axis=0).T, color=GREY)
    series = {SPEED: track.speed[shown], ACCELERATION: track.acceleration[shown]}
    for label, values in series.items():
        panels[label].plot(*np.insert([time, values], cuts, np.nan, axis=1), color=GREY)
        panels[label].set_ylabel(label)
        panels[label].spines[["top", "right"]].set_visible(False)
        _mark_thresholds(panels[label].axhline, runs.rules, label)
    for first, last in zip(own.start_frame, own.end_frame, strict=True):
        if (running := (frames >= first) & (frames <= last)).any():
            draw_path(panels["pitch"], path[running], VERMILION)
            for label, values in series.items():
                panels[label].plot(time[running], values[running], color=VERMILION, linewidth=2.5)
    panels[SPEED].legend(frameon=False, ncols=2, loc="lower left", bbox_to_anchor=(0, 1))
    panels[ACCELERATION].set_xlabel(f"Seconds into period {row.period}")
    figure.suptitle(f"The track of {player_label(row)}, with runs in bold")
    return figure


def alignment_steps(match: Match, runs: Runs, run: int) -> "Figure":
    """A run and its team-mates: as tracked, turned, mirrored and centred on the team.

    Team-mates who were out of view are hollow.
    """
    one = runs.select(run=run)
    row, player = _locate(match, one)
    match = surroundings(match, runs.rules)
    mates = (match.team == match.team[player]) & ~match.goalkeeper[row.start_frame]
    estimated = mates & (match.filled is not None and match.filled[row.start_frame, 1:])
    (turn,), _ = one.alignment("pitch")
    (signs,), (centroid,) = one.alignment("team")
    mirrored = "Mirrored to start on the left" if row.side == "right" else "Already on the left"
    steps = {
        "1. As tracked, with the team's centroid (+)": (0, 1),
        "2. The team attacks to the right": (0, turn),
        f"3. {mirrored}": (0, signs),
        "4. The centroid moved to the centre spot": (centroid, signs),
    }
    figure, panels = pitch_grid(2, 2, match.pitch)
    for axes, (title, (origin, scale)) in zip(panels, steps.items(), strict=True):
        places = (match.positions[row.start_frame, mates] - origin) * scale
        axes.scatter(
            places[:, 0], places[:, 1], c=np.where(estimated[mates], "none", BLUE), edgecolors=BLUE
        )
        axes.plot(*(centroid - origin) * scale, "+", markersize=13, color=INK, zorder=4)
        draw_path(axes, (one.paths[0] - origin) * scale, VERMILION, 2.5)
        axes.set_title(title, fontsize=11)
    figure.suptitle(f"Aligning a run by {player_label(row)}")
    return figure


def player_label(row: Any) -> str:
    """A player and team, from a row of runs or of players."""
    name = f"player {row.player}" if row.player_name == row.player else row.player_name
    return plain(f"{name} ({row.team_name})")


def _locate(match: Match, one: Runs) -> tuple[Any, int]:
    row = one.table.iloc[0]
    if row["match"] != match.name:
        raise JaxfootError(f"Run {row.run} is from {row['match']}. Give that match.")
    identities = [(TEAMS[player.team], player.id) for player in match.players]
    return row, identities.index((row.team, row.player))


def _motion(match: Match, player: int, rules: Rules) -> Motion:
    measured = motion if isinstance(rules, RunRules) else mended_motion
    return measured(match, player, rules.smoothing)


def _mark_thresholds(line: Any, rules: Rules, label: str) -> None:
    paper = isinstance(rules, RunRules)
    if label == SPEED:
        levels = rules.start_speed, rules.stop_speed
    elif isinstance(rules, RunRules):
        levels = rules.start_acceleration, rules.stop_acceleration
    else:
        return
    words = ("a run starts", "a run stops") if paper else ("full stride", "a run starts and ends")
    for level, style, meaning in zip(levels, ("--", ":"), words, strict=True):
        line(level, color=INK, linewidth=1, linestyle=style, label=meaning)
