import csv
import errno
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from sklearn.decomposition import PCA
from torch.utils.data import DataLoader, TensorDataset

import gdvm
from gdvm import InputError, cli
from gdvm.analysis.pca import principal_plane
from gdvm.export import figures, summary
from gdvm.runs import disk_cap, watched
from gdvm.runs.shelf import Shelf
from gdvm.runs.store import Store
from gdvm.storage.reader import DamagedError
from gdvm.views import replay

SAMPLE = Path(__file__).parents[1] / "samples" / "watched-1"


def test_two_networks_of_other_lengths_and_widths_share_a_replay(network, held_out, train, store):
    plain = network()
    with gdvm.watch(plain, held_out, "plain") as first:
        train(plain, first, 2)
    model = gdvm.with_gaussian_layer(plain, latent_dim=2)
    with gdvm.watch(model, held_out, "Gaussian", beside="plain") as second:
        train(model, second, 4, lambda: gdvm.kl_loss(model))
    bundle = replay.bundle(store, store.run(Shelf(store).latest()))
    run, frames = bundle["run"], bundle["frames"]
    assert [(arm["name"], arm["latentDim"]) for arm in run["arms"]] == [
        ("plain (12-D)", 12),
        ("Gaussian", 2),
    ]
    assert [frame["arms"][0] is not None for frame in frames] == [True] * 3 + [False] * 2
    assert {"head", "covariance"} <= frames[-1]["arms"][1].keys()
    assert frames[0]["sentence"].startswith("Before the loop, held-out accuracy is")
    assert frames[1]["sentence"].startswith("Held-out accuracy: plain (12-D) ")
    accuracy = (model.eval()(held_out[0]).argmax(1) == held_out[1]).float().mean()
    assert f"to {accuracy:.1%}, and separation" in frames[-1]["sentence"]


def test_other_points_are_refused_beside_a_run(network, held_out, store):
    gdvm.watch(network(), held_out, "plain").close()
    with pytest.raises(InputError, match="different points"):
        gdvm.watch(network(), (1 - held_out[0], held_out[1]), beside="plain")
    with pytest.raises(InputError, match="frames_per_epoch"):
        gdvm.watch(network(), held_out, beside="plain", frames_per_epoch=4)
    assert len(store.arm_ids()) == 1


def test_beside_means_the_newest_run_of_that_name(network, held_out, store):
    shelf, watchers = Shelf(store), [gdvm.watch(network(), held_out, "mine") for _ in range(3)]
    for watcher in watchers:
        watcher.close()
    shelf.add(store.run(watchers[0].run_id))  # Looking at a run does not make it newer.
    for beside, expected in (("mine", "mine (3)"), ("mine (2)", "mine (2)")):
        gdvm.watch(network(), held_out, "other", beside=beside).close()
        assert store.run(shelf.latest()).arms[0].name == expected


def test_exporting_by_name_keeps_the_comparison(network, held_out, tmp_path):
    gdvm.watch(network(), held_out, "mine").close()
    gdvm.watch(network(), held_out, "wider", beside="mine").close()
    assert cli.main(["export", "wider", "--only", "latents", "--out", str(tmp_path / "out")]) == 0
    rows = csv.DictReader(io.StringIO((tmp_path / "out" / "latents.csv").read_text("utf-8-sig")))
    assert {row["variant"] for row in rows} == {"mine", "wider"}


def test_a_sampled_score_says_so(network, held_out, store):
    x, y = (torch.cat([part] * 50) for part in held_out)
    with gdvm.watch(network(), DataLoader(TensorDataset(x, y), 500)) as watcher:
        run = store.run(watcher.run_id)
    assert "accuracy on 1,000 of 10,000 is" in replay.bundle(store, run)["frames"][0]["sentence"]
    assert summary.score_table(store, run.arms)["Scored on"] == ["1,000 of 10,000"]
    (panel,) = figures.latent_spaces(summary.last_frames(store, run)).axes
    assert "on 1,000 of 10,000 held-out" in panel.get_title()
    assert not panel.patches and "μ" not in panel.get_xlabel()  # A plain network has no prior.


