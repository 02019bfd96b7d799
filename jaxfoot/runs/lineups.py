"""Who played, where and for how long."""

import numpy as np
import pandas as pd
from jaxtyping import Bool, Float

from jaxfoot.runs.context import outfield_centroid
from jaxfoot.runs.motion import intervals
from jaxfoot.tracking.infer.possession import last_in_possession
from jaxfoot.tracking.match import AWAY, HOME, NOBODY, TEAMS, Match

WIDE_METRES, BACK_METRES, FORWARD_METRES = 11.0, -5.0, 7.0
SAMPLED_FRAMES = 3000
OUTFIELD_PLAYERS = 10


def period_table(match: Match) -> pd.DataFrame:
    """The first and last instant of each period, on its own clock, and the pitch."""
    return pd.DataFrame(
        {
            "match": match.name,
            "period": list(match.periods),
            "start": [match.time[frames.start] for frames in match.periods.values()],
            "end": [match.time[frames.stop - 1] for frames in match.periods.values()],
            "pitch_length": float(match.pitch.length),
            "pitch_width": float(match.pitch.width),
        }
    )


def player_table(match: Match) -> pd.DataFrame:
    """A row for each of the match's players, in its order, with position and minutes in view.

    `team_share` is what a minute of the player's adds to the team's: a tenth for the outfield.
    """
    guessed = _guess_positions(match)
    text = {
        "match": [match.name] * len(guessed),
        "team": [TEAMS[player.team] for player in match.players],
        "team_name": [match.team_names[player.team] for player in match.players],
        "player": [player.id for player in match.players],
        "player_name": [player.name or player.id for player in match.players],
        "position": [p.position or guess for p, guess in zip(match.players, guessed, strict=True)],
    }
    seen = np.ascontiguousarray(~np.isnan(match.positions[..., 0].T))
    if match.filled is not None:
        seen &= ~match.filled[:, 1:].T
    outfield = np.array(guessed) != "goalkeeper"
    # Play may be small-sided, or the file may track only some of the team.
    most = [seen[outfield & (match.team == team)].sum(0).max() for team in (HOME, AWAY)]
    in_view, in_possession = _seconds_in_view(match, seen) / 60
    return pd.DataFrame(text, dtype="string").assign(
        number=pd.array([player.number for player in match.players], "Int64"),
        position_inferred=[not player.position for player in match.players],
        anonymous=[player.anonymous for player in match.players],
        minutes=in_view,
        minutes_in_possession=in_possession,
        team_share=outfield / np.clip(most, 1, OUTFIELD_PLAYERS)[match.team],
    )


def _seconds_in_view(
    match: Match, seen: Bool[np.ndarray, "players frames"]
) -> Float[np.ndarray, "2 players"]:
    """In all, and with the ball in play and the team's. A few lost frames take nothing off."""
    owner = np.where(match.in_play, last_in_possession(match), NOBODY)
    totals = np.zeros((2, len(seen)))
    for player, team in enumerate(match.team):
        frames = np.flatnonzero(seen[player])
        seconds, gap = intervals(match, frames)
        totals[:, player] = seconds[~gap].sum(), seconds[~gap & (owner[frames] == team)].sum()
    return totals


def _guess_positions(match: Match) -> list[str]:
    """A role for each player, from the mean offset from the team's outfield centroid."""
    frames = np.arange(0, len(match.time), max(1, len(match.time) // SAMPLED_FRAMES))
    teams = [np.full(len(frames), team) for team in (HOME, AWAY)]
    centroid = np.stack([outfield_centroid(match, team, frames)[0] for team in teams], axis=1)
    direction = np.stack([match.attack_direction(team, frames) for team in teams], axis=1)
    offset = (match.positions[frames] - centroid[:, match.team]) * direction[:, match.team, None]
    seen = np.maximum((~np.isnan(offset[..., 0])).sum(0), 1)
    # Width is taken unsigned, or a winger who swaps flanks would average out as central.
    ahead, wide = np.nansum(offset[..., 0], 0) / seen, np.nansum(np.abs(offset[..., 1]), 0) / seen
    roles = {
        "goalkeeper": match.goalkeeper[frames].sum(0) > seen / 2,
        "full back": (wide > WIDE_METRES) & (ahead < 0),
        "winger": wide > WIDE_METRES,
        "centre back": ahead < BACK_METRES,
        "forward": ahead > FORWARD_METRES,
    }
    return np.select(list(roles.values()), list(roles), "midfielder").tolist()
