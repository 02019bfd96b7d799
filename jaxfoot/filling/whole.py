"""A position for every player who is on the pitch, in every tracked frame."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from jaxtyping import Float

from jaxfoot.filling.gaps import Gaps, at_running_speed, find_gaps, follow, interpolate, is_swap
from jaxfoot.filling.joining import join_anonymous, surplus
from jaxfoot.filling.lineups import Lineups
from jaxfoot.filling.steps import SLOTS, Steps
from jaxfoot.tracking.match import NOBODY, Match, Player


def whole_pitch(match: Match, *, join: bool = True) -> Match:
    """The match with every player who is out of view estimated, and marked in `filled`.

    It needs no network, and leaves the ball as it is. `Model.fill` restores the ball too. Players
    keep their indices. An anonymous track moves to the player whose it is, if he can be found.

    Args:
        match: The match. A vendor's estimates are kept, and those of an earlier call made afresh.
        join: If False, an anonymous track keeps its own identity, and the player whose it is has
            no position while it lasts.

    >>> from dataclasses import replace
    >>> hidden = np.abs(match.positions[..., :1] - match.ball[:, None, :1]) > 25
    >>> whole = whole_pitch(replace(match, positions=np.where(hidden, np.nan, match.positions)))
    >>> bool(whole.filled.any() and (whole.radius[whole.filled] > 0).all())
    True
    """
    steps = Steps(without_estimates(match))
    lineups = Lineups(steps)
    join_anonymous(lineups)
    whole, holder = _prepared(lineups, join)
    assert whole.filled is not None and whole.radius is not None
    estimated, radii = np.zeros_like(whole.goalkeeper), whole.radius[:, 1:]
    for number, frames, path, radius in _estimates(lineups, holder):
        player = holder[frames, number]
        wanted = (player != NOBODY) & np.isnan(whole.positions[frames, player, 0])
        at = frames[wanted], player[wanted]
        whole.positions[at] = path[wanted] * steps.turn[frames[wanted], None]
        radii[at], estimated[at] = radius[wanted], True
    extra = surplus(whole, estimated)
    whole.positions[extra] = radii[extra] = np.nan
    whole.filled[:, 1:] |= estimated & ~extra
    for number, slot in enumerate(lineups.slots):
        if slot.keeper:
            unguarded = ~whole.goalkeeper[:, whole.team == slot.team].any(1)
            frames = np.flatnonzero(unguarded & (holder[:, number] != NOBODY))
            at = frames, holder[frames, number]
            whole.goalkeeper[at] = ~np.isnan(whole.positions[at][:, 0])
    return whole


def without_estimates(match: Match) -> Match:
    """The match less the players' positions that `whole_pitch` gave it."""
    if match.radius is None or match.filled is None:
        return match
    ours = match.radius[:, 1:] > 0
    return replace(
        match,
        positions=np.where(ours[..., None], np.nan, match.positions),
        goalkeeper=match.goalkeeper & ~ours,
        filled=match.filled & ~np.pad(ours, ((0, 0), (1, 0))),
    )


def _estimates(
    lineups: Lineups, holder: np.ndarray
) -> Iterator[tuple[int, np.ndarray, np.ndarray, np.ndarray]]:
    """Each slot that has gaps, with their frames and its position and radius in them."""
    steps = lineups.steps
    tracks = np.full((len(holder), SLOTS, 2), np.nan, np.float32)
    for number, slot in enumerate(lineups.slots):
        for player, frames in slot.stints + slot.joined:
            tracks[frames, number] = steps.match.positions[frames, player]
    tracks *= steps.turn[:, None, None]
    gaps = _split_at_swaps(find_gaps(tracks), tracks, steps.clock)
    if not len(gaps.who):
        return
    from jaxfoot.filling.smoother import estimate  # It loads JAX.

    keeper = np.array([slot.keeper for slot in lineups.slots])
    places, radii = estimate(steps, tracks, holder[steps.frame], keeper)
    for number in np.unique(gaps.who).tolist():
        his = gaps.take(gaps.who == number)
        yield number, *_paths(his, tracks, steps, places[:, number], radii[:, number])


def _prepared(lineups: Lineups, join: bool) -> tuple[Match, np.ndarray]:
    """A copy to fill, with joined tracks under their players' names, and who holds each slot."""
    match, unnamed = lineups.match, {}
    players = list(match.players)
    for number, slot in enumerate(lineups.slots):
        if slot.joined and not slot.stints:
            taken = {player.id for player in players if player.team == slot.team}
            names = (f"unnamed_{count + 1}" for count in range(len(taken) + 1))
            unnamed[number] = len(players)
            players.append(Player(slot.team, next(name for name in names if name not in taken)))
    holder, more = lineups.holders(unnamed), ((0, 0), (0, len(unnamed)))
    positions = np.pad(match.positions, (*more, (0, 0)), constant_values=np.nan)
    goalkeeper = np.pad(match.goalkeeper, more)
    filled = np.zeros((len(match.time), 1 + len(players)), bool)
    if match.filled is not None:
        filled = np.pad(match.filled, more)
    for number, slot in enumerate(lineups.slots):
        for track, frames in slot.joined if join else ():
            frames = frames[np.isnan(positions[frames, holder[frames, number], 0])]
            for values, nothing in (
                (positions, np.nan),
                (goalkeeper, False),
                (filled[:, 1:], False),
            ):
                values[frames, holder[frames, number]] = values[frames, track]
                values[frames, track] = nothing
    placed = ~np.isnan(np.column_stack([match.ball[:, 0], positions[..., 0]]))
    radius = np.where(placed & ~filled, np.float32(0), np.float32(np.nan))
    if match.radius is not None:
        radius[:, 0] = match.radius[:, 0]
    match = replace(match, players=tuple(players), positions=positions, goalkeeper=goalkeeper)
    return replace(match, filled=filled, radius=radius), holder


def _split_at_swaps(gaps: Gaps, tracks: np.ndarray, clock: np.ndarray) -> Gaps:
    """A gap that nobody could cross is filled from each end, up to one empty frame."""
    swap = is_swap(gaps, tracks, clock)
    cut = gaps.take(swap)
    middle, open_end = (cut.before + cut.after) // 2, np.zeros(len(cut.who), bool)
    halves = (
        cut._replace(after=middle, seen_after=open_end),
        cut._replace(before=middle, seen_before=open_end),
    )
    gaps = Gaps(*map(np.concatenate, zip(gaps.take(~swap), *halves, strict=True)))
    return gaps.take(gaps.after - gaps.before > 1)


def _paths(
    gaps: Gaps,
    tracks: np.ndarray,
    steps: Steps,
    places: Float[np.ndarray, "steps 2"],
    radii: Float[np.ndarray, " steps"],
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The frames of one slot's gaps, and its position and radius in each."""
    clock, frames = steps.clock, gaps.frames()[1]

    def guide(gap: np.ndarray, frames: np.ndarray) -> np.ndarray:
        return interpolate(places[None], np.zeros_like(gap), clock[frames])

    path = at_running_speed(gaps, tracks, clock, follow(gaps, tracks, clock, guide))
    # Beside a sighting the doubt grows from nothing, which steps of a second cannot show.
    taper = np.sqrt(np.minimum(gaps.from_sightings(clock).min(0), 1))
    return frames, path, np.interp(clock[frames], steps.times, radii) * taper
