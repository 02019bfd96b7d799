"""Play and what-ifs as the page takes them. Points are [x, y] in the match's coordinates."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from jaxfoot.forecast.batching import USUAL_SAMPLES
from jaxfoot.report.labels import full_name, marker_labels, short_name
from jaxfoot.report.video import Animation
from jaxfoot.tactics import WhatIf
from jaxfoot.tactics.running import length_of
from jaxfoot.tracking.match import HOME, TEAMS, Player

Answer = dict[str, Any]
BALL_ID = "ball"


def player_id(player: Player) -> str:
    """What the page calls a player, which is also a name that `Run` takes."""
    return f"{TEAMS[player.team]}:{player.id}"


def actors(players: Sequence[Player], labels: dict[Player, str]) -> list[Answer]:
    """The ball and then each player. `labels` are the whole match's, so that they never change."""
    return [{"id": BALL_ID, "name": "Ball", "ball": True}] + [
        {"id": player_id(player), "team": player.team, "label": labels.get(player, "")}
        | {"name": full_name(player), "short": short_name(player)}
        for player in players
    ]


def labels_of(players: Sequence[Player]) -> dict[Player, str]:
    """Each player's marker label."""
    return dict(zip(players, marker_labels(players), strict=True))


def real_play(play: Animation, everyone: list[Answer], now: float) -> Answer:
    """The tracks of all who appear, with times that count from `now`."""
    assert play.estimated is not None
    return {
        "start": float(play.times[0] - now),
        "end": float(play.times[-1] - now),
        "step": float(np.ptp(play.times) / max(len(play.times) - 1, 1)) or 1.0,
        "actors": [
            everyone[index]
            | {"keeper": play.agents[index].keeper, "points": listed(play.positions[:, index])}
            | {"estimated": play.estimated[:, index].astype(int).tolist()}
            for index in np.flatnonzero(~np.isnan(play.positions[..., 0]).all(0)).tolist()
        ],
    }


def futures(what_if: WhatIf, everyone: list[Answer]) -> Answer:
    """The first samples, what was drawn as it can be done, and the figures with and without it."""
    situation, seconds = what_if.situation, decisive_seconds(what_if)
    flags = {name: getattr(situation, name).tolist() for name in ("keeper", "estimated", "sampled")}
    return {
        "actors": [
            actor | {name: each[index] for name, each in flags.items()}
            for index, actor in enumerate(everyone)
        ],
        "team": situation.team,
        "on_ball": situation.on_ball,
        "step": what_if.seconds[1].item(),
        "count": len(what_if.positions),
        "samples": listed(what_if.positions[:USUAL_SAMPLES].swapaxes(1, 2)),
        "typical": what_if.typical,
        "runs": [_run(what_if, agent) for agent in what_if.plan.runs],
        "pass": _pass(what_if),
        "kept": what_if.kept,
        "gain": what_if.gain._asdict(),
        "seconds": seconds,
        "after": _figures(what_if, seconds),
        "before": _figures(what_if.before, seconds) if what_if.before else None,
    }


def decisive_seconds(what_if: WhatIf) -> float:
    """When pitch control matters most: as the drawn pass, or the best to a runner, is played."""
    made, situation = what_if.plan, what_if.situation
    if made.flight:
        return float(what_if.seconds[made.flight.kick])
    if not made.runs:
        return 0.0
    agent, path = list(made.runs.items())[-1]
    if situation.attacks[agent] and agent != made.carrier and situation.has_ball:
        return what_if.offer_to(agent).seconds
    return float(what_if.seconds[len(path) - 1])


def shares(what_if: WhatIf, seconds: float) -> np.ndarray:
    """Pitch control as a `Shading` has it: from 1 for the home team to -1 for the away team."""
    return (2 * what_if.control(seconds) - 1) * (1 if what_if.situation.team == HOME else -1)


def listed(values: np.ndarray) -> list:
    """To the centimetre. NaN is sent as null."""
    return list(values.astype(float).round(2).tolist())


def _figures(what_if: WhatIf, seconds: float) -> Answer:
    return {
        "threat": what_if.threat._asdict(),
        "receivers": what_if.receiver_chances.tolist(),
        "means": listed(what_if.positions.mean(0).swapaxes(0, 1)),
        "control": listed(shares(what_if, seconds)) if what_if.situation.has_ball else None,
    }


def _run(what_if: WhatIf, agent: int) -> Answer:
    situation, made = what_if.situation, what_if.plan
    path, passed_to = made.runs[agent], made.flight and made.flight.receiver == agent
    offering = situation.attacks[agent] and situation.has_ball and agent != made.carrier
    return {
        "agent": agent,
        "points": listed(path * situation.turn),
        "metres": length_of(path),
        "seconds": what_if.seconds[len(path) - 1].item(),
        "finished": agent not in made.unfinished,
        "with_ball": agent == made.carrier,
        "offer": what_if.offer_to(agent)._asdict() if offering and not passed_to else None,
    }


def _pass(what_if: WhatIf) -> Answer | None:
    if not (flight := what_if.plan.flight):
        return None
    ends = what_if.positions[0, [flight.kick, flight.meet], 0]
    return {
        "passer": flight.passer,
        "receiver": flight.receiver,
        "points": listed(ends),
        "metres": length_of(ends),
        "seconds": what_if.seconds[flight.kick].item(),
        "onside": what_if.worth.onside_for_pass,
    }
