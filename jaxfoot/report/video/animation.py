"""What the renderer draws: plain arrays and words, which need not come from a real match.

Places are metres from the centre spot, y up, and are drawn as given. NaN means not seen.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from jaxtyping import Bool, Float

from jaxfoot.errors import JaxfootError
from jaxfoot.report.labels import has_name, marker_labels, short_name
from jaxfoot.tracking.match import AWAY, HOME, TEAMS, Pitch, Player
from jaxfoot.tracking.resample import SAME_INSTANT

BALL = -1
"""The `team` of the ball."""


@dataclass(frozen=True)
class Agent:
    """A player or the ball.

    Attributes:
        team: `HOME` (0), `AWAY` (1) or `BALL`.
        label: Up to three characters on the marker.
        name: Written beside the marker, where there is room.
        keeper: Whether the marker has a goalkeeper's dark rim.
        highlighted: Whether this is the one to watch, with a halo and a name that always shows.
        outlined: Whether to draw only an outline, as for where someone would otherwise be.
    """

    team: int
    label: str = ""
    name: str = ""
    keeper: bool = False
    highlighted: bool = False
    outlined: bool = False

    @classmethod
    def ball_and_players(cls, players: Sequence[Player]) -> list["Agent"]:
        """The ball and then each player, as `Match.objects` orders them."""
        return [cls(BALL)] + [
            cls(player.team, label, short_name(player) if has_name(player) else "")
            for player, label in zip(players, marker_labels(players), strict=True)
        ]


@dataclass(frozen=True, eq=False)
class Arrow:
    """A path that lies on the pitch, such as a run or a pass.

    Attributes:
        points: Two or more, in order.
        team: Whose colour it has. With `BALL` it is black and dashed.
        label: What the key calls it.
        start: The time from which it shows.
    """

    points: Float[np.ndarray, "points 2"]
    team: int
    label: str = ""
    start: float = -np.inf


@dataclass(frozen=True, eq=False)
class Futures:
    """Other ways in which the play could go, drawn as dots that move while their `times` last.

    The dots of a highlighted agent leave their paths, and so do all if only a few agents have any.

    Attributes:
        times: Rising seconds, on the clock of the animation's `times`.
        positions: For the animation's agents, with NaN for any that has no future.
        label: What the key calls them.
    """

    times: Float[np.ndarray, " steps"]
    positions: Float[np.ndarray, "steps samples agents 2"]
    label: str = "Sampled futures"


@dataclass(frozen=True, eq=False)
class Shading:
    """A surface over the whole pitch, such as pitch control.

    Attributes:
        times: Rising seconds, on the clock of the animation's `times`. A single step stays.
        values: From 1, the home team's colour, through 0 or NaN, bare grass, to -1, the away
            team's. Cells are equal, with y rising by row and x by column.
        label: What the key calls it.
    """

    times: Float[np.ndarray, " steps"]
    values: Float[np.ndarray, "steps rows columns"]
    label: str = "Pitch control"


@dataclass(frozen=True, eq=False, repr=False)
class Animation:
    """One unbroken clip.

    Attributes:
        times: Rising seconds, at any rate and from any start. Frames are interpolated between them.
        positions: Where each agent is at each time.
        agents: Who they are.
        estimated: Which positions were not really seen. These are drawn faded.
        pitch: Its length and width.
        team_names: The home team's and the away team's.
        home_direction: 1 if the home team attacks to the right, -1 if to the left, 0 if unknown.
        title: The first line above the pitch.
        caption: The second line.
        credit: A line on the data's source, at the foot.
        clock: Gives the text of the clock at a time. By default there is no clock.
        arrows: Paths to draw on the pitch.
        futures: Sampled futures to draw with the play.
        shading: A surface to draw under the play.
        trail_seconds: How much of its recent path follows each agent.
        pause_seconds: How long the first frame is held, so that the title can be read.

    >>> times = np.array([0.0, 2.0])
    >>> positions = np.array([[[0.0, 0], [5, 20]], [[25, 15], [26, 15]]])
    >>> Animation(times, positions, [Agent(BALL), Agent(HOME, "7")], title="A through ball")
    <Animation of 2 agents for 2 s>
    """

    times: Float[np.ndarray, " steps"]
    positions: Float[np.ndarray, "steps agents 2"]
    agents: Sequence[Agent]
    estimated: Bool[np.ndarray, "steps agents"] | None = None
    pitch: Pitch = field(default_factory=Pitch)
    team_names: tuple[str, str] = TEAMS
    home_direction: int = 0
    title: str = ""
    caption: str = ""
    credit: str = ""
    clock: Callable[[float], str] | None = None
    arrows: Sequence[Arrow] = ()
    futures: Futures | None = None
    shading: Shading | None = None
    trail_seconds: float = 1.0
    pause_seconds: float = 0.0

    def __post_init__(self) -> None:
        count = len(self.agents)
        _check("positions", self.times, self.positions, (count, 2))
        if self.estimated is not None:
            _check("estimated", self.times, self.estimated, (count,))
        if self.futures:
            _check("futures", self.futures.times, self.futures.positions, ("samples", count, 2))
        if self.shading:
            _check("shading", self.shading.times, self.shading.values, ("rows", "columns"))
        teams = {agent.team for agent in self.agents} | {arrow.team for arrow in self.arrows}
        if not teams <= {HOME, AWAY, BALL}:
            raise JaxfootError("A team is HOME (0), AWAY (1) or BALL (-1).")

    def __repr__(self) -> str:
        return f"<Animation of {len(self.agents)} agents for {np.ptp(self.times):g} s>"


def value_at(times: Float[np.ndarray, " steps"], values: np.ndarray, time: float) -> np.ndarray:
    """The values between the two steps around a time, or else at the nearer end."""
    step = step_at(times, time)
    if step == len(times) - 1 or time - times[step] < SAME_INSTANT:
        return values[step]
    share = (time - times[step]) / (times[step + 1] - times[step])
    return values[step] + (values[step + 1] - values[step]) * share


def step_at(times: Float[np.ndarray, " steps"], time: float) -> int:
    """The last step at or before a time, or else the first."""
    return max(int(times.searchsorted(time + SAME_INSTANT)) - 1, 0)


def _check(name: str, times: np.ndarray, values: np.ndarray, axes: tuple[int | str, ...]) -> None:
    if not isinstance(times, np.ndarray) or not isinstance(values, np.ndarray):
        raise JaxfootError(f"Give the {name} and their times as NumPy arrays.")
    if (
        times.ndim != 1
        or not len(times)
        or not np.isfinite(times).all()
        or (np.diff(times) <= 0).any()
    ):
        raise JaxfootError(f"The times of the {name} must be one or more rising numbers.")
    wanted = (len(times), *axes)
    if values.ndim != len(wanted) or any(
        size != want
        for size, want in zip(values.shape, wanted, strict=True)
        if isinstance(want, int)
    ):
        shape = ", ".join(map(str, wanted))
        raise JaxfootError(f"The {name} must have shape ({shape}), not {values.shape}.")
