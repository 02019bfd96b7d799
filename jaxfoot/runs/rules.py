"""What counts as a run: a whole effort by default, or the burst of Ready Player Run."""

import math
from typing import Any, Literal

import msgspec

from jaxfoot.errors import JaxfootError


class _Thresholds(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag_field="kind"):
    def __post_init__(self) -> None:
        values = msgspec.structs.asdict(self)
        for name, value in values.items():
            signed = name.endswith("acceleration")
            if not math.isfinite(value) or (value < 0 and not signed):
                kind = "a number" if signed else "a number of 0 or more"
                raise JaxfootError(f"{name} must be {kind}, not {value}.")
        for measure in ("speed", "acceleration"):
            if values.get(f"stop_{measure}", -math.inf) >= values.get(f"start_{measure}", 0):
                raise JaxfootError(
                    f"A run would stop as it starts. Set stop_{measure} below start_{measure}."
                )
        if values["smoothing"] > 5:
            raise JaxfootError(f"smoothing is in seconds, 5 at most, not {values['smoothing']}.")


class WholeRules(_Thresholds, frozen=True, tag="whole"):
    """The default: a run is one effort, from its build-up to its end. In metres and seconds.

    >>> len(jaxfoot.runs.detect(match, WholeRules(start_speed=12), value=False))
    0
    """

    start_speed: float = 5.0
    """Full stride. An effort is a run once it has reached this speed."""
    stop_speed: float = 4.0
    """The run lasts for as long as the player is faster than this, before and after."""
    stride_seconds: float = 0.5
    """The least time at full stride that was really tracked."""
    min_seconds: float = 1.0
    """Shorter runs are dropped."""
    smoothing: float = 1.0
    """Seconds over which speed is measured."""


class RunRules(_Thresholds, frozen=True, tag="paper"):
    """The paper's rules (Gregory, section 3.1), in metres and seconds. The first five are its own.

    >>> jaxfoot.runs.detect(match, RunRules(), value=False).rules.start_acceleration
    2.5
    """

    start_speed: float = 5.0
    start_acceleration: float = 2.5
    """A run starts when both this and `start_speed` are reached."""
    stop_speed: float = 4.0
    stop_acceleration: float = -2.5
    """A run ends below this, or at `stop_speed`. Slowing down is negative."""
    min_seconds: float = 1.0
    smoothing: float = 0.5
    """Seconds over which speed, and then acceleration, are measured."""
    carry_metres: float = 2.0
    """A ball this close is at the runner's feet."""
    carry_seconds: float = 1.0
    """A runner carries the ball if it is there for most of the run, or of this first part."""


Rules = WholeRules | RunRules
RulesName = Literal["whole", "paper"]
BY_NAME: dict[str, type[WholeRules] | type[RunRules]] = {"whole": WholeRules, "paper": RunRules}


def as_rules(rules: Rules | RulesName | None) -> Rules:
    """The rules themselves, from their name or from None for the default."""
    if isinstance(rules, WholeRules | RunRules):
        return rules
    if (name := rules or "whole") not in BY_NAME:
        raise JaxfootError(f'There are no rules {rules!r}. Use `rules="whole"` or `rules="paper"`.')
    return BY_NAME[name]()


def stored_rules(stored: dict[str, Any]) -> Rules:
    """The rules in a file. Version 1 names no kind, since it knew only the paper's."""
    return msgspec.convert({"kind": "paper", **stored}, Rules)
