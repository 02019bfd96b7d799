"""`python -m bench recognition MATCH`: how much of a disturbed copy of a match is recognised."""

import argparse
import io
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.ndimage import convolve1d

import jaxfoot
from bench.speed.tables import table
from jaxfoot.tracking import Match
from jaxfoot.tracking.recognition import Fingerprint

EXCERPT_SECONDS = (5, 10)
EXCERPTS = 100
TURNS = 18


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m bench recognition", description=__doc__)
    parser.add_argument("match", type=Path)
    match, rng = jaxfoot.read(parser.parse_args(arguments).match), np.random.default_rng(0)
    known, file = Fingerprint.of(match), io.BytesIO()
    np.savez_compressed(file, **known.to_arrays())
    groups = [[match], *(excerpts(match, seconds, rng) for seconds in EXCERPT_SECONDS)]
    rows = []
    for name, copy in copies(rng).items():
        shares = (np.mean([known.seen_frames(copy(m)).mean() for m in group]) for group in groups)
        rows.append([name, *(f"{share:.0%}" for share in shares)])
    print(table(["Copy", "Whole match", *(f"{each} s" for each in EXCERPT_SECONDS)], rows))
    print(f"\nThe fingerprint takes {file.tell() / 1000:.0f} kB.")
    print(f"{mistaken_frames(match)} frames of other play were taken for seen.")


def moved(match: Match, change: Callable[[np.ndarray], np.ndarray]) -> Match:
    return replace(match, positions=change(match.positions).astype(np.float32))


def copies(rng: np.random.Generator) -> dict[str, Callable[[Match], Match]]:
    def smoothed(match: Match) -> Match:
        frames = int(0.5 * match.frame_rate) | 1
        means = convolve1d(match.positions, np.ones(frames) / frames, axis=0, mode="nearest")
        return moved(match, lambda xy: np.where(np.isnan(means), xy, means))

    def thinned(xy: np.ndarray) -> np.ndarray:
        return np.where(rng.random((xy.shape[1], 1)) < 0.2, np.nan, xy)

    return {
        "Half turned, with another origin": lambda m: moved(m, lambda xy: 30 - xy),
        "Rounded to 10 cm": lambda m: moved(m, lambda xy: xy.round(1)),
        "At 5 Hz": lambda m: m.take(slice(1, None, round(m.frame_rate / 5))),
        "5% longer and 5% narrower": lambda m: moved(m, lambda xy: xy * [1.05, 0.95]),
        "10 cm of noise": lambda m: moved(m, lambda xy: xy + rng.normal(0, 0.1, xy.shape)),
        "Averaged over 0.5 s": smoothed,
        "A fifth of the players removed": lambda m: moved(m, thinned),
    }


def excerpts(match: Match, seconds: float, rng: np.random.Generator) -> list[Match]:
    frames = round(seconds * match.frame_rate) + 1
    starts = np.concatenate([np.arange(first, stop - frames) for first, stop in match.stretches])
    return [match.take(slice(start, start + frames)) for start in rng.choice(starts, EXCERPTS)]


def mistaken_frames(match: Match) -> int:
    """Look up the second half of the frames in the first. Turning both makes many real matches."""
    middle = len(match.time) // 2
    first, second = match.take(slice(middle)), match.take(slice(middle + 100, None))
    angles = np.arange(TURNS) * np.pi / TURNS
    turns = [np.array([[np.cos(a), np.sin(a)], [-np.sin(a), np.cos(a)]]) for a in angles]
    known = Fingerprint.merge(Fingerprint.of(moved(first, turn.__rmatmul__)) for turn in turns)
    return sum(int(known.seen_frames(moved(second, turn.__rmatmul__)).sum()) for turn in turns)
