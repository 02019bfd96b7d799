import json
from dataclasses import replace

import jax
import numpy as np
import pandas as pd
import pytest

import jaxfoot
from jaxfoot.forecast.holders import handovers, next_receiver
from jaxfoot.forecast.scenario_odds import best_trust
from jaxfoot.models import Network


@pytest.fixture(scope="module")
def sampled(bundled, short_match):
    return bundled.forecast(short_match, at=30, samples=20)


def test_the_table_has_every_agent_of_every_sample_and_who_has_the_ball(sampled):
    table = sampled.to_frame()
    assert list(table.columns[-4:]) == ["x", "y", "sample", "has_ball"]
    assert len(table) == 20 * 23 * 25 and sorted(set(table["sample"])) == list(range(1, 21))
    both = table[table.has_ball].merge(table.query("team == 'ball'"), on=["sample", "time"])
    assert not both.duplicated(["sample", "time"]).any() and 100 < len(both) < 450
    assert np.hypot(both.x_x - both.x_y, both.y_x - both.y_y).quantile(0.99) < 1.5
    assert "radius" in sampled.to_frame(samples=False)


def test_a_sample_follows_from_its_seed_number_and_origin_alone(bundled, short_match, sampled):
    more = bundled.forecast(short_match, period=1, every=15, samples=23)
    np.testing.assert_array_equal(
        more.samples[more.origin == sampled.origin[0], :20], sampled.samples
    )
    other = bundled.forecast(short_match, at=30, samples=20, seed=1)
    assert np.abs(other.samples - sampled.samples).mean() > 0.5


def test_no_sample_or_answer_depends_on_what_happened_next(bundled, short_match, sampled):
    later = (np.arange(len(short_match.time)) > sampled.origin[0])[:, None]
    changed = replace(
        short_match,
        ball=short_match.ball + 9 * later.astype(np.float32),
        positions=short_match.positions - 9 * later[..., None].astype(np.float32),
    )
    again = bundled.forecast(changed, at=30, samples=20)
    np.testing.assert_array_equal(again.samples, sampled.samples)
    np.testing.assert_array_equal(again.holder, sampled.holder)


def test_the_answers_are_those_of_the_samples(sampled, short_match):
    passes, receivers = sampled.passes(), sampled.next_receiver()
    first = passes.sort_values("end").groupby("sample")[["receiver_team", "receiver"]].first()
    chances = receivers.set_index(["team", "player"]).probability
    assert chances.to_dict() == (first.value_counts() / 20).to_dict()
    assert receivers.probability.is_monotonic_decreasing and (passes.end > passes.start).all()
    assert (passes.completed == (passes.team == passes.receiver_team)).all()

    (answer,) = sampled.final_third().itertuples()
    way = short_match.attack_direction(np.array(answer.team == "away", int), sampled.origin[:1])
    balls = sampled.to_frame().query("team == 'ball'").assign(x=lambda table: table.x * way[0])
    assert answer.probability == (balls.groupby("sample").x.max() > 17.5).mean()


def test_a_receiver_is_a_new_player_and_a_dribble_is_no_pass():
    holders = np.array(
        [[3, 3, -1, 3, -1, 5, 3], [-1, -1, 4, 4, 4, 4, 4], [2, -1, 2, 2, -1, -1, -1]]
    )
    assert next_receiver(holders).tolist() == [5, 4, -1]
    assert np.transpose(handovers(holders)).tolist() == [[0, 3, 5], [0, 5, 6]]


def test_play_rolls_on_from_the_plain_sample_without_jumps_or_slowing(
    bundled, short_match, sampled
):
    rolled = bundled.forecast(short_match, at=30, samples=20, seconds=20)
    assert rolled.samples.shape == (23, 20, 125, 2)
    assert np.median(np.abs(rolled.samples[:, :, :25] - sampled.samples)) < 1e-3
    speed = np.linalg.norm(np.diff(rolled.samples, axis=2), axis=-1) * 6.25
    assert speed[1:].max() < 13 and speed[1:, :, -25:].mean() > 1.8
    passes = rolled.passes()
    assert 40 < len(passes) < 200 and 0.5 < passes.completed.mean() < 1


def test_one_run_may_change_while_everyone_else_stays_real(bundled, short_match):
    name, (x, y) = f"home:{short_match.players[4].id}", short_match.positions[750, 4] + (5, 5)
    what_if = {"given": ["home", "away", "ball"], "waypoints": {name: [(3.2, x, y)]}}
    result = bundled.forecast(short_match, at=30, samples=20, **what_if)
    assert result.who.tolist() == [5]
    np.testing.assert_allclose(result.samples[0, :, 19], np.tile([x, y], (20, 1)), atol=1e-3)
    with pytest.raises(jaxfoot.JaxfootError, match=r"40 m in 0.32 s needs a speed of 125.0 m/s"):
        bundled.forecast(
            short_match, at=30, waypoints={name: [(0.32, x - 5, y - 5 - 40 * np.sign(y))]}
        )
    with pytest.raises(jaxfoot.JaxfootError, match=r"needs a speed of 18\.8 m/s"):
        bundled.forecast(short_match, at=30, waypoints={name: [(3.2, x, y), (4, x + 15, y)]})


