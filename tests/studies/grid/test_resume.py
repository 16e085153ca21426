"""Resuming from a results file alone: by `--results`, and in the calls of scripts/gpu_list.py."""

import shutil
import subprocess
import sys
from contextlib import nullcontext
from dataclasses import replace

import pytest

from gdvm.cli import main
from gdvm.cli import study as command
from gdvm.runs.store import Store
from gdvm.studies.executors import jobs
from gdvm.studies.executors.base import Executor
from gdvm.studies.grid import library, sketches
from gdvm.studies.grid.results import Results
from gdvm.studies.landscape import results as landscapes
from gdvm.training.devices import Device
from scripts import gpu_list

STUDY = """data = "blobs"
variants = ["cnn", "gdvm", "linear"]
seeds = 2
tuning_seeds = 1
picture = "pca"
settings = { n_train = 40, latent_dim = 3 }
search = { beta = [0.1, 1], epochs = [1, 2] }
"""
RUNS = 3 + 9 + 6  # The networks' search, the linear model's, and the final ones.


class Machine(Executor):
    """A bare machine, which trains in this process and is switched off after `runs` runs."""

    width, device = 1, Device("cpu", "float32")

    def __init__(self, name, runs):
        super().__init__()
        self._surveys, self._runs = [{"names": {"cpu": name}, "torch": "2"}], runs
        self._orders, self.trained = [], 0

    def submit(self, name, order):
        self._orders.append((name, order))

    def answer(self, patience=None):
        name, order = self._orders.pop(0)
        if order["do"] == "time":
            return name, dict.fromkeys(("build", "frame", "step", "test"), 0.01)
        if self.trained == self._runs:
            raise KeyboardInterrupt
        self.trained += 1
        return name, jobs.perform(order, Store())

    def __exit__(self, *_):
        pass


@pytest.fixture
def bare(monkeypatch):
    def start(name="A", runs=None):
        shutil.rmtree(Store().root, ignore_errors=True)
        machine = Machine(name, runs)
        monkeypatch.setattr(command, "_executor", lambda *_: machine)
        monkeypatch.setattr(gpu_list, "Local", lambda *_: nullcontext(machine))
        return machine

    return start


@pytest.fixture
def source(tmp_path):
    (path := tmp_path / "tiny.toml").write_text(STUDY)
    return path


def run(source, results):
    return main(["study", str(source), "--results", str(results)])


def test_a_study_stopped_twice_ends_as_an_undisturbed_one_and_repeats_no_run(bare, source):
    whole, parts = source.with_name("whole.json"), source.with_name("parts.json")
    bare()
    assert run(source, whole) == 0
    machines = []
    for name, runs, status in (("A", 2, 130), ("B", 5, 130), ("A", None, 0), ("unused", 0, 0)):
        machines.append(bare(name, runs))
        assert run(source, parts) == status
    assert sum(machine.trained for machine in machines) == RUNS
    resumed = Results.read(parts)
    assert resumed.hardware == "A, float32, PyTorch 2; B, float32, PyTorch 2"
    assert replace(resumed, hardware="A, float32, PyTorch 2") == Results.read(whole)
    assert len(resumed.sketches) == 2

    source.write_text(STUDY.replace("seeds = 2", "seeds = 3"))
    machine = bare()
    assert (run(source, parts), machine.trained) == (0, 3)


@pytest.mark.parametrize(
    "change", [{"version": 0}, {"fingerprint": "other"}, {"device": ("cuda", "float32")}]
)
def test_other_results_are_not_resumed_and_outlast_a_stop(bare, source, change, capsys):
    path = source.with_suffix(".json")
    bare(runs=2)
    run(source, path)
    replace(Results.read(path), **change).write(path)
    before, _ = path.read_bytes(), capsys.readouterr()
    bare(runs=1)
    assert run(source, path) == 130
    assert f"{RUNS} runs, 0 of them done" in capsys.readouterr().err
    assert path.read_bytes() == before
    assert gpu_list.main([str(path.parent), "--studies", str(source)]) == 2


def test_the_gpu_list_tests_once_and_resumes_from_the_recorded_results(
    bare, source, tmp_path, monkeypatch
):
    commands, first, second = [], tmp_path / "first", tmp_path / "second"
    monkeypatch.setattr(gpu_list.subprocess, "call", lambda line, cwd: commands.append(line[2]))
    machine = bare()
    # By this clock, a run takes a minute.
    monkeypatch.setattr(gpu_list, "monotonic", lambda: 60 * machine.trained)
    assert gpu_list.main([str(first), "--studies", str(source), "--minutes", "9.5"]) == 3
    assert len(Results.read(first / "tiny.json").trials) == 10

    monkeypatch.setattr(gpu_list, "RECORDED", first)
    machine = bare()
    assert gpu_list.main([str(second), "--studies", str(source)]) == 0
    assert (machine.trained, commands) == (RUNS - 10, ["gdvm", "pytest"])
    assert Results.read(second / "tiny.json").complete


def test_the_gpu_list_trains_nothing_after_a_failed_test(bare, source, tmp_path, monkeypatch):
    monkeypatch.setattr(gpu_list.subprocess, "call", lambda line, cwd: 1)
    machine = bare()
    assert (gpu_list.main([str(tmp_path), "--studies", str(source)]), machine.trained) == (1, 0)


def test_the_gpu_list_ends_with_each_landscape_once(bare, source, tmp_path, monkeypatch):
    bare()
    computed, out = [], tmp_path / "out"

    def run_at_once(runner, report):
        computed.append(runner)
        return landscapes.shipped("mnist-small")

    monkeypatch.setattr(gpu_list, "STUDIES", [str(source)])
    monkeypatch.setattr(gpu_list.LandscapeRunner, "run", run_at_once)
    assert gpu_list.main([str(out), "--no-tests"]) == gpu_list.main([str(out), "--no-tests"]) == 0
    assert {path.stem for path in out.glob("landscapes/*")} == {"mnist-small", "fashion-small"}
    assert len(computed) == 2


def test_the_gpu_list_covers_the_papers_48_cells():
    cells = {
        (study.paper, *cell.values())
        for study in map(library.load, gpu_list.STUDIES)
        for cell in study.cells()
    }
    tables = (library.load(f"table-{name}") for name in ("mnist", "cifar10"))
    assert cells == {(study.paper, *cell.values()) for study in tables for cell in study.cells()}


def test_the_gpu_list_and_its_tsne_need_none_of_the_apps_libraries():
    script = f"""import sys, numpy
sys.modules.update(dict.fromkeys(["streamlit", "plotly", "umap", "openTSNE"]))
import scripts.gpu_list, {sketches.__name__} as sketches
points = numpy.random.default_rng(0).normal(size=(30, 3)) + numpy.repeat([[0], [50]], 15, axis=0)
xy, _ = sketches._tsne(points, sketches.Settings(), None)
nearest = numpy.linalg.norm(xy[:, None] - xy, axis=2).argsort(axis=1)[:, 1]
assert (nearest // 15 == numpy.arange(30) // 15).all()
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=gpu_list.APP_ROOT)
