from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import f1_score
from sklearn.neighbors import NearestNeighbors

from gdvm import Recipe, Trainer
from gdvm.data import catalogue
from gdvm.training import examples
from gdvm.training.comparison import Comparison
from gdvm.ui.explore import controls, measures
from gdvm.views import page_links, points


def last_frame(recipe):
    return list(Trainer(replace(recipe, frames_at=(recipe.epochs,)), "cpu").frames())[-1]


def test_a_runs_title_loads_no_data(store, cpu, monkeypatch):
    recipe = Recipe(data="fashion-dyed", stage="refit", frames_at=(1,), head="relu", beta=0.01)
    run = store.add_run(Comparison.of(recipe, ["gdvm"]), cpu)
    monkeypatch.delattr(catalogue, "load")
    expected = f"2-D, β 0.01, head relu, stage refit, GDVM, {run.id[:6]}"
    assert controls.title(run) == f"{catalogue.title('fashion-dyed')}, {expected}"


def test_arms_of_one_variant_have_their_differences_named(store, cpu):
    recipes = [Recipe(variant="cnn"), Recipe(epochs=5), Recipe(beta=1)]
    assert controls.differences(store.add_run(Comparison(tuple(recipes)), cpu)) == (
        "Panel by panel, the arms differ in β (0, 0.3, 1) and epochs (40, 5, 40)."
    )
    assert controls.differences(store.add_run(Comparison(tuple(recipes[::2])), cpu)) == ""


@pytest.mark.parametrize("stage", ["live", "search", "refit"])
@pytest.mark.parametrize("head", ["linear", "relu"])
def test_the_points_and_answers_shown_are_those_that_were_scored(stage, head):
    recipe = Recipe(data="fashion-dyed", stage=stage, head=head, n_train=200, epochs=1, seed=3)
    held, frame = points.of(recipe), last_frame(recipe)
    np.testing.assert_array_equal(held.shown.x, examples.shown(recipe).x)
    scored = np.isin(held.shown.y, held.unseen)
    right = (held.predicted(frame) == held.shown.y)[scored]
    assert right.mean() == pytest.approx(frame.metrics["accuracy"])
    assert (measures.row(held, frame)["Margin"] == "–") == (head == "relu")


def test_the_nearest_neighbours_f1_equals_scikit_learns():
    recipe = Recipe(data="fashion-shelves", beta=0.03, n_train=200, epochs=2)
    held, frame = points.of(recipe), last_frame(recipe)
    nearest = NearestNeighbors(n_neighbors=1).fit(frame.mu).kneighbors()[1][:, 0]
    expected = f1_score(held.shown.y, held.shown.y[nearest], average="micro")
    assert measures.row(held, frame)["Nearest neighbour’s micro-F1"] == f"{expected:.1%}"


@pytest.mark.parametrize(
    ("query", "method"),
    [
        ({}, "auto"),
        ({"method": ["tsne"]}, "tsne"),
        ({"perplexity": ["7"]}, "tsne"),
        ({"method": ["auto"], "perplexity": ["7"]}, "auto"),
    ],
)
def test_a_link_keeps_the_projection_that_it_names_or_implies(query, method):
    values, _ = page_links.EXPLORE.read(query)
    assert values["method"] == method
    assert page_links.EXPLORE.read(page_links.EXPLORE.write(values))[0] == values
