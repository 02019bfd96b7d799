"""What a table's column names mean, in any letter case and under their common synonyms."""

import re
from dataclasses import dataclass

from jaxfoot.errors import JaxfootError

SYNONYMS = {
    "time": ("time", "timestamp", "time_s", "seconds", "clock", "game_clock", "t"),
    "time_ms": ("time_ms", "timestamp_ms"),
    "datetime": ("datetime",),
    "frame": ("frame", "frame_id", "frame_number"),
    "period": ("period", "period_id", "half"),
    "team": ("team", "team_name", "team_id", "club"),
    "player": ("player", "player_id", "track_id", "jersey_number", "shirt_number", "player_name"),
    "name": ("name", "player_name"),
    "x": ("x", "pos_x", "position_x"),
    "y": ("y", "pos_y", "position_y"),
    "z": ("z", "ball_z"),
    "filled": (
        *("filled", "estimated", "is_estimated", "interpolated", "is_interpolated"),
        *("extrapolated", "is_extrapolated", "imputed", "is_imputed"),
    ),
    "detected": ("detected", "is_detected", "visible", "is_visible", "visibility", "in_view"),
    "goalkeeper": ("goalkeeper", "is_goalkeeper", "gk"),
    "position": ("position",),
    "possession": ("possession", "team_possession", "ball_owning_team", "ball_owning_team_id"),
    "in_play": ("in_play", "ball_in_play", "ball_status", "ball_state"),
}
"""Where a table has several, the earliest wins."""
CLOCKS = ("time", "time_ms", "datetime", "frame")
_UNIT = r"\s*[(\[].*[)\]]$"


@dataclass(frozen=True)
class Header:
    """The indices of a table's useful columns."""

    names: list[str]
    columns: dict[str, int]
    """By the keys of SYNONYMS."""
    pairs: dict[str, tuple[int, int]]
    """A wide table's x and y columns, by the object that they name."""

    @property
    def used(self) -> list[int]:
        """Every column that is read."""
        return sorted({*self.columns.values(), *(i for pair in self.pairs.values() for i in pair)})

    def check(self) -> None:
        """Refuse a table that lacks a required column or has one twice."""
        required = () if self.pairs else ("team", "player", "x", "y")
        missing = [name for name in required if name not in self.columns]
        if not any(clock in self.columns for clock in CLOCKS):
            missing.insert(0, "time")
        if missing and "peak_speed" in self.names:
            raise JaxfootError("It holds runs, not tracking. Give the match that they came from.")
        if missing:
            found = ", ".join(name[:30] for name in self.names[:12] if name.isprintable())
            raise JaxfootError(
                f"It has no {' or '.join(missing)} column (found: {found or 'none'}). A tracking "
                "table needs time, team, player, x and y. For a vendor's own files, run "
                "`jaxfoot import FILE... --provider NAME -o MATCH.parquet`."
            )
        keys = [_key(name) for name in self.names]
        for index in self.used:
            if keys.count(keys[index]) > 1:
                raise JaxfootError(f"It has two columns called {self.names[index]}. Remove one.")


def parse_header(names: list[str]) -> Header:
    """Recognise the columns of a long or a wide table."""
    index = {_key(name): number for number, name in enumerate(names)}
    columns = {}
    for column, synonyms in SYNONYMS.items():
        keys = (synonym.replace("_", "") for synonym in synonyms)
        if found := [index[key] for key in keys if key in index]:
            columns[column] = found[0]
    long = {"x", "y"} & set(columns) or {"team", "player"} <= set(columns)
    return Header(names, columns, {} if long else _pairs(names))


def _key(name: str) -> str:
    """`In play`, `inPlay` and `in_play` are one name. Of units, only milliseconds matter here."""
    name = re.sub(r"[(\[]ms[)\]]", "ms", name.strip().lower())
    return re.sub(r"[\W_]", "", re.sub(_UNIT, "", name))


def _pairs(names: list[str]) -> dict[str, tuple[int, int]]:
    axes: dict[str, dict[str, int]] = {}
    for number, name in enumerate(names):
        name = re.sub(_UNIT, "", name.strip())
        found = re.fullmatch(r"(?P<who>.+)[ _.-](?P<axis>[xyXY])", name) or re.fullmatch(
            r"(?P<axis>[xyXY])[ _.-](?P<who>.+)", name
        )
        if found:
            axes.setdefault(found["who"], {})[found["axis"].lower()] = number
    # Beside home_7_x, home_7_speed_x is a measurement and no player.
    objects = [who for who in axes if who.rpartition("_")[0] not in axes]
    # A pair with a column missing is kept, as that column twice, for the reader to refuse.
    filled = {who: dict.fromkeys("xy", max(axes[who].values())) | axes[who] for who in objects}
    return {who: (at["x"], at["y"]) for who, at in filled.items()}
