import gzip
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io.arff import loadarff

from gdvm.data import arff
from gdvm.data.published import mulan
from gdvm.errors import InputError

PLANTS = """% Plants, with 'an open quote
@RELATION 'my plants'

@Attribute 'leaf width'\tREAL % in cm
@attribute colour{red, "pale green", '?'}
@attribute note string
@attribute sown date "yyyy-MM-dd"
@DATA
1.5, red, 'tall, 5% {thin}', "2020-01-02"
?,'pale green',café,?  % A remark
{0 -2e1, 1 '?', 2 "it's \\"so\\""}
{}
3\t?\t'?'\t?
"""
HEADER = "@relation r\n@attribute a numeric\n@attribute b {0,1}\n@data\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("arff") / "table.arff"

    def from_content(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return arff.read(path)

    return from_content


@pytest.mark.filterwarnings("ignore:.*not Unicode")
@pytest.mark.parametrize(
    "saved",
    [
        PLANTS.encode(),
        PLANTS.encode("utf-8-sig"),
        PLANTS.encode("utf-16"),
        PLANTS.encode("utf-16-be"),
        PLANTS.encode("cp1252"),
        PLANTS.replace("\n", "\r\n").encode(),
        PLANTS.replace("\n", "\r").rstrip().encode(),
        gzip.compress(PLANTS.encode()),
    ],
    ids=["utf-8", "bom", "utf-16", "utf-16-be", "cp1252", "crlf", "cr", "gzip"],
)
def test_columns_keep_their_types_however_the_file_was_saved(read, saved):
    name, (width, colour, note, sown) = read(saved)
    assert (name, width.name, width.kind, sown.kind) == (
        "my plants",
        "leaf width",
        "numeric",
        "date",
    )
    np.testing.assert_array_equal(width.values, [1.5, np.nan, -20, 0, 3])
    assert colour.categories == ("red", "pale green", "?")
    assert colour.values.tolist() == [0, 1, 2, 0, -1]
    assert note.values.tolist() == ["tall, 5% {thin}", "café", 'it\'s "so"', None, "?"]
    assert sown.values.tolist() == ["2020-01-02", None, None, None, None]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER + "1,0\n2", "line 6: the row has 1 values for 2"),
        (HEADER + "1,5,0", "line 5: the row has 3 values"),
        (HEADER + "1,0\nten,1", "line 6: 'a' is numeric but has the value 'ten'"),
        (HEADER + "1_0,1", "'1_0'"),
        (HEADER + "1,2", "'2' is not a value of 'b'"),
        (HEADER + "1,", "'b' has no value"),
        (HEADER + "'1,0", "quotes"),
        (HEADER + "{0 1, 1", "no closing brace"),
        (HEADER + "{2 1}", "index from 0 to 1"),
        (HEADER + "{0 1,0 2}", "index from 0 to 1 once"),
        (HEADER, "no rows"),
        (HEADER.replace(" b ", " a ") + "1,0", "two attributes named 'a'"),
        (HEADER.replace("numeric", "relational"), "line 2: 'a' has the type"),
        ("a,b\n1,0\n", "line 1: 'a,b' does not belong"),
        (b"PK\x03\x04\0\0", "not text"),
        (gzip.compress(PLANTS.encode())[:-9], "cut short"),
    ],
    ids=lambda value: value[-20:] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(InputError, match=rf"table\.arff.*{message}"):
        read(content)


@pytest.mark.parametrize(
    ("kinds", "rows"),
    [
        ("numeric|{low 'very high' mid}", "1.5,mid,\n2,'very high',,\n0,low"),
        ("real [0,9]|{low 'very high', mid},", "1.5 mid\n2,\t'very high'\n,0,,low ,"),
        ("REAL[0,9]|{ low , 'very high' , mid , }", ",,,\n1.5 , mid\n{0 2 1 'very high'},\n{ }"),
        ("integer|{low mid, 'very high'}", "{0 1.5 1 mid}\n{0 2,1 'very high',}\n0 low"),
    ],
)
def test_commas_and_spaces_are_alike_as_in_weka(read, kinds, rows):
    first, second = kinds.split("|")
    a, b = read(
        f"@relation r,,\n@attribute a {first}\n@attribute b {second}\n@data,\n{rows}"
    ).columns
    assert a.values.tolist() == [1.5, 2, 0]
    assert [b.categories[at] for at in b.values] == ["mid", "very high", "low"]


