"""Sampled futures, each on a small pitch with its passes, beside what really happened."""

import textwrap
from collections import Counter
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from jaxtyping import Float, Int

from jaxfoot.forecast import Forecast
from jaxfoot.forecast.holders import handovers, next_receiver
from jaxfoot.report.forecast_parts import (
    NOT_CAUSE,
    WAYPOINT,
    RealPlay,
    add_key,
    colour_of,
    draw_agents,
    draw_waypoints,
    heading,
    name_of,
    view_of,
)
from jaxfoot.report.pitch import BALL_COLOUR, GREY, TEAM_MARKERS, draw_pitch, new_figure, plain
from jaxfoot.report.wording import counted
from jaxfoot.tracking import NOBODY, Match, ball_actions
from jaxfoot.tracking.resample import frame_at, stretch_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_SAMPLES, COLUMNS, INCHES = 12, 4, 4.0
_CONTEXT_SECONDS = 20
"""Of play on either side, from which the real touches are inferred."""
_OTHERS: dict[str, Any] = {"lw": 0.9, "alpha": 0.45, "ms": 5, "mew": 0}
_BALL: dict[str, Any] = {"c": BALL_COLOUR, "lw": 1.8}
Holders = Int[np.ndarray, " origin_and_steps"]
"""As a row of `Forecast.holder`."""


