"""How near a run's name, alignment and value come to those from the full data."""

import numpy as np

import jaxfoot
from bench.accuracy.gaps_camera import filmed
from jaxfoot.runs import WholeRules, surroundings
from jaxfoot.runs.detection import runs_in

COLUMNS = ["", "Whole pitch", "Visible only"]


def compare(match: jaxfoot.Match) -> list[list[object]]:
    """The same runs, those that the test camera sees, described in three surroundings."""
    shown = filmed(match)
    truth, *tables = (
        runs_in(shown, around, WholeRules(), value=True).off_ball().table
        for around in (match, surroundings(shown), shown)
    )
    centroid = ["centroid_x", "centroid_y"]
    rows = {
        f"Same name, of {len(truth)} runs": [
            f"{(table['name'] == truth['name']).mean():.1%}" for table in tables
        ],
        "Error of the alignment, m": [
            f"{np.linalg.norm(table[centroid] - truth[centroid], axis=1).mean():.2f}"
            for table in tables
        ],
    }
    for name in ("control", "value", "space"):
        misses = [(table[name] - truth[name]).abs().mean() for table in tables]
        rows[f"Error of `{name}`, over its mean"] = [
            f"{miss / truth[name].abs().mean():.1%}" for miss in misses
        ]
    return [[name, *figures] for name, figures in rows.items()]
