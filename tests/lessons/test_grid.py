import argparse

import pytest

from gdvm.cli import grid_flags
from gdvm.errors import InputError
from gdvm.lessons import library, quantities
from gdvm.lessons.grid import Grid
from gdvm.lessons.lesson import Experiment
from gdvm.publish.arm_files import ANY_DEVICE
from gdvm.runs import disk_cap
from gdvm.runs.arm import Run
from gdvm.spec.recipe import SETTINGS
from gdvm.views.lab_link import LabLink

LESSONS = library.load(library.SHIPPED).lessons


def chosen(*flags):
    parser = argparse.ArgumentParser()
    grid_flags.configure(parser)
    return grid_flags.chosen(parser.parse_args(flags))


@pytest.fixture(scope="module")
def grid():
    return Grid(lessons=list(LESSONS.values()))


def test_the_default_grid_has_every_weight_at_four_dimensions_and_opens_as_the_lab_does(grid):
    had = {(one.values["latent_dim"], one.values["beta"]) for one in grid.lab}
    assert had == {(d, beta * (d / 2)) for d in (1, 2, 8, 64) for beta in SETTINGS["beta"].stops}
    assert grid.lab[0].values == LabLink().require({})


def test_it_has_the_comparison_that_the_labs_sliders_lead_to(grid):
    link = LabLink()
    values = link.edit(link.edit(link.require({}), "latent_dim", 64), "n_train", 100)
    assert values["learning_rate"] != link.require({})["learning_rate"]
    assert link.comparison(values).resolved() in grid.comparisons()


def test_a_step_offers_other_values_and_begins_at_its_own_settings(grid):
    settings = {"learning_rate": 0.01, "schedule": "constant"}
    experiment = Experiment("try", settings, controls=("learning_rate",))
    assert [one.values["learning_rate"] for one in grid.step(experiment)] == [0.01, 0.003, 0.005]
    assert {one.values["seed"] for one in grid.step(experiment, seed=7)} == {7}


@pytest.mark.parametrize("name", [name for name in quantities.LAB if name != "data"])
def test_every_control_that_a_lesson_can_have_gets_somewhere_to_go(grid, name):
    assert len(grid.step(Experiment("try", controls=(name,)))) > 1


def test_a_pair_of_networks_can_be_tried_on_five_seeds(grid):
    experiment = Experiment("try", controls=("seed",))
    assert [one.values["seed"] for one in grid.step(experiment)] == [0, 1, 2, 3, 4]


def test_the_default_grid_can_be_prepared_within_the_default_cap(grid):
    arms = {
        arm for comparison in grid.comparisons() for arm in Run.plan(comparison, ANY_DEVICE).arms
    }
    assert sum(map(disk_cap.expected_bytes, arms)) <= disk_cap.DEFAULT_MB * disk_cap.MB


def test_the_quick_grid_has_the_betas_that_its_lessons_ask_for():
    grid = chosen("--quick")
    _, trade, _, collapse = LESSONS["4-beta"].steps
    for step, asked in ((trade, {0.03, 0.3, 1}), (collapse, {1, 2})):
        assert asked <= {one.values["beta"] for one in grid.step(step.experiment)}


def test_flags_replace_parts_of_the_quick_grid():
    grid = chosen("--quick", "--betas", "1, 2", "--rivals", "weight-decay", "--lessons", "4,4-beta")
    betas = {(one.values["latent_dim"], one.values["beta"]) for one in grid.lab}
    assert betas == {(2, 0.3), (2, 1), (2, 2), (64, 9.6), (64, 32), (64, 64)}
    assert {one.values["arms"] for one in grid.lab} == {
        "cnn,gdvm",
        "cnn,cnn:weight_decay=0.001,gdvm",
    }
    assert [lesson.name for lesson in grid.lessons] == ["4-beta"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--betas", "0;1"), "--betas must be a number"),
        (("--dimensions", "none"), "at least one"),
        (("--sizes", "99999"), "more examples than the data has"),
        (("--rivals", "svm"), "--rivals"),
        (("--lessons", "99"), "does not name one lesson"),
    ],
)
def test_a_bad_flag_is_named(flags, message):
    with pytest.raises(InputError, match=message):
        chosen("--quick", *flags)
