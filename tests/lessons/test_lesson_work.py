import json
import math
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from torch.distributions import Normal, kl_divergence

from gdvm import paths
from gdvm.errors import InputError
from gdvm.lessons import __main__ as command
from gdvm.lessons import arms, clouds, distortion, figures, library, quantities, reader
from gdvm.lessons.attempts import Attempt, comparable
from gdvm.lessons.lesson import Experiment, Result
from gdvm.training.recipe import Recipe
from gdvm.views.history import History
from gdvm.views.lab_link import LabLink

SAMPLES = Path(__file__).parents[1] / "samples"


def history(losses, train_loss):
    frames = [{"loss": loss, "train_loss": train_loss, "accuracy": 0.8} for loss in losses]
    return History([0, 10, 20], {"CNN": frames, "GDVM": frames[:1]}, {"CNN": {}}, True)


@pytest.mark.parametrize(
    ("losses", "train_loss", "phrase"),
    [
        ([2.3, 0.5, 1.0], 0.01, "fell to 0.5 in epoch\n10, and then rose to **1**"),
        ([2.3, 1.0, 0.9], 0.8, "ended at 0.9, near its lowest"),
        ([2.3, 0.5, 0.5], 0.01, "overfitted little"),
    ],
)
def test_the_explanation_follows_the_students_run(losses, train_loss, phrase):
    result = library.load().find("1").steps[0].all(Result)[0]
    values = quantities.of_history(history(losses, train_loss), {"cnn": 0, "gdvm": 1})
    values |= quantities.of_settings({"n_train": 1000})
    assert phrase in result.explain(values, [values])
    assert "gdvm.loss" not in values  # That arm stopped early.


def test_the_clouds_error_and_kl_are_those_of_their_distributions():
    state = [[-1.0, 0.5, 0.7, 1.4], [-0.2, 0.0, 0.3, 1.0]]
    both = Normal(torch.tensor(state)[:, :2], torch.tensor(state)[:, 2:])
    left_of_boundary = both.cdf(torch.zeros(2, 2))[:, 0]
    values = clouds.measure(clouds.checked(state))
    assert values["clouds.error"] == pytest.approx(
        (1 - left_of_boundary[0] + left_of_boundary[1]) / 2
    )
    assert values["clouds.kl"] == pytest.approx(kl_divergence(both, Normal(0, 1)).sum() / 2)
    for bad in ([[0, 0, 0, 1], [0, 0, 1, 1]], [[math.nan, 0, 1, 1]] * 2, [[0, 0, 1, 1]], None):
        with pytest.raises(InputError):
            clouds.checked(bad)


def test_the_guides_answer_is_the_least_kl_at_five_percent_error():
    def at(sigma):
        return clouds.measure([[-1.645 * sigma, 0, sigma, 1], [1.645 * sigma, 0, sigma, 1]])

    best = min(np.arange(0.1, 1.5, 0.01), key=lambda sigma: at(sigma)["clouds.kl"])
    measured = best, at(best)["clouds.kl"], at(best)["clouds.error"]
    assert measured == pytest.approx((0.52, 0.655, 0.05), abs=1e-3)


def test_a_projection_is_measured_against_the_space_that_it_pictures():
    ring = np.random.default_rng(0).normal(size=(40, 2))
    latent, labels = np.vstack([ring, 3 * ring + 100]), np.repeat([0, 1], 40)
    evened = distortion.measure("tsne", np.vstack([ring, ring + 100]), latent, labels)
    assert (evened["tsne.size_ratio"], evened["tsne.neighbours_kept"]) == pytest.approx((1, 1))
    assert distortion.measure("latent", latent, latent, labels)[
        "latent.size_ratio"
    ] == pytest.approx(3)
    shuffled = np.random.default_rng(1).permutation(latent)
    assert distortion.measure("umap", shuffled, latent, labels)["umap.neighbours_kept"] < 0.25


@pytest.mark.parametrize("kls", [[0.0], [0.0004, 2.1, 879.0], [-3.0, 10.0], [30.0]])
def test_every_run_falls_inside_the_plot(kls):
    trials = [Attempt({"beta": k}, {"gdvm.kl": kl, "gdvm.loss": kl}) for k, kl in enumerate(kls)]
    plot = figures.plot(Experiment("try", {}, ("beta",), (), ("gdvm.kl", "gdvm.loss")), trials)
    dots = [
        (int(c.get("cx")), int(c.get("cy"))) for c in ElementTree.fromstring(plot).iter("circle")
    ]
    assert len(set(dots)) == len(kls)
    assert all(0 < x < 400 and 0 < y < 272 for x, y in dots)


def test_quantities_that_name_no_arm_give_each_arm_a_row_and_a_point():
    listed = arms.parse("cnn:dropout=0.2 as thin, gdvm")
    experiment = Experiment("try", {}, (), ("loss", "sigma"), ("loss", "accuracy"), listed)
    values = {"thin.loss": 0.5, "gdvm.loss": 0.25, "gdvm.sigma": 0.75}
    trials = [Attempt({}, values | {"thin.accuracy": 0.9, "gdvm.accuracy": 0.6})]
    rows = ElementTree.fromstring(figures.table(experiment, trials)).iter("tr")
    assert [list(row.itertext()) for row in rows] == [
        ["network", "held-out loss", "mean σ"],
        ["CNN (dropout 0.2)", "0.5", "–"],
        ["GDVM", "0.25", "0.75"],
    ]
    plot = ElementTree.fromstring(figures.plot(experiment, trials))
    assert len(list(plot.iter("circle"))) == 2
    assert {"CNN (dropout 0.2)", "GDVM"} <= set(plot.itertext())


