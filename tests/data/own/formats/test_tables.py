import csv
import gzip
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gdvm.data import own
from gdvm.errors import InputError
from tests.data.own.sample_tables import BODY, CLEAN, HEADER, meaning, read

MEANT = {
    "mass": [1200.5, 0.25, None, 7.5, 8, 9],
    "depth": [-3, 4, 5, -6, 7, 8],
    "site": ["Zürich", "Oslo", "Zürich", "Oslo", "Oslo", "Zürich"],
    "label": ["None", "NA", "mild", "None", "NA", "mild"],
}
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def quoted(mark):
    return "\n".join(",".join(f"{mark}{c}{mark}" for c in r.split(",")) for r in CLEAN.split())


SPELLINGS = {
    "clean": CLEAN,
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1200", "1.200"),
    "thousands spaces": GERMAN.replace("1200", "1\xa0200"),
    "thousands commas": CLEAN.replace("1200.5", '"1,200.5"'),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace("\n,", "\n?,").replace(",", "   "),
    "padding": CLEAN.replace(",", " , "),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "bare utf-16": CLEAN.encode("utf-16-be"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "separate accents": CLEAN.replace("ü", "u\u0308", 1),
    "gzip": gzip.compress(CLEAN.encode()),
    "title": "Survey, spring 2024\nExported by,me\n\n" + CLEAN,
    "padded title": "Survey;;;\n;;;\n" + GERMAN,
    "sep line": "sep=;\n" + GERMAN,
    "units": f"{HEADER}\nkg,m,,\n{BODY}",
    "groups": "Measured,,Noted,\n" + CLEAN,
    "totals": CLEAN + "Total,15,,\n",
    "footnote": CLEAN + "\nSource: our lab\n",
    "repeated header": CLEAN + HEADER,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "double quotes": quoted('"'),
    "single quotes": quoted("'"),
    "sloppy quotes": CLEAN.replace("Oslo", '"Oslo" '),
    "question mark": CLEAN.replace("\n,", "\n?,"),
    "NA": CLEAN.replace("\n,", "\nNA,"),
    "spreadsheet error": CLEAN.replace("\n,", "\n#DIV/0!,"),
    "accountant": CLEAN.replace("-3", "(3)").replace("-6", "−6").replace("7.5", "$7.50"),
    "R's row names": HEADER + "".join(f"\nr{n},{row}" for n, row in enumerate(BODY.split())),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_of_a_table_means_the_same(spelling):
    assert meaning(read(SPELLINGS[spelling])) == MEANT


@pytest.mark.parametrize("text", [BODY, GERMAN.split("\n", 1)[1], "0,1,2,3\n" + BODY])
def test_a_table_without_names_keeps_its_first_row(text):
    assert list(meaning(read(text)).values()) == list(MEANT.values())


def test_every_format_gives_the_same_table():
    import openpyxl
    import pyarrow
    from pyarrow import parquet

    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("rows")
    for row in (["A title"], [], list(MEANT), *zip(*MEANT.values(), strict=True)):
        sheet.append([None, *row])
    book.save(excel := io.BytesIO())
    parquet.write_table(pyarrow.table(MEANT), columnar := io.BytesIO())
    weka = (
        "@relation r\n@attribute mass real\n@attribute depth real\n@attribute site {Oslo,Zürich}\n"
        "@attribute verdict {None,NA,mild}\n@data" + ("\n" + BODY).replace("\n,", "\n?,")
    )
    files = {"t.XLSX": excel.getvalue(), "t.parquet": columnar.getvalue(), "t.arff": weka}
    for name, content in files.items():
        assert meaning(read(content, name)) == MEANT, name
    assert read(excel.getvalue(), "t.xlsx").sheets == ("Sheet", "rows")


def arrays(**named):
    np.savez(file := io.BytesIO(), **named)
    return file.getvalue()


def test_npz_keeps_its_division_and_its_class_names():
    x, y = np.arange(20.0).reshape(10, 2) / 4, np.arange(10) % 2
    content = arrays(x_train=x[:6], y_train=y[:6], x_test=x[6:], y_test=y[6:], classes=["u", "v"])
    parsed = read(content, "d.npz")
    assert meaning(parsed)["label"] == list("uv" * 5)
    assert sorted(parsed.divide().test) == [6, 7, 8, 9]


@pytest.mark.parametrize("axes", [(0, 1, 2, 3), (0, 2, 3, 1)])
def test_npz_images_may_have_their_channels_first_or_last(axes):
    x = np.random.default_rng(0).integers(0, 256, (6, 3, 8, 8), np.uint8)
    parsed = read(arrays(X=x.transpose(axes) / 255, y=np.arange(6) % 2), "d.npz")
    assert (parsed.images == x).all()


def test_pickles_are_refused():
    with pytest.raises(InputError, match="Python objects"):
        read(arrays(X=np.eye(4), y=np.array(list("abab"), object)), "d.npz")
    with pytest.raises(InputError, match="pickle"):
        read(b"\x80\x04.", "d.pkl")


def test_an_ambiguous_number_asks_for_the_decimal_mark():
    text = "a;label\n1,234;u\n2,345;v\n3,456;u\n"
    with pytest.raises(own.Ambiguous, match=r"row 2: '1,234' in column 'a'") as caught:
        read(text)
    assert caught.value.choice == "decimal"
    assert meaning(read(text, decimal=","))["a"] == [1.234, 2.345, 3.456]
    assert meaning(read(text, decimal="."))["a"] == [1234, 2345, 3456]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEADER, "no rows"),
        ("a\n1\n2\n", "only one column"),
        ("a,label\n1,u\n2,u\n", "only the class 'u'"),
        (CLEAN.replace("Oslo", '"Oslo', 1), "row 3: a quote is not closed"),
        (CLEAN.replace("Oslo,NA", "Oslo,Norway,NA"), "row 3 has 5 values"),
        ("a,target\n" + "".join(f"{n},{n / 7}\n" for n in range(50)), "measurements"),
        (bytes(range(1, 256)) * 4, "not a table"),
    ],
)
def test_an_unusable_table_is_refused_with_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_class_called_average_is_not_a_row_of_totals():
    assert read("grade,a\nGood,1\nGood,2\nAverage,3\nAverage,4\n", label="grade").counts == (2, 2)


