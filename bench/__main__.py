"""`python -m bench SUITE`. A suite is a module with `main(arguments)`."""

import argparse
import os
import sys
from importlib import import_module

from jaxfoot.errors import JaxfootError

SUITES = {
    "speed": ("speed.suite", "time jaxfoot beside other runtimes, baller2vec++ and SciPy"),
    "twins": ("speed.twins", "measure what each tuned twin gains, end to end"),
    "interfaces": ("speed.interfaces", "time each command and public function, cold and warm"),
    "exported": ("speed.exported", "time exported models in ONNX Runtime, OpenVINO and JAX"),
    "scale": ("speed.scale", "train on 243 simulated matches"),
    "gpu": ("speed.gpu", "check an accelerator against the CPU, tune it, and take its figures"),
    "accuracy": ("accuracy.suite", "reproduce the paper's two tables"),
    "rollouts": ("accuracy.rollouts", "compare play that is rolled forward with real play"),
    "gaps": ("accuracy.gaps", "score gap filling beside interpolation"),
    "passes": ("accuracy.passes", "score touches, passes and the ball's state against labels"),
    "runs": ("accuracy.runs_study", "count, cluster and time runs"),
    "names": ("accuracy.runs_names", "score the names of runs against SkillCorner's"),
    "value": ("accuracy.value", "score threat, pitch control and the value of runs"),
    "recognition": ("accuracy.recognition", "measure how much of an altered copy is recognised"),
    "suggestions": ("accuracy.suggestions", "check suggested runs on real play"),
    "board": ("speed.board", "time the tactics board in a browser, from drag to picture"),
    "pull": ("accuracy.pull", "check pull on simulated and real play"),
}


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m bench")
    suites = parser.add_subparsers(dest="suite", required=True)
    for name, (_, summary) in SUITES.items():
        suites.add_parser(name, help=summary, add_help=False)
    chosen, rest = parser.parse_known_args(arguments)
    # JAX would take most of a GPU's memory at once, and leave PyTorch too little.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    try:
        import_module(f"bench.{SUITES[chosen.suite][0]}").main(rest)
    except JaxfootError as error:
        parser.exit(2, f"{error}\n")


if __name__ == "__main__":
    main(sys.argv[1:])
