"""Which of a table's columns hold what."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.io.tables.column_names import (
    CLOCKS,
    KEYS,
    KNOWN,
    PER_SECOND,
    PLACES,
    key,
    split_unit,
)

_MEASUREMENT = r"speed|v|vel|velocity|acc|acceleration|video|image|pixel|bbox|index|unnamed.*"
_PAIRED = (
    rf"(?P<who>.+?)(?:[ _.-](?:{'|'.join(PLACES)}))?[ _.-](?P<axis>[xy])",
    r"(?P<axis>[xy])[ _.-](?P<who>.+)",
    r"(?P<who>[a-z].*\d)(?P<axis>[xy])",
)
_ROLE = re.compile(r"type|class|role|kind|category|label|obj|entity")


@dataclass(frozen=True)
class Header:
    """The indices of a table's useful columns."""

    names: list[str]
    columns: dict[str, int]
    """By the keys of SYNONYMS."""
    objects: dict[str, dict[str, int]]
    """For each object of a wide table, its x and y columns, and any that mark estimates."""
    twins: dict[int, int]
    """Where a merge in pandas left `period_x` and `period_y`, the second for the first."""
    absent: list[str]
    """Columns that the user named and the table lacks."""

    @property
    def used(self) -> list[int]:
        """Every column that is read."""
        used = {i for columns in (self.columns, *self.objects.values()) for i in columns.values()}
        return sorted(used | {self.twins[index] for index in used & set(self.twins)})

    @property
    def units(self) -> str | None:
        """The unit of length that the positions' names give, if any."""
        indices = [
            columns[axis]
            for columns in (self.columns, *self.objects.values())
            for axis in ("x", "y", "ball_x", "ball_y")
            if axis in columns
        ]
        units = {self._unit(index, "x") for index in indices} - {"", "px", *PER_SECOND}
        if len(units) > 1:
            raise JaxfootError(
                f"Its positions are in both {' and '.join(sorted(units))}. Convert them to one."
            )
        return units.pop() if units else None

    @property
    def ticks_a_second(self) -> float:
        """How many of the time column's units make a second."""
        return PER_SECOND.get(self._unit(self.columns["time"], "time"), 1.0)

    @property
    def inferred(self) -> set[str]:
        """The labels whose names say that jaxfoot inferred them."""
        names = {meaning: key(self.names[index]) for meaning, index in self.columns.items()}
        return {meaning for meaning, name in names.items() if name == key(f"inferred_{meaning}")}

    def _unit(self, index: int, meaning: str) -> str:
        name = self.names[index]
        return split_unit(name[:-2] if index in self.twins else name, meaning)[1]

    def check(self) -> None:
        """Refuse a table that lacks a required column or has one twice."""
        found = ", ".join(name[:30] for name in self.names[:12] if name.isprintable()) or "none"
        if self.absent:
            raise JaxfootError(f"`columns=` names {self.absent[0]}, and it has only {found}.")
        required = () if self.objects else ("team", "player", "x", "y")
        missing = [name for name in required if name not in self.columns]
        if not any(clock in self.columns for clock in CLOCKS):
            missing.insert(0, "time")
        if missing and "peak_speed" in self.names:
            raise JaxfootError("It holds runs, not tracking. Give the match that they came from.")
        geographic = re.compile(r"(?<![a-z])(lat|latitude)(?![a-z])", re.IGNORECASE)
        if "x" in missing and any(map(geographic.search, self.names)):
            raise JaxfootError(GEOGRAPHIC)
        if missing:
            cause = (
                f"It has no {' or '.join(missing)} column (found: {found}). A tracking table "
                "needs time, team, player, x and y. If yours go by other names, give them as in"
            )
            raise JaxfootError(
                f'{cause} columns={{"{missing[0]}": NAME}}. '
                "For a vendor's own files, use `jaxfoot.tracking.read_provider`.",
                shell=f"{cause} --columns {missing[0]}=NAME. For a vendor's own files, run "
                "`jaxfoot import FILE... --provider NAME -o MATCH.parquet`.",
            )
        keys = [(key(bare), unit) for bare, unit in map(split_unit, self.names)]
        for index in self.used:
            if keys.count(keys[index]) > 1:
                raise JaxfootError(f"It has two columns called {self.names[index]}. Remove one.")


