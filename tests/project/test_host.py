"""A library call leaves its host as it was, and prints nothing."""

import os
import subprocess
import sys

PROGRAM = """
import gc, logging, os, signal, sys, warnings
import flax.linen, jax, matplotlib, mplsoccer, optax, orbax.checkpoint, pandas, scipy.signal

def host():
    root = logging.getLogger()
    return {
        "jax": dict(jax.config.values),
        "signals": [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)],
        "collector": (gc.isenabled(), gc.get_threshold()),
        "logging": (root.level, list(root.handlers), logging.getLogger("absl").level),
        "hooks": (sys.excepthook, sys.unraisablehook),
        "path": list(sys.path),
        "environment": dict(os.environ),
        "plots": dict(dict.items(matplotlib.rcParams)),
    }

def check(*_):
    changed = [name for name, value in host().items() if value != before[name]]
    assert not changed, changed

jax.devices()
before = host()
gc.disable = gc.freeze = lambda: sys.exit("The collector was paused")
import jaxfoot
from jaxfoot.report.page import write_report

jaxfoot.tracking.read_provider(sys.argv[2:], "metrica")
small = jaxfoot.models.Lstm(width=4, hidden=4)
clip = jaxfoot.read(sys.argv[1]).between(1, 0, 20)  # Too short to validate on.
jaxfoot.train(clip, "model", arch=small, steps=2, batch=2, optimizer="adamw", callback=check)
jaxfoot.load("model").evaluate(jaxfoot.tracking.read_many([sys.argv[1]]))
write_report(sys.argv[1], "report.html", model=jaxfoot.load("coast"))
check()
"""


def test_reading_training_scoring_and_reporting_change_nothing(short_match_file, tmp_path):
    from importlib.resources import files

    vendor = [files("kloppy") / f"tests/files/metrica_{team}.csv" for team in ("home", "away")]
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, short_match_file, *vendor],
        cwd=tmp_path,
        env={name: value for name, value in os.environ.items() if name != "JAX_NUM_CPU_DEVICES"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
