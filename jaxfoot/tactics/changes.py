"""What can be drawn. Places are metres from the centre spot, in the match's own coordinates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from jaxfoot.errors import JaxfootError

PACES = {"jog": 3.5, "run": 5.5, "sprint": 8.0}
"""The top speed of each, in metres a second."""
MOST_POINTS = 100
Point = tuple[float, float]


@dataclass(frozen=True)
class Run:
    """A route for one player, which he follows as well as a footballer can.

    Attributes:
        player: An identifier, a shirt number or a name, such as `"home:7"` or `"sancho"`.
        route: The places to go through, as (x, y). He starts from where he is.
        pace: `"jog"`, `"run"` or `"sprint"`.

    >>> Run("home:9", [(20, 10), (35, 5)]).pace
    'sprint'
    """

    player: str
    route: Sequence[Point]
    pace: str = "sprint"

    def __post_init__(self) -> None:
        if self.pace not in PACES:
            raise JaxfootError(f"There is no pace {self.pace!r}. Choose from {', '.join(PACES)}.")
        if not _are_points(self.route):
            raise JaxfootError(f"A route is 1 to {MOST_POINTS} places, such as [(30, -5)].")


@dataclass(frozen=True)
class Pass:
    """A pass by whoever has the ball, or is about to, timed so that a team-mate meets it.

    Attributes:
        to: A team-mate, named as in `Run`, or a place as (x, y).

    >>> Pass((30, -5))
    Pass(to=(30, -5))
    """

    to: str | Point

    def __post_init__(self) -> None:
        if not isinstance(self.to, str) and not _are_points([self.to]):
            raise JaxfootError('A pass goes to a player or a place, such as "home:9" or (30, -5).')


Change = Run | Pass


def _are_points(points: Sequence[Point]) -> bool:
    try:
        places = np.asarray(points, float)
    except (TypeError, ValueError):
        return False
    listed = places.shape[1:] == (2,) and 0 < len(places) <= MOST_POINTS
    return listed and bool(np.isfinite(places).all())
