"""Off-ball runs: detection, value, alignment, Bézier kernels, clustering, names and search.

After Sam Gregory, "Ready Player Run: Off-ball run identification and classification".
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jaxfoot.runs.bezier import bernstein, evaluate, fit_clusters, fit_runs
    from jaxfoot.runs.collection import Runs, combine
    from jaxfoot.runs.detection import detect, surroundings
    from jaxfoot.runs.distance import assign, distances, pack
    from jaxfoot.runs.kmeans import Clustering, ClusterSettings, cluster, suggest_k
    from jaxfoot.runs.names import NAMES
    from jaxfoot.runs.paths import Paths
    from jaxfoot.runs.profiles import profile, similar_players, top_types
    from jaxfoot.runs.pull import Pull, measure_pull
    from jaxfoot.runs.rules import RunRules, WholeRules
    from jaxfoot.runs.search import RunIndex
    from jaxfoot.runs.store import load_runs, save_runs
    from jaxfoot.runs.value import measure_value
    from jaxfoot.runs.vocabulary import Vocabulary, learn, sweep

# Resolved on first use, so that detection and search start without JAX.
_MODULES = {
    "bezier": ("bernstein", "evaluate", "fit_clusters", "fit_runs"),
    "collection": ("Runs", "combine"),
    "detection": ("detect", "surroundings"),
    "distance": ("assign", "distances", "pack"),
    "kmeans": ("Clustering", "ClusterSettings", "cluster", "suggest_k"),
    "names": ("NAMES",),
    "paths": ("Paths",),
    "profiles": ("profile", "similar_players", "top_types"),
    "pull": ("Pull", "measure_pull"),
    "rules": ("RunRules", "WholeRules"),
    "search": ("RunIndex",),
    "store": ("load_runs", "save_runs"),
    "value": ("measure_value",),
    "vocabulary": ("Vocabulary", "learn", "sweep"),
}
__all__ = [
    "NAMES",
    "ClusterSettings",
    "Clustering",
    "Paths",
    "Pull",
    "RunIndex",
    "RunRules",
    "Runs",
    "Vocabulary",
    "WholeRules",
    "assign",
    "bernstein",
    "cluster",
    "combine",
    "detect",
    "distances",
    "evaluate",
    "fit_clusters",
    "fit_runs",
    "learn",
    "load_runs",
    "measure_pull",
    "measure_value",
    "pack",
    "profile",
    "save_runs",
    "similar_players",
    "suggest_k",
    "surroundings",
    "sweep",
    "top_types",
]


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
