"""Files as Orange, survey tools, Embedding Projector, Hugging Face and Mulan write them."""

import io
import json

import numpy as np
import pyarrow
import pytest
from pyarrow import parquet

from gdvm.data import catalogue, inputs, own
from gdvm.errors import InputError
from tests.data.own.sample_tables import meaning, read

KINDS = ["oak", "elm", "red fir"] * 10
SIZES = [n * 7 % 11 + 0.5 for n in range(30)]
BODY = "".join(
    f"{kind}\t{SIZES[n]}\t{n % 2 + 1}\t{'uv'[n % 4 // 2]}\n" for n, kind in enumerate(KINDS)
)


@pytest.mark.parametrize(
    "header",
    [
        "tree\tsize\tsoil\tplot\ndiscrete\tcontinuous\tdiscrete\tstring\nclass\t\t\tmeta\n",
        "tree\tsize\tsoil\tplot\nd\tc\td\td\nc\t\t\ti\n",
        "tree\tsize\tsoil\tplot\noak elm red\\ fir\tcontinuous\t1 2\tu v\nclass\t\tunit=cm\tm\n",
        "Our trees\n\ntree\tsize\tsoil\tplot\nd\tc\td\ts\nclass\t\t\tmeta\n",
        "cD#tree\tC#size\tD#soil\tmS#plot\n",
    ],
)
def test_orange_s_header_gives_the_label_the_categories_and_what_is_no_input(header):
    parsed = read(header + BODY, "t.tab")
    assert meaning(parsed) == {"size": SIZES, "soil": list("12" * 15), "label": KINDS}


def test_orange_s_roles_may_be_empty():
    parsed = read("tree\tsize\tsoil\tplot\nd\tc\tc\td\n\t\t\t\n" + BODY, "t.tab", label="tree")
    assert meaning(parsed)["label"] == KINDS


def test_units_and_a_few_answers_are_not_taken_for_a_multi_row_header():
    assert meaning(read("tree\tsize\tsoil\tplot\n\td\ts\t\n" + BODY, label="tree"))["size"] == SIZES
    assert read("Q1,Q2\nred,u\nblue,v\nblue,v\nblue,w\n", header=True).n_samples == 4


def test_answers_c_and_d_are_no_header():
    assert read("a,b,label\n" + "c,d,c\nc,c,c\nd,d,d\nd,c,d\n" * 3).n_samples == 12


IMPORT_IDS = "\t".join(f'{{"ImportId":"QID{n}"}}' for n in range(4))


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (f"Q1\tQ2\tQ3\tQ4\nTree\tSize\tSoil\tPlot\n{IMPORT_IDS}\n", ("Q1", "Q2", "Q3", "Q4")),
        ("Q1\tQ2\tQ3_1\tQ3_2\nWelcher Baum\tWie groß\tBoden\tLage\n", ("Q1", "Q2", "Q3_1", "Q3_2")),
        (
            "tree\tsize\tsoil\tplot\nWhich tree?\tHow big?\tSoil\tPlot\n",
            ("tree", "size", "soil", "plot"),
        ),
        (
            "Tree?\tSize?\tWhere?\t\nResponse\tOpen-Ended Response\tsoil\tplot\n",
            ("Tree?", "Size?", "Where?: soil", "Where?: plot"),
        ),
    ],
)
def test_a_survey_s_further_header_rows_are_no_examples(header, names):
    parsed = read(header + BODY, label="1")
    assert (parsed.columns, meaning(parsed)["label"]) == (names, KINDS)


@pytest.mark.parametrize("header", ["", "name\ttree\n"])
def test_vectors_and_their_metadata_are_one_table(header):
    x = np.random.default_rng(0).normal(size=(30, 5)).round(3)
    lines = [f"t{n}\t{kind}" if header else kind for n, kind in enumerate(KINDS)]
    lines[4] = lines[4].removesuffix("elm")  # It has no label, and must not shift the others.
    files = {
        "vecs.tsv": "".join("\t".join(map(str, row)) + "\n" for row in x).encode(),
        "meta.tsv": (header + "\n".join(lines) + "\n").encode(),
    }
    *columns, labels = meaning(parsed := own.read(files)).values()
    assert (np.transpose(columns) == np.delete(x, 4, axis=0)).all()
    assert labels == KINDS[:4] + KINDS[5:]
    how = catalogue.preprocessing(own.keep(parsed, "ann"))
    assert (inputs.read(how, files).x == inputs.read(how, {"v.tsv": files["vecs.tsv"]}).x).all()
    with pytest.raises(InputError, match="lines for 30 vectors"):
        own.read(files | {"meta.tsv": b"oak\nelm\n"})


