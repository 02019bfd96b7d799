"""The simulated files that `bench interfaces` times, written in a process of their own."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

import jaxfoot
from bench.accuracy.gaps_camera import filmed
from jaxfoot import runs
from jaxfoot.files import write_table
from jaxfoot.synthetic import simulate
from jaxfoot.tracking import AWAY, HOME, Match

SEED, FRAME_RATE, CLIP_SECONDS = 2000, 25, 10
TRACAB_METADATA = """<TracabMetaData sVersion="1.0">
<match iId="1" dtDate="2020-01-01 12:00:00" iFrameRateFps="25"
 fPitchXSizeMeters="105.00" fPitchYSizeMeters="68.00">{periods}</match>
</TracabMetaData>"""


def write_inputs(folder: Path, size: str) -> None:
    """Matches named `0.parquet` and so on, their runs and types, and one in other formats."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{number}.parquet" for number in range(10 if size == "ten" else 1)]
    for number, path in enumerate(paths):
        match = clip() if size == "clip" else simulate(SEED + number, 90 + number).match
        jaxfoot.write(match, path)
    if size != "ten":
        write_table(match.to_frame(), folder / "match.csv")
        write_tracab(match, folder)
        jaxfoot.write(with_gaps(match), folder / "gaps.parquet")
        jaxfoot.write(filmed(match), folder / "broadcast.parquet")
    found = runs.combine([runs.detect(jaxfoot.read(path)) for path in paths], same_teams=True)
    vocabulary = runs.learn(found, runs.ClusterSettings(k=runs.suggest_k(len(found.off_ball()))))
    vocabulary.save(folder / "vocabulary.json")
    labelled = vocabulary.label(found)
    runs.save_runs(labelled, folder / "runs.parquet")
    (folder / "player.txt").write_text(" ".join(labelled.table[["team", "player"]].iloc[0]))


def clip() -> Match:
    """The ten seconds of a short match that hold the most off-ball runs."""
    match = simulate(SEED, minutes=6).match
    table = runs.detect(match).off_ball().table.query("period == 1")
    start = max(
        range(170), key=lambda at: ((table.start > at + 4) & (table.end < at + CLIP_SECONDS)).sum()
    )
    chosen = match.between(1, start, start + CLIP_SECONDS)
    return jaxfoot.read(chosen.to_frame().assign(time=lambda table: table.time - start))


def with_gaps(match: Match) -> Match:
    """The match with each player unseen for 2 s of every minute, at different times."""
    unseen = (match.time[:, None] + 2.5 * np.arange(len(match.players))) % 60 < 2
    return replace(match, positions=np.where(unseen[..., None], np.nan, match.positions))


def write_tracab(match: Match, folder: Path) -> None:
    """The match as TRACAB's `.dat` and metadata files."""
    frames = (match.period * 10**6 + np.round(match.time * FRAME_RATE)).astype(int)
    periods = "".join(
        f'<period iId="{period}" iStartFrame="{frames[rows][0]}" iEndFrame="{frames[rows][-1]}"/>'
        for period, rows in match.periods.items()
    )
    (folder / "tracab.xml").write_text(TRACAB_METADATA.format(periods=periods))
    labels = [f"{int(p.team == HOME)},{n},{n}" for n, p in enumerate(match.players, 1)]
    with open(folder / "tracab.dat", "w") as file:
        for row, frame in enumerate(frames):
            places = zip(labels, (100 * match.positions[row]).tolist(), strict=True)
            players = "".join(f"{who},{x:.0f},{y:.0f},0.00;" for who, (x, y) in places if x == x)
            x, y = 100 * np.nan_to_num(match.ball[row])
            side = "A" if match.possession[row] == AWAY else "H"
            state = "Alive" if match.in_play[row] else "Dead"
            file.write(f"{frame}:{players}:{x:.0f},{y:.0f},0,0.0,{side},{state};:\n")


if __name__ == "__main__":
    write_inputs(Path(sys.argv[1]), Path(sys.argv[1]).name)
