import shutil
from dataclasses import replace

import chex
import jax
import numpy as np
import pandas as pd
import pytest

import jaxfoot
from jaxfoot.models.functions import initial_variables
from jaxfoot.training.plan import plan
from jaxfoot.training.settings import Settings


def test_training_learns(tiny, short_match):
    untrained = replace(tiny.model, params=initial_variables(tiny.model.network)[0])
    before, after = (
        model.evaluate(short_match)["tasks"]["mp"]["players"]["ade"]
        for model in (untrained, tiny.model)
    )
    assert after < 0.93 * before


def test_training_leaves_a_whole_folder(tiny):
    log = pd.read_csv(tiny.folder / "metrics.csv").set_index("step")
    scores = log.validation_ade.dropna()
    assert scores.index.tolist() == [20, 40, 60, 80, 100, 120]
    assert tiny.model.training["step"] == scores.idxmin()
    assert 0.75 < tiny.model.learnt.frames(jaxfoot.read(tiny.matches[1])).mean() < 0.85
    assert (tiny.folder / "loss.png").stat().st_size > 5000
    kept = {int(path.name) for path in (tiny.folder / "checkpoints").glob("[0-9]*")}
    assert kept == {120, scores.idxmin()}
    chex.assert_trees_all_equal(jaxfoot.load(tiny.folder).params, tiny.model.params)


def test_other_matches_and_another_seed_compile_nothing(tiny, short_match, tmp_path, compilations):
    jaxfoot.train(tiny.matches, tmp_path / "first", config=tiny.config)
    compilations.clear()
    model = jaxfoot.train(
        [short_match, *tiny.matches], tmp_path / "second", config=tiny.config, seed=1
    )
    assert compilations == []
    assert model.training["validation_ade"] != tiny.model.training["validation_ade"]


def test_a_finished_model_is_replaced_only_when_asked(cli, tiny, tmp_path):
    shutil.copytree(tiny.folder, tmp_path / "model")
    command = [
        "train",
        *tiny.matches,
        "--config",
        tiny.config,
        "-o",
        tmp_path / "model",
        "--seed",
        5,
    ]
    status, _, err = cli(*command)
    assert status == 2 and "--overwrite" in err
    assert jaxfoot.load(tmp_path / "model").training["settings"]["seed"] == 0
    assert cli(*command, "--overwrite")[0] == 0
    assert jaxfoot.load(tmp_path / "model").training["settings"]["seed"] == 5


def test_someone_elses_checkpoints_are_left_alone(tiny, tmp_path):
    (tmp_path / "checkpoints" / "7").mkdir(parents=True)
    with pytest.raises(jaxfoot.JaxfootError, match="not jaxfoot's"):
        jaxfoot.train(tiny.matches, tmp_path, config=tiny.config, overwrite=True)
    assert (tmp_path / "checkpoints" / "7").exists()


def test_fine_tuning_starts_from_the_model_and_never_ends_worse(tiny, tmp_path):
    model = jaxfoot.train(tiny.matches, tmp_path, config=tiny.config, init=tiny.folder, seed=3)
    start = pd.read_csv(tmp_path / "metrics.csv").iloc[0]
    assert (start.step, start.validation_ade) == (0, tiny.model.training["validation_ade"])
    assert model.training["validation_ade"] < start.validation_ade
    with pytest.raises(jaxfoot.JaxfootError, match="keeps the model's own network"):
        jaxfoot.train(tiny.matches, tmp_path / "other", init=tiny.folder, arch="paper")


def test_fine_tuning_can_keep_the_last_weights_or_those_halfway_to_them(tiny, tmp_path):
    options = {"config": tiny.config, "init": tiny.folder, "steps": 20}
    last, halfway = (
        jaxfoot.train(tiny.matches, tmp_path / keep, **options, keep=keep)
        for keep in ("last", "halfway")
    )
    ends = [model.params["embed"]["kernel"] for model in (tiny.model, last)]
    chex.assert_trees_all_close(halfway.params["embed"]["kernel"], sum(ends) / 2)
    assert last.training["validation_ade"] != halfway.training["validation_ade"]
    with pytest.raises(jaxfoot.JaxfootError, match="is for fine-tuning"):
        jaxfoot.train(tiny.matches, tmp_path / "new", config=tiny.config, keep="halfway")


def test_fine_tuning_can_add_a_sampler_and_leave_the_rest(tiny, tmp_path):
    options = {"config": tiny.config, "init": tiny.folder, "network": {"sampler_layers": "t"}}
    options["network"] |= {"lesson_chains": 2}
    with pytest.raises(jaxfoot.JaxfootError, match=r"names a part of Fast, not 'ball'"):
        jaxfoot.train(tiny.matches, tmp_path, **options, only="ball")
    jaxfoot.train(tiny.matches, tmp_path, **options, only="sampler", keep="last", steps=60)
    model, losses = jaxfoot.load(tmp_path), pd.read_csv(tmp_path / "metrics.csv").loss.dropna()
    rest = {name: part for name, part in model.params.items() if name != "sampler"}
    chex.assert_trees_all_equal(rest, tiny.model.params)
    assert model.network.has_sampler and model.training["step"] == 60
    assert losses.iloc[-3:].mean() < losses.iloc[0]
    assert abs(model.params["sampler"]["passing"]["head"]["kernel"]).max() > 0.01


