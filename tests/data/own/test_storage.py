import io
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gdvm.data import catalogue, inputs, own
from gdvm.data.backbones import client as backbones
from gdvm.data.backbones import networks
from gdvm.data.own import splits
from gdvm.errors import InputError
from gdvm.paths import home
from gdvm.plots import thumbnails

SAMPLE = Path(__file__).parents[2] / "samples" / "own-1"
TABLE = "id,size,site,label\n" + "".join(
    f"k{n},{n**2 if n % 9 else ''},{'uv'[n % 4 // 2]},{'ab'[n % 2]}\n" for n in range(50)
)


def kept(text=TABLE, owner="ann"):
    return own.keep(own.read({"plots.csv": text.encode()}), owner)


def sizes(data):
    return [len(part.y) for part in (data.pool, data.validation, data.test)]


def rows(x):
    return sorted(row.tobytes() for row in x)


def every_row(data):
    return rows(np.concatenate([data.whole.x, data.test.x]))


def test_stored_data_is_in_the_catalogue_in_every_split():
    name = kept()
    first, second, final = own.split(name, 1), own.split(name, 2), own.everything(name)
    assert [catalogue.title(n) for n in (name, second)] == ["plots", "plots, split 2"]
    assert sum(sizes(catalogue.load(first))) == len(catalogue.load(final).whole.y) == 50
    assert sizes(catalogue.load(first))[2] in (9, 10, 11)
    assert catalogue.load(first).fingerprint != catalogue.load(second).fingerprint
    assert (own.base(final), own.is_everything(final), own.is_everything(name)) == (
        name,
        True,
        False,
    )


def test_preprocessing_is_fitted_on_each_split_s_training_rows_alone():
    for name in (own.split(kept(), k) for k in (1, 2)):
        data = catalogue.load(name)
        assert data.pool.x[:, 0].mean() == pytest.approx(0, abs=1e-6)
        assert data.pool.x[:, 0].std() == pytest.approx(1)
        assert abs(data.whole.x[:, 0].mean()) > 1e-3


def test_owners_see_only_their_own_data_and_the_last_owner_deletes_it():
    name = kept(owner="ann")
    assert not own.owned_by("bob")
    assert not own.is_owned_by(name, "bob")
    own.remove(name, "bob")
    assert kept(owner="bob") == name
    assert own.is_owned_by(f"{name}-3+dinov2-small", "bob")
    assert own.bytes_used() == own.bytes_used("ann") == own.about(name).size > 0
    own.remove(name, "ann")
    assert ([k.title for k in own.owned_by("bob")], own.owned_by("ann")) == (["plots"], [])
    catalogue.load(name)
    own.remove(name, "bob")
    assert not catalogue.is_present(name)
    assert not list((home() / "own").iterdir())
    with pytest.raises(InputError, match="not here any more"):
        catalogue.load(name)


def test_a_name_cannot_be_a_path():
    assert not own.is_owned_by("own-../../x", "ann")
    assert not catalogue.is_present("own-../../x")


def test_the_first_stored_format_still_opens():
    shutil.copytree(SAMPLE, home() / "own")
    loaded = {k.title: catalogue.load(k.name) for k in own.owned_by("host")}
    assert {t: (d.classes, d.input_shape, sum(sizes(d))) for t, d in loaded.items()} == {
        "plots": (("a", "b"), (3,), 12),
        "tiles": (("blue", "red"), (3, 32, 32), 6),
    }


def test_damaged_or_newer_data_says_so():
    folder = home() / "own" / (name := kept(TABLE + "k,1,u,a\n"))
    (folder / "arrays.npz").write_bytes(b"PK")
    with pytest.raises(InputError, match="damaged"):
        catalogue.load(name)
    (folder / "about.json").write_text('{"version": 3}')
    with pytest.raises(InputError, match="newer"):
        catalogue.load(name)


def test_too_few_examples_to_split_are_not_stored():
    with pytest.raises(InputError, match="too few"):
        kept("a,label\n1,u\n2,v\n")


@given(
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 25)), min_size=2, max_size=60),
    st.integers(1, 99),
)
def test_a_split_uses_each_example_once_keeps_copies_together_and_trains_on_each_class(pairs, k):
    y = np.array([label for label, _ in pairs])
    groups = np.array([pairs.index(pair) for pair in pairs])
    division = splits.divide(y, groups, np.zeros(len(y), np.int8), str(k), zeroshot=False)
    assert sorted(np.concatenate(division)) == list(range(len(y)))
    assert sum(len(set(groups[part])) for part in division) == len(set(pairs))
    assert set(y[division.pool]) == set(y)


