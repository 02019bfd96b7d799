"""The names and units that columns commonly go by."""

import re

PLACES = ("pos", "position", "pitch", "field", "world", "location", "coord", "coordinate")


def _axis(axis: str, owner: str = "") -> tuple[str, ...]:
    spellings = [f"{place}_{axis} {axis}_{place}".split() for place in PLACES]
    return tuple(owner + name for names in ([axis], *spellings) for name in names)


SYNONYMS = {
    "time": ("time", "timestamp", "seconds", "clock", "game_clock", "t"),
    "datetime": ("datetime",),
    "frame": ("frame", "frame_id", "frame_number", "frame_num", "frame_idx", "frame_index"),
    "period": ("period", "period_id", "half"),
    "team": ("team", "team_name", "team_id", "club"),
    "team_name": ("team_name",),
    "player": (
        *("player", "player_id", "track_id", "jersey_number", "shirt_number", "player_name"),
        *("tracker_id", "object_id", "athlete_id", "tag_id", "jersey_no", "jersey", "shirt"),
    ),
    "name": ("name", "player_name"),
    "number": ("number", "jersey_number", "shirt_number", "jersey_no", "jersey", "shirt"),
    "role": (
        *("object_type", "entity_type", "object_class", "class_name", "category", "role"),
        *("object", "entity", "class", "label", "type", "kind"),
    ),
    "is_ball": ("is_ball",),
    "x": (*_axis("x"), "player_x"),
    "y": (*_axis("y"), "player_y"),
    "z": ("z",),
    "ball_x": (*_axis("x", "ball_"), "x_ball", "bx"),
    "ball_y": (*_axis("y", "ball_"), "y_ball", "by"),
    "ball_z": ("ball_z", "z_ball"),
    "ball_detected": ("ball_detected", "ball_is_detected", "ball_visible", "ball_is_visible"),
    "filled": (
        *("filled", "estimated", "is_estimated", "interpolated", "is_interpolated"),
        *("extrapolated", "is_extrapolated", "imputed", "is_imputed"),
    ),
    "radius": ("radius",),
    "detected": ("detected", "is_detected", "visible", "is_visible", "visibility", "in_view"),
    "goalkeeper": ("goalkeeper", "is_goalkeeper", "gk", "inferred_goalkeeper"),
    "position": ("position",),
    "possession": (
        *("possession", "team_possession", "ball_owning_team", "ball_owning_team_id"),
        "inferred_possession",
    ),
    "in_play": ("in_play", "ball_in_play", "ball_status", "ball_state", "inferred_in_play"),
    "home_attacks": ("home_attacks",),
    "pitch_length": ("pitch_length",),
    "pitch_width": ("pitch_width",),
    "match": ("match_id", "game_id", "fixture_id", "match", "game"),
}
"""Where a table has several, the earliest wins."""
CLOCKS = ("time", "datetime", "frame")
_UNITS = {
    "m": r"m|met(re|er)s?",
    "cm": r"cm|centimet(re|er)s?",
    "mm": r"mm|millimet(re|er)s?",
    "yd": r"yds?|yards?",
    "ft": r"ft|feet|foot",
    "0-100": r"%|pct|percent|0-100",
    "0-1": r"0-1",
    "px": r"px|pixels?",
    "s": r"s|secs?|seconds?",
    "ms": r"ms|msecs?|millis|milliseconds?",
    "us": r"us|[\u00b5\u03bc]s|microseconds?",
    "ns": r"ns|nanoseconds?",
    "min": r"mins?|minutes?",
}
PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9, "min": 1 / 60}


def key(name: str) -> str:
    """`In play`, `inPlay` and `in_play` are one name."""
    return re.sub(r"[\W_]", "", name.lower())


KEYS = {meaning: list(map(key, synonyms)) for meaning, synonyms in SYNONYMS.items()}
KNOWN = {synonym for synonyms in KEYS.values() for synonym in synonyms}


def split_unit(name: str, meaning: str | None = None) -> tuple[str, str]:
    """`x (yd)`, `x_yards` and `x in yd` are all x in yards. The unit is "" if there is none.

    Give the column's `meaning` if it is known, since its name may not show it.
    """
    name = name.strip()[:200]
    bracketed = re.fullmatch(r"(.+?)\s*[(\[]\s*(?:in )?([^()\[\]]*?)\s*[)\]]", name)
    suffixed = re.fullmatch(
        r"(.+?)(?:[ _]in)?(?:[ _.]|(?<=[a-z])(?=[A-Z]))([A-Za-z][a-z]*|[A-Z]+)", name
    )
    if not (found := bracketed or suffixed):
        return name, ""
    bare, written = found[1], found[2]
    unit = next((u for u, words in _UNITS.items() if re.fullmatch(words, written.lower())), "")
    is_clock = meaning == "time" or key(bare) in KEYS["time"]
    fits = (
        unit
        and is_clock == (unit in PER_SECOND)
        and (is_clock or meaning or bracketed or _has_axis(bare))
    )
    return (bare, unit) if fits else (bare if bracketed else name, "")


def _has_axis(name: str) -> bool:
    return name[-1:] in "xXyY" or re.match(r"[xXyY][ _.-]", name) is not None
