"""The runs of Ready Player Run (section 3.1): from a burst until the player slows or brakes."""

from collections.abc import Iterator

import numpy as np
from jaxtyping import Bool, Float, Int

from jaxfoot.runs.found import Found
from jaxfoot.runs.motion import Motion, motion, norm, really_seen
from jaxfoot.runs.rules import RunRules
from jaxfoot.tracking.infer.possession import last_in_possession
from jaxfoot.tracking.jumps import TOP_SPEED
from jaxfoot.tracking.match import NOBODY, Match

ENDINGS = ("gap", "jump", "stoppage", "possession", "slowed", "braked")
"""Why a run ends. Where several apply at once, the first counts."""


def paper_runs(match: Match, rules: RunRules) -> Iterator[Found]:
    """Each player's runs in turn."""
    owner = last_in_possession(match)
    for player, team in enumerate(match.team):
        track = motion(match, player, rules.smoothing)
        for first, last, ended in _bursts(track, match.in_play, owner, rules):
            frames, peak = track.frames[first : last + 1], track.speed[first : last + 1].max()
            start, end = frames[0], frames[-1]
            seen = really_seen(match, player, frames).mean()
            brief = match.time[end] - match.time[start] < rules.min_seconds - 1e-6
            # A jump that a vendor has smoothed out passes as single steps, but not as a speed.
            if brief or peak > TOP_SPEED or not seen:
                continue
            path = match.positions[frames, player].astype(np.float32)
            in_possession = owner[start] == team
            yield Found(
                runner=player,
                path=path,
                start_frame=start,
                stride_frame=start,
                end_frame=end,
                in_possession=in_possession,
                off_ball=in_possession and not carries_ball(match, path, frames, rules),
                off_ball_start_frame=start,
                off_ball_end_frame=end,
                distance=norm(np.diff(path.T)).sum(dtype=float),
                peak_speed=peak,
                seen=seen,
                ended=ended,
                frame_rate=track.frame_rate,
            )


def carries_ball(
    match: Match,
    path: Float[np.ndarray, "samples 2"],
    frames: Int[np.ndarray, " samples"],
    rules: RunRules,
) -> bool:
    """Whether the ball, when seen, is at the runner's feet for most of the run or of its start."""
    metres = np.hypot(*(match.ball[frames] - path).T)
    votes = (metres <= rules.carry_metres).astype(int) - (metres > rules.carry_metres)
    early = match.time[frames] - match.time[frames[0]] <= rules.carry_seconds + 1e-6
    return bool(votes.sum() > 0 or votes[early].sum() > 0)


def _bursts(
    track: Motion,
    in_play: Bool[np.ndarray, " frames"],
    owner: Int[np.ndarray, " frames"],
    rules: RunRules,
) -> Iterator[tuple[int, int, str]]:
    """The first and last sample of each burst, and why it ends."""
    in_play, team = in_play[track.frames], owner[track.frames]
    before = np.roll(team, 1)
    stops = np.stack(
        [
            track.gap,
            track.jump,
            ~in_play,
            (team != before) & (before != NOBODY),
            track.speed <= rules.stop_speed,
            track.acceleration < rules.stop_acceleration,
        ]
    )
    # The end of the track is a gap too.
    stops = np.pad(stops, ((0, 0), (0, 1)), constant_values=True)
    stop_samples = np.flatnonzero(stops.any(0))
    fast = (track.speed >= rules.start_speed) & (track.acceleration >= rules.start_acceleration)
    starts = np.flatnonzero(fast & in_play & track.settled)
    # Of the starts that share their next stop, the first begins the run.
    following = stop_samples[np.searchsorted(stop_samples, starts, side="right")]
    stop, earliest = np.unique(following, return_index=True)
    ending = stops[:, stop].argmax(0)
    # The frame in which a runner has slowed is still the run's; one past a gap or a whistle is not.
    last = stop - (ending < ENDINGS.index("slowed"))
    return zip(starts[earliest], last, np.take(ENDINGS, ending).tolist(), strict=True)
