"""A moment or a run of a real match, as animations."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from jaxfoot.errors import JaxfootError
from jaxfoot.report.clips import outcome_words
from jaxfoot.report.labels import full_name, short_name, team_label
from jaxfoot.report.match_clock import MatchClock
from jaxfoot.report.video.animation import Agent, Animation, Arrow
from jaxfoot.runs.collection import Runs
from jaxfoot.runs.detection import surroundings
from jaxfoot.tracking.infer.passes import ball_actions
from jaxfoot.tracking.match import HOME, TEAMS, Match
from jaxfoot.tracking.resample import SAME_INSTANT, frames_between, sample, stretch_of

if TYPE_CHECKING:
    from jaxfoot.forecast import Model

STEP_SECONDS = 0.04
SAME_PLACE_METRES = 3.0
"""A run's own path is smoothed, so it starts only near its runner."""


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
        self._teams = " v ".join(map(team_label, match.team_names))

    def moment(self, frame: int) -> Iterator[Animation]:
        """The play around a frame, in one animation for each unbroken stretch of tracking."""
        match, style = self._match, self._style
        period, now = int(match.period[frame]), match.time[frame]
        for first, stop in match.stretches[match.period[match.stretches[:, 0]] == period]:
            start = max(match.time[first], now - style.before)
            end = min(match.time[stop - 1], now + style.after)
            if start <= end:
                play = self._play(first, start, end)
                play = replace(
                    play, title=self._teams, caption=f"The play around {self._when(frame)}."
                )
                yield self._finished(play, first, frame if first <= frame < stop else None)

    def runs(self, runs: Runs) -> Iterator[Animation]:
        """Each run, turned so that the runner attacks to the right."""
        table, origins = runs.table, [None] * len(runs)
        runners = [self._runner(run) for run in table.itertuples()]
        table = _with_outcomes(self._match, table)
        if self._style.samples:
            from jaxfoot.runs import pull  # It loads JAX.

            origins = pull.origins(self._match, table).tolist()
        for row, run in enumerate(table.itertuples()):
            player, frame = self._match.players[runners[row]], run.start_frame
            first, stop = stretch_of(self._match, np.array(frame))
            start = max(self._match.time[first], run.start - self._style.before)
            end = min(self._match.time[stop - 1], run.end + self._style.after)
            play = replace(
                self._play(frame, start, end, runners[row]),
                title=f"{full_name(player)}: {_kind(run)}",
                caption=f"{_story(run)} {self._teams}, {self._when(frame)}, run {run.run}.",
                arrows=[Arrow(runs.paths[row], player.team, "The run")],
            )
            play = self._finished(play, frame, origins[row])
            yield play if run.direction > 0 else _turned(play)

    def _runner(self, run: Any) -> int:
        """Saved runs are checked against the play, since a file's name proves nothing."""
        match, frame = self._match, run.start_frame
        if frame < len(match.time) and abs(match.time[frame] - run.start) < SAME_INSTANT:
            near = np.hypot(*(match.positions[frame] - [[run.x_start, run.y_start]]).T)
            for index, player in enumerate(match.players):
                same = (TEAMS[player.team], player.id) == (run.team, run.player)
                if same and not near[index] > SAME_PLACE_METRES:
                    return index
        raise JaxfootError(
            f"Run {run.run} was not detected in {match.name} as it is now. Give the run's own "
            f"match, {run.match}, or detect the runs again."
        )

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
            play = replace(play, shading=shading)
        if style.model and origin is not None:
            from jaxfoot.report.video.overlays import sampled_futures

            futures, note = sampled_futures(match, origin, style.model, style.samples, style.seed)
            caption = f"{play.caption} {note}"
            play = replace(play, futures=futures, caption=caption)
        return play

    def _when(self, frame: int) -> str:
        return self._clock.text(int(self._match.period[frame]), self._match.time[frame])


def _with_outcomes(match: Match, table: pd.DataFrame) -> pd.DataFrame:
    """Runs that were detected without their value gain only what a caption says."""
    if "targeted" not in table:
        from jaxfoot.runs.value import run_frames
        from jaxfoot.runs.value_outcomes import outcomes

        own = table[table.off_ball]
        actions = ball_actions(match)
        found = outcomes(match, actions, *run_frames(match, own))
        table = table.join(found.set_axis(own.index))
    return table.assign(outcome=outcome_words(table), shot=table.shot.fillna(False).astype(bool))


def _kind(run: Any) -> str:
    if isinstance(run.name, str):
        return run.name
    if run.off_ball:
        return "off-ball run"
    return "run in possession" if run.in_possession else "run out of possession"


def _story(run: Any) -> str:
    words = [f"{run.distance:.0f} m in {run.duration:.1f} s."]
    if isinstance(outcome := run.outcome, str):
        words.append(f"{outcome.capitalize()}.")
    if run.shot:
        words.append("A shot followed.")
    return " ".join(words)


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
