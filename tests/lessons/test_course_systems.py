"""Marks go into a course system's gradebook, for the right students, and nothing else changes."""

import pytest

from gdvm.errors import InputError
from gdvm.lessons.course_systems.exported import Exported
from gdvm.lessons.course_systems.filling import Mark, fill

# Each {} stands in the column of marks.
CANVAS = (
    "\ufeffStudent,ID,SIS User ID,SIS Login ID,Section,Homework (71),Final Score\n"
    ",,,,,Manual Posting,\n"
    "    Points Possible,,,,,20.00,(read only)\n"
    '"Müller, Zoë",11,00123,zoe@example.edu,"A, ""early""",{},50.00\n'
    '"Li, Wei",12,00124,wei1,A,{},\n'
    '"Wei, Li",13,00125,wei2,A,{},\n'
)
BLACKBOARD = (
    '"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Homework [Total Pts: 20 Score] |71"\r\n'
    '"Müller"\t"Zoë"\t"z_m"\t"00123"\t"{}"\r\n'
    '"Li"\t"Wei"\t"wei1"\t"00124"\t"{}"\r\n'
    '"Wei"\t"Li"\t"wei2"\t"00125"\t"{}"'
)
MOODLE = (
    '"First name";Surname;"ID number";"Email address";"Assignment: Homework (Real)"\n'
    "Zoë;Müller;00123;zoe@example.edu;{}\nWei;Li;00124;a@example.edu;{}\n"
    "Li;Wei;00125;b@example.edu;{}\n"
)
WORKSHEET = (
    '\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade"\n'
    '"Participant 11","Zoë Müller",zoe@example.edu,"Submitted\nlate",{},20.00\n'
    '"Participant 12","Wei Li",a@example.edu,,{},20.00\n'
    '"Participant 13","Li Wei",b@example.edu,,{},20.00\n'
)


@pytest.fixture
def filled(tmp_path):
    def run(export, marks, title="Homework", points=None, before=("", "", ""), encoding="utf-8"):
        (path := tmp_path / "export.csv").write_bytes(export.format(*before).encode(encoding))
        result = fill(Exported.read(path), [Mark(*mark) for mark in marks], title, points)
        return result.content.decode(encoding), "\n".join(result.notes)

    return run


@pytest.mark.parametrize(
    ("export", "sent", "options"),
    [
        (CANVAS, "all.zip/weili_LATE_13_907_a.html", {}),
        (BLACKBOARD, "Home_work_wei2_attempt_2027-01-02-10-00-00_a.html", {"encoding": "utf-16"}),
        (WORKSHEET, "Li Wei_13_assignsubmission_file/a.html", {"title": None}),
    ],
)
def test_the_files_name_tells_namesakes_apart(filled, export, sent, options):
    marks = [("zoe MULLER", ["z.html"], 2 / 3), ("Wei Li", [sent], 0.0)]
    text, notes = filled(export, marks, **options)
    assert text == export.format("13.33", "", "0")
    assert notes.startswith("No hand-in was matched to") and "Zoë" not in notes


def test_a_moodle_gradebook_needs_the_points_and_keeps_its_decimal_commas(filled):
    marks, before = [("00123", ["a"], 0.25), ("Wei Li (00125)", ["b"], 1.0)], ("-", "7,50", "-")
    text, _ = filled(MOODLE, marks, points=10, before=before, encoding="cp1252")
    assert text == MOODLE.format("2,5", "7,50", "10")
    with pytest.raises(InputError, match="--points"):
        filled(MOODLE, marks)


@pytest.mark.parametrize(
    ("points", "half"), [("1,000.00", "500"), ("25.000", "12.5"), ("25,00", "12,5")]
)
def test_the_points_are_read_with_the_files_decimal_mark(filled, points, half):
    export = WORKSHEET.replace("20.00", f'"{points}"')
    text, _ = filled(export, [("Zoë Müller", ["a"], 0.5)], None)
    assert text.replace(f'"{half}"', half) == export.format(half, "", "")


def test_a_new_column_is_added_to_every_row_and_canvas_is_told_its_points(filled):
    text, _ = filled(CANVAS, [("Zoë Müller", ["a"], 0.5)], "Lab, week 1", 8)
    lines = CANVAS.format("", "", "").splitlines()
    added = ['"Lab, week 1"', "", "8", "4", "", ""]
    assert text.splitlines() == [f"{line},{cell}" for line, cell in zip(lines, added, strict=True)]


@pytest.mark.parametrize(
    ("marks", "reason"),
    [
        ([("Wei Li", ["a"], 1)], "fits 2 students"),
        ([("Zoë", ["a"], 1)], "Nobody"),
        ([("Zoe Miller", ["a"], 1)], "Nobody"),
        ([("11", ["a"], 1)], "Nobody"),
        ([("123", ["a"], 1)], "Nobody"),
        ([("Zoë Müller", ["liwei_12_907_a.html"], 1)], "under another student's name"),
        ([("Zoë Müller", ["other_99_907_a.html"], 1)], "not in this gradebook"),
        ([("Zoë Müller", ["m_11_906_a.html", "liwei_12_907_a.html"], 1)], "same work"),
        ([("Zoë Müller", ["a"], 1), ("00123", ["b"], 0.5)], "2 hand-ins fit"),
        ([("Zoë Müller", ["a"], None)], "unknown"),
    ],
)
def test_a_doubtful_match_is_listed_and_gets_no_mark(filled, marks, reason):
    text, notes = filled(CANVAS, marks)
    assert text == CANVAS.format("", "", "")
    assert notes.count(reason) == len(marks)


def test_a_nickname_is_matched_by_its_sender_and_the_teacher_is_told(filled):
    text, notes = filled(CANVAS, [("Z", ["mullerzoe_11_907_a.html"], 1)])
    assert text == CANVAS.format("20", "", "")
    assert "Z is marked as Müller, Zoë" in notes


def test_a_mark_that_is_there_already_is_kept(filled):
    before, marks = ("EX", "20.00", "3"), [(f"0012{k}", ["a"], 1) for k in (3, 4, 5)]
    text, notes = filled(CANVAS, marks, before=before)
    assert text == CANVAS.format(*before)
    assert notes.count("there already") == 2


@pytest.mark.parametrize(
    ("export", "title", "fix"),
    [
        (CANVAS, "Section", "takes no marks"),
        (CANVAS, "Final Score", "takes no marks"),
        (CANVAS.replace("Final Score", "Homework (72)"), "Homework", "in full"),
        (CANVAS.replace('"Li, Wei"', "Li, Wei"), "Homework", "line 5 has 8 cells"),
        ("Vorname,Nachname\nZoë,Müller\n", "Homework", "English"),
        ("PK\3\4", "Homework", "workbook"),
    ],
)
def test_a_file_or_a_column_that_cannot_be_filled_is_refused(filled, export, title, fix):
    with pytest.raises(InputError, match=fix):
        filled(export, [], title)
