from pathlib import Path

import numpy as np
import pytest

from gdvm.data import own
from tests.data.own.sample_tables import CLEAN, HEADER, meaning, read

UCI = Path(__file__).parents[5] / "shared" / "data" / "uci"


def test_labels_come_back_as_written_and_in_order():
    parsed = read("a,y\n" + "".join(f"{n}.5,{y}\n" for n, y in enumerate(["10", "-1", "007"] * 2)))
    assert parsed.classes == ("-1", "007", "10")


def test_unlabelled_rows_and_stray_words_are_reported():
    parsed = read(CLEAN.replace("8,7,Oslo,NA", "8,7,Oslo,").replace("0.25", "about 1"))
    assert parsed.skipped == (("table.csv, row 6", "has no label"),)
    assert any("'about 1' in table.csv, row 3" in warning for warning in parsed.warnings)
    assert any("Only one example of 'NA'" in warning for warning in parsed.warnings)


def passengers():
    return "PassengerId,Survived,Name,Age,Born,Story,Port\n" + "".join(
        f"{n + 1},{n % 2},Name{n},{20 + n % 7},1890-01-{n % 28 + 1:02},was seen on deck {n},"
        f"{'CQS'[n % 3]}\n"
        for n in range(40)
    )


def test_the_label_is_found_by_name_and_identifiers_are_left_out():
    parsed = read(passengers())
    assert (parsed.label, parsed.input_shape) == (("Survived",), (4,))
    reasons = {name: reason.split()[0] for name, reason in parsed.left_out}
    assert reasons == {"PassengerId": "an", "Name": "an", "Born": "dates", "Story": "free"}


@pytest.mark.parametrize(
    ("header", "row", "label"),
    [
        ("400,410,420,oil\n", "0.{n},0.5,0.1,{word}", "oil"),
        ("x,y,colour\n", "{n}.5,{digit},{word}", "colour"),
        ("a,kind,when\n", "{n}.5,{word},2020-01-0{digit}", "kind"),
        ("", "{digit},0.{n},{n}00", "column 1"),
        (",,,1.5,u\n", "0.{n},0.5,0.1,0.2,{word}", "column 5"),
    ],
)
def test_a_label_with_an_unusual_name_is_found_and_no_row_is_lost(header, row, label):
    rows = [row.format(n=n, word="uv"[n % 2], digit=n % 3 + 1) for n in range(1, 31)]
    parsed = read(header + "\n".join(rows))
    assert (parsed.label, parsed.skipped, len(parsed.classes) < 4) == ((label,), (), True)


def test_guesses_can_be_overruled():
    parsed = read(passengers(), label="port", leave_out="Age", use="PassengerId")
    assert list(meaning(parsed)) == ["PassengerId", "Survived", "label"]
    assert parsed.classes == ("C", "Q", "S")
    with pytest.raises(own.Ambiguous, match="no column 'Deck'") as caught:
        read(passengers(), label="Deck")
    assert "Port" in caught.value.options


def test_a_column_that_repeats_the_label_is_pointed_out():
    text = "a,name,target\n" + "".join(f"{n / 4},{'uv'[n % 2]},{n % 2}\n" for n in range(20))
    assert "'name' gives the label away" in read(text).warnings[0]


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        ("a,tags\n1,u;v\n2,u\n3,\n4,v\n", {}),
        ("a,labels\n1,u v\n2,u\n3,\n4,v\n", {}),
        ("a,y\n1,\"['u', 'v']\"\n2,['u']\n3,[]\n4,['v']\n", {}),
        ("a,u,v\n1,1,1\n2,1,0\n3,0,0\n4,0,1\n", {"label": ("u", "v")}),
        ("a,u,v\n1,1,1\n2,1,0\n3,0,0\n4,0,1\n", {"task": "multilabel"}),
    ],
)
def test_several_labels_may_share_a_cell_or_have_a_column_each(text, choices):
    parsed = read(text, **choices)
    assert (parsed.task, parsed.classes) == ("multilabel", ("u", "v"))
    assert parsed.y.tolist() == [[1, 1], [1, 0], [0, 0], [0, 1]]