def test_arms_that_train_alike_both_have_values():
    link, listed = LabLink(), arms.parse("cnn, pull, cnn:dropout=0.2 as thin")
    comparison = arms.comparison(link, link.require({"dropout": 0.2}), listed)
    assert arms.places(listed, comparison) == {"pull": 0, "cnn": 1, "thin": 1}


def test_attempts_under_other_defaults_are_kept_apart():
    settling = {"learning_rate": 0.015, "schedule": "settling"}
    trials = [
        Attempt(settings, {"cnn.loss": loss})
        for settings, loss in [({"seed": 0}, 0.5), (settling, 0.25), (settling | {"seed": 1}, 0.75)]
    ]
    assert [trial.values["cnn.loss"] for trial in comparable(trials, ["seed"])] == [0.25, 0.75]
    now, before = ElementTree.fromstring(
        figures.table(Experiment("try", {}, ("seed",), ("cnn.loss",)), trials)
    )
    assert [cell.text for cell in now.iter("td")] == ["0", "0.25", "1", "0.75"]
    assert [cell.text for cell in before.iter("td")] == ["0", "0.5"]

    # The same run, recorded before attempts held their schedule, is not counted twice.
    assert trials[0].matches(Attempt({"seed": 0, "schedule": "constant"}, {}))


def test_a_recording_shares_no_table_with_runs_of_this_machine():
    experiment = reader.read(SAMPLES / "lesson-1.md").steps[0].experiment
    recorded, first, second = (
        Attempt({"dropout": dropout}, {"dropout": dropout}, is_recording=dropout == 0)
        for dropout in (0, 0.2, 0.5)
    )
    assert comparable([recorded, first, second], ["dropout"]) == [first, second]
    assert comparable([first, recorded], ["dropout"]) == [recorded]
    trained, apart = ElementTree.fromstring(figures.table(experiment, [recorded, first, second]))
    assert [len(table.findall("tr")) - 1 for table in (trained, apart)] == [2, 1]
    assert apart.find("caption").text.startswith("The recording")


def test_a_claim_trains_the_labs_recipe_for_each_arm_that_it_names(capsys, monkeypatch):
    monkeypatch.setenv("GDVM_WORKERS", "1")
    (folder := paths.home() / "lessons").mkdir(parents=True)
    (folder / "mine.md").write_text(
        "---\nformat: 1\ntitle: Mine\n---\n## Step\n::: claim\nSo.\n"
        "arms: cnn:dropout=0.5 as thin, pull\nrun: n_train=20, epochs=1\n"
        "run slow: n_train=20, epochs=1, learning_rate=0.001\n"
        "check: thin.cosine_separation != slow.thin.cosine_separation\n"
        "check: 0 < thin.neighbour_accuracy < 1 and 0 < thin.calibration_error < 1\n:::"
    )
    assert command.main(["mine", "--seeds", "1"]) == 0, capsys.readouterr()
    stored = [json.loads(path.read_text()) for path in paths.home().glob("arms/*/arm.json")]
    lab = LabLink().require({"n_train": 20})
    recipes = [Recipe.from_dict(arm["recipe"]) for arm in stored]
    assert sorted((r.learning_rate, r.schedule, r.dropout) for r in recipes) == [
        (0.001, "constant", 0.5),
        (lab["learning_rate"], lab["schedule"], 0.5),
    ]


def test_the_command_trains_each_claims_arms_once_and_fails_a_false_claim(capsys, monkeypatch):
    monkeypatch.setenv("GDVM_WORKERS", "1")
    run = "run: n_train=20, epochs=2\n"
    claims = ["cnn.loss != cnn.loss.start", "most(cnn.loss) > least(cnn.loss)", "seed == 0"]
    text = "---\nformat: 1\ntitle: Mine\n---\n## Step\n"
    text += "".join(f"::: claim\nSo.\n{run}check: {check}\n:::\n" for check in claims)
    (folder := paths.home() / "lessons").mkdir(parents=True)
    (folder / "mine.md").write_text(text)
    assert command.main(["mine", "--seeds", "2"]) == 1
    printed = capsys.readouterr().out
    assert "FAILS  seed == 0" in printed and "2 of 3 claims hold" in printed
    arms = [json.loads(path.read_text()) for path in paths.home().glob("arms/*/arm.json")]
    assert sorted((a["recipe"]["variant"], a["recipe"]["seed"]) for a in arms) == [
        ("cnn", 0),
        ("cnn", 1),
    ]
    assert command.main(["mine", "--seeds", "1", "--first-seed", "1"]) == 1
    printed = capsys.readouterr().out
    assert "seed: 1\n" in printed and "hold on seeds 1 to 1" in printed
    (folder / "mine.md").write_text(text + ":::")
    assert command.main(["--seeds", "0"]) == 2
    assert "mine.md, line 21" in capsys.readouterr().err
