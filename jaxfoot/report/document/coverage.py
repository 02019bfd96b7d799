"""How much of each match the tracking holds, and what that does to the counts."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from jaxfoot.report.document.roster import Fixture
from jaxfoot.report.wording import capital, counted, in_a_row, span_of
from jaxfoot.tracking.match_clock import KICK_OFFS, LONGEST_ADDED_SECONDS

LEAST_MISSING, LEAST_GAP, LEAST_FOR_ESTIMATE = 120, 30, 600
"""Seconds: untracked in all, to warn; in one gap, to list it; and tracked, to scale counts up."""
HALF, SHORTEST_HALF, ALIKE = 45 * 60.0, 25 * 60, 4 * 60
"""Two halves that are this long and this alike are taken to be whole, though under 45 minutes."""
MOST_GAPS, FEWEST_IN_VIEW = 6, 19
JUDGED = {
    "direction": "which way each team attacks",
    "goalkeeper": "who keeps goal",
    "possession": "who has possession",
    "in_play": "when the ball is in play",
}
PLAIN_NOTES = {
    r"possession was debounced, .*": "Very brief changes of possession were ignored.",
    r"(possession|in_play) was inferred .*": "",
    r"Broadcast tracking: positions .*|This \S+ dataset does not say .*": "Some positions may "
    "be the supplier's estimates, which this copy of the data does not mark.",
    r"It has no dead-ball frames\..*": "Stoppages were left out of the data.",
    r"fast-forward does not say .*": "The data does not say when the camera saw the ball.",
    r"No ball was found\..*": "",
    r"\s*[^.]*`[^`]*`.*": "",
}
"""The importer's notes are for whoever runs it. These reword or drop what is not for a coach."""


@dataclass(frozen=True)
class Coverage:
    """What is known of one match's data."""

    label: str
    tracked: float
    missing: float
    """In seconds, like `tracked`."""
    out_of_view: bool
    strip: list[tuple[float, float]]
    """Where each tracked stretch starts, and its length, as shares of the match."""
    facts: list[tuple[str, str]]


def coverage_of(fixture: Fixture, listing: pd.DataFrame) -> Coverage:
    """The minutes that were lost, when, and the rest of what the importer found."""
    if (summary := fixture.summary) is None:
        fact = "Only this match's runs were given, so there are no replays and no word on gaps."
        return Coverage(fixture.label, 0, 0, False, [], [("Tracking", fact)])
    strip, gaps, length = _timeline(fixture, summary)
    tracked, runs = 60 * summary["minutes"], int((listing["match"] == fixture.name).sum())
    missing = max(length - tracked, 0)
    facts = [("Tracked", f"{span_of(tracked)} of {span_of(length)}, shown dark on the bar.")]
    if missing >= LEAST_MISSING:
        facts += [("Missing", _missing(missing, gaps)), ("Counts", _effect(tracked, missing, runs))]
    out_of_view = summary["players_in_view"] < FEWEST_IN_VIEW
    in_view = f"{summary['players_in_view']:.0f} players on average."
    if out_of_view:
        in_view += " Runs out of view are not counted, so those far from the ball are undercounted."
    ball = f"Seen for {summary['ball_seen']:.0%} of the tracked time."
    if not summary["ball_seen"]:
        ball = "Never seen, so runs have no kind, value or pass."
    facts += [("In view", in_view), ("Ball", ball), *_technical(summary)]
    shares = [(start / length, seconds / length) for start, seconds in strip]
    return Coverage(fixture.label, tracked, missing, out_of_view, shares, facts)


def warning(matches: list[Coverage]) -> str:
    """The causes of missing runs, to go before the words "some runs are missing"."""
    missing = sum(each.missing for each in matches if each.missing >= LEAST_MISSING)
    causes = [f"{span_of(missing)} were not tracked"] * bool(missing)
    causes += ["not everyone was in view"] * any(each.out_of_view for each in matches)
    return capital(in_a_row(causes))


