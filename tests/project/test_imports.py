"""Who may import whom, and what stays unloaded."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "jaxfoot"
SHARED = ["errors", "clock", "files", "runtime"]


def imported(file):
    """The parts of the package that a file imports, at its top or anywhere else."""
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{file} has a relative import"
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                top, _, rest = (prefix + alias.name).partition(".")
                if top == "jaxfoot" and rest != "__version__":
                    yield rest.partition(".")[0]


def run_without(libraries, code):
    """Run code in a fresh interpreter, in which importing any of the libraries fails."""
    block = f"""
import sys

class Missing:
    def find_spec(name, *_):
        if name in {libraries.split()}:
            raise ModuleNotFoundError(name=name)

sys.meta_path.insert(0, Missing)
"""
    done = subprocess.run([sys.executable, "-c", block + code], cwd=ROOT, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


def test_a_folder_imports_only_from_those_above_it():
    table = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    order = SHARED + re.findall(r"^\| `(\w+)(?:/|\.py)` \|", table, re.MULTILINE)
    files = set(PACKAGE.rglob("*.py")) - set(PACKAGE.glob("__*.py"))
    homes = {file: Path(file.relative_to(PACKAGE).parts[0]).stem for file in files}
    assert set(homes.values()) == set(order)
    against = [
        (str(file.relative_to(ROOT)), part)
        for file, home in homes.items()
        for part in imported(file)
        # The command line comes last, and may also use the package's public names.
        if home != "cli" and part not in order[: order.index(home) + 1]
    ]
    assert not against


def test_no_files_import_each_other_in_a_circle():
    def name_of(file):
        return ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")

    modules = {name_of(file): file for file in PACKAGE.rglob("*.py")}
    needs = {name: set() for name in modules}
    for name, file in modules.items():
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            for alias in node.names if isinstance(node, ast.ImportFrom) else ():
                inner = f"{node.module}.{alias.name}"
                needs[name].add(inner if inner in modules else node.module)
    needs["jaxfoot"] = set()  # Its names are resolved on first use.
    TopologicalSorter(needs).prepare()


def test_the_subpackages_are_there_after_a_bare_import():
    assert run_without("jax", "import jaxfoot; print(jaxfoot.runs.detect.__name__)") == "detect\n"


def test_help_loads_nothing_heavy():
    code = """
import contextlib, typer
from jaxfoot.cli import app, main

def show(command, words):
    with contextlib.suppress(SystemExit):
        main([*words, "--help"])
    for name, below in getattr(command, "commands", {}).items():
        show(below, [*words, name])

show(typer.main.get_command(app), [])
"""
    assert "runs cluster" in run_without("jax numpy pandas pyarrow matplotlib kloppy", code)


def test_reading_and_detection_need_no_jax(short_match_file):
    code = f"""
from jaxfoot import read, runs
print(len(runs.detect(read({str(short_match_file)!r}), value=False)))
"""
    assert int(run_without("jax", code)) > 0


def test_training_and_bench_import_without_kloppy_or_mplsoccer():
    code = """
import importlib, pkgutil
import bench, jaxfoot.training

for package in (jaxfoot.training, bench):
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        try:
            print(importlib.import_module(module.name).__name__)
        except ModuleNotFoundError as error:
            if error.name != "torch":
                raise
"""
    names = run_without("kloppy mplsoccer torch", code).split()
    assert {
        "jaxfoot.training.loop",
        "bench.speed.suite",
        "bench.speed.interfaces_functions",
    } <= set(names)
