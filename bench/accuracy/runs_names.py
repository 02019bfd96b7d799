"""Fit the names of runs to SkillCorner's labels, and say how often they agree.

    python -m bench names skillcorner-labelled-runs.csv [--fit] [--held-out]

The file holds the off-ball runs among the dynamic events of SkillCorner's open data (MIT).
"""

import argparse
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, log_expit, log_softmax

from jaxfoot.runs import names
from jaxfoot.runs.names import NAMES, Condition, Definition, Situation, measures, name_runs

DEVELOPMENT_MATCH, FOLDS = 2011166, 8
OUR_NAMES = {
    "behind": "in behind",
    "run_ahead_of_the_ball": "ahead of the ball",
    "pulling_half_space": "pulling into the half-space",
}
MEANINGS = {
    "cross receiver": """to_goal_line < 18, width < 14, carrier_to_goal_line < 25,
        carrier_width > 12, degrees_from_goal < 60, across_from_carrier > 5""",
    "overlap": """ahead_at_start < 0, ahead > 0, outside_carrier > 0, from_carrier < 20,
        to_goal_line < 45, width > 15, degrees_from_forward < 60, carrier_width > 9""",
    "underlap": """ahead_at_start < 0, ahead > 0, outside_carrier < 0, from_carrier < 18,
        to_goal_line < 35, carrier_width > 20, degrees_from_forward < 60, width > 10""",
    "pulling wide": """width > 20, width_at_start < 20, degrees_from_forward > 45, ahead > 2,
        outward > 2, outside_carrier > -5""",
    "in behind": """beyond_defence > -1, ahead > 2, degrees_from_goal < 60,
        degrees_from_forward < 70, to_goal_line < 35""",
    "pulling into the half-space": """width > 9, width < 20, width_at_start < 11,
        degrees_from_forward > 45, degrees_from_forward < 110, ahead > 2, to_goal_line < 55""",
    "coming short": """degrees_from_carrier < 40, degrees_from_forward > 75, from_carrier < 22,
        outside_carrier < 3, ahead > -3, beyond_defence > -35""",
    "dropping off": "degrees_from_forward > 100, forward < -2, beyond_defence < -10",
    "support": "ahead < 0, ahead_at_start < 2, degrees_from_forward < 100",
    "ahead of the ball": "ahead > 0, degrees_from_forward < 70, beyond_defence < 0",
}
"""What each name means in football. The fit starts here, and is penalised for straying."""
SOFT_METRES, SOFT_DEGREES = 2.0, 10.0
EDGE_SPREAD, SOFTNESS_SPREAD, WEIGHT_SPREAD = 1.5, 0.6, 4.5
"""The priors' standard deviations: in units of the first softness, and of logarithms."""
OVERLAP_COUNTS = 3.0
"""Overlaps are rare and the name that coaches look for, so each counts for this many runs."""


def situation_of(labelled: pd.DataFrame) -> Situation:
    """SkillCorner's own runners, carriers and defensive lines."""

    def ends(prefix: str) -> np.ndarray:
        columns = [f"{prefix}{axis}_{end}" for end in ("start", "end") for axis in "xy"]
        return labelled[columns].to_numpy().reshape(-1, 2, 2)

    line = labelled.last_defensive_line_x_end.to_numpy()
    return Situation(ends(""), ends("player_in_possession_"), line)


def their_names(labelled: pd.DataFrame) -> pd.Series:
    """SkillCorner's labels in our spelling."""
    return labelled.event_subtype.replace(OUR_NAMES).str.replace("_", " ").rename("theirs")


def named(labelled: pd.DataFrame) -> pd.DataFrame:
    """Each run's `match_id`, with `theirs` and `ours`."""
    ours = name_runs(situation_of(labelled))
    return labelled[["match_id"]].assign(theirs=their_names(labelled), ours=ours)


