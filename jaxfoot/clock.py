"""Times as people type them."""

import math
import re

from jaxfoot.errors import JaxfootError

Time = float | str
"""Seconds, or a clock reading such as `"80:13"` or `"1:01:52.5"`."""
_CLOCK = re.compile(r"([-+]?)(?:(\d+):)?(\d+):([0-5]?\d(?:\.\d*)?)")


def seconds(time: Time) -> float:
    """The seconds in a number or a clock reading.

    >>> seconds("80:13"), seconds("1:01:52.5"), seconds("12.5"), seconds(30)
    (4813.0, 3712.5, 12.5, 30.0)
    """
    if isinstance(time, str) and (reading := _CLOCK.fullmatch(time.strip())):
        sign, hours, minutes, rest = reading.groups()
        total = 3600 * int(hours or 0) + 60 * int(minutes) + float(rest)
        return -total if sign == "-" else total
    try:
        total = float(time)
    except (TypeError, ValueError):
        total = math.nan
    if math.isnan(total):
        raise JaxfootError(f"{time!r} is not a time. Write it like 125.6, 2:05.6 or 1:01:52.5.")
    return total
