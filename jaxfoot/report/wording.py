"""The report's words for runs, and what each means. The page and the PDF both use these."""

from typing import Any

import numpy as np
import pandas as pd

DANGEROUS_PERCENT = 2.0
UNNAMED = "Unnamed run"
FOUND, FAILED, PASSED_TO, IGNORED, NOT_SEEN = (
    "Found",
    "Pass failed",
    "Passed to",
    "Ignored",
    "Not seen",
)
TARGETED = (FOUND, FAILED, PASSED_TO)
OUTCOMES = {
    FOUND: "a pass reached the runner",
    FAILED: "a pass was meant for the runner, and did not arrive",
    PASSED_TO: "a pass was meant for the runner, but the tracking lost the ball",
    IGNORED: "no pass was meant for the runner",
    NOT_SEEN: "the tracking does not show whether a pass came",
}
KINDS = {
    "Cross receiver": "into the box, while the ball is wide near the goal line",
    "Overlap": "from behind a wide team-mate on the ball, and past on the outside",
    "Underlap": "from behind a wide team-mate on the ball, and past on the inside",
    "Pulling wide": "out to the wing, ahead of the ball",
    "In behind": "towards goal, as far as the last defender or beyond",
    "Pulling into the half-space": "from the middle into the channel inside the wing",
    "Coming short": "back or across, towards the player on the ball",
    "Dropping off": "back towards their own goal, well away from the last defender",
    "Support": "following the play, behind the ball",
    "Ahead of the ball": "forward and ahead of the ball, short of the last defender",
    UNNAMED: "not of any known kind, since the ball was not seen",
}
TERMS = {
    "Off-ball run": "a run at speed by a player without the ball, while the team has possession",
    "Value": "the chance of a goal that the run added, had the best pass to it been played",
    "Dangerous": f"a run with a value of {DANGEROUS_PERCENT:g}% or more",
    "Possession": "the team's share of the tracked play",
    "Per 90": "runs for every 90 minutes in view of the tracking",
    "Type": "a group of runs of like shape, from the same part of the team",
    "Run number": "what the run is called in jaxfoot's tables and videos",
    "m, km/h": "the run's length in metres, and its average speed",
    "Pull": "how many metres the run is expected to draw the defender who follows it most",
}
POSITIONS = {
    "GK": "goalkeeper",
    "DEF": "defender",
    "FB": "full back",
    "B": "back",
    "CB": "centre back",
    "WB": "wing back",
    "MID": "midfielder",
    "M": "midfielder",
    "DM": "defensive midfielder",
    "CM": "central midfielder",
    "AM": "attacking midfielder",
    "WM": "wide midfielder",
    "W": "winger",
    "ATT": "attacker",
    "F": "forward",
    "ST": "striker",
}
SIDES = {"L": "left", "C": "central", "R": "right"}
LEAST_SPACE = 10
"""Square metres opened for team-mates that are worth a sentence."""


def counted(number: float, noun: str, plural: str | None = None) -> str:
    """Such as "1 run" or "1,200 runs"."""
    return f"{round(number):,} {noun if round(number) == 1 else plural or noun + 's'}"


def span_of(seconds: float) -> str:
    """Such as "40 seconds" or "58 minutes"."""
    return counted(seconds, "second") if seconds < 119.5 else counted(seconds / 60, "minute")


def in_a_row(items: list[str]) -> str:
    """Such as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def capital(text: str) -> str:
    """With its first letter a capital, and the others as they are."""
    return text[:1].upper() + text[1:]


def position_words(code: str) -> str:
    """A position in words, if it is one of the usual codes, such as LCB."""
    if code not in POSITIONS and code[:1] in SIDES and code[1:] in POSITIONS:
        return capital(f"{SIDES[code[0]]} {POSITIONS[code[1:]]}")
    return capital(POSITIONS.get(code, code))


def shown(numbers: Any) -> np.ndarray:
    """Rounded as the report shows them. Every threshold applies to this, so that words agree."""
    return np.asarray(numbers, float).clip(0).round(1) + 0.0


def outcomes(table: pd.DataFrame) -> pd.Series:
    """Whether each run was passed to and found, as one of `OUTCOMES`."""

    def is_(column: str, answer: bool) -> np.ndarray:
        return table[column].eq(answer).fillna(False).to_numpy(bool)

    cases = {
        FOUND: is_("received", True),
        FAILED: is_("targeted", True) & is_("received", False),
        PASSED_TO: is_("targeted", True),
        IGNORED: is_("targeted", False),
    }
    return pd.Series(np.select(list(cases.values()), list(cases), NOT_SEEN), table.index)


def story(run: Any) -> tuple[str, str, str]:
    """What came of a row of the report's listing, what it was worth, and the space it opened."""
    if np.isnan(run.value):
        return "", "Too little of the ball was seen to say what this run was worth.", ""
    return (
        f"{run.outcome}: {OUTCOMES[run.outcome]}." + " A shot followed." * run.shot,
        f"Value: it added {run.value:.1f}% to the chance of a goal from the best pass to it.",
        f"It opened {run.space:.0f} m² of space for team-mates." * (run.space >= LEAST_SPACE),
    )


def glossary(*words: str) -> list[tuple[str, str]]:
    """Those of the words that need explaining, each with its meaning, in a fixed order."""
    return [entry for entry in (TERMS | OUTCOMES | KINDS).items() if entry[0] in words]
