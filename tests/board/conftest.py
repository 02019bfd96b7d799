from dataclasses import replace

import numpy as np
import pytest

from jaxfoot.tactics import Moment
from jaxfoot.tracking import NOBODY

HOSTILE = "<img src=x onerror=a()> O'Neil"


@pytest.fixture(scope="session")
def full(short_match):
    """Half a minute of the whole pitch, with names that look like code."""
    players = tuple(replace(p, name=f"A {HOSTILE} {p.id}") for p in short_match.players)
    return replace(short_match.between(1, end=30), players=players)


@pytest.fixture(scope="session")
def broadcast(full):
    """The same through a camera that follows the ball."""
    hidden = np.abs(full.positions[..., :1] - full.ball[:, None, :1]) > 12
    return replace(full, positions=np.where(hidden, np.nan, full.positions))


@pytest.fixture(scope="session")
def moment(full, bundled):
    """A player has the ball in midfield, attacking towards -x."""
    moments = (Moment(full, time, model=bundled) for time in np.arange(18, 22, 0.2))
    return next(each for each in moments if each.situation.on_ball != NOBODY)


@pytest.fixture(scope="session")
def cast(moment):
    """The names of the player on the ball, the most advanced team-mate and a defender."""
    situation = moment.situation
    forward = np.where(situation.attacks, situation.place[:, 0], -np.inf)
    forward[situation.on_ball] = -np.inf
    agents = situation.on_ball, forward.argmax(), (situation.defends & ~situation.keeper).argmax()
    players = [situation.players[agent - 1] for agent in agents]
    return [f"{('home', 'away')[player.team]}:{player.id}" for player in players]
