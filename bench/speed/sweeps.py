"""Latency against batch size, number of agents and horizon."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from bench.speed.ours import forecasting
from bench.speed.workload import Workload
from jaxfoot.runtime import CORES
from jaxfoot.testing.timing import Side, take_turns


def sweep(work: Workload) -> list[dict[str, Any]]:
    """Vary one of the three at a time. baller2vec++ is too slow to take whole batches."""
    usual = {"batch": 1, "agents": work.agents, "horizon": work.paper.horizon}
    values = {"batch": work.batches, "agents": work.squads, "horizon": work.horizons}
    points = [
        (axis, value, arch, (usual | {axis: value}))
        for axis in usual
        for value in values[axis]
        for arch in ("fast", "paper", "baller2vec")
        if (axis, arch) != ("batch", "baller2vec")
    ]
    sides: dict[tuple, Side] = {}
    for _, _, arch, size in points:
        network = getattr(work, arch).clone(horizon=size["horizon"])
        sides[arch, *size.values()] = forecasting(arch, network, size["batch"], size["agents"])
    # Compiling is most of the sweep's time, and is not reported.
    with ThreadPoolExecutor(max(CORES // 2, 1)) as pool:
        list(pool.map(Side.warm, sides.values()))
    take_turns(list(sides.values()), work.seconds / 8, rounds=3)
    return [
        {
            "axis": axis,
            "value": value,
            "arch": arch,
            "seconds": sides[arch, *size.values()].median_s,
        }
        for axis, value, arch, size in points
    ]
