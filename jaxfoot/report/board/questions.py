"""What the page may ask. A request that does not fit one of these is refused before any work."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from jaxfoot.forecast.batching import USUAL_SAMPLES
from jaxfoot.tactics import Pass, Run
from jaxfoot.tactics.changes import Change
from jaxfoot.tactics.moment import SAMPLES

Name = Annotated[str, Meta(min_length=1, max_length=500)]
Metres = Annotated[float, Meta(ge=-1000, le=1000)]
Period = Annotated[int, Meta(ge=0, le=100)]


class Question(Struct, forbid_unknown_fields=True):
    """A misspelt field is an error, not a default."""


class Where(Question):
    """A time: a frame, a reading of the match clock, or a period and seconds in the file."""

    frame: int | None = None
    clock: Name | None = None
    period: Period | None = None
    time: float | None = None


class DrawnRun(Question):
    player: Name
    route: list[tuple[Metres, Metres]]
    pace: Name = "sprint"


class Drawing(Question):
    """All that is on the board. The server keeps nothing of it between requests."""

    period: Period
    time: float
    runs: Annotated[list[DrawnRun], Meta(max_length=64)] = []
    pass_to: tuple[Metres, Metres] | None = None
    team: Literal["home", "away"] | None = None
    dragging: bool = False
    """Whether to answer at once, from fewer samples."""

    @property
    def changes(self) -> list[Change]:
        runs: list[Change] = [Run(run.player, run.route, run.pace) for run in self.runs]
        return [*runs, Pass(self.pass_to)] if self.pass_to else runs

    @property
    def samples(self) -> int:
        return USUAL_SAMPLES if self.dragging else SAMPLES


class Search(Question):
    drawing: Drawing
    player: Name


class View(Question):
    drawing: Drawing
    real: bool = False
    """Whether it is of what happened, and not of the drawing's futures."""


class Saving(View):
    format: Literal["mp4", "gif", "png"] = "png"
    sample: Annotated[int, Meta(ge=0, lt=USUAL_SAMPLES)] | None = None
    seconds: Annotated[float, Meta(ge=-60, le=60)] = 0.0
    """The instant of a picture, after the moment."""
    control: bool = False