def test_a_stray_line_does_not_shift_the_metadata():
    vectors = "".join(f"{size}\t{size / 2}\n" for size in SIZES).encode()
    text = "\n".join(KINDS)
    spaced = own.read(
        {"v.tsv": b"Vectors\n" + vectors, "meta.tsv": text.replace("\n", "\n\n", 1).encode()}
    )
    assert meaning(spaced)["label"] == KINDS
    with pytest.raises(InputError, match="31 lines for 30 vectors"):
        own.read({"v.tsv": vectors, "meta.tsv": f"{text}\noak".encode()})


def columnar(metadata=None, **columns):
    table = pyarrow.table(columns).replace_schema_metadata(metadata)
    parquet.write_table(table, file := io.BytesIO())
    return file.getvalue()


def test_parquet_s_lists_are_inputs_only_if_they_are_vectors():
    lists = {
        "tags": [["a"], ["a", "b"], None] * 10,
        "ragged": [[0.5], [1.5, 2.0], []] * 10,
        "nested": [[{"a": "b"}]] * 30,
        "record": [{"a": "b"}] * 30,
        "counts": [[n % 4, n % 5] for n in range(30)],
        "vector": [[n / 7, n % 9 / 7] for n in range(30)],
    }
    parsed = read(columnar(size=SIZES, tree=KINDS, **lists), "t.parquet")
    assert list(meaning(parsed)) == ["size", "vector 1", "vector 2", "label"]
    assert parsed.label == ("tree",)
    assert {name for name, _ in parsed.left_out} == lists.keys() - {"vector"}


@pytest.mark.parametrize("labels", [[["0"], ["0", "1"]], [[0], [0, 1]]])
def test_a_list_may_hold_the_labels(labels):
    parsed = read(columnar(size=SIZES, tags=labels * 15), "t.parquet")
    assert (parsed.task, parsed.counts) == ("multilabel", (30, 15))


@pytest.mark.parametrize("as_records", [True, False])
def test_parquet_s_images_are_the_inputs(album, as_records):
    files = album(*(f"{'ab'[n % 2]}/{n:02}.png" for n in range(12)))
    cells = [{"bytes": raw, "path": name} if as_records else raw for name, raw in files.items()]
    names = {"huggingface": json.dumps({"info": {"features": {"kind": {"names": ["a", "b"]}}}})}
    shards = {
        "train-00000.parquet": columnar(names, photo=[None, *cells[:8]], kind=[0] + [0, 1] * 4),
        "test-00000.parquet": columnar(names, photo=cells[8:], kind=[0, 1] * 2),
    }
    parsed, loose = own.read(shards), own.read(files)
    assert (parsed.classes, (parsed.parts > 0).sum()) == (("a", "b"), 4)
    pairs = (
        {(x.tobytes(), y) for x, y in zip(f.images, f.y, strict=True)} for f in (parsed, loose)
    )
    assert next(pairs) == next(pairs)
    how = catalogue.preprocessing(own.keep(parsed, "ann"))
    new = inputs.read(how, {"new.parquet": shards["train-00000.parquet"]})
    assert (new.names, new.lineup.notes[0]) == (tuple("23456789"), "skipped: empty")


def test_mulan_s_xml_names_the_labels():
    header = "".join(f"@attribute {name} {{0,1}}\n" for name in ("sea", "wet", "sky", "sand"))
    rows = "".join(f"{SIZES[n]},{n % 2},{n % 3 // 2},{n % 5 // 3},1\n" for n in range(30))
    files = {"d.arff": f"@relation d\n@attribute a real\n{header}@data\n{rows}".encode()}
    assert "XML" in own.read(files).warnings[0]
    xml = b'<labels xmlns="x"><label name="sky"><label name="sea"/></label></labels>'
    parsed = own.read(files | {"labels.xml": xml})
    assert (parsed.classes, parsed.features[1].name, parsed.skipped) == (("sky", "sea"), "wet", ())


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("notes.docx", {"word/document.xml": ""}, "a Word document"),
        ("data.xlsx", {"content.xml": "", "mimetype": ""}, "an OpenDocument file"),
        ("net.pth", {"net/data.pkl": ""}, "a PyTorch file"),
        ("net.keras", {"model.weights.h5": ""}, "a Keras model"),
        ("sounds.tm", {"a.webm": "", "b.webm": ""}, "a.webm is not an image or a table"),
        ("cut.csv", b"PK\x03\x04 and no more", "a ZIP archive that is damaged"),
        ("scan.csv", b"%PDF-1.7\n", "a PDF document"),
        ("data.db", b"SQLite format 3\0", "an SQLite database"),
        ("survey.sav", b"$FL2@(#) SPSS", "an SPSS file"),
        ("page.xls", b"<html><table>", "a web page"),
        ("rows.txt", b'[{"a": 1}]', "JSON"),
    ],
)
def test_the_refusal_of_an_unsupported_file_names_its_format(zipped, name, content, kind):
    with pytest.raises(InputError, match=kind):
        read(zipped(content) if isinstance(content, dict) else content, name)
