"""Choosing runs by what a user types: who made them, their kind, their outcome and their size."""

from collections.abc import Mapping, Sequence
from typing import TypedDict

import numpy as np
import pandas as pd
from jaxtyping import Bool

from jaxfoot.errors import JaxfootError
from jaxfoot.runs.names import NAMES
from jaxfoot.tracking.naming import Listing, called, listed, players_called

OUTCOMES = ("targeted", "received", "shot")
VALUES = ("threat", "control", "value", "space")
Choice = str | int | Sequence[str | int] | None
Rows = Bool[np.ndarray, " rows"]


class Filters(TypedDict, total=False):
    """What runs are selected by. A `Choice` is one value or a list of alternatives."""

    player: Choice
    """An identifier, a shirt number, or a name or part of one; `"dortmund:7"` adds the team."""
    team: Choice
    """`"home"`, `"away"`, or a team's name or part of it."""
    position: Choice
    name: Choice
    """One of `NAMES`."""
    type: Choice
    match: Choice
    targeted: bool | None
    received: bool | None
    shot: bool | None
    at_least: Mapping[str, float] | None
    """The lowest value of any numeric columns, such as `{"threat": 0.05}`."""
    at_most: Mapping[str, float] | None


class Selection(Filters, total=False):
    """The filters, and runs by their numbers."""

    run: Choice


def matching(table: pd.DataFrame, players: pd.DataFrame, filters: Filters | Selection) -> Rows:
    """The rows that pass every filter. A value that names nothing at all is an error."""
    passed = np.ones(len(table), bool)
    for kind, wanted in filters.items():
        if kind not in Selection.__annotations__:
            known = ", ".join(Selection.__annotations__)
            raise JaxfootError(f"Cannot filter by {kind!r}. Choose from {known}.")
        if wanted is None:
            continue
        if kind in OUTCOMES:
            passed &= (column(table, kind) == wanted).fillna(False).to_numpy(bool)
        elif isinstance(wanted, Mapping):
            compare = np.greater_equal if kind == "at_least" else np.less_equal
            for name, limit in wanted.items():
                passed &= compare(measure(table, name), limit)
        else:
            among = players
            if kind == "player":  # So that a first name need only be unique in the team.
                among = players[matching(players, players, {"team": filters.get("team")})]
            chosen = np.zeros(len(table), bool)
            for value in np.atleast_1d(np.array(wanted, object)):
                chosen |= _rows(kind, str(value), table, among)
            passed &= chosen
    return passed


def column(table: pd.DataFrame, name: str) -> pd.Series:
    """A column, or a message that says how to get it."""
    if name in table:
        return table[name]
    if name in (*OUTCOMES, *VALUES, "seen"):
        raise JaxfootError(
            f"Not all of these runs have `{name}`. Detect them again, without `value=False`."
        )
    if name in ("type", "sided_type"):
        raise JaxfootError(
            "These runs have no types yet, or types from different vocabularies. Label them with "
            "`Vocabulary.label`.",
            shell="These runs have no types yet, or types from different vocabularies. Label "
            "them with `jaxfoot runs cluster` or `jaxfoot runs label`.",
        )
    numeric = table.select_dtypes("number").columns
    first = [each for each in (*VALUES, "distance", "peak_speed", "duration") if each in numeric]
    options = listed(dict.fromkeys([*first, *numeric]))
    raise JaxfootError(f"There is no column {name!r}. Choose from: {options}.")


def measure(table: pd.DataFrame, name: str) -> np.ndarray:
    """A numeric column, with NaN where it is missing."""
    values = column(table, name)
    if values.dtype.kind not in "biuf":
        raise JaxfootError(f"{name!r} is not a number. Choose a column such as value or distance.")
    return values.to_numpy(float, na_value=np.nan)


def ranked(table: pd.DataFrame, by: str | None, count: int | None) -> np.ndarray:
    """The first `count` row numbers, highest `by` first and missing values last."""
    if count is not None and count < 1:
        raise JaxfootError(f"`count=` must be at least 1, not {count}.")
    order = np.arange(len(table)) if by is None else np.argsort(-measure(table, by), kind="stable")
    return order[:count]


def _rows(kind: str, value: str, table: pd.DataFrame, players: pd.DataFrame) -> Rows:
    if kind in ("type", "run"):
        numbers = column(table, kind).to_numpy()
        if not value.isdecimal() or not (found := numbers == int(value)).any():
            raise JaxfootError(
                f"There is no {kind} {value} among these runs. Take a number from their `{kind}` "
                "column."
            )
        return found
    if kind == "name":
        names = [NAMES[row] for row in called([(name,) for name in NAMES], value, kind)]
        return table["name"].isin(names).to_numpy(bool)
    if kind == "player":
        keys = ["match", "team", "player"]
        roster = players[["team", "team_name", "player", "player_name", "number", "anonymous"]]
        rows = roster.to_numpy(object, na_value=None).tolist()
        meant = players.iloc[players_called([Listing(*row) for row in rows], value)]
    else:
        keys = ["team", "team_name"] if kind == "team" else [kind]
        options = players[keys].drop_duplicates()
        meant = options.iloc[called(list(options.itertuples(index=False)), value, kind)]
    # The last key alone rules out most rows, and is much quicker than all of them.
    found = table[keys[-1]].isin(meant[keys[-1]].unique()).to_numpy(bool, copy=True)
    if len(keys) > 1:
        found[found] = pd.MultiIndex.from_frame(table.loc[found, keys]).isin(
            pd.MultiIndex.from_frame(meant[keys])
        )
    return found
