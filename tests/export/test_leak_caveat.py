"""The warning of a leak goes with every score of that data."""

import json

import pytest

from gdvm.cli import main
from gdvm.data import own
from gdvm.data.own.caveat import leak_caveat
from gdvm.export import jobs
from gdvm.runs.store import Store
from gdvm.views import wire


def test_each_score_of_data_with_a_leak_carries_the_warning(tmp_path, capsys):
    rows = (f"{n * 7 % 11}.5,{'uv'[n % 2]},{'ab'[n % 2]}" for n in range(60))
    (path := tmp_path / "mine.csv").write_text("\n".join(["size,code,class", *rows]))
    assert main(["train", str(path), "--epochs", "1", "--arm", "gdvm", "--json"]) == 0
    (row,) = json.loads(capsys.readouterr().out)
    store = Store()
    run = store.run(row["run_id"])
    assert "'code' gives the label away" in row["warning"]
    assert wire.describe(run)["data"]["caveat"] == row["warning"]
    for file in ("model.json", "latent.svg", "curves.svg", "repeat.py"):
        assert b"gives the label away" in jobs.make(store, run, run.arms[0], file)[0], file
    assert leak_caveat(own.keep(own.without(run.recipe.data, ["code"]), "host")) == ""


@pytest.mark.parametrize("name", ["moons", "own-0123456789ab"])
def test_published_and_deleted_data_has_no_warning(name):
    assert leak_caveat(name) == ""
