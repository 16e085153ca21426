import csv
import io
import plistlib
import shutil
import zipfile
from email.message import EmailMessage
from pathlib import Path

import pytest

from gdvm import cli, paths, spreadsheet
from gdvm.errors import InputError
from gdvm.lessons import reader, record
from gdvm.lessons.attempts import Attempt
from gdvm.lessons.identity import Ledger
from gdvm.lessons.lesson import Claim
from tests.harness.logs import Tab, questions, worksheet

SAMPLES = Path(__file__).parents[1] / "samples"
SOURCE = (SAMPLES / "lesson-1.md").read_text(encoding="utf-8") + "\n::: ask\nWhy?\n:::\n"
PREDICTION = "lesson-1, step 1: What does $p = 0.5$ do to the CNN's training loss?"
WHY, RIGHT = "lesson-1, step 1: Why?", "lesson-1: predictions right"
LONG = "Half of the units are silent,\nso it fits “less” well."


def write_lesson(header=""):
    (folder := paths.home() / "lessons").mkdir(parents=True, exist_ok=True)
    text = SOURCE.replace("minutes: 5\n", header)
    (folder / "lesson-1.md").write_text(text, encoding="utf-8")
    return reader.read(folder / "lesson-1.md")


@pytest.fixture
def page(store):
    def hand_in(name, words="", person="", prediction="It raises it", header=""):
        lesson = Ledger(store.root).keyed(write_lesson(header))
        tab = Tab(worksheet(store.root, person or name.encode().hex()), name)
        chosen = tab.answer(lesson, 0, prediction)
        tab.answer(lesson, 1, words)
        values = {"dropout": 0.5, "cnn.train_loss": 0.25, "cnn.accuracy": 0.75}
        tab.run(lesson, Attempt({"dropout": 0.5}, values, "0" * 16))
        tab.show(chosen, questions(lesson.for_students())[0].right)
        return tab.hand_in()

    return hand_in


@pytest.fixture
def grade(tmp_path, capsys):
    """The gradebook's rows for these files, and what the command said."""

    def run(files):
        shutil.rmtree(folder := tmp_path / "class", ignore_errors=True)
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        assert cli.main(["grade", str(folder)]) == 0
        text = (folder / "gradebook.csv").read_bytes().decode("utf-8-sig")
        return list(csv.DictReader(io.StringIO(text, newline=""))), capsys.readouterr().out

    return run


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def single_file(content):
    message = EmailMessage()
    message.add_related(content, "text", "html", cte="quoted-printable")
    return b"MIME-Version: 1.0\n" + message.as_bytes()


def test_a_row_has_predictions_words_and_results(page, grade):
    (row,), _ = grade({"a.html": page("Zoë", LONG)})
    assert row.pop("time")
    assert row == {
        "student": "Zoë",
        "files": "a.html",
        "notes": "",
        "lesson-1: questions answered": "2",
        RIGHT: "1",
        PREDICTION: "It raises it",
        WHY: LONG,
        "lesson-1, step 1: dropout": "0.5",
        "lesson-1, step 1: CNN training loss": "0.25",
        "lesson-1, step 1: CNN accuracy": "0.75",
    }


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("no suffix", bytes),
        ("wide.htm", lambda raw: raw.decode().replace("\n", "\r\n").encode("utf-16")),
        ("windows.html", lambda raw: raw.decode().encode("cp1252", "xmlcharrefreplace")),
        ("chrome.mhtml", single_file),
        (
            "safari.webarchive",
            lambda raw: plistlib.dumps(
                {"WebMainResource": {"WebResourceData": raw}}, fmt=plistlib.FMT_BINARY
            ),
        ),
        ("course.zip", lambda raw: zipped({"Zoë_1/work.zip": zipped({"a.html": raw})})),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(page, grade, name, saved):
    content = page("Zoë", LONG)
    (plain,), (other,) = grade({"a.html": content})[0], grade({name: saved(content)})[0]
    assert plain | {"files": ""} == other | {"files": ""}


def test_each_file_that_is_not_read_is_named_and_the_rest_count(page, grade):
    good = page("Ann")
    faulty = {
        "essay.pdf": (b"%PDF-1.7 GDVM Lab <![\xff", "not a hand-in"),
        "empty.html": (b"", "empty"),
        "cut.html": (good[: good.index(record.ATTRIBUTE.encode()) + 60], "cut short"),
        "newer.html": (good.replace(b"format%22%3A2", b"format%22%3A3"), "Upgrade"),
        "mangled.html": (good.replace(b"%22words", b"%22wards"), "download it again"),
        "broken.zip": (zipped({"a.html": good})[:500], "damaged"),
    }
    files = {name: content for name, (content, _) in faulty.items()}
    rows, printed = grade(
        files | {"Ann/a.html": good, "__MACOSX/._a.html": b"x", ".DS_Store": b"x"}
    )
    assert [row["files"] for row in rows] == ["Ann/a.html"]
    reasons = dict(line.split(": ", 2)[1:] for line in printed.splitlines()[:-2])
    assert "Ignored: 2 system files." in printed
    assert reasons.keys() == faulty.keys()
    assert all(cause in reasons[name] for name, (_, cause) in faulty.items())


