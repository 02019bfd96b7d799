"""The runs of one match or many: a table, with each run's path beside it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, Unpack

import numpy as np
import pandas as pd
from jaxtyping import Float
from numpy.typing import ArrayLike

from jaxfoot.errors import JaxfootError
from jaxfoot.runs.filters import Selection, matching, ranked
from jaxfoot.runs.paths import Paths
from jaxfoot.runs.rules import Rules

Frame = Literal["team", "pitch"]


@dataclass(frozen=True, eq=False)
class Runs:
    """Row i of `table` describes `paths[i]`. Both are in the match's own coordinates and clock.

    The `run` column numbers the runs as they were detected, and survives any selection.
    """

    table: pd.DataFrame
    paths: Paths
    players: pd.DataFrame
    """A row for each player of each match, with minutes in view, whether they ran or not."""
    periods: pd.DataFrame
    """A row for each period of each match: `start`, `end` and the pitch's size."""
    rules: Rules
    labelled_by: int | None = None
    """A checksum of the vocabulary that gave the runs their types, if any did."""

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        matches, off_ball = self.periods["match"].nunique(), self.table.off_ball.sum()
        return f"Runs({len(self)} runs, {off_ball} off the ball, matches: {matches})"

    def take(self, rows: ArrayLike) -> "Runs":
        """The runs at these row numbers, or under this mask."""
        rows = np.asarray(rows)
        table = self.table.iloc[rows].reset_index(drop=True)
        return replace(self, table=table, paths=self.paths.take(rows))

    def off_ball(self) -> "Runs":
        """The runs made while a team-mate has the ball."""
        return self if self.table.off_ball.all() else self.take(self.table.off_ball)

    def select(self, **filters: Unpack[Selection]) -> "Runs":
        """The runs that pass every filter.

        Args:
            **filters: `player`, `team`, `position`, `name`, `type`, `match` and `run` each take a
                value or a list of alternatives. `targeted`, `received` and `shot` take True or
                False. `at_least` and `at_most` map numeric columns to their limits.

        >>> found = jaxfoot.runs.detect(match, value=False)
        >>> set(found.select(team="home", at_least={"distance": 10}).table.team)
        {'home'}
        """
        chosen = self.take(matching(self.table, self.players, filters))
        # Rates must not count the minutes of a match that was left out.
        played = matching(self.players, self.players, {"match": filters.get("match")})
        return replace(chosen, players=self.players[played].reset_index(drop=True))

    def best(self, count: int | None = None, by: str | None = "value") -> "Runs":
        """The runs with the highest values of a column, highest first.

        Args:
            count: How many. By default, all of them.
            by: A numeric column. With None, the runs keep their order.

        >>> found = jaxfoot.runs.detect(match, value=False)
        >>> found.best(3, by="distance").table.distance.is_monotonic_decreasing
        True
        """
        return self.take(ranked(self.table, by, count))

    def aligned(self, frame: Frame = "team") -> Paths:
        """The paths with the runner's team attacking +x.

        In the `team` frame, which is the paper's, runs from the right are then mirrored to the
        left, and the origin is the team's centroid at the start of the run.
        """
        scale, origin = (part.repeat(self.paths.lengths, 0) for part in self.alignment(frame))
        return Paths((self.paths.points - origin) * scale, self.paths.lengths)

    def alignment(
        self, frame: Frame = "team"
    ) -> tuple[Float[np.ndarray, "runs 2"], Float[np.ndarray, "runs 2"]]:
        """Each run's signs and origin: aligned = (real - origin) * signs, and so back again."""
        if frame not in ("team", "pitch"):
            raise JaxfootError(f"Unknown frame {frame!r}. Choose team or pitch.")
        signs = np.repeat(self.table.direction.to_numpy(np.float32)[:, None], 2, axis=1)
        if frame == "pitch":
            return signs, np.zeros_like(signs)
        signs[(self.table.side == "right").to_numpy(bool), 1] *= -1
        return signs, self.table[["centroid_x", "centroid_y"]].to_numpy(np.float32)


def combine(parts: Iterable[Runs], same_teams: bool = False) -> Runs:
    """Join the runs of different matches, and number them afresh.

    Teams with names are the same team in every match. Those known only as home and away are kept
    apart, as "MATCH home". Only the columns that all the parts have are kept.

    Args:
        parts: Runs that were detected by the same rules, in matches of different names.
        same_teams: Whether unnamed home and away are the same two teams throughout.

    >>> matches = map(jaxfoot.read, ["match.parquet", "other.parquet"])
    >>> both = combine(jaxfoot.runs.detect(each, value=False) for each in matches)
    >>> both.periods["match"].unique().tolist()
    ['match', 'other']
    """
    parts = list(parts)
    if not parts:
        raise JaxfootError("No match was given. Give at least one.")
    if len(parts) == 1:
        return parts[0]
    if any(part.rules != parts[0].rules for part in parts):
        raise JaxfootError("These runs were detected by different rules. Detect them together.")
    # Types from different vocabularies would share their numbers, so only one's carry over.
    vocabularies = {part.labelled_by for part in parts}
    labelled_by = vocabularies.pop() if len(vocabularies) == 1 else None
    table = pd.concat([part.table for part in parts], join="inner", ignore_index=True)
    if labelled_by is None:
        table = table.drop(columns=["type", "sided_type", "type_distance"], errors="ignore")
    players = pd.concat([part.players for part in parts], ignore_index=True)
    periods = pd.concat([part.periods for part in parts], ignore_index=True)
    repeated = periods["match"][periods.duplicated(["match", "period"])]
    if len(repeated):
        raise JaxfootError(
            f"Two matches are named {repeated.iloc[0]!r}. Give each once, under a name of its own: "
            "rename the file, or pass `name=` to `jaxfoot.read`.",
            shell=f"Two matches are named {repeated.iloc[0]!r}. Give each once, and rename the "
            "file of one before you detect its runs.",
        )
    for named in () if same_teams else (table, players):
        unnamed = named.team_name == named.team
        named["team_name"] = named.team_name.mask(unnamed, named["match"] + " " + named.team)
    paths = Paths(
        np.concatenate([part.paths.points for part in parts]),
        np.concatenate([part.paths.lengths for part in parts]),
    )
    table["run"] = np.arange(len(table))
    return Runs(table, paths, players, periods, parts[0].rules, labelled_by)