def _timeline(
    fixture: Fixture, summary: dict[str, Any]
) -> tuple[list[tuple[float, float]], list[tuple[float, str]], float]:
    """The tracked stretches, the gaps with their times, and the length of the whole match.

    Both halves count in full, so that a late start, an early end and a lost half are gaps too.
    """
    clock, stretches = fixture.clock, summary["stretches"]
    strip, gaps, before = [], [], 0.0
    tracked = {int(n): stretches[stretches[:, 0] == n, 1:] for n in np.unique(stretches[:, 0])}
    spans = {period: own[-1, 1] - own[0, 0] for period, own in tracked.items()}
    if spans.keys() >= {1, 2} and abs(spans[1] - spans[2]) < ALIKE and spans[1] > SHORTEST_HALF:
        due = {1: min(spans[1], HALF), 2: min(spans[2], HALF)}  # As in youth football.
    else:
        due = (
            {}
            if spans.keys() == {1} and spans[1] > HALF + LONGEST_ADDED_SECONDS
            else {1: HALF, 2: HALF}
        )
    for period in sorted(tracked | due):
        if (own := tracked.get(period)) is None:
            gaps.append((HALF, f"the {('first', 'second')[period - 1]} half"))
            before += HALF
            continue
        start, end = own[0, 0], own[-1, 1]
        if period in due:
            start = min(start, KICK_OFFS[period] - clock.reading(period, 0))
            end = max(end, start + due[period])
        for lost, found in zip([start, *own[:, 1]], [*own[:, 0], end], strict=True):
            times = (clock.text(period, at).removesuffix("+0:00") for at in (lost, found))
            gaps.append((found - lost, " to ".join(t if ":" in t else f"{t}:00" for t in times)))
        strip += [(before + first - start, last - first) for first, last in own]
        before += end - start
    return strip, [gap for gap in gaps if gap[0] > 0.5], before


def _missing(seconds: float, gaps: list[tuple[float, str]]) -> str:
    longest = sorted((gap for gap in gaps if gap[0] >= LEAST_GAP), reverse=True)[:MOST_GAPS]
    when = [f"{times} ({span_of(lost)})" for lost, times in gaps if (lost, times) in longest]
    if rest := len(gaps) - len(longest):
        lost = sum(gap[0] for gap in gaps if gap not in longest)
        when.append(f"{counted(rest, 'short gap')} ({span_of(lost)} in all)")
    return f"{span_of(seconds)}: {in_a_row(when)}."


def _effect(tracked: float, missing: float, runs: int) -> str:
    words = "They hold only the tracked minutes"
    if tracked < LEAST_FOR_ESTIMATE or not runs:
        return f"{words}, and say little about a whole match."
    more = float(f"{runs * missing / tracked:.2g}")
    return (
        f"{words}. At the same rate the rest would add about {counted(more, 'run')} to these "
        f"{runs:,}, or fewer if play was stopped in the gaps."
    )


def _technical(summary: dict[str, Any]) -> list[tuple[str, str]]:
    size = "{length:g} by {width:g} m".format(**summary["pitch"])
    name = summary["name"].replace("_", "_\N{ZERO WIDTH SPACE}")  # A line may end there.
    source = (
        f"{name}, with {summary['frame_rate']:g} positions a second for each player. "
        f"The pitch is {'taken to be ' * ('pitch' in summary['inferred'])}{size}."
    )
    judged = in_a_row([words for fact, words in JUDGED.items() if fact in summary["inferred"]])
    dropped = in_a_row([f"{number:,} {what}" for what, number in summary["dropped"].items()])
    jumps, learnt = summary["jumps"], summary["trained_on"]
    facts = {
        "File": source,
        "Judged": judged and f"From the positions, where the file does not say: {judged}.",
        "Faults": jumps
        and f"A player's track makes an impossible jump {counted(jumps, 'time')}. No jump counts "
        "as running.",
        "Left out": dropped and f"{dropped}.",
        "Forecasts": learnt
        and f"The model learned from this match, so those minutes' {counted(learnt, 'run')} "
        "cannot fairly be forecast.",
        "Notes": " ".join(dict.fromkeys(filter(None, map(_plain, summary["notes"])))),
    }
    return [(label, text) for label, text in facts.items() if text]


def _plain(note: str) -> str:
    for pattern, words in PLAIN_NOTES.items():
        note = re.sub(pattern, words, note, flags=re.DOTALL)
    return capital(note)
