"""Programs that were written against the release keep working."""

import ast
import runpy
from pkgutil import resolve_name

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import gdvm
from gdvm.data import arff, catalogue, inputs, own
from tests.release.surface import SAMPLES, parameters, sample

SIGNATURES = sample("signatures.json")
ANSWERS = sample("estimators/answers.json")
AS_INPUT = {
    "vectors": np.array,
    "frame": pd.DataFrame,
    "grey": np.uint8,
    "colour": np.uint8,
    "sequences": lambda rows: [np.array(row) for row in rows],
    "strings": list,
}


def test_the_public_names_are_still_listed():
    names = {name.removeprefix("gdvm:") for name in SIGNATURES if "." not in name}
    assert names | {"InputError", "TrainingError"} <= set(gdvm.__all__)
    assert issubclass(gdvm.InputError, ValueError)
    assert issubclass(gdvm.TrainingError, RuntimeError)


@pytest.mark.parametrize("name", SIGNATURES)
def test_arguments_keep_their_names_order_and_defaults(name):
    then, now = SIGNATURES[name], parameters(resolve_name(name))
    assert now["positional"][: len(then["positional"])] == then["positional"]
    released, current = (each["positional"] + each["keyword"] for each in (then, now))
    assert [each for each in current if each in released] == released
    added = [each for each in current if each not in released]
    assert all("=" in each or "*" in each for each in added), "A new argument needs a default."


@pytest.mark.parametrize(("name", "attributes"), sample("attributes.json").items())
def test_classes_keep_their_attributes(name, attributes):
    assert set(attributes) <= set(dir(resolve_name(name)))


def test_own_data_is_read_kept_and_loaded_as_documented(tmp_path):
    survey, new_rows = tmp_path / "survey.csv", tmp_path / "new rows.csv"
    rows = (f"{i * 7 % 31}.5,{i * i % 17},{'yes' if i % 2 else 'no'}\n" for i in range(50))
    survey.write_text("age,visits,outcome\n" + "".join(rows))
    new_rows.write_text("age,visits\n3.5,4\n20.5,1\n8.5,9\n")

    name = own.keep(own.read(str(survey), own.Choices(label="outcome")), "host")
    data = catalogue.load(own.split(name, 3))
    new = inputs.read(catalogue.preprocessing(name), str(new_rows))

    assert name == sample("own-data.json")["name"]
    assert own.split(name, 3) == f"{name}-3"
    assert data.classes == ("no", "yes")
    assert [len(part.y) for part in (data.pool, data.validation, data.test)] == [32, 8, 10]
    np.testing.assert_allclose(new.x, sample("own-data.json")["new"], atol=1e-5)


def test_an_arff_file_is_read_as_a_table(tmp_path):
    path = tmp_path / "small.arff"
    path.write_text("@relation r\n@attribute x numeric\n@attribute y {a,b}\n@data\n1.5,b\n2,a\n")
    x, y = arff.read(path).columns
    assert (x.name, y.name) == ("x", "y")
    assert list(x.values) == [1.5, 2]


def test_an_exported_script_repeats_its_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(SAMPLES / "exported.py"))
    lines = capsys.readouterr().out.splitlines()
    printed = {line.split()[0]: ast.literal_eval(line.partition(": ")[2]) for line in lines}
    for arm, scores in sample("exported.json").items():
        assert {name: printed[arm][name] for name in scores} == pytest.approx(scores, abs=0.005)
    assert (tmp_path / "repeated.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("name", ANSWERS)
def test_a_saved_estimator_loads_and_gives_its_answers(name):
    estimator = joblib.load(SAMPLES / "estimators" / f"{name}.joblib")
    kind = ANSWERS[name]["inputs"]
    x = AS_INPUT[kind](sample("estimators/inputs.json")[kind])
    for method, expected in ANSWERS[name]["answers"].items():
        answer = getattr(estimator, method)(x)
        if method == "predict":
            assert answer.tolist() == expected
        else:
            np.testing.assert_allclose(answer, expected, rtol=1e-4, atol=1e-5)
    # A parameter that was added since needs a default on the class, or this fails.
    assert clone(estimator).get_params() == estimator.get_params()


def test_own_datas_classes_keep_their_earlier_names():
    found = own.read(
        {"a.csv": b"x,label\n" + b"".join(b"%d.5,%d\n" % (i, i % 2) for i in range(20))}
    )
    assert isinstance(found, own.Understood)
    assert isinstance(own.about(own.keep(found, "host")), own.Kept)
