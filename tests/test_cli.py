import json
import socket
import subprocess
import sys
from dataclasses import replace

import pytest

import gdvm
from gdvm.cli import main
from gdvm.runs.scheduler import Scheduler
from gdvm.runs.shelf import Shelf
from gdvm.training import presets
from gdvm.training.devices import Device, Devices


def test_train_writes_only_json_and_stores_the_run(capfd, store, monkeypatch):
    monkeypatch.setattr(Scheduler, "devices", lambda _: Devices([Device("cpu", "bfloat16")]))
    arguments = "train blobs --beta 0.5 --latent-dim 3 --n-train 400 --epochs 9 --seed 2 --json"
    assert main(arguments.split()) == 0
    cnn, variational = json.loads(capfd.readouterr().out)
    assert (cnn["variant"], cnn["kl"], variational["variant"]) == ("cnn", None, "gdvm")
    assert cnn["precision"] == "float32"  # Vectors are never trained in bfloat16.
    assert 0.75 < variational["accuracy"] < 0.9
    assert min(variational["kl"], variational["silhouette"]) > 0
    recipe = gdvm.Recipe(data="blobs", beta=0.5, latent_dim=3, n_train=400, epochs=9, seed=2)
    recipe = replace(recipe, **presets.TUNED.get("blobs", {}))
    assert store.run(cnn["run_id"]).recipe == recipe.resolved()


def test_each_arm_has_its_own_settings_a_name_and_every_measure(capfd, store):
    arms = "--arm cnn --arm cnn:label_smoothing=0.1 --arm gdvm:beta=1:latent_dim=8"
    arguments = f"train blobs --epochs 3 --json {arms}".split()
    assert main(arguments) == 0
    rows = json.loads(capfd.readouterr().out)
    assert [row["name"] for row in rows] == ["CNN", "CNN (label smoothing 0.1)", "GDVM (8-D)"]
    assert [row["recipe"]["beta"] for row in rows] == [0, 0, 1]
    assert all(row["knn_accuracy"] > 0.5 > row["calibration_error"] > 0 for row in rows)
    # As a version without these measures left it.
    store.finish(store.run(rows[0]["run_id"]).arms[0], {"test": {"accuracy": 0.5}})
    assert main(arguments) == 0
    assert json.loads(capfd.readouterr().out) == rows


@pytest.mark.parametrize(("flags", "betas"), [("", [1.2, 0.6]), ("--beta 0.3", [0.3, 0.3])])
def test_beta_follows_each_arms_dimension_unless_it_is_named(capfd, store, flags, betas):
    arguments = "train mnist-small --n-train 20 --epochs 1 --latent-dim 4 --json"
    assert main(f"{arguments} --arm gdvm:latent_dim=8 --arm gdvm {flags}".split()) == 0
    assert [row["recipe"]["beta"] for row in json.loads(capfd.readouterr().out)] == betas


def test_the_papers_recipe_trains_and_options_override_it(capfd, store):
    arguments = (
        "train mnist-small --recipe paper --variant gdvm --n-train 20 --epochs 1 --dropout 0"
    )
    assert main(arguments.split()) == 0
    assert "test accuracy" in capfd.readouterr().out
    recipe = Shelf(store).entries()[0].run.recipe
    assert (recipe.network, recipe.latent_dim, recipe.dropout) == ("paper-mnist", 64, 0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train digits", "Choose one of mnist-small"),
        ("train moons --beta -1", "beta must be"),
        ("train moons --beta 0,3", "--beta"),
        ("train moons --variant cnn,gan", "'gan'"),
        ("train moons --n-train 5000", "to 3000"),
        ("train moons --recipe paper", "needs images"),
        ("train moons --arm cnn:epochs=3", "All arms share epochs"),
        ("train moons --arm cnn --variant cnn", "not allowed with"),
        ("train", "DATA"),
        ("", "{app,train"),
        ("app --port 70000", "--port"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(capfd, arguments, cause):
    assert main(arguments.split()) == 2
    out, err = capfd.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err


def test_a_busy_port_is_explained(capfd):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["app", "--port", str(taken.getsockname()[1])]) == 2
    assert "in use" in capfd.readouterr().err


def test_divergence_exits_with_1_and_valid_json(capfd):
    assert main(["train", "moons", "--learning-rate", "500", "--variant", "cnn", "--json"]) == 1
    (row,) = json.loads(capfd.readouterr().out)
    assert row["accuracy"] is None
    assert "diverged" in row["error"]


def test_an_unusable_home_is_explained(capfd, store):
    store.root.write_text("a file")
    assert main(["train", "moons", "--variant", "cnn"]) == 1
    assert "set GDVM_HOME" in capfd.readouterr().err


def test_training_that_cannot_be_stored_prints_no_table_and_no_link(capfd, store, monkeypatch):
    train = Scheduler.train

    def blocked(scheduler, arms, report):
        (store.root / "arms" / arms[0].id / "frames").write_text("in the way")
        return train(scheduler, arms, report)

    monkeypatch.setattr(Scheduler, "train", blocked)
    assert main(["train", "moons", "--variant", "cnn"]) == 1
    out, err = capfd.readouterr()
    assert out == "" and "Cannot write to" in err


def test_the_command_starts_without_torch_or_streamlit():
    script = "import sys, gdvm.cli; print({'torch', 'streamlit'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_output_does_not_depend_on_the_consoles_encoding(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "β" in subprocess.check_output([sys.executable, "-m", "gdvm", "study"]).decode()


def test_every_public_name_can_be_imported():
    assert [getattr(gdvm, name).__name__ for name in gdvm.__all__] == gdvm.__all__