def test_duplicates_namesakes_and_copies_are_named(page, grade):
    early = page("Ann", "First")
    copied, edited = page("Cy"), page("Di", "Mine")
    rows, printed = grade(
        {
            "z-early.html": early,
            "late.html": page("ann", "Second", b"Ann".hex()),
            "bo-1.html": page("Bo", LONG, "one"),
            "bo-2.html": page("Bo", "", "two"),
            "cy.html": copied,
            "dee.html": copied,
            "di.html": edited.replace(b"<h1>Di", b"<h1>Dora"),
            "ed.html": page("Ed", LONG, "one"),
            "flo.html": page("Flo", "Mine").replace(b">Mine<", b">Better<"),
        }
    )
    ann, _, _, cy, di, ed, flo = rows
    assert ann[WHY] == "Second" and "Handed in 2 times" in ann["notes"]
    assert all("2 rows have this name" in row["notes"] for row in rows[1:3])
    assert "same file" in cy["notes"] and {*cy["files"].split()} == {"cy.html", "dee.html"}
    assert "renamed to Dora" in di["notes"]
    assert "same worksheet as Bo" in ed["notes"] and "same written answers as Bo" in ed["notes"]
    assert flo[WHY] == "Mine" and "edited" in flo["notes"]
    assert all(row["notes"] in printed for row in rows)


def test_stored_files_with_and_without_a_record_share_their_columns(grade):
    write_lesson()
    rows, printed = grade(
        {path.name: path.read_bytes() for path in SAMPLES.glob("hand-in-[01].html")}
    )
    assert [(row["student"], row[PREDICTION], row[RIGHT]) for row in rows] == [
        ("Zoë New", "It raises it", "1"),
        ("Zoë Old", "It lowers it", "0"),
    ]
    assert "download it again" in rows[1]["notes"] in printed


def test_withheld_answers_are_in_no_file_and_the_teachers_lesson_marks_them(page, grade):
    header = "seed: Own\nanswers: withheld\n"
    files = {
        "a": page("Ann", header=header),
        "b": page("Bo", prediction="It lowers it", header=header),
    }
    assert b"right%22%3A%22It" not in files["b"]
    assert not write_lesson(header).for_students().steps[0].all(Claim)
    rows, _ = grade(files)
    assert [row[RIGHT] for row in rows] == ["1", "0"]
    assert rows[0]["lesson-1: own seed"] != rows[1]["lesson-1: own seed"]
    shutil.rmtree(paths.home() / "lessons")
    assert [row[RIGHT] for row in grade(files)[0]] == ["1", "0"]
    shutil.rmtree(paths.home() / "answers")
    assert [row[RIGHT] for row in grade(files)[0]] == ["unknown"] * 2
    with pytest.raises(InputError, match="line 4: Write `answers: withheld`"):
        write_lesson("answers: hidden\n")


def test_students_text_stays_text(page, grade):
    rows, _ = grade({"a": page("007", "=1+1"), "b": page("@Bo", "1/2")})
    assert [(row["student"], row[WHY]) for row in rows] == [("'007", "'=1+1"), ("'@Bo", "'1/2")]
    changed = ["202600000012", "1e5", "3-4", "50%", "TRUE", "Mar 1", "+1", "0.50"]
    assert [spreadsheet.verbatim(text) for text in changed] == [f"'{text}" for text in changed]
    unchanged = ["2026001", "e0123", "May", "64 dimensions", ""]
    assert [spreadsheet.verbatim(text) for text in unchanged] == unchanged


def test_a_gradebook_with_the_teachers_marks_is_kept(page, grade, tmp_path, capsys):
    grade({"a.html": page("Ann")})
    (marked := tmp_path / "class" / "gradebook.csv").write_text("marks")
    assert cli.main(["grade", str(marked.parent)]) == 0
    assert marked.read_text() == "marks" and "gradebook-2.csv." in capsys.readouterr().out
    (marked.parent / "a.html").unlink()
    assert cli.main(["grade", str(marked.parent)]) == 2
