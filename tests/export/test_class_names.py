"""Zero-shot data with no table of attributes is described by its classes' names."""

from pathlib import Path

import numpy as np
import pytest

from gdvm import InputError, load_model
from gdvm.data import own
from gdvm.data.backbones import class_vectors
from gdvm.training import presets

NAMES = ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen", "owl", "pig", "ram", "yak"]
NEW = ["sea_lion", "wolf"]
RNG = np.random.default_rng(0)
MEANINGS = dict(zip(NAMES + NEW, RNG.normal(size=(14, 4)), strict=True))
ZERO_SHOT = own.Choices(label="class", task="zeroshot")


@pytest.fixture(autouse=True)
def _small_encoder(monkeypatch):
    monkeypatch.setattr(class_vectors, "of", lambda names: np.array([MEANINGS[n] for n in names]))
    monkeypatch.setattr(class_vectors, "ATTRIBUTE_NAMES", ("e 1", "e 2", "e 3", "e 4"))


def rows(names, labels=None):
    x = [MEANINGS[name] for name in names] + 0.05 * RNG.normal(size=(len(names), 4))
    lines = (",".join([n, *map(str, row)]) for n, row in zip(labels or names, x, strict=True))
    return {"rows.csv": "\n".join(["class,p,q,r,s", *lines]).encode()}


def test_zero_shot_from_names_is_offered_and_not_guessed():
    parsed = own.read(rows(NAMES * 5), own.Choices(label="class"))
    assert parsed.task == "multiclass" and "zeroshot" in parsed.tasks


def test_a_model_that_learnt_from_names_takes_a_list_of_new_ones(train):
    data = own.everything(own.keep(own.read(rows(NAMES * 20), ZERO_SHOT), "host"))
    run = train(**presets.preset("auto", data, 240), stage="refit")
    model = load_model(run.id).with_classes({"new.txt": b"cat\r\nsea_lion\n\nwolf\n"})
    assert model.classes == NAMES + NEW and model.predict(rows(NEW)).labels == NEW
    with pytest.raises(InputError, match="only a name on each line"):
        model.with_classes({"attributes.csv": b"class,a,b\nwolf,1,2"})


@pytest.mark.parametrize("labels", [range(12), [f"class_{k}" for k in range(12)], "ABCDEFGHIJKL"])
def test_codes_do_not_describe_classes(labels):
    with pytest.raises(own.Ambiguous, match="Name them in words"):
        own.read(rows(NAMES * 5, list(map(str, labels)) * 5), ZERO_SHOT)


def test_names_do_not_stand_in_for_a_table_that_fits_no_class():
    files = rows(NAMES * 5) | {"attributes.csv": b"class,a,b\nEmmet,1,2\nBiene,3,4"}
    with pytest.raises(own.Ambiguous, match="a row for each class"):
        own.read(files, ZERO_SHOT)


def test_a_stored_model_that_learnt_from_names_still_takes_new_ones(monkeypatch):
    """The sample's encoder gave each class its place (p, q, r), repeated to 384 numbers."""
    monkeypatch.undo()
    places = {"wolf": [1, 1, 1], "yak": [-1, -1, 0]}
    monkeypatch.setattr(class_vectors, "of", lambda new: np.array([places[n] * 128 for n in new]))
    model = load_model(Path(__file__).parents[1] / "samples" / "class-names-model-1.zip")
    model = model.with_classes({"new.txt": b"wolf\nyak\n"})
    assert model.predict({"new.csv": b"p,q,r\n-1,-1,0\n1,1,1"}).labels == ["yak", "wolf"]
