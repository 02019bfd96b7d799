"""Pitch control and sampled futures for a stretch of a match. Unlike the play, they need JAX."""

import numpy as np
from jaxtyping import Float

from jaxfoot.filling import without_estimates
from jaxfoot.forecast import Model
from jaxfoot.report.video.animation import Futures, Shading
from jaxfoot.scenes.origins import has_history
from jaxfoot.space import pitch_control, take_snapshots, without_offside
from jaxfoot.space.batches import in_batches
from jaxfoot.space.surface import cell_centres
from jaxfoot.tracking.infer.possession import last_in_possession
from jaxfoot.tracking.match import HOME, NOBODY, Match
from jaxfoot.tracking.resample import frame_at, sample

CONTROL_SECONDS = 0.2
"""Between the surfaces that are computed. Frames blend the two around them."""
COLUMNS, ROWS = 52, 34
SURFACES_PER_CALL = 16


def control_shading(match: Match, period: int, times: Float[np.ndarray, " steps"]) -> Shading:
    """The chance that the team in possession keeps a pass to each place, over tracked times."""
    wanted = np.append(np.arange(times[0], times[-1], CONTROL_SECONDS), times[-1])
    frames = np.unique(frame_at(match, period, wanted))
    teams = last_in_possession(match)[frames]
    known, teams = teams != NOBODY, teams.clip(0)
    points = cell_centres(match.pitch, COLUMNS, ROWS).reshape(-1, 2)
    turned = in_batches(
        lambda some: pitch_control(without_offside(some), points),
        SURFACES_PER_CALL,
        take_snapshots(match, frames, teams)[0],
    )
    # The cells are symmetric about the centre spot, so their reverse order turns the pitch back.
    kept = np.where(match.attack_direction(teams, frames)[:, None] > 0, turned, turned[:, ::-1])
    values = np.nan_to_num(2 * kept - 1) * (known * np.where(teams == HOME, 1, -1))[:, None]
    label = "Pitch control: who would get a pass played there"
    return Shading(match.time[frames], values.reshape(-1, ROWS, COLUMNS), label)


def sampled_futures(
    match: Match, origin: int, model: Model, samples: int, seed: int
) -> tuple[Futures | None, str]:
    """Futures of the ball and each player from a frame, and whatever a viewer must be told."""
    origins, protocol, seen = np.array([origin]), model.protocol, without_estimates(match)
    if not has_history(seen, origins, protocol)[0]:
        return None, "Too little tracking for a forecast."
    forecast = model.forecast_frames(seen, origins, samples=samples, seed=seed)
    assert forecast.samples is not None
    steps = forecast.samples.shape[2]
    positions = np.full((1 + steps, samples, 1 + len(match.players), 2), np.nan, np.float32)
    positions[1:, :, forecast.who] = forecast.samples.transpose(2, 1, 0, 3)
    positions[0] = sample(match, origins, np.zeros(1), with_filled=True)[0]
    times = match.time[origin] + np.arange(1 + steps) * protocol.frame_seconds
    learnt = model.learnt.touches(seen, origins, protocol)[0]
    warning = "The model was trained on this play." if learnt else ""
    return Futures(times, positions, f"{samples} sampled future{'s' * (samples > 1)}"), warning