def test_unquoted_values_may_have_spaces_where_the_rows_do(read):
    (b,) = read("@attribute b {pale green, red}\n@data\npale green\nred").columns
    assert (b.categories, b.values.tolist()) == (("pale green", "red"), [0, 1])


def test_weights_are_ignored_with_a_warning(read):
    with pytest.warns(UserWarning, match=r"table\.arff.*weights"):
        assert read(HEADER + "1,0,{5}\n{0 2}, {0.5}").columns[0].values.tolist() == [1, 2]


WORDS = st.text(" \t\n,'\"%{}?\\aé1", max_size=6)


@given(
    st.lists(WORDS, min_size=1, max_size=3, unique=True),
    st.lists(st.tuples(st.floats(allow_nan=False), st.integers(0, 2), WORDS), min_size=1),
    st.sampled_from("'\""),
    st.booleans(),
)
def test_what_is_written_is_read_back(read, categories, rows, mark, sparse):
    def quoted(text):
        escaped = text.replace("\\", "\\\\").replace(mark, "\\" + mark).replace("\n", "\\n")
        return mark + escaped + mark

    rows = [(number, code % len(categories), word) for number, code, word in rows]
    lines = [
        f"@attribute {quoted('n' + categories[0])} numeric",
        f"@attribute c {{{','.join(map(quoted, categories))}}}",
        "@attribute w string\n@data",
    ]
    for number, code, word in rows:
        cells = [repr(number), quoted(categories[code]), quoted(word)]
        given = (f"{i} {cell}" for i, cell in enumerate(cells) if (number, code, True)[i])
        lines.append(f"{{{','.join(given)}}}" if sparse else ",".join(cells))
    columns = read("\n".join(lines)).columns
    assert columns[0].name == "n" + categories[0]
    assert list(zip(*(column.values for column in columns), strict=True)) == rows


@given(st.integers(0, len(PLANTS)), st.integers(0, 9), WORDS)
def test_a_mangled_file_gives_a_whole_table_or_a_message(read, at, lost, added):
    with suppress(InputError):
        columns = read(PLANTS[:at] + added + PLANTS[at + lost :]).columns
        assert len({len(column.values) for column in columns}) == 1


def test_scene_is_read_as_scipy_reads_it(shared):
    path = shared / "scene/scene-test.arff.gz"
    with gzip.open(path, "rt") as file:
        expected, _ = loadarff(file)
    for column in arff.read(path).columns:
        np.testing.assert_array_equal(column.values, expected[column.name].astype(float))


@pytest.fixture
def mulan_files(pack, root):
    header = "@attribute sea {1,0}\n@attribute size {5,7}\n@attribute sky {0,1}\n@data\n"
    files = {
        "train.arff": header + "1,7,0\n" * 5,
        "test.arff": header + "{1 7, 2 1}\n",
        "labels.xml": '<labels><label name="sky"><label name="sea"/></label></labels>',
    }

    def write(name="", old="", new=""):
        pack(root, {n: text.replace(old, new) if n == name else text for n, text in files.items()})
        return [root / name for name in files]

    return write


def test_labels_are_found_by_name_and_read_by_value(mulan_files):
    data = mulan.read(*mulan_files())
    assert data.classes == ("sky", "sea")
    assert (data.pool.x[0].tolist(), data.pool.y[0].tolist()) == ([7], [False, True])
    assert data.test.y.tolist() == [[True, True]]


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("labels.xml", "sky", "land", "names the label 'land'"),
        ("labels.xml", "</labels>", "", "not whole XML"),
        ("train.arff", "1,7,0", "1,?,0", "'size' is missing or infinite in row 1"),
        ("train.arff", "7", "big", "'size' is not a number"),
        ("test.arff", "size", "width", "differ in their attributes"),
        ("train.arff", "@data\n1,7,0", "@data", "has 4 rows, not 5"),
    ],
)
def test_mulan_files_that_do_not_fit_are_refused(mulan_files, name, old, new, message):
    with pytest.raises(InputError, match=message):
        mulan.read(*mulan_files(name, old, new), rows=(5, 1))
