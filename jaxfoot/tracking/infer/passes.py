"""From touches to passes, shots and balls out of play. Unlike possession, this looks ahead."""

import numpy as np
from jaxtyping import Bool, Int

from jaxfoot.tracking.infer.actions import BallActions, BallState, Kicks, Outcome
from jaxfoot.tracking.infer.touches import Motion, motion_of, on_the_ball
from jaxfoot.tracking.match import HOME, NOBODY, Match

LOST_SECONDS = 3.0
"""After this long without a sight of the ball, anything may have happened to it."""


def ball_actions(match: Match) -> BallActions:
    """Find who has the ball in each frame, and each pass, shot and ball out of play.

    A match with no ball gives no passes, and a `state` of UNKNOWN throughout.

    Args:
        match: The match. Positions marked in `Match.filled` are ignored.

    >>> actions = jaxfoot.tracking.ball_actions(match)
    >>> bool(actions.passes.completed.mean() > 0.5)
    True
    """
    motion = motion_of(match)
    steps = len(motion.frames)
    seen = ~np.isnan(motion.ball)
    holder = on_the_ball(motion) if seen.sum() > 1 else np.full(steps, NOBODY)
    holder[~seen] = NOBODY
    alive = match.in_play[motion.frames]
    half = np.array([match.pitch.length, match.pitch.width]) / 2
    outside = (np.abs(motion.ball.real) > half[0]) | (np.abs(motion.ball.imag) > half[1])
    sightings = np.flatnonzero(seen)
    lost = sightings[np.diff(motion.clock[sightings], append=np.inf) > LOST_SECONDS]
    stops = np.flatnonzero(alive[:-1] & ~alive[1:]) + 1

    touches = np.flatnonzero(holder != NOBODY)
    following = np.append(touches[1:], steps)[: len(touches)]
    gone, stop = _next(lost, touches, steps), _next(stops, touches + 1, steps)
    end = np.minimum(following, np.minimum(gone, stop))
    receiver = np.where(end == following, np.append(holder, NOBODY)[following], NOBODY)
    kept = receiver == holder[touches]
    state, last = np.full(steps, BallState.UNKNOWN, np.int8), np.full(steps, NOBODY)
    start, stop_at = touches[~kept], end[~kept]
    player, receiver = holder[start], receiver[~kept]
    stop_at = sightings[sightings.searchsorted(stop_at, "right") - 1]
    outcome = np.select(
        [
            (receiver != NOBODY) & (match.team[receiver] == match.team[player]),
            receiver != NOBODY,
            outside[stop_at],
            ~alive[end[~kept]],
        ],
        [Outcome.TEAM_MATE, Outcome.OPPONENT, Outcome.OUT, Outcome.STOPPED],
        Outcome.UNKNOWN,
    )
    xy = np.column_stack([motion.ball.real, motion.ball.imag])
    kicks = Kicks(player, receiver, start, stop_at, xy[start], xy[stop_at], outcome)
    metres = np.abs(motion.ball[stop_at] - motion.ball[start])
    live = alive[start] | alive[stop_at]
    shot = live & _is_shot(match, motion, kicks)
    passed = live & ~shot & (metres > np.where(kicks.completed, 2, 5))

    doing = np.full(len(touches), BallState.HELD)
    doing[~kept] = np.select([shot, passed], [BallState.SHOT, BallState.PASS], BallState.LOOSE)
    latest = touches.searchsorted(np.arange(steps), "right") - 1
    within = (latest >= 0) & (np.arange(steps) <= np.append(end, -1)[latest])
    state[within], last[within] = doing[latest[within]], holder[touches[latest[within]]]
    state[touches] = BallState.HELD
    dead = ~alive & (state != BallState.PASS) & (state != BallState.SHOT)
    state[dead], last[dead] = BallState.DEAD, NOBODY

    step = motion.frames.searchsorted(np.arange(len(match.time)), "right") - 1
    frames = motion.frames
    kicks = Kicks(player, receiver, frames[start], frames[stop_at], xy[start], xy[stop_at], outcome)
    return BallActions(
        carrier=np.where(state == BallState.HELD, last, NOBODY)[step],
        last_player=last[step],
        state=state[step],
        passes=kicks[passed],
        shots=kicks[shot],
        outs=kicks[alive[start] & (outcome == Outcome.OUT)],
    )


def _next(
    events: Int[np.ndarray, " events"], steps: Int[np.ndarray, " steps"], never: int
) -> Int[np.ndarray, " steps"]:
    """The first event at or after each step."""
    return np.append(events, never)[events.searchsorted(steps)]


def _is_shot(match: Match, motion: Motion, kicks: Kicks) -> Bool[np.ndarray, " kicks"]:
    periods = match.period[motion.frames[kicks.start]].tolist()
    home = np.array([match.home_direction[period] for period in periods])
    forward = np.where(match.team[kicks.player] == HOME, home, -home)
    origin, end = motion.ball[kicks.start] * forward, motion.ball[kicks.end] * forward
    to_goal, path = match.pitch.length / 2 - origin, end - origin
    seconds = np.maximum(motion.clock[kicks.end] - motion.clock[kicks.start], 0.1)
    wide = origin.imag + path.imag * to_goal.real / np.maximum(path.real, 1e-3)
    aimed = (path.real > 1) & (np.abs(wide) < 7) & (np.abs(to_goal) < 30)
    return aimed & ~kicks.completed & (np.abs(path) / seconds > 10)
