"""From sightings to a finished Match: placed on the pitch, with what is missing inferred."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.facts import FRAME_LABELS, Facts, stored_facts, stored_original
from jaxfoot.tracking.infer.settle import settle_direction, settle_goalkeepers, settle_play
from jaxfoot.tracking.io.assemble import assemble, drop_unusable
from jaxfoot.tracking.io.conventions import Conventions
from jaxfoot.tracking.io.coordinates import remove_strays
from jaxfoot.tracking.io.plausibility import check_one_match
from jaxfoot.tracking.io.readings import to_metres
from jaxfoot.tracking.io.tables import edits
from jaxfoot.tracking.io.tables.from_table import from_table, stated_direction
from jaxfoot.tracking.io.tables.headers import parse_header
from jaxfoot.tracking.io.tables.sensor_clocks import share_one_clock
from jaxfoot.tracking.io.tables.turning import turn_back
from jaxfoot.tracking.match import NOBODY, Match
from jaxfoot.tracking.sightings import Sightings


def complete(seen: Sightings, name: str, conventions: Conventions) -> Match:
    """Check a vendor's sightings, and infer what they leave out."""
    seen.pitch = conventions.given_pitch or seen.pitch
    match = _on_the_pitch(assemble(seen, name), seen, conventions, units_are_known=True)
    return _infer(match, seen, conventions.home_direction)


def complete_table(
    table: pa.Table, name: str, conventions: Conventions, untouched: bool = False
) -> Match:
    """The match in a table. One that is `untouched` since `write` is not checked again."""
    header = parse_header(table.column_names, conventions.columns)
    seen, facts = from_table(table, header, conventions), stored_facts(table.schema.metadata)
    conventions = replace(conventions, units=conventions.units or header.units)
    seen.pitch = conventions.given_pitch or seen.pitch
    direction = stated_direction(table, header) | conventions.home_direction
    columns, pitch_is_given = set(header.columns), seen.pitch is not None
    knows_everyone = facts is not None and edits.recall_players(seen, facts, columns)
    if facts is not None:
        seen.pitch = seen.pitch or facts.pitch
        if untouched and knows_everyone and not (conventions.units or conventions.origin):
            return _as_stored(seen, name, facts, conventions)
    drop_unusable(seen)
    share_one_clock(seen)
    match = assemble(seen, name, keep_players=knows_everyone)
    original = stored_original(table.schema.metadata)
    unmoved = facts is not None and edits.positions_are_unchanged(match, facts, original)
    match = turn_back(_on_the_pitch(match, seen, conventions, units_are_known=facts is not None))
    for number in match.periods:
        check_one_match(match.between(number))
    if facts is None:
        match = replace(match, inferred=match.inferred | header.inferred)
        standing = header.inferred - {"goalkeeper"}
        # We wrote this table, and debouncing its possession again would delay every change twice.
        if (header.inferred or "home_attacks" in columns) and (match.possession != NOBODY).all():
            standing.add("possession")
        return _infer(match, seen, direction, standing)
    if edits.sides_are_swapped(match, original) and match.team_names == facts.team_names:
        match = replace(match, team_names=facts.team_names[::-1])
    standing = edits.unedited_labels(match, seen, facts, original, columns)
    match = edits.with_facts(match, facts, pitch_is_given)
    match = _forget(match, {"goalkeeper", *FRAME_LABELS} - standing)
    if set(match.periods) <= set(direction):
        match = _forget(match, {"direction"})
    if unmoved and not (conventions.units or conventions.origin):
        return _infer(match, seen, facts.home_direction | direction, standing)
    return _infer(match, seen, direction, standing - {"goalkeeper"})


def _as_stored(seen: Sightings, name: str, facts: Facts, conventions: Conventions) -> Match:
    match = assemble(seen, name, keep_players=True)
    match = edits.with_facts(match, facts, conventions.pitch is not None)
    if conventions.pitch:
        match = to_metres(match, conventions, units_are_known=True)
    if set(match.periods) <= set(conventions.home_direction):
        match = _forget(match, {"direction"})
    return settle_direction(match, facts.home_direction | conventions.home_direction)


def _forget(match: Match, labels: set[str]) -> Match:
    """Drop the record that these were inferred or changed, as the user has now said otherwise."""
    notes = tuple(note for note in match.notes if note.partition(" ")[0] not in labels)
    return replace(match, inferred=match.inferred - labels, notes=notes)


def _on_the_pitch(
    raw: Match, seen: Sightings, conventions: Conventions, units_are_known: bool
) -> Match:
    match = remove_strays(to_metres(raw, conventions, units_are_known))
    anyone = ~np.isnan(match.positions[..., 0]).all(axis=1)
    if not anyone.any():
        raise JaxfootError("Nobody in it is on the pitch. Check its units and origin.")
    anyone |= ~np.isnan(match.ball[:, 0])
    if not anyone.all():
        match, seen.in_play = match.take(anyone), seen.in_play[anyone]
    return match


def _infer(
    match: Match, seen: Sightings, direction: dict[int, int], standing: Collection[str] = ()
) -> Match:
    """Infer what is missing. The `standing` labels were settled before, and stay as they are."""
    if not match.goalkeeper.any() and "goalkeeper" not in standing:
        listed = np.array([[player.is_listed_in_goal for player in match.players]])
        match = replace(match, goalkeeper=~np.isnan(match.positions[..., 0]) & listed)
    match = settle_direction(match, direction)
    if "goalkeeper" not in standing:
        match = settle_goalkeepers(match)
    kept = {label for label in FRAME_LABELS if label in standing}
    if kept == set(FRAME_LABELS):
        return match
    settled = settle_play(match, seen)
    fresh = [n for n in settled.notes if n not in match.notes and n.partition(" ")[0] not in kept]
    return replace(
        settled,
        inferred=(settled.inferred - kept) | match.inferred,
        notes=(*match.notes, *fresh),
        **{label: getattr(match, label) for label in kept},
    )
