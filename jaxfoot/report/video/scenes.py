"""A moment or a run of a real match, as animations."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from jaxfoot.errors import JaxfootError
from jaxfoot.report import wording
from jaxfoot.report.labels import full_name, short_name, team_label
from jaxfoot.report.video.animation import Agent, Animation, Arrow
from jaxfoot.runs.collection import Runs
from jaxfoot.runs.detection import check_detected_in, surroundings
from jaxfoot.tracking.infer.passes import ball_actions
from jaxfoot.tracking.match import HOME, Match
from jaxfoot.tracking.match_clock import MatchClock
from jaxfoot.tracking.resample import frames_between, sample, stretch_of

if TYPE_CHECKING:
    from jaxfoot.forecast import Model

STEP_SECONDS = 0.04
SAME_PLACE_METRES = 3.0
"""A run's own path is smoothed, so its ends lie only near its runner."""


@dataclass(frozen=True)
class Style:
    """What each clip shows, as `write_video` describes it. A `model` is there for `samples`."""

    before: float
    after: float
    names: bool
    control: bool
    samples: int
    model: "Model | None"
    seed: int
    credit: str


class MatchScenes:
    """Cuts animations out of one match, with the players who are out of view estimated."""

    def __init__(self, match: Match, style: Style) -> None:
        self._match, self._style = surroundings(match), style
        self._clock = MatchClock.of(match)
        self._agents = Agent.ball_and_players(self._match.players)

    def moment(self, frame: int) -> Iterator[Animation]:
        """The play around a frame, in one animation for each unbroken stretch of tracking."""
        match, style = self._match, self._style
        teams = " v ".join(map(team_label, match.team_names))
        period, now = int(match.period[frame]), match.time[frame]
        for first, stop in match.stretches[match.period[match.stretches[:, 0]] == period]:
            start = max(match.time[first], now - style.before)
            end = min(match.time[stop - 1], now + style.after)
            if start <= end:
                play = self._play(first, start, end)
                play = replace(play, title=teams, caption=f"The play around {self._when(frame)}.")
                yield self._finished(play, first, frame if first <= frame < stop else None)

    def runs(self, runs: Runs) -> Iterator[Animation]:
        """Each run, turned so that the runner attacks to the right."""
        table, origins = _described(self._match, runs), [None] * len(runs)
        if self._style.samples:
            from jaxfoot.runs import pull  # It loads JAX.

            origins = pull.origins(self._match, table).tolist()
        for row, run in enumerate(table.itertuples()):
            player, frame = self._match.players[run.runner], run.start_frame
            first, stop = stretch_of(self._match, np.array(frame))
            start = max(self._match.time[first], run.start - self._style.before)
            end = min(self._match.time[stop - 1], run.end + self._style.after)
            play = replace(
                self._play(frame, start, end, run.runner),
                title=f"{full_name(player)}: {_kind(run)}",
                caption=f"Run {run.run} at {self._when(frame)}, {_story(run)}",
                arrows=[Arrow(runs.paths[row], player.team, "The run")],
            )
            play = self._finished(play, frame, origins[row])
            yield play if run.direction > 0 else _turned(play)

    def _play(self, anchor: int, start: float, end: float, runner: int | None = None) -> Animation:
        """The ball and every player between two times of the stretch that holds a frame."""
        match, anchors = self._match, np.array([anchor])
        times = start + STEP_SECONDS * np.arange(int((end - start + 1e-4) / STEP_SECONDS) + 1)
        placed, sighted = (
            sample(match, anchors, times - match.time[anchor], with_filled)[0]
            for with_filled in (True, False)
        )
        first, stop = frames_between(match, anchors, *(times[[0, -1]] - match.time[anchor]))
        keeper = np.append(False, match.goalkeeper[first[0] : stop[0]].any(0))
        agents = [
            replace(agent, name=agent.name * self._style.names, keeper=bool(in_goal))
            for agent, in_goal in zip(self._agents, keeper, strict=True)
        ]
        if runner is not None:
            name = short_name(match.players[runner])
            agents[1 + runner] = replace(agents[1 + runner], name=name, highlighted=True)
        return Animation(
            times,
            placed,
            agents,
            estimated=np.isnan(sighted[..., 0]) & ~np.isnan(placed[..., 0]),
            pitch=match.pitch,
            team_names=match.team_names,
            home_direction=int(match.attack_direction(HOME, int(anchor))),
            credit=self._style.credit,
            clock=partial(self._clock.text, int(match.period[anchor])),
        )

    def _finished(self, play: Animation, anchor: int, origin: int | None) -> Animation:
        match, style = self._match, self._style
        if style.control:
            from jaxfoot.report.video.overlays import control_shading

            shading = control_shading(match, int(match.period[anchor]), play.times)
            if shading.values.any():
                play = replace(play, shading=shading)
            else:
                play = replace(play, caption=f"{play.caption} Pitch control needs the ball.")
        if style.model and origin is not None:
            from jaxfoot.report.video.overlays import sampled_futures

            focus = next((who for who, each in enumerate(play.agents) if each.highlighted), 0)
            futures, note = sampled_futures(
                match, origin, focus, style.model, style.samples, style.seed
            )
            caption = f"{play.caption} {note}"
            play = replace(play, futures=futures, caption=caption)
        return play

    def _when(self, frame: int) -> str:
        return self._clock.text(int(self._match.period[frame]), self._match.time[frame])


def _described(match: Match, runs: Runs) -> pd.DataFrame:
    """The table with each run's `runner`, as an index, and its `outcome` in the report's words."""
    from jaxfoot.runs.value_outcomes import outcomes, run_frames  # It loads JAX.

    check_detected_in(runs, match)
    table = runs.table.assign(runner=run_frames(match, runs.table)[0])
    # Next week's match may have the same name, clock and identifiers.
    ends = match.positions[table[["start_frame", "end_frame"]].T, table.runner.to_numpy()[None]]
    saved = np.array([table[["x_start", "y_start"]], table[["x_end", "y_end"]]])
    if (np.linalg.norm(ends - saved, axis=-1) > SAME_PLACE_METRES).all(0).mean() > 0.5:
        raise JaxfootError(
            f"These runs were not detected in {match.name} as it is now. Give their own match, or "
            "detect them again."
        )
    if "targeted" not in table:  # They were detected without their value.
        own = table[table.off_ball]
        found = outcomes(match, ball_actions(match), *run_frames(match, own))
        table = table.join(found.set_axis(own.index))
    return table.assign(outcome=wording.outcomes(table), shot=table.shot.fillna(False).astype(bool))


def _kind(run: Any) -> str:
    if run.off_ball:
        return run.name if isinstance(run.name, str) else wording.UNNAMED.lower()
    return "run in possession" if run.in_possession else "run out of possession"


def _story(run: Any) -> str:
    words = f"{run.distance:.0f} m in {run.duration:.1f} s."
    if run.off_ball:
        words += f" {run.outcome}: {wording.OUTCOMES[run.outcome]}."
    return words + " A shot followed." * run.shot


def _turned(play: Animation) -> Animation:
    """The same from the other touchline."""
    futures, shading = play.futures, play.shading
    return replace(
        play,
        positions=-play.positions,
        home_direction=-play.home_direction,
        arrows=[replace(arrow, points=-arrow.points) for arrow in play.arrows],
        futures=futures and replace(futures, positions=-futures.positions),
        shading=shading and replace(shading, values=shading.values[:, ::-1, ::-1]),
    )
