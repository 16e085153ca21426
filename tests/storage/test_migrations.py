"""What earlier releases stored means today what it meant then."""

import pytest

from gdvm.lessons import quantities, reader
from gdvm.lessons.attempts import Attempt, comparable
from gdvm.lessons.lesson import Claim, LinkButton
from gdvm.storage import migrations
from gdvm.views.lab_link import LabLink
from tests.harness.samples import SAMPLES

LINK = LabLink()


def step_of(tmp_path, version, settings):
    """A step that names these settings in an experiment, a claim and a link."""
    text = f"""---
format: {version}
title: Mine
---
## Step
::: try
settings: {settings}
controls: latent_dim
arms: gdvm:latent_dim=8 as wide, gdvm
:::
::: claim
So.
run: {settings}
check: gdvm.kl > 0
:::
::: link lab {settings}
Open it
:::
"""
    (path := tmp_path / "mine.md").write_text(text, encoding="utf-8")
    return reader.read(path).steps[0]


@pytest.mark.parametrize(
    ("settings", "in_format_1", "in_format_2"),
    [
        ("latent_dim=64", (0.3, "settling"), (9.6, "settling")),
        ("data=fashion-shelves", (0.3, "settling"), (0.03, "settling")),
        ("learning_rate=0.01", (0.3, "constant"), (0.3, "settling")),
        ("learning_rate=0.01, schedule=one-cycle, beta=2", (2, "one-cycle"), (2, "one-cycle")),
    ],
)
def test_a_lessons_format_says_what_a_missing_setting_means(
    tmp_path, settings, in_format_1, in_format_2
):
    for version, expected in {1: in_format_1, 2: in_format_2}.items():
        step = step_of(tmp_path, version, settings)
        (claim,), (button,) = step.all(Claim), step.all(LinkButton)
        for given in (step.experiment.settings, claim.runs[""], button.query):
            values = quantities.complete(LINK, given)
            assert (values["beta"], values["schedule"]) == expected


@pytest.mark.parametrize(("version", "betas"), [(1, [0.3, 0.3]), (2, [1.2, 9.6])])
def test_in_format_1_no_dimension_moves_beta(tmp_path, version, betas):
    start = LINK.require(step_of(tmp_path, version, "epochs=1").experiment.settings)
    assert [r.beta for r in LINK.comparison(LINK.edit(start, "latent_dim", 64))] == betas


def test_format_1_had_another_beta_on_the_small_cifar_set_and_under_other_recipes():
    assert migrations.lesson_settings({"data": "cifar10-jpeg-small"})["beta"] == 0.1
    papers = {"recipe": "paper", "learning_rate": "0.1"}
    assert migrations.lesson_settings(papers) == papers


def test_the_sample_lesson_of_format_2_opens():
    experiment = reader.read(SAMPLES / "lesson-2.md").steps[0].experiment
    assert [r.beta for r in LINK.comparison(LINK.require(experiment.settings))] == [0.24, 0.3, 2.4]


def test_attempts_are_comparable_if_the_dimension_slider_carried_beta_or_left_it():
    tried = [(2, 0.3), (2, 1.0), (8, 9.6), (64, 9.6)]
    attempts = [Attempt({"latent_dim": d, "beta": beta}, {}) for d, beta in tried]
    assert comparable(attempts, ["latent_dim"]) == [attempts[0], *attempts[2:]]


def test_a_column_without_its_training_range_gets_three_standard_deviations():
    old, new = {"mean": 10, "scale": 2}, {"mean": 10, "scale": 2, "low": 9, "high": 11}
    columns = migrations.preprocessing({"columns": [old, new, {"categories": []}]}, 1)["columns"]
    assert columns == [old | {"low": 4, "high": 16}, new, {"categories": []}]


def test_a_run_and_a_shelf_entry_of_the_first_release_get_the_entries_they_lack():
    assert migrations.run({"arms": []}, 1) == {"arms": [], "shelves": False}
    assert migrations.shelf_reference({"name": "A"}, 1) == {"name": "A", "folded": False}
    assert migrations.shelf_reference({"name": "", "folded": True}, 1)["folded"]
