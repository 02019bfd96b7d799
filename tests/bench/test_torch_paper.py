import jax
import numpy as np
import pytest

torch = pytest.importorskip("torch")

from bench.opponents.torch_paper import TorchPaper  # noqa: E402
from bench.opponents.translation import problem_for  # noqa: E402
from jaxfoot.models import Paper, Scene  # noqa: E402
from jaxfoot.testing import random_scene  # noqa: E402
from jaxfoot.testing.latency import complete_scenes, with_timing_weights  # noqa: E402


@pytest.mark.parametrize("masked", [False, True])
def test_stock_layers_with_our_weights_give_our_forecasts(masked):
    network = Paper()
    scenes = complete_scenes(network, 2, 21)
    if masked:
        each = random_scene(0, task="cmp2"), random_scene(1, task="mp")
        scenes = Scene(*(np.stack(part) for part in zip(*each, strict=True)))
        scenes.known[1, 4] = False
    with jax.default_matmul_precision("highest"):
        ours = with_timing_weights(network).predict(scenes).positions
    model = TorchPaper(problem_for(network, 2, 21), masked).eval()
    with torch.no_grad():
        theirs = model(*map(torch.from_numpy, scenes)).numpy()

    present = scenes.known.any(axis=2)
    assert np.ptp(ours[present], axis=1).mean() > 0.5
    np.testing.assert_allclose(ours[present], theirs[present], rtol=0, atol=1e-4)
