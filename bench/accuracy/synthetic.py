"""Table 1 and Figure 3: five agents, of whom some follow the ball."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import jax
import numpy as np

import jaxfoot
from bench.speed.tables import table
from jaxfoot.models.scene import ATTACKER, BALL
from jaxfoot.scenes import read_scenes
from jaxfoot.scenes.tasks import GIVEN_ROLES
from jaxfoot.synthetic.five_agents import HALF_SIDE, HISTORY, KINDS, PLAYERS, five_agents_split

ROWS = {
    "synthetic-ns": ("paper-ns", "mp"),
    "synthetic-mp": ("paper", "mp"),
    "synthetic-cmp1": ("paper", "cmp1"),
}
PRINTED = {
    "synthetic-ns": (0.50, 1.83),
    "synthetic-mp": (0.44, 1.72),
    "synthetic-cmp1": (0.10, None),
}
ROLES = np.array([BALL] + [ATTACKER] * PLAYERS)
DRAWN = 40
"""Forecasts kept for the picture."""


def inputs(name: str, options: Namespace) -> list[Any]:
    return [(options.configs / "synthetic.toml").read_text()]


def measure(name: str, options: Namespace) -> dict[str, Any]:
    """The 1,500 validation sequences choose nothing: only the last weights are validated."""
    arch, task = ROWS[name]
    training, validation = five_agents_split()
    learnt, scored = (
        read_scenes({"positions": x.positions, "role": ROLES}) for x in (training, validation)
    )
    config = options.configs / "synthetic.toml"
    model = jaxfoot.train(
        learnt,
        options.out / name,
        val=scored,
        config=config,
        arch=arch,
        task=task,
        validate_every=10**9,
        overwrite=True,
    )

    truth, role = scored.positions, scored.role
    windows = scored.windows(np.arange(len(scored)), model.protocol)
    forecast = model.predict(windows.scenes(GIVEN_ROLES[task][role])).positions
    errors = np.linalg.norm(forecast - truth[:, :, HISTORY:], axis=-1).mean(-1)
    predicted = ~GIVEN_ROLES[task][role]
    groups = {"printed": predicted, "players": role != BALL}
    groups |= {kind: predicted & (validation.kind == index) for index, kind in enumerate(KINDS)}
    return {
        "ade": {group: float(errors[rows].mean()) for group, rows in groups.items() if rows.any()},
        "forecast": forecast[:DRAWN].round(3).tolist(),
        "device": jax.devices()[0].device_kind,
    }


def _players_in_paper(name: str) -> float:
    everyone, ball = PRINTED[name]
    return everyone if ball is None else ((PLAYERS + 1) * everyone - ball) / PLAYERS


def markdown(rows: dict[str, Any]) -> str:
    header = ["Model", "Task", "ADE as printed", "Ball", "Players", "Still", "Linear", "Attracted"]
    header += ["Players over the row above", "In the paper"]
    lines, above = [], None
    for name, row in rows.items():
        arch, task = ROWS[name]
        ade = row["ade"]
        cells = [
            f"{ade[g]:.2f}" if g in ade else "" for g in ("printed", "ball", "players", *KINDS[1:])
        ]
        ratios = ["", ""]
        if above:
            ours = ade["players"] / rows[above]["ade"]["players"]
            ratios = [f"{ours:.2f}", f"{_players_in_paper(name) / _players_in_paper(above):.2f}"]
        lines.append([f"`{arch}`", task.upper(), *cells, *ratios])
        above = name
    return table(header, lines)


def draw(rows: dict[str, Any], options: Namespace, path: Path) -> None:
    """Of the first sequences with two attracted players, the ball's least and greatest turn."""
    from jaxfoot.report.pitch import INK, PALETTE, new_figure, save_figure

    truth, kind = (array[:DRAWN] for array in five_agents_split()[1])
    ball = truth[:, 0]
    turn = np.linalg.norm(ball[:, -1] - 3.5 * ball[:, 9] + 2.5 * ball[:, 5], axis=-1)
    busy = np.flatnonzero((kind == KINDS.index("attracted")).sum(1) >= 2)
    figure = new_figure(3.4 * len(rows), 7.2)
    panels: Any = figure.subplots(2, len(rows), squeeze=False)
    for line, sequence in zip(panels, busy[np.argsort(turn[busy])[[0, -1]]], strict=True):
        for axes, (name, row) in zip(line, rows.items(), strict=True):
            for agent, track in enumerate(truth[sequence]):
                colour = (INK, *PALETTE)[kind[sequence, agent]]
                axes.plot(*track[:HISTORY].T, c=colour, ls=":", lw=1)
                axes.plot(
                    *track[HISTORY - 1 :].T, c=colour, lw=1, marker="s", mfc="white", markevery=[-1]
                )
                if agent or ROWS[name][1] == "mp":
                    forecast = np.array(row["forecast"][sequence][agent])
                    axes.plot(*forecast.T, c=colour, lw=2, alpha=0.7, marker="X", markevery=[-1])
                axes.annotate(KINDS[kind[sequence, agent]], track[0], c=colour, size=8)
            side = (-HALF_SIDE, HALF_SIDE)
            axes.set(
                title=f"{ROWS[name][0]}, {ROWS[name][1].upper()}", xlim=side, ylim=side, aspect=1
            )
    figure.supxlabel("Dotted: history. Square: what happened. Cross: forecast.", size=10)
    save_figure(figure, path, dpi=90)