def test_a_loss_that_is_not_finite_stops_and_keeps_the_last_good_state(tiny, tmp_path):
    import orbax.checkpoint as ocp

    with pytest.raises(jaxfoot.JaxfootError, match="not finite at step 2"):
        jaxfoot.train(tiny.matches, tmp_path, config=tiny.config, learning_rate=1e6)
    state = ocp.StandardCheckpointer().restore(tmp_path / "checkpoints" / "1" / "state")
    chex.assert_tree_all_finite(state["train"]["params"])
    assert not (tmp_path / "model.json").exists()


def test_a_student_learns_from_its_teachers(tiny, tmp_path, short_match):
    teachers = {"count": 1, "steps": 120, "batch": 4}
    student = jaxfoot.train(
        tiny.matches, tmp_path, config=tiny.config, teachers=teachers, seed=2**31 - 1
    )
    # Its one teacher has seed 0, and so is the tiny model; a run without teachers is further off.
    alone = jaxfoot.train(tiny.matches, tmp_path / "alone", config=tiny.config, seed=2**31 - 1)
    taught, untaught, teacher = (
        model.forecast(short_match, every=5).positions for model in (student, alone, tiny.model)
    )
    assert np.abs(taught - teacher).mean() < 0.8 * np.abs(untaught - teacher).mean()


def test_paper_trains_for_the_task_that_it_is_given(tiny, short_match, tmp_path):
    small = {"width": 8, "heads": 2, "hidden": 8}
    model = jaxfoot.train(
        short_match, tmp_path, arch="paper", task="cmp4", steps=2, batch=1, network=small
    )
    assert all(np.isfinite(weight).all() for weight in jax.tree.leaves(model.params))
    assert set(jaxfoot.load(tmp_path).forecast(short_match, at=30, task="cmp4").who) == {0}
    with pytest.raises(jaxfoot.JaxfootError, match="trained for cmp4, not mp"):
        model.forecast(short_match, at=30)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stesp = 5", "unknown field `stesp`"),
        ("[augment]\nmiror = 1", "unknown field `miror`"),
        ("[network]\ndepth = 1", "unknown field `depth`"),
        ("steps = 0", ">= 1"),
        ("steps = 'many'", "Expected `int`"),
        ("steps = ", "Cannot use"),
        ("batch = 5\naccumulate = 2", "multiple of 2"),
        ("arch = 'lstm'\ntask = 'cmp1'", "cannot use given futures"),
        ("shares = 4", "a match for each"),
    ],
)
def test_bad_settings_get_a_message_and_no_folder(cli, tiny, tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    status, _, err = cli(
        "train", *tiny.matches, "--config", tmp_path / "bad.toml", "-o", tmp_path / "m"
    )
    assert status == 2 and message in err and not (tmp_path / "m").exists()


def test_every_shipped_recipe_is_valid(request, bundled):
    recipes = list((request.config.rootpath / "configs").glob("*.toml"))
    assert recipes
    for recipe in recipes:
        init = bundled if "`--init`" in recipe.read_text() else None
        start, settings = plan(None, recipe, {}, init, [])
        assert settings.horizon == start.protocol.horizon


def test_settings_keep_the_fine_tuning_defaults_for_whatever_they_leave_out(bundled):
    def chosen(config=None, **keywords):
        return plan(None, config, keywords, bundled, [])[1]

    assert chosen(Settings(batch=8)) == chosen(batch=8)
    assert (chosen(batch=8).steps, chosen(batch=8).learning_rate) == (1000, 5e-4)
    assert chosen(Settings(steps=6000)).steps == 6000


@pytest.mark.parametrize("name", ["metrics.csv", "loss.png"])
def test_a_users_own_file_in_the_folder_is_kept(tiny, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(jaxfoot.JaxfootError, match=f"{name}.*`overwrite=True`"):
        jaxfoot.train(tiny.matches, tmp_path, config=tiny.config)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_of_two_trainings_into_one_folder_the_second_is_refused(tiny, tmp_path):
    refusals = []

    def second(progress):
        if progress.step == 1:
            with pytest.raises(jaxfoot.JaxfootError, match="Another jaxfoot command") as refusal:
                jaxfoot.train(tiny.matches, tmp_path, config=tiny.config, overwrite=True)
            refusals.append(refusal)

    model = jaxfoot.train(tiny.matches, tmp_path, config=tiny.config, callback=second)
    chex.assert_trees_all_equal(model.params, tiny.model.params)
    assert refusals


def test_a_bucket_is_refused_and_makes_no_folder(cli, tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, _, message = cli("train", *tiny.matches, "-o", "gs://bucket/model")
    assert status == 2 and "gs://bucket" in message and not list(tmp_path.iterdir())
