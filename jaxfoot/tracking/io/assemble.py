"""From sightings to a Match: sort, check, make dense, and infer what the file leaves out."""

import numpy as np
from jaxtyping import Float, Int, Real

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking import limits
from jaxfoot.tracking.io.identities import REUSE_SECONDS, settle_identities
from jaxfoot.tracking.match import NOBODY, TEAMS, Match, Pitch
from jaxfoot.tracking.sightings import BALL, STRAYS, UNKNOWN, Sightings


def assemble(seen: Sightings, name: str, *, keep_players: bool = False) -> Match:
    """A Match of what the file gives, in its own units and with nothing inferred.

    `seen` is used up: it is left with one stamp for each frame of the match.
    """
    drop_unusable(seen)
    _merge_stamps(seen)
    if not keep_players:
        settle_identities(seen, _match_clock(seen.period, seen.time))
    frames, players = len(seen.time), len(seen.players)
    if frames * players > limits.CELLS:
        raise JaxfootError(
            f"{frames:,} frames of {players} identities are above the limit of "
            f"{limits.CELLS:,} positions. Split the file by period."
        )
    positions, ball, goalkeeper = _scatter(seen)
    filled = None
    if seen.filled is not None:
        filled = np.zeros((frames, 1 + players), bool)
        filled[seen.stamp[seen.filled], seen.who[seen.filled] - BALL] = True
    radius = None
    if seen.radius is not None:
        radius = np.full((frames, 1 + players), np.nan, np.float32)
        radius[seen.stamp, seen.who - BALL] = np.minimum(np.abs(seen.radius), 1e9)
    return Match(
        name=name,
        pitch=seen.pitch or Pitch(),
        players=tuple(seen.players),
        period=seen.period,
        time=seen.time,
        positions=positions,
        ball=ball,
        goalkeeper=goalkeeper,
        possession=np.where(seen.possession == UNKNOWN, NOBODY, seen.possession).astype(np.int8),
        in_play=seen.in_play == 1,
        home_direction={},
        team_names=seen.team_names,
        inferred=frozenset() if seen.pitch else frozenset({"pitch"}),
        dropped=seen.dropped,
        notes=tuple(seen.notes),
        filled=filled,
        frame=seen.frame,
        radius=radius,
    )


def drop_unusable(seen: Sightings) -> None:
    """Remove the rows that have no position or no time."""
    sane = (np.abs(seen.x) < 1e9) & (np.abs(seen.y) < 1e9)
    if not sane.all():
        no_x, no_y = np.isnan(seen.x), np.isnan(seen.y)
        seen.count(STRAYS, int((~sane & ~no_x & ~no_y).sum()))
        if halves := int((no_x != no_y).sum()):
            seen.notes.append(f"{halves:,} positions have only one coordinate, and are not seen.")
        seen.drop(~sane)
    # Some vendors number the interval -1.
    untimed = ~np.isfinite(seen.time) | ~(seen.period >= 0)
    if untimed.any():
        seen.drop(untimed[seen.stamp], "rows with no time or period")
    if not (seen.who != BALL).any():
        dropped = "".join(f" It has {n:,} {what}." for what, n in seen.dropped.items())
        raise JaxfootError(
            f"No player is seen in it. It needs rows with a time, a team, x and y.{dropped}"
        )


def _merge_stamps(seen: Sightings) -> None:
    """Leave one stamp for each instant at which somebody is seen, in order."""
    is_used = np.zeros(len(seen.time), bool)
    is_used[seen.stamp] = True
    used = np.flatnonzero(is_used)
    period, time = seen.period[used], seen.time[used]
    # A shuffled table has a stamp for each row, and two plain sorts beat one lexical sort.
    order = np.argsort(time, kind="stable" if len(time) < len(seen.x) / 2 else None)
    order = order[np.argsort(period[order], kind="stable")]
    used, period, time = used[order], period[order], time[order]
    # Clocks that were computed row by row differ in their last digits.
    fresh = np.r_[True, (period[1:] != period[:-1]) | (time[1:] > time[:-1] + 1e-6)]
    frame = np.cumsum(fresh) - 1
    _check_clock(period[fresh], time[fresh])
    seen.period, seen.time = period[fresh].astype(np.int32), time[fresh].astype(np.float64)
    for column in ("possession", "in_play"):
        labels = getattr(seen, column)[used]
        merged = np.maximum.reduceat(labels, np.flatnonzero(fresh))
        clash = (labels != UNKNOWN) & (labels != merged[frame])
        if clash.any():
            raise _conflict(seen, frame[clash.argmax()], f"{column} has two values")
        setattr(seen, column, merged)
    if seen.frame is not None:
        numbers = np.maximum.reduceat(seen.frame[used], np.flatnonzero(fresh)).astype(np.int64)
        seen.frame = numbers if (numbers != UNKNOWN).any() else None
    if len(used) != used.max() + 1 or (used != frame).any():
        frame_of = np.zeros(used.max() + 1, np.int32)
        frame_of[used] = frame
        seen.stamp = frame_of[seen.stamp]


