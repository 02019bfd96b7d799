"""The teams, matches, players and runs of a report, as it names and numbers them."""

import colorsys
import re
from collections import Counter
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from jaxfoot.report import wording
from jaxfoot.report.contents import Contents
from jaxfoot.report.labels import full_name, is_unidentified, team_label
from jaxfoot.report.pitch import TEAM_COLOURS
from jaxfoot.report.ranking import by_merit
from jaxfoot.runs.filters import matching
from jaxfoot.tracking.match import TEAMS, Pitch, Player
from jaxfoot.tracking.match_clock import MatchClock

COLOURS = (*TEAM_COLOURS, "#00795A", "#9C3D80", "#7A6200", "#4B3FA7", "#4A4F55", "#B3202C")
"""Dark enough to carry white numbers."""
PATH_POINTS = 7


@dataclass(frozen=True)
class Team:
    """A team keeps its colour throughout. In each match, the lower `index` has round markers."""

    index: int
    label: str
    colour: str

    @property
    def square(self) -> bool:
        return self.index > 0


@dataclass(frozen=True)
class Fixture:
    """One match."""

    name: str
    label: str
    against: dict[int, str]
    """By a team's index, what that team calls it, such as "v Dortmund"."""
    pitch: Pitch
    sides: dict[str, Team]
    """By `home` and `away`."""
    clock: MatchClock
    summary: dict[str, Any] | None
    """As in `Contents.matches`. None if the runs came without their tracking."""

    def is_square(self, team: Team) -> bool:
        return team.index > min(side.index for side in self.sides.values())


