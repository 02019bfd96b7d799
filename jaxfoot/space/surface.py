"""Pitch control over the whole pitch, at one time of a match."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from jaxfoot.clock import Time, seconds
from jaxfoot.errors import JaxfootError
from jaxfoot.filling import whole_pitch
from jaxfoot.filling.lineups import is_broadcast
from jaxfoot.space.batches import in_batches
from jaxfoot.space.control import pitch_control
from jaxfoot.space.goal_threat import threat
from jaxfoot.space.offside import without_offside
from jaxfoot.space.snapshots import Snapshot, take_snapshots
from jaxfoot.tracking.infer.possession import last_in_possession
from jaxfoot.tracking.match import NOBODY, TEAMS, Match, Pitch
from jaxfoot.tracking.resample import tracked_frame

SMALLEST_CELL, LARGEST_CELL = 0.1, 10.0
POINTS_PER_CALL = 8192


@dataclass(frozen=True, eq=False, repr=False)
class Surface:
    """Control and threat on a grid, in the match's own coordinates."""

    match: Match
    frame: int
    team: int
    """HOME or AWAY: whose passes these are."""
    ball: Float[np.ndarray, "2"]
    points: Float[np.ndarray, "rows columns 2"]
    """The centre of each cell, with y rising by row and x by column."""
    control: Float[np.ndarray, "rows columns"]
    threat: Float[np.ndarray, "rows columns"]

    def __repr__(self) -> str:
        match, frame = self.match, self.frame
        when = f"period {match.period[frame]}, {match.time[frame]:g} s"
        return f"<Surface of {match.team_names[self.team]} at {when}: {self.control.shape} cells>"


def control_surface(
    match: Match, at: Time, period: int | None = None, team: str | None = None, cell: float = 1.0
) -> Surface:
    """The chance that a pass from the ball to each place is kept. Offside players are left out.

    Args:
        match: The tracking data. In a broadcast, the players out of view are estimated first. To
            do that once for many surfaces, pass `jaxfoot.runs.surroundings(match)`.
        at: Seconds on the match's clock, or a reading such as `"12:30"`.
        period: By default, the first that has that time.
        team: Who passes: `"home"`, `"away"` or a team's name. By default, the team in possession.
        cell: The size of the grid's cells in metres, from 0.1 to 10.

    >>> control_surface(match, at="0:30").control.shape
    (68, 105)
    """
    if not SMALLEST_CELL <= cell <= LARGEST_CELL:
        raise JaxfootError(f"`cell=` must be from {SMALLEST_CELL} to {LARGEST_CELL:g} metres.")
    frame = tracked_frame(match, at, period)
    if np.isnan(match.ball[frame]).any():
        raise JaxfootError(f"The ball is not seen at {seconds(at):g} s. Choose another time.")
    if is_broadcast(match):
        match = whole_pitch(match, join=False)
    return surface_at(match, frame, _passing_team(match, frame, team), match.ball[frame], cell)


def surface_at(
    match: Match, frame: int, team: int, ball: Float[np.ndarray, "2"], cell: float = 1.0
) -> Surface:
    """The surface in a frame, for a team's passes from `ball`."""
    frames, teams = np.array([frame]), np.array([team])
    turn = match.attack_direction(teams, frames)[0]
    snapshot = Snapshot(*(part[0] for part in take_snapshots(match, frames, teams, ball[None])[0]))
    snapshot = without_offside(snapshot)
    points = cell_centres(
        match.pitch, *(round(size / cell) for size in (match.pitch.length, match.pitch.width))
    )
    control, danger = in_batches(
        lambda some: (pitch_control(snapshot, some), threat(some, float(match.pitch.length))),
        POINTS_PER_CALL,
        points.reshape(-1, 2) * turn,
    )
    maps = np.reshape([control, danger], (2, *points.shape[:2]))
    return Surface(match, frame, team, ball, points, maps[0], maps[1])


def cell_centres(pitch: Pitch, columns: int, rows: int) -> Float[np.ndarray, "rows columns 2"]:
    """The centres of equal cells that cover the pitch."""
    x = ((np.arange(columns) + 0.5) / columns - 0.5) * pitch.length
    y = ((np.arange(rows) + 0.5) / rows - 0.5) * pitch.width
    return np.stack(np.meshgrid(x, y), -1).astype(np.float32)


def _passing_team(match: Match, frame: int, team: str | None) -> int:
    if team is None:
        side = int(last_in_possession(match)[frame])
        if side == NOBODY:
            raise JaxfootError('Neither team has had the ball yet. Choose one, as `team="home"`.')
        return side
    return find_team(match, team)


def find_team(match: Match, team: str) -> int:
    """HOME or AWAY, from `"home"`, `"away"` or a team's name."""
    names = [name.casefold() for name in (*match.team_names, *TEAMS)]
    if str(team).casefold() not in names:
        choices = ", ".join(dict.fromkeys((*TEAMS, *match.team_names)))
        raise JaxfootError(f"{match.name} has no team {team!r}. Choose from {choices}.")
    return names.index(team.casefold()) % 2
