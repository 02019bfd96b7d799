"""Seeded artificial data: a simulated full match, and the FootBots paper's five-agent set."""

from jaxfoot.synthetic.five_agents import KINDS, FiveAgents, five_agents, five_agents_split
from jaxfoot.synthetic.match import Simulation, simulate
from jaxfoot.synthetic.tactics import RUN_TYPES

__all__ = [
    "KINDS",
    "RUN_TYPES",
    "FiveAgents",
    "Simulation",
    "five_agents",
    "five_agents_split",
    "simulate",
]
