"""Latency against batch size, number of agents and horizon."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from bench.speed.ours import forecasting
from bench.speed.workload import Workload
from bench.timing import Side, take_turns
from jaxfoot.devices import CORES
from jaxfoot.models import Fast, Network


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
        network = _with_horizon(getattr(work, arch), size["horizon"])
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


def _with_horizon(network: Network, horizon: int) -> Network:
    if isinstance(network, Fast):
        # It reads a little more of the history, to make a whole number of patches.
        context = network.context + -(network.context + horizon) % network.patch
        return network.clone(horizon=horizon, context=context)
    return network.clone(horizon=horizon)
