"""Finding the runs most like a given run, or like a few drawn points."""

from typing import Unpack

import numpy as np
from jaxtyping import Float
from numpy.typing import ArrayLike

from jaxfoot.errors import JaxfootError
from jaxfoot.runs.collection import Frame, Runs
from jaxfoot.runs.filters import Filters, Selection, matching

INSTANTS = np.linspace(0, 1, 12)
"""The fractions of their duration at which two runs are compared."""
FURTHEST_METRES = 150


class RunIndex:
    """Runs made ready for many searches.

    Two runs differ by the mean of |dx| + |dy| at evenly spaced instants. In the `team` frame they
    are compared as the paper clusters them: mirrored, and relative to the team's centroid. In the
    `pitch` frame they are compared where they happened, with the team attacking +x.

    Args:
        runs: The runs to search.

    >>> index = RunIndex(jaxfoot.runs.detect(match, value=False))
    >>> len(index.like_run(0, count=3)), len(index.like_path([(10, 25), (35, 28)], count=2))
    (3, 2)
    """

    def __init__(self, runs: Runs) -> None:
        self.runs = runs
        real = runs.paths.at(INSTANTS)
        self._shapes: dict[str, Float[np.ndarray, "coordinates runs"]] = {}
        for frame in ("team", "pitch"):
            signs, origin = runs.alignment(frame)
            aligned = (real - origin[:, None]) * signs[:, None]
            self._shapes[frame] = aligned.reshape(len(runs), 2 * len(INSTANTS)).T.copy()

    def like_run(
        self, run: int, count: int = 10, frame: Frame = "team", **filters: Unpack[Filters]
    ) -> Runs:
        """The runs nearest to the one with this number in the `run` column, which is left out.

        They come nearest first, with their `difference` in metres.

        Args:
            run: The run to compare with.
            count: How many runs to give.
            frame: `"team"` or `"pitch"`.
            **filters: As in `Runs.select`.
        """
        itself = matching(self.runs.table, self.runs.players, Selection(run=run))
        return self._nearest(self._in(frame)[:, itself.argmax()], count, frame, filters, ~itself)

    def like_path(
        self, points: ArrayLike, count: int = 10, frame: Frame = "pitch", **filters: Unpack[Filters]
    ) -> Runs:
        """The runs nearest to a drawn path, with their `difference` in metres.

        Args:
            points: Two or more (x, y) in metres, attacking +x, followed at an even speed.
            count: How many runs to give.
            frame: `"team"` or `"pitch"`.
            **filters: As in `Runs.select`.
        """
        return self._nearest(_along(points).ravel(), count, frame, filters, True)

    def _in(self, frame: str) -> np.ndarray:
        if frame not in self._shapes:
            raise JaxfootError(f"Unknown frame {frame!r}. Choose team or pitch.")
        return self._shapes[frame]

    def _nearest(
        self,
        query: np.ndarray,
        count: int,
        frame: str,
        filters: Filters,
        allowed: np.ndarray | bool,
    ) -> Runs:
        if count < 1:
            raise JaxfootError(f"Ask for at least 1 run, not {count}.")
        metres = np.zeros(len(self.runs), np.float32)
        for values, value in zip(self._in(frame), query.astype(np.float32), strict=True):
            metres += np.abs(values - value)
        rows = np.flatnonzero(matching(self.runs.table, self.runs.players, filters) & allowed)
        if len(rows) > count:
            rows = np.sort(rows[np.argpartition(metres[rows], count)[:count]])
        rows = rows[np.argsort(metres[rows], kind="stable")]
        found = self.runs.take(rows)
        found.table["difference"] = (metres[rows].astype(float) / len(INSTANTS)).round(2)
        return found


def _along(points: ArrayLike) -> Float[np.ndarray, "instants 2"]:
    drawn = np.asarray(points, float)
    if drawn.ndim != 2 or drawn.shape[1] != 2 or len(drawn) < 2:
        raise JaxfootError("A path takes two or more points, each an x and a y.")
    if not (np.abs(drawn) < FURTHEST_METRES).all():
        raise JaxfootError("A point lies far off the pitch. Give metres from the centre spot.")
    covered = np.append(0, np.cumsum(np.linalg.norm(np.diff(drawn, axis=0), axis=1)))
    return np.column_stack([np.interp(INSTANTS * covered[-1], covered, axis) for axis in drawn.T])
