"""Hypothesis strategies for scenes. They need the `testing` extra."""

import numpy as np
from hypothesis import strategies as st

from jaxfoot.models.network import Network
from jaxfoot.models.protocol import Protocol
from jaxfoot.models.scene import ROLES, Scene
from jaxfoot.scenes.tasks import GIVEN_ROLES, TASKS
from jaxfoot.testing.randomised import random_scene


def scenes(
    protocol: Protocol | Network | None = None,
    agents: int | st.SearchStrategy[int] | None = None,
    tasks: tuple[str, ...] = TASKS,
) -> st.SearchStrategy[Scene]:
    """Scenes with any roles, absent agents, gaps in tracks, and anything under the mask.

    They shrink towards a scene in which everyone is seen throughout.

    Args:
        protocol: The size of the scenes, or a network that has it. By default, the paper's.
        agents: How many, or a strategy for that. Each new number makes JAX compile again.
        tasks: Those that may decide whose futures are given.

    >>> from hypothesis import given, settings
    >>> @settings(max_examples=3, database=None, deadline=None)
    ... @given(scenes(agents=5))
    ... def test_order(scene):
    ...     jaxfoot.testing.assert_permutation_equivariant(jaxfoot.models.Velocity(), scene)
    >>> test_order()
    """
    sizes = protocol.protocol if isinstance(protocol, Network) else protocol or Protocol()
    counts = (
        agents if isinstance(agents, st.SearchStrategy) else st.just(agents or sizes.usual_agents)
    )

    @st.composite
    def scene(draw: st.DrawFn) -> Scene:
        count, seed = draw(counts), draw(st.integers(0, 2**32 - 1))
        unseen = draw(st.sampled_from([0, 0.1, 0.6]))
        lengths = sizes.history, sizes.horizon
        drawn = random_scene(seed, count, "mp", *lengths, rate=sizes.rate, unseen=unseen)
        positions, known, role = map(np.array, drawn)
        agent, frame = st.integers(0, count - 1), st.integers(0, sizes.frames)
        for who, new in draw(st.dictionaries(agent, st.integers(0, ROLES - 1))).items():
            role[who] = new
        known[:, sizes.history :] = GIVEN_ROLES[draw(st.sampled_from(tasks))][role, None]
        for who, first, stop in draw(st.lists(st.tuples(agent, frame, frame), max_size=count)):
            known[who, first:stop] = False
        known[list(draw(st.sets(agent)))] = False
        if (hidden := draw(st.sampled_from([None, 0.0, 1e6, np.nan]))) is not None:
            positions[~known] = hidden
        return Scene(positions, known, role)

    return scene()
