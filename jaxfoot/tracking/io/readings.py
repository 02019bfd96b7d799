"""Holding the units and origin in force against the play, and offering those that fit it."""

from dataclasses import replace

import numpy as np

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.infer.sides import infer_direction
from jaxfoot.tracking.io.conventions import Conventions, NeedsOptions, Origin
from jaxfoot.tracking.io.coordinates import Reading
from jaxfoot.tracking.io.plausibility import (
    IN_A_CORNER,
    OVER_THE_LINES,
    Sample,
    check_speeds,
    until_upheaval,
)
from jaxfoot.tracking.io.tables.headers import GEOGRAPHIC
from jaxfoot.tracking.match import HOME, Match

_RARITY = {
    **{Reading(units): 0.0 for units in ("m", "cm", "mm")},
    **{Reading(units, "bottom-left"): 0.0 for units in ("m", "cm", "mm", "0-100")},
    Reading("0-1", "top-left"): 0.0,
    Reading("120x80", "top-left"): 0.5,
    **{Reading(units): 0.7 for units in ("0-1", "2x2")},
    **{Reading(units): 1.3 for units in ("0-100", "ft")},
    Reading("ft", "bottom-left"): 1.3,
    Reading("yd", "bottom-left"): 1.7,
}
"""The readings in common use, each with its usual y, and what counts against it unseen."""
_AS_GOOD = 1.5
"""How much further from the centre spot, by `Sample.off_centre`, a second reading may lie."""
_OTHER_Y: dict[Origin, Origin] = {"bottom-left": "top-left", "top-left": "bottom-left"}


def to_metres(raw: Match, conventions: Conventions, units_are_known: bool) -> Match:
    """Convert a match that is in the file's own coordinates, and refuse what cannot be football.

    Unless the `units_are_known`, as a vendor's are, a reading is also refused if it is merely
    unlike football while another one fits.
    """
    reading = Reading(conventions.units or "m", conventions.origin or "centre")
    match = reading.convert(raw)
    by_length = sorted(raw.periods, key=lambda n: raw.periods[n].start - raw.periods[n].stop)
    for number in by_length:
        period, given = match.between(number), raw.between(number)
        sample = Sample.of(period)
        if sample.is_impossible() or (number == by_length[0] and sample.doubts()):
            sound = until_upheaval(period)
            leaps, sample = sample.is_impossible(), Sample.of(sound)
            given = (
                given.between(number, end=sound.time[-1]) if not sample.is_impossible() else given
            )
            _refuse_degrees(Sample.of(given))
            if sample.is_impossible():
                raise _refusal(given, reading, conventions, "does not fit") or JaxfootError(
                    f"{_cause(given, 'does not fit')} Say what they are with `units=`, `origin=` "
                    "and `pitch=`."
                )
            if not units_are_known:
                _refuse_doubtful(given, sample.doubts(), reading, conventions)
                if sample.is_shrunken() and not conventions.units:
                    raise JaxfootError(
                        f"{_cause(given, 'hardly fits')} All the play is in a small area. Say "
                        'what the units are with `units=`, even if they are "m".'
                    )
            if leaps:
                note = f"At {sound.time[-1]:g} s of period {number} the players leap off the pitch."
                match = replace(match, notes=(*match.notes, note))
        elif not units_are_known:
            _refuse_degrees(Sample.of(given))
        check_speeds(period)
    return match


def _refuse_degrees(raw: Sample) -> None:
    """A pitch is about a thousandth of a degree long."""
    low, high = raw.extents
    if 1e-6 < (high - low).max() < 0.01 and 1 < np.abs(low).max() <= 180:
        raise JaxfootError(GEOGRAPHIC)


def _refuse_doubtful(
    raw: Match, doubts: list[str], reading: Reading, conventions: Conventions
) -> None:
    # Play can be in a corner and a pitch can be large, so there the user has the last word.
    if conventions.origin:
        doubts = [doubt for doubt in doubts if doubt != IN_A_CORNER]
    if conventions.origin and conventions.units:
        doubts = [doubt for doubt in doubts if doubt != OVER_THE_LINES]
    if doubts and (refusal := _refusal(raw, reading, conventions, "hardly fits", doubts)):
        raise refusal


