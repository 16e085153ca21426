import gzip
from pathlib import Path

import numpy as np
import pytest

from gdvm.data import sequences
from gdvm.errors import InputError

SHARED = Path(__file__).parents[3] / "shared" / "data"
HEADER = "# A comment.\n@problemName Toy\n@dimensions 2\n@classLabel true up down\n@data\n"
STRINGS = ["ACGTTGCA", "GGGTACCAT", "TTTTACGA", "CATCATCATG"]
LABELS = ["yes", "no", "no", "yes"]


@pytest.fixture
def write(tmp_path):
    def written(content, name="sample.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return written


def labels(labelled):
    return [labelled.classes[i] for i in labelled.y]


def lines(pattern):
    rows = enumerate(zip(STRINGS, LABELS, strict=True))
    return "".join(pattern.format(i=i, s=s, low=s.lower(), y=y) + "\n" for i, (s, y) in rows)


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: gzip.compress(text.upper().replace("UP", "up").encode("utf-8-sig")),
    ],
)
def test_a_ts_file_gives_steps_by_dimensions(write, saved):
    path = write(saved(HEADER + "1,2,3:4,5,6:up\n\n-1e-1: 7 :down\n"))
    labelled = sequences.read(path)
    assert sequences.recognises(path)
    assert [x.tolist() for x in labelled.samples] == [[[1, 4], [2, 5], [3, 6]], [[-0.1, 7]]]
    assert [name.lower() for name in labels(labelled)] == ["up", "down"]
    assert labelled.summary()["input_shape"] == [None, 2]


def test_gaps_are_bridged_and_padding_dropped_with_a_note(write):
    labelled = sequences.read(write(HEADER + "1,?,3,NaN:?,5,6,?:up\n"))
    assert labelled.samples[0].tolist() == [[1, 5], [2, 5], [3, 6]]
    assert "padding: 1." in labelled.notes[0]
    assert "neighbours: 2." in labelled.notes[1]


def test_time_stamps_are_dropped_with_a_note(write):
    head = "@timeStamps true\n@classLabel true a\n@data\n"
    labelled = sequences.read(write(head + "(2020-01-01 10:00:00,1.5),(2020-01-01 10:05:00,2):a"))
    assert labelled.samples[0].tolist() == [[1.5], [2]]
    assert "Time stamps are ignored" in labelled.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "1,2:3,4", "line 6 has 2 parts"),
        (HEADER + "1,2:3:up", "dimensions of 1 and 2 values"),
        (HEADER + "1,x:3,4:up", "'x' is not a number"),
        (HEADER + "1,inf:3,4:up", "infinite"),
        (HEADER + "?:3:up", "every value is missing"),
        (HEADER + "::up", "empty sequence"),
        (HEADER + "1:3:left", "'left', which is not a class"),
        (HEADER, "has no sequences"),
        ("@equalLength true\n@seriesLength 3\n" + HEADER + "1:2:up", "@seriesLength says 3"),
        ("@targetLabel true\n@data\n1,2:0.5", "declares no classes"),
        ("", "no @data line"),
    ],
)
def test_a_faulty_ts_file_gets_a_message(write, text, message):
    with pytest.raises(InputError, match=message):
        sequences.read(write(text, "sample.ts"))


@pytest.mark.parametrize(
    "text",
    [
        lines("{y},    GENE-{i},      {s}"),
        lines("{y}\t{low}"),
        lines("{s} {y}"),
        lines("{y},,g{i},{s}"),
        lines('"{i}";"{s}";"{y}";'),
        "Sequence,Class\n" + lines("{s},{y}") + "\n,\n",
        "Exported today\n\nkind,name,bases\n" + lines("{y},g{i},{s}"),
    ],
)
def test_strings_are_found_however_the_columns_lie(write, text):
    labelled = sequences.read(path := write(text))
    assert sequences.recognises(path)
    assert (labelled.samples, labels(labelled)) == (STRINGS, LABELS)


@pytest.mark.parametrize("header", ["fold,peptide", "LABEL,PEPTIDE"])
def test_a_header_that_the_symbols_can_spell_is_no_sequence(write, header):
    labelled = sequences.read(write(f"{header}\nb,MKPETIDLA\na,GGDITEPLK\nb,TTPLKDEIA\n"))
    assert labels(labelled) == ["b", "a", "b"]
    assert "Line 1 is the header." in labelled.notes


def test_a_first_line_with_a_class_of_its_own_is_no_header(write):
    labelled = sequences.read(write("1.10,ACCAGT\n1.1,GGTACA\n1.1,TTACGA\n"))
    assert labels(labelled) == ["1.10", "1.1", "1.1"]


def test_another_column_can_be_the_class(write):
    path = write("kind,name,seq\n" + lines("{y},g{i},{s}"))
    assert labels(sequences.read(path, "Name")) == ["g0", "g1", "g2", "g3"]
    with pytest.raises(InputError, match="Choose from kind, name"):
        sequences.read(path, "seq")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("no,", "line 5 has no sequence"),
        ("no,ACG,T", "3 of the usual 2"),
        ("Yes,ACGTAC", "two ways"),
        ("1,ACGTAC\n1.0,CCGTAC", "'1' in two ways"),
    ],
)
def test_a_faulty_line_of_strings_gets_a_message(write, line, message):
    with pytest.raises(InputError, match=message):
        sequences.read(write(lines("{y},{s}") + line))


@pytest.mark.parametrize(
    "text",
    [
        lines("{y},{i}.5,{s}"),
        lines("{i},1,2,{y},{s}"),
        "1.5,setosa\n2.5,versicolor\n" * 9,
        "Margaret,a\nRichard,b\nWinifred,a\n",
        "@relation r\n@attribute a numeric\n@data\n1\n",
        b"\x89PNG\r\n\x1a\n\0\0\0",
        "",
    ],
)
def test_tables_and_other_files_are_left_to_their_readers(write, text):
    assert not sequences.recognises(write(text))


@pytest.mark.skipif(not SHARED.is_dir(), reason="The real data is not here.")
def test_the_real_files_have_their_published_sizes():
    splice = sequences.read(SHARED / "splice" / "splice.data").summary()
    assert (splice["classes"], splice["class_counts"]) == (["EI", "IE", "N"], [767, 768, 1655])
    assert splice["input_shape"] == [60]
    vowels = sequences.read(SHARED / "japanese_vowels" / "JapaneseVowels_TRAIN.ts")
    assert (np.bincount(vowels.y).tolist(), vowels.n_features) == ([30] * 9, 12)
