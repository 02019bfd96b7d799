"""What a report says and draws, worked out once for both the page and the PDF."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from jaxfoot import __version__
from jaxfoot.report.contents import Contents
from jaxfoot.report.document.answers import Summary, summary_of
from jaxfoot.report.document.cards import Card, player_cards, team_cards, type_cards
from jaxfoot.report.document.coverage import Coverage, coverage_of, warning
from jaxfoot.report.document.roster import Roster
from jaxfoot.report.wording import FOUND, IGNORED, counted, glossary, in_a_row, span_of
from jaxfoot.runs.filters import Selection

_PICTURES = "Each arrow is the whole run, attacking to the right."
_PLAYERS = " The runner has a yellow ring, and faded players were out of view."
_BALL = (
    " The ball is black. A dotted line is the best pass at the run's best moment, from where a "
    "team-mate last had the ball."
)


@dataclass(frozen=True)
class Section:
    """Cards under a heading, and the meanings of the words on them."""

    title: str
    lead: str
    cards: list[Card]
    terms: list[tuple[str, str]]
    kinds: list[tuple[str, str]]


class Document:
    """The words and pictures of a report.

    Args:
        contents: What was gathered.
        title: The heading. By default the teams, or the match's name.
        credit: A line on the data's source.
    """

    def __init__(self, contents: Contents, title: str | None, credit: str | None) -> None:
        self.contents, self.roster = contents, Roster(contents)
        roster, listing = self.roster, self.roster.listing
        fixtures, teams = roster.fixtures, roster.covered
        matches = fixtures[0].label if len(fixtures) == 1 else f"{len(fixtures)} matches"
        scouted = "team" in contents.filters
        self.genre = "Opposition report" if scouted else "Off-ball run report"
        self.title = title or (in_a_row([team.label for team in teams]) if scouted else matches)
        self.coverage: list[Coverage] = [coverage_of(each, listing) for each in fixtures]
        self.warning = warning(self.coverage)

        self.lead = counted(len(listing), "off-ball run")
        if all(fixture.summary for fixture in fixtures):
            self.lead += f" in {span_of(sum(each.tracked for each in self.coverage))} of tracking"
        self.lead += f", from {matches}." if self.title != matches else "."
        self.selection = _selection(contents.filters, contents.saved)
        self.nothing = "" if len(listing) else _why_no_runs(contents, bool(self.selection))

        self.summaries: list[Summary] = [summary_of(team, roster) for team in teams]
        best = [run for each in self.summaries for run in each.pictured]
        self.has_values = bool(listing.value.notna().any())
        self.pictures_title = f"the {'best' if self.has_values else 'longest'} runs in pictures"
        self.pictures_lead = _PICTURES + _PLAYERS * bool(contents.matches)
        self.pictures_lead += _BALL * bool(contents.matches and self.has_values)
        valued, kinds = ["Dangerous", "Value", FOUND] * self.has_values, listing.kind.unique()
        self.terms = glossary("Off-ball run", *valued, *[IGNORED] * self.has_values)
        used = {word for run in best for word in (run.kind, run.outcome)}
        self.summary_terms = glossary(*used - dict(self.terms).keys())
        cards = team_cards(roster)
        rated = {label for card in cards for _, label in card.figures}
        self.teams = Section(
            "How each team ran",
            "Every off-ball run: one made at speed while the team had possession, by a player "
            "without the ball. All attack to the right, and all bars have one scale.",
            cards,
            glossary(*valued, *map(str.capitalize, rated)),
            [],
        )
        self.players = Section(
            "Who made them",
            "Most runs first, with all bars on one scale. A position with a * is judged from "
            "where the player stood.",
            player_cards(roster),
            glossary(*valued, "Per 90"),
            glossary(*kinds),
        )
        self.types = Section(
            "Run types",
            "Runs grouped by their shape and by where in the team they start. The cross is the "
            "middle of the team, both wings are drawn as the left one, and the thick arrow is the "
            "average run. The half-space lies between the middle and the wing.",
            type_cards(roster),
            glossary(*valued),
            glossary(*kinds),
        )
        outcomes = ["Value", *listing.outcome.unique()] * self.has_values
        pull = ["Pull"] * bool(listing.pull.notna().any())
        self.listing_terms = glossary(*outcomes, *pull, "m, km/h", "Type", "Run number", *kinds)
        self.footer = [
            *([credit] if credit else []),
            f"Made with jaxfoot {__version__}. Times are the match clock, and 45+1:10 is in added "
            "time. Passes, shots and kinds of run are judged from the tracking, and values and "
            "forecasts are models' estimates.",
        ]


def _selection(filters: Selection, saved: bool) -> str:
    """Which runs were chosen, other than by team."""
    parts = []
    for name, wanted in filters.items():
        if isinstance(wanted, bool):
            parts.append({"shot": "followed by a shot"}.get(name, name))
            parts[-1] = "not " * (not wanted) + parts[-1]
        elif isinstance(wanted, Mapping):
            parts += [f"{what} {name.replace('_', ' ')} {x:g}" for what, x in wanted.items()]
        elif name != "team":
            options = np.atleast_1d(np.array(wanted, object))
            parts.append(f"{'kind' if name == 'name' else name} {' or '.join(map(str, options))}")
    if parts:
        return f"Only these runs are counted: {'; '.join(parts)}."
    return "Only the runs that were saved for this report are counted." * saved


def _why_no_runs(contents: Contents, selected: bool) -> str:
    if selected:
        return "No off-ball run is in this selection."
    rules = contents.runs.rules
    return (
        f"No off-ball run was found. That takes a player who reaches {rules.start_speed * 3.6:g} "
        f"km/h, in a run of {rules.min_seconds:g} s or more, while the team has possession."
    )
