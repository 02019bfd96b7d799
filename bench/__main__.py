"""`python -m bench SUITE`. A suite is a module with `main(arguments)`."""

import argparse
import os
import sys
from importlib import import_module

from jaxfoot.errors import JaxfootError

SUITES = {
    "speed": "time jaxfoot beside PyTorch, baller2vec++ and SciPy",
    "accuracy": "reproduce the paper's two tables",
    "interfaces": "time each command and public function, cold and warm, with peak memory",
    "gaps": "score gap filling beside interpolation",
    "scale": "train on 243 simulated matches",
    "gpu": "check an accelerator against the CPU, and take its figures",
}


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m bench")
    suites = parser.add_subparsers(dest="suite", required=True)
    for name, summary in SUITES.items():
        suites.add_parser(name, help=summary, add_help=False)
    chosen, rest = parser.parse_known_args(arguments)
    # JAX would take most of a GPU's memory at once, and leave PyTorch too little.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    try:
        import_module(f"bench.{chosen.suite}").main(rest)
    except JaxfootError as error:
        parser.exit(2, f"{error}\n")


if __name__ == "__main__":
    main(sys.argv[1:])
