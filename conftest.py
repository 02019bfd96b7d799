"""What the tests and the docstrings' examples share: JAX's settings and the check of shapes."""

import os
from importlib.metadata import version
from shutil import copytree
from tempfile import TemporaryDirectory
from types import FunctionType
from typing import get_args, get_origin

import pytest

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


def check_shapes_on_import():
    """Have beartype check the array annotations of every function and method in the package.

    jaxtyping's own hook would check all annotations, and wrap each inner function anew whenever
    the outer one is called.
    """
    import jaxtyping
    from beartype import BeartypeConf, beartype

    with_beartype = jaxtyping.jaxtyped(
        typechecker=beartype(conf=BeartypeConf(is_pep484_tower=True))
    )

    def has_array(hint):
        if isinstance(hint, type) and not get_origin(hint):
            return issubclass(hint, jaxtyping.AbstractArray)
        return any(map(has_array, get_args(hint)))

    def checked(function):
        if not isinstance(function, FunctionType) or "<locals>" in function.__qualname__:
            return function
        hints = {name: hint for name, hint in function.__annotations__.items() if has_array(hint)}
        if not hints:
            return function
        function.__annotations__ = hints
        return with_beartype(function)

    jaxtyping.jaxtyped = lambda typechecker: checked
    jaxtyping.install_import_hook("jaxfoot", None)


check_shapes_on_import()


@pytest.fixture(scope="session")
def short_match():
    """Two simulated minutes at 25 Hz, in two periods."""
    from jaxfoot.synthetic import simulate

    return simulate(seed=101, minutes=2).match


@pytest.fixture(scope="session")
def example_files(short_match, tmp_path_factory):
    import jaxfoot

    folder = tmp_path_factory.mktemp("examples")
    jaxfoot.write(short_match, folder / "match.parquet")
    jaxfoot.write(jaxfoot.synthetic.simulate(seed=102, minutes=2).match, folder / "other.parquet")
    return folder


@pytest.fixture
def example_folder(example_files, tmp_path, monkeypatch):
    """Work in a folder that holds `match.parquet` and `other.parquet`, as the examples assume."""
    monkeypatch.chdir(copytree(example_files, tmp_path, dirs_exist_ok=True))
    monkeypatch.syspath_prepend(tmp_path)


@pytest.fixture(autouse=True)
def _names_for_docstrings(request, doctest_namespace):
    if isinstance(request.node, pytest.DoctestItem):
        import jax
        import numpy as np

        import jaxfoot

        request.getfixturevalue("example_folder")
        doctest_namespace.update(
            jax=jax, jaxfoot=jaxfoot, np=np, match=jaxfoot.read("match.parquet")
        )
