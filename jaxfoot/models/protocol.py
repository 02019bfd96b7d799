"""The size of a scene in time and agents, from which every other size is derived."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from jaxfoot.errors import check_fields

PAPER_RATE, PAPER_HISTORY, PAPER_HORIZON = 6.25, 35, 25
MOST_AGENTS = 512
SIZES = ("rate", "history", "horizon", "agents")
"""The fields that a network shares with its protocol."""
Frames = Annotated[int, Meta(ge=1, le=1000)]


@dataclass(frozen=True)
class Protocol:
    """What a network is shown and asked for. `network.protocol` gives it.

    >>> Protocol(rate=10, history=20, horizon=30).horizon_seconds
    3.0
    """

    rate: Annotated[float, Meta(gt=0, le=200)] = PAPER_RATE
    """Frames a second."""
    history: Frames = PAPER_HISTORY
    """Observed frames."""
    horizon: Frames = PAPER_HORIZON
    """Predicted frames."""
    agents: Annotated[int, Meta(ge=1, le=MOST_AGENTS)] | None = None
    """Exactly so many in each scene. By default two teams and the ball, and more for a crowd."""
    goalkeepers: bool = True
    """Whether scenes cut from a match hold the goalkeepers."""
    skipped: int = 0
    """Frames at the start of the history that the network never reads."""

    def __post_init__(self) -> None:
        check_fields(self)

    @property
    def frames(self) -> int:
        return self.history + self.horizon

    @property
    def frames_read(self) -> int:
        return self.history - self.skipped

    @property
    def frame_seconds(self) -> float:
        return 1 / self.rate

    @property
    def history_seconds(self) -> float:
        """The unbroken tracking that a forecast needs before its origin."""
        return (self.frames_read - 1) / self.rate

    @property
    def horizon_seconds(self) -> float:
        return self.horizon / self.rate

    @property
    def recent(self) -> slice:
        """The last second of the history. An agent is forecast if it was seen in it."""
        return slice(max(self.history - int(self.rate) - 1, 0), self.history)

    @property
    def usual_agents(self) -> int:
        return self.agents or (23 if self.goalkeepers else 21)
