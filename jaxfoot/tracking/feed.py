"""A live feed, taken one frame at a time, as a Match of its last few seconds."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import lru_cache
from numbers import Real

import numpy as np

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.feed_history import UNSEEN, History, Point, Recent, State
from jaxfoot.tracking.fields import is_pitch_size
from jaxfoot.tracking.infer.motion import NO_BALL_SECONDS, motion_of, step_number
from jaxfoot.tracking.infer.possession import HOLE_SECONDS, MEMORY_SECONDS, team_in_control
from jaxfoot.tracking.infer.sides import find_goalkeepers
from jaxfoot.tracking.io.coordinates import remove_strays
from jaxfoot.tracking.io.identities import is_anonymous
from jaxfoot.tracking.match import AWAY, HOME, NOBODY, TEAMS, Match, Pitch, Player

Positions = Mapping[str, Collection[float | None] | None]
"""x and y in metres by names like `ball` and `home:7`. None or NaN means not seen."""
GOALKEEPER_SECONDS = 180
"""Goalkeepers are found from one frame a second, for so many seconds."""


class Feed:
    """Takes a live feed's frames, and gives its recent past as a Match.

    Frames are cleaned as a file's are, and possession and goalkeepers are inferred from the past
    where the feed leaves them out. The ball always counts as in play.

    Args:
        home_direction: For each period, +1 if the home team attacks towards +x, and -1 if not.
        seconds: How much of the past to keep. At least 3 s are kept, to infer possession from.
        pitch: The pitch's length and width in metres.

    >>> feed = jaxfoot.tracking.Feed({1: 1, 2: -1}, seconds=4)
    >>> for frame in range(250):
    ...     recent = feed.push(1, frame / 25, {"ball": (0, 0), "away:9": (0.5, 0)})
    >>> len(recent.time), jaxfoot.tracking.TEAMS[recent.possession[-1]]
    (101, 'away')
    """

    def __init__(
        self,
        home_direction: Mapping[int, int],
        seconds: float = 4.0,
        pitch: tuple[float, float] = (105.0, 68.0),
    ) -> None:
        if not home_direction or not set(home_direction.values()) <= {1, -1}:
            raise JaxfootError("home_direction maps each period to +1 or -1, as in {1: 1, 2: -1}.")
        if not 0 < seconds < math.inf:
            raise JaxfootError(f"A feed keeps a positive number of `seconds=`, not {seconds!r}.")
        if not is_pitch_size(*pitch):
            raise JaxfootError(f"`pitch={pitch}` is not a pitch's length and width in metres.")
        self._direction, self._pitch = dict(home_direction), Pitch(*pitch)
        self._seconds = max(seconds, MEMORY_SECONDS)
        self._history = History()

    def push(
        self,
        period: int,
        time: float,
        positions: Positions,
        possession: str | None = "auto",
        goalkeepers: Collection[str] | None = None,
    ) -> Match | None:
        """Add a frame, and give the seconds that end with it; None if nobody is seen in it.

        A frame that is malformed, late or repeated raises a `JaxfootError`, and leaves the feed
        as it was. One whose clock leaps starts a new stretch, and is forgotten if the old clock
        then carries on.

        Args:
            period: The period's number.
            time: Seconds on that period's clock.
            positions: x and y in metres from the centre spot, by names like `ball` and `home:7`.
            possession: `home`, `away`, `auto` to infer it, or None for no change. None infers it
                too, until the period's first `home` or `away`.
            goalkeepers: Their names. A team's goalkeeper is inferred unless one is named.
        """
        if period not in self._direction:
            raise JaxfootError(f"home_direction says nothing of period {period}. Add it.")
        if not isinstance(time, Real) or not math.isfinite(time):
            raise JaxfootError(f"Frames must come in order, with a time in seconds, not {time!r}.")
        if possession not in (*TEAMS, "auto", None):
            raise JaxfootError(f"possession is auto, home, away or None, not {possession!r}.")
        named = frozenset(() if goalkeepers is None else goalkeepers)
        before = self._history.before(period, float(time))
        state = self._with_frame(before, float(time), positions)
        if state is None:
            return None
        state = self._with_goalkeepers(state, before, named)
        match = self._match(state.period, state.recent, state.goalkeepers, state.possession)
        if possession in TEAMS:
            state = replace(state, possession_given=state.time)
            state.possession[-1] = TEAMS.index(possession)
        elif _infers_possession(state, before, possession):
            team = team_in_control(motion_of(match))[-1]
            state.possession[-1] = state.possession[-1] if team == NOBODY else team
        self._history.advance(state)
        match.dropped.update(state.dropped)
        return match

    def _with_frame(self, state: State, time: float, positions: Positions) -> State | None:
        """The state with a cleaned frame added, and with the possession that it had before."""
        frame = {"ball": UNSEEN} | {name: _point(name, xy) for name, xy in positions.items()}
        # Whether a place is a tracker's placeholder depends on where the object last was.
        rows = [[state.last_places.get(name, UNSEEN) for name in frame], [*frame.values()]]
        pair = Recent(tuple(frame), np.array([time - 1, time]), np.array(rows, np.float32))
        cleaned = remove_strays(replace(self._match(state.period, pair), dropped=state.dropped))
        places = zip(frame, cleaned.objects()[1].tolist(), strict=True)
        seen = {name: (x, y) for name, (x, y) in places if not math.isnan(x)}
        if not seen:
            return None
        keep = int((state.recent.time >= time - self._seconds - 1e-6).sum())
        recent = state.recent.added(time, seen, keep)
        team = state.possession[-1] if len(state.possession) else NOBODY
        known, each_second = state.last_places | seen, state.each_second
        if time // 1 != state.time // 1:
            each_second = each_second.added(time, seen, GOALKEEPER_SECONDS)
        unbroken = state.runs_on_to(state.period, time)
        return replace(
            state,
            time=time,
            unbroken=state.unbroken + time - state.time if unbroken else 0.0,
            recent=recent,
            possession=np.append(state.possession[len(state.possession) - keep :], np.int8(team)),
            ball_seen=time if "ball" in seen else state.ball_seen,
            last_places={name: known[name] for name in (*recent.names, *frame) if name in known},
            each_second=each_second,
            dropped=cleaned.dropped,
        )

    def _with_goalkeepers(self, state: State, before: State, named: frozenset[str]) -> State:
        keepers: set[str] = set()
        for team, way in ((HOME, 1), (AWAY, -1)):
            listed = {name for name in named if _player(name).team == team}
            # After the first few seconds the teams take turns, so that no frame pays for both.
            its_turn = len(state.each_second.time) < 5 or state.time // 1 % 2 == team
            if len(listed) == 1:
                keepers |= listed
            elif state.each_second is before.each_second or not its_turn:
                keepers |= {name for name in state.goalkeepers if _player(name).team == team}
            else:
                match = self._match(state.period, state.each_second, named)
                keeps = find_goalkeepers(match, team, way * self._direction[state.period])
                keepers |= {state.each_second.names[1 + p] for p in np.nonzero(keeps)[1][-1:]}
        return replace(state, goalkeepers=frozenset(keepers))

    def _match(
        self,
        period: int,
        recent: Recent,
        goalkeepers: Collection[str] = (),
        possession: np.ndarray | None = None,
    ) -> Match:
        frames, names = len(recent.time), recent.names[1:]
        keeper = np.array([name in goalkeepers for name in names], bool)
        return Match(
            name="live",
            pitch=self._pitch,
            players=tuple(map(_player, names)),
            period=np.full(frames, period),
            time=recent.time,
            positions=recent.points[:, 1:],
            ball=recent.points[:, 0],
            goalkeeper=keeper[None].repeat(frames, axis=0),
            possession=np.full(frames, NOBODY) if possession is None else possession,
            in_play=np.ones(frames, bool),
            home_direction=self._direction,
        )


def _infers_possession(state: State, before: State, possession: str | None) -> bool:
    hole = state.time - state.possession_given
    wanted = hole == math.inf if possession is None else hole > HOLE_SECONDS - 1e-6
    # The frames that are kept cannot tell a ball that was lost lately from none at all.
    briefly_lost = MEMORY_SECONDS / 2 < state.time - state.ball_seen < NO_BALL_SECONDS
    return wanted and not briefly_lost and step_number(state.time) != step_number(before.time)


def _point(name: str, position: Collection[float | None] | None) -> Point:
    try:
        x, y = (None, None) if position is None else position
        point = UNSEEN if x is None or y is None else (float(x), float(y))
    except (TypeError, ValueError, OverflowError):
        raise JaxfootError(f"{name} is at {position!r}. Give x and y in metres, or None.") from None
    return point if abs(point[0]) + abs(point[1]) < 1e30 else UNSEEN


@lru_cache(maxsize=1024)
def _player(name: str) -> Player:
    team, _, player = str(name).partition(":")
    if team not in TEAMS or not player:
        raise JaxfootError(f"{name!r} is not an agent's name. Use ball, or one like home:7.")
    return Player(TEAMS.index(team), player, anonymous=is_anonymous(player))