def _check_clock(period: Real[np.ndarray, " frames"], time: Float[np.ndarray, " frames"]) -> None:
    numbers, starts = np.unique(period, return_index=True)
    if (wrong := numbers[(numbers > limits.PERIODS) | (numbers != numbers.round())]).size:
        raise JaxfootError(f"It has a period {wrong[0]:g}. Number them from 1 to {limits.PERIODS}.")
    if np.abs(time).max() > limits.CLOCK_SECONDS:
        raise JaxfootError(
            f"It has a time of {time[np.abs(time).argmax()]:.6g}. Times are in seconds: "
            "convert them, or remove the stray timestamp."
        )
    clocks = np.split(time, starts[1:])
    for number, clock in zip(numbers, clocks, strict=True):
        if clock[-1] - clock[0] > limits.PERIOD_SECONDS:
            raise JaxfootError(
                f"Period {number:g} runs from {clock[0]:.10g} to {clock[-1]:.10g} s, and the limit "
                f"is {limits.PERIOD_SECONDS // 3600} hours. Remove the stray timestamp or, if "
                "these are milliseconds or frames, call the column time_ms or frame. "
                "If these are several matches, give each its own file."
            )
    if sum(clock[-1] - clock[0] for clock in clocks) > limits.MATCH_SECONDS:
        raise JaxfootError(
            f"Its periods last more than {limits.MATCH_SECONDS // 3600} hours in all. "
            "Give each match its own file, with times in seconds."
        )
    steps = np.diff(time)[np.diff(period) == 0]
    if len(steps) and np.median(steps) < 0.99 / limits.FRAME_RATE:
        raise JaxfootError(
            f"It has {1 / np.median(steps):,.0f} frames a second, and the limit is "
            f"{limits.FRAME_RATE}. Times are in seconds, and the rows of a frame share one time."
        )


def _match_clock(
    period: Int[np.ndarray, " frames"], time: Float[np.ndarray, " frames"]
) -> Float[np.ndarray, " frames"]:
    steps = np.where(np.diff(period) == 0, np.diff(time), 2 * REUSE_SECONDS)
    return np.r_[0.0, np.cumsum(steps)]


def _scatter(seen: Sightings) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Positions, ball and goalkeeper flags. Exact repeats are counted and conflicts refused."""
    frames, players = len(seen.time), len(seen.players)
    # The ball's cells follow the players', so that one scatter fills two contiguous arrays.
    cell = seen.stamp * np.int32(players) + seen.who
    is_ball = np.flatnonzero(seen.who == BALL)
    cell[is_ball] = frames * players + seen.stamp[is_ball]
    point = np.empty(len(cell), np.complex64)
    point.real, point.imag = seen.x, seen.y
    grid = np.full(frames * (players + 1), complex(np.nan, np.nan), np.complex64)
    grid[cell] = point
    if repeats := len(cell) - int(np.count_nonzero(grid.real == grid.real)):
        clash = np.flatnonzero(grid[cell] != point)
        if len(clash):
            who = seen.who[clash[0]]
            player = seen.players[who]
            subject = "the ball" if who == BALL else f"{TEAMS[player.team]} player {player.id}"
            raise _conflict(seen, seen.stamp[clash[0]], f"{subject} is in two places")
        seen.count("repeated rows", repeats)
    goalkeeper = np.zeros(len(grid), bool)
    if seen.keeper is not None:
        goalkeeper[cell[seen.keeper]] = True
    xy = grid.view(np.float32).reshape(-1, 2)
    return (
        xy[:-frames].reshape(frames, players, 2),
        xy[-frames:],
        goalkeeper[:-frames].reshape(frames, players),
    )


def _conflict(seen: Sightings, frame: np.integer, what: str) -> JaxfootError:
    return JaxfootError(
        f"At {seen.time[frame]:.10g} s of period {seen.period[frame]}, {what}. Remove the "
        "conflicting rows. If the clock restarts at half-time, add a period column; "
        "if it shows whole seconds, add the fractions."
    )
