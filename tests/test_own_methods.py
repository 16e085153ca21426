"""A user's method through the command, real workers and the notebook's view."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from gdvm import InputError, Recipe, load_methods, load_model, notebook
from gdvm.spec import own_methods
from gdvm.studies.grid import library, results, study_files
from gdvm.studies.grid.plan import Plan
from gdvm.studies.report import tables
from tests.harness import methods
from tests.harness.command import gdvm

STUDY = """
data = "blobs"
arms = ["CentreLoss", "Broken:early=true", "Broken", "vae", "cnn:dropout=0.2", "cnn"]
seeds = 2
settings = { n_train = 60, epochs = 2 }
search = { weight = [0, 1000], beta = [0.1, 1] }
"""


@pytest.fixture(autouse=True)
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(own_methods, "LOADED", {})
    monkeypatch.setenv("GDVM_WORKERS", "1")
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "mine.py").write_text(methods.ALL)
    return path


def test_the_command_trains_it_beside_a_broken_one_and_its_run_works_without_the_file(file):
    arms = "--arm cnn --arm Broken --arm CentreLoss:weight=0.3"
    status, output, errors = gdvm(f"train moons --epochs 2 --method mine.py {arms} --json")
    cnn, broken, ours = json.loads(output)
    assert (status, cnn["error"], ours["name"]) == (1, None, "CentreLoss (weight 0.3)")
    assert "mine.py, line" in broken["error"] and "no_such_thing()" in errors

    own_methods.LOADED.clear()
    file.rename("moved.py")
    assert gdvm(f"export {ours['run_id']} --out exported")[0] == 0
    answers = load_model("exported").predict(np.zeros((3, 2)))
    assert answers.scores.shape == (3, 2)
    [script] = file.parent.glob("exported/*.py")
    repeated = subprocess.check_output([sys.executable, script, "moved.py"], text=True)
    assert f"'accuracy': {ours['accuracy']}" in repeated.splitlines()[-1]


def test_a_study_takes_arms_searches_arguments_and_opens_without_the_file(file, store):
    (file.parent / "mine.toml").write_text(STUDY)
    assert "--method FILE" in gdvm("study mine.toml")[2]
    assert gdvm("study mine.toml --method mine.py")[0] == 1

    own_methods.LOADED.clear()
    results._as_last_written.cache_clear()
    [stored] = results.stored(store).values()
    table = tables.of_study(stored)
    rows = {row["variant"]: row for row in table.rows}
    assert [*rows][:4] == ["CNN (dropout 0.2)", "CNN", "VAE + linear probe", "CentreLoss"]
    assert rows["CentreLoss"]["chosen"] == "CentreLoss.weight 0"
    assert rows["CentreLoss"]["test, %"] == rows["CNN"]["test, %"]
    assert "[" in rows["VAE + linear probe"]["gain over CNN [95%]"]
    assert rows["VAE + linear probe"]["chosen"] == ""  # GDVM's β is not the VAE's.
    assert sum("mine.py, line" in note for note in table.notes) == 2
    assert library.parse(study_files.text_of(store, stored.study).encode()) == stored.study
    with pytest.raises(InputError, match="is not loaded"):
        Plan(stored.study)


def test_stored_results_of_a_method_whose_code_is_gone_still_open():
    stored = results.Results.read(Path(__file__).parent / "samples" / "own-method-1.json")
    rows = tables.of_study(stored).rows
    assert [row["variant"] for row in rows] == ["GDVM", "ClassPrior", "CentreLoss (weight 0.3)"]
    assert rows[2]["gain over GDVM [95%]"] == "+0.05 [−0.59, +0.69]"
    recipes = [Recipe.from_dict(trial.recipe) for trial in stored.trials]
    kinds = {(recipe.kind.name, recipe.kind.noise, recipe.arguments) for recipe in recipes}
    assert kinds >= {("ClassPrior", True, ()), ("CentreLoss", False, (("weight", 0.3),))}


def test_an_arms_own_setting_wins_over_the_studys_and_an_argument_can_be_varied():
    text = """
    data = "moons"
    variants = ["vae", "gdvm:beta=2:dropout=0.5", "gdvm:latent_dim=8:weight=shared"]
    seeds = 1
    vary.vae.beta = [4]
    search = { beta = [0.1, 1], dropout = [0, 0.1] }
    """
    study = library.parse(text.encode())
    empty = results.Results(study, "multiclass", [], ("cpu", "float32"), "")
    tried = {arm: set() for arm in study.variants}
    for trial, _ in Plan(study).open_trials(empty):
        tried[trial.cell["variant"]].add(
            tuple(map(trial.setting, ("beta", "dropout", "arguments")))
        )
    assert list(tried.values()) == [
        {(0, dropout, (("beta", 4),)) for dropout in (0, 0.1)},
        {(2, 0.5, ())},
        {(beta, dropout, ()) for beta in (0.4, 4) for dropout in (0, 0.1)},
    ]


def test_a_notebooks_study_prints_the_whole_error_of_a_broken_method(file, capsys):
    load_methods(file)
    notebook.study("blobs", arms=["cnn", "Broken"], seeds=2, n_train=60, epochs=2)
    assert "no_such_thing()" in capsys.readouterr().err


def test_a_class_from_a_cell_trains_live_in_workers_that_were_started_before_it(
    scheduler, monkeypatch, until
):
    monkeypatch.setattr(notebook, "_scheduler", lambda _: scheduler)
    scheduler.devices()
    exec(methods.HEAD + methods.CLASS_PRIOR, cell := {"__name__": "__main__"})
    view = notebook.live("moons", arms=["gdvm", cell["ClassPrior"]], n_train=100, epochs=2)

    def has_ended():
        view._handle_custom_msg({"viewing": True}, [])
        return all(scheduler.status(arm).ended for arm in view._run.arms)

    until(has_ended)
    view.close()
    ours = view._run.arms[-1]
    assert (ours.name, scheduler.status(ours).state) == ("ClassPrior", "done")
