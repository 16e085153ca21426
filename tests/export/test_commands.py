import base64
import csv
import gzip
import io
import json
import re
import runpy
import shutil
from contextlib import redirect_stdout
from pkgutil import resolve_name
from xml.etree import ElementTree

import numpy as np
import pytest
import torch

import gdvm
from gdvm.cli import main
from gdvm.data import own
from gdvm.export import jobs, script
from gdvm.workers.pool import Lane


@pytest.fixture
def in_process(monkeypatch):
    """Spares a test the worker's start."""

    monkeypatch.setattr(Lane, "run", lambda _, job, _report: resolve_name(job.function)(*job.args))


def table(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def test_an_export_is_whole_and_outlives_the_store(
    store, table_run, tmp_path, monkeypatch, capfd, in_process
):
    monkeypatch.chdir(tmp_path)
    assert main(["export", "<i>my</i> THINGS"]) == 0
    assert "onnxruntime agrees" in capfd.readouterr().out
    out, arm = tmp_path / "gdvm-i-My-i-things", table_run.arms[1]

    latents = table((out / "latents.csv").read_text("utf-8"))
    mu = [[float(row[f"mu_{k}"]) for k in "12"] for row in latents if row["variant"] == "GDVM"]
    assert np.allclose(mu, store.frame(arm, arm.steps[-1]).mu, rtol=1e-6)
    assert {row["label"] for row in latents} == {"-1", "'=SUM(A1)", "_$x^$ </script><b>é"}
    assert "_$x^$ </script><b>é" in [*ElementTree.parse(out / "latent.svg").getroot().itertext()]
    report = (out / "report.html").read_text("utf-8")
    assert "&lt;i&gt;My" in report and "<i>My" not in report and "<b>é" not in report

    runpy.run_path(str(out / "repeat.py"))
    printed = capfd.readouterr().out.splitlines()
    assert printed[1] == f"GDVM on test examples: {store.outcome(arm)['test']}"
    assert (tmp_path / "repeated.png").read_bytes() == (out / "latent.png").read_bytes()

    assert main(["export", table_run.id, "--out", str(out)]) == 2
    assert "--force" in capfd.readouterr().err
    assert main(["export", table_run.id[:6], "--only", "model", "--out", "m.zip"]) == 0
    capfd.readouterr()

    shutil.rmtree(store.root)
    monkeypatch.undo()  # From here on, a real worker, which has never seen the data.
    monkeypatch.setenv("GDVM_HOME", str(store.root))
    (tmp_path / "new.csv").write_text("id,kind,size\n=1+1,a,0.2\nb7,b,10.3\nc9,a,20.4\n")
    assert main(["predict", str(tmp_path / "m.zip"), str(tmp_path / "new.csv"), "--latent"]) == 0
    rows = table(capfd.readouterr().out)
    assert [row["input"] for row in rows] == ["'=1+1", "b7", "c9"]
    assert [row["prediction"] for row in rows] == ["-1", "'=SUM(A1)", "_$x^$ </script><b>é"]
    assert rows[0]["confidence"] == rows[0]["p(-1)"] and float(rows[0]["sigma_2"]) > 0


def test_the_script_repeats_a_steered_run(store, train, tmp_path, monkeypatch, capsys):
    run = train(beta_events=((1, 5.0),), epochs=3, dropout=0.2, latent_dim=1)
    monkeypatch.chdir(tmp_path)
    exec(script.source(store, run), {})
    assert str(store.outcome(run.arms[0])["test"]) in capsys.readouterr().out


def test_the_script_prints_beta_where_output_is_cp1252(store, train, tmp_path, monkeypatch):
    arms = [train(beta=beta).arms[-1] for beta in (0.5, 2)]
    monkeypatch.chdir(tmp_path)
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "cp1252")) as printed:
        exec(script.source(store, store.join(arms)), {})
    printed.flush()
    assert "β" in printed.buffer.getvalue().decode()


def test_predict_trains_an_evicted_run_again(store, train, tmp_path, in_process):
    run, rows = train(name="four"), tmp_path / "rows.csv"
    rows.write_text("x,y\n0.5,1\n-1,2\n")
    assert main(["predict", "four", str(rows), "--out", str(tmp_path / "before.csv")]) == 0
    store.evict(run.arms[0])
    jobs._stored_model.cache_clear()
    assert main(["predict", "four", str(rows), "--out", str(tmp_path / "after.csv")]) == 0
    assert (tmp_path / "after.csv").read_bytes() == (tmp_path / "before.csv").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("predict nothing rows.csv", "no run with the id or name 'nothing'"),
        ("predict study absent.csv", "no file or folder absent.csv"),
        ("predict study rows.csv", "keep no weights"),
        ("predict study rows.csv --variant gsnn", "must be one of gdvm"),
        ("predict study rows.csv --out rows.csv", "would overwrite the input"),
        ("predict rows.csv rows.csv", "not a folder or a whole ZIP"),
        ("export study --only model", "keep no weights"),
        ("export study --only pdf", "must be one of model"),
    ],
)
def test_bad_input_gets_one_message(train, tmp_path, monkeypatch, capfd, arguments, message):
    train(name="study", frames_at=(1,))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rows.csv").write_text("1,2\n")
    assert main(arguments.split()) == 2
    assert message in capfd.readouterr().err


def test_a_report_holds_your_own_images_only_if_you_say_so(
    store, train, tmp_path, monkeypatch, capfd, in_process
):
    def has_images(run, *flags):
        out = tmp_path / "out"
        assert main(["export", run.id, "--only", "report", "-o", str(out), "--force", *flags]) == 0
        packed = re.search(r'data-gdvm-replay="([^"]+)', (out / "report.html").read_text("utf-8"))
        return bool(json.loads(gzip.decompress(base64.b64decode(packed[1])))["bundle"]["sheet"])

    def type_in(text):
        monkeypatch.setattr("sys.stdin", terminal := io.StringIO(text))
        terminal.isatty = lambda: True

    images = np.random.default_rng(0).integers(0, 256, (60, 28, 28), np.uint8)
    np.savez(tmp_path / "scans.npz", x=images, y=np.arange(60) % 2)
    mine = train(data=own.keep(own.read(str(tmp_path / "scans.npz")), "host"), n_train=20)
    assert has_images(train())
    assert "--own-images" not in capfd.readouterr().err
    assert not has_images(mine)
    assert "--own-images include" in capfd.readouterr().err
    assert has_images(mine, "--own-images", "include")
    type_in("perhaps\ninclude\n")
    assert not has_images(mine, "--own-images", "omit")
    assert has_images(mine)
    type_in("omit\n")
    assert not has_images(mine)

    network = torch.nn.Sequential(
        torch.nn.Flatten(), torch.nn.Linear(784, 2), torch.nn.Linear(2, 2)
    )
    with gdvm.watch(network, (torch.rand(20, 1, 28, 28), torch.arange(20) % 2), "mine") as watcher:
        watcher.frame()
    watched = store.run(watcher.run_id)
    type_in("omit\ninclude\n")
    assert [has_images(watched), has_images(watched)] == [False, True]
