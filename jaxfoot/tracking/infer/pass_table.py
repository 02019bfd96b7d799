"""Passes, shots and balls out of play as a table, with names and the file's frame numbers."""

from typing import TYPE_CHECKING

import numpy as np

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.infer.actions import Kicks, Outcome
from jaxfoot.tracking.infer.motion import motion_of
from jaxfoot.tracking.infer.passes import ball_actions
from jaxfoot.tracking.match import TEAMS, Match

if TYPE_CHECKING:
    import pandas as pd


def pass_table(match: Match, *, shots: bool = False, outs: bool = False) -> "pd.DataFrame":
    """One row for each pass in a match, in time order. It is an error if the ball is never seen.

    Args:
        match: The match.
        shots: Whether to add the shots, whose `type` is `shot`.
        outs: Whether to add, with the `type` `out`, every other ball that left the pitch.

    >>> passes = jaxfoot.tracking.pass_table(match)
    >>> list(passes.columns[:6])
    ['match', 'period', 'start', 'end', 'team', 'player']
    """
    import pandas as pd

    if not motion_of(match).seen.any():
        found = "never seen" if np.isnan(match.ball).all() else "only estimated, and never seen,"
        raise JaxfootError(
            f"The ball is {found} in {match.name}, so its passes cannot be found. "
            "Use tracking data that follows the ball."
        )
    actions = ball_actions(match)
    kinds = {"pass": actions.passes}
    if shots:
        kinds["shot"] = actions.shots
    if outs:
        listed = np.concatenate([kicks.start for kicks in kinds.values()])
        kinds["out"] = actions.outs[~np.isin(actions.outs.start, listed)]
    table = pd.concat([_rows(match, kicks, kind) for kind, kicks in kinds.items()])
    return table.sort_values(["period", "start"], ignore_index=True)


def _rows(match: Match, kicks: Kicks, kind: str) -> "pd.DataFrame":
    import pandas as pd

    def text(values: list[str | None], index: np.ndarray) -> "pd.api.extensions.ExtensionArray":
        # An index of NOBODY gives a blank.
        return pd.array(values, dtype="string").take(index, allow_fill=True)

    def frame_numbers(frames: np.ndarray) -> "pd.arrays.IntegerArray":
        numbers = np.full(len(frames), -1) if match.frame is None else match.frame[frames]
        return pd.arrays.IntegerArray(numbers.astype(np.int64), numbers < 0)

    sides: list[str | None] = [TEAMS[player.team] for player in match.players]
    ids: list[str | None] = [player.id for player in match.players]
    names = [player.name for player in match.players]
    start, end = kicks.start_xy.astype(float), kicks.end_xy.astype(float)
    every = np.zeros(len(kicks), int)
    return pd.DataFrame(
        {
            "match": text([match.name], every),
            "period": match.period[kicks.start].astype(np.int64),
            "start": match.time[kicks.start].round(3),
            "end": match.time[kicks.end].round(3),
            "team": text(sides, kicks.player),
            "player": text(ids, kicks.player),
            "receiver_team": text(sides, kicks.receiver),
            "receiver": text(ids, kicks.receiver),
            "completed": kicks.completed,
            "type": text([kind], every),
            "outcome": text([outcome.name.lower() for outcome in Outcome], kicks.outcome),
            "team_name": text([*match.team_names], match.team[kicks.player]),
            "player_name": text(names, kicks.player),
            "receiver_name": text(names, kicks.receiver),
            "start_x": start[:, 0].round(2),
            "start_y": start[:, 1].round(2),
            "end_x": end[:, 0].round(2),
            "end_y": end[:, 1].round(2),
            "length": np.hypot(*(end - start).T).round(2),
            "direction": match.attack_direction(match.team[kicks.player], kicks.start).astype(int),
            "start_frame": frame_numbers(kicks.start),
            "end_frame": frame_numbers(kicks.end),
        }
    )
