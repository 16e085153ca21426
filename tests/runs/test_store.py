import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from gdvm import InputError, Recipe, Trainer
from gdvm.data import catalogue
from gdvm.runs.shelf import Shelf
from gdvm.runs.store import Store
from gdvm.runs.training_job import ArmTraining
from gdvm.training.comparison import Comparison
from gdvm.training.devices import Device

SAMPLES = Path(__file__).parents[1] / "samples"
QUICK = Recipe(data="moons", n_train=200, epochs=4)


def train(store, arm):
    job = ArmTraining(store, arm)
    while not job.advance(1):
        pass
    return arm


def assert_frames_are_the_trainers(store, arm):
    for expected in Trainer(arm.recipe, arm.device).frames():
        stored = store.frame(arm, expected.step)
        assert stored.metrics == expected.metrics
        for part in ("mu", "sigma", "weight", "bias"):
            np.testing.assert_array_equal(getattr(stored, part), getattr(expected, part))


def test_beta_names_only_the_gdvm_arm(store, cpu):
    def names(device=cpu, **changes):
        run = store.add_run(
            Comparison.of(replace(QUICK, **changes), ["gdvm", "cnn", "gsnn"]), device
        )
        return np.array([arm.id for arm in run.arms])

    assert (names() == names(beta=5)).tolist() == [True, True, False]
    assert (names(beta=1) == names(beta=1.0, network="mlp")).all()
    assert (names() != names(seed=1)).all()
    images = {"data": "mnist-small"}
    assert (names(**images) != names(Device("cpu", "bfloat16"), **images)).all()


def test_saved_weights_give_the_last_frame(store, cpu):
    recipe = Recipe(n_train=100, epochs=1)
    arm = train(store, store.add_run(Comparison.of(recipe, ["gdvm"]), cpu).arms[0])
    trainer = Trainer(recipe, cpu)
    trainer.model.load_state_dict(load_file(store.weights_path(arm)))
    np.testing.assert_array_equal(trainer.frame().mu, store.frame(arm, 1).mu)


@pytest.mark.parametrize("checkpoints", [True, False])
def test_a_steered_arm_equals_its_recipe_trained_afresh(store, cpu, checkpoints):
    before = store.add_run(Comparison.of(QUICK, ["gdvm"]), cpu)
    train(store, before.arms[0])
    if not checkpoints:
        shutil.rmtree(store.root / "cache")
    recipe = replace(QUICK, epochs=7, beta_events=[(8, 9.0)])
    (arm,) = store.add_run(Comparison.of(recipe, ["gdvm"]), cpu, after=before).arms
    job = ArmTraining(store, arm)
    assert store.frame_count(arm) == len(before.steps)
    assert job.trainer.steps_done == (8 if checkpoints else 0)
    assert_frames_are_the_trainers(store, train(store, arm))


def test_another_beta_takes_over_only_the_untrained_frame(store, cpu):
    before = store.add_run(Comparison.of(QUICK, ["gdvm"]), cpu)
    train(store, before.arms[0])
    (arm,) = store.add_run(Comparison.of(replace(QUICK, beta=7), ["gdvm"]), cpu, after=before).arms
    assert_frames_are_the_trainers(store, train(store, arm))


def test_a_damaged_frame_is_reported_and_rebuilt(store, cpu):
    arm = train(store, store.add_run(Comparison.of(QUICK, ["gdvm"]), cpu).arms[0])
    path = store.root / "arms" / arm.id / "frames" / "00000002.safetensors"
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match="damaged"):
        store.frame(arm, 2)
    assert store.outcome(arm) is None
    assert_frames_are_the_trainers(store, train(store, arm))


@pytest.mark.parametrize("content", ["", "[]", '{"format": 1}', '{"format": 1, "arms": []}', "\0"])
@pytest.mark.parametrize("pattern", ["runs/*.json", "arms/*/arm.json"])
def test_a_damaged_record_is_reported_and_rebuilt(store, cpu, pattern, content):
    run = store.add_run(Comparison.of(QUICK, ["cnn"]), cpu)
    Shelf(store).add(run)
    next(store.root.glob(pattern)).write_text(content)
    with pytest.raises(InputError, match="damaged"):
        store.run(run.id)
    assert Shelf(store).entries() == []
    store.add_run(Comparison.of(QUICK, ["cnn"]), cpu)
    assert store.run(run.id) == run


@pytest.mark.parametrize("edited", ["", '"data": "blobs", ', '"data": null, '])
def test_an_edited_recipe_is_not_taken_for_the_one_that_was_trained(store, cpu, edited):
    run = store.add_run(Comparison.of(QUICK, ["cnn"]), cpu)
    path = next(store.root.glob("arms/*/arm.json"))
    path.write_text(path.read_text().replace('"data": "moons", ', edited))
    with pytest.raises(InputError, match="damaged"):
        store.run(run.id)


@pytest.mark.parametrize("pattern", ["runs/*.json", "arms/*/arm.json"])
def test_a_newer_format_is_refused_and_left_alone(store, cpu, pattern):
    store.add_run(Comparison.of(QUICK, ["cnn"]), cpu)
    path = next(store.root.glob(pattern))
    path.write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="newer"):
        store.add_run(Comparison.of(QUICK, ["cnn"]), cpu)
    assert json.loads(path.read_text()) == {"format": 99}


@pytest.mark.parametrize("name", ["../runs/x", "", "0123456789abcdef\n"])
def test_only_an_id_can_name_a_run(store, name):
    with pytest.raises(InputError, match="not a run's id"):
        store.run(name)


def test_a_run_stored_in_format_1_opens_whole(tmp_path):
    store = Store(Path(shutil.copytree(SAMPLES / "format-1", tmp_path / "copy")))
    (run,) = (entry.run for entry in Shelf(store).entries())
    assert [arm.recipe.variant for arm in run.arms] == ["cnn", "gdvm"]
    assert (run.steps, run.recipe.beta_events) == ((0, 1, 2), ((1, 2.0),))
    data = catalogue.load("moons")
    for arm in run.arms:
        assert [store.frame(arm, step).epoch for step in arm.steps] == [0, 0.5, 1]
        trainer = Trainer(arm.recipe, arm.device)
        trainer.model.load_state_dict(load_file(store.weights_path(arm)))
        mu = trainer.model.encode(torch.tensor(data.validation.x))[0].detach()
        np.testing.assert_allclose(mu, store.frame(arm, 2).mu, atol=1e-4)
        stored, now = store.outcome(arm)["test"], trainer.test()
        assert {name: now[name] for name in stored} == pytest.approx(stored, abs=2e-3)
