"""What a vendor's reader fills in, frame by frame, and the rules that all vendors share."""

from array import array
from collections import Counter
from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking import limits
from jaxfoot.tracking.io.conventions import is_pitch_size
from jaxfoot.tracking.match import TEAMS, Pitch, Player
from jaxfoot.tracking.sightings import UNKNOWN, Sightings

OFFICIALS = "rows of officials"
TEAMLESS = "rows with no team"
NO_PERIOD = -1
"""The period of a frame outside play. Its rows are counted and dropped."""
KICK_OFF_MINUTE = {1: 0, 2: 45, 3: 90, 4: 105, 5: 120}
"""Where each period starts, on a clock that runs on through the match."""
MOST_UNLISTED = 0.4
"""Metadata that lacks a greater share of a team's rows describes another match."""


class Recording:
    """Frames and positions in compact arrays, with the line-ups that the metadata lists."""

    def __init__(self) -> None:
        self.pitch: Pitch | None = None
        self.team_names: tuple[str, str] = TEAMS
        self.dropped: Counter[str] = Counter()
        self.notes: list[str] = []
        self.known: dict[Hashable, int] = {}
        """The index of each player, by whatever the tracking file calls them."""
        self.players: list[Player] = []
        self._taken: set[tuple[int, str]] = set()
        self._unlisted: list[int] = []
        self._period, self._time, self._number = array("i"), array("d"), array("q")
        self._possession, self._in_play = array("b"), array("b")
        self._stamp, self._who, self._estimated = array("i"), array("i"), array("b")
        self._x, self._y = array("d"), array("d")

    def set_pitch(self, length: float | None, width: float | None) -> None:
        """Take the size in the metadata, unless it is missing or is no pitch's."""
        if length and width and is_pitch_size(length, width):
            self.pitch = Pitch(float(length), float(width))

    def enlist(self, key: Hashable, player: Player) -> int:
        """Add a player. Two who share an identifier stay two."""
        if key not in self.known:
            if len(self.players) >= limits.TRACKS:
                raise JaxfootError(f"It has more than {limits.TRACKS:,} tracks, the limit.")
            if (player.team, player.id) in self._taken:
                player = replace(player, id=f"{player.id}_{player.number}")
            self._taken.add((player.team, player.id))
            self.known[key] = len(self.players)
            self.players.append(player)
        return self.known[key]

    def unlisted(self, key: Hashable, player: Player) -> int:
        """Add a player whom the tracking file has and the metadata lacks."""
        self._unlisted.append(self.enlist(key, player))
        return self.known[key]

    def shirt(self, team: int, number: int) -> int:
        """The wearer of a shirt, where players are enlisted by `(team, number)`."""
        who = self.known.get((team, number))
        if who is None:
            player = Player(team, f"{TEAMS[team]}_{number}", number=number)
            return self.unlisted((team, number), player)
        return who

    def anonymous(self, team: int, track: object) -> int:
        """A track whose team is known and whose player is not."""
        id = f"{TEAMS[team]}_anon_{track}"
        return self.enlist(id, Player(team, id, anonymous=True))

    def frame(
        self,
        period: int | None,
        time: float | None,
        number: int | None = None,
        possession: int = UNKNOWN,
        in_play: int = UNKNOWN,
    ) -> int:
        """Start a frame, and return the stamp that its positions name."""
        self._period.append(NO_PERIOD if period is None else period)
        self._time.append(np.nan if time is None else round(time, 6))
        if number is not None:
            self._number.append(number)
        self._possession.append(possession)
        self._in_play.append(in_play)
        return len(self._time) - 1

    def label(self, stamp: int, possession: int, in_play: int) -> None:
        """Give a frame its labels, where they come later than its first position."""
        self._possession[stamp], self._in_play[stamp] = possession, in_play

    def add(
        self, stamp: int, who: int, x: float | None, y: float | None, estimated: bool = False
    ) -> None:
        """Add a position in metres from the centre spot, y up. A missing one is left out."""
        if x is not None and y is not None and x == x and y == y:
            self._stamp.append(stamp)
            self._who.append(who)
            self._x.append(x)
            self._y.append(y)
            self._estimated.append(estimated)

    def sightings(self) -> Sightings:
        """Everything recorded, unless the metadata is that of another match."""
        seen = Sightings(
            period=np.asarray(self._period),
            time=np.asarray(self._time),
            frame=np.asarray(self._number) if len(self._number) == len(self._time) else None,
            possession=np.asarray(self._possession),
            in_play=np.asarray(self._in_play),
            players=self.players,
            stamp=np.asarray(self._stamp),
            who=np.asarray(self._who),
            x=np.asarray(self._x),
            y=np.asarray(self._y),
            filled=np.asarray(self._estimated).view(bool),
            pitch=self.pitch,
            team_names=self.team_names,
            dropped=dict(+self.dropped),
            notes=self.notes,
        )
        self._check_line_ups(seen)
        return seen

    def _check_line_ups(self, seen: Sightings) -> None:
        rows = np.bincount(seen.who + 1, minlength=len(seen.players) + 1)[1:]
        team = np.array([player.team for player in seen.players], int)
        named = np.array([not player.anonymous for player in seen.players], bool)
        unlisted = np.isin(np.arange(len(team)), self._unlisted)
        # A stranger whose team the tracking file does not give may belong to either.
        for side in range(len(TEAMS)):
            theirs = named & ((team == side) | (team == UNKNOWN))
            strangers = rows[theirs & unlisted].sum()
            if (theirs & ~unlisted).any() and strangers > MOST_UNLISTED * rows[theirs].sum():
                count = np.count_nonzero(theirs & unlisted)
                raise not_one_match(f"{count} of the tracked players are not in the line-ups")
        seen.drop(np.isin(seen.who, np.flatnonzero(team == UNKNOWN)), TEAMLESS)


def not_one_match(evidence: str) -> JaxfootError:
    """The error for files that contradict each other."""
    return JaxfootError(
        f"These files do not belong to one match: {evidence}. Give the files of a single match."
    )