CRASHING = """
import torch, gdvm
watcher = gdvm.watch(torch.nn.Linear(2, 2), (torch.rand(30, 2), torch.arange(30) % 2), "β = 1")
watcher.frame()
raise KeyError("lost")
"""


def test_a_crash_without_a_with_block_is_no_normal_end_and_beta_is_printed(store, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")  # As when output is redirected on Windows.
    command = [sys.executable, "-c", CRASHING]
    printed = subprocess.run(command, capture_output=True, cwd=SAMPLE.parents[2], check=False)
    assert 'Watching "β = 1"' in printed.stdout.decode()
    (arm,) = Shelf(store).find("β = 1").arms
    assert store.outcome(arm) == {"error": "Its loop raised KeyError: 'lost'"}


@pytest.mark.parametrize(("code", "outcome"), [(0, "test"), (1, "error")])
def test_only_an_exit_with_zero_is_a_normal_end(network, held_out, store, code, outcome):
    with pytest.raises(SystemExit), gdvm.watch(network(), held_out) as watcher:
        sys.exit(code)
    assert list(store.outcome(store.run(watcher.run_id).arms[0])) == [outcome]


def test_a_loop_that_raises_keeps_its_frames(network, held_out, train, store):
    with pytest.raises(KeyError), gdvm.watch(model := network(), held_out) as watcher:
        train(model, watcher, 2)
        raise KeyError("lost")
    bundle = replay.bundle(store, store.run(watcher.run_id))
    assert len(bundle["frames"]) == 3
    assert bundle["statuses"][0]["message"] == "Its loop raised KeyError: 'lost'"
    with pytest.warns(UserWarning, match="has ended"):
        watcher.frame()


KILLED = """
import os, random, time, numpy, torch, gdvm
class Slow(torch.nn.Linear):
    def forward(self, x):
        time.sleep(0.5)
        return super().forward(x)
model, points = Slow(2, 2), (torch.rand(30, 2), torch.arange(30) % 2)
def streams():
    return random.getstate(), list(numpy.random.get_state()[1]), torch.get_rng_state().tolist()
before = streams()
with gdvm.watch(model, points, "killed") as watcher:
    watcher.frame()
    watcher.frame()
    print(streams() == before, flush=True)
    time.sleep(600)
"""


def test_a_loop_that_is_killed_keeps_its_frames(store, until, monkeypatch):
    command = [sys.executable, "-c", KILLED]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, cwd=SAMPLE.parents[2]
    ) as loop:
        try:
            assert "/watch?run=" in loop.stdout.readline()
            assert loop.stdout.readline() == "True\n"
            until(lambda: len(Shelf(store).find("killed").steps) == 3)
            run = Shelf(store).find("killed")
            before = store.changed(run.arms[0].id)
            until(lambda: store.changed(run.arms[0].id) > before)  # Between frames it stays alive.
            assert store.outcome(run.arms[0]) is None
        finally:
            loop.kill()
    monkeypatch.setattr(watched, "SILENCE", 0)
    bundle = replay.bundle(store, run)
    assert len(bundle["frames"]) == 3 and "was killed" in bundle["statuses"][0]["message"]


def test_the_cap_leaves_it_and_deleting_removes_it(network, held_out, store, monkeypatch):
    monkeypatch.setenv(disk_cap.VARIABLE, "0")
    gdvm.watch(network(), held_out, "mine").close()
    shelf = Shelf(store)
    shelf.rename((run := shelf.find("mine")).id, "")
    os.utime(store.root / "shelves" / "host" / f"{run.id}.json", (0, 0))
    assert disk_cap.enforce(store) == 0 and store.frame_count(run.arms[0]) == 1
    shelf.remove([run.id])
    assert store.arm_ids() == []


def test_a_run_that_is_deleted_under_its_loop_stays_deleted(network, held_out, train, store):
    watcher = gdvm.watch(model := network(), held_out)
    Shelf(store).remove([watcher.run_id])
    with pytest.warns(UserWarning, match="training goes on. Its run was deleted"), watcher:
        train(model, watcher, 2)
    assert store.arm_ids() == []


