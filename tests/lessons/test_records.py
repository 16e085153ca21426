"""Whatever a teacher edits and a student's tabs do, the gradebook says what was answered."""

import random
import shutil
from collections import defaultdict

import pytest

from gdvm import paths
from gdvm.classroom.votes import Votes
from gdvm.lessons import entries, reader
from gdvm.lessons.attempts import Attempt
from gdvm.lessons.identity import Ledger
from gdvm.lessons.work import Topic
from tests.harness.logs import Tab, graded, questions, worksheet

RIGHT = "mine: predictions right"
WHY, HOW = "Why does the loss rise?", "Name two ways to stop that."


def predict(words, *options, id=""):
    """The first option is the right one."""
    boxes = [f"- [{' ' if place else 'x'}] {option}" for place, option in enumerate(options)]
    return "\n".join([f"::: predict {id}", words, *boxes, ":::"])


def ask(words, id=""):
    return f"::: ask {id}\n{words}\n:::"


def save(*blocks, title="One"):
    """Save a version of the lesson, and open it as a server does that has just started."""
    (path := paths.home() / "lessons" / "mine.md").parent.mkdir(parents=True, exist_ok=True)
    header = f"---\nformat: 2\ntitle: Mine\nanswers: withheld\n---\n## {title}"
    path.write_text("\n\n".join([header, *blocks]), encoding="utf-8")
    return Ledger(paths.home()).keyed(reader.read(path))


def tab(name):
    return Tab(worksheet(paths.home(), name), name)


def keys(*blocks, **step):
    return [question.key for question in questions(save(*blocks, **step))]


def test_questions_with_one_wording_have_a_column_and_a_mark_each():
    blocks = [predict("Which?", "A", "B"), predict("Which?", "C", "D")]
    lesson = save(*blocks, predict("Which?", "A", "B", id="x"), predict("Which?", "B", "A", id="y"))
    ann, bo = tab("Ann"), tab("Bo")
    for student, answers in [(ann, "ACAB"), (bo, "ADAA")]:
        for number, answer in enumerate(answers):
            student.answer(lesson, number, answer)
    first, second = graded(ann.record, bo.record)
    assert (first[RIGHT], second[RIGHT]) == ("4", "2")
    assert [cell for heading, cell in second.items() if "Which?" in heading] == [*"ADAA"]


def test_a_changed_option_does_not_change_what_was_chosen_or_its_mark():
    (ann := tab("Ann")).answer(
        save(predict("Gain?", "About 10 points", "None")), 0, "About 10 points"
    )
    save(predict("Gain?", "About 40 points", "None"))
    (row,) = graded(ann.record)
    assert (row["mine, step 1: Gain?"], row[RIGHT]) == ("About 10 points", "1")


@pytest.mark.parametrize(
    "corrected",
    [
        predict("Does it rise?", "Yess", "No"),
        predict("Dose it rise?", "Yes", "No"),
        predict("Does it rise?", "Yes", "No."),
    ],
)
def test_marks_outlast_a_correction_of_a_withheld_question(corrected):
    lesson, ann, bo = save(predict("Dose it rise?", "Yess", "No")), tab("Ann"), tab("Bo")
    ann.answer(lesson, 0, "Yess")
    bo.answer(lesson, 0, "No")
    save(corrected)
    assert [row[RIGHT] for row in graded(ann.record, bo.record)] == ["1", "0"]


def test_without_the_ledger_the_lesson_marks_only_options_that_the_student_saw():
    (ann := tab("Ann")).answer(save(predict("Dose it rise?", "Yes", "No")), 0, "Yes")
    marks = []
    for block in (predict("Does it rise?", "Yes", "No"), predict("Dose it rise?", "Yes!", "No")):
        save(block)
        (paths.home() / "answers" / "wordings.json").unlink()
        marks.append(graded(ann.record)[0][RIGHT])
    assert marks == ["1", "unknown"]


