import subprocess
import sys
from types import SimpleNamespace

import pytest

import jaxfoot
from jaxfoot.synthetic import simulate

TINY = """
steps = 120
batch = 4
shares = 2
validate_every = 20
validation_windows = 16
learning_rate = 0.01
[network]
width = 16
heads = 2
hidden = 16
layers = "ts"
sampler_layers = ""
"""


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Two short matches, a tiny network, and the model that an unbroken run makes of them."""
    folder = tmp_path_factory.mktemp("tiny")
    matches, config = [folder / "a.parquet", folder / "b.parquet"], folder / "tiny.toml"
    for seed, path in enumerate(matches):
        jaxfoot.write(simulate(seed=seed, minutes=3, frame_rate=10).match, path)
    config.write_text(TINY)

    def start(output, *options, prelude="", **popen):
        command = [sys.executable, "-c", f"{prelude}\nfrom jaxfoot.cli import main; main()"]
        command += ["train", *matches, "--config", config, "-o", output, *options]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, **pipes, **popen)

    model = jaxfoot.train(matches, folder / "model", config=config)
    return SimpleNamespace(
        matches=matches, config=config, model=model, folder=folder / "model", start=start
    )
