"""Ready-made scenes as plain arrays, from any sport and in any units."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile
from zlib import error as DamagedStream

import jax
import numpy as np
from jaxtyping import Bool, Float, Int

from jaxfoot.errors import JaxfootError
from jaxfoot.files import Kind, PathLike, claim
from jaxfoot.models.protocol import MOST_AGENTS, Protocol
from jaxfoot.models.scene import ATTACKER, BALL, ROLES
from jaxfoot.scenes.windows import Windows
from jaxfoot.tracking import HOME, Match, Pitch, Player

MOST_BYTES = 16 * 2**30
SCENES = Kind("file of scenes", (".npz",))
_LAYOUT = "(scenes, agents, frames, 2)"


@dataclass(frozen=True, eq=False, repr=False)
class Scenes:
    """Scenes of equal size, as `read_scenes` and `cut_scenes` make them."""

    positions: Float[np.ndarray, "scenes agents frames 2"]
    """NaN where an agent is not seen."""
    role: Int[np.ndarray, "scenes agents"]
    name: str = "scenes"
    rate: float | None = None
    history: int | None = None
    """With `rate`, what the file says of its own protocol."""

    def __len__(self) -> int:
        return len(self.positions)

    def __repr__(self) -> str:
        return "<Scenes {}: {} of {} agents and {} frames>".format(self.name, *self.positions.shape)

    def take(self, chosen: slice | Bool[np.ndarray, " scenes"] | Int[np.ndarray, " _"]) -> "Scenes":
        return replace(self, positions=self.positions[chosen], role=self.role[chosen])

    def sizes(self, history: int | None = None, horizon: int | None = None) -> dict[str, Any]:
        """The fields of a network that these scenes decide, given either of the two lengths."""
        _, agents, frames, _ = self.positions.shape
        history = history or (frames - horizon if horizon else self.history)
        sizes = {"agents": agents, "rate": self.rate}
        if history is not None:
            if not 0 < history < frames:
                raise JaxfootError(
                    f"The scenes of {self.name} have {frames} frames, which must hold both a "
                    "history and a future. Lower `history=` or `horizon=`."
                )
            sizes |= {"history": history, "horizon": horizon or frames - history}
        return {name: value for name, value in sizes.items() if value is not None}

    def check(self, protocol: Protocol) -> None:
        """Refuse a protocol that would leave frames out, or read them at another rate."""
        frames = self.positions.shape[2]
        if frames != protocol.frames:
            raise JaxfootError(
                f"The scenes of {self.name} have {frames} frames, but a history of "
                f"{protocol.history} and a horizon of {protocol.horizon} make {protocol.frames}. "
                "For training or a baseline, say how many are observed with `history=`; a trained "
                f"model needs scenes of its own length, as {_LAYOUT}."
            )
        if self.rate not in (None, protocol.rate):
            raise JaxfootError(
                f"The scenes of {self.name} are at {self.rate:g} Hz, and the model is for "
                f"{protocol.rate:g} Hz. Cut them again at that rate."
            )

    def windows(self, chosen: Int[np.ndarray, " some"], protocol: Protocol) -> "ArrayWindows":
        """The chosen scenes, in the form that windows of a match have."""
        self.check(protocol)
        positions, role = self.positions[chosen], self.role[chosen]
        seen = ~np.isnan(positions[..., 0])
        who = np.broadcast_to(np.arange(role.shape[1]), role.shape)
        truth = np.where(seen[..., None], positions, 0)
        return ArrayWindows(chosen, who, np.ones(len(chosen)), truth, seen, role, protocol)

    def as_match(self, rate: float) -> Match:
        """The scenes one after another with breaks between, so that play can be recognised."""
        scenes, agents, frames, _ = self.positions.shape
        time = np.arange(scenes)[:, None] * (frames / rate + 2) + np.arange(frames)[None] / rate
        positions = np.where((self.role == BALL)[..., None, None], np.nan, self.positions)
        nothing = np.zeros(time.size, int)
        return Match(
            name=self.name,
            pitch=Pitch(),
            players=tuple(Player(HOME, str(agent)) for agent in range(agents)),
            period=nothing + 1,
            time=time.ravel(),
            positions=positions.swapaxes(1, 2).reshape(-1, agents, 2),
            ball=np.full((time.size, 2), np.nan, np.float32),
            goalkeeper=np.zeros((time.size, agents), bool),
            possession=nothing,
            in_play=nothing == 0,
            home_direction={1: 1},
        )

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write an `.npz` file that `read_scenes`, and `numpy.load`, can open."""
        facts = {"rate": self.rate, "history": self.history}
        arrays: dict[str, Any] = {name: value for name, value in facts.items() if value is not None}
        with claim(path, SCENES, overwrite=overwrite).writing() as scratch:
            with scratch.open("wb") as file:
                np.savez(file, positions=self.positions, role=self.role, **arrays)
            with ZipFile(scratch, "a") as archive:
                archive.comment = SCENES.mark.encode()


