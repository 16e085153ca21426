from contextlib import nullcontext
from types import SimpleNamespace

import pytest
import torch

import gdvm
from gdvm.runs.scheduler import Scheduler


@pytest.fixture
def watch(shared):
    """Start watching a small network, whose statuses are read as the real scheduler reads them."""
    lane = SimpleNamespace(lock=nullcontext(), failures={}, progress={}, places={})
    shared.scheduler.lane = lane
    shared.scheduler.status = lambda arm: Scheduler.status(shared.scheduler, arm)
    shared.projections.warm = lambda: None
    shared.exports = SimpleNamespace(activity=None, export=print)
    watchers = []

    def start(name, shift=0, **options):
        model = torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.Tanh(), torch.nn.Linear(3, 2))
        points = torch.linspace(0, 1, 60).view(30, 2) + shift, torch.arange(30) // 15
        watchers.append(gdvm.watch(model, points, name, **options))
        return watchers[-1]

    yield start
    for watcher in watchers:
        watcher.close()


def shown(shared):
    return [arm["name"] for arm in shared.views["live/watched"].data["run"]["arms"]]


def test_a_new_run_takes_the_screen_and_another_can_join_it(opened, shared, watch):
    app = opened("watch")
    assert "gdvm.watch(" in app.code[0].value
    first = watch("first")
    watch("elsewhere", shift=1)
    watch("second")
    app.run()
    assert shown(shared) == ["second"]
    assert app.selectbox[1].options == ["None", "first"]
    app.selectbox[1].set_value(first.run_id).run()
    assert shown(shared) == ["second", "first"] and not app.exception


def test_a_run_that_another_page_opens_again_comes_before_a_newer_one(opened, shared, watch):
    app = opened("watch", run=watch("first").run_id)
    app.session_state["page"] = "runs"
    watch("second")
    app.run()
    assert shown(shared) == ["first"]


def test_a_new_run_takes_the_screen_after_a_visit_from_the_menu(opened, shared, watch):
    first = watch("first")
    app = opened("watch", run=first.run_id)
    app.session_state["page"] = "runs"
    app.query_params.clear()
    app.run()
    app.query_params["run"] = first.run_id  # The browser has amended its address.
    watch("second")
    app.run()
    assert shown(shared) == ["second"]


def test_a_run_with_a_recipe_is_not_shown_there(opened, recorded):
    assert "was not watched in a loop" in opened("watch", run=recorded().id).error[0].value


def test_explore_opens_it_while_its_loop_runs(opened, watch):
    app = opened("explore", run=watch("*mine*", layer="0").run_id)
    assert any(box.options[-1].startswith("*mine* (watched), ") for box in app.selectbox)
    assert "Show the newest frame" in [button.label for button in app.button]
    assert app.table[0].value["Margin"].tolist() == ["–"]
    assert not app.error and not app.warning


def test_the_runs_page_offers_only_what_needs_no_weights(opened, shared, watch, recorded):
    one, other = watch("one"), watch("other")
    one.close()
    app = opened("runs", run=one.run_id)
    rows = {row["name"]: row for row in shared.views["pages/runs"].data["rows"]}
    assert (rows["one"]["state"], rows["other"]["state"]) == ("", "training")
    assert rows["one"]["settings"] == "Watched: Sequential, 3-D"
    assert rows["one"]["scores"][0][0] == "held out: one"
    assert app.button_group[0].options == ["Export", "Replay"]
    assert shared.links == ["Open in Watch", "Open in Explore"]
    assert not app.error
    for second, possible in ((other.run_id, True), (recorded().id, False)):
        app = opened("runs", run=f"{one.run_id}_{second}")
        buttons = {button.label: button for button in app.button}
        assert buttons["Compare in Explore"].disabled != possible and not app.error
        assert "Accuracy, held out" in [name.replace("\\", "") for name in app.table[0].value.index]
