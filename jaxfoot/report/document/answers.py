"""The first screen: for each team, who makes the dangerous runs, where, and who finds them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from jaxfoot.report.document.roster import Roster, Team
from jaxfoot.report.document.sketches import INK, Sketch, Stroke, arrows, evenly, still_of, whole
from jaxfoot.report.markings import BOXES
from jaxfoot.report.ranking import BEST_IGNORED, BEST_PASSED_TO, best_lists
from jaxfoot.report.wording import FOUND, IGNORED, NOT_SEEN, TARGETED, counted, in_a_row, story

LEADERS, MOST_ARROWS = 3, 120
_NARROWED = {BEST_IGNORED: {"outcome": IGNORED}, BEST_PASSED_TO: {"has": "pass"}}
_UNKNOWN = "This is not known, nor is what the runs were worth: that takes the ball's tracking."


@dataclass(frozen=True)
class Link:
    """Words that lead to some runs, by the page's filters."""

    words: str
    filters: dict[str, Any]


Words = list[str | Link]


@dataclass(frozen=True)
class Highlight:
    """One of a team's best runs."""

    run: int
    who: str
    kind: str
    when: str
    figure: str
    """Its value, or else its length."""
    outcome: str
    story: str
    sketch: Sketch


@dataclass(frozen=True)
class Summary:
    """One team's answers, each after its question."""

    team: Team
    headline: Words
    answers: list[tuple[str, Words]]
    sketch: Sketch
    caption: str
    lists: list[tuple[Link, list[Highlight]]]
    pictured: list[Highlight]
    """The runs of all the lists, once each."""


def summary_of(team: Team, roster: Roster) -> Summary:
    """A team without dangerous runs, or without values, is described by all its runs."""
    own = roster.listing[roster.listing.club == team.index]
    valued, dangerous = own.value.notna().any(), own[own.dangerous]
    runs, ours = (dangerous if len(dangerous) else own), {"team": team.index}
    chosen = ours | ({"has": "danger"} if len(dangerous) else {})
    headline: Words = [Link(counted(len(own), "off-ball run"), ours)]
    if len(dangerous):
        headline = [Link(counted(len(runs), "dangerous run"), chosen), " of ", *headline]
    elif valued:
        headline.append(", none of them dangerous")
    answers = []
    if len(own):
        answers = [("Who", _who(runs, roster, chosen)), ("Where", _where(runs, roster))]
        answers.append(("Found", _found(runs, chosen) if valued else [_UNKNOWN]))

    lists = best_lists(roster.runs.table.loc[own.index.sort_values()])
    shown = own[own.index.isin(np.concatenate(list(lists.values())))].sort_values("merit")
    pictured = {run.Index: _highlight(run, roster) for run in shown.itertuples()}
    sketch, caption = _map(runs, roster, team, "Dangerous runs" if len(dangerous) else "All runs")
    return Summary(
        team,
        headline,
        answers,
        sketch,
        caption,
        [
            (Link(title, ours | _NARROWED.get(title, {})), [pictured[row] for row in rows])
            for title, rows in lists.items()
            if len(rows)
        ],
        list(pictured.values()),
    )


def _who(runs: pd.DataFrame, roster: Roster, chosen: dict[str, Any]) -> Words:
    """Of players with equally many, whoever's were worth more comes first."""
    known = runs[~runs.person.map(roster.people.anonymous).astype(bool)]
    totals = known.groupby("person").value.agg(["size", "sum"])
    totals = totals.sort_values(["size", "sum"], ascending=False)["size"]
    words: Words = []
    for person, count in totals.head(LEADERS).items():
        name = Link(roster.people.label[person], chosen | {"player": person})
        words += [", " * bool(words), name, f" ({count if words else counted(count, 'run')})"]
    if not words:
        return ["None of the runners was identified."]
    rest = len(runs) - totals.head(LEADERS).sum()
    return [*words, f" and others ({rest})." if rest else "."]


def _where(runs: pd.DataFrame, roster: Roster) -> Words:
    sizes = np.array([(each.pitch.length, each.pitch.width) for each in roster.fixtures])
    length, width = sizes[runs.fixture.to_numpy(int)].T
    paths, (depth, half) = roster.paths[runs.index], BOXES[0]
    lane = np.digitize(paths[:, 0, 1] / width, (-1 / 6, 1 / 6))
    counts = np.bincount(lane, minlength=3)
    places = "on their right", "in the middle", "on their left"
    first, *others = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    starts = [f"{counts[first]} started {places[first]}"]
    starts += [f"{counts[at]} {places[at]}" for at in others]
    in_box = (paths[:, -1, 0] > length / 2 - depth) & (np.abs(paths[:, -1, 1]) < half)
    return [f"{in_a_row(starts)}; {in_box.sum()} ended in the box."]


def _found(runs: pd.DataFrame, chosen: dict[str, Any]) -> Words:
    counts = runs.outcome.value_counts()

    def link(outcome: str, words: str) -> Link:
        return Link(f"{counts.get(outcome, 0)} {words}", chosen | {"outcome": outcome})

    words: Words = [link(FOUND, f"of {len(runs)}"), f" ({counts.get(FOUND, 0) / len(runs):.0%})"]
    if missed := sum(counts.get(each, 0) for each in TARGETED if each != FOUND):
        words += ["; ", Link(f"{missed} more passed to", chosen | {"has": "pass"})]
    for outcome in (each for each in (IGNORED, NOT_SEEN) if each in counts):
        words += ["; ", link(outcome, outcome.lower())]
    return [*words, "."]


def _map(runs: pd.DataFrame, roster: Roster, team: Team, which: str) -> tuple[Sketch, str]:
    drawn = runs.loc[evenly(runs.index.to_numpy(), MOST_ARROWS)]
    found = (drawn.outcome == FOUND).to_numpy()
    paths, pitch = roster.paths[drawn.index], roster.fixtures[0].pitch
    strokes = [
        Stroke(arrows(paths[~found], 2.4), team.colour, 0.5, 0.7),
        Stroke(arrows(paths[found], 2.4), INK, 0.7),
    ]
    caption = which if len(drawn) == len(runs) else f"{len(drawn)} of the {which.lower()}"
    caption += ", attacking right." + " Black: found." * bool(found.any())
    return Sketch(f"{which} of {team.label}", pitch, whole(pitch), strokes), caption


def _highlight(run: Any, roster: Roster) -> Highlight:
    fixture, valued = roster.fixtures[run.fixture], not np.isnan(run.value)
    return Highlight(
        run.run,
        run.who,
        run.kind,
        run.time + f", {fixture.against[run.club]}" * (len(roster.fixtures) > 1),
        f"{run.value:.1f}%" if valued else f"{run.metres:.0f} m",
        run.outcome if valued else "",
        story(run)[0],
        still_of(run, roster.paths[run.Index], fixture),
    )
