"""What own data is called, and the warnings that stay with it."""

import shutil
from pathlib import Path

import pytest

from gdvm import InputError
from gdvm.data import catalogue, own
from gdvm.data.own import owners, storage


def table(rows, extra=""):
    lines = "".join(f"{n * 7 % 13},{n * 5 % 11}.{n},{'ab'[n % 2]}\n" for n in range(rows))
    return f"x,y,label\n{lines}{extra}".encode()


def test_data_is_named_after_the_table_that_was_read():
    uploads = {"first.csv": table(60), "second.csv": table(90)}
    parsed = own.read(uploads, own.Choices(sheet="second.csv"))
    assert (parsed.title, parsed.n_samples) == ("second", 90)
    parts = {"first.csv": table(60), "train.csv": table(90), "test.csv": table(20)}
    assert own.read(parts).title == "train"
    assert (
        own.read({"attributes.csv": b"class,size\na,1\nb,2", "pets.csv": table(60)}).title == "pets"
    )


def test_a_new_title_is_the_owners_alone_and_outlasts_another_upload():
    parsed = own.read({"mine.csv": table(60)})
    name = own.keep(parsed, "ann")
    fingerprint = catalogue.load(name).fingerprint
    own.rename(name, "ann", "  Spring\n<b>survey ")
    assert own.keep(parsed, "ann") == name
    assert catalogue.title(name) == "Spring <b>survey"
    assert catalogue.load(name).fingerprint == fingerprint
    with pytest.raises(InputError, match="no such data"):
        own.rename(name, "bob", "Taken")
    own.keep(parsed, "bob")
    titles = [own.owned_by(owner)[0].title for owner in ("ann", "bob")]
    assert [*titles, catalogue.title(name)] == ["Spring <b>survey", "mine", "mine"]
    own.rename(name, "ann", "")
    assert own.owned_by("ann")[0].title == "mine"


def test_stored_data_shows_the_warnings_of_its_import(opened):
    name = own.keep(own.read({"mine.csv": table(60, "1,2.5,c\n3,4.5,c\n")}), "host")
    assert "Fewer than" in opened("data", data=name).warning[0].value


def test_the_sample_owners_file_still_opens():
    name = own.keep(own.read({"mine.csv": table(60)}), "host")
    sample = Path(__file__).parents[1] / "samples" / "own-owner-1.json"
    shutil.copy(sample, owners.path(storage.folder(name), "host"))
    assert catalogue.title(name) == "My survey"
    assert own.warnings(name, "host") == ("Fewer than 5 examples of 'c'.",)
