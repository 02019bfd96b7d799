"""A what-if as an animation, for the video renderer."""

from dataclasses import replace

import numpy as np

from jaxfoot.forecast.batching import USUAL_SAMPLES
from jaxfoot.report.board.answers import shares
from jaxfoot.report.labels import short_name
from jaxfoot.report.video import BALL, Agent, Animation, Arrow, Futures, Shading
from jaxfoot.report.wording import in_a_row
from jaxfoot.tactics import Moment, WhatIf
from jaxfoot.tracking.match import HOME
from jaxfoot.tracking.match_clock import MatchClock

PAUSE_SECONDS = 1.5


def animation_of(
    moment: Moment, what_if: WhatIf, sample: int | None = None, control: bool = False
) -> Animation:
    """One future with what was drawn, and 20 as dots, for `write_animation` or `write_still`.

    Args:
        moment: The moment that the what-if came from.
        what_if: The what-if.
        sample: Which future the players follow, from 0. By default, the most typical.
        control: Whether to shade the pitch by pitch control.

    >>> moment = jaxfoot.tactics.Moment(match, at="0:30")
    >>> animation_of(moment, moment.what_if(samples=20))
    <Animation of 23 agents for 4 s>
    """
    match, situation, times = moment.match, what_if.situation, what_if.seconds
    shown = what_if.positions[what_if.typical if sample is None else sample]
    agents = [
        replace(agent, keeper=bool(situation.keeper[index]), highlighted=index in what_if.plan.runs)
        for index, agent in enumerate(Agent.ball_and_players(what_if.players))
    ]
    arrows = [
        Arrow(path * situation.turn, agents[agent].team, "Drawn run")
        for agent, path in what_if.plan.runs.items()
    ]
    if flight := what_if.plan.flight:
        arrows.append(Arrow(shown[[flight.kick, flight.meet], 0], BALL, "Drawn pass"))
    dots = np.where(situation.sampled[:, None], what_if.positions[:USUAL_SAMPLES], np.nan)
    when = MatchClock.of(match).text(int(match.period[moment.frame]), match.time[moment.frame])
    return Animation(
        times,
        shown,
        agents,
        estimated=np.tile(~situation.sampled, (len(times), 1)),
        pitch=match.pitch,
        team_names=match.team_names,
        home_direction=int(match.attack_direction(HOME, moment.frame)),
        title=f"{when}: {_question(what_if)}",
        caption=_threat(what_if) + "What usually goes with this, not proof of cause.",
        credit="The model trained on this play." if moment.trained_on else "",
        clock=lambda seconds: f"+{seconds:.1f} s",
        arrows=arrows,
        futures=Futures(times, dots.swapaxes(0, 1), f"{len(dots)} sampled futures"),
        shading=shading_of(what_if) if control else None,
        pause_seconds=PAUSE_SECONDS,
    )


def _question(what_if: WhatIf) -> str:
    names = ["", *map(short_name, what_if.players)]
    runners, flight = [names[agent] for agent in what_if.plan.runs], what_if.plan.flight
    parts = [f"{in_a_row(runners)} {'runs' if len(runners) == 1 else 'run'}"] * bool(runners)
    parts += [f"{names[flight.passer]} passes to {names[flight.receiver]}"] if flight else []
    return f"what if {' and '.join(parts)}?" if parts else "how play usually goes on"


def _threat(what_if: WhatIf) -> str:
    if not what_if.situation.has_ball:
        return ""
    without = f", {what_if.before.threat.mean:.1%} without" if what_if.before else ""
    return f"Threat {what_if.threat.mean:.1%}{without}. "


def shading_of(what_if: WhatIf) -> Shading | None:
    """Pitch control in each step, if there is a ball."""
    if not what_if.situation.has_ball:
        return None
    return Shading(what_if.seconds, np.array([shares(what_if, each) for each in what_if.seconds]))