@pytest.mark.parametrize(
    "names", [["low", "very low", "high", "very high"], ["Yes", "Yes, often", "No", "No, never"]]
)
def test_labels_of_several_words_are_one_label(names):
    parsed = read("a;label\n" + "".join(f"{n}.5;{names[n % 4]}\n" for n in range(12)))
    assert (parsed.task, set(parsed.classes)) == ("multiclass", set(names))


@pytest.mark.parametrize("header", [True, False])
def test_rows_of_pixels_are_images(header):
    x = np.random.default_rng(0).integers(0, 256, (30, 1, 28, 28))
    x[..., -1] = 0
    rows = [[n % 3, *image.ravel()] for n, image in enumerate(x)]
    rows = [["label", *(f"pixel{n}" for n in range(784))]] * header + rows
    text = "\n".join(",".join(map(str, row)) for row in rows)
    parsed = read(text)
    assert (parsed.images == x).all()
    assert parsed.counts == (10, 10, 10)
    assert read(text, pixels=False).input_shape == (784,)


def test_a_hundred_answers_are_not_an_image():
    answers = np.random.default_rng(0).integers(1, 6, (40, 100))
    text = "\n".join(",".join(map(str, [*row, "uv"[n % 2]])) for n, row in enumerate(answers))
    assert read(text).input_shape == (100,)


def test_train_and_test_files_are_one_table_unless_the_test_has_no_labels():
    more = f"{HEADER}\n1,1,Oslo,mild\n2,2,Oslo,NA\n"
    files = {"train.csv": CLEAN.encode(), "test.csv": more.encode(), "other.csv": b"a,b\n1,2"}
    assert sorted(own.read(files).divide().test) == [6, 7]
    parsed = own.read(files | {"test.csv": b"mass,depth,site\n1,2,Oslo\n"})
    assert parsed.n_samples == 6
    assert [name for name, _ in parsed.skipped] == ["other.csv", "test.csv"]


@pytest.mark.skipif(not UCI.is_dir(), reason="The UCI tables are not beside the checkout.")
@pytest.mark.parametrize(
    ("name", "width", "counts"),
    [
        ("sonar", 60, {"M": 111, "R": 97}),
        ("ionosphere", 34, {"b": 126, "g": 225}),
        ("breast-cancer-wisconsin", 9, {"2": 458, "4": 241}),
        ("pima-indians-diabetes", 8, {"0": 500, "1": 268}),
        ("heart-statlog", 13, {"1": 150, "2": 120}),
    ],
)
def test_the_uci_tables_match_their_descriptions(name, width, counts):
    parsed = own.read(UCI / f"{name}.csv")
    assert parsed.input_shape == (width,)
    assert dict(zip(parsed.classes, parsed.counts, strict=True)) == counts


@pytest.mark.parametrize("heading", ["Bemerkung", "status", "tags"])
@pytest.mark.parametrize("gap", ["", "NA"])
def test_a_column_that_is_mostly_empty_is_not_guessed_to_be_the_label(heading, gap):
    rows = [
        f"{n * 7 % 11}.5,{'uvw'[n % 3]},{['', 'late', 'ill'][n % 3] * (n < 15) or gap}"
        for n in range(60)
    ]
    parsed = read("\n".join([f"age,Tarif,{heading}", *rows]))
    assert (parsed.label, parsed.n_samples) == (("Tarif",), 60)


@pytest.mark.parametrize(("unlabelled", "is_warned"), [(5, False), (6, True), (40, True)])
def test_losing_more_than_a_tenth_is_the_first_warning(unlabelled, is_warned):
    rows = [f"{n * 7 % 11}.5,{'uv'[n % 2] * (n >= unlabelled)}" for n in range(50)]
    first = "".join(read("\n".join(["a,label", *rows])).warnings[:1])
    assert first.startswith(f"{unlabelled} of 50 examples") == is_warned


def test_a_class_whose_rows_are_all_ragged_gets_a_warning():
    rows = [f"{n * 7 % 11}.5,{'uv'[n % 2] if n > 2 else 'Paris, TX'}" for n in range(60)]
    assert "No example of 'Paris'" in read("\n".join(["a,label", *rows])).warnings[0]
