"""Reading a stored match again. Its rows decide, and its metadata adds what they do not say."""

from collections import Counter
from dataclasses import replace

import numpy as np

from jaxfoot.tracking.facts import (
    FRAME_LABELS,
    Facts,
    Original,
    fingerprint,
    period_lengths,
    team_fingerprints,
)
from jaxfoot.tracking.match import BREAK_SECONDS, NOBODY, TEAMS, Match, Player
from jaxfoot.tracking.resample import frame_at
from jaxfoot.tracking.sightings import BALL, UNKNOWN, Sightings


def recall_players(seen: Sightings, facts: Facts, columns: set[str]) -> bool:
    """Add to `seen` what the metadata knows of its players. Return whether it knows them all.

    If so, they get their stored order back. `columns` are those that the table has.
    """
    known = {(player.team, player.id): index for index, player in enumerate(facts.players)}
    places = [known.get((player.team, player.id)) for player in seen.players]
    players = [
        player if place is None else _merged(player, facts.players[place], "position" in columns)
        for player, place in zip(seen.players, places, strict=True)
    ]
    if seen.team_names == TEAMS:
        seen.team_names = facts.team_names
    if None in places:
        seen.players = players
        return False
    if places != list(range(len(facts.players))):
        seen.who = np.array([*places, BALL], np.int32).take(seen.who)
    merged = dict(zip(places, players, strict=True))
    seen.players = [merged.get(index, player) for index, player in enumerate(facts.players)]
    return True


def _merged(row: Player, stored: Player, has_position: bool) -> Player:
    return replace(
        stored,
        name=row.name or stored.name,
        position=row.position if has_position else stored.position,
        number=stored.number if row.number is None else row.number,
    )


def with_facts(match: Match, facts: Facts, pitch_is_given: bool) -> Match:
    """The match with its history: what was inferred, dropped and noted when it was imported."""
    return replace(
        match,
        inferred=frozenset(facts.inferred) - ({"pitch"} if pitch_is_given else set()),
        dropped=dict(Counter(facts.dropped) + Counter(match.dropped)),
        notes=tuple(dict.fromkeys((*facts.notes, *match.notes))),
    )


def positions_are_unchanged(match: Match, facts: Facts, original: Original | None) -> bool:
    """Whether the stored directions still hold."""
    if original is not None:
        return (team_fingerprints(match), period_lengths(match)) == (
            original.teams,
            original.periods,
        )
    return fingerprint(match) == facts.fingerprint and set(match.periods) == set(
        facts.home_direction
    )


def sides_are_swapped(match: Match, original: Original | None) -> bool:
    """Whether the user has exchanged home and away."""
    now = team_fingerprints(match)
    return original is not None and now != original.teams and now[::-1] == original.teams


def unedited_labels(
    match: Match, seen: Sightings, facts: Facts, original: Original | None, columns: set[str]
) -> set[str]:
    """The labels that stand as stored. The others are read as those of any table would be."""
    labels = {"goalkeeper", *FRAME_LABELS} & columns
    if (seen.in_play == UNKNOWN).any():
        labels.discard("in_play")
    inferred = labels & set(facts.inferred)
    if "possession" not in inferred and (match.possession == NOBODY).any():
        labels.discard("possession")
    if "goalkeeper" in inferred and _listed_keepers(match.players) - _listed_keepers(facts.players):
        labels.discard("goalkeeper")
        match.goalkeeper[:] = False
    if original is not None:
        return labels - {label for label in inferred if not original.holds(match, label)}
    partly_given = any(note.startswith("in_play") for note in facts.notes)
    if "in_play" in inferred and not partly_given and _breaks_the_first_rules(match):
        labels.discard("in_play")
    return labels


def _listed_keepers(players: tuple[Player, ...]) -> set[tuple[int, str]]:
    return {(player.team, player.id) for player in players if player.is_listed_in_goal}


def _breaks_the_first_rules(match: Match) -> bool:
    """Whether `in_play` is not as version 0.1.0 inferred it, which kept no record to compare.

    It stopped play only with the ball out or the players walking, and restarted it only once
    they were jogging. A referee does neither.
    """
    close = (np.diff(match.period) == 0) & (np.diff(match.time) <= BREAK_SECONDS)
    lines, broken = np.array([match.pitch.length, match.pitch.width]) / 2, []
    for frame in np.flatnonzero(close & (match.in_play[1:] != match.in_play[:-1]))[:500] + 1:
        now, period = match.time[frame], int(match.period[frame])
        before = max(frame_at(match, period, np.array([now - 1]))[0], match.periods[period].start)
        metres = np.linalg.norm(match.positions[frame] - match.positions[before], axis=-1)
        if np.isfinite(metres).any():
            pace = np.nanmean(np.minimum(metres / (now - match.time[before]), 8))
            is_out = (np.abs(match.ball[frame]) > lines + 0.6).any()
            broken.append(pace < 1.55 if match.in_play[frame] else pace > 1.35 and not is_out)
    return bool(sum(broken) > 0.2 * len(broken))
