import pytest

from gdvm.data import own
from gdvm.errors import InputError
from tests.data.own.sample_images import pets


@pytest.mark.parametrize(
    ("names", "tested"),
    [
        (pets(), 0),
        (pets("outer/inner/"), 0),
        (pets("train/"), 0),
        (pets("data\\"), 0),
        ([*pets("all/train/"), *pets("all/Test/")], 6),
        ([*pets("seg_train/seg_train/"), *pets("seg_test/seg_test/")], 6),
        ([*pets("training_set/"), *pets("val/")], 6),
        ([*pets("train/"), "test/cat/9.png"], 1),
        (
            [
                f"{kind}/{p}/{n}.png"
                for kind in ("cat", "dog")
                for p in ("train", "test")
                for n in "12"
            ],
            4,
        ),
    ],
)
def test_each_layout_of_folders_gives_the_classes_and_the_test_part(album, zipped, names, tested):
    parsed = own.read({"pets.zip": zipped(album(*names))})
    assert (parsed.title, parsed.classes, parsed.n_samples) == ("pets", ("cat", "dog"), len(names))
    assert (parsed.parts > 0).sum() == tested
    assert not parsed.skipped


def test_train_is_a_class_among_vehicles(album):
    assert own.read(album("car/1.png", "train/1.png")).classes == ("car", "train")


@pytest.mark.parametrize(
    "table",
    [
        "file,label\n1.png,cat\n2.png,dog\n3.png,cat\n",
        "1.png;cat\n2.png;dog\n3.png;cat\n",
        "animal,id\ncat,1\ndog,2\ncat,3\n",
        "path,width,class\nC:\\me\\img\\1.PNG,8,cat\nimg/2.png,8,dog\n./3.png,8,cat\n",
        "file,cat,dog\n1.png,1,0\n2.png,0,1\n3.png,1,0\n",
        ",label\n1.png,cat\n2.png,dog\n3.png,cat\n",
    ],
)
def test_a_table_labels_images(album, table):
    files = album("img/1.png", "img/2.png", "img/3.png", "img/4.png")
    parsed = own.read(files | {"labels.csv": table.encode()})
    assert (parsed.classes, parsed.y.tolist()) == (("cat", "dog"), [0, 1, 0])
    assert parsed.skipped == (("img/4.png", "has no label in labels.csv"),)


@pytest.mark.parametrize(
    "table",
    [
        "file,tags\n1.png,cat|dog\n2.png,dog\n9.png,cat\n",
        "file,cat,dog\n1.png,1,1\n2.png,0,1\n9.png,1,0\n",
        "file,label\n1.png,cat\n1.png,dog\n2.png,dog\n9.png,cat\n",
    ],
)
def test_an_image_may_have_several_labels(album, table):
    parsed = own.read(album("1.png", "2.png") | {"labels.csv": table.encode()})
    assert (parsed.task, parsed.y.tolist()) == ("multilabel", [[1, 1], [0, 1]])
    assert parsed.skipped[0].reason == "no image is called '9.png'"


def test_a_table_of_sizes_does_not_overrule_the_folders(album):
    table = "file,width\n" + "".join(f"{name},{n % 2 + 8}\n" for n, name in enumerate(pets()))
    assert own.read(album(*pets()) | {"sizes.csv": table.encode()}).classes == ("cat", "dog")


@pytest.mark.parametrize("transposed", [False, True])
def test_a_table_of_attributes_makes_the_task_zero_shot(album, transposed):
    rows = [["class", "legs", "fur"], *([c, str(n), "1"] for n, c in enumerate("hgfedcba"))]
    table = "\n".join(map(",".join, zip(*rows, strict=True) if transposed else rows))
    files = album(*(f"{c}/{n}.png" for c in "abcdefgh" for n in range(4)))
    files["attributes.csv"] = table.encode()
    parsed = own.read(files)
    assert parsed.attributes.matrix.tolist() == [[7 - n, 1] for n in range(8)]
    for form in ("", "1"):
        pool, validation, test = (set(parsed.y[rows]) for rows in parsed.divide(form))
        assert len(test) == len(validation - pool) == 2
        assert not test & (pool | validation)
    assert own.read(files, own.Choices(task="multiclass")).task == "multiclass"


def test_images_without_classes_are_refused(album):
    for names in (["1.png", "2.png"], ["train/1.png", "test/2.png"], ["cat/1.png"]):
        with pytest.raises(InputError, match="folder of its own"):
            own.read(album(*names))


@pytest.mark.parametrize(
    ("pattern", "classes"),
    [
        ("train/{c}.{n}", ("cat", "dog")),
        ("{c}_{n:03}", ("great_dane", "pug")),
        ("{c} ({n})", ("Kühe", "собаки")),
        ("{c}{n}", ("猫", "犬")),
        ("{n}-{c}", ("cat", "dog")),
        ("{c}_{n}_{n}", ("type1", "type2")),
        ("{c}_{n}", ("class_1", "class_2")),
        ("{c}_{n}", ("3", "7")),
        ("{c}_x{n}f{n}e", ("cat", "dog")),
        ("{c}-{n}-x{n}e", ("red-fox", "red-panda")),
        ("{c}_{n}", ("photo", "drawing")),
        ("img_{n}_{c}", ("cat", "dog")),
    ],
)
def test_file_names_give_the_classes_where_no_folder_does(album, pattern, classes):
    parsed = own.read(album(*(pattern.format(c=classes[n % 2], n=n) + ".png" for n in range(8))))
    assert dict(zip(parsed.classes, parsed.counts, strict=True)) == dict.fromkeys(classes, 4)


@pytest.mark.parametrize(
    "starts",
    [("IMG_", "DSC"), ("image", "photo "), ("train_", "test_"), ("20240101_", "20240102_")],
)
def test_the_names_that_cameras_give_are_no_classes(album, starts):
    with pytest.raises(InputError, match="folder of its own"):
        own.read(album(*(f"{starts[n % 2]}{n:04}.png" for n in range(8))))


@pytest.mark.parametrize("lost", ["owl/1.png", "owl/1.cr2", "owl.zip"])
def test_a_lost_class_is_the_first_warning(album, zipped, lost):
    files = album(*(f"{kind}/{n}.png" for kind in ("cat", "dog") for n in range(10)))
    assert not own.read({"p.zip": zipped(files | {"notes/1.txt": b"?"})}).warnings
    (warning,) = own.read({"p.zip": zipped(files | {lost: b"?"})}).warnings
    assert "No example of 'owl'" in warning and lost in warning


def test_a_class_whose_listed_images_are_absent_is_warned_of(album):
    table = b"file,label\n1.png,cat\n2.png,dog\n3.png,owl\n"
    assert "'owl'" in own.read(album("1.png", "2.png") | {"labels.csv": table}).warnings[0]
