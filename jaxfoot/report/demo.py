"""The pieces of `jaxfoot demo`: its match, its picture, and files that replace nobody's."""

import filecmp
import os
from collections.abc import Callable
from itertools import count
from pathlib import Path

import numpy as np

from jaxfoot import tracking
from jaxfoot.files import scratch_folder
from jaxfoot.forecast import Forecast, Model
from jaxfoot.scenes.origins import scoring_origins
from jaxfoot.synthetic import simulate
from jaxfoot.tracking import Match

SKILLCORNER = "Tracking data: SkillCorner open data (MIT licence, © 2020 SkillCorner)."
SIMULATED = "This match is simulated: the installed kloppy holds no real one."
SEED = 1000
"""Far from the seeds of the simulated play that models train on."""


def demo_match() -> tuple[Match, str]:
    """The real match that kloppy ships, or else a simulated one, with a line of credit."""
    match = tracking.sample_match()
    return (match, SKILLCORNER) if match else (simulate(SEED, frame_rate=10).match, SIMULATED)


def showcase(match: Match, model: Model) -> dict[str, Forecast]:
    """Two forecasts from the moment with most players in view, however well they turn out."""
    origins = scoring_origins(match, model.protocol)
    origins = origins[~np.isnan(match.ball[origins, 0])]
    in_view = (~np.isnan(match.positions[origins, :, 0])).sum(1)
    origin = origins[[in_view.argmax()]]
    forecasts = [model.forecast_frames(match, origin, task) for task in ("mp", "cmp2")]
    return {f"Forecast of {forecast.description}": forecast for forecast in forecasts}


def free_name(path: Path, same_as: Path | None = None) -> Path:
    """`path`, numbered if need be so that it names nothing, or a file identical to `same_as`."""
    for number in count(1):
        name = path if number == 1 else path.with_stem(f"{path.stem}-{number}")
        identical = same_as and name.is_file() and filecmp.cmp(name, same_as, shallow=False)
        if identical or not os.path.lexists(name):
            break
    return name


def add_file(path: Path, write: Callable[[Path], object]) -> Path:
    """Write a file at `path`, or beside it if a different one is there, and say where it went."""
    with scratch_folder(path.parent) as folder:
        write(scratch := folder / path.name)
        place = free_name(path, scratch)
        return place if place.exists() else scratch.rename(place)
