from collections import defaultdict

import pytest

from gdvm.lessons import claims, tour
from gdvm.runs.recordings import figure_3
from gdvm.studies.grid.results import recorded
from gdvm.studies.landscape import findings, results
from gdvm.studies.landscape.measures import measures
from gdvm.views import points, wire
from gdvm.views.lab_link import LabLink
from scripts.choose_tour_seeds import nearest_the_mean

STOPS = {stop.title: stop for stop in tour.stops()}


def test_every_stop_is_a_recording_of_its_own():
    link = LabLink()
    states = [link.require({}), *(link.require(stop.link) for stop in STOPS.values())]
    assert len({link.recording(state).id for state in states}) == len(states)


def test_figure_3_plays_without_its_data_and_only_at_its_own_settings(store, monkeypatch):
    monkeypatch.delenv("GDVM_DATA", raising=False)
    link = LabLink()
    state = link.require(STOPS["The paper’s figure 3"].link)
    run = store.run(link.recording(state).id)
    held_out = points.of(run)
    for arm in run.arms:
        last = store.frame(arm, arm.steps[-1])
        is_right = held_out.predicted(last) == held_out.shown.y
        assert is_right.mean() == pytest.approx(last.metrics["accuracy"])
    assert held_out.data.fingerprint == run.arms[0].fingerprint
    assert not wire.describe(run)["data"]["sheetColumns"]
    for change in ({"beta": 2.0}, {"seed": 1}, {"arms": "gdvm"}, {"recipe": "live"}):
        assert link.recording(state | change) is None


def test_the_claim_on_figure_3_holds_in_its_studys_test_scores():
    by_seed = defaultdict(dict)
    for trial in recorded()[figure_3.STUDY].trials:
        if trial.test:
            arm, values = trial.cell["variant"], by_seed[trial.seed]
            values[f"{arm}.accuracy"] = trial.test["accuracy"]
            values[f"{arm}.separation"] = trial.test["silhouette"]
    checks = claims.judge(STOPS["The paper’s figure 3"].claim, list(by_seed.values()))
    assert len(by_seed) == 3 and [check.holds for check in checks] == [True, True]


def test_a_stop_shows_the_arms_that_its_claim_checks():
    assert STOPS["Against dropout"].link["arms"] == "cnn:dropout=0.5,gdvm"


def test_a_stop_is_left_by_changing_its_training_and_not_its_view():
    link = LabLink()
    state = link.require(STOPS["Few labels"].link)
    assert tour.is_same_run(state, link.edit(state, "measure", "cosine"))
    assert not tour.is_same_run(state, link.edit(state, "beta", 1.0))


@pytest.mark.parametrize(
    ("title", "kind"),
    [("Few labels", "cnn"), ("Against dropout", "dropout"), ("Where it loses", "dropout")],
)
def test_the_compared_arms_have_the_landscapes_tuned_settings(title, kind):
    link = LabLink()
    state = link.require(STOPS[title].link)
    landscape, accuracy = results.shipped(state["data"]), measures("multiclass")[0]
    row = findings.row(landscape, state["n_train"], state["latent_dim"], kind, accuracy)
    cell = findings.tuned(row)
    for recipe, tuned in zip(link.comparison(state), (cell.opponent, cell.gdvm), strict=True):
        assert {name: getattr(recipe, name) for name in tuned.settings} == tuned.settings


def test_the_typical_seed_is_judged_on_each_quantitys_own_scale():
    # The second row is nearest the mean in the large quantity, but far off in the small one.
    rows = [[0, 0.01], [100, 0.09], [110, 0.02], [190, 0.0]]
    assert nearest_the_mean(rows) == 2
