"""Which way each team attacks, and who keeps goal: facts about a whole period."""

import numpy as np
from jaxtyping import Bool, Float

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.match import HOME, Match

SAMPLED_FRAMES = 3000
KEEPER_RATIO = 0.7
"""A goalkeeper's mean distance from his goal is at most this share of the next team-mate's."""
_KEEPER_METRES = 28.0
"""A goalkeeper's mean distance from his goal is less than this."""
_TAKEOVER_EVIDENCE = 6.0
"""Seconds, weighted by how much more like a goalkeeper a player stands: about 15 s in goal."""
_TAKEOVERS = 3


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
    return _direction_of_one_team(period)


def _direction_of_one_team(period: Match) -> int:
    """With no opponents to go by, only a goalkeeper shows which goal a team defends."""
    frames = _sampled(period)
    x = period.positions[frames, :, 0]
    seen = ~np.isnan(x)
    side = np.where(period.team == HOME, 1, -1)
    clearest, is_long = {}, period.time[-1] - period.time[0] > 100
    for direction in (1, -1):
        distance = np.where(seen, _from_goal(period, frames, direction), np.inf)
        ratio, metres = (
            _mean(values, distance) for values in (_ratios(period, distance), distance)
        )
        # For a few seconds, a striker can be as near a goal and as alone.
        furthest = _KEEPER_METRES if is_long else _KEEPER_METRES / 2
        in_goal = (metres < furthest) & (ratio < 0.6) & (seen.sum(0) > 0.05 * len(seen))
        if in_goal.any():
            keeper = int(np.where(in_goal, ratio, np.inf).argmin())
            clearest[ratio[keeper]] = int(direction * side[keeper])
    if clearest:
        return clearest[min(clearest)]
    if seen.any(axis=0).sum() >= 4 or is_long:
        raise JaxfootError(
            f"Period {period.period[0]} has one team, in which nobody clearly keeps goal, so "
            "nothing shows which way it attacks. Give the home team's way in each period with "
            "`direction=`: right or left, separated by commas."
        )
    # A few players for a few moments: whoever is furthest from halfway is taken to defend.
    mean = np.where(seen, x, 0).sum(0) / np.maximum(seen.sum(0), 1) * side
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
    if taken.all() or not seen.any():
        return keeper
    for player in _candidates(period, seen, direction):
        # A second goalkeeper is one who replaces the first, and so is hardly seen with him.
        frames = np.flatnonzero(seen[:, player])
        if taken.any() and (period.players[player].anonymous or not _replaces(frames, taken)):
            continue
        keeper[frames[~taken[frames]], player] = True
        taken[frames] = True
    for _ in range(_TAKEOVERS):
        if not _hand_over(period, seen, direction, keeper, flagged > 0):
            break
    return keeper


def _hand_over(
    period: Match,
    seen: Bool[np.ndarray, "frames players"],
    direction: int,
    keeper: Bool[np.ndarray, "frames players"],
    flagged: Bool[np.ndarray, " frames"],
) -> bool:
    """Mark the spell in which a team-mate is most clearly in goal instead, if there is one."""
    frames = _sampled(period)
    distance = np.where(seen[frames], _from_goal(period, frames, direction), np.inf)
    ratio = _ratios(period, distance)
    now = np.where(keeper[frames], ratio, np.inf).min(axis=1)
    gain = np.minimum(np.where(np.isinf(now), KEEPER_RATIO, now), 1.2)[:, None] - ratio
    gain = np.where(distance < _KEEPER_METRES + 4, gain, np.minimum(gain, 0))
    # With few in view, the last defender looks like a goalkeeper.
    judged = np.isfinite(distance) & (np.isfinite(distance).sum(axis=1) >= 8)[:, None]
    gain = np.where(flagged[frames, None], -1, np.where(judged, gain, -0.01))
    gain[:, [player.anonymous for player in period.players]] = 0
    seconds = np.minimum(np.diff(period.time[frames], append=period.time[-1]), 3)
    total = np.pad(np.cumsum(gain * seconds[:, None], axis=0), ((1, 0), (0, 0)))
    best = total - np.minimum.accumulate(total, axis=0)
    end, player = np.unravel_index(best.argmax(), best.shape)
    if best[end, player] < _TAKEOVER_EVIDENCE:
        return False
    start = frames[total[:end, player].argmin()]
    stop = np.append(frames, len(seen))[end]
    # Once in goal he stays there until somebody else is.
    others = np.flatnonzero(keeper[stop:].any(axis=1))
    # He may have gone in goal between two of the sampled frames.
    while start > 0 and start - 1 not in frames and not keeper[start - 1].any():
        start -= 1
    spell = np.arange(start, stop + others[0] if len(others) else len(seen))
    spell = spell[seen[spell, player] & ~flagged[spell]]
    keeper[spell] = False
    keeper[spell, player] = True
    return True


def _replaces(frames: np.ndarray, taken: Bool[np.ndarray, " frames"]) -> bool:
    first, last = np.flatnonzero(taken)[[0, -1]]
    return bool(((frames >= first) & (frames <= last)).mean() < 0.5)


def _candidates(
    period: Match, seen: Bool[np.ndarray, "frames players"], direction: int
) -> list[int]:
    """The players who stay much nearer to their goal than any team-mate, most seen first."""
    frames = _sampled(period)
    distance = np.where(seen[frames], _from_goal(period, frames, direction), np.inf)
    seen = np.isfinite(distance)
    count, score = seen.sum(axis=0), _mean(_ratios(period, distance), distance)
    found = np.flatnonzero(score < KEEPER_RATIO)
    # With the whole team in view, or all but one sent off, somebody is in goal.
    in_view = np.median(seen.sum(axis=1))
    if not len(found) and (in_view >= 11 or (in_view == 10 and score.min() < 0.9)):
        return [int(score.argmin())]
    return found[np.argsort(-count[found], kind="stable")].tolist()


def _sampled(period: Match) -> np.ndarray:
    return np.arange(0, len(period.time), 1 + len(period.time) // SAMPLED_FRAMES)


def _ratios(
    period: Match, distance: Float[np.ndarray, "frames players"]
) -> Float[np.ndarray, "frames players"]:
    """Each player's distance from goal, over that of the team-mate who is nearest to it."""
    # With no team-mate nearer, compare with where a last defender would be.
    padded = np.pad(distance, ((0, 0), (0, 2)), constant_values=period.pitch.length / 2)
    nearest, second = np.split(np.partition(padded, 1, axis=1)[:, :2], 2, axis=1)
    return np.minimum(distance / (np.where(distance == nearest, second, nearest) + 0.1), 2.0)


def _mean(
    values: Float[np.ndarray, "frames players"], distance: Float[np.ndarray, "frames players"]
) -> Float[np.ndarray, " players"]:
    """Each player's mean while on the pitch; infinite for one who never is."""
    seen = np.isfinite(distance)
    count = seen.sum(axis=0)
    return np.where(count > 0, np.where(seen, values, 0).sum(axis=0) / np.maximum(count, 1), np.inf)


def _from_goal(
    period: Match, frames: np.ndarray, direction: int
) -> Float[np.ndarray, "frames players"]:
    """Metres from the middle of the goal; infinite for substitutes and others off the pitch."""
    x, y = np.moveaxis(period.positions[frames], -1, 0)
    half_length, half_width = period.pitch.length / 2, period.pitch.width / 2
    off = (np.abs(x) > half_length + 3) | (np.abs(y) > half_width + 1)
    return np.where(off, np.inf, np.hypot(x * direction + half_length, y))
