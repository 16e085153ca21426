"""The shipped course: its order, its length, and the answers that no claim checks."""

import pytest
from torch.distributions import Normal, kl_divergence

from gdvm import paths
from gdvm.lessons import identity, library
from gdvm.lessons.grid import Grid
from gdvm.lessons.lesson import Claim, LinkButton, Question
from gdvm.lessons.numeric import RightNumber, is_within
from gdvm.publish import lacks, lessons
from gdvm.studies.landscape import results
from gdvm.views import landscape

SHIPPED = library.load(library.SHIPPED)
COURSE = [SHIPPED.find(number) for number in "1234567"]
ASKED = [question for lesson in COURSE for step in lesson.steps for question in step.all(Question)]
BY_ID = {question.id: question for question in ASKED}


def test_seven_lessons_fit_into_ninety_minutes_and_the_optional_ones_follow():
    listed = list(SHIPPED.lessons.values())
    assert not SHIPPED.faults and listed[:7] == COURSE
    assert sum(lesson.minutes for lesson in COURSE) <= 90
    assert [lesson.heading[:2] for lesson in COURSE] == [f"{number}." for number in range(1, 8)]
    assert all(lesson.heading.startswith("Optional: ") for lesson in listed[7:])


@pytest.mark.parametrize("lesson", COURSE, ids=library.COURSE)
def test_each_lesson_predicts_tries_and_claims(lesson):
    assert lesson.predictions
    assert any(step.experiment and step.all(Claim) for step in lesson.steps)


def test_every_question_has_an_id():
    assert "" not in BY_ID


def test_links_to_the_released_lessons_still_open_them():
    assert [SHIPPED.find(name).name for name in identity.released()] == [*identity.released()]


def test_a_teachers_copy_of_an_optional_lesson_does_not_take_a_number_of_the_course():
    (folder := paths.home() / "lessons").mkdir(parents=True)
    (folder / "3-noise-alone.md").write_text("---\nformat: 2\ntitle: Mine\n---\n## Step\nText")
    assert library.load().find("3").name == "3-vae"


def test_a_new_question_takes_over_no_released_question():
    ledger = identity.Ledger(paths.home(), saves=False)
    ledger.histories = identity.released()
    for lesson in map(ledger.keyed, COURSE):
        released = identity.released().get(lesson.name, identity.History()).questions
        words = {old.key: old.words for old in released}
        for question in (question for step in lesson.steps for question in step.all(Question)):
            assert words.get(question.key, question.markdown) == question.markdown


def test_no_step_of_the_course_needs_the_app():
    grid = Grid(lessons=COURSE)
    for lesson in COURSE:
        (edition,) = lessons.editions(grid, lesson)
        assert list(lacks.notes(edition, grid)) == []
    (figure_4,) = COURSE[-1].steps[-1].all(LinkButton)
    assert lessons.address(figure_4, grid) == "?tour=1"


def test_the_kl_worked_out_by_hand_is_that_of_its_distribution():
    right = RightNumber.parse(BY_ID["kl-by-hand"].right).for_run({})
    assert is_within(str(kl_divergence(Normal(1, 0.5), Normal(0, 1)).item()), right)


def test_the_answers_about_the_landscape_are_what_it_shows():
    grids = landscape.describe(results.shipped("mnist-small"))["grids"]

    def framed(grid):
        return [cell for row in grids[grid]["rows"] for cell in row if cell["tuned"]]

    def wins(grid):
        return [cell["outcome"] == "better" for cell in framed(grid)]

    assert BY_ID["landscape-wins"].right == "In four or more dimensions"
    assert wins("1000 cnn accuracy") == wins("300 dropout loss") == [False, True, True, True]
    assert BY_ID["landscape-dropout"].right == "In none"
    assert wins("300 dropout accuracy") == [False] * 4
    gains = [float(cell["text"].replace("−", "-")) for cell in framed("300 cnn accuracy")]
    assert is_within(str(max(gains)), BY_ID["largest-gain"].right)
