"""How near a model's samples come to the truth, and how much they look like real play."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jaxfoot.forecast.batching import holders_in
from jaxfoot.forecast.holders import from_origin, holder_of, last_holder, next_receiver
from jaxfoot.forecast.scenario_odds import calibrated
from jaxfoot.forecast.scores import GROUPS
from jaxfoot.forecast.window_errors import Named, WindowErrors
from jaxfoot.models.scene import BALL, COVERAGE, Future, Scene, in_attack
from jaxfoot.tracking import NOBODY
from jaxfoot.tracking.jumps import length_of

PACE, AT_FEET_METRES, SPRINT = 11.0, 1.5, 5.0
"""A ball faster than `PACE` is passed at pace, and a player faster than `SPRINT` is sprinting."""
_MOST_PARTNERS = 32
"""The energy score compares each sample with this many others, or with all if there are fewer."""


def _length(vectors: np.ndarray) -> np.ndarray:
    return length_of(vectors[..., 0], vectors[..., 1])


@dataclass(frozen=True)
class SampleErrors:
    """Totals and counts as `WindowErrors` gives them, for so many samples of one task."""

    single: WindowErrors
    task: str
    count: int

    def __iter__(self) -> Named:
        yield from self._nearness()
        yield from self._realism("sampled", self._future.positions)
        yield from self._realism("real", self.single.truth[:, None])
        yield from self._receivers()
        if self.task == "mp" and self.single.prediction("mp").scenarios is not None:
            yield from self._scenarios()

    @cached_property
    def _future(self) -> Future:
        single = self.single
        scenes, numbers = single.scenes(self.task), single.windows.origin
        return single.model.draw(scenes, self.count, single.seed, numbers)

    def _nearness(self) -> Named:
        single, samples = self.single, self._future.positions
        scored, truth = single.scored(self.task), single.truth[:, None]
        errors = _length(samples - truth) * scored[:, None]
        totals, steps = errors.sum(axis=-1), scored.sum(axis=-1)
        yield "min_ade", single.pooled(np.stack([totals.min(axis=1), steps], -1))
        yield "min_fde", single.mean_of(errors[..., -1:].min(axis=1), scored[..., -1:])
        by_scene = single.pooled(totals.swapaxes(1, 2)).min(axis=-1)
        yield "min_sade", np.stack([by_scene, single.pooled(steps)], -1)
        if self.count == 1:
            return
        shifts = range(1, min(self.count, _MOST_PARTNERS + 1))
        apart = sum(_length(samples - np.roll(samples, s, axis=1)).mean(axis=1) for s in shifts)
        yield "energy", single.mean_of(errors.mean(axis=1) - apart / len(shifts) / 2, scored)

        # The truth counts towards the centre, so that a perfect model covers exactly 90%.
        centre = (samples.sum(axis=1, keepdims=True) + truth) / (self.count + 1)
        nearer = (_length(samples - centre) < _length(truth - centre)).sum(axis=1)
        inside = np.clip(COVERAGE * (self.count + 1) - nearer, 0, 1)
        yield "sample_coverage", single.mean_of(inside, scored)

    def _realism(self, kind: str, paths: np.ndarray) -> Named:
        """Over the later half of the horizon, since any model can carry on for a moment."""
        single, windows = self.single, self.single.windows
        half = max(windows.protocol.horizon // 2, 1)
        scored, is_ball = single.scored(self.task), (windows.role == BALL)[..., None]
        moving = (scored[..., 1:] & scored[..., :-1])[..., -half:]
        speed = _length(np.diff(paths[..., -half - 1 :, :], axis=-2)) * windows.protocol.rate

        late, window = paths[..., -half:, :], np.arange(len(paths))
        ball = late[window, :, is_ball[..., 0].argmax(axis=1), None]
        players = windows.seen[..., -half:] & windows.current[..., None] & ~is_ball
        gap = np.min(_length(late - ball), 2, keepdims=True, where=players[:, None], initial=np.inf)
        for name, values, among in (
            ("at_pace", speed > PACE, moving & is_ball),
            ("at_feet", gap < AT_FEET_METRES, scored[..., -half:] & is_ball),
            ("sprinting", speed > SPRINT, moving & ~is_ball),
            ("speed", speed, moving & ~is_ball),
        ):
            yield f"{name}_{kind}", single.mean_of(values.mean(axis=1), among)

    def _scenarios(self) -> Named:
        own, winners = self.single.scenario_outcomes(self._future.positions)
        chances = calibrated(self.single.model, own)
        counted = self.single.scored("mp").any(axis=(1, 2))
        for name, values in (
            ("scenario_gain", np.log(chances[np.arange(len(own)), winners] * own.shape[1])),
            ("scenario_claimed", chances.max(axis=1)),
            ("scenario_right", chances.argmax(axis=1) == winners),
        ):
            # Each window counts once, and only in the first group, which is everyone.
            rows = np.zeros((len(own), len(GROUPS), 2))
            rows[:, 0, 0], rows[:, 0, 1] = values * counted, counted
            yield name, rows

    def _receivers(self) -> Named:
        """Among the windows in which a new player does get the ball."""
        single, windows, has_ball = self.single, self.single.windows, self._future.has_ball
        assert has_ball is not None
        role, history, window = windows.role, windows.history, np.arange(len(windows.role))
        past = holders_in(single.scenes("mp"), windows.protocol)[:, :history]
        real = holders_in(Scene(windows.truth, windows.seen, role), windows.protocol)[:, history:]
        last = last_holder(past)
        truth = next_receiver(from_origin(last, real))
        drawn = next_receiver(from_origin(last[:, None], holder_of(has_ball)))
        agent = np.arange(role.shape[1])
        votes = (drawn[..., None] == agent).sum(axis=1)
        # A tie is shared, as a guess between the favourites would be.
        favourite = votes == votes.max(axis=1, keepdims=True)
        ours = favourite[window, truth] / favourite.sum(axis=1)

        is_ball, attacks = role == BALL, in_attack(role)
        now, seen = windows.truth[:, :, history - 1], windows.seen[:, :, history - 1]
        mates = (attacks == attacks[window, last, None]) & ~is_ball & (agent != last[:, None])
        metres = _length(now - now[window, is_ball.argmax(axis=1), None])
        nearest = np.where(mates & seen, metres, np.inf).argmin(axis=1) == truth

        asked = (truth != NOBODY) & (last != NOBODY)
        asked = (is_ball & seen & single.scored(self.task).any(axis=-1)) & asked[:, None]
        for suffix, among in (("", asked), ("_held", asked & (past[:, -1:] != NOBODY))):
            for name, right in (("next_receiver", ours), ("nearest_team_mate", nearest)):
                yield name + suffix, single.mean_of(right[:, None, None], among[..., None])
