"""A whole store that a release wrote keeps opening. store-1.json has what that release read."""

import json
import shutil

import numpy as np
import pytest
from safetensors.torch import load_file

from gdvm import Trainer
from gdvm.data import catalogue, own
from gdvm.runs import live_projections, prepared
from gdvm.runs.shelf import Shelf
from gdvm.studies.grid import results
from gdvm.studies.verdict import verdict_runner
from tests.harness.samples import SAMPLES, sample

EXPECTED = sample("store-1.json")


@pytest.fixture(autouse=True)
def _stored(store):
    shutil.copytree(SAMPLES / "store-1", store.root)


def test_a_prepared_run_opens_with_its_frames_scores_and_live_tsne(store):
    run = Shelf(store).find("Prepared")
    assert run.id == EXPECTED["prepared"]["run"]
    assert prepared.arm_ids(store) == {arm["id"] for arm in EXPECTED["prepared"]["arms"]}
    for arm, expected in zip(run.arms, EXPECTED["prepared"]["arms"], strict=True):
        assert store.outcome(arm)["test"] == expected["test"]
        for step, metrics in zip(arm.steps, expected["metrics"], strict=True):
            assert store.frame(arm, step).metrics.items() >= metrics.items()
        first_points = [xy[0] for xy in live_projections.read(store, arm, "tsne")]
        np.testing.assert_array_equal(first_points, expected["tsne"])


def test_a_pull_arms_settings_and_weights_give_its_scores_again(store):
    arm = Shelf(store).find("Prepared").arms[1]
    recipe = arm.recipe
    assert (recipe.variant, recipe.schedule, recipe.label_smoothing) == ("pull", "settling", 0.1)
    trainer = Trainer(recipe, arm.device)
    trainer.model.load_state_dict(load_file(store.weights_path(arm)))
    expected, scores = EXPECTED["prepared"]["arms"][1]["test"], trainer.test()
    assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=2e-3)


def test_a_students_folded_run_keeps_its_scores_after_its_frames_were_evicted(store):
    shelf = Shelf(store, "student-1")
    (reference,) = shelf.references()
    assert (reference.run, reference.folded) == (EXPECTED["evicted"]["run"], True)
    (arm,) = shelf.find(reference.run).arms
    assert store.frame_count(arm) == 0
    assert store.evicted(arm)["test"] == EXPECTED["evicted"]["test"]


def test_own_data_opens_with_its_verdict_and_the_verdicts_splits(store):
    name, expected = EXPECTED["data"], EXPECTED["verdict"]
    data = catalogue.load(own.split(name, 1))
    assert data.classes == ("high", "low")
    assert sum(len(part.y) for part in (data.pool, data.validation, data.test)) == 150
    summary = verdict_runner.stored(name, Shelf(store)).summary()
    assert {key: summary[key] for key in expected} == expected
    (path,) = store.root.glob(f"verdicts/host/{name}/splits/*.json")
    assert len(results.Results.read(path).trials) == len(json.loads(path.read_bytes())["trials"])


def test_a_study_opens_with_every_seeds_scores(store):
    ((name, study),) = results.stored(store).items()
    written = json.loads((store.root / "studies" / f"{name}.json").read_bytes())
    assert (study.study.title, study.complete) == ("Two betas", True)
    assert study.fingerprint == written["fingerprint"] != ""
    assert [trial.test for trial in study.trials] == [t["test"] for t in written["trials"]]
