import pytest

from gdvm.data import own

KINDS = ["mole", "wart", "spot"] * 8


@pytest.fixture
def archive(album):
    def make(folders, **columns):
        """24 images, in these folders in turn, and a table that names them."""
        files = album(*(f"{folders[n % len(folders)]}/p{n:02}.png" for n in range(24)))
        rows = zip((f"p{n:02}" for n in range(24)), *columns.values(), strict=True)
        text = "\n".join(map(",".join, [("picture", *columns), *rows]))
        return files | {"about.csv": text.encode()}

    return make


def labels(parsed):
    names = (path.rpartition("/")[2] for path in parsed.sources["file"])
    return [parsed.classes[k] for _, k in sorted(zip(names, parsed.y, strict=True))]


@pytest.mark.parametrize("folders", [("part_1", "part_2"), ("spring", "autumn"), ("0", "1")])
def test_folders_and_a_table_that_disagree_are_left_to_the_user(archive, folders):
    files = archive(folders, finding=KINDS)
    with pytest.raises(own.Ambiguous, match=r"about\.csv") as error:
        own.read(files)
    assert (error.value.choice, error.value.options) == ("label", ("finding", "folder"))
    assert labels(own.read(files, own.Choices(label="finding"))) == KINDS
    assert labels(own.read(files, own.Choices(label="folder"))) == [*folders] * 12


def test_a_column_that_names_storage_folders_does_not_make_them_classes(archive):
    with pytest.raises(own.Ambiguous, match="'finding'"):
        own.read(archive(("disk1", "disk2"), finding=KINDS, kept_on=["disk1", "disk2"] * 12))


@pytest.mark.parametrize("column", [KINDS, ["m", "w", "s"] * 8, [f"{n}.5" for n in range(24)]])
def test_folders_stand_if_the_table_agrees_or_has_no_labels(archive, column):
    assert labels(own.read(archive(KINDS[:3], finding=column))) == KINDS


def test_a_table_labels_the_part_that_has_no_class_folders(album):
    trained = [f"train/{kind}/images/t{n:02}.png" for n, kind in enumerate(KINDS)]
    files = album(*trained, *(f"val/images/v{n}.png" for n in range(6)))
    boxes = "".join(f"t{n:02}.png\t{n % 2 + 2}\t4\t9\t9\n" for n in range(0, 24, 3))
    listing = "".join(f"v{n}.png\t{KINDS[n + 1]}\t{n % 2 + 2}\t4\t9\t9\n" for n in range(6))
    parsed = own.read(
        files | {"train/mole/boxes.txt": boxes.encode(), "val/notes.txt": listing.encode()}
    )
    assert labels(parsed) == KINDS + KINDS[1:7]
    assert sorted(parsed.divide().test) == list(range(24, 30))


def test_folders_that_differ_in_case_are_one_class(album):
    folders = ("train/Cat", "train/Dog", "train/Cat", "train/Dog", "test/cat", "test/dog")
    parsed = own.read(album(*(f"{folders[n % 6]}/{n}.png" for n in range(18))))
    assert (parsed.classes, parsed.counts) == (("Cat", "Dog"), (9, 9))