def _refusal(
    raw: Match,
    reading: Reading,
    conventions: Conventions,
    verdict: str,
    doubts: list[str] | None = None,
) -> JaxfootError | None:
    """The error that offers better readings, if there are any."""
    sample, cause = Sample.of(raw), _cause(raw, verdict, doubts)
    rivals = _fitting(sample, reading, conventions.units, is_last_resort=not doubts)
    low, high = sample.extents
    if high[1] - low[1] > 1.25 * (high[0] - low[0]) and not doubts:
        turned = sample.swapped()
        if _fitting(turned, None, conventions.units, False) and not _fitting(
            sample, None, None, False
        ):
            return JaxfootError(f"{cause} x must run from goal to goal: swap the x and y columns.")
    if not rivals:
        return None
    choices = [
        choice for rival in rivals for choice in _choices(raw, rival, len(rivals) > 1, reading)
    ]
    if doubts == [IN_A_CORNER]:
        as_it_is = {"units": reading.units, "origin": reading.origin}
        choices.insert(0, ("If the play really is all in that corner", as_it_is))
    elif doubts and set(doubts) <= {IN_A_CORNER, OVER_THE_LINES}:
        cause += " If they are right all the same, state both `units=` and `origin=`."
    if len(choices) > 1:
        cause += " More than one reading fits, and positions alone cannot choose between them."
    return NeedsOptions(cause, *choices)


def _cause(raw: Match, verdict: str, doubts: list[str] | None = None) -> str:
    low, high = Sample.of(raw).extents
    return (
        f"Its players span x {low[0]:.4g} to {high[0]:.4g} and y {low[1]:.4g} to {high[1]:.4g}, "
        f"which {verdict} the units and origin in force on a {raw.pitch.length:g} x "
        f"{raw.pitch.width:g} m pitch{f': {doubts[-1]}' if doubts else ''}."
    )


def _fitting(
    raw: Sample, refused: Reading | None, units: str | None, is_last_resort: bool
) -> list[Reading]:
    """The readings under which the play is most like football, with the likeliest last."""
    rarity = dict(_RARITY)
    if units:
        corner: Origin = "top-left" if Reading(units, "top-left") in rarity else "bottom-left"
        rarity |= {Reading(units): 0.0, Reading(units, corner): 0.0}
    samples = {reading: raw.read_as(reading) for reading in rarity if reading != refused}
    samples = {reading: each for reading, each in samples.items() if not each.is_impossible()}
    fitting = [reading for reading, each in samples.items() if not each.doubts()]
    if not fitting and is_last_resort:
        # A stoppage is slow, and a clip may be in one corner of a pitch measured from its centre.
        fitting = [r for r, each in samples.items() if each.is_roughly_football()]
    fitting = [reading for reading in fitting if reading.units == units] or fitting
    cost = {reading: samples[reading].off_centre + rarity[reading] for reading in fitting}
    slack = _AS_GOOD
    if raw.seconds < 60:
        # In a clip, the less central even the best reading is, the less it says against others.
        slack += min((samples[reading].off_centre for reading in fitting), default=0)
    close = [reading for reading in fitting if cost[reading] < min(cost.values()) + slack]
    return sorted(close, key=cost.__getitem__, reverse=True)


def _choices(
    raw: Match, reading: Reading, name_units: bool, in_force: Reading
) -> list[tuple[str, dict[str, str]]]:
    """A reading, and for an origin in a corner its mirror image too, which fits just as well."""
    units = f"the units are {reading.units}" if name_units else ""
    if reading.origin not in _OTHER_Y:
        return [(units and f"If {units}", _stated(reading, in_force))]
    return [
        (
            f"If {units and units + ' and '}y runs {'down' if each.origin == 'top-left' else 'up'}"
            + _sign_of(each.convert(raw)),
            _stated(each, in_force),
        )
        for each in (reading._replace(origin=_OTHER_Y[reading.origin]), reading)
    ]


def _stated(reading: Reading, in_force: Reading) -> dict[str, str]:
    """The options that turn the reading in force into another."""
    return {k: v for k, v in reading._asdict().items() if v != getattr(in_force, k)}


def _sign_of(period: Match) -> str:
    """Something that the user can check: the side on which the widest player plays."""
    y = period.positions[..., 1]
    seen = ~np.isnan(y)
    total = np.where(seen, y, 0).sum(axis=0)
    # Users know their own team best, and a player with a name better than one without.
    familiar = [(1 + (p.team == HOME)) * (0.01 if p.anonymous else 1) for p in period.players]
    index = int((np.abs(total).round(1) * familiar).argmax())
    player = period.players[index]
    who = f"{period.team_names[player.team][:40]} player {(player.name or player.id)[:40]}"
    try:
        attacks = infer_direction(period) * (1 if player.team == HOME else -1)
    except JaxfootError:
        return ""
    return (
        f", so that {who} plays on the team's {'left' if total[index] * attacks > 0 else 'right'}"
    )