def samples_figure(forecast: Forecast, unchanged: Forecast | None = None) -> "Figure":
    """The first samples of a forecast from one time. They are in no order of likelihood."""
    assert forecast.samples is not None and forecast.holder is not None
    match, (_, total, steps, _) = forecast.match, forecast.samples.shape
    real, count = RealPlay.around(forecast, steps), min(total, MOST_SAMPLES)
    futures = [real.future]
    futures += [real.with_paths(forecast.who, forecast.samples[:, each]) for each in range(count)]
    holders = [
        _real_holders(forecast, steps, forecast.holder[0, 0, 0]),
        *forecast.holder[0, :count],
    ]
    has_ball = 0 in real.who
    followed = np.isin(real.who, [0, *forecast.waypoints])
    followed |= not has_ball
    touches = [_at_touches(real.who, *each)[1] for each in zip(futures, holders, strict=True)]
    view = view_of(match, [*touches, *(future[followed] for future in futures)])

    across, up = view[1] - view[0]
    columns = min(COLUMNS, 2 + -(-count // 2))
    rows = max(2, -(-(count + 4) // columns))
    figure = new_figure(columns * INCHES, rows * (INCHES * up / across + 0.4) + 1.3)
    grid = figure.add_gridspec(rows, columns)
    small = [grid[at] for at in np.ndindex(rows, columns) if max(at) > 1]
    cells = zip([grid[:2, :2], *small], futures, holders, strict=False)
    for number, (cell, future, holder) in enumerate(cells):
        axes = figure.add_subplot(cell)
        draw_pitch(axes, match.pitch)
        axes.set(xlim=view[:, 0], ylim=view[:, 1])
        _draw_future(axes, match, real.who, future, holder, large=not number)
        words = _story(match, holder)
        if number:
            draw_waypoints(axes, forecast)
        if not has_ball:
            title = f"Sample {number}" if number else "What happened"
        elif number:
            title = textwrap.fill(f"{number}. {words}", 48, max_lines=2, placeholder=" …")
        else:
            hidden = np.isnan(future[real.who == 0]).any()
            title = f"What happened{', with the ball partly out of view' * bool(hidden)}: {words}"
            title = textwrap.fill(title, 76, max_lines=2, placeholder=" …")
        weight = "normal" if number else "bold"
        axes.set_title(plain(title), fontsize=10 if number else 12, weight=weight, loc="left")

    seconds = steps * forecast.protocol.frame_seconds
    which = f"The first {count} of " * (count < total) + counted(total, "sampled future")
    lines = [
        heading(forecast),
        f"{which} of the next {seconds:.3g} s: {forecast.description}",
        _chances("Next to get the ball", forecast) if has_ball else "The ball is not in view.",
        _chances("Without the change", unchanged) * has_ball,
        NOT_CAUSE * bool(unchanged),
    ]
    figure.suptitle(plain("\n".join(filter(None, lines))), fontsize=13, wrap=True)
    key = {
        "the ball's path, from its start": _BALL | {"marker": ">"},
        "the ball is still on its way": {
            "c": BALL_COLOUR,
            "marker": "$?$",
            "ls": "",
            "mew": 0,
            "ms": 9,
        },
        "a player on getting the ball": {"c": GREY, "marker": "o", "ms": 13, "ls": ""},
        "a player's path, and its end": _OTHERS | {"c": GREY, "marker": "o"},
    }
    add_key(figure, match, key | ({"waypoint": WAYPOINT} if forecast.waypoints else {}))
    return figure


def _real_holders(forecast: Forecast, steps: int, passer: int) -> Holders:
    match, origin = forecast.match, forecast.origin[0]
    period, ahead = (
        int(match.period[origin]),
        np.arange(steps + 1) * forecast.protocol.frame_seconds,
    )
    times = match.time[origin] + ahead
    part = match.between(period, times[0] - _CONTEXT_SECONDS, times[-1] + _CONTEXT_SECONDS)
    frames, actions = frame_at(part, period, times), ball_actions(part)
    holder = np.append(actions.last_player[frames[0]], actions.carrier[frames[1:]])
    # With hindsight a pass may just have arrived. Start from its passer, as the samples do.
    lately = actions.last_player[max(frame_at(part, period, times[0] - 1), 0) : frames[0]]
    holder[0] = passer - 1 if passer - 1 in lately else holder[0]
    # A first-time pass may be over between two steps.
    touched = 1 + np.flatnonzero(np.diff(np.append(holder[0], actions.last_player[frames[1:]])))
    holder[touched] = actions.last_player[frames[touched]]
    unbroken = times <= part.time[stretch_of(part, frames[:1])[0, 1] - 1]
    return np.where((holder != NOBODY) & unbroken, holder + 1, NOBODY)


def _touches(holder: Holders) -> list[int]:
    """The step at which each player in turn gets the ball."""
    held = np.flatnonzero(holder != NOBODY)[:1].tolist()
    return held + handovers(holder[None])[2].tolist()


def _story(match: Match, holder: Holders) -> str:
    """Such as "Reus → Hakimi, lost to Alaba". A question mark is a ball still on its way."""
    players = holder[_touches(holder)].tolist()
    if not players:
        return "nobody has the ball"
    words = name_of(match, players[0])
    if holder[-1] != NOBODY and len(players) == 1:
        return f"{words} keeps it"
    for passer, receiver in pairwise(players):
        kept = match.team[passer - 1] == match.team[receiver - 1]
        words += f"{' →' if kept else ', lost to'} {name_of(match, receiver)}"
    return words + " → ?" * bool(holder[-1] == NOBODY)


def _chances(words: str, forecast: Forecast | None) -> str:
    """The likeliest next receivers, over all the samples."""
    if forecast is None or forecast.holder is None:
        return ""
    drawn = next_receiver(forecast.holder[0])
    chances = []
    for who, count in Counter(drawn.tolist()).most_common(4):
        name = "nobody new" if who == NOBODY else name_of(forecast.match, who)
        chances.append(f"{name} ({count / len(drawn):.0%})")
    return f"{words}: {', '.join(chances)}"


def _draw_future(
    axes: "Axes",
    match: Match,
    who: Int[np.ndarray, " agents"],
    future: Float[np.ndarray, "agents steps 2"],
    holder: Holders,
    large: bool,
) -> None:
    for each, path in zip(who, future, strict=True):
        seen = np.flatnonzero(~np.isnan(path[:, 0]))
        if each:
            marker = TEAM_MARKERS[match.team[each - 1]]
            look: dict[str, Any] = _OTHERS | {"ms": 5 + 3 * large}
            look |= {"alpha": 1} if each in holder else {}
            axes.plot(
                *path.T, c=colour_of(match, each), marker=marker, markevery=[seen[-1]], **look
            )
        elif len(far := np.flatnonzero(np.linalg.norm(path - path[seen[-1]], axis=1) > 1)):
            axes.plot(*path.T, zorder=3, **_BALL)
            head = {"arrowstyle": "-|>", "color": BALL_COLOUR, "mutation_scale": 16, "shrinkB": 0}
            axes.annotate("", path[seen[-1]], path[far[-1]], arrowprops=head, zorder=3)

    shown, points = _at_touches(who, future, holder)
    if 0 in who and holder[0] in who:  # A pass that is already on its way.
        axes.plot(*points[[0, -1]].T, ls=":", **_BALL)
    draw_agents(axes, match, shown, points, 20 if large else 14, INCHES * (1 + large))


def _at_touches(
    who: Int[np.ndarray, " agents"], future: Float[np.ndarray, "agents steps 2"], holder: Holders
) -> tuple[Int[np.ndarray, " shown"], Float[np.ndarray, "shown 2"]]:
    """Each player in view who gets the ball, and where; and last the ball, where it starts."""
    moments = [(holder[step], step) for step in _touches(holder)] + [(0, 0)]
    places = [(row, step) for each, step in moments for row in np.flatnonzero(who == each)]
    rows, steps = np.array(places, int).reshape(-1, 2).T
    return who[rows], future[rows, steps]