def test_a_tick_that_the_teacher_moves_changes_the_marks():
    ann = tab("Ann")
    ann.show(ann.answer(save(predict("Which?", "A", "B")), 0, "B"), right="A")
    save("::: predict\nWhich?\n- [ ] A\n- [x] B\n:::")
    assert graded(ann.record)[0][RIGHT] == "1"


def test_rewording_one_question_while_adding_another_keeps_the_words():
    (ann := tab("Ann")).answer(save(ask(WHY)), 0, "It memorises.")
    ann.answer(save(ask(HOW), ask("Explain the curve.")), 0, "Dropout.")
    (row,) = graded(ann.record)
    assert row[f"mine, step 1: {WHY}"] == "It memorises."
    assert row[f"mine, step 1: {HOW}"] == "Dropout."


def test_a_question_keeps_its_key_and_a_new_one_never_takes_it():
    why, how = keys(ask(WHY), ask(HOW))
    assert keys(ask(HOW), ask(WHY + "?")) == [how, why]
    assert keys(ask(HOW), ask("Explain the curve.")) == [how, why]
    assert keys(ask(HOW), ask("Explain the curve."), title="Renamed") == [how, why]
    assert keys(ask("Explain the curve."), title="Renamed") == [why]
    old, new = keys(ask("Explain the curve."), ask(WHY), title="Renamed")
    assert old == why and new not in (why, how)
    for _ in range(2):
        assert keys(ask("Explain the curve."), ask(WHY), ask(HOW)) == [why, new, how]


def test_a_written_id_keeps_earlier_answers_and_outlasts_any_rewording():
    (why,) = keys(ask(WHY))
    assert keys(ask(WHY, id="why")) == [why]
    assert keys(ask(HOW), ask("Explain.", id="why"), title="Other")[1] == why
    assert keys(ask("Something else.", id="new"), title="Other") == ["new"]


def test_a_rewritten_prediction_or_another_kind_of_question_is_new():
    assert keys(predict("Which?", "A", "B")) != keys(predict("How much?", "Little", "Much"))
    assert keys(ask(WHY)) != keys("::: number\nHow many?\nanswer: 2\ntolerance: 1\n:::")


def test_a_lesson_with_a_mistake_is_listed_marked_and_named():
    (ann := tab("Ann")).answer(save(predict("Which?", "A", "B")), 0, "A")
    (paths.home() / "lessons" / "mine.md").write_text("::: predict")
    (row,) = graded(ann.record)
    assert (row["mine, step 1: Which?"], row[RIGHT]) == ("A", "1")
    assert "The file of mine has a mistake" in row["notes"]


def test_an_older_tab_adds_its_text_beside_the_newer_one():
    lesson, older = save(ask(WHY)), tab("Ann")
    older.answer(lesson, 0, "It")
    Tab(older.sheet).answer(lesson, 0, "It memorises. " * 1000)
    older.answer(lesson, 0, "It is")
    cell = graded(older.record)[0][f"mine, step 1: {WHY}"]
    assert cell == "It is\n\nIn another tab: " + ("It memorises. " * 1000).strip()


def test_switching_umap_off_keeps_its_results():
    lesson, ann = save("::: maps\ntable: tsne.separation, umap.separation\n:::"), tab("Ann")
    for values in ({"tsne.separation": 0.5, "umap.separation": 0.75}, {"tsne.separation": 0.5}):
        ann.run(lesson, Attempt({"perplexity": 30}, values))
    assert graded(ann.record)[0]["mine, step 1: UMAP separation"] == "0.75"


def test_a_guess_can_be_changed_until_its_answer_is_shown():
    lesson, ann = save(predict("Which?", "A", "B")), tab("Ann")
    ann.answer(lesson, 0, "A")
    ann.show(ann.answer(lesson, 0, "B"))
    ann.answer(lesson, 0, "A")
    assert graded(ann.record)[0][RIGHT] == "0"


