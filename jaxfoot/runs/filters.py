"""Choosing runs by what a user types: an identifier, a name or part of one, in any case."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from jaxtyping import Bool

from jaxfoot.errors import JaxfootError
from jaxfoot.runs.names import NAMES

COLUMNS = {
    "player": ("player", "player_name"),
    "team": ("team", "team_name"),
    "position": ("position",),
    "match": ("match",),
    "name": ("name",),
    "type": ("type",),
    "run": ("run",),
}
"""The columns in which each filter looks, in order."""
MOST_LISTED = 12


def matching(
    table: pd.DataFrame, players: pd.DataFrame, filters: Mapping[str, Any]
) -> Bool[np.ndarray, " rows"]:
    """The rows that pass every filter. A value that names nothing at all is an error."""
    passed = np.ones(len(table), bool)
    for kind, wanted in filters.items():
        if kind not in COLUMNS:
            raise JaxfootError(f"Cannot filter by {kind!r}. Choose from {', '.join(COLUMNS)}.")
        if wanted is None:
            continue
        if kind == "type" and kind not in table:
            raise JaxfootError(
                "These runs have no types yet, or types from different vocabularies. Label them "
                "with `jaxfoot runs cluster`, `jaxfoot runs label` or `Vocabulary.label`."
            )
        values = [wanted] if np.isscalar(wanted) else list(wanted)
        chosen = np.zeros(len(table), bool)
        for value in values:
            column, found = _resolve(kind, value, table, players)
            chosen |= table[column].isin(found).to_numpy(bool)
        passed &= chosen
    return passed


def _resolve(kind: str, value: Any, table: pd.DataFrame, players: pd.DataFrame) -> tuple[str, list]:
    """The column that `value` refers to, and how it is spelled there."""
    if kind in ("type", "run"):
        if not str(value).isdecimal() or not (table[kind] == int(value)).any():
            raise JaxfootError(
                f"There is no {kind} {value} among these runs. Take a number from their `{kind}` "
                "column, which `jaxfoot runs search` lists."
            )
        return kind, [int(value)]
    known = {
        column: NAMES if kind == "name" else players[column].unique().tolist()
        for column in COLUMNS[kind]
    }
    for spelling in (str, _words):
        for column, options in known.items():
            if same := [option for option in options if spelling(option) == spelling(str(value))]:
                return column, same
    typed = set(_words(str(value)))
    partly = [option for option in options if typed and typed <= set(_words(option))]
    if len(partly) == 1:
        return column, partly
    problem = f"{value!r} fits more than one {kind}" if partly else f"There is no {kind} {value!r}"
    raise JaxfootError(f"{problem}. Choose from: {listed(partly or options)}.")


def listed(options: Iterable[str]) -> str:
    """The first few options, for a message."""
    options = list(options)
    more = len(options) - MOST_LISTED
    return ", ".join(options[:MOST_LISTED]) + (f" and {more} more" if more > 0 else "")


@lru_cache(maxsize=2**14)
def _words(text: str) -> tuple[str, ...]:
    """Lower-case words without accents, so that `muller` finds Müller."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return tuple(re.findall(r"[^\W_]+", bare)) or (text,)
