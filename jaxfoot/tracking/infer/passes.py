"""From touches to passes, shots and balls out of play. Unlike possession, this looks ahead."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float, Int

from jaxfoot.tracking.infer.actions import BallActions, BallState, Kicks, Outcome
from jaxfoot.tracking.infer.motion import Motion, motion_of
from jaxfoot.tracking.infer.stoppages import Stoppages, find_stoppages
from jaxfoot.tracking.infer.touches import on_the_ball
from jaxfoot.tracking.match import NOBODY, Match

SHORTEST_PASS, SHORTEST_FAILED_PASS = 2.0, 4.0
"""Metres. A ball that an opponent takes from closer than this was lost in a duel."""
KICK_SPEED = 5.0
"""Metres a second. A slower ball that finds no team-mate has only run away from its player."""
LONGEST_BLOCK = 12.0
"""Metres. An opponent's ball that is sent further first time was probably aimed."""
FIRST_TIME_SECONDS = 0.7
"""A player who has the ball for less than this has touched it once."""
RESTART_SECONDS = 1.5
"""How long after the kick that restarts play the ball's state may still say that it is dead."""
SHOT_METRES, SHOT_WIDE_METRES = 35.0, 8.0
"""How far from the middle of the goal a shot may start, and may cross the goal line."""


def ball_actions(match: Match) -> BallActions:
    """Find who has the ball in each frame, and each pass, shot and ball out of play.

    A match with no ball gives no passes, and nobody ever has the ball.

    Args:
        match: The match. Positions marked in `Match.filled` are ignored.

    >>> actions = jaxfoot.tracking.ball_actions(match)
    >>> bool(actions.passes.completed.mean() > 0.5)
    True
    """
    motion = motion_of(match)
    holder, stoppages = on_the_ball(motion), find_stoppages(motion)
    # Until the end, `start` and `end` count the steps of `motion`, and not frames.
    journeys = _journeys(motion, holder, stoppages)
    kicks = journeys[journeys.receiver != journeys.player]
    live = _is_live(motion, kicks, stoppages.in_play)
    shot = live & _is_shot(motion, kicks)
    passed = live & ~shot & _is_pass(motion, kicks)

    doing = np.full(len(journeys), BallState.HELD)
    doing[journeys.receiver != journeys.player] = np.select(
        [shot, passed], [BallState.SHOT, BallState.PASS], BallState.LOOSE
    )
    steps = motion.past.frames
    journey = journeys.start.searchsorted(steps, "right") - 1
    known = steps <= np.append(journeys.end, -1)[journey]
    state = np.where(known, np.append(doing, 0)[journey], BallState.UNKNOWN).astype(np.int8)
    state[holder != NOBODY] = BallState.HELD
    in_play = stoppages.in_play.copy()
    in_play[kicks.start[shot | passed]] = True
    state[~in_play & (state != BallState.PASS) & (state != BallState.SHOT)] = BallState.DEAD
    last = np.where(
        known & (state != BallState.DEAD), np.append(journeys.player, 0)[journey], NOBODY
    )

    def in_frames(chosen: Bool[np.ndarray, " kicks"]) -> Kicks:
        return replace(kicks, start=motion.frames[kicks.start], end=motion.frames[kicks.end])[
            chosen
        ]

    return BallActions(
        carrier=np.where(state == BallState.HELD, last, NOBODY)[motion.step_of_frame],
        last_player=last[motion.step_of_frame],
        state=state[motion.step_of_frame],
        passes=in_frames(passed),
        shots=in_frames(shot),
        outs=in_frames(kicks.outcome == Outcome.OUT),
    )