def test_a_revealed_vote_outlasts_a_restart_and_an_erasure():
    lesson, ann, root = save(predict("Which?", "A", "B"), ask(WHY)), tab("Ann"), paths.home()
    ann.answer(lesson, 0, "B")
    ann.answer(lesson, 1, "No idea.")
    question = questions(lesson)[0]
    Votes(root, "class").start(lesson, question)
    assert Votes(root, "class").open == ("mine", 1, question.key)
    Votes(root, "class").reveal(lesson, question, [ann.sheet])
    ann = tab("Ann")
    ann.erase("mine")
    ann.answer(lesson, 0, "A")
    tally = Votes(root, "class").tally(lesson, question, [ann.sheet])
    assert (tally["counts"], tally["right"], tally["open"]) == ([0, 1], 0, False)
    (row,) = graded(ann.record)
    assert row[RIGHT] == "0" and "Erased mine" in row["notes"]
    assert not Votes(root, "the next class").revealed


def test_erased_answers_are_listed_apart_and_do_not_count():
    lesson, ann = save(predict("Which?", "A", "B"), ask(WHY)), tab("Ann")
    ann.answer(lesson, 1, "No id")
    ann.answer(lesson, 1, "No idea.")
    for option in "AB":
        ann.show(ann.answer(lesson, 0, option))
        ann.erase("mine")
    ann.answer(lesson, 0, "B")
    (row,) = graded(ann.record)
    assert (row["mine: questions answered"], row[RIGHT]) == ("1", "0")
    assert {heading: cell for heading, cell in row.items() if "step 1" in heading} == {
        "mine, step 1: Which?": "B",
        "mine, step 1: Which? (erased)": "A\n\nThen: B",
        f"mine, step 1: {WHY} (erased)": "No idea.",
    }


def test_going_on_from_a_file_on_another_device_gives_one_row():
    lesson, phone = save(ask(WHY), ask(HOW)), Tab(worksheet(paths.home(), "phone"), "Ann")
    laptop = Tab(worksheet(paths.home(), "laptop"), "Ann")
    laptop.answer(lesson, 1, "Dropout.")
    phone.answer(lesson, 0, "It memorises.")
    files = [phone.record, laptop.record]
    laptop.sheet.append(phone.sheet.entries)
    (row,) = graded(*files, laptop.record | {"time": entries.now() + 1})
    assert row["mine: questions answered"] == "2"


def test_a_notebook_joins_the_lessons_of_its_name_unless_there_are_namesakes():
    check = {"lesson": "homework", "exercise": "kl", "message": "Halve it.", "source": "=1"}
    log = [entries.new("name", name="ann"), entries.new("exercise", passed=False, **check)]
    entries.check(log)
    notebook, ann = {"time": 0, "entries": log}, tab("Ann")
    ann.answer(save(ask(WHY)), 0, "It memorises.")
    (row,) = graded(ann.record, notebook)
    assert (row["homework: kl"], row["homework: kl, source"]) == ("not passed: Halve it.", "'=1")
    assert (row["homework: exercises passed"], row["notes"]) == ("0", "")
    namesake = Tab(worksheet(paths.home(), "other"), "Ann")
    assert len(graded(ann.record, namesake.record, notebook)) == 3


