"""Joining the other processes of a training run."""

import os

from jaxfoot.errors import JaxfootError

_LOOPBACK = ("127.", "localhost:", "[::1]:")


def connect(coordinator: str | None, processes: int | None, process: int | None) -> None:
    """With no arguments, Slurm or the TPU slice names the others."""
    import jax

    manual = [coordinator, processes, process]
    if None in manual and manual != [None] * 3:
        raise JaxfootError("Give --coordinator, --processes and --process together, or none.")
    if coordinator is not None and not 0 <= (process or 0) < (processes or 0):
        raise JaxfootError(f"--process counts from 0 and must be below --processes ({processes}).")
    # JAX would otherwise keep SIGTERM for itself, and training saves on it.
    jax.config.update("jax_enable_preemption_service", False)
    # JAX listens on every interface. A run that names loopback is not meant for other machines.
    local = coordinator is not None and coordinator.startswith(_LOOPBACK)
    address = os.environ.get("JAX_COORDINATOR_BIND_ADDRESS") or (coordinator if local else None)
    try:
        jax.distributed.initialize(
            coordinator,
            processes,
            process,
            coordinator_bind_address=address,
            cluster_detection_method=None if coordinator is None else "deactivate",
        )
    except (ValueError, RuntimeError) as error:
        raise JaxfootError(
            f"Cannot join the other processes ({error}). Outside Slurm or a TPU slice, give "
            "--coordinator, --processes and --process."
        ) from error