def fit(labelled: pd.DataFrame) -> dict[str, Definition]:
    """The likeliest edges, softnesses and weights, given the labels and `MEANINGS`."""
    pairs = [(name, text.split()) for name in NAMES for text in MEANINGS[name].split(",")]
    first = [
        Condition(what, side, float(edge), SOFT_DEGREES if "degrees" in what else SOFT_METRES)
        for _, (what, side, edge) in pairs
    ]
    measured = measures(situation_of(labelled))
    margins = np.column_stack([condition.margin(measured) for condition in first])
    member = np.array([[name == each for each in NAMES] for name, _ in pairs], float)
    truth, count = their_names(labelled).to_numpy()[:, None] == np.array(NAMES), len(first)
    spread = np.repeat([EDGE_SPREAD, SOFTNESS_SPREAD, WEIGHT_SPREAD], [count, count, len(NAMES)])
    truth = truth * np.where(np.array(NAMES) == "overlap", OVERLAP_COUNTS, 1)

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        shift, sharpness, weight = np.split(parameters, [count, 2 * count])
        odds = (margins - shift) * np.exp(sharpness)
        chances = log_softmax(log_expit(odds) @ member + weight, axis=1)
        by_name = np.exp(chances) * truth.sum(1, keepdims=True) - truth
        by_odds = (by_name @ member.T) * expit(-odds)
        slope = -by_odds.sum(0) * np.exp(sharpness), (by_odds * odds).sum(0), by_name.sum(0)
        penalty = ((parameters / spread) ** 2).sum() / 2
        return penalty - (chances * truth).sum(), np.concatenate(slope) + parameters / spread**2

    best = minimize(loss, np.zeros(len(spread)), jac=True, method="L-BFGS-B").x
    shifts, sharpnesses, weights = (part.tolist() for part in np.split(best, [count, 2 * count]))
    fitted: dict[str, list[Condition]] = {name: [] for name in NAMES}
    for (name, _), old, shift, sharpness in zip(pairs, first, shifts, sharpnesses, strict=True):
        edge = old.edge + shift * old.softness * (1 if old.side == ">" else -1)
        softness = float(old.softness / np.exp(sharpness))
        fitted[name].append(Condition(old.measure, old.side, round(edge, 1), round(softness, 2)))
    return {
        name: Definition(round(weight, 2), tuple(fitted[name]))
        for name, weight in zip(NAMES, weights, strict=True)
    }


def cross_validated(labelled: pd.DataFrame) -> np.ndarray:
    """Each eighth of the match, named by a fit to the rest."""
    fold = np.arange(len(labelled)) * FOLDS // len(labelled)
    parts = [(labelled[fold == k], fit(labelled[fold != k])) for k in range(FOLDS)]
    return np.concatenate([name_runs(situation_of(runs), fitted) for runs, fitted in parts])


def _save(definitions: dict[str, Definition]) -> None:
    def block(name: str, definition: Definition) -> str:
        rows = ",\n".join("    " + msgspec.json.encode(c).decode() for c in definition.conditions)
        return f'  "{name}": {{"weight": {definition.weight}, "conditions": [\n{rows}\n  ]}}'

    blocks = ",\n".join(block(*item) for item in definitions.items())
    Path(names.__file__).with_suffix(".json").write_text(f"{{\n{blocks}\n}}\n")


def _report(title: str, labelled: pd.DataFrame, ours: np.ndarray) -> None:
    theirs = their_names(labelled)
    commonest = theirs.value_counts(normalize=True).iloc[0]
    print(f"{title}: {(ours == theirs).mean():.1%} of {len(ours)}; commonest name {commonest:.1%}")
    table = (ours == theirs).groupby(theirs).agg(runs="size", agreed="sum")
    print(table.assign(named_by_us=pd.Series(ours).value_counts()).to_string(), end="\n\n")


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m bench names")
    parser.add_argument("labels", help="SkillCorner's labelled runs, as CSV")
    parser.add_argument("--fit", action="store_true", help="rewrite jaxfoot/runs/names.json")
    parser.add_argument("--held-out", action="store_true", help="also score the other matches")
    options = parser.parse_args(arguments)
    labelled = pd.read_csv(options.labels)
    development = labelled[labelled.match_id == DEVELOPMENT_MATCH]
    if options.fit:
        _save(fit(development))
    _report("Development match, cross-validated", development, cross_validated(development))
    if options.held_out:
        for match, runs in labelled.drop(development.index).groupby("match_id"):
            _report(f"Held-out match {match}", runs, name_runs(situation_of(runs)))
