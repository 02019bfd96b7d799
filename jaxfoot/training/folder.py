"""Whether a run may start in a folder, and whether it is new or resumed."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import jax
from flax.traverse_util import flatten_dict

from jaxfoot.errors import JaxfootError, require_version
from jaxfoot.files import PathLike, atomic, check_place, hold_folder
from jaxfoot.forecast.storage import DESCRIPTION
from jaxfoot.training.sharding import gathered

FORMAT_VERSION = 2
_LOGS = ("metrics.csv", "loss.png")


class RunFolder:
    """`checkpoints/run.json` records what a run was started with, and whether it has finished."""

    def __init__(self, path: PathLike, overwrite: bool) -> None:
        """Refuses at once, before any match is read, a folder that training must not touch."""
        self.path, self.overwrite = Path(path), overwrite
        self.checkpoints = self.path / "checkpoints"
        self.teachers, self._record = self.checkpoints / "teachers", self.checkpoints / "run.json"
        if os.path.isfile(path):
            raise JaxfootError(f"{path} is a file. Give a folder for the model.")
        for name in (DESCRIPTION, *_LOGS):
            check_place(self.path / name)
        self._look()

    @contextmanager
    def running(self, run: dict[str, Any]) -> Iterator[None]:
        """Hold the folder for this run, which is marked as finished if the block succeeds."""
        leader = jax.process_index() == 0
        with hold_folder(self.path) if leader else nullcontext():
            resumed = self._resumes(run, self._look())  # Another run may have come and gone.
            gathered(0)  # Every process has looked at the folder before the first one changes it.
            if leader and not resumed:
                self._begin(run)
            gathered(0)
            yield
            if leader:
                self._write_record(run, finished=True)

    def _look(self) -> dict[str, Any] | None:
        """The unfinished run, if there is one. Anything else in the way is refused."""
        unfinished = self._read_unfinished()
        if unfinished or self.overwrite:
            return unfinished
        remedy = "Choose another folder, or replace it with `overwrite=True`."
        if (self.path / DESCRIPTION).exists():
            raise JaxfootError(f"{self.path} already holds a finished model. {remedy}")
        for name in _LOGS:
            if os.path.lexists(self.path / name):
                raise JaxfootError(f"Training writes {name}, and {self.path} has one. {remedy}")
        return None

    def _read_unfinished(self) -> dict[str, Any] | None:
        if not self._record.exists():
            if any(self.checkpoints.glob("[!.]*")):
                raise JaxfootError(f"{self.checkpoints} is not jaxfoot's. Choose another folder.")
            return None
        try:
            record = json.loads(self._record.read_bytes())
            version, finished, run = (
                record["format_version"],
                record["finished"],
                dict(record["run"]),
            )
        except (OSError, ValueError, KeyError, TypeError) as error:
            if self.overwrite:
                return None
            raise JaxfootError(
                f"{self._record} is damaged. Start again with `overwrite=True`."
            ) from error
        require_version(str(self._record), version, FORMAT_VERSION)
        if not finished and version < FORMAT_VERSION and not self.overwrite:
            raise JaxfootError(
                f"{self.path} holds a run that an earlier jaxfoot left unfinished, and this one "
                "draws other batches. Finish it with that release, or start again with "
                "`overwrite=True`."
            )
        return None if finished or version < FORMAT_VERSION else run

    def _resumes(self, run: dict[str, Any], unfinished: dict[str, Any] | None) -> bool:
        """Whether the folder holds this same run, unfinished. Another one is refused."""
        if unfinished is None:
            return False
        then, now = (flatten_dict(json.loads(json.dumps(x)), sep=".") for x in (unfinished, run))
        differences = [
            f"the {key} differ"
            if key in ("matches", "initial weights")
            else f"{key} was {then.get(key)} and is now {now.get(key)}"
            for key in sorted(then | now)
            if then.get(key) != now.get(key)
        ]
        if differences and not self.overwrite:
            raise JaxfootError(
                f"{self.path} holds an unfinished run, but {'; '.join(differences)}. Resume it "
                "with the same command as before, or start again with `overwrite=True`."
            )
        return not differences

    def _begin(self, run: dict[str, Any]) -> None:
        """Clear old checkpoints. An old model stays usable until the new one is finished."""
        if self._record.exists():
            self._write_record(
                run, finished=True
            )  # So that half-cleared checkpoints are never resumed.
            for old in self.checkpoints.glob("*/"):
                shutil.rmtree(old)
        self._write_record(run, finished=False)

    def _write_record(self, run: dict[str, Any], finished: bool) -> None:
        with atomic(self._record) as scratch:
            record = {"format_version": FORMAT_VERSION, "finished": finished, "run": run}
            scratch.write_text(json.dumps(record, indent=2))
