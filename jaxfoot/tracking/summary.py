"""What was read, inferred and dropped, as plain values."""

import math
from typing import Any

import numpy as np

from jaxfoot.tracking.infer.possession import possession_chance
from jaxfoot.tracking.jumps import is_jump
from jaxfoot.tracking.match import NOBODY, TEAMS, Match


def summarise(match: Match) -> dict[str, Any]:
    """The figures that `jaxfoot info` prints. Shares are of the frames."""
    seen = ~np.isnan(match.positions[..., 0])
    placed = np.column_stack([~np.isnan(match.ball[:, 0]), seen])
    in_view = placed if match.filled is None else placed & ~match.filled
    first, end = match.stretches.T
    return {
        "name": match.name,
        "pitch": {"length": match.pitch.length, "width": match.pitch.width},
        "frames": len(match.time),
        "frame_rate": None if math.isnan(match.frame_rate) else round(match.frame_rate, 2),
        "minutes": float((match.time[end - 1] - match.time[first]).sum() / 60),
        "breaks": len(match.stretches) - len(match.periods),
        "periods": [
            {
                "period": number,
                "start": float(match.time[frames][0]),
                "end": float(match.time[frames][-1]),
                "home_attacks": "right" if match.home_direction[number] > 0 else "left",
            }
            for number, frames in match.periods.items()
        ],
        "teams": {name: _team(match, team, seen.any(axis=0)) for team, name in enumerate(TEAMS)},
        "players_in_view": float(in_view[:, 1:].sum(axis=1).mean()),
        "ball_seen": float(in_view[:, 0].mean()),
        "positions": int(placed.sum()),
        "estimates": int(placed.sum() - in_view.sum()),
        "in_play": float(match.in_play.mean()),
        "jumps": _jumps(match),
        "inferred": sorted(match.inferred),
        "dropped": match.dropped,
        "notes": [*match.notes, *_shortcomings(match)],
    }


def _team(match: Match, team: int, ever_seen: np.ndarray) -> dict[str, Any]:
    players = [match.players[index] for index in np.flatnonzero((match.team == team) & ever_seen)]
    keepers = np.flatnonzero((match.team == team) & match.goalkeeper.any(axis=0))
    return {
        "name": match.team_names[team],
        "players": sum(not player.anonymous for player in players),
        "anonymous": sum(player.anonymous for player in players),
        "goalkeepers": [match.players[index].name or match.players[index].id for index in keepers],
        "possession": float((match.possession == team)[match.in_play].sum())
        / max(int(match.in_play.sum()), 1),
    }


def _jumps(match: Match) -> int:
    steps = np.diff(match.positions, axis=0)
    metres = np.sqrt(steps[..., 0] ** 2 + steps[..., 1] ** 2)
    seconds = np.where(np.diff(match.period) == 0, np.diff(match.time), np.inf)
    return int(is_jump(metres, seconds[:, None].astype(np.float32)).sum())


def _shortcomings(match: Match) -> list[str]:
    notes = [
        f"Could not infer the {name} goalkeeper: nobody stays near that goal."
        for team, name in enumerate(TEAMS)
        if not match.goalkeeper[:, match.team == team].any()
    ]
    if len(set(match.team)) == 1 and "direction" in match.inferred and not match.goalkeeper.any():
        notes.append("With so few players the direction is a guess. Give it with `direction=`.")
    if np.isnan(match.ball[:, 0]).all():
        notes.append(
            "No ball was found. If the table has one under another name, give that with "
            "`ball=`, or its columns ball_x and ball_y with `columns=`."
        )
        chance = possession_chance(match)[match.in_play]
        if "possession" in match.inferred and not np.isnan(chance).all():
            notes.append(
                "With no ball, possession is inferred from the teams' shapes. Expect it to be "
                f"right in about {np.nanmean(chance):.0%} of the frames of play."
            )
    if (match.possession == NOBODY).all():
        notes.append("Could not infer possession: nobody is seen in control of the ball.")
    first, end = match.stretches.T
    if (longest := (match.time[end - 1] - match.time[first]).max()) < 3:
        notes.append(
            f"Its longest unbroken stretch is {longest:.2f} s: too short to forecast from, "
            "or to infer possession and ball state reliably."
        )
    return notes
