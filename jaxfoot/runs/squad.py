"""Who played, where and for how long."""

import numpy as np
import pandas as pd
from jaxtyping import Float

from jaxfoot.runs.context import attack_direction, outfield_centroid
from jaxfoot.tracking.match import AWAY, HOME, TEAMS, Match

WIDE_METRES, BACK_METRES, FORWARD_METRES = 11.0, -5.0, 7.0
SAMPLED_FRAMES = 3000


def period_table(match: Match) -> pd.DataFrame:
    """The first and last instant of each period, on its own clock, and the pitch."""
    first, stop = _period_frames(match)
    return pd.DataFrame(
        {
            "match": match.name,
            "period": match.period[first].astype(int),
            "start": match.time[first],
            "end": match.time[stop - 1],
            "pitch_length": float(match.pitch.length),
            "pitch_width": float(match.pitch.width),
        }
    )


def player_table(match: Match) -> pd.DataFrame:
    """A row for each of the match's players, in its order, with position and minutes played."""
    guessed = _guess_positions(match)
    text = {
        "match": [match.name] * len(guessed),
        "team": [TEAMS[player.team] for player in match.players],
        "team_name": [match.team_names[player.team] for player in match.players],
        "player": [player.id for player in match.players],
        "player_name": [player.name or player.id for player in match.players],
        "position": [p.position or guess for p, guess in zip(match.players, guessed, strict=True)],
    }
    return pd.DataFrame(text, dtype="string").assign(
        position_inferred=[not player.position for player in match.players],
        anonymous=[player.anonymous for player in match.players],
        minutes=_seconds_played(match) / 60,
    )


def _period_frames(match: Match) -> tuple[np.ndarray, np.ndarray]:
    first = np.unique(match.period, return_index=True)[1]
    return first, np.append(first[1:], len(match.period))


def _seconds_played(match: Match) -> Float[np.ndarray, " players"]:
    """From first to last sighting in each period: a player out of the picture is still playing."""
    seconds = np.zeros(len(match.players))
    for first, stop in zip(*_period_frames(match), strict=True):
        seen, time = ~np.isnan(match.positions[first:stop, :, 0].T), match.time[first:stop]
        seconds += seen.any(1) * (time[::-1][seen[:, ::-1].argmax(1)] - time[seen.argmax(1)])
    return seconds


def _guess_positions(match: Match) -> list[str]:
    """A role for each player, from the mean offset from the team's outfield centroid."""
    frames = np.arange(0, len(match.time), max(1, len(match.time) // SAMPLED_FRAMES))
    teams = [np.full(len(frames), team) for team in (HOME, AWAY)]
    centroid = np.stack([outfield_centroid(match, team, frames)[0] for team in teams], axis=1)
    direction = np.stack([attack_direction(match, team, frames) for team in teams], axis=1)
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