def test_scenarios_are_as_likely_as_samples_say_and_no_surer_than_validation_allows(
    bundled, short_match, sampled
):
    result = replace(bundled, scenario_trust=0.6).forecast(short_match, at=30, scenarios=True)
    metres = np.linalg.norm(result.scenarios[:, :, None] - sampled.samples[:, None], axis=-1)
    votes = np.bincount(metres.sum(axis=(0, 3)).argmin(axis=0), minlength=6)
    np.testing.assert_allclose(result.probabilities[0], 0.6 * votes / 20 + 0.4 / 6)

    sure, winners = np.eye(2)[np.zeros(100, int)], np.arange(100) < 20
    assert best_trust(sure, winners.astype(int)) == 0.6 and best_trust(sure, ~winners * 1) == 0


class Scatter(Network):
    """Draws from the very distribution of the scenes below."""

    spread: float = 1.0

    def __call__(self, scene, train=False):
        now = scene.positions[:, self.history - 1 : self.history]
        return now + self.spread * jax.random.normal(self.make_rng("sample"), (len(now), 4, 2))


@pytest.mark.parametrize(("spread", "coverage"), [(1.0, 0.9), (0.0, 0.0)])
def test_sample_scores_on_plain_arrays_are_those_that_theory_gives(spread, coverage):
    positions = np.zeros((200, 3, 6, 2))
    positions[:, :, 2:] = np.random.default_rng(0).normal(size=(200, 3, 4, 2))
    model = jaxfoot.Model(Scatter(history=2, horizon=4, agents=3, spread=spread), {})
    scores = model.evaluate({"positions": positions}, samples=20)["tasks"]["mp"]["predicted"]
    rayleigh = np.sqrt(np.pi / 2)
    energy = rayleigh * (np.hypot(1, spread) - spread * np.sqrt(2) / 2)
    assert scores["energy"] == pytest.approx(energy, rel=0.03)
    assert scores["sample_coverage"] == pytest.approx(coverage, abs=0.02)
    assert scores["min_fde"] - 0.05 <= scores["min_ade"] <= scores["min_sade"] + 1e-6
    assert (scores["min_sade"] < 0.9 * scores["ade"]) == bool(spread)
    assert "at_feet_real" not in scores


def test_the_commands_sample_and_score(cli, short_match_file, tmp_path):
    files = "-o", tmp_path / "f.csv", "--passes", tmp_path / "p.csv"
    for _ in range(2):  # Each replaces its own kind of file.
        status, out, _ = cli("forecast", short_match_file, "--at", 30, "--samples", 5, *files)
    assert status == 0 and "Next to get the ball" in out and "attacking third" in out
    assert len(pd.read_csv(tmp_path / "f.csv")) == 5 * 23 * 25
    assert pd.read_csv(tmp_path / "p.csv")["sample"].between(1, 5).all()

    jaxfoot.write(jaxfoot.read(short_match_file).between(1, 20, 45), clip := tmp_path / "c.parquet")
    groups = json.loads(cli("evaluate", clip, "--samples", 20, "--json")[1])["tasks"]["mp"]
    players, ball = groups["players"], groups["ball"]
    assert players["min_ade"] < players["energy"] < 0.85 * players["ade"]
    assert ball["at_feet_sampled"] > 0.4 < ball["at_feet_real"] and "at_feet_real" not in players
    assert players["speed_sampled"] == pytest.approx(players["speed_real"], rel=0.25)
    assert "Ball within 1.5 m" in cli("evaluate", clip, "--samples", 20)[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--at", 30, "--samples", 0], "--samples is a whole number from 1"),
        (["--at", 30, "--seconds", "nan"], "--seconds lies between"),
        (["--every", 0.1, "--samples", 10_000], "the limit is"),
        (["--at", 30, "--seconds", 9, "--task", "cmp2"], "given for 4 s only"),
        (["--at", 30, "--samples", 2, "--scenarios"], "Choose one"),
        (["--at", 30, "--passes", "passes.csv"], "Only samples have passes"),
        (["--at", 30, "--samples", 2, "--model", "coast"], "draws nothing at random"),
    ],
)
def test_a_mistake_is_one_message_and_no_output(cli, short_match_file, tmp_path, options, message):
    status, out, err = cli("forecast", short_match_file, "-o", tmp_path / "f.csv", *options)
    assert (status, out, err.count("\n")) == (2, "", 1) and message in err
    assert list(tmp_path.iterdir()) == []