@pytest.mark.parametrize("seed", range(12))
def test_every_answer_is_in_the_gradebook_under_the_words_that_it_answered(seed):
    """The test keeps its own list of what each tab shows, and so of what was replaced."""
    chance, root = random.Random(seed), paths.home()
    unique = (f"text {number}." for number in range(10**6))

    def new_question():
        options = [next(unique), next(unique)] if chance.random() < 0.5 else []
        return {"words": next(unique), "options": options}

    def edit(asked):
        question = chance.choice(asked)
        match chance.choice(["add", "remove", "reword", "option", "shuffle", "copy"]):
            case "add":
                asked.insert(chance.randrange(len(asked)), new_question())
            case "remove" if len(asked) > 1:
                asked.remove(question)
            case "reword":
                question["words"] = next(unique)
            case "option" if question["options"]:
                question["options"][chance.randrange(2)] = next(unique)
            case "shuffle":
                chance.shuffle(asked)
            case "copy":
                asked.append({"words": question["words"], "options": [next(unique), next(unique)]})

    def saved(asked):
        blocks = [
            predict(q["words"], *q["options"]) if q["options"] else ask(q["words"]) for q in asked
        ]
        return save(*blocks, title=chance.choice(["One", "One", "Two"]))

    asked = [new_question() for _ in range(3)]
    lesson, first = saved(asked), tab("Ann")
    tabs = [first, Tab(first.sheet)]
    versions = [lesson, lesson]  # A tab shows the version that it loaded.
    expected, rights = {}, {}
    for _ in range(60):
        action, which = (
            chance.choice(["answer"] * 4 + ["edit", "load", "restart"]),
            chance.randrange(2),
        )
        if action == "edit":
            for _ in range(chance.randint(1, 2)):
                edit(asked)
            lesson = saved(asked)
        elif action == "load":
            tabs[which].load()
            versions[which] = lesson
        elif action == "restart":
            tabs[0].sheet = tabs[1].sheet = worksheet(root, "Ann")
        else:
            number = chance.randrange(len(on_screen := questions(versions[which])))
            question = on_screen[number]
            text = chance.choice(question.options) if question.options else next(unique)
            entry = tabs[which].answer(versions[which], number, text)
            for replaced in entry["after"]:
                if expected.get(replaced, [None])[0] == question.markdown:
                    del expected[replaced]
            expected[entry["id"]] = question.markdown, text
            if question.options:
                rights[question.key] = text == question.options[0]

    if seed % 2:
        shutil.rmtree(root / "lessons")
    (row,) = graded(tab("Ann").record)
    listed, given = defaultdict(set), defaultdict(set)
    for heading, cell in row.items():
        if ", step 1: " in heading:
            listed[heading.split(": ")[1].split(" (")[0]] |= {*cell.split("\n\nIn another tab: ")}
    for words, text in expected.values():
        given[words].add(text)
    assert listed == given
    assert row[RIGHT] == str(sum(rights.values()))


def test_a_worksheet_keeps_what_each_tab_adds_and_belongs_to_one_person():
    lesson = save(ask(WHY))
    answer = tab("Ann").answer(lesson, 0, "σ shrinks")
    again = worksheet(paths.home(), "Ann")
    again.append([answer | {"answer": "An entry is never rewritten."}])
    assert again.work.counted(Topic("mine", answer["question"]))["answer"] == "σ shrinks"
    assert not worksheet(paths.home(), "Bo").entries


@pytest.mark.parametrize(
    "content", ['{"format": 1, "na', '{"format": 1, "lessons": 3}', '{"format": 4}']
)
def test_answers_that_do_not_open_are_reported_and_never_overwritten(tmp_path, content):
    (tmp_path / "answers").mkdir()
    (tmp_path / "answers" / "one.json").write_text(content)
    sheet = Tab(worksheet(tmp_path, "one"), "Ann").sheet
    assert "earlier answers" in sheet.problem and sheet.name == "Ann"
    assert content in [path.read_text() for path in (tmp_path / "answers").iterdir()]


def test_answers_stay_in_memory_until_the_disk_takes_them(tmp_path):
    (tmp_path / "answers").touch()
    sheet = Tab(worksheet(tmp_path, "one"), "Ann").sheet
    assert "cannot be saved" in sheet.problem and sheet.name == "Ann" and not sheet.is_saved
    (tmp_path / "answers").unlink()
    sheet.append(sheet.entries)  # The browser sends them again.
    assert (sheet.problem, worksheet(tmp_path, "one").name) == ("", "Ann")


def test_wordings_of_a_newer_format_are_left_as_they_are():
    (path := paths.home() / "answers" / "wordings.json").parent.mkdir(parents=True)
    path.write_text('{"format": 3}')
    assert keys(ask(WHY)) == keys(ask(WHY))
    assert path.read_text() == '{"format": 3}'