def test_a_split_keeps_the_proportions_of_the_classes():
    y = np.repeat([0, 1, 2], [100, 50, 10])
    test = splits.divide(y, np.arange(160), np.zeros(160, np.int8), "1", zeroshot=False).test
    assert np.bincount(y[test]).tolist() == [20, 10, 2]


def test_a_test_image_that_is_also_a_training_image_is_not_tested_on(album):
    files = album(*(f"{p}/{c}/{n}.png" for p in ("train", "test") for c in "ab" for n in range(3)))
    parsed = own.read(files | {"test/a/0.png": files["train/a/1.png"]})
    assert len(parsed.divide().test) == 5
    assert any("1 example that the training part has too" in text for text in parsed.warnings)


def how(name):
    return json.loads(json.dumps(catalogue.preprocessing(name)))


def test_new_rows_become_the_inputs_that_training_saw_without_the_stored_data():
    data, steps = catalogue.load(name := kept()), how(name)
    own.remove(name, "ann")
    cells = [line.split(",") for line in TABLE.split()]
    reordered = "\n".join(f"{site.upper()};extra;{size};{key}" for key, size, site, _ in cells)
    bare = "\n".join(",".join(row[:3]) for row in cells[1:])
    for text in (TABLE, reordered, bare):
        assert rows(inputs.read(steps, {"new.csv": text.encode()}).x) == every_row(data)
    new_inputs = inputs.read(steps, {"new.csv": b"id,size,site\nq7,,w\n"})
    assert (new_inputs.names, new_inputs.x[0, 1:].tolist()) == (("q7",), [0, 0])
    assert "'w'" in new_inputs.notes[0]
    with pytest.raises(InputError, match="lacks 'site'"):
        inputs.read(steps, {"new.csv": b"id,size\nq,1\n"})


def test_a_new_row_with_every_input_missing_keeps_its_place():
    new_inputs = inputs.read(how(kept()), {"new.csv": b"id,size,site\np,1,u\nq,,\nr,2,v\n"})
    assert new_inputs.names == ("p", "q", "r")


@pytest.mark.parametrize("side", [12, 80])
def test_new_images_become_the_inputs_that_training_saw(album, monkeypatch, side):
    calls = []

    def extract(pixels):
        calls.append(len(pixels))
        return pixels[:, ::100, ::100].reshape(len(pixels), -1).astype(np.float32)

    monkeypatch.setattr(networks, "load", lambda backbone: extract)
    monkeypatch.setattr(inputs, "_extractor", lambda backbone: extract)
    files = album(*(f"{c}/{n}.png" for c in "ab" for n in range(5)), side=side)
    name = own.keep(own.read(files), "ann")
    through = f"{name}+dinov2-small"
    assert not catalogue.is_present(through)
    for form in (through, own.split(through, 1), own.everything(through)):
        catalogue.ensure(form, lambda *progress: None)
    assert calls == [10]
    for form in (name, through):
        new_inputs = inputs.read(how(form), files | {"bad.png": b"?"})
        assert rows(new_inputs.x) == every_row(catalogue.load(form))
        assert (new_inputs.names, new_inputs.skipped) == (
            tuple(files),
            (("bad.png", "not an image"),),
        )
    own.remove(name, "ann")
    assert not list((home() / "cache").iterdir())


def test_oblong_images_are_square_tiles_on_the_lab_s_sheet(saved):
    shades = {f"{'ab'[n % 2]}/{n}.png": saved(np.full((20, 50), 9 * n, np.uint8)) for n in range(9)}
    x = catalogue.load(own.keep(own.read(shades), "ann")).pool.x
    sheet = Image.open(io.BytesIO(thumbnails.sheet(x)))
    assert sheet.size == (32 * thumbnails.COLUMNS, 32)
    assert sheet.getpixel((40, 5)) == x[1, 0, 0, 0]


def test_the_child_process_passes_on_why_a_backbone_cannot_run():
    with pytest.raises(InputError, match="needs images"):
        backbones.ensure(f"{kept()}+dinov2-small", lambda *progress: None)


def test_a_dark_digit_on_paper_is_inverted_for_mnist(saved):
    digit = catalogue.load("mnist-small").test.x[0]
    files = {"as is.png": saved(digit[0]), "paper.png": saved(255 - digit[0])}
    new_inputs = inputs.read(how("mnist-small"), files)
    assert (new_inputs.x == digit).all()
    assert "Inverted 1 image" in new_inputs.notes[0]
    row = ",".join(map(str, digit.ravel()))
    assert (inputs.read(how("mnist-small"), {"row.csv": row.encode()}).x == digit).all()


def test_points_for_a_catalogue_set_are_read_as_they_are():
    new_inputs = inputs.read(how("moons"), {"p.csv": b"x,y,label\n0.5,-1,A\n2,3,B\n"})
    assert new_inputs.x.tolist() == [[0.5, -1], [2, 3]]
