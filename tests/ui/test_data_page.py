"""The Data and Studies pages without a browser, alone and in class."""

import pytest

from gdvm.data import own
from gdvm.runs.shelf import Shelf
from gdvm.server import access
from gdvm.studies.verdict.client import VerdictClient
from gdvm.ui import shell
from gdvm.ui.data import verdicts

ASK = "Does GDVM help here?"


def table(rows):
    lines = (f"{n},{n % 7}.5,{n % 2},{int(n % 3 == 0)},{'ab'[n % 5 < 2]}" for n in range(rows))
    return "\n".join(["id,size,wet,cold,class", *lines]).encode()


@pytest.fixture
def asked(store, monkeypatch):
    requests = []
    monkeypatch.setattr(verdicts, "_client", lambda owner: VerdictClient(Shelf(store, owner)))
    monkeypatch.setattr(VerdictClient, "ask", lambda _, name, **how: requests.append((name, how)))
    return requests


@pytest.fixture
def student(monkeypatch):
    monkeypatch.setattr(shell, "visitor", lambda: access.Visitor("ann", False))
    monkeypatch.setattr(access, "in_classroom", lambda: True)


def menu(app, label):
    return next(widget for widget in (*app.selectbox, *app.multiselect) if widget.label == label)


def press(app, label):
    assert (
        not next(widget for widget in app.button if widget.label == label).click().run().exception
    )


def test_corrections_change_what_is_kept_and_a_bad_one_can_be_undone(opened, asked, tmp_path):
    (path := tmp_path / "mine.csv").write_bytes(table(60))
    app = opened("data")
    app.text_input("data-path").input(f'"{path}"').run()
    assert (menu(app, "Label column").value, app.multiselect[0].value) == ("class", ["id"])
    menu(app, "Label column").select("id").run()
    assert "measurements or names" in app.warning[0].value
    menu(app, "Label column").select("wet").run()
    menu(app, "Task").select("multilabel").run()
    menu(app, "Label columns").select("cold").run()
    menu(app, "Left out").select("class").run()
    assert own.owned_by("host") == []
    press(app, ASK)
    (stored,) = own.owned_by("host")
    assert (stored.task, asked[0][0]) == ("multilabel", stored.name)
    assert (
        "60 examples, 1 input each; 2 labels"
        in opened("data", data=stored.name).main.markdown[0].value
    )


def test_the_page_says_what_was_grouped_and_lets_that_be_changed(opened, asked, tmp_path):
    lines = (f"p{n // 4},{n % 6},{n * 37 % 61}.5,{'ab'[n // 4 % 2]}" for n in range(60))
    (path := tmp_path / "mine.csv").write_text("\n".join(["patient,ward,size,class", *lines]))

    def captions(app):
        return " ".join(caption.value for caption in app.main.caption)

    app = opened("data")
    app.text_input("data-path").input(str(path)).run()
    assert ("15 groups" in captions(app), menu(app, "Left out").value) == (True, ["patient"])
    menu(app, "Group by").select("none").run()
    assert "Nothing is grouped" in captions(app)
    menu(app, "Group by").select("ward").run()
    press(app, ASK)
    assert "6 groups" in captions(opened("data", data=asked[0][0]))


def test_a_request_that_ends_while_the_page_is_drawn_frees_the_button(opened, store, monkeypatch):
    name, looks = own.keep(own.read({"mine.csv": table(60)}), "host"), iter([True])
    request = VerdictClient(Shelf(store))
    request.data = name
    monkeypatch.setattr(verdicts, "request", lambda: request)
    monkeypatch.setattr(VerdictClient, "running", property(lambda _: next(looks, False)))
    app = opened("data", data=name)
    assert not next(widget for widget in app.button if widget.label == ASK).disabled


def test_a_student_has_no_path_field_and_sees_nobody_elses_upload(opened, asked, student):
    theirs = own.keep(own.read({"secret.csv": table(60)}), "bob")
    app = opened("data", data=theirs)
    assert not app.text_input
    assert "no such data set" in app.warning[0].value
    assert [button.label for button in app.button] == ["300 digits", "A table"]


def test_a_students_verdict_is_limited_in_time_and_size(opened, asked, student):
    app = opened("data")
    press(app, "300 digits")
    press(app, ASK)
    assert [how["minutes"] for _, how in asked] == [5]
    app = opened("data", data=own.keep(own.read({"large.csv": table(2001)}), "ann"))
    press(app, ASK)
    assert "Upload a part" in app.error[0].value
    assert len(asked) == 1


def test_only_the_teacher_can_start_a_study(opened, asked, student, monkeypatch):
    from gdvm.ui.studies import launcher as study_launcher

    monkeypatch.setattr(study_launcher, "client", study_launcher.client.__wrapped__)
    assert not opened("studies").button
    monkeypatch.setattr(shell, "visitor", lambda: access.Visitor("host", True))
    assert [button.label for button in opened("studies").button] == ["Start"]


def leaky():
    rows = (f"{n * 7 % 11}.5,{'uv'[n % 2]}{n % 3},{'ab'[n % 2]}" for n in range(60))
    return "\n".join(["size,code,class", *rows]).encode()


def test_a_leak_is_left_out_with_one_click(opened, asked, tmp_path):
    (path := tmp_path / "mine.csv").write_bytes(leaky())
    app = opened("data")
    app.text_input("data-path").input(str(path)).run()
    assert "code" in app.warning[0].value
    press(app, "Leave it out")
    assert (len(app.warning), menu(app, "Left out").value) == (0, ["code"])


def test_a_leak_in_stored_data_is_left_out_with_one_click(opened, asked):
    app = opened("data", data=own.keep(own.read({"mine.csv": leaky()}), "host"))
    press(app, "Leave it out")
    assert not app.warning
    assert "1 input each" in app.main.markdown[0].value


def test_a_guessed_encoding_can_be_corrected(opened, asked, tmp_path):
    (path := tmp_path / "mine.csv").write_bytes(
        table(60).decode().replace("class", "вид").encode("cp1251")
    )
    app = opened("data")
    app.text_input("data-path").input(str(path)).run()
    menu(app, "Encoding").select("cp1251").run()
    assert (menu(app, "Label column").value, len(app.warning)) == ("вид", 0)
