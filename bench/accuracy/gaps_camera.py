"""Players hidden by a camera that follows the ball, and `fill(whole=True)` beside interpolation."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.ndimage import gaussian_filter1d

import jaxfoot
from jaxfoot.filling import whole_pitch
from jaxfoot.filling.gaps import find_gaps
from jaxfoot.filling.steps import Steps, bridged, mean_of, team_movement
from jaxfoot.tracking import Player

BANDS = ((0, 2), (2, 6), (6, 15), (15, 30), (30, np.inf))
PLAYER_COLUMNS = [
    *("Who", "Share", "jaxfoot", "Linear", "Team-relative"),
    *("Over linear", "Radius", "Within it"),
]
TEAM_COLUMNS = ["", "jaxfoot", "Visible only", "Linear", "Team-relative", "Over visible"]


def out_of_view(match: jaxfoot.Match, metres: float = 16) -> np.ndarray:
    """The test camera shows so far each way from the ball's smoothed x, held within 35 m."""
    centre = np.concatenate(
        [
            gaussian_filter1d(bridged(match.ball[frames, 0]), match.frame_rate, mode="nearest")
            for frames in match.periods.values()
        ]
    )
    return np.abs(match.positions[..., 0] - centre.clip(-35, 35)[:, None]) > metres


def at_random(match: jaxfoot.Match) -> np.ndarray:
    """Each player is hidden for 2 to 30 s in every two minutes."""
    random, clock = np.random.default_rng(0), Steps(match).clock
    shape = int(clock[-1] // 120) + 1, len(match.players)
    start, length = random.uniform(0, 90, shape), random.uniform(2, 30, shape)
    into = clock[:, None] % 120 - start[(clock // 120).astype(int)]
    return (into > 0) & (into < length[(clock // 120).astype(int)])


ON_FULL = {"The test camera": out_of_view}
ON_BROADCAST = {
    "Seen stretches hidden at random": at_random,
    "The view narrowed to 11 m each way": partial(out_of_view, metres=11),
}


def hide(match: jaxfoot.Match, hidden: np.ndarray) -> jaxfoot.Match:
    """The match without these positions."""
    positions = np.where(hidden[..., None], np.nan, match.positions)
    return replace(match, positions=positions, goalkeeper=match.goalkeeper & ~hidden)


def filmed(match: jaxfoot.Match) -> jaxfoot.Match:
    """What the test camera shows of a match."""
    return hide(match, out_of_view(match))


def last_minutes(match: jaxfoot.Match, minutes: float | None) -> np.ndarray:
    """The frames to score."""
    clock = Steps(match).clock
    return clock >= clock[-1] - 60 * (minutes or np.inf)


class Trial:
    """One match, hidden in one way and filled in three. Anonymous tracks are not scored."""

    def __init__(
        self, model: jaxfoot.Model, match: jaxfoot.Match, hidden: np.ndarray, last: float | None
    ) -> None:
        self.match, self.shown, self.frames = match, hide(match, hidden), last_minutes(match, last)
        self.whole, count = model.fill(self.shown, whole=True), len(match.players)
        self.guesses = [self.whole.positions[:, :count], *_interpolated(self.shown, match)]
        self.real = ~np.isnan(match.positions[..., 0])
        if match.filled is not None:
            self.real &= ~match.filled[:, 1:]
        named = np.array([not player.anonymous for player in match.players])
        self.hidden = hidden & self.real & named & self.frames[:, None]
        self.in_view = (~np.isnan(self.shown.positions[..., 0])).sum(1).mean()

    def players(self) -> list[list[object]]:
        """The error of hidden players, by the length of the gap that they are in."""
        errors = np.linalg.norm(np.array(self.guesses) - self.match.positions, axis=-1)
        radius = self.whole.radius[:, 1 : errors.shape[2] + 1]
        gaps, seconds = find_gaps(self.shown.positions), np.full(self.real.shape, np.inf)
        gap, frames = gaps.frames()
        seconds[frames, gaps.who[gap]] = gaps.seconds(Steps(self.match).clock)[gap]
        placed, outfield = ~np.isnan(errors).any(0), self.hidden & ~self.match.goalkeeper
        groups = {"Outfield": outfield}
        for low, high in BANDS:
            name = f"gaps of {low} to {high} s" if high < np.inf else f"gaps over {low} s, or open"
            groups[name] = outfield & (seconds > low) & (seconds <= high)
        groups["Goalkeepers"] = self.hidden & self.match.goalkeeper
        rows: list[list[object]] = []
        for name, group in groups.items():
            if (chosen := group & placed).any():
                means, within = errors[:, chosen].mean(1), errors[0, chosen] <= radius[chosen]
                figures = (*means, means[0] / means[1], radius[chosen].mean())
                share = f"{chosen.sum() / self.hidden.sum():.0%}"
                rows.append([name, share, *(f"{x:.2f}" for x in figures), f"{within.mean():.1%}"])
        unplaced = (self.hidden & np.isnan(errors[0])).sum() / self.hidden.sum()
        return [*rows, ["Given no position", f"{unplaced:.2%}", *[""] * 6]]

    def teams(self) -> list[list[object]]:
        """The error of each team's outfield centroid, and of its deepest outfield player's x."""
        ours, *simple = self.guesses
        truth, *guesses = map(
            self._shape, (self.match.positions, ours, self.shown.positions, *simple)
        )
        misses = np.array(guesses) - truth
        errors = {"Centroid": np.hypot(misses[..., 0], misses[..., 1])}
        errors["Defensive line"] = np.abs(misses[..., 2])
        means = {name: error[:, ~np.isnan(error).any(0)].mean(1) for name, error in errors.items()}
        return [[name, *(f"{x:.2f}" for x in (*m, m[0] / m[1]))] for name, m in means.items()]

    def _shape(self, positions: np.ndarray) -> np.ndarray:
        match, parts = self.match, []
        keepers = match.goalkeeper.sum(0) > self.real.sum(0) / 2
        for team, way in ((0, 1), (1, -1)):
            points = positions[:, (match.team == team) & ~keepers]
            line = np.fmin.reduce(way * Steps(match).turn[:, None] * points[..., 0], 1)
            centroid = mean_of(points, ~np.isnan(points[..., 0]), 1)
            parts.append(np.column_stack([centroid, line])[self.frames])
        return np.concatenate(parts)


def _interpolated(shown: jaxfoot.Match, truth: jaxfoot.Match) -> list[np.ndarray]:
    """Straight lines on the pitch, and relative to the team. Both are told who is playing."""
    guesses, clock = np.full((2, *shown.positions.shape), np.nan, np.float32), Steps(shown).clock
    for frames in shown.periods.values():
        points, time = shown.positions[frames], clock[frames]
        moved = [team_movement(points[:, shown.team == team]) for team in (0, 1)]
        for player, team in enumerate(shown.team):
            if (seen := ~np.isnan(points[:, player, 0])).any():
                for guess, base in zip(guesses, (0 * moved[team], moved[team]), strict=True):
                    offset = (points[:, player] - base)[seen]
                    lines = [np.interp(time, time[seen], axis) for axis in offset.T]
                    guess[frames, player] = base + np.column_stack(lines)
    return list(np.where(np.isnan(truth.positions), np.nan, guesses))


def anonymised(match: jaxfoot.Match, share: float = 0.1) -> tuple[jaxfoot.Match, np.ndarray]:
    """The match with a share of the named tracks made anonymous, and the positions that were."""
    random, seen = np.random.default_rng(0), ~np.isnan(match.positions[..., 0])
    piece = np.cumsum(np.diff(seen, axis=0, prepend=False), axis=0)
    moved = np.take_along_axis(random.random((piece.max() + 1, seen.shape[1])) < share, piece, 0)
    moved &= seen & [not player.anonymous for player in match.players]
    named = hide(match, moved)
    tracks = [Player(p.team, f"anon_x{i}", anonymous=True) for i, p in enumerate(match.players)]
    nameless = hide(match, ~moved)
    both = {
        name: np.concatenate([getattr(named, name), getattr(nameless, name)], axis=1)
        for name in ("positions", "goalkeeper")
    }
    return replace(match, players=(*match.players, *tracks), filled=None, **both), moved


def joining(match: jaxfoot.Match) -> str:
    """How many anonymous positions go back to their own player, and how many to nobody."""
    hidden, moved = anonymised(match)
    whole, count = whole_pitch(hidden), len(match.players)
    right = (whole.positions[:, :count] == match.positions).all(-1)[moved].mean()
    left = (~np.isnan(whole.positions[:, count : 2 * count, 0]))[moved].mean()
    return (
        f"With a tenth of the tracks anonymous, {right:.0%} of their positions go to the right "
        f"player, {max(0, 1 - right - left):.0%} to another and {left:.0%} to nobody."
    )
