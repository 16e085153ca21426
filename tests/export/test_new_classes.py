"""A zero-shot model takes new classes, by their attributes, when it predicts."""

import csv
import io

import numpy as np
import pytest

from gdvm import InputError, load_model
from gdvm.cli import main
from gdvm.data import catalogue, own
from gdvm.training import examples, presets

RNG = np.random.default_rng(0)
VECTORS = RNG.normal(size=(15, 4)) + np.array([0, -20, 0, 5])  # The last three lack examples.
NEW = ["kind12", "kind13", "kind14"]


def table(heading, names, rows):
    lines = (
        ",".join([name, *(f"{v:.4f}" for v in row)]) for name, row in zip(names, rows, strict=True)
    )
    return "\n".join([heading, *lines]).encode()


def rows_of(classes):
    x = VECTORS[classes] + 0.05 * RNG.normal(size=(len(classes), 4))
    return table("class,p,q,r,s", [f"kind{k}" for k in classes], x)


def attributes_of(classes):
    return table("class,a,b,c,d", [f"kind{k}" for k in classes], VECTORS[classes])


@pytest.fixture
def final_run(train):
    files = {
        "rows.csv": rows_of(np.arange(240) % 12),
        "attributes.csv": attributes_of(np.arange(12)),
    }
    data = own.everything(own.keep(own.read(files, own.Choices(label="class")), "host"))
    return train(**presets.preset("auto", data, 240), stage="refit")


def test_a_model_of_all_examples_knows_every_class_and_takes_new_ones(final_run, tmp_path, capsys):
    assert examples.task(final_run.recipe).seen.all()
    model = load_model(final_run.id)
    known = model.predict({"new.csv": rows_of(np.arange(12))})
    assert np.mean(np.array(known.labels) == [f"kind{k}" for k in range(12)]) > 0.8

    (tmp_path / "rows.csv").write_bytes(rows_of([12, 13, 14]))
    (tmp_path / "all.csv").write_bytes(attributes_of(np.arange(15)))
    extended = model.with_classes({"new.csv": attributes_of([12, 13, 14])})
    assert extended.predict(tmp_path / "rows.csv").labels == NEW
    centred = VECTORS - VECTORS[:12].mean(axis=0)
    expected = centred[12:] / np.linalg.norm(centred[12:], axis=1, keepdims=True)
    assert extended.card["class_vectors"][12:] == pytest.approx(expected, abs=1e-3)
    assert model.classes == list(catalogue.load(final_run.recipe.data).classes)

    paths = [str(tmp_path / "rows.csv"), "--attributes", str(tmp_path / "all.csv")]
    assert main(["predict", final_run.id, *paths]) == 0
    printed = csv.DictReader(io.StringIO(capsys.readouterr().out))
    assert [row["prediction"] for row in printed] == NEW


def test_a_table_that_does_not_describe_new_classes_is_refused_with_the_reason(final_run, train):
    model = load_model(final_run.id)
    for content, reason in [
        (b"class,a,b,c\nnew,1,2,3", "lacks 'd'"),
        (b"class,a,b,c,d\nnew,1,2,3,4\nnext,2,5,,4", "'c' of new.csv needs a number"),
        (b"class,a,b,c,d\nnew,1,2,3,4\nNew,2,2,3,4", "a name of its own"),
        (attributes_of([0, 1]), "trained on every class"),
    ]:
        with pytest.raises(InputError, match=reason):
            model.with_classes({"new.csv": content})
    with pytest.raises(InputError, match="Only a zero-shot model"):
        load_model(train().id).with_classes({"new.csv": attributes_of([12, 13])})


def test_the_order_and_direction_of_the_table_do_not_matter(train):
    model = load_model(train(data="fashion-dyed").id)
    names = model.card["attribute_names"]
    vector = np.arange(len(names))
    by_row = table(",".join(["class", *names[::-1]]), ["new"], [vector[::-1]])
    by_column = table("attribute,new", names, vector[:, None])
    first, second = (model.with_classes({"new.csv": t}).card for t in (by_row, by_column))
    assert first == second and first["attributes"][-1] == vector.tolist()
    with pytest.raises(InputError, match="negative values"):
        model.with_classes({"new.csv": table("attribute,new", names, -vector[:, None])})
