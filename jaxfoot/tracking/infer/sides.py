"""Which way each team attacks, and who keeps goal: facts about a whole period."""

import numpy as np
from jaxtyping import Bool, Float

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.match import HOME, Match

SAMPLED_FRAMES = 3000
KEEPER_RATIO = 0.7
"""A goalkeeper's mean distance from his goal is at most this share of the next team-mate's."""


def infer_direction(period: Match) -> int:
    """+1 if the home team attacks towards +x, and -1 otherwise."""
    every = 1 + len(period.time) // SAMPLED_FRAMES
    x, keeper = period.positions[::every, :, 0], period.goalkeeper[::every]
    side = np.where(period.team == HOME, 1.0, -1.0)
    seen = ~np.isnan(x)
    # At each end the last player is a defender or the goalkeeper, as the offside law sees to.
    left, right = np.where(seen, x, np.inf).argmin(1), np.where(seen, x, -np.inf).argmax(1)
    votes = side[left] - side[right]
    # Markers stand between their man and their goal, so the teams' centres are in order too.
    x = np.where(seen, x, 0)
    counts = [(seen & (side == sign)[None]).sum(1) for sign in (1, -1)]
    home, away = (x @ (side == s) / np.maximum(n, 1) for s, n in zip((1, -1), counts, strict=True))
    votes += 2 * np.tanh((away - home) / 3) * (np.minimum(*counts) > 0)
    votes -= np.tanh(np.where(keeper, x, 0) @ side / 20)
    _refuse_a_change_of_ends(period, period.time[::every], votes)
    if abs(votes.mean()) > 1e-3:
        return 1 if votes.mean() > 0 else -1
    # One team alone: whoever stays furthest from the halfway line is taken to be in goal.
    mean = x.sum(0) / np.maximum(seen.sum(0), 1) * side
    return -1 if mean[np.abs(mean).argmax()] > 0 else 1


def _refuse_a_change_of_ends(
    period: Match, time: Float[np.ndarray, " frames"], votes: Float[np.ndarray, " frames"]
) -> None:
    """Two halves on one running clock would have one of them read back to front."""
    split = int(np.abs(np.cumsum(votes - votes.mean())).argmax()) + 1
    if not 100 <= split <= len(votes) - 100:
        return
    before, after, change = votes[:split].mean(), votes[split:].mean(), time[split]
    lasting = min(change - time[0], time[-1] - change) > 180
    if lasting and before * after < 0 and min(abs(before), abs(after)) > 1.5:
        raise JaxfootError(
            f"The teams change ends at about {change:.0f} s of period {period.period[0]}. "
            "Add a period column that tells the halves apart."
        )


def find_goalkeepers(
    period: Match, team: int, direction: int
) -> Bool[np.ndarray, "frames players"]:
    """Who keeps goal in each frame for a team that attacks in `direction`: one player or none.

    The file's flags stand where they single out a player. Position settles the rest.
    """
    seen = ~np.isnan(period.positions[..., 0]) & (period.team == team)[None]
    keeper = period.goalkeeper & seen
    flagged = keeper.sum(axis=1)
    if (crowded := np.flatnonzero(flagged > 1)).size:
        distance = _from_goal(period, crowded, direction)
        nearest = np.where(keeper[crowded], np.minimum(distance, 1e3), np.inf).argmin(axis=1)
        keeper[crowded] = False
        keeper[crowded, nearest] = True
    taken = flagged > 0
    if taken.all():
        return keeper
    for player in _candidates(period, seen, direction):
        # A second goalkeeper is one who replaces the first, and so is hardly seen with him.
        frames = np.flatnonzero(seen[:, player])
        if taken.any() and (period.players[player].anonymous or not _replaces(frames, taken)):
            continue
        keeper[frames[~taken[frames]], player] = True
        taken[frames] = True
    return keeper


def _replaces(frames: np.ndarray, taken: Bool[np.ndarray, " frames"]) -> bool:
    first, last = np.flatnonzero(taken)[[0, -1]]
    return bool(((frames >= first) & (frames <= last)).mean() < 0.5)


def _candidates(
    period: Match, seen: Bool[np.ndarray, "frames players"], direction: int
) -> list[int]:
    """The players who stay much nearer to their goal than any team-mate, most seen first."""
    frames = np.arange(0, len(seen), 1 + len(seen) // SAMPLED_FRAMES)
    distance = np.where(seen[frames], _from_goal(period, frames, direction), np.inf)
    seen = np.isfinite(distance)
    # With no team-mate nearer, compare with where a last defender would be.
    padded = np.pad(distance, ((0, 0), (0, 2)), constant_values=period.pitch.length / 2)
    nearest, second = np.split(np.partition(padded, 1, axis=1)[:, :2], 2, axis=1)
    ratio = np.minimum(distance / (np.where(distance == nearest, second, nearest) + 0.1), 2.0)
    count = seen.sum(axis=0)
    score = np.where(count > 0, (ratio * seen).sum(axis=0) / np.maximum(count, 1), np.inf)
    found = np.flatnonzero(score < KEEPER_RATIO)
    # With the whole team in view, or all but one sent off, somebody is in goal.
    in_view = np.median(seen.sum(axis=1))
    if not len(found) and (in_view >= 11 or (in_view == 10 and score.min() < 0.9)):
        return [int(score.argmin())]
    return found[np.argsort(-count[found], kind="stable")].tolist()


def _from_goal(
    period: Match, frames: np.ndarray, direction: int
) -> Float[np.ndarray, "frames players"]:
    """Metres from the middle of the goal; infinite for substitutes and others off the pitch."""
    x, y = np.moveaxis(period.positions[frames], -1, 0)
    half_length, half_width = period.pitch.length / 2, period.pitch.width / 2
    off = (np.abs(x) > half_length + 3) | (np.abs(y) > half_width + 1)
    return np.where(off, np.inf, np.hypot(x * direction + half_length, y))
