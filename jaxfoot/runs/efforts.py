"""Whole runs: one effort from its build-up to its end, across lost frames and glitches."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from jaxtyping import Bool, Float

from jaxfoot.runs.found import Found
from jaxfoot.runs.glitches import mended_motion
from jaxfoot.runs.motion import really_seen, steps
from jaxfoot.runs.off_ball import Possession
from jaxfoot.runs.paper import carries_ball
from jaxfoot.runs.rules import RunRules, WholeRules
from jaxfoot.tracking.match import Match

RESPITE_SECONDS = 2.0
"""After this long below full stride, speeding up again is a new effort."""
MOST, ENOUGH = 1 / 2, 1 / 3
"""The share of an effort's metres that makes all of it an off-ball run; less will do if it starts
off the ball and the team keeps possession."""


def whole_runs(match: Match, rules: WholeRules, possession: Possession) -> Iterator[Found]:
    """Each player's runs in turn."""
    for player in range(len(match.players)):
        runner = _Runner(match, player, rules, possession)
        for effort, ended in runner.efforts():
            yield from runner.runs_in(effort, ended)


class _Runner:
    """One player's track. A slice is of its samples."""

    def __init__(
        self, match: Match, player: int, rules: WholeRules, possession: Possession
    ) -> None:
        self.match, self.player, self.rules, self.possession = match, player, rules, possession
        self.track = track = mended_motion(match, player, rules.smoothing)
        self.time = match.time[track.frames]
        self.seen = really_seen(match, player, track.frames)
        self.in_play = match.in_play[track.frames]
        self.striding = (track.speed >= rules.start_speed) & self.in_play
        # Speed beside a cut is half guessed, and trackers often lurch there.
        self.evidence = steps(self.time) * (self.striding & self.seen & track.settled)
        """The seconds that each sample adds to the proof of a run."""

    def efforts(self) -> Iterator[tuple[slice, str]]:
        """Each spell above `stop_speed` that holds a run, and why it ends."""
        track = self.track
        slow = track.speed <= self.rules.stop_speed
        # The end of the track is a gap too.
        stops = {"gap": track.gap, "jump": track.jump, "stoppage": ~self.in_play, "slowed": slow}
        stops = {why: np.append(where, True) for why, where in stops.items()}
        moving = self.in_play & ~slow
        joined = moving & np.roll(moving, 1) & ~track.gap & ~track.jump
        firsts = np.flatnonzero(moving & ~joined)
        afters = np.flatnonzero(moving & ~np.roll(joined, -1)) + 1
        proof = np.append(0, np.cumsum(self.evidence))
        likely = proof[afters] > proof[firsts]
        for first, after in zip(firsts[likely], afters[likely], strict=True):
            ended = next(why for why, where in stops.items() if where[after])
            if ended == "jump" and track.jump[first]:
                continue  # The track has leapt to somebody else's and back.
            for start, stop in pairwise([first, *self._respites(slice(first, after)), after]):
                if self._is_run(effort := slice(start, stop)):
                    yield effort, ended if stop == after else "slowed"

    def runs_in(self, effort: slice, ended: str) -> Iterator[Found]:
        """The effort as one run, unless an off-ball run is too small a part of it."""
        helped = self._with_team_mate(effort)
        clear = self.possession.clear_of_ball(self.player, self.track.frames[effort])
        if not self._proven(effort, helped & clear if self.possession.has_touches else helped):
            yield self._found(effort, ended, None)
            return
        first, last = effort.start + np.flatnonzero(helped)[[0, -1]]
        off_ball = slice(first, last + 1)
        # A run that is found, and goes on with the ball, is still the same move.
        teams = self.possession.team[self.track.frames[effort]]
        contested = (teams == 1 - self.match.team[self.player]).any()
        least = MOST if contested or not helped[: len(helped) // 4 + 1].any() else ENOUGH
        if self._metres(off_ball) >= least * self._metres(effort):
            yield self._found(effort, ended, off_ball)
        elif not self._is_run(off_ball):
            yield self._found(effort, ended, None)
        else:
            before, after = slice(effort.start, first), slice(last + 1, effort.stop)
            if self._is_run(before):
                yield self._found(before, "possession", None)
            yield self._found(off_ball, "possession" if last + 1 < effort.stop else ended, off_ball)
            if self._is_run(after):
                yield self._found(after, ended, None)

    def _with_team_mate(self, span: slice) -> Bool[np.ndarray, " samples"]:
        match, frames = self.match, self.track.frames[span]
        if self.possession.has_touches:
            return self.possession.with_team_mate(self.player, frames)
        # Without a tracked ball, the file's possession and its estimate of the ball must do.
        carrying = carries_ball(match, match.positions[frames, self.player], frames, RunRules())
        return (self.possession.owner[frames] == match.team[self.player]) & (not carrying)

    def _respites(self, span: slice) -> list[int]:
        """The slowest sample of each long easing between two spells at full stride."""
        strides = span.start + np.flatnonzero(self.striding[span])
        eased = np.flatnonzero(np.diff(self.time[strides]) > RESPITE_SECONDS)
        return [strides[i] + self.track.speed[strides[i] : strides[i + 1]].argmin() for i in eased]

    def _is_run(self, span: slice) -> bool:
        return self._proven(span) and np.ptp(self.time[span]) >= self.rules.min_seconds - 1e-6

    def _proven(self, span: slice, counted: np.ndarray | bool = True) -> bool:
        seconds = (self.evidence[span] * counted).sum()
        return seconds > 0 and seconds >= self.rules.stride_seconds - 1e-6

    def _metres(self, span: slice) -> float:
        """From the smoothed speed, since noise lengthens the path itself."""
        return float(np.trapezoid(self.track.speed[span], self.time[span]))

    def _peak_speed(self, span: slice) -> float:
        """The highest speed that is held for `stride_seconds`, which no brief lurch is."""
        speed, evidence = self.track.speed[span], self.evidence[span]
        fastest = np.argsort(-speed * (evidence > 0))
        held = np.cumsum(evidence[fastest]) >= self.rules.stride_seconds - 1e-6
        return float(speed[fastest[held.argmax()]])

    def _path(self, span: slice) -> Float[np.ndarray, "samples 2"]:
        time = self.time[span]
        samples = max(round(np.ptp(time) * self.track.frame_rate) + 1, len(time))
        even = np.linspace(time[0], time[-1], samples)
        axes = [np.interp(even, time, axis) for axis in self.track.points[:, span]]
        return np.column_stack(axes).astype(np.float32)

    def _found(self, span: slice, ended: str, off_ball: slice | None) -> Found:
        frames, path = self.track.frames[span], self._path(span)
        helped = self.track.frames[off_ball or span]
        team = self.match.team[self.player]
        return Found(
            runner=self.player,
            path=path,
            start_frame=frames[0],
            stride_frame=helped[self.striding[off_ball or span].argmax()],
            end_frame=frames[-1],
            in_possession=off_ball is not None or self.possession.of_team(team, frames),
            off_ball=off_ball is not None,
            off_ball_start_frame=helped[0],
            off_ball_end_frame=helped[-1],
            distance=self._metres(span),
            peak_speed=self._peak_speed(span),
            seen=self.seen[span].sum() / len(path),
            ended=ended,
            frame_rate=self.track.frame_rate,
        )
