"""Whether a run may start in a folder, and whether it is new or resumed."""

import json
import shutil
from pathlib import Path
from typing import Any

from flax.traverse_util import flatten_dict

from jaxfoot.errors import JaxfootError, require_version
from jaxfoot.files import atomic
from jaxfoot.forecast.storage import DESCRIPTION

FORMAT_VERSION = 1


class RunFolder:
    """`checkpoints/run.json` records what a run was started with, and whether it has finished."""

    def __init__(self, path: Path, overwrite: bool) -> None:
        """Refuses at once, before any match is read, a folder that training must not touch."""
        self.path, self.checkpoints, self.overwrite = path, path / "checkpoints", overwrite
        self.teachers = self.checkpoints / "teachers"
        self._record = self.checkpoints / "run.json"
        if path.is_file():
            raise JaxfootError(f"{path} is a file. Give a folder for the model.")
        self._unfinished = self._read_unfinished()
        if (path / DESCRIPTION).exists() and not self._unfinished and not overwrite:
            raise JaxfootError(
                f"{path} already holds a finished model. Choose another folder, or replace it "
                "with --overwrite."
            )

    def _read_unfinished(self) -> dict[str, Any] | None:
        if not self._record.exists():
            if any(self.checkpoints.glob("[!.]*")):
                raise JaxfootError(f"{self.checkpoints} is not jaxfoot's. Choose another folder.")
            return None
        try:
            record = json.loads(self._record.read_bytes())
            version, finished, run = record["format_version"], record["finished"], record["run"]
        except (OSError, ValueError, KeyError, TypeError) as error:
            if self.overwrite:
                return None
            raise JaxfootError(
                f"{self._record} is damaged. Start again with --overwrite."
            ) from error
        require_version(str(self._record), version, FORMAT_VERSION)
        return None if finished else run

    def resumes(self, run: dict[str, Any]) -> bool:
        """Whether the folder holds this same run, unfinished. Another one is refused."""
        if self._unfinished is None:
            return False
        then, now = (
            flatten_dict(json.loads(json.dumps(x)), sep=".") for x in (self._unfinished, run)
        )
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
                "with the same command as before, or start again with --overwrite."
            )
        return not differences

    def begin(self, run: dict[str, Any]) -> None:
        """Clear old checkpoints. An old model stays usable until the new one is finished."""
        if self._record.exists():
            self.record(run, finished=True)  # So that half-cleared checkpoints are never resumed.
            for old in self.checkpoints.glob("*/"):
                shutil.rmtree(old)
        self.record(run, finished=False)

    def record(self, run: dict[str, Any], finished: bool) -> None:
        with atomic(self._record) as scratch:
            record = {"format_version": FORMAT_VERSION, "finished": finished, "run": run}
            scratch.write_text(json.dumps(record, indent=2))
