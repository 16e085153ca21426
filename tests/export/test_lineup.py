"""Predictions and latents can be matched with the user's rows."""

import csv
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import gdvm
from gdvm.data import own
from gdvm.export import jobs
from gdvm.paths import home

RELEASED = Path(__file__).parents[1] / "samples" / "own-models-1"


def table(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


@pytest.fixture
def flags():
    """From the first release: `member` is True or False, and decides between yes and no."""
    return gdvm.load_model(RELEASED / "flags")


def test_each_row_given_has_a_row_of_output_with_its_number_and_name(flags):
    text = (
        'Guests\n\nИмя,id,member,width\nAnn,7,True,0\n"Bo\nBo",7,False,0\n,,,\n\n'
        "Cy,,TRUE,0\nDi,8,False\nEd,9\nFay,9,0,0\n\n"
    )
    answers = flags.predict({"new.csv": text.encode()})
    assert answers.names == ("1", "2", "5", "8")
    rows = table(answers.csv(latent=True))
    assert [(row["row"], row["Имя"], row["id"], row["prediction"]) for row in rows] == [
        ("1", "Ann", "7", "yes"),
        ("2", "Bo\nBo", "7", "no"),
        ("3", "", "", ""),
        ("4", "", "", ""),
        ("5", "Cy", "", "yes"),
        ("6", "Di", "8", ""),
        ("7", "Ed", "9", ""),
        ("8", "Fay", "9", "no"),
    ]
    assert [row["note"].startswith("skipped") for row in rows] == [not row["mu_1"] for row in rows]


def test_a_user_s_heading_does_not_hide_one_of_ours(flags):
    (row,) = table(flags.predict({"n.csv": b"row,note,member,width\nr9,hi,True,0.5\n"}).csv())
    assert [row[key] for key in ("row", "row (2)", "note", "note (2)")] == ["1", "r9", "", "hi"]


def test_an_image_that_cannot_be_read_keeps_its_place():
    image = (RELEASED / "new" / "deep.png").read_bytes()
    answers = gdvm.load_model(RELEASED / "deep").predict({"a.png": b"?", "b.png": image})
    first, second = table(answers.csv())
    assert (first["input"], first["prediction"], first["note"]) == (
        "a.png",
        "",
        "skipped: not an image",
    )
    assert (second["input"], second["prediction"]) == ("b.png", answers.labels[0])


@pytest.mark.parametrize(
    ("name", "expected"), json.loads((RELEASED / "answers.json").read_text()).items()
)
def test_models_of_the_first_release_answer_as_they_did(name, expected):
    answers = gdvm.load_model(RELEASED / Path(name).stem).predict(RELEASED / "new" / name)
    np.testing.assert_allclose(answers.scores, expected, atol=1e-5)


def test_a_model_without_a_stored_range_still_warns_of_far_values(flags):
    (warning,) = flags.predict({"n.csv": b"member,width\nTrue,0.5\nTrue,850\n"}).warnings
    assert "'width'" in warning and "850 in row 2" in warning


def people(first="p"):
    rows = [
        f"{first}{n // 2},{n * 7 % 61}.5,{'uvw'[n * n % 7 % 3]}" if n % 9 else ""
        for n in range(1, 61)
    ]
    return ["Person ID,size,label", *rows]


@pytest.mark.parametrize("stage", ["live", "search"])
def test_latents_name_the_rows_that_they_are_of(store, train, stage):
    lines = people()
    name = own.keep(own.read({"t.csv": "\n".join(lines).encode()}), "host")
    run = train(data=name, n_train=20, network="wide", stage=stage)
    rows = table(jobs.make(store, run, run.arms[0], "latents.csv")[0])
    model = gdvm.load_model(run.id)
    for row in rows:
        line = lines[int(row["row"])]
        assert line.split(",")[::2] == [row["Person ID"], row["label"]]
        mu = model.predict({"n.csv": f"{lines[0]}\n{line}".encode()}).mu
        assert mu[0, 0] == pytest.approx(float(row["mu_1"]), abs=1e-4)
    assert rows


def test_the_same_examples_under_other_names_are_other_data():
    first, again, other = (
        own.keep(own.read({"t.csv": "\n".join(people(letter)).encode()}), "host")
        for letter in "ppq"
    )
    assert first == again != other


def test_latents_of_data_from_the_first_release_have_no_rows(store, train):
    shutil.copytree(RELEASED.with_name("own-1"), home() / "own")
    (name,) = (stored.name for stored in own.owned_by("host") if stored.kind == "table")
    run = train(data=name, n_train=6, network="wide")
    assert list(table(jobs.make(store, run, run.arms[0], "latents.csv")[0])[0])[-1] == "sigma_2"


def test_a_running_number_is_carried_along_though_the_model_uses_it(train):
    rows = "".join(f"{1001 + n},{n * 7 % 11}.5,{'uv'[n // 20]}\n" for n in range(40))
    name = own.keep(own.read({"t.csv": f"Vial,size,label\n{rows}".encode()}), "host")
    model = gdvm.load_model(train(data=name, n_train=20, network="wide").id)
    answers = model.predict({"n.csv": b"Vial,size\n1009,1.5\n1003,2.5\n"})
    assert [row["Vial"] for row in table(answers.csv())] == ["1009", "1003"]
