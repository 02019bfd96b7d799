"""What a table leaves unsaid and the play shows: which track is the ball, and who has it.

Both compare distances with one another, and so work before the units are known.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from jaxtyping import Bool, Int

from jaxfoot.tracking.sightings import BALL, Sightings

_INSTANTS = 400


def find_ball(
    seen: Sightings, unclaimed: Bool[np.ndarray, " rows"], track: Int[np.ndarray, " rows"]
) -> Bool[np.ndarray, " rows"] | None:
    """The unclaimed rows that stay at players' feet, or keep close and at times outrun them.

    A referee keeps his distance, and a marker of no known team is no faster than the others.
    """
    spacings: list[float] = []
    gaps: dict[int, list[float]] = defaultdict(list)
    crowded = False
    for rows in _instants(seen, unclaimed):
        players, others = rows[seen.who[rows] >= 0][:50], rows[unclaimed[rows]][:50]
        if len(players) >= 4:
            spacings += np.sort(_distances(seen, players, players), axis=1)[:, 1].tolist()
            crowded |= len(others) > 1
            for row, gap in zip(others, _distances(seen, others, players).min(axis=1), strict=True):
                gaps[track[row]].append(gap)
    if not crowded:
        # A tracker gives the ball a new number each time that it finds it again.
        gaps = {-1: [gap for each in gaps.values() for gap in each]}
    closeness = {key: np.quantile(each, 0.25) for key, each in gaps.items() if len(each) >= 20}
    close = [key for key in closeness if closeness[key] < 0.6 * np.quantile(spacings, 0.25)]
    if not close:
        return None
    players = np.argsort(np.bincount(seen.who[seen.who >= 0]))[-8:]
    running = max(_top_speed(seen, seen.who == player) for player in players)
    for key in sorted(close, key=closeness.__getitem__)[:5]:
        candidate = unclaimed & (track == key if crowded else True)
        is_dribbled = np.median(gaps[key]) < 0.2 * np.quantile(spacings, 0.25)
        if is_dribbled or _top_speed(seen, candidate) > 1.4 * running:
            return candidate
    return None


def _top_speed(seen: Sightings, track: Bool[np.ndarray, " rows"]) -> float:
    """The speed that one step in twenty exceeds, in the file's own units."""
    rows = np.flatnonzero(track & (np.abs(seen.x) < 1e9) & (np.abs(seen.y) < 1e9))
    rows = rows[np.lexsort((seen.time[seen.stamp[rows]], seen.period[seen.stamp[rows]]))]
    seconds = np.diff(seen.time[seen.stamp[rows]])
    steps = np.hypot(np.diff(seen.x[rows]), np.diff(seen.y[rows]))[seconds > 1e-6]
    return float(np.quantile(steps / seconds[seconds > 1e-6], 0.95)) if len(steps) else 0.0


def agreement_with_play(seen: Sightings, claimed: Int[np.ndarray, " stamps"]) -> float | None:
    """How often the side that is `claimed` to have the ball is at it, if the play can tell."""
    team = np.array([player.team for player in seen.players])
    found = []
    for rows in _instants(seen, (seen.who == BALL) & (claimed[seen.stamp] >= 0)):
        players, ball = rows[seen.who[rows] >= 0], rows[seen.who[rows] == BALL][:1]
        if len(ball) and len(set(team[seen.who[players]])) == 2:
            gaps, stamp = _distances(seen, ball, players)[0], seen.stamp[ball[0]]
            nearest = team[seen.who[players[gaps.argmin()]]]
            found.append((seen.time[stamp], gaps.min(), nearest == claimed[stamp]))
    if len(found) < 20:
        return None
    time, gap, agrees = np.array(found).T
    # A ball in flight is nearest to anyone, and for a moment a defender may be nearest too.
    return float(agrees[gap <= np.median(gap)].mean()) if np.ptp(time) >= 5 else None


def _instants(seen: Sightings, wanted: Bool[np.ndarray, " rows"]) -> Iterator[np.ndarray]:
    """All rows with a position, at each of a sample of the instants that have a wanted row."""
    placed = np.isfinite(seen.x) & np.isfinite(seen.y)
    placed &= (np.isfinite(seen.time) & np.isfinite(seen.period))[seen.stamp]
    instant = np.nan_to_num(seen.period) + 1j * np.nan_to_num(seen.time)
    chosen = np.unique(instant[np.unique(seen.stamp[wanted & placed])])
    chosen = chosen[:: 1 + len(chosen) // _INSTANTS]
    rows = np.flatnonzero(np.isin(instant, chosen)[seen.stamp] & placed)
    rows = rows[np.argsort(instant[seen.stamp[rows]], kind="stable")]
    instants = instant[seen.stamp[rows]]
    yield from np.split(rows, np.flatnonzero(instants[1:] != instants[:-1]) + 1)


def _distances(seen: Sightings, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    x, y = (np.clip(axis[np.r_[rows, others]], -1e9, 1e9) for axis in (seen.x, seen.y))
    split = len(rows)
    return np.hypot(x[:split, None] - x[None, split:], y[:split, None] - y[None, split:])