WORDS = st.text("abcéß猫 ,;'\"", min_size=1, max_size=6).map(lambda text: f"w{text}w")


@given(
    values=st.lists(st.floats(-1e6, 1e6), min_size=8, max_size=30),
    classes=st.lists(WORDS, min_size=2, max_size=3, unique=True),
    separator=st.sampled_from(",;\t|"),
    mark=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    header=st.booleans(),
)
def test_what_a_csv_writer_writes_is_read_back(
    values, classes, separator, mark, encoding, quoting, header
):
    texts = [f"{value:.2f}" for value in values]
    labels = [classes[n % len(classes)] for n in range(len(values))]
    rows = [[text.replace(".", mark), "0", y] for text, y in zip(texts, labels, strict=True)]
    writer = csv.writer(file := io.StringIO(), delimiter=separator, quoting=quoting)
    writer.writerows([["a", "b", "kind"]] * header + rows)
    parsed = read(file.getvalue().encode(encoding), task="multiclass", use="1")
    assert list(meaning(parsed).values()) == [list(map(float, texts)), [0] * len(rows), labels]


@given(
    st.lists(
        st.sampled_from([*",,;\t\n\n\n\"' 0129.-ab?#\0", "label", "id", "é", "1e999"]), max_size=60
    ),
    st.sampled_from(["t.csv", "t.csv", "t.arff", "t.npz", "t.parquet", "t.zip"]),
)
def test_any_text_is_read_or_refused_with_a_message(pieces, name):
    try:
        parsed = read("".join(pieces), name)
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert len(parsed.classes) > 1
        assert all(len(feature.values) == parsed.n_samples for feature in parsed.features)
