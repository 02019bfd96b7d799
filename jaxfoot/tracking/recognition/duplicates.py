"""Counting a match once, however many names it is given under."""

import logging

import numpy as np

from jaxfoot.tracking.match import BREAK_SECONDS, Match
from jaxfoot.tracking.recognition.fingerprint import SAME_SHARE, Fingerprint

_SAMPLE_SECONDS = 60
logger = logging.getLogger(__name__)


class DistinctMatches:
    """Remembers matches by three minutes of each: the first, the middle one and the last.

    That takes a small part of the time of reading a match. A match that is called a copy thus has
    the start, middle and end of an earlier one, and a part of a long match is not called one.

    >>> from jaxfoot.tracking.recognition import DistinctMatches
    >>> distinct = DistinctMatches()
    >>> distinct.add(match), distinct.add(jaxfoot.read(match, name="copy"))
    (None, 'match')
    """

    def __init__(self) -> None:
        self._earlier: list[tuple[str, Fingerprint]] = []

    def add(self, match: Match) -> str | None:
        """The name of an earlier match with the same play. If there is none, remember this one."""
        played = np.cumsum(np.minimum(np.diff(match.time, prepend=np.inf), BREAK_SECONDS).clip(0))
        centres = np.linspace(_SAMPLE_SECONDS / 2, played[-1] - _SAMPLE_SECONDS / 2, 3)
        near = abs(played[:, None] - centres[None]) <= _SAMPLE_SECONDS / 2 + 1
        sample = match.take(near[:, 0] | near[:, 1] | near[:, 2])
        # One look among them all settles the usual case, which is that the match is new.
        if _holds(Fingerprint.merge(each for _, each in self._earlier), sample):
            for name, earlier in self._earlier:
                if _holds(earlier, sample):
                    return name
        self._earlier.append((match.name, Fingerprint.of(sample)))
        return None

    def is_new(self, match: Match) -> bool:
        """As `add`, for a batch that skips copies: each one is logged as a warning."""
        if (first := self.add(match)) is not None:
            logger.warning("%s holds the same match as %s, which counts once.", match.name, first)
        return first is None


def _holds(fingerprint: Fingerprint, sample: Match) -> bool:
    return bool(fingerprint.seen_frames(sample).mean() >= SAME_SHARE)
