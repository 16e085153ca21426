"""The numeric question, from a lesson's file to the gradebook and a course system's marks."""

import json
import re
from types import SimpleNamespace

import pytest

from gdvm import cli, paths
from gdvm.errors import InputError
from gdvm.lessons import description, entries, library, outcomes
from gdvm.lessons.identity import Ledger
from gdvm.lessons.numeric import RightNumber, is_within
from tests.harness.logs import Tab, graded, questions, worksheet

TRY = "::: try\n:::\n"
PER_DIMENSION = "::: number\nKL per dimension?\nanswer: gdvm.kl / latent_dim\ntolerance: 5%\n:::\n"
GUESS = "::: number\nA guess's loss?\nanswer: log(10)\ntolerance: 0.01\n:::\n"
PREDICT = "::: predict\nWhich?\n- [x] a\n- [ ] b\n:::\n"
WITHHELD = "answers: withheld\n"
COLUMN = "mine, step 1: KL per dimension?"


def write(body, header=""):
    (folder := paths.home() / "lessons").mkdir(parents=True, exist_ok=True)
    text = f"---\nformat: 2\ntitle: Mine\n{header}---\n## Step\n{body}"
    (folder / "mine.md").write_text(text, encoding="utf-8")
    return Ledger(paths.home()).keyed(library.load(folder).find("mine"))


def answered(lesson, name, number, kl=3.0):
    tab = Tab(worksheet(paths.home(), name.encode().hex()), name)
    question = next(question for question in questions(lesson) if question.number)
    asked = entries.asked(lesson, lesson.steps[0], question)
    tab.add("answer", **asked, answer=number, after=[], values={"gdvm.kl": kl, "latent_dim": 2})
    return tab


@pytest.mark.parametrize(
    ("right", "told"),
    [
        ("x / 2 ± 5%", "0.427 ± 0.021"),
        ("-x ± 0.5", "-0.85 ± 0.5"),
        ("x | percent ± 1", "85.4 ± 1"),
        ("sqrt(4) * exp(0) * 12345 ± 0", "24690 ± 0"),
        ("log(-x) ± 1", ""),
        ("y ± 1", ""),
    ],
)
def test_the_right_value_is_worked_out_for_a_run(right, told):
    assert RightNumber.parse(right).for_run({"x": 0.8543}) == told


def test_the_tolerance_includes_its_ends():
    verdicts = [is_within(answer, "0.4 ± 0.1") for answer in ("0.3", "0.5", "0.501", "nan", "a")]
    assert verdicts == [True, True, False, False, False]


@pytest.mark.parametrize(
    ("body", "line", "fix"),
    [
        (PER_DIMENSION, 8, "`::: try`"),
        (TRY + PER_DIMENSION.replace("gdvm.kl", "gdvm.lk"), 10, "gdvm.kl"),
        (TRY + PER_DIMENSION.replace("gdvm.kl", "mean(gdvm.kl)"), 10, "one run"),
        (TRY + PER_DIMENSION.replace("_dim", "_dim | percent"), 11, "in points"),
        (GUESS.replace("0.01", "0,01"), 9, "0.05"),
        (GUESS.replace("log(10)", "1 / 0"), 8, "no value"),
        (GUESS.replace("answer:", "anwser:"), 8, "`answer:"),
        (GUESS.replace("tolerance: 0.01\n", ""), 6, "`tolerance:"),
        (GUESS.replace("number", "ask"), 8, "no effect here"),
    ],
)
def test_a_slip_is_named(body, line, fix):
    with pytest.raises(InputError, match=f"line {line}: .*{re.escape(fix)}"):
        write(body)


def test_each_student_is_marked_by_their_own_run():
    lesson = write(TRY + PER_DIMENSION, WITHHELD)
    tabs = [answered(lesson, "Ann", "1.55"), answered(lesson, "Bo", "1.55", kl=4.0)]
    rows = graded(*(tab.record for tab in tabs))
    assert [(r[COLUMN], r[f"{COLUMN} (mark)"], r["mine: numbers right"]) for r in rows] == [
        ("1.55", "right: 1.5 ± 0.075", "1"),
        ("1.55", "wrong: 2 ± 0.1", "0"),
    ]


def test_an_answer_is_marked_by_the_formula_of_the_words_that_it_answered():
    tab = answered(write(TRY + PER_DIMENSION, WITHHELD), "Ann", "1.5")
    write(TRY + PER_DIMENSION.replace(" per dimension", "").replace(" / latent_dim", ""))
    assert graded(tab.record)[0]["mine: numbers right"] == "1"


def test_without_the_lesson_a_number_is_marked_only_by_what_that_student_was_told():
    lesson = write(TRY + PER_DIMENSION)
    ann, bo = answered(lesson, "Ann", "1.5"), answered(lesson, "Bo", "1.5", kl=9.0)
    ann.show(ann.known[-1], "1.5 ± 0.075")
    for name in ("lessons/mine.md", "answers/wordings.json"):
        (paths.home() / name).unlink()
    assert [row["mine: numbers right"] for row in graded(ann.record, bo.record)] == ["1", "unknown"]


@pytest.mark.parametrize("header", ["", WITHHELD])
def test_a_withheld_number_is_not_sent_to_the_browser(header):
    lesson = write(TRY + PER_DIMENSION + GUESS, header)
    described = description.describe(lesson, None, SimpleNamespace(experiment=lambda *_: {}))
    run = {"gdvm.kl": 3.0, "latent_dim": 2}
    sent = json.dumps([described, outcomes.numbers(lesson.for_students().steps[0], run)])
    assert ("2.303" in sent, "1.5 " in sent) == (not header, not header)
    assert "gdvm.kl" not in sent and "log(" not in sent


@pytest.mark.parametrize(("header", "marks"), [("", ["10", "5"]), (WITHHELD, ["5", "5"])])
def test_a_wrong_guess_costs_a_point_only_where_answers_are_withheld(
    header, marks, tmp_path, capsys
):
    lesson = write(PREDICT + TRY + PER_DIMENSION + "::: ask\nWhy?\n:::", header)
    (folder := tmp_path / "class").mkdir()
    for name, number, guess in [("Ann Lee", "1.5", "b"), ("Bo Li", "7", "a")]:
        tab = answered(lesson, name, number)
        tab.answer(lesson, 0, guess)
        (folder / f"{name}.html").write_bytes(tab.hand_in())
    export = (
        'Student,ID,Section,Lab (7)\nPoints Possible,,,10\n"Lee, Ann",1,A,{}\n"Li, Bo",2,A,{}\n'
    )
    (into := folder / "canvas.csv").write_text(export.format("", ""))
    command = ["grade", str(folder), "--into", str(into), "--column", "Lab"]
    assert cli.main(command) == 0
    assert (folder / "canvas-marked.csv").read_text() == export.format(*marks)
    assert into.read_text() == export.format("", "")
    assert "Not read" not in capsys.readouterr().out

    tab.answer(library.load().find("1"), 0, "It will fall, and then rise again")
    (folder / "Bo Li.html").write_bytes(tab.hand_in())
    assert cli.main(command) == 2
    assert "--lessons" in capsys.readouterr().err
    assert cli.main([*command, "--lessons", "mine"]) == 0
    assert [path.name for path in folder.glob("*marked*")] == ["canvas-marked.csv"]
