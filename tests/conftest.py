import os
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("JAX_NUMPY_RANK_PROMOTION", "raise")
os.environ.setdefault("JAX_NUM_CPU_DEVICES", "1")
os.environ.setdefault("JAX_DEFAULT_MATMUL_PRECISION", "highest")  # A GPU would round to TF32.
# Most of the suite's time is compiling programs that then run once. XLA aborts on a flag that it
# does not know, so the second is given only to the release that is known to have it.
_quick = ["--xla_backend_optimization_level=0"]
_quick += ["--xla_cpu_use_fusion_emitters=false"] * version("jaxlib").startswith("0.10.")
os.environ.setdefault("XLA_FLAGS", " ".join(_quick))
if "JAXFOOT_CACHE" not in os.environ:  # Workers and subprocesses inherit this one.
    _cache = TemporaryDirectory(prefix="jaxfoot-tests-")
    os.environ["JAXFOOT_CACHE"] = _cache.name
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=20,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real matches, which may not be redistributed with the project."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("JAXFOOT_TEST_DATA", default))
    if not folder.is_dir():
        pytest.skip("set JAXFOOT_TEST_DATA to a folder of real matches")
    return folder


@pytest.fixture(scope="session")
def short_match():
    """Two simulated minutes at 25 Hz, in two periods."""
    from jaxfoot.synthetic import simulate

    return simulate(seed=101, minutes=2).match


@pytest.fixture(scope="session")
def short_match_file(short_match, tmp_path_factory):
    import jaxfoot

    path = tmp_path_factory.mktemp("matches") / "short.parquet"
    jaxfoot.write(short_match, path)
    return path


@pytest.fixture(scope="session")
def bundled():
    import jaxfoot

    return jaxfoot.load()


@pytest.fixture
def compilations():
    """Grows by one whenever JAX lowers a program, even one that its disk cache then supplies."""
    import jax.monitoring

    events = []

    def listen(event, seconds, **details):
        if event.endswith("jaxpr_to_mlir_module_duration"):
            events.append(details)

    jax.monitoring.register_event_duration_secs_listener(listen)
    yield events
    jax.monitoring.unregister_event_duration_listener(listen)


@pytest.fixture
def cli(capsys):
    """Run a command in this process: `status, stdout, stderr = cli("info", path)`."""
    from jaxfoot.cli import main

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return stopped.value.code, *capsys.readouterr()

    return run
