"""A teacher's files keep opening, with every directive, setting and quantity."""

import re
import shutil
import subprocess
import sys

import pytest

from gdvm.lessons import library
from gdvm.lessons.__main__ import main
from gdvm.lessons.lesson import Code
from gdvm.lessons.source import source
from tests.harness.samples import SAMPLES


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SAMPLES / "teachers-lessons-1", tmp_path / "home" / "lessons")


def check(*arguments):
    command = [sys.executable, "-m", "gdvm.lessons", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def test_the_files_are_in_order(folder):
    done = check("8-teacher", "--seeds", "0")
    assert done.returncode == 0, done.stderr
    assert "not checked: 1" in done.stdout


def test_every_quantity_has_a_value_and_a_false_claim_exits_with_1(folder, monkeypatch):
    monkeypatch.setenv("GDVM_WORKERS", "1")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")  # As when output is redirected on Windows.
    lesson = folder / "8-teacher.md"
    text = lesson.read_text(encoding="utf-8")
    false_claim = "::: claim\nNo β.\nrun: data=moons, epochs=1\ncheck: cnn.accuracy > 1\n:::\n"
    lesson.write_text(f"{text}\n{false_claim}", encoding="utf-8")
    done = check("8-teacher", "--seeds", "1")
    assert done.stdout.count("  holds  ") == text.count("\ncheck:"), done.stdout + done.stderr
    assert "No β." in done.stdout
    assert "1 of 2 claims hold" in done.stdout
    assert done.returncode == 1


def test_a_faulty_file_exits_with_2(folder):
    (folder / "dot.svg").unlink()
    done = check("8-teacher", "--seeds", "0")
    assert done.returncode == 2
    assert "8-teacher.md" in done.stderr


def test_every_name_under_gdvm_model_stays_valid():
    for name in (SAMPLES / "model-code-names.txt").read_text().split():
        assert re.search(rf"(?m)^(def|class) {name.rpartition('.')[2]}\b", source(name)), name


def test_a_lesson_that_shows_code_from_all_over_the_library_opens_whole(folder):
    written = re.findall("::: code (.*)", (folder / "9-source.md").read_text(encoding="utf-8"))
    assert [code.name for code in library.load().find("9-source").steps[1].all(Code)] == written


@pytest.mark.parametrize(
    ("name", "fix"),
    [
        ("gdvm.atomic.replacing", "Give module and function"),
        ("gdvm.model.gaussian.GaussianLayer.draw", "In place of draw, try: .*sample"),
    ],
)
def test_an_unknown_code_name_opens_with_a_notice_and_fails_the_check(name, fix, folder, capsys):
    head = "---\nformat: 1\ntitle: Mine\n---\n## Step\n"
    (folder / "mine.md").write_text(f"{head}::: code {name}\n:::\nThe rest.")
    code, rest = library.load().find("mine").steps[0].blocks
    assert "no code of this name" in code.source
    assert rest.markdown == "The rest."
    assert main(["mine", "--seeds", "0"]) == 2
    assert re.match(f"mine.md, line 6: There is no {name}. {fix}", capsys.readouterr().err)