def _journeys(motion: Motion, holder: Int[np.ndarray, " steps"], stoppages: Stoppages) -> Kicks:
    """From each step with a touch to the next, unless play stops or the ball is lost first."""
    start, never = np.flatnonzero(holder != NOBODY), len(holder)
    touch, stop, lost = (
        np.append(events, never)[events.searchsorted(earliest)]
        for events, earliest in (
            (start, start + 1),
            (stoppages.starts, start + 1),
            (stoppages.lost, start),
        )
    )
    received, stopped = (touch <= lost) & (touch < stop), stop <= lost + 1
    end = motion.past.latest(motion.seen)[np.minimum(touch, np.minimum(stop, lost))]
    player, receiver = holder[start], np.where(received, holder[end], NOBODY)
    team = motion.match.team
    outcome = np.select(
        [
            received & (team[receiver] == team[player]),
            received,
            stopped & np.isin(stop, stoppages.outs),
            stopped & (stop < never),
        ],
        [Outcome.TEAM_MATE, Outcome.OPPONENT, Outcome.OUT, Outcome.STOPPED],
        Outcome.UNKNOWN,
    )
    xy = np.column_stack([motion.ball.real, motion.ball.imag])
    return Kicks(player, receiver, start, end, xy[start], xy[end], outcome)


def _is_live(
    motion: Motion, kicks: Kicks, in_play: Bool[np.ndarray, " steps"]
) -> Bool[np.ndarray, " kicks"]:
    """Whether a kick is made in play or restarts it, and does not just return a dead ball."""
    clock = motion.past.time
    soon = clock.searchsorted(clock[kicks.start] + RESTART_SECONDS) - 1
    played_in = in_play[soon] & (motion.beyond[kicks.end] < 0)
    received_in_play = in_play[kicks.end] & (kicks.receiver != NOBODY)
    return in_play[kicks.start] | played_in | received_in_play


def _is_pass(motion: Motion, kicks: Kicks) -> Bool[np.ndarray, " kicks"]:
    """Whether a kick is one that event data more often calls a pass than a touch or clearance."""
    clock, origin = motion.past.time, motion.ball[kicks.start]
    metres = np.abs(motion.ball[kicks.end] - origin)
    kicked = (metres > SHORTEST_FAILED_PASS) & (_top_speed(motion, kicks) > KICK_SPEED)
    intercepting = np.zeros(len(kicks), bool)
    intercepting[1:] = (kicks.outcome[:-1] == Outcome.OPPONENT) & (
        clock[kicks.start[1:]] - clock[kicks.end[:-1]] < FIRST_TIME_SECONDS
    )
    match = motion.match
    forward = match.attack_direction(match.team[kicks.player], motion.frames[kicks.start])
    in_own_box = motion.in_a_box[kicks.start] & (origin.real * forward < 0)
    long = metres > LONGEST_BLOCK
    cleared = intercepting & np.where(
        kicks.completed, in_own_box & ~long, in_own_box | ~long | (kicks.outcome == Outcome.OUT)
    )
    return np.where(kicks.completed, metres > SHORTEST_PASS, kicked) & ~cleared


def _is_shot(motion: Motion, kicks: Kicks) -> Bool[np.ndarray, " kicks"]:
    match = motion.match
    forward = match.attack_direction(match.team[kicks.player], motion.frames[kicks.start])
    # Its first half second shows the aim, before a rebound or the net changes its path.
    aim = motion.past.latest(motion.seen)[np.minimum(kicks.start + 6, kicks.end)]
    origin, end = motion.ball[kicks.start] * forward, motion.ball[aim] * forward
    to_goal, path = match.pitch.length / 2 - origin, end - origin
    wide = origin.imag + path.imag * to_goal.real / np.maximum(path.real, 1e-3)
    aimed = (path.real > 1) & (np.abs(wide) < SHOT_WIDE_METRES) & (np.abs(to_goal) < SHOT_METRES)
    # From a narrow angle it is a cross, and from far out a gentle ball is a through pass.
    aimed &= np.abs(origin.imag) < 8 + 1.2 * to_goal.real
    hard = _top_speed(motion, kicks) > 6 + 0.45 * np.abs(to_goal)
    return aimed & hard & ~kicks.completed


def _top_speed(motion: Motion, kicks: Kicks) -> Float[np.ndarray, " kicks"]:
    """The ball's greatest speed in the first half second, or else its mean speed."""
    early = np.minimum(kicks.start + np.arange(4)[:, None], np.maximum(kicks.end - 1, kicks.start))
    seconds = np.maximum(motion.past.time[kicks.end] - motion.past.time[kicks.start], 0.1)
    mean = np.abs(motion.ball[kicks.end] - motion.ball[kicks.start]) / seconds
    return np.fmax(np.fmax.reduce(np.abs(motion.leaving[early])), mean)
