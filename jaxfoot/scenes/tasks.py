"""The paper's five tasks: whose futures are given."""

import numpy as np

from jaxfoot.errors import JaxfootError
from jaxfoot.models.network import Network

# Columns are roles: ball, attacker, defender, attacking keeper, defending keeper.
GIVEN_ROLES = {
    "mp": np.array([0, 0, 0, 0, 0], bool),
    "cmp1": np.array([1, 0, 0, 0, 0], bool),
    "cmp2": np.array([1, 1, 0, 1, 0], bool),
    "cmp3": np.array([1, 0, 1, 0, 1], bool),
    "cmp4": np.array([0, 1, 1, 1, 1], bool),
}
TASKS = tuple(GIVEN_ROLES)
DESCRIPTIONS = {
    "mp": "everyone, from the past alone",
    "cmp1": "players, given the ball",
    "cmp2": "the defence, given attack and ball",
    "cmp3": "the attack, given defence and ball",
    "cmp4": "the ball, given the players",
}


def checked(task: str, *others: str) -> str:
    """The task's name in lower case, if it is a task or one of `others`."""
    if task.lower() not in (*TASKS, *others):
        raise JaxfootError(f"Unknown task {task!r}. Choose from {', '.join((*TASKS, *others))}.")
    return task.lower()


def trainable(task: str, network: Network) -> str:
    """A task or `all`, which for a network that reads no given futures means `mp`."""
    task = checked(task, "all")
    if network.sees_given_futures:
        return task
    if task not in ("mp", "all"):
        raise JaxfootError(
            f"{type(network).__name__} cannot use given futures, as its `sees_given_futures` is "
            'false. Train it with `task="mp"`.'
        )
    return "mp"
