"""One match on the board: the answer to each question that the page asks."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from jaxfoot.errors import JaxfootError
from jaxfoot.forecast import Model
from jaxfoot.forecast.batching import USUAL_SAMPLES
from jaxfoot.report.board import answers, landmarks
from jaxfoot.report.board.answers import Answer
from jaxfoot.report.board.questions import Drawing, Saving, Search, View, Where
from jaxfoot.report.board.saving import animation_of, shading_of
from jaxfoot.report.labels import team_label
from jaxfoot.report.markings import svg_pitch
from jaxfoot.report.pitch import TEAM_COLOURS
from jaxfoot.report.video import Animation, write_animation, write_still
from jaxfoot.report.video.overlays import control_shading
from jaxfoot.report.video.scenes import MatchScenes, Style
from jaxfoot.runs.detection import surroundings
from jaxfoot.scenes.origins import has_history
from jaxfoot.tactics import PACES, Moment, Pass, WhatIf
from jaxfoot.tracking.match import HOME, Match
from jaxfoot.tracking.match_clock import MatchClock
from jaxfoot.tracking.resample import SAME_INSTANT, frame_at, tracked_frame

REPLAY = Style(3.0, 10.0, names=True, control=False, samples=0, model=None, seed=0, credit="")
MOMENTS_KEPT = 16


class Board:
    """Replays show the whole pitch, estimated with hindsight. Forecasts get only `match`."""

    def __init__(self, match: Match, model: Model) -> None:
        self._match, self._clock = match, MatchClock.of(match)
        model.require_gap_filling("A drawn run")
        frames, protocol = np.arange(len(match.time)), model.protocol
        usable = has_history(match, frames, protocol)
        if not usable.any():
            raise JaxfootError(
                f"{match.name} is too short for the board: a forecast needs "
                f"{protocol.history_seconds:g} s of unbroken tracking. Give a longer file."
            )
        self._learnt = model.learnt.touches(match, frames, protocol)
        self._opening = landmarks.opening_frame(match, usable, self._learnt)
        self._around = surroundings(match)
        self._scenes = MatchScenes(self._around, REPLAY)
        self._labels = answers.labels_of(self._around.players)

        @lru_cache(MOMENTS_KEPT)
        def moment(frame: int, team: str | None) -> Moment:
            if not usable[frame]:
                raise JaxfootError(
                    f"A forecast needs {protocol.history_seconds:.0f} s of unbroken tracking, and "
                    "here it has only just started. Move on a little."
                )
            return Moment(match, float(match.time[frame]), int(match.period[frame]), model, team)

        self._moment_at = moment

    def warm_up(self) -> None:
        """Compile all that a drag needs, so that the first is as quick as the rest."""
        moment = self._moment_at(self._opening, None)
        self._answer(moment.what_if(samples=USUAL_SAMPLES))
        with suppress(JaxfootError):  # There may be no ball to pass.
            self._answer(moment.what_if(Pass((0, 0)), samples=USUAL_SAMPLES))

    def outline(self) -> Answer:
        """What never changes."""
        match = self._match
        return {
            "pitch": svg_pitch(match.pitch),
            "teams": [
                {"name": team_label(name), "colour": TEAM_COLOURS[team], "square": team != HOME}
                for team, name in enumerate(match.team_names)
            ],
            "frames": len(match.time),
            "frame_rate": match.frame_rate,
            "opening": self._opening,
            "paces": list(PACES),
        }

    @cached_property
    def landmarks(self) -> Answer:
        """The runs and passes."""
        runs = landmarks.off_ball_runs(self._match, self._around)
        return {"runs": runs, "passes": landmarks.passes(self._match)}

    def play(self, where: Where) -> Answer:
        """A moment, and what really happened around it."""
        match, frame = self._match, self._find(where)
        period, now = int(match.period[frame]), float(match.time[frame])
        everyone = answers.actors(self._around.players, self._labels)
        return answers.real_play(self._replay(frame), everyone, now) | {
            "frame": frame,
            "period": period,
            "time": round(now, 4),
            "clock": self._clock.text(period, now),
            "home_direction": int(match.attack_direction(HOME, frame)),
            "learnt": bool(self._learnt[frame]),
        }

    def what_if(self, drawing: Drawing) -> Answer:
        """The futures that go with a drawing."""
        moment = self._moment(drawing)
        return self._answer(moment.what_if(*drawing.changes, samples=drawing.samples))

    def suggest(self, search: Search) -> Answer:
        """A run for one player, beside the rest of a drawing."""
        moment = self._moment(search.drawing)
        run = moment.suggest_run(search.player, *search.drawing.changes, samples=USUAL_SAMPLES).run
        return {"player": run.player, "route": run.route, "pace": run.pace}

    def control(self, view: View) -> Answer:
        """Pitch control through the seconds of a view."""
        drawing = view.drawing
        if view.real:
            shading, now = self._real(drawing, control=True).shading, drawing.time
        else:
            what_if = self._moment(drawing).what_if(*drawing.changes, samples=USUAL_SAMPLES)
            shading, now = shading_of(what_if), 0.0
        if shading is None:
            return {"times": [], "maps": []}
        return {
            "times": answers.listed(shading.times - now),
            "maps": answers.listed(shading.values),
        }

    def save(self, saving: Saving) -> bytes:
        """A video or a picture of a what-if, or of what happened."""
        drawing, seconds = saving.drawing, saving.seconds
        if saving.real:
            play, seconds = self._real(drawing, saving.control), seconds + drawing.time
        else:
            moment = self._moment(drawing)
            what_if = moment.what_if(*drawing.changes)
            play = animation_of(moment, what_if, saving.sample, saving.control)
            if saving.format == "png":  # At the moment itself, nobody has responded yet.
                ends = [len(path) - 1 for path in what_if.plan.paths.values()]
                seconds = seconds if seconds > 0 else what_if.seconds[max(ends, default=-1)]
                play = replace(play, trail_seconds=np.inf)
        with TemporaryDirectory() as folder:
            file = Path(folder, f"board.{saving.format}")
            if saving.format == "png":
                write_still(play, file, float(np.clip(seconds, *play.times[[0, -1]])))
            else:
                write_animation(play, file)
            return file.read_bytes()

    def _answer(self, what_if: WhatIf) -> Answer:
        return answers.futures(what_if, answers.actors(what_if.players, self._labels))

    def _moment(self, drawing: Drawing) -> Moment:
        return self._moment_at(
            tracked_frame(self._match, drawing.time, drawing.period), drawing.team
        )

    def _real(self, drawing: Drawing, control: bool) -> Animation:
        play = self._replay(tracked_frame(self._match, drawing.time, drawing.period))
        shading = control_shading(self._around, drawing.period, play.times) if control else None
        return replace(play, shading=shading)

    def _replay(self, frame: int) -> Animation:
        """The unbroken stretch around a frame."""
        now = self._match.time[frame] + SAME_INSTANT
        return [play for play in self._scenes.moment(frame) if play.times[0] <= now][-1]

    def _find(self, where: Where) -> int:
        match = self._match
        if where.frame is not None:
            return min(max(where.frame, 0), len(match.time) - 1)
        if where.clock is not None:
            if not (found := self._clock.find(where.clock)):
                raise JaxfootError(f"Nothing is tracked at {where.clock}. Choose another time.")
            # In a break, such as a broadcast's replay, this is where tracking starts again.
            frame = int(frame_at(match, *found))
            return frame + bool(match.time[frame] < found[1] - SAME_INSTANT)
        if where.time is None:
            raise JaxfootError("Give a frame, a clock reading or a time.")
        return tracked_frame(match, where.time, where.period)
