"""Matches and plain arrays alike, as the functions that train and score take them."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
from jaxtyping import Int

from jaxfoot.models.protocol import Protocol
from jaxfoot.scenes.arrays import ArraySource, Scenes, is_arrays, read_scenes
from jaxfoot.scenes.windows import Windows, cut
from jaxfoot.tracking import Batch, Match, read
from jaxfoot.tracking.io.reading import Source as MatchSource
from jaxfoot.tracking.recognition import DistinctMatches

Source: TypeAlias = "MatchSource | ArraySource"
Sources: TypeAlias = "Source | Iterable[Source]"
"""One match or several, in any form that `jaxfoot.read` takes, or else plain arrays."""


def as_many(sources: Any) -> Iterable[Any]:
    """Several sources as they are, and a single one, which may itself be iterable, as a list."""
    return sources if isinstance(sources, list | tuple | Iterator | Batch) else [sources]


def read_source(source: Source) -> Match | Scenes:
    anything: Any = source
    return read_scenes(anything) if is_arrays(source) else read(anything)


def each_once(sources: Sources) -> Iterator[Match | Scenes]:
    """One at a time. The same match under two names counts once."""
    many, distinct = as_many(sources), DistinctMatches()
    known = many.paths if isinstance(many, Batch) else many
    alone = isinstance(known, list | tuple) and len(known) == 1
    for play in map(read_source, many):
        if alone or not isinstance(play, Match) or distinct.is_new(play):
            yield play


def windows_of(
    play: Match | Scenes, origins: Int[np.ndarray, " windows"], protocol: Protocol
) -> Windows:
    """The windows at these frames of a match, or these scenes of plain arrays."""
    return (
        cut(play, origins, protocol) if isinstance(play, Match) else play.windows(origins, protocol)
    )
