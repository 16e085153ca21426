"""Programs that follow the user docs keep working."""

import ast
import inspect
import runpy
from pkgutil import resolve_name

import numpy as np
import pytest

import gdvm
from gdvm.data import arff, catalogue, inputs, own
from tests.harness.samples import SAMPLES, sample

SIGNATURES = sample("signatures.json")


def parameters(function):
    """Every parameter as `name` or `name=default`, by whether it can be given by position."""
    by_kind = {"positional": [], "keyword": []}
    for parameter in inspect.signature(function).parameters.values():
        stars = {parameter.VAR_POSITIONAL: "*", parameter.VAR_KEYWORD: "**"}.get(parameter.kind, "")
        default = getattr(parameter.default, "__name__", repr(parameter.default))
        text = (
            stars + parameter.name + ("" if parameter.default is parameter.empty else f"={default}")
        )
        by_name = parameter.kind in (parameter.KEYWORD_ONLY, parameter.VAR_KEYWORD)
        by_kind["keyword" if by_name else "positional"].append(text)
    return by_kind


def test_the_public_names_are_still_listed():
    names = {name.removeprefix("gdvm:") for name in SIGNATURES if "." not in name}
    assert names | {"InputError", "TrainingError"} <= set(gdvm.__all__)
    assert issubclass(gdvm.InputError, ValueError)
    assert issubclass(gdvm.TrainingError, RuntimeError)


@pytest.mark.parametrize("name", SIGNATURES)
def test_arguments_keep_their_names_order_and_defaults(name):
    then, now = SIGNATURES[name], parameters(resolve_name(name))
    assert now["positional"][: len(then["positional"])] == then["positional"]
    released, current = (entry["positional"] + entry["keyword"] for entry in (then, now))
    assert [entry for entry in current if entry in released] == released
    added = [entry for entry in current if entry not in released]
    assert all("=" in entry or "*" in entry for entry in added), "A new argument needs a default."


def test_a_trainer_says_when_it_has_finished():
    trainer = gdvm.Trainer(gdvm.Recipe(data="moons", n_train=10, epochs=1), "cpu")
    assert not trainer.finished
    trainer.step()
    assert trainer.finished


def test_own_data_is_read_kept_and_loaded_as_documented(tmp_path):
    survey, new_rows = tmp_path / "survey.csv", tmp_path / "new rows.csv"
    rows = (f"{i * 7 % 31}.5,{i * i % 17},{'yes' if i % 2 else 'no'}\n" for i in range(50))
    survey.write_text("age,visits,outcome\n" + "".join(rows))
    new_rows.write_text("age,visits\n3.5,4\n20.5,1\n8.5,9\n")

    name = own.keep(own.read(str(survey), own.Choices(label="outcome")), "host")
    data = catalogue.load(own.split(name, 3))
    new = inputs.read(catalogue.preprocessing(name), str(new_rows))

    assert name == sample("own-data-example.json")["name"]
    assert own.split(name, 3) == f"{name}-3"
    assert data.classes == ("no", "yes")
    assert [len(part.y) for part in (data.pool, data.validation, data.test)] == [32, 8, 10]
    np.testing.assert_allclose(new.x, sample("own-data-example.json")["new"], atol=1e-5)


def test_an_arff_file_is_read_as_a_table(tmp_path):
    path = tmp_path / "small.arff"
    path.write_text("@relation r\n@attribute x numeric\n@attribute y {a,b}\n@data\n1.5,b\n2,a\n")
    x, y = arff.read(path).columns
    assert (x.name, y.name) == ("x", "y")
    assert list(x.values) == [1.5, 2]


def test_an_exported_script_repeats_its_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(SAMPLES / "exported-script-1" / "repeat.py"))
    lines = capsys.readouterr().out.splitlines()
    printed = {line.split()[0]: ast.literal_eval(line.partition(": ")[2]) for line in lines}
    for arm, scores in sample("exported-script-1/scores.json").items():
        assert {name: printed[arm][name] for name in scores} == pytest.approx(scores, abs=0.005)
    assert (tmp_path / "repeated.png").read_bytes().startswith(b"\x89PNG")
