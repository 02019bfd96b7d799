import numpy as np

from jaxfoot.synthetic import KINDS, five_agents, five_agents_split


def test_the_split_has_the_papers_sizes_and_square():
    training, validation = five_agents_split()
    assert training.positions.shape == (10_000, 5, 20, 2)
    assert validation.positions.shape == (1_500, 5, 20, 2)
    assert np.abs(training.positions).max() <= 15
    assert (training.kind[:, 0] == KINDS.index("ball")).all()
    np.testing.assert_array_equal(training.positions, five_agents_split()[0].positions)


def test_each_kind_moves_as_named():
    positions, kind = five_agents(500, seed=1)
    still, linear, attracted = (kind == KINDS.index(name) for name in KINDS[1:])
    travelled = np.linalg.norm(positions[:, :, 18] - positions[:, :, 0], axis=-1)
    chord = (positions[:, :, 0] + positions[:, :, 18]) / 2
    bend = np.linalg.norm(positions[:, :, 9] - chord, axis=-1)
    assert travelled[still].max() < 0.4
    assert travelled[linear].min() > 3
    assert bend[linear].max() < 0.4
    assert np.median(bend[:, 0]) > 0.5

    heading = positions[:, :, 15] - positions[:, :, 12]
    towards = (heading * (positions[:, :1, 12] - positions[:, :, 12])).sum(-1) > 0
    assert towards[attracted].mean() > 0.9
    assert towards[linear].mean() < 0.6
