"""Stored answers of every release reach the gradebook, whatever the lessons say today."""

import json
import shutil
from urllib.parse import unquote

import pytest

from gdvm import paths
from gdvm.classroom.votes import Votes
from gdvm.lessons import first_keys, reader, record
from gdvm.lessons.identity import Ledger
from gdvm.lessons.work import Topic
from gdvm.storage import files
from tests.harness.logs import Tab, graded, questions, worksheet
from tests.harness.samples import SAMPLES

EXPECTED = json.loads((SAMPLES / "store-1.json").read_bytes())
PREDICTION = "lesson-1, step 1: What does $p = 0.5$ do to the CNN's training loss?"


def stored(sample, name="one.json"):
    (folder := paths.home() / "answers").mkdir(parents=True, exist_ok=True)
    return shutil.copy(SAMPLES / sample, folder / name)


def row_of(person):
    return graded({"time": 0, "entries": worksheet(paths.home(), person).entries})[0]


def open_lesson(*replacements):
    text = (SAMPLES / "lesson-1.md").read_text(encoding="utf-8")
    for old, new in replacements:
        text = text.replace(old, new)
    files.write_bytes(path := paths.home() / "lessons" / "lesson-1.md", text.encode())
    return Ledger(paths.home()).keyed(reader.read(path))


@pytest.mark.parametrize("version", [1, 2, 3])
def test_stored_answers_open_whole_and_are_saved_in_format_3(version):
    path, lesson = stored(f"lesson-answers-{version}.json"), open_lesson()
    before = row_of("one")
    assert before.items() >= {
        ("student", "A <b>student</b>"),
        (PREDICTION, "It lowers it"),
        ("lesson-1: predictions right", "0"),
        ("lesson-1, step 1: dropout", "0.5"),
        ("lesson-1, step 1: CNN accuracy", "0.75"),
    }
    tab = Tab(worksheet(paths.home(), "one"))
    assert tab.sheet.work.all("controls")[0]["settings"]["dropout"] == 0.5
    tab.answer(lesson, 0, "It raises it")  # The answer had been shown, so this does not count.
    assert json.loads(path.read_bytes())["format"] == 3
    after = row_of("one")
    assert after.pop(PREDICTION).startswith(before.pop(PREDICTION)) and after == before


def test_stored_controls_win_over_the_last_attempt(tmp_path):
    attempts = [{"settings": {"beta": 1}, "values": {}}]
    work = {"trials": {"a": attempts, "b": attempts, "c": []}, "controls": {"a": {"beta": 2}}}
    files.write_record(tmp_path / "answers" / "one.json", {"name": "", "lessons": {"mine": work}})
    controls = {e["step"]: e["settings"] for e in worksheet(tmp_path, "one").work.all("controls")}
    assert controls == {"a": {"beta": 2}, "b": {"beta": 1}}


@pytest.mark.parametrize("version", [1, 2])
def test_a_choice_whose_option_was_reworded_before_the_upgrade_names_both_wordings(version):
    stored("lesson-answers-2.json")
    stored(f"lesson-wordings-{version}.json", "wordings.json")
    words = ("What does $p = 0.5$ do to the CNN's training loss?", "Guess the training loss.")
    lesson = open_lesson(words, ("Half the", "Half of the"), ("lowers it", "lowers it."))
    assert (lesson.steps[0].key, questions(lesson)[0].key) == ("Half the units", "a0dde5777bc6f271")
    row = row_of("one")
    assert row[f"lesson-1, step 1: {words[1]}"].startswith("“It lowers it” or “It lowers it.”")
    assert (row["lesson-1: predictions right"], row["lesson-1, step 1: CNN accuracy"]) == (
        "0",
        "0.75",
    )


def test_a_worksheet_keeps_its_name_seed_class_controls_clouds_and_votes():
    stored("store-1/answers/student-1.json")
    sheet = worksheet(paths.home(), "one")
    assert (sheet.name, sheet.seed, sheet.work.cohort) == ("Zoë Ng", EXPECTED["seed"], "0a1b2c3d")
    run, controls, shown = (
        [entry for entry in sheet.work.all(kind) if entry["lesson"] == "2-clouds"]
        for kind in ("run", "controls", "shown")
    )
    assert run[0]["clouds"][0] == [-0.35, 0.6, 0.6, 0.6] and run[0]["results"]["KL"] > 0.58
    assert (controls[-1]["step"], controls[-1]["settings"]) == ("A thousand clouds", {"beta": 3})
    assert sheet.work.steps("explained", "2-clouds") == {"Move the clouds", "A thousand clouds"}
    assert len(sheet.work.steps("reached", "2-clouds")) == 3
    assert sum(entry["vote"] for entry in shown) == 3


@pytest.mark.parametrize("wordings", ["answers", "sites/answers", None])
def test_answers_to_the_shipped_lessons_keep_their_words_without_any_lesson_file(wordings):
    """The sample answers every question. A prediction is expected as the number of its option."""
    stored("store-1/answers/student-1.json")
    if wordings:
        stored(f"store-1/{wordings}/wordings.json", "wordings.json")
    work, row = worksheet(paths.home(), "one").work, row_of("one")
    released = json.loads((SAMPLES / "store-1/answers/wordings.json").read_bytes())["lessons"]
    for name, expected in EXPECTED["lessons"].items():
        for (key, text, _), (step, _, given) in zip(
            released[name]["questions"], expected, strict=True
        ):
            answer = work.counted(Topic(name, key))
            assert "\n".join([answer["words"], *answer["options"]]) == text
            cell = row[f"{name}, step {step}: {' '.join(answer['words'].split())}"]
            assert cell.removeprefix("'") == (
                answer["options"][given] if answer["options"] else given
            )
        assert row[f"{name}: predictions right"].isdecimal()


@pytest.mark.parametrize("version", [1, 2])
def test_a_hand_in_is_marked_without_any_lesson_file(version):
    page = (SAMPLES / f"hand-in-{version}.html").read_text(encoding="utf-8")
    text = unquote(page.split(f'{record.ATTRIBUTE}="')[1].split('"')[0])
    (row,) = graded(record.FORMAT.parse(text, "It"))
    assert (row["student"], row[PREDICTION]) == ("Zoë New", "It raises it")
    assert row["lesson-1: predictions right"] == "1"


def test_a_site_is_told_the_words_of_its_first_keys_and_no_right_option():
    stored("lesson-wordings-2.json", "wordings.json")
    lessons = first_keys.for_site(Ledger(paths.home()))
    lesson = lessons[files.name_for("lesson-1")]
    assert {known["name"] for known in lessons.values()} > EXPECTED["lessons"].keys()
    question = lesson["questions"]["a0dde5777bc6f271"]
    assert question["asked"]["words"] == "Guess the training loss."
    assert question["options"]["It lowers it"] == "It lowers it."
    assert "right" not in json.dumps(lesson)


def test_stored_votes_open():
    (folder := paths.home() / "classroom").mkdir(parents=True)
    shutil.copy(SAMPLES / "classroom-votes-1.json", folder / "votes.json")
    votes = Votes(paths.home(), "5d1c0e0f")
    assert (votes.open, votes.revealed) == (("lesson-1", 1, "why"), {("lesson-1", "loss")})
