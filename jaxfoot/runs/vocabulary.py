"""Run types, learned once and then used to label any match."""

import json
import os
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
from jaxtyping import Float

from jaxfoot.errors import JaxfootError, require_version
from jaxfoot.files import PathLike, claim, kinds
from jaxfoot.runs.bezier import evaluate
from jaxfoot.runs.collection import Runs
from jaxfoot.runs.descriptions import describe
from jaxfoot.runs.distance import assign, pad_curves
from jaxfoot.runs.kmeans import Clustering, ClusterSettings, cluster
from jaxfoot.runs.rules import Rules, stored_rules

VERSION = 2
VOCABULARY_FILE = "vocabulary.json"
CURVE_STEPS = 25
CONTROL_POINTS = range(2, 9)
FURTHEST_CONTROL_METRES = 1e5


class RunType(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A Bézier curve in the team frame, and what the runs that formed it were like."""

    description: str
    runs: int
    controls: tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Vocabulary:
    """Types, numbered from 0 with the commonest first, and the rules that cut their runs."""

    types: tuple[RunType, ...]
    rules: Rules
    objective: float
    """The mean distance in metres from the runs it was learned on to their types."""

    def __len__(self) -> int:
        return len(self.types)

    @property
    def centres(self) -> Float[np.ndarray, "k P 2"]:
        """Each type's control points."""
        return np.array([kind.controls for kind in self.types], np.float32)

    def curves(
        self, steps: int = CURVE_STEPS, sided: bool = False
    ) -> Float[np.ndarray, "types steps 2"]:
        """Points along each type. If `sided`, the k left types are followed by k right ones."""
        left = _points_along(self.centres, steps)
        return np.concatenate([left, left * (1, -1)]) if sided else left

    def label(self, runs: Runs) -> Runs:
        """The off-ball runs, each with its `type`, `sided_type` and `type_distance` in metres.

        Args:
            runs: Runs that were detected by this vocabulary's `rules`.
        """
        if runs.rules != self.rules:
            raise JaxfootError(
                "These runs were detected by other rules than the vocabulary's. "
                "Use `detect(matches, vocabulary.rules)`.",
                shell="These runs were detected by other rules than the vocabulary's. "
                "Give the matches.",
            )
        runs = runs.off_ball()
        types, metres = assign(runs.aligned(), self.centres)
        right = (runs.table.side == "right").to_numpy(bool)
        table = runs.table.assign(
            type=types.astype(int),
            sided_type=types + len(self) * right,
            type_distance=metres.astype(float).round(2),
        )
        return replace(runs, table=table, labelled_by=zlib.crc32(self.centres.tobytes()))

    def to_frame(self) -> pd.DataFrame:
        """A row for each type: how many runs formed it, and its description."""
        rows = [(number, kind.runs, kind.description) for number, kind in enumerate(self.types)]
        return pd.DataFrame(rows, columns=["type", "runs", "description"])

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write it as JSON.

        Args:
            path: A `.json` file.
            overwrite: Whether to replace a file other than a vocabulary.
        """
        encoded = msgspec.json.encode({"version": VERSION, **msgspec.to_builtins(self)})
        with claim(path, kinds.VOCABULARY, overwrite=overwrite).writing() as scratch:
            scratch.write_bytes(msgspec.json.format(encoded) + b"\n")

    @classmethod
    def load(cls, path: PathLike) -> "Vocabulary":
        """Read a saved vocabulary.

        Args:
            path: Its `.json` file, or the folder that `jaxfoot runs cluster` wrote.
        """
        file = Path(path, VOCABULARY_FILE) if os.path.isdir(path) else Path(path)
        try:
            stored = json.loads(file.read_bytes())
            require_version(str(file), stored.get("version"), VERSION)
            rules = msgspec.to_builtins(stored_rules(stored.get("rules")))
            vocabulary = msgspec.convert(stored | {"rules": rules}, cls)
            _check_types(vocabulary.types)
        except JaxfootError:
            raise
        except (OSError, ValueError, TypeError, AttributeError, RecursionError) as error:
            raise JaxfootError(
                f"Cannot read a vocabulary from {file} ({error}). Give the folder that "
                f"`jaxfoot runs cluster` wrote, or its {VOCABULARY_FILE}."
            ) from error
        return vocabulary


def _check_types(types: tuple[RunType, ...]) -> None:
    counts = {len(kind.controls) for kind in types}
    if len(counts) != 1 or counts.pop() not in CONTROL_POINTS:
        raise ValueError("it needs types with equally many control points, from 2 to 8")
    if not (np.abs([kind.controls for kind in types]) < FURTHEST_CONTROL_METRES).all():
        raise ValueError("a control point is not a place on a pitch")
    if not all(0 <= kind.runs < 2**31 for kind in types):
        raise ValueError("a type's number of runs is not a count")


def learn(runs: Runs, settings: ClusterSettings | None = None) -> Vocabulary:
    """Cluster the off-ball runs into types. Every second of running weighs alike, at any rate.

    Args:
        runs: The runs of one match or many.
        settings: The number of types, and how they are searched for.

    >>> found = jaxfoot.runs.detect(match, value=False)
    >>> learn(found, ClusterSettings(k=2)).label(found).table["type"].nunique()
    2
    """
    runs = runs.off_ball()
    found = _cluster(runs, settings or ClusterSettings())
    counts = np.bincount(found.labels, minlength=len(found.centres))
    curves = _points_along(found.centres, CURVE_STEPS)
    members = runs.table[["name", "position", "distance"]]
    types = tuple(
        RunType(
            describe(curves[kind], members[found.labels == kind]),
            int(counts[kind]),
            tuple((x, y) for x, y in found.centres[kind].astype(float).round(4).tolist()),
        )
        for kind in np.argsort(-counts, kind="stable")
    )
    return Vocabulary(types, runs.rules, found.objective)


def sweep(runs: Runs, ks: list[int], settings: ClusterSettings | None = None) -> pd.DataFrame:
    """The final `objective` for each `k`: the paper's Figure 6.

    Args:
        runs: The runs of one match or many.
        ks: The numbers of types to try.
        settings: As for `learn`, but for `k`.

    >>> sweep(jaxfoot.runs.detect(match, value=False), [1, 2]).k.tolist()
    [1, 2]
    """
    runs, settings, ks = runs.off_ball(), settings or ClusterSettings(), sorted(set(ks))
    # Largest first, so that one too large is refused before any work is done.
    objectives = [_cluster(runs, replace(settings, k=k)).objective for k in ks[::-1]]
    return pd.DataFrame({"k": ks, "objective": objectives[::-1]})


def _points_along(
    centres: Float[np.ndarray, "k P 2"], steps: int
) -> Float[np.ndarray, "k steps 2"]:
    padded, k = pad_curves(centres)  # So that a new k compiles nothing.
    return np.asarray(evaluate(padded, np.linspace(0, 1, steps)))[:k]


def _cluster(runs: Runs, settings: ClusterSettings) -> Clustering:
    if not len(runs):
        raise JaxfootError(
            "There are no off-ball runs to cluster. Give more play, and check with `jaxfoot info` "
            "that the ball or possession is known."
        )
    return cluster(runs.aligned(), settings, weights=1 / runs.table.frame_rate.to_numpy())
