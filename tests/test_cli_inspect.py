import json
import os
import subprocess
import sys

import pytest

from gdvm.cli import main
from gdvm.data import own
from gdvm.runs.shelf import Shelf


@pytest.fixture
def table(tmp_path):
    rows = "".join(
        f"k{n};{n % 2 * 5 + n / 100:.2f};{'uv'[n % 3 // 2]};{'ab'[n % 2]}\n" for n in range(60)
    )
    (path := tmp_path / "my plots.csv").write_text("id;size;site;kind\n" + rows.replace(".", ","))
    return str(path)


def test_inspect_describes_a_table_in_json_and_in_words(table, capsys):
    assert main(["inspect", table, "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    expected = {"task": "multiclass", "n_samples": 60, "input_shape": [3], "classes": ["a", "b"]}
    assert report.items() >= expected.items()
    assert main(["inspect", table, "--label", "site"]) == 0
    assert "40  u" in capsys.readouterr().out


def test_a_wrong_column_or_path_exits_with_one_message(table, capsys):
    for args, words in ([table, "--label", "sort"], "--label"), (["nowhere.csv"], "no file"):
        assert main(["inspect", *args, "--json"]) == 2
        out, err = capsys.readouterr()
        assert (out, err.count("\n")) == ("", 1)
        assert words in err
    assert main(["train", "moons", "--label", "a"]) == 2


def test_sequences_are_inspected_and_sent_on_to_study(tmp_path, capsys):
    (path := tmp_path / "s.ts").write_text("@classLabel true a b\n@data\n1,2,3:a\n3,2,1:b\n")
    assert main(["inspect", str(path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["kind"] == "sequences"
    assert main(["train", str(path)]) == 2
    assert "gdvm study" in capsys.readouterr().err


def test_train_takes_a_path_and_lists_the_run(table, store, capsys):
    assert main(["train", table, "--variant", "cnn", "--name", "first", "--json"]) == 0
    (row,) = json.loads(capsys.readouterr().out)
    assert row["accuracy"] == 1
    assert own.is_owned_by(row["recipe"]["data"], "host")
    assert Shelf(store).find("first").id == row["run_id"]


def test_a_leak_is_reported_first_with_the_option_that_removes_it(table, capsys):
    assert main(["inspect", table]) == 0
    _, _, heading, warning, advice, *_ = capsys.readouterr().out.splitlines()
    assert (heading, "'size'" in warning, advice.split(": ")[1]) == (
        "Warnings",
        True,
        "--leave-out size",
    )
    assert main(["inspect", table, "--leave-out", "size", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["leaks"] == []


def test_inspect_ends_quietly_when_its_output_is_closed(table):
    reading, writing = os.pipe()
    os.close(reading)
    code = "import sys, gdvm.cli; sys.exit(gdvm.cli.main())"
    ended = subprocess.run(
        [sys.executable, "-c", code, "inspect", table], stdout=writing, stderr=subprocess.PIPE
    )
    os.close(writing)
    assert (ended.returncode, ended.stderr) == (0, b"")
