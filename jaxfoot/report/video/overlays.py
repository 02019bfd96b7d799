"""Pitch control and sampled futures for a stretch of a match. Unlike the play, they need JAX."""

import numpy as np
from jaxtyping import Float, Int

from jaxfoot.filling import without_estimates
from jaxfoot.forecast import Model
from jaxfoot.report.video.animation import Futures, Shading
from jaxfoot.report.wording import counted
from jaxfoot.scenes.origins import has_history
from jaxfoot.space import pitch_control, take_snapshots, without_offside
from jaxfoot.space.batches import in_batches
from jaxfoot.space.surface import cell_centres
from jaxfoot.tracking.infer.possession import last_in_possession
from jaxfoot.tracking.match import HOME, NOBODY, Match
from jaxfoot.tracking.resample import frame_at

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
    match: Match, origin: int, focus: int, model: Model, samples: int, seed: int
) -> tuple[Futures | None, str]:
    """Futures from a frame, and whatever a viewer must be told about them.

    Everyone is sampled, but all their futures would hide the play, so only those around the
    `focus` are kept. It is numbered as in `Forecast.who`.
    """
    origins, protocol, seen = np.array([origin]), model.protocol, without_estimates(match)
    if not has_history(seen, origins, protocol)[0]:
        return None, "Too little tracking for a forecast."
    forecast = model.forecast_frames(seen, origins, samples=samples, seed=seed)
    assert forecast.samples is not None
    steps = forecast.samples.shape[2]
    positions = np.full((1 + steps, samples, 1 + len(match.players), 2), np.nan, np.float32)
    positions[1:, :, forecast.who] = forecast.samples.transpose(2, 1, 0, 3)
    # Whoever has just left the view sets out from his first sampled step.
    now = match.objects(origins)
    positions[0] = np.where(np.isnan(now), positions[1], now)
    kept = _followed(match, positions[0, 0], forecast.who, focus)
    positions[:, :, ~np.isin(np.arange(positions.shape[2]), kept)] = np.nan
    times = match.time[origin] + np.arange(1 + steps) * protocol.frame_seconds
    learnt = model.learnt.touches(seen, origins, protocol)[0]
    warning = "The model was trained on this play." if learnt else ""
    return Futures(times, positions, counted(samples, "sampled future")), warning


def _followed(
    match: Match, places: Float[np.ndarray, "objects 2"], who: Int[np.ndarray, " rows"], focus: int
) -> list[int]:
    """The ball, the player at or nearest to the focus, and that player's nearest opponent."""
    kept, players = [0], who[who > 0]
    centre = places[focus] if focus in who else places[who].mean(0)
    while len(players) and len(kept) < 3:
        kept.append(players[np.linalg.norm(places[players] - centre[None], axis=1).argmin()])
        centre = places[kept[-1]]
        players = players[match.team[players - 1] != match.team[kept[-1] - 1]]
    return kept
