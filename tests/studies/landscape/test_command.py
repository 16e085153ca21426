"""A small landscape of an upload, through the command and a real worker."""

import json

import numpy as np
import pytest

from gdvm import Trainer
from gdvm.cli import main
from gdvm.data import catalogue
from gdvm.runs.shelf import Shelf
from gdvm.studies.landscape import design, results
from gdvm.studies.verdict.verdict_runner import discard
from gdvm.views import landscape as view
from gdvm.views.lab_link import LabLink


@pytest.fixture
def small_design(monkeypatch):
    small = {"SIZES": (1000,), "DIMENSIONS": (4,), "WEIGHTS": (0.01, 0.05, 0.1), "SEEDS": 2}
    small |= {"TUNING_SEEDS": 1, "RIVAL_STRENGTHS": {"dropout": [0.5]}, "RATES": design.RATES[1:]}
    for name, value in small.items():
        monkeypatch.setattr(design, name, value)


def test_an_uploads_landscape_is_estimated_computed_linked_and_deleted(
    small_design, store, tmp_path, capsys
):
    rng = np.random.default_rng(0)
    lines = (f"{rng.normal(k % 2):.3f},{rng.normal():.3f},{'ab'[k % 2]}" for k in range(90))
    (path := tmp_path / "mine.csv").write_text("\n".join(["x,y,label", *lines]))
    assert main(["study", str(path), "--landscape", "--workers", "1", "--json"]) == 0
    out, err = capsys.readouterr()
    assert "20 runs, 0 of them done already: about" in err  # Five arms: three rates, and a seed.
    assert not store.arm_ids()  # Only their scores are kept, and those spare all training.
    assert main(["study", str(path), "--landscape", "--workers", "1", "--estimate"]) == 0
    assert "20 runs, 20 of them done already" in capsys.readouterr().err
    name = json.loads(out)[0]["data"]
    landscape = results.find(store, name, catalogue.load(name).fingerprint)
    assert landscape.sizes == [len(catalogue.load(name).pool.y)]
    assert results.find(store, name, "other examples") is None
    assert all((arm.rate is not None) == (arm.kind == "gdvm") for arm in landscape.arms)
    assert main(["study", str(path), "--landscape", "--workers", "1"]) == 0
    assert results.find(store, name, catalogue.load(name).fingerprint) == landscape

    # A cell's link trains the very two networks that the cell rests on.
    size, link = landscape.sizes[0], LabLink()
    values = link.require(view.links(landscape, size, 4, "dropout")[1])
    assert values["beta"] == 0.2
    arms = landscape.select("dropout", size, 4)[0], landscape.select("gdvm", size, 4)[1]
    for recipe, arm in zip(link.comparison(values).resolved(), arms, strict=True):
        trainer = Trainer(recipe)
        for _ in range(recipe.total_steps):
            trainer.step()
        assert trainer.test()["loss"] == pytest.approx(arm.test["loss"][recipe.seed], abs=1e-4)

    discard(name, Shelf(store))
    assert not list(store.root.glob("landscapes/*"))


def test_the_landscape_flag_needs_data(capsys):
    assert main(["study", "--landscape"]) == 2
    assert "--landscape needs data" in capsys.readouterr().err
