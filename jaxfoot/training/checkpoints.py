"""Asynchronous Orbax checkpoints, of which the latest and the best are kept."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orbax.checkpoint as ocp
from orbax.checkpoint import checkpoint_managers as policies

from jaxfoot.errors import JaxfootError
from jaxfoot.training.log import Log


class Checkpoints:
    """A checkpoint is the state and the log so far. It counts only once it is whole."""

    def __init__(self, folder: Path) -> None:
        best = policies.BestN(
            get_metric_fn=tuple, reverse=True, n=1, keep_checkpoints_without_metrics=False
        )
        options = ocp.CheckpointManagerOptions(
            best_fn=tuple,
            best_mode="min",
            preservation_policy=policies.AnyPreservationPolicy([policies.LatestN(1), best]),
            cleanup_tmp_directories=True,
        )
        self._folder = folder
        with self._explained("open"):
            self._manager = ocp.CheckpointManager(folder.resolve(), options=options)

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:
            remedy = (
                "Earlier ones are intact: free some space and run the same command again."
                if action == "write"
                else "Start again with `overwrite=True`."
            )
            # TensorStore buries the system's reason, such as a full disk, in a long message.
            code = re.search(r"os_error_code='(\d+)'", str(error))
            cause = os.strerror(int(code[1])) if code else str(error)[:200]
            raise JaxfootError(
                f"Cannot {action} a checkpoint in {self._folder} ({cause}). {remedy}"
            ) from error

    @property
    def latest(self) -> int | None:
        return self._manager.latest_step()

    def save(self, step: int, state: Any, log: Log, score: float | None) -> None:
        """Returns once the writing has started."""
        if step != self.latest:
            items = {
                "state": ocp.args.StandardSave(state),
                "log": ocp.args.JsonSave({"rows": list(log.rows)}),
            }  # type: ignore[call-arg]
            with self._explained("write"):
                # Orbax warns on the host's root logger if a checkpoint has no score.
                metrics = [sys.float_info.max, -step] if score is None else [score, step]
                self._manager.save(
                    step, args=ocp.args.Composite(**items), metrics=metrics, force=True
                )

    def restore(self, step: int, like: Any) -> tuple[Any, Log]:
        items = {"state": ocp.args.StandardRestore(like), "log": ocp.args.JsonRestore()}  # type: ignore[call-arg]
        with self._explained("read"):
            found = self._manager.restore(step, args=ocp.args.Composite(**items))
        return found["state"], Log(found["log"]["rows"])

    def wait(self) -> None:
        with self._explained("write"):
            self._manager.wait_until_finished()
