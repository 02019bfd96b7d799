"""Keeping the player axis short: anonymous tracks share a few reusable identities."""

import re

import numpy as np
from jaxtyping import Float, Int

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking import limits
from jaxfoot.tracking.match import AWAY, HOME, Player
from jaxfoot.tracking.sightings import BALL, Sightings

REUSE_SECONDS = 12.0
"""Longer than a forecast's window, so that no window holds two people under one identity."""


def is_anonymous(identifier: str) -> bool:
    """Whether an identifier is an anonymous track's, as kloppy or jaxfoot names them."""
    return re.fullmatch(r"((home|away)_)?anon_\w+", identifier) is not None


def settle_identities(seen: Sightings, clock: Float[np.ndarray, " stamps"]) -> None:
    """Pack the anonymous, remove the never seen and sort the rest, looking only at the past.

    `clock` runs through the whole match, with a long pause between periods.
    """
    present = _present(seen)
    surplus = _surplus(seen, clock, present)
    if surplus:
        seen.notes.append(
            f"{len(surplus):,} identities beyond a team's first {limits.NAMED_PLAYERS} "
            "were treated as anonymous tracks."
        )
    anonymous = [index for index in present if seen.players[index].anonymous]
    if anonymous or surplus:
        _pack(seen, clock, anonymous + surplus)
        present = _present(seen)
    if len(present) > limits.IDENTITIES:
        raise _too_many()
    column = np.full(len(seen.players) + 1, BALL, np.int32)
    column[present] = np.arange(len(present))
    seen.who, seen.players = column[seen.who], [seen.players[index] for index in present]


def _present(seen: Sightings) -> list[int]:
    present = np.flatnonzero(np.bincount(seen.who + 1)[1:]).tolist()
    return sorted(present, key=lambda index: _order(seen.players[index]))


def _order(player: Player) -> tuple[int, bool, int, str]:
    """Shorter first, which puts shirt numbers in order."""
    return player.team, player.anonymous, len(player.id), player.id


def _surplus(seen: Sightings, clock: Float[np.ndarray, " stamps"], present: list[int]) -> list[int]:
    """The named identities that appear after their team already has a full list."""
    named = [index for index in present if not seen.players[index].anonymous]
    if len(named) <= limits.NAMED_PLAYERS:
        return []
    first = np.full(len(seen.players) + 1, np.inf)
    np.minimum.at(first, seen.who, clock[seen.stamp])
    named.sort(key=first.__getitem__)
    teams = ([i for i in named if seen.players[i].team == team] for team in (HOME, AWAY))
    return [index for team in teams for index in team[limits.NAMED_PLAYERS :]]


def _pack(seen: Sightings, clock: Float[np.ndarray, " stamps"], tracks: list[int]) -> None:
    """Give each spell of each track the first identity of its team that has rested long enough."""
    rank = np.full(len(seen.players) + 1, -1)
    rank[tracks] = np.arange(len(tracks))
    rows = np.flatnonzero(rank[seen.who] >= 0)
    rows = rows[np.lexsort((clock[seen.stamp[rows]], rank[seen.who[rows]]))]
    track, time = seen.who[rows], clock[seen.stamp[rows]]
    # Ending a spell at a long gap means that its identity is never held for a later return.
    starts = np.flatnonzero(np.r_[True, (np.diff(track) != 0) | (np.diff(time) >= REUSE_SECONDS)])
    ends = np.r_[starts[1:], len(rows)]
    last_seen = np.full((2, limits.IDENTITIES), -np.inf)
    packed: Int[np.ndarray, " spells"] = np.empty(len(starts), np.int32)
    for spell in np.argsort(time[starts], kind="stable"):
        team = seen.players[track[starts[spell]]].team
        rested = time[starts[spell]] - last_seen[team] >= REUSE_SECONDS
        if not rested.any():
            raise _too_many()
        slot = rested.argmax()
        last_seen[team, slot] = time[ends[spell] - 1]
        packed[spell] = len(seen.players) + team * limits.IDENTITIES + slot
    seen.who = seen.who.copy()
    seen.who[rows] = np.repeat(packed, ends - starts)
    seen.players = seen.players + [
        Player(team, f"anon_{slot + 1}", anonymous=True)
        for team in (HOME, AWAY)
        for slot in range(limits.IDENTITIES)
    ]


def _too_many() -> JaxfootError:
    return JaxfootError(
        f"It needs more than {limits.IDENTITIES} identities, even with short tracks sharing them. "
        "The player column must name the same person from frame to frame."
    )
