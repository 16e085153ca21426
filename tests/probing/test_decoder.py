"""The decoder probe, and the way from a worker to the browser that all probes share."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from gdvm import InputError, Recipe
from gdvm.classroom import limits
from gdvm.lessons import quantities
from gdvm.probing import decoder, job
from gdvm.runs import probes, training_job
from gdvm.runs.arm import Run
from gdvm.server import routes, services
from gdvm.server.access import Visitor
from gdvm.server.probe_route import keep_probing
from gdvm.training import examples
from gdvm.views import history
from gdvm.views.lab_link import LabLink


def trained(store, cpu, **settings):
    link = LabLink()
    run = store.add_run(link.comparison(link.require({"n_train": 100, **settings})), cpu)
    for arm in run.arms:
        list(training_job.train(store, arm))
    return run


def decoded(store, arm):
    job.complete(store, arm, "decoder")
    return probes.read(store, arm, "decoder")


def test_the_error_is_that_of_the_shipped_weights_on_held_out_images(store, cpu):
    (arm,) = trained(store, cpu, arms="cnn", latent_dim=8, epochs=10).arms
    arrays, record = decoded(store, arm)
    values = store.frame(arm, arm.steps[-1]).mu
    for n in range(3):
        values = (values * arrays[f"unit{n}"]) @ arrays[f"weight{n}"] + arrays[f"bias{n}"]
        values = np.maximum(values, 0) if n < 2 else 1 / (1 + np.exp(-values))
    images = examples.shown(arm.recipe).x.reshape(values.shape) / 255
    share = np.square(values - images).mean() / images.var(axis=0).mean()
    assert record["values"]["decoder_error"] == pytest.approx(share, abs=0.01)
    assert share < record["values"]["class_mean_error"] < 1


def test_nothing_is_decoded_from_a_collapsed_z(store, cpu):
    run = trained(store, cpu, arms="gdvm", beta=100.0, epochs=20)
    decoded(store, run.arms[0])
    assert history.of_run(store, run).probed["GDVM"]["decoder_error"] == pytest.approx(1, abs=0.02)


def test_vectors_get_an_error_and_no_weights(store, cpu):
    (arm,) = trained(store, cpu, data="moons", arms="cnn", epochs=2).arms
    arrays, record = decoded(store, arm)
    assert not arrays
    assert 0 <= record["values"]["decoder_error"] < 1


@pytest.mark.parametrize("stage", ["live", "search", "refit"])
def test_the_probe_is_fitted_on_no_held_out_example(stage):
    recipe = Recipe(n_train=100, stage=stage).resolved()
    fitted_on = {image.tobytes() for image in decoder.training_examples(recipe).x}
    assert fitted_on.isdisjoint(image.tobytes() for image in examples.held_out(recipe).x)


@pytest.fixture
def shared(store, monkeypatch):
    with probes.ProbeClient(store) as client:
        stand_in = SimpleNamespace(store=store, probes=client)
        monkeypatch.setattr(services, "current", lambda: stand_in)
        yield stand_in


def test_a_worker_probes_a_run_and_each_result_is_sent_once(shared, cpu, until):
    run = trained(shared.store, cpu, data="moons", epochs=1)
    client = TestClient(Starlette(routes=routes.build("")))

    def ask(serials, name="decoder"):
        query = {"serials": json.dumps(serials), "viewer": "tab"}
        return client.get(f"/api/runs/{run.id}/probes/{name}", params=query).json()

    answer = until(lambda: (so_far := ask([0, 0]))["complete"] and so_far)
    serials = [arm["record"]["serial"] for arm in answer["arms"]]
    assert ask(serials) == {"arms": [None, None], "complete": True, "message": None}
    assert "one serial number for each arm" in ask([0])["error"]
    assert "decoder" in ask([0, 0], "encoder")["error"]


def test_a_students_probes_are_limited_and_cached_ones_are_free(shared, cpu):
    run, student = trained(shared.store, cpu, data="moons", epochs=1), Visitor("student-a", False)
    for other_run in range(limits.PER_HOUR["probes"]):
        student.spend("probes", other_run)
    with pytest.raises(InputError, match="probes an hour"):
        keep_probing(student, run, "decoder", "tab")
    decoded(shared.store, run.arms[0])
    assert keep_probing(student, Run.of(run.arms[:1]), "decoder", "tab") == (True, None)


def test_a_step_that_names_the_decoders_error_must_open_the_decoder():
    quantities.check_probed(["gdvm.decoder_error", "gdvm.distortion"], {"show": "decoder"})
    with pytest.raises(InputError, match="settings: show=decoder"):
        quantities.check_probed(["gdvm.decoder_error"], {"show": "information"})
