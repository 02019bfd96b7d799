"""A card for each team, player and run type."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from jaxfoot.report.document.roster import Roster, Team
from jaxfoot.report.document.sketches import INK, Sketch, Stroke, arrows, evenly, whole
from jaxfoot.report.pitch import TEAM_COLOURS
from jaxfoot.report.wording import FOUND, capital, counted, position_words, span_of
from jaxfoot.runs import descriptions
from jaxfoot.tracking.match import Pitch

LEAST_MINUTES_FOR_RATE = 20
TEAM_ARROWS, PLAYER_ARROWS, TYPE_ARROWS = 250, 50, 25
"""Of more runs than this, an even sample is drawn."""


@dataclass(frozen=True)
class Card:
    """Some runs, counted and drawn."""

    title: str
    team: Team | None
    details: list[str]
    figures: list[tuple[str, str]]
    """Each number, and its label."""
    sketch: Sketch
    filters: dict[str, Any]
    """Those that choose its runs in the page."""
    bars: list[tuple[str, int, float]] = field(default_factory=list)
    """Each kind of run, its count, and that as a share of the longest bar of any card."""


def team_cards(roster: Roster) -> list[Card]:
    """The teams that the report covers."""
    listing, cards = roster.listing, []
    longest = _most_of_a_kind(listing, "club")
    for team in roster.covered:
        own, squad = listing[listing.club == team.index], roster.squads.club == team.index
        figures = _counts(own)
        if len(own):
            figures.append((f"{own.distance.mean():.0f} m", "on average"))
        if (possession := _possession(roster, team)) is not None:
            figures.append((f"{possession:.0%}", "possession"))
        minutes = (roster.squads.minutes * roster.squads.team_share)[squad].sum()
        if len(roster.fixtures) > 1 and minutes >= LEAST_MINUTES_FOR_RATE:
            figures.append((f"{90 * len(own) / minutes:.0f}", "per 90"))
        sketch, note = _run_map(own, roster, team, TEAM_ARROWS, 0.35)
        details = _matches(roster, team, roster.squads.fixture[squad]) + note
        filters = {"team": team.index}
        cards.append(Card(team.label, team, details, figures, sketch, filters, _bars(own, longest)))
    return cards


def player_cards(roster: Roster) -> list[Card]:
    """Most runs first, and unidentified tracks last. Together they hold every run."""
    teams, cards = list(roster.teams.values()), []
    longest = _most_of_a_kind(roster.listing, "person")
    played = roster.squads.groupby("person").fixture
    groups = roster.listing.groupby("person")
    people = roster.people.assign(runs=groups.size()).dropna(subset="runs")
    for person in people.sort_values(["anonymous", "runs"], ascending=[True, False]).itertuples():
        own, team = groups.get_group(person.Index), teams[person.club]
        position = position_words(person.position) + "*" * person.position_inferred
        about = f"{position}, {span_of(60 * person.minutes)} in view"
        figures = _counts(own)
        if person.anonymous:
            about = "Runners whom the tracking did not name"
        elif person.minutes >= LEAST_MINUTES_FOR_RATE:
            figures.append((f"{90 * len(own) / person.minutes:.0f}", "per 90"))
        sketch, note = _run_map(own, roster, team, PLAYER_ARROWS, 0.7)
        details = [team.label, about, *_matches(roster, team, played.get_group(person.Index))]
        filters = {"team": team.index, "player": person.Index}
        bars = _bars(own, longest)
        cards.append(Card(person.label, team, details + note, figures, sketch, filters, bars))
    return cards


def type_cards(roster: Roster) -> list[Card]:
    """Each type is described by its runs in this report, wherever it was learned."""
    if roster.listing.empty:
        return []
    paths, pitch, cards = roster.runs.aligned().at(np.linspace(0, 1, 8)), Pitch(), []
    cross = Stroke([np.array([(-2, 0), (2, 0)]), np.array([(0, -2), (0, 2)])], INK, 0.6)
    for number, own in roster.listing.groupby("type"):
        curve = paths[own.index].mean(0)
        sample = paths[evenly(own.index.to_numpy(), TYPE_ARROWS)]
        strokes = [Stroke(list(sample), TEAM_COLOURS[0], 0.4, 0.35), cross]
        strokes.append(Stroke(arrows(curve[None], 3.5), INK, 1.2))
        sketch = Sketch(f"The runs of type {number}", pitch, whole(pitch), strokes)
        lengths = dict.fromkeys(f"{metres:.0f}" for metres in own.metres.agg(["min", "max"]))
        kind = descriptions.usual(own["name"])
        details = [
            f"{capital(descriptions.start(curve))}.",
            f"{' to '.join(lengths)} m long" + f"; {kind}" * bool(kind) + ".",
        ]
        title = f"Type {number}: {descriptions.course(curve, own.metres)}"
        cards.append(Card(title, None, details, _counts(own), sketch, {"type": number}))
    return cards


def _counts(own: pd.DataFrame) -> list[tuple[str, str]]:
    figures = [(f"{len(own):,}", "run" if len(own) == 1 else "runs")]
    if own.value.notna().any():
        figures.append((f"{(own.outcome == FOUND).sum():,}", "found"))
        figures.append((f"{own.dangerous.sum():,}", "dangerous"))
    return figures


def _most_of_a_kind(listing: pd.DataFrame, by: str) -> int:
    return listing.groupby([by, "kind"]).size().max()


def _bars(own: pd.DataFrame, longest: int) -> list[tuple[str, int, float]]:
    return [(str(kind), n, n / longest) for kind, n in own.kind.value_counts().items()]


def _matches(roster: Roster, team: Team, played: pd.Series) -> list[str]:
    """In a report on several matches, those that a card counts."""
    if len(roster.fixtures) == 1:
        return []
    labels = [roster.fixtures[fixture].against[team.index] for fixture in sorted(set(played))]
    return ["; ".join(labels) if len(labels) <= 2 else counted(len(labels), "match", "matches")]


def _possession(roster: Roster, team: Team) -> float | None:
    """None unless every match gave it, or gave the ball to judge it by."""
    shares, minutes = [], []
    for fixture in roster.fixtures:
        for side in (side for side, playing in fixture.sides.items() if playing == team):
            facts = fixture.summary
            if not facts or ("possession" in facts["inferred"] and not facts["ball_seen"]):
                return None
            shares.append(facts["teams"][side]["possession"])
            minutes.append(facts["minutes"])
    return float(np.average(shares, weights=minutes))


def _run_map(
    own: pd.DataFrame, roster: Roster, team: Team, most: int, width: float
) -> tuple[Sketch, list[str]]:
    """The runs where they happened, and a note if only some are drawn."""
    drawn, pitch = evenly(own.index.to_numpy(), most), roster.fixtures[0].pitch
    stroke = Stroke(arrows(roster.paths[drawn], 1 + 2 * width), team.colour, width, 0.7)
    note = [f"The pitch shows {most} of the runs."] * (len(own) > most)
    return Sketch("Where the runs were made", pitch, whole(pitch), [stroke]), note