def test_a_full_disk_ends_the_watching_but_not_the_loop(network, held_out, train, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    watcher = gdvm.watch(model := network(), held_out)
    monkeypatch.setattr(Store, "add_frame", full)
    with pytest.warns(UserWarning, match="is full"), watcher:
        train(model, watcher, 2)
    assert "is full" in Store().outcome(Store().run(watcher.run_id).arms[0])["error"]


def test_it_is_exported_without_a_model(network, held_out, store, tmp_path, capsys, until):
    name = "_$x^$ <b>"
    with gdvm.watch(model := network(2), held_out, name) as watcher:
        watcher.frame(**{name: -3, "self": 1, "train_loss": 2})
        until(lambda: len(store.run(watcher.run_id).steps) == 2)
        # An export takes the frames so far.
        assert cli.main(["export", name, "--out", str(tmp_path / "out")]) == 0
    written = {path.name: path for path in (tmp_path / "out").iterdir()}
    pictures = {f"{what}.{kind}" for what in ("latent", "curves") for kind in ("pdf", "svg", "png")}
    assert written.keys() == {"latents.csv", "report.html", *pictures}
    rows = list(csv.DictReader(io.StringIO(written["latents.csv"].read_text("utf-8-sig"))))
    hidden = model[:-1](held_out[0])[np.random.default_rng(0).permutation(200)]
    np.testing.assert_allclose(
        [float(row["mu_2"]) for row in rows], hidden[:, 1].detach(), atol=1e-5
    )
    report = written["report.html"].read_text("utf-8")
    assert "<b>" not in report and "input of layer 3" in report and "To repeat it" not in report
    assert written["curves.svg"].read_text("utf-8").count(">_$x^$ &lt;b&gt;<") == 2
    assert "&gt;, training batches<" in written["curves.svg"].read_text("utf-8")
    assert "Ellipses" not in written["latent.svg"].read_text("utf-8")
    for command in (["export", name, "--only", "script"], ["predict", name, str(tmp_path)]):
        assert cli.main(command) != 0
        assert "neither its weights nor its recipe" in capsys.readouterr().err
    with pytest.raises(InputError, match="neither its weights"):
        gdvm.load_model(name)


def test_the_plane_of_a_wide_layer_is_that_of_its_first_components():
    rng = np.random.default_rng(0)
    wide = (rng.normal(size=(200, 30)) / np.arange(1, 31)) @ rng.normal(size=(30, 600)) + 5
    plane, exact = principal_plane(wide), PCA(2, svd_solver="full").fit(wide)
    assert plane.share == pytest.approx(exact.explained_variance_ratio_.sum())
    np.testing.assert_allclose(np.abs(exact.components_ @ plane.axes), np.eye(2), atol=1e-5)


def test_the_stored_sample_of_an_embedding_opens(tmp_path):
    store = Store(shutil.copytree(SAMPLE.with_name("watched-2"), tmp_path / "store"))
    bundle = replay.bundle(store, Shelf(store).find("sample"))
    assert bundle["run"]["data"]["sampleSize"] == "30 of 40"
    metrics = bundle["frames"][1]["arms"][0]["metrics"]
    assert metrics["knn_accuracy"] == 1 and "accuracy" not in metrics


def test_the_stored_sample_opens_and_a_damaged_frame_is_named_and_kept(tmp_path):
    store = Store(shutil.copytree(SAMPLE, tmp_path / "store"))
    run = Shelf(store).find("sample")
    bundle = replay.bundle(store, run)
    assert bundle["run"]["data"]["classes"] == ("left", "right")
    assert [frame["arms"][0]["metrics"].get("figure:rate") for frame in bundle["frames"]] == [
        None,
        0.5,
    ]
    assert bundle["frames"][1]["arms"][0]["metrics"]["train_loss"] == 0.25
    assert bundle["statuses"][0]["state"] == "done"
    path = store.root / "arms" / run.arms[0].id / "frames" / "00000001.safetensors"
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(DamagedError, match="watch your loop again"):
        store.frame(run.arms[0], 1)
    assert path.exists()
