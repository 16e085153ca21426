"""The command, the verdict and the estimator give the user's own data the same network."""

import json

import numpy as np
import pytest
from sklearn.datasets import load_digits

from gdvm import GDVMClassifier, load_model
from gdvm.cli import main
from gdvm.data import catalogue
from gdvm.studies.verdict import splits


def trained(capfd, *arguments):
    assert main(["train", *map(str, arguments), "--variant", "gdvm", "--json"]) == 0
    return json.loads(capfd.readouterr().out)[0]


def write(path, x, labels):
    heading = ",".join([*(f"input{chr(65 + k)}" for k in range(x.shape[1])), "labels"])
    rows = (
        ",".join([*(f"{v:.3f}" for v in row), label]) for row, label in zip(x, labels, strict=True)
    )
    path.write_text("\n".join([heading, *rows]), "utf-8")
    return path


def test_own_data_trains_the_verdicts_network_unless_the_teaching_recipe_is_named(tmp_path, capfd):
    x, y = load_digits(return_X_y=True)
    x, y = x[:500, 18:44], y[:500]
    path = write(tmp_path / "mine.csv", x, [f"digit {k}" for k in y])
    usable = trained(capfd, path)
    recipe = usable["recipe"]
    assert (recipe["network"], recipe["latent_dim"]) == ("wide", 16) and usable["accuracy"] > 0.85
    study = splits.design(recipe["data"])
    for name in ("network", "latent_dim", "dropout", "schedule"):
        assert study.settings[name] == recipe[name]
    estimator = GDVMClassifier(epochs=1).fit(x, y)
    assert (estimator.beta_, estimator.transform(x).shape[1]) == (recipe["beta"], 16)
    live = trained(capfd, path, "--recipe", "live", "--epochs", 1)["recipe"]
    assert (live["network"], live["latent_dim"]) == ("mlp", 2)


def test_only_the_sets_that_ship_with_the_package_count_as_bundled():
    names = ["moons", "fashion-dyed", "mnist-small+dinov2-small", "mnist", "own-0123456789ab"]
    assert [catalogue.is_bundled(name) for name in names] == [True, True, True, False, False]


@pytest.mark.parametrize("always_labelled", [True, False])
def test_an_input_gets_no_label_only_if_some_example_had_none(tmp_path, capfd, always_labelled):
    x = np.random.default_rng(0).normal(size=(200, 4))
    flags = x > 0.8
    if always_labelled:
        flags[np.arange(len(x)), x.argmax(axis=1)] = True
    path = tmp_path / "mine.csv"
    np.savetxt(path, np.hstack([x, flags]), "%g", ",", header="p,q,r,s,a,b,c,d", comments="")
    labels = [part for name in "abcd" for part in ("--label", name)]
    answers = load_model(trained(capfd, path, *labels)["run_id"]).predict(x)
    assert (answers.scores.max(axis=1) < 0.5).any()
    assert all(answers.labels) == always_labelled
