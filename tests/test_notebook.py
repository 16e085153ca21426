from contextlib import ExitStack
from itertools import count, takewhile

import pytest
import torch

from gdvm import InputError, Trainer, notebook, watch
from gdvm.runs import disk_cap
from gdvm.runs.disk_cap import Keeper

TINY = {"n_train": 100, "epochs": 2, "device": "cpu"}


@pytest.fixture
def view(scheduler, monkeypatch):
    monkeypatch.setattr(notebook, "_scheduler", lambda _: scheduler)
    view = notebook.live("moons", **TINY)
    yield view
    view.close()


def sent(view, topic):
    """The answers that a browser finds in the widget's state."""
    state = view.get_state()
    keys = takewhile(state.__contains__, (f"_{topic}{n}" for n in count()))
    return [state[key] for key in keys if state[key]["serial"] == state["_playing"]["serial"]]


def played(view, until):
    """Keep the run on screen until it has ended, as the browser does."""

    def complete():
        view._handle_custom_msg({"viewing": True}, [])
        return any(answer["complete"] for answer in sent(view, "frames"))

    until(complete)
    run = view.get_state()["_playing"]["run"]
    frames = [frame for answer in sent(view, "frames") for frame in answer["frames"]]
    assert len(frames) == len(run["steps"])
    return run, frames


def test_the_sliders_start_the_training_that_the_cell_then_plays(view, until):
    first, _ = played(view, until)
    view.set_state({"beta": 1})
    second, frames = played(view, until)
    assert first["arms"][0]["id"] == second["arms"][0]["id"]  # The CNN is not trained again.
    assert (view.recipe.beta, view.recipe.n_train) == (1.0, 100)
    *_, last = Trainer(view.recipe, "cpu").frames()
    assert frames[-1]["arms"][1]["metrics"]["kl"] == pytest.approx(last.metrics["kl"])
    view.latent_dim = 3
    assert played(view, until)[0]["latentDim"] == 3
    assert view.beta == view.recipe.beta == 1.5  # KL's weight has stayed at a half.


def test_above_two_dimensions_the_cell_gets_a_tsne_of_each_frame(view, until):
    view.latent_dim = 3
    _, frames = played(view, until)
    with notebook._projections(view._store):
        view.set_state({"projection": "tsne"})
        until(lambda: any(answer["complete"] for answer in sent(view, "tsne")))
    counts = [sum(len(answer["arms"][k]) for answer in sent(view, "tsne")) for k in (0, 1)]
    assert counts == [len(frames)] * 2


def test_a_bad_value_is_refused_and_changes_nothing(view):
    with pytest.raises(InputError, match="beta must be a number from 0"):
        view.beta = -1
    assert view.beta == view.recipe.beta == 0.03


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"betta": 1}, "betta"), ({"n_train": 10**6}, "n_train must be"), ({"variants": []}, "cnn")],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        notebook.live("moons", **settings)


def test_the_cap_evicts_a_run_that_the_sliders_have_left(scheduler, until, monkeypatch):
    monkeypatch.setenv(disk_cap.VARIABLE, "0")
    monkeypatch.setattr(disk_cap, "_PAUSE", 0.01)
    monkeypatch.setattr(notebook, "Scheduler", lambda _: scheduler)
    monkeypatch.setattr(notebook, "_store", lambda _: scheduler.store)
    with ExitStack() as stack:
        monkeypatch.setattr(notebook, "Keeper", lambda of: stack.enter_context(Keeper(of)))
        view = notebook.live("moons", variants="gdvm", seed=9, **TINY)
        stack.callback(view.close)
        (left,) = scheduler.store.run(played(view, until)[0]["id"]).arms
        view.beta = 5
        (shown,) = scheduler.store.run(played(view, until)[0]["id"]).arms
        until(lambda: scheduler.store.evicted(left))
        assert scheduler.store.outcome(shown)


def test_a_watched_run_reaches_its_cell_unasked_while_the_loop_runs(until):
    model, points = torch.nn.Linear(3, 2), (torch.rand(30, 3), torch.arange(30) % 2)

    with watch(model, points, "mine") as watcher:
        view = notebook.show("mine", projection="tsne")
        with notebook._projections(view._store):
            for rate in (2, 3):
                watcher.frame(rate=rate)
                until(
                    lambda n=rate: sum(len(answer["arms"][0]) for answer in sent(view, "tsne")) == n
                )
            frames = [
                frame["arms"][0] for answer in sent(view, "frames") for frame in answer["frames"]
            ]
            assert [frame["metrics"].get("figure:rate") for frame in frames] == [None, 2, 3]
            assert not any(
                answer["complete"] for answer in (*sent(view, "frames"), *sent(view, "tsne"))
            )
            watcher.close()
            until(
                lambda: sent(view, "frames")[-1]["complete"] and sent(view, "tsne")[-1]["complete"]
            )
    view.close()
