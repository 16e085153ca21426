"""A class can take a lesson on the teacher's own data, and gets no more of it than that."""

import pytest

from gdvm import InputError, paths
from gdvm.classroom import lessons
from gdvm.data import own
from gdvm.lessons import library
from gdvm.server import access, launch
from gdvm.server.access import Visitor
from gdvm.ui import shell
from gdvm.views.lab_link import LabLink

STUDENT = Visitor("student-1", False)


def write_lesson(body, header=""):
    (folder := paths.home() / "lessons").mkdir(parents=True, exist_ok=True)
    text = f"---\nformat: 2\ntitle: Mine\n{header}---\n## Step\n{body}\n"
    (folder / "mine.md").write_text(text, encoding="utf-8")
    return lessons.notes([library.load().find("mine")])


def trained_by_student(data):
    link = LabLink(STUDENT.check_data)
    return launch.launch(link, link.require({"data": data}), STUDENT, "tab", None)


def test_students_train_on_the_data_for_as_long_as_a_lesson_shows_it(shared, upload, monkeypatch):
    data, other = upload(), upload(label=("wet",))
    with pytest.raises(InputError, match="no such data set"):
        trained_by_student(data)
    (note,) = write_lesson(f"::: try\nsettings: data={data}\n:::")
    assert "Students see the held-out examples of plots" in note
    run = trained_by_student(data)
    assert STUDENT.can_open(run.id)
    for name in (other, own.split(data, 3), own.everything(data)):
        assert not STUDENT.may_view(name)
    with monkeypatch.context() as closed:
        closed.setattr(access, "students_see", lambda page: page != "lessons")
        assert not STUDENT.can_open(run.id)
    write_lesson("No data now.")
    assert not STUDENT.can_open(run.id)


def test_students_cannot_export_it(shared, upload, opened, monkeypatch):
    write_lesson(f"::: try\nsettings: data={(data := upload())}\n:::")
    run = trained_by_student(data)
    monkeypatch.setattr(shell, "visitor", lambda: STUDENT)
    monkeypatch.setattr("gdvm.ui.runs.page.is_ready", lambda *_: True)
    for tab in ("try", "export", "replay"):
        assert "your teacher’s" in opened("runs", run=run.id, tab=tab).error[0].value
    assert not STUDENT.may_use(data)


def test_a_lesson_does_not_show_a_students_upload_to_the_others(shared):
    table = "\n".join(["x,class", *(f"{n}.5,{'ab'[n % 5 < 2]}" for n in range(60))]).encode()
    data = own.keep(own.read({"private.csv": table}), "student-2")
    (note,) = write_lesson(f"::: try\nsettings: data={data}\n:::")
    assert "not among your data sets" in note
    assert not STUDENT.may_view(data)


@pytest.mark.parametrize(
    ("body", "header", "fix"),
    [
        ("::: try\nsettings: epochs=500\n:::", "", "gdvm prepare --lessons mine"),
        ("::: try\nsettings: epochs=500\n:::", "seed: own\n", "give it a seed"),
        ("::: try\nsettings: data=awa2\n:::", "", "gdvm fetch awa2"),
        ("::: link explore run=0123456789abcdef\nMy run\n:::", "", "cannot open what “My run”"),
    ],
)
def test_the_teacher_is_told_what_students_cannot_do(body, header, fix):
    (note,) = write_lesson(body, header)
    assert note.startswith("mine.md") and fix in note


def test_the_shipped_lessons_work_for_a_class():
    assert lessons.notes(library.load().lessons.values()) == []
