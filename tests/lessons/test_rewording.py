import shutil
from pathlib import Path

import pytest

from gdvm.lessons import handin, reader
from gdvm.lessons.lesson import Question
from gdvm.lessons.rewording import Wordings
from gdvm.lessons.worksheet import Worksheet

SAMPLES = Path(__file__).parents[1] / "samples"
SAMPLE = (SAMPLES / "lesson-1.md").read_text(encoding="utf-8")
WHY, HOW = "Why does the loss rise?", "Name two ways to stop that."


@pytest.fixture
def edit(store):
    """Save a version of the lesson, and open it as a server does that has just started."""
    (store.root / "answers").mkdir(parents=True)

    def edit(text):
        (store.root / "lesson-1.md").write_text(text, encoding="utf-8")
        return Wordings(store.root).keyed(reader.read(store.root / "lesson-1.md"))

    return edit


@pytest.fixture
def handed_in(store, edit):
    """The file of the student whose answers the release stored."""
    shutil.copy(SAMPLES / "lesson-answers-1.json", store.root / "answers" / "host.json")
    return lambda text: handin.HandIn(store, None).page(Worksheet(store.root, "host"), [edit(text)])


def keys(edit, *questions):
    asks = "".join(f"::: ask\n{question}\n:::\n" for question in questions)
    return [question.key for question in edit(SAMPLE + asks).steps[0].all(Question)[1:]]


def test_work_that_the_release_stored_outlasts_corrections(handed_in):
    handed_in(SAMPLE)
    text = SAMPLE
    for old, new in [("What does", "What would"), ("lowers", "lowered"), ("Half the", "Drop some")]:
        page = handed_in(text := text.replace(old, new))
        assert "<td>75.0%</td>" in page and "Expected: It raises it" in page
        assert "earlier version" not in page
    assert "<blockquote>It lowered it</blockquote>" in page


def test_wordings_of_format_1_open(store, handed_in):
    shutil.copy(SAMPLES / "lesson-wordings-1.json", store.root / "answers" / "wordings.json")
    page = handed_in(SAMPLE.replace("Half the", "Half of the").replace("lowers it", "lowers it."))
    assert "<blockquote>It lowers it.</blockquote>" in page and "<td>75.0%</td>" in page


def test_an_option_that_was_replaced_is_asked_again_and_still_handed_in(handed_in):
    handed_in(SAMPLE)
    now, before = handed_in(SAMPLE.replace("It lowers it", "Nothing")).split("earlier version")
    assert "Not answered." in now and "<blockquote>It lowers it</blockquote>" in before


def test_a_question_keeps_its_key_and_a_new_one_never_takes_it(edit):
    why, how = keys(edit, WHY, HOW)
    assert keys(edit, HOW + "!", WHY + "?") == [how, why]
    assert keys(edit, HOW, "Explain the curve.") == [how, why]
    assert keys(edit, "Explain the curve.") == [why]
    old, new = keys(edit, "Explain the curve.", WHY)
    assert old == why and new not in (why, how)
    assert keys(edit, "Explain the curve.", WHY, HOW) == [why, new, how]


def test_wordings_of_a_newer_format_are_left_as_they_are(store, handed_in):
    (path := store.root / "answers" / "wordings.json").write_text('{"format": 2}')
    assert "Expected: It raises it" in handed_in(SAMPLE)
    assert path.read_text() == '{"format": 2}'
