"""What counts as a run (Gregory, Ready Player Run, section 3.1)."""

import math

import msgspec

from jaxfoot.errors import JaxfootError


class RunRules(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Thresholds in metres and seconds. The first five defaults are the paper's."""

    start_speed: float = 5.0
    start_acceleration: float = 2.5
    stop_speed: float = 4.0
    stop_acceleration: float = -2.5
    min_seconds: float = 1.0
    smoothing: float = 0.5
    """Seconds over which speed, and then acceleration, are measured."""
    carry_metres: float = 2.0
    """A ball this close is at the runner's feet."""
    carry_seconds: float = 1.0
    """A runner carries the ball if it is there for most of the run, or of this first part."""

    def __post_init__(self) -> None:
        for name, value in msgspec.structs.asdict(self).items():
            signed = name.endswith("acceleration")
            if not math.isfinite(value) or (value < 0 and not signed):
                kind = "a number" if signed else "a number of 0 or more"
                raise JaxfootError(f"{name} must be {kind}, not {value}.")
        if self.stop_speed >= self.start_speed or self.stop_acceleration >= self.start_acceleration:
            raise JaxfootError(
                "A run would stop as it starts. Set stop_speed below start_speed, and "
                "stop_acceleration below start_acceleration (slowing down is negative)."
            )
        if self.smoothing > 5:
            raise JaxfootError(f"smoothing is in seconds, 5 at most, not {self.smoothing}.")
