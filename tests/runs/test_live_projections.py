import base64
import gzip
import json
import re
from dataclasses import replace

import numpy as np
import pytest

from gdvm import InputError, Recipe
from gdvm.export import jobs
from gdvm.runs import live_projection_job, live_projections, training_job
from gdvm.runs.projections import ProjectionClient
from gdvm.training.comparison import Comparison
from gdvm.views import replay
from gdvm.views.live_projections import answer

# One step in each epoch, and so four frames.
SHORT = Recipe(data="blobs", n_train=100, latent_dim=4, epochs=3)


@pytest.fixture
def train(store, cpu):
    def trained(*recipes, after=None):
        run = store.add_run(Comparison(recipes), cpu, after)
        for arm in run.arms:
            list(training_job.train(store, arm))
        return run

    return trained


def test_a_worker_projects_the_wide_arm_and_a_second_viewer_computes_nothing(store, train, until):
    run = train(replace(SHORT, variant="cnn", latent_dim=2), SHORT)

    def finished():
        latest = answer(client, run, "tsne", [0, 0], "first")
        return latest["complete"] and latest

    with ProjectionClient(store) as client:
        first = until(finished)
    assert [len(maps) for maps in first["arms"]] == [0, 4]
    # A closed client starts no worker.
    second = answer(client, run, "tsne", [0, 3], "second")
    assert second["complete"] and second["arms"] == [[], first["arms"][1][3:]]
    assert not answer(client, run, "umap", [0, 0], "second")["complete"]
    for method, starts in [("pca", [0, 0]), ("tsne", [0]), ("tsne", [0, -1]), ("tsne", None)]:
        with pytest.raises(InputError):
            answer(client, run, method, starts, "second")


def test_a_steered_arm_keeps_the_projections_up_to_the_change(store, train):
    run = train(SHORT)
    live_projection_job.complete(store, run, "tsne")
    (steered,) = train(replace(SHORT, beta_events=((2, 1.0),)), after=run).arms
    before = live_projections.read(store, run.arms[0], "tsne")
    np.testing.assert_array_equal(live_projections.read(store, steered, "tsne"), before[:3])
    assert len(list(live_projection_job.follow(store, steered, "tsne"))) == 1


def test_a_bundle_holds_projections_only_once_they_are_whole(store, train):
    run = train(SHORT)
    next(live_projection_job.follow(store, run.arms[0], "tsne"))
    assert replay.bundle(store, run)["maps"] == {}
    live_projection_job.complete(store, run, "tsne")
    (packed,) = replay.bundle(store, run)["maps"]["tsne"]
    xy = sum(
        np.array(picture["xy"]["steps"]) * picture["xy"]["unit"] for picture in packed
    ).reshape(-1, 2)
    last = live_projections.read(store, run.arms[0], "tsne")[-1]
    assert min(np.corrcoef(xy[:, axis], last[:, axis])[0, 1] for axis in (0, 1)) > 0.999


def test_an_exported_replay_has_the_tsne_of_a_run_that_nobody_viewed(store, train):
    run = train(SHORT)
    page, _ = jobs.make(store, run, run.arms[0], "replay.html")
    packed = base64.b64decode(re.search(b'data-gdvm-replay="([^"]*)"', page)[1])
    (maps,) = json.loads(gzip.decompress(packed))["bundle"]["maps"]["tsne"]
    assert len(maps) == 4 and all(maps)


def test_a_collapsed_latent_gets_no_projection(store, train):
    run = train(replace(SHORT, beta=500, epochs=30))
    live_projection_job.complete(store, run, "tsne")
    maps = live_projections.read(store, run.arms[0], "tsne")
    assert maps[0] is not None and all(xy is None for xy in maps[-5:])
