import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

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