GEOGRAPHIC = (
    "Its positions are latitude and longitude, which do not say where the pitch lies. Convert "
    "them to metres from the centre spot, with x from goal to goal, using the pitch's corners."
)


def parse_header(names: list[str], chosen: Mapping[str, str | None] | None = None) -> Header:
    """Recognise the columns of a long or a wide table. Those `chosen` by the user come first."""
    twins = _twins(names)
    plain = [
        split_unit(name[:-2] if number in twins else "" if number in twins.values() else name)
        for number, name in enumerate(names)
    ]
    # Of `time` and `time_ms` the first wins, and pixels are no place on the pitch.
    index: dict[str, int] = {}
    for number in sorted(range(len(names)), key=lambda n: plain[n][1] not in ("", "s", "m")):
        if plain[number][1] != "px":
            index.setdefault(key(plain[number][0]), number)
    columns = {}
    for meaning, synonyms in KEYS.items():
        if found := [index[synonym] for synonym in synonyms if synonym in index]:
            columns[meaning] = found[0]
    others = (n for name, n in index.items() if _ROLE.search(name) and name not in KNOWN)
    if "role" not in columns and (role := next(others, None)) is not None:
        columns["role"] = role
    absent, spelled = [], {key(name): n for n, name in enumerate(names)}
    for meaning, name in (chosen or {}).items():
        columns.pop(meaning, None)
        if name in names or (name and key(str(name)) in spelled):
            columns[meaning] = names.index(name) if name in names else spelled[key(str(name))]
        elif name:
            absent.append(str(name))
    long = {"x", "y"} & set(columns) or ("player" in columns and "team" in columns)
    objects = {} if long else _objects(plain, index, columns)
    # With a column of players, pairs such as `ball_x` or `smooth_x` do not make a table wide.
    if "player" in columns and not any(re.search(r"\d|home|away", who, re.I) for who in objects):
        objects = {}
    return Header(names, columns, objects, twins, absent)


def _twins(names: list[str]) -> dict[int, int]:
    """Pairs like `Period_x` and `Period_y`, or `ball_x_x` and `ball_x_y`, which name no object."""
    number = {name: index for index, name in enumerate(names)}
    twins = {}
    for name, index in number.items():
        if name.endswith("_x") and f"{name[:-2]}_y" in number and key(name) not in KNOWN:
            bare = split_unit(name[:-2])[0]
            if key(bare) in KNOWN or re.search(r"[ _.-][xy]$", bare):
                twins[index] = number[f"{name[:-2]}_y"]
    return twins


def _objects(
    plain: list[tuple[str, str]], index: dict[str, int], columns: dict[str, int]
) -> dict[str, dict[str, int]]:
    ball = {axis: columns[f"ball_{axis}"] for axis in "xy" if f"ball_{axis}" in columns}
    axes: dict[str, dict[str, int]] = {}
    for number, (name, unit) in enumerate(plain):
        found = next(filter(None, (re.fullmatch(form, name, re.I) for form in _PAIRED)), None)
        if found and unit != "px" and number not in ball.values():
            axes.setdefault(found["who"], {})[found["axis"].lower()] = number
    axes |= {"ball": ball} if ball else {}
    # Beside home_7_x, home_7_speed_x is a measurement and no player.
    owners = {who.lower() for who in axes}
    objects = {
        who: found
        for who, found in axes.items()
        if who.rpartition("_")[0].lower() not in owners
        and not re.fullmatch(_MEASUREMENT, who, re.IGNORECASE)
    }
    for who, own in objects.items():
        for flag in ("filled", "detected"):
            if marks := [name for end in KEYS[flag] if (name := key(who) + end) in index]:
                own[flag] = index[marks[0]]
    return objects