class Roster:
    """Who and what a report is about.

    Attributes:
        teams: By name. Those that the report covers come first.
        covered: The teams whose runs it counts.
        squads: The rows of `Runs.players`, with each one's `club`, `fixture` and `person`.
        people: A row for each person. A team's unidentified tracks make one.
        listing: The runs in order of time, with their figures as they are shown.
        paths: By the listing's index, points along each run, attacking +x.
    """

    def __init__(self, contents: Contents) -> None:
        self.runs, players = contents.runs, contents.runs.players
        people = map(_as_player, players.itertuples())
        players = players.assign(anonymous=np.fromiter(map(is_unidentified, people), bool))
        covered = players[matching(players, players, {"team": contents.filters.get("team")})]
        others = contents.saved or contents.filters.keys() - {"team"}
        if others and len(self.runs):
            covered = covered[covered.team_name.isin(self.runs.table.team_name)]
        sides = players.drop_duplicates(["match", "team"])
        sides = sides.assign(
            covered=sides.team_name.isin(covered.team_name),
            played=sides.groupby("team_name")["match"].transform("size"),
            fixture=pd.factorize(sides["match"])[0],
        ).sort_values(
            ["covered", "played", "fixture", "team"], ascending=[False, False, True, False]
        )
        files = distinguishing(players["match"].unique().tolist())
        self.teams = {
            side.team_name: Team(index, _team_label(side, files), _colour(index))
            for index, side in enumerate(sides.drop_duplicates("team_name").itertuples())
        }
        self.covered = list(self.teams.values())[: covered.team_name.nunique()]
        self.fixtures = self._fixtures(contents, sides, files)
        person = players.player.mask(players.anonymous, "")
        self.squads = players.assign(
            club=players.team_name.map({name: team.index for name, team in self.teams.items()}),
            fixture=pd.factorize(players["match"])[0],
            person=players.groupby([players.team_name, person], sort=False).ngroup(),
        )
        self.people = self._people()
        self.listing = self._listing()
        self.paths = self.runs.aligned("pitch").at(np.linspace(0, 1, PATH_POINTS))

    def _fixtures(
        self, contents: Contents, sides: pd.DataFrame, files: dict[str, str]
    ) -> list[Fixture]:
        """A match goes by its teams, and by its file where they are unnamed or met again."""
        summaries = {summary["name"]: summary for summary in contents.matches}
        by_side = {(row.match, row.team): row.team_name for row in sides.itertuples()}
        pairs = {
            name: {side: by_side[name, side] for side in TEAMS if (name, side) in by_side}
            for name in files
        }
        meetings, fixtures = Counter(tuple(pair.values()) for pair in pairs.values()), []
        for name, pair in pairs.items():
            teams = {side: self.teams[team] for side, team in pair.items()}
            again = f" ({files[name]})" * (meetings[tuple(pair.values())] > 1)
            both = list(teams.values())
            label = " v ".join(team.label for team in both) + again
            against = {
                a.index: f"v {b.label}{again}" for a, b in zip(both, both[::-1], strict=True)
            }
            if len(both) < 2 or any(
                team in (side, f"{name} {side}") for side, team in pair.items()
            ):
                label = files[name]
                against = dict.fromkeys(against, label)
            periods = self.runs.periods[self.runs.periods["match"] == name]
            pitch = Pitch(*periods[["pitch_length", "pitch_width"]].iloc[0])
            clock, summary = MatchClock.of_periods(periods), summaries.get(name)
            fixtures.append(Fixture(name, label, against, pitch, teams, clock, summary))
        return fixtures

    def _people(self) -> pd.DataFrame:
        """A player's name and position are those of the longest appearance."""
        groups = self.squads.sort_values("minutes", ascending=False).groupby("person")
        details = ["player", "player_name", "position", "position_inferred", "anonymous", "club"]
        people = groups[details].first().assign(minutes=groups.minutes.sum())
        return people.assign(label=[full_name(_as_player(each)) for each in people.itertuples()])

    def _listing(self) -> pd.DataFrame:
        keys = ["match", "team", "player"]
        table = self.runs.table
        table = table.merge(self.squads[[*keys, "club", "fixture", "person"]], "left", keys)
        value = wording.shown(100 * table.value)
        times = zip(table.fixture, table.period, table.start, strict=True)
        listing = table.assign(
            who=table.person.map(self.people.label),
            time=[self.fixtures[fixture].clock.text(period, at) for fixture, period, at in times],
            kind=table["name"].str.capitalize().fillna(wording.UNNAMED),
            value=value,
            dangerous=value >= wording.DANGEROUS_PERCENT,
            outcome=wording.outcomes(table),
            shot=table.shot.eq(True).fillna(False).astype(bool),
            # The mean, since a peak is where tracking noise shows most.
            speed=wording.shown(3.6 * table.distance / table.duration),
            metres=table.distance.round(),
            pull=wording.shown(table.pull),
            merit=table.index.get_indexer(by_merit(table).index).argsort(),
        )
        return listing.sort_values(["fixture", "period", "start"], kind="stable")


def distinguishing(names: list[str]) -> dict[str, str]:
    """Each file's name, less the words that all of them begin or end with if they are long."""
    words = [re.findall(r"[^\s_/]+", name) or [name] for name in names]
    if len(names) > 1 and max(map(len, names)) > 24:
        head = _in_common([each[:-1] for each in words])
        tail = _in_common([each[:head:-1] for each in words])
        words = [each[head : len(each) - tail] for each in words]
    short = [" ".join(each) for each in words]
    return dict(zip(names, short if len(set(short)) == len(names) else names, strict=True))


def _as_player(row: Any) -> Player:
    return Player(0, row.player, row.player_name, anonymous=row.anonymous)


def _in_common(lists: list[list[str]]) -> int:
    """How many words they all begin with."""
    return len(list(takewhile(lambda same: len(set(same)) == 1, zip(*lists, strict=False))))


def _team_label(side: Any, files: dict[str, str]) -> str:
    if side.team_name == f"{side.match} {side.team}":
        return f"{team_label(side.team)} in {files[side.match]}"
    return team_label(side.team_name)


def _colour(index: int) -> str:
    if index < len(COLOURS):
        return COLOURS[index]
    golden_turn = 0.381966 * index % 1
    shade = colorsys.hls_to_rgb(golden_turn, 0.24 + 0.1 * (index % 2), 0.7)
    return "#" + bytes(round(255 * part) for part in shade).hex()
