import json
import shutil
from pathlib import Path

import chex
import numpy as np
import pytest

import jaxfoot
from jaxfoot.forecast import save
from jaxfoot.forecast.storage import BUNDLED
from jaxfoot.models import Scene

STORED = Path(__file__).with_name("model-v1")


def test_a_saved_model_loads_unchanged_and_replaces_the_one_before(bundled, tmp_path):
    save(jaxfoot.load(STORED), tmp_path)
    save(bundled, tmp_path)
    loaded = jaxfoot.load(tmp_path)
    chex.assert_trees_all_equal(loaded.params, bundled.params)
    assert (loaded.network, loaded.radius_scale) == (bundled.network, bundled.radius_scale)
    assert len(list(tmp_path.iterdir())) == 2


def test_a_version_1_model_still_gives_the_forecast_that_it_gave():
    with np.load(STORED / "expected.npz") as kept:
        scenes = Scene(kept["positions"], kept["known"], kept["role"])
        prediction = jaxfoot.load(STORED).predict(scenes)
        np.testing.assert_allclose(prediction.positions, kept["forecast"], atol=0.02)


def test_the_bundled_model_is_under_3_mb():
    assert sum(file.stat().st_size for file in BUNDLED.iterdir()) < 3e6


def edited(**changes):
    return lambda data: json.dumps(json.loads(data) | changes).encode()


@pytest.mark.parametrize(
    ("pattern", "damage", "message"),
    [
        ("weights*", lambda data: data[:-99], "damaged"),
        ("weights*", lambda data: data[:900] + b"x" + data[901:], "damaged"),
        ("model.json", lambda data: data[:50], "damaged"),
        ("model.json", lambda data: b"[]", "damaged"),
        ("model.json", edited(network={"width": 32}), "damaged"),
        ("model.json", edited(weights="gone.npz"), "damaged"),
        ("model.json", edited(format_version=99), "Upgrade jaxfoot"),
    ],
)
def test_a_damaged_or_newer_model_gets_a_message(tmp_path, pattern, damage, message):
    shutil.copytree(STORED, tmp_path / "model")
    (file,) = (tmp_path / "model").glob(pattern)
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(jaxfoot.JaxfootError, match=message):
        jaxfoot.load(tmp_path / "model")
