import base64
import gzip
import json
import re

import numpy as np
import pytest

from gdvm import InputError, Recipe
from gdvm.runs.store import Store
from gdvm.runs.training_job import ArmTraining
from gdvm.training.comparison import Comparison
from gdvm.training.devices import Device
from gdvm.views import history, replay, script

CPU = Device("cpu", "float32")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("store"))
    run = store.add_run(Comparison.of(Recipe(data="blobs", n_train=200, epochs=6)), CPU)
    for arm in run.arms:
        job = ArmTraining(store, arm)
        while not job.advance(10):
            pass
    return store, run


def test_points_are_kept_to_half_a_pixel_and_the_error_does_not_grow(trained):
    store, run = trained
    bundle = json.loads(json.dumps(replay.bundle(store, run), allow_nan=False))
    xy = shapes = 0
    for step, frame in zip(run.steps, bundle["frames"], strict=True):
        packed, stored = frame["arms"][1], store.frame(run.arms[1], step)
        xy += np.array(packed["xy"]["steps"]) * packed["xy"]["unit"]
        shapes += np.array(packed["covariance"]["steps"]) * packed["covariance"]["unit"]
        pixel = max(np.abs(stored.mu).max(), 0.25) / 160
        np.testing.assert_allclose(xy.reshape(-1, 2), stored.mu, atol=0.501 * pixel)
        np.testing.assert_allclose(np.exp(shapes.reshape(3, -1)[:2]).T, stored.sigma, rtol=0.031)


def test_a_bundle_keeps_each_points_confidence_and_sigma(trained):
    store, run = trained
    frames, last = replay.bundle(store, run)["frames"], store.frame(run.arms[1], 12)
    confidence, sigma = (
        np.sum([frame["arms"][1][part]["steps"] for frame in frames], axis=0)
        for part in ("confidence", "sigma")
    )
    odds = np.exp(last.mu @ last.weight.T + last.bias)
    np.testing.assert_allclose(confidence / 20, odds.max(axis=1) / odds.sum(axis=1), atol=0.0251)
    np.testing.assert_allclose(np.exp(sigma / 10), last.sigma.mean(axis=1), rtol=0.052)
    assert "sigma" not in frames[-1]["arms"][0]


def test_a_bundle_tells_the_same_history_as_its_run(trained):
    store, run = trained
    stored, bundle = history.of_run(store, run), replay.bundle(store, run)
    assert stored.finished and stored.epochs == [step / 2 for step in bundle["run"]["steps"]]
    assert [status["test"] for status in bundle["statuses"]] == list(stored.tests.values())
    assert list(stored.tests) == ["CNN", "GDVM"]
    last = store.frame(run.arms[1], 12).metrics
    assert stored.metrics["GDVM"][-1].items() >= last.items()
    assert bundle["frames"][-1]["arms"][1]["metrics"] == pytest.approx(
        stored.metrics["GDVM"][-1], rel=1e-5
    )


def test_an_unfinished_run_is_bundled_as_far_as_it_came_and_says_so(store):
    run = store.add_run(Comparison.of(Recipe(data="moons", epochs=3), ["gdvm"]), CPU)
    with pytest.raises(InputError, match="no frame yet"):
        replay.bundle(store, run)
    ArmTraining(store, run.arms[0]).advance(10)
    bundle = replay.bundle(store, run)
    assert len(bundle["frames"]) == 1
    assert "had not finished" in bundle["statuses"][0]["message"]
    assert not history.of_run(store, run).finished


def test_a_name_that_is_markup_reaches_the_player_as_data(trained):
    bundle, name = replay.bundle(*trained), '</script><img src=x onerror="alert(1)">'
    bundle["run"]["data"]["classes"] = [name, *"BCD"]
    page = replay.html(bundle)
    assert "onerror=" not in page and page.count("</script") == 1
    packed = base64.b64decode(re.search('data-gdvm-replay="([^"]*)"', page)[1])
    assert json.loads(gzip.decompress(packed))["bundle"]["run"]["data"]["classes"][0] == name


def test_a_linked_script_imports_nothing_and_keeps_its_default_export():
    statements = re.findall(r"^(?:import|export) \w+", script.linked("live/live.js"), re.MULTILINE)
    assert statements == ["export default"]