class ArrayWindows(Windows):
    """A user's own scenes, in which every agent is scored, goalkeepers too."""

    @property
    def scorable(self) -> Bool[np.ndarray, "windows agents"]:
        return self.current


ArraySource = Scenes | np.ndarray | jax.Array | Mapping[str, Any] | PathLike
"""Positions, a mapping with `positions` and optionally `role`, or an `.npz` file of those."""


def is_arrays(source: object) -> bool:
    """Whether this is for `read_scenes`, rather than a match."""
    if isinstance(source, str | os.PathLike):
        return Path(source).suffix.lower() in (".npz", ".npy")
    return isinstance(source, Scenes | np.ndarray | jax.Array | Mapping)


def read_scenes(source: ArraySource) -> Scenes:
    """Check plain arrays, or load them from an `.npz` file.

    `positions` is (scenes, agents, frames, 2), with NaN for the unseen. `role` is (agents,) or
    (scenes, agents), with the values of `Scene.role`; without it, all agents are players of one
    team. `rate` and `history` may be given beside them.

    >>> read_scenes({"positions": np.zeros((100, 5, 20, 2)), "role": [0, 1, 1, 2, 2]})
    <Scenes scenes: 100 of 5 agents and 20 frames>
    """
    if isinstance(source, Scenes):
        return source
    name, subject, arrays = "scenes", "the scenes", source
    try:
        if isinstance(source, str | os.PathLike):
            name, subject = Path(source).stem, str(source)
            arrays = _load(Path(source).expanduser())
        return _checked(arrays if isinstance(arrays, Mapping) else {"positions": arrays}, name)
    except JaxfootError as error:
        raise JaxfootError(f"Cannot use {subject}. {error}") from None
    except OSError as error:
        raise JaxfootError(f"Cannot read {subject}: {error.strerror}. Check the path.") from error
    except (ValueError, TypeError, EOFError, BadZipFile, DamagedStream) as error:
        raise JaxfootError(
            f"Cannot use {subject} ({error}). Save arrays of numbers with "
            "numpy.savez(path, positions=...)."
        ) from error


def _load(path: Path) -> dict[str, np.ndarray]:
    with ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
            raise JaxfootError(f"It holds over {MOST_BYTES >> 30} GB. Split it into several files.")
    with np.load(path, allow_pickle=False) as file:
        return dict(file)


def _checked(arrays: Mapping[str, Any], name: str) -> Scenes:
    arrays = {str(key).lower(): value for key, value in arrays.items()}
    if "positions" not in arrays:
        raise JaxfootError(f"It has no `positions`, only {', '.join(arrays) or 'nothing'}.")
    positions = np.asarray(arrays["positions"])
    if positions.ndim != 4 or positions.shape[-1] != 2 or not positions.size:
        raise JaxfootError(f"`positions` must be {_LAYOUT}, not {positions.shape}.")
    if positions.dtype.kind not in "fiu" or np.isinf(positions).any():
        raise JaxfootError("`positions` must be finite numbers, with NaN for the unseen.")
    if positions.shape[1] > MOST_AGENTS:
        raise JaxfootError(f"A scene may hold {MOST_AGENTS} agents, as {_LAYOUT}.")
    positions = positions.astype(np.result_type(positions, np.float32), copy=False)
    missing = np.isnan(positions)
    if (missing[..., 0] != missing[..., 1]).any():
        positions = np.where(missing.any(axis=-1, keepdims=True), np.nan, positions)

    role = np.asarray(arrays.get("role", np.full(positions.shape[1], ATTACKER)))
    if role.shape not in (positions.shape[:2], positions.shape[1:2]):
        raise JaxfootError(
            f"`role` must be (agents,) or (scenes, agents), not {role.shape}, for `positions` of "
            f"{positions.shape} as {_LAYOUT}."
        )
    if not np.isin(role, np.arange(ROLES)).all():
        raise JaxfootError(
            "`role` is 0 for the ball, 1 and 2 for the teams, and 3 and 4 for their goalkeepers."
        )
    return Scenes(
        positions,
        np.broadcast_to(role.astype(np.int32), positions.shape[:2]),
        name,
        float(arrays["rate"]) if "rate" in arrays else None,
        int(arrays["history"]) if "history" in arrays else None,
    )
