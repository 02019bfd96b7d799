from dataclasses import replace

import jax
import numpy as np
import pytest
from scipy.interpolate import BPoly

from jaxfoot import JaxfootError
from jaxfoot.kernels import devices
from jaxfoot.runs import (
    Paths,
    assign,
    bernstein,
    bezier,
    distance,
    distances,
    evaluate,
    fit_clusters,
    fit_runs,
    kmeans,
    pack,
)


def basis(length, points):
    return BPoly(np.eye(points)[:, None], [0, 1])(np.linspace(0, 1, length))


def plain_distances(paths, curves):
    bases = {length: basis(length, curves.shape[1]) for length in set(paths.lengths)}
    return np.array([np.abs(bases[len(run)] @ curves - run).sum(2).mean(1) for run in paths])


@pytest.fixture(scope="module")
def ragged():
    """Random walks, with runs of one to five samples, a standing one and a very long one."""
    random = np.random.default_rng(0)
    lengths = [1, 2, 3, 4, 5, 700, *[30] * 70, *random.integers(6, 90, 120)]
    walks = [random.normal(0, 20, 2) + random.normal(0, 0.7, (n, 2)).cumsum(0) for n in lengths]
    still = np.full((40, 2), (50.0, -30.0))
    return Paths.of([*walks, still, still + random.normal(0, 1e-4, still.shape)])


def test_curves_by_hand():
    np.testing.assert_allclose(
        bernstein(np.array([0, 0.5])), [[1, 0, 0, 0], np.array([1, 3, 3, 1]) / 8]
    )
    arch = np.array([[0, 0], [0, 4], [8, 4], [8, 0]])
    np.testing.assert_allclose(
        evaluate(arch[None], np.array([0, 0.5, 1])), [[[0, 0], [4, 3], [8, 0]]]
    )


def test_distance_by_hand():
    line = [[(0, 0), (4, 0)]]
    # The line is met at (0, 0), (2, 0) and (4, 0): gaps of 1, 1 + 2 and 2.
    assert distances(Paths.of([[(0, 1), (3, 2), (4, -2)]]), line).item() == pytest.approx(2)


@pytest.mark.parametrize("points", [4, 8])
def test_fits_agree_with_lstsq(ragged, points):
    for run, fitted in zip(ragged, fit_runs(ragged, points), strict=True):
        expected = np.linalg.lstsq(basis(len(run), points), run.astype(float))[0]
        np.testing.assert_allclose(fitted, expected, atol=2e-3)


def test_cluster_fits_agree_with_weighted_lstsq(ragged):
    random = np.random.default_rng(1)
    labels, weights = random.integers(0, 5, len(ragged)), random.uniform(0.02, 0.1, len(ragged))
    labels[1] = 5  # alone, with two samples; cluster 6 is empty
    fitted = fit_clusters(ragged, labels, 7, weights=weights)
    for label in range(6):
        members = ragged.take(labels == label)
        scale = np.sqrt(weights[labels == label]).repeat(members.lengths)[:, None]
        design = np.concatenate([basis(length, 4) for length in members.lengths])
        expected = np.linalg.lstsq(design * scale, members.points * scale)[0]
        np.testing.assert_allclose(fitted[label], expected, atol=2e-4)
    assert not fitted[6].any()


@pytest.mark.parametrize("spread", [20, 0.5], ids=["far apart", "too alike for the bounds"])
def test_distances_and_assignment_agree_with_a_loop(ragged, spread):
    curves = np.random.default_rng(2).normal(0, spread, (70, 4, 2))
    expected = plain_distances(ragged, curves)
    np.testing.assert_allclose(distances(ragged, curves), expected, rtol=1e-5)
    labels, metres = assign(ragged, curves)
    np.testing.assert_array_equal(labels, expected.argmin(1))
    np.testing.assert_allclose(metres, expected.min(1), rtol=1e-5)


def test_a_curve_with_the_lowest_bound_can_lose():
    zigzag = np.column_stack([np.zeros(60), np.resize([-1, -1, -1, -1, 4], 60)])
    mean, median = np.zeros((4, 2)), np.tile((0, -1), (4, 1))
    labels, metres = assign(Paths.of([zigzag]), [mean, median, median])
    assert (labels.item(), metres.item()) == (1, pytest.approx(1))


def test_batches_change_nothing(ragged, monkeypatch):
    def results():
        return fit_runs(ragged), distances(ragged, curves), *assign(ragged, curves)

    curves = fit_runs(ragged)[10:20]
    whole = results()
    monkeypatch.setattr(bezier, "BATCH_RUNS", 50)
    for batched, expected in zip(results(), whole, strict=True):
        np.testing.assert_allclose(batched, expected, atol=1e-4)


def test_new_runs_and_k_compile_nothing(ragged):
    curves = fit_runs(ragged)
    assign(ragged, curves[:70])
    compiled = distance.assign_slots._cache_size()
    assign(ragged.take(slice(7, 60)), curves[:9])
    assert distance.assign_slots._cache_size() == compiled
    assert assign(Paths.of([]), curves[:9])[0].shape == (0,)


def test_accelerator_layout_gives_the_same_clusters_and_lowers(ragged, monkeypatch):
    settings = kmeans.ClusterSettings(k=6, restarts=1, max_iterations=3)
    start = fit_runs(ragged)[10:16]
    expected = kmeans.cluster(ragged, settings, start=start)
    # Slabs of another size have other shapes, so everything that reads the tuning is traced anew.
    monkeypatch.setattr(devices, "CPU", replace(devices.ACCELERATOR, runs_per_step=64))
    found = kmeans.cluster(ragged, settings, start=start)
    np.testing.assert_array_equal(found.labels, expected.labels)
    np.testing.assert_allclose(found.centres, expected.centres, atol=1e-2)

    runs = pack(ragged).prepared
    weights, curves = np.ones(runs.tiles.real.size, "f"), np.zeros((72, 4, 2), "f")
    equations = kmeans.normal_equations(runs, weights)
    calls = [
        (kmeans.iterate, runs, equations, curves, 70, 1e-4, 200),
        (kmeans.spread_centres, runs, equations, np.zeros((72, 8), "f"), 70),
        (kmeans.normal_equations, runs, weights),
        (distance.measure_slots, runs, curves),
        (distance.summarise, runs.tiles, 4),
        (bezier.fit_slots, runs.tiles, 4),
        (bezier.fit_labels, runs.tiles, 4, 70, weights.astype("i"), weights),
    ]
    for kernel, *arguments in calls:
        text = jax.export.export(kernel, platforms=["cuda", "tpu"])(*arguments).mlir_module()
        products = [line for line in text.splitlines() if "stablehlo.dot_general" in line]
        assert all("HIGHEST" in line for line in products)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda paths: Paths.of([[(0, np.nan)]]), "missing"),
        (lambda paths: Paths.of([[1, 2, 3]]), r"\(samples, 2\)"),
        (lambda paths: assign(paths, np.zeros((4, 2))), r"got \(4, 2\)"),
        (lambda paths: assign(pack(paths), np.zeros((1, 3, 2))), "Pack them again"),
        (lambda paths: fit_runs(paths, 9), "2 to 8"),
        (lambda paths: fit_clusters(paths, np.full(len(paths), 3), 3), "0 to 2"),
    ],
)
def test_bad_input_is_explained(ragged, call, message):
    with pytest.raises(JaxfootError, match=message):
        call(ragged)
