"""A teacher's files keep every directive, setting, figure and dotted name."""

import shutil
import subprocess
import sys

import pytest

from gdvm.errors import InputError
from gdvm.lessons.source import released_names, source
from tests.release.surface import SAMPLES


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SAMPLES / "lessons", tmp_path / "home" / "lessons")


def check(*arguments):
    command = [sys.executable, "-m", "gdvm.lessons", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def test_the_files_are_in_order(folder):
    done = check("8-teacher", "9-source", "--seeds", "0")
    assert done.returncode == 0, done.stderr
    assert "not checked: 2" in done.stdout


def test_every_figure_has_a_value_and_a_false_claim_exits_with_1(folder, monkeypatch):
    monkeypatch.setenv("GDVM_WORKERS", "1")
    lesson = folder / "8-teacher.md"
    text = lesson.read_text(encoding="utf-8")
    false_claim = "::: claim\nNo.\nrun: data=moons, epochs=1\ncheck: cnn.accuracy > 1\n:::\n"
    lesson.write_text(f"{text}\n{false_claim}", encoding="utf-8")
    done = check("8-teacher", "--seeds", "1")
    assert done.stdout.count("  holds  ") == text.count("\ncheck:"), done.stdout + done.stderr
    assert "1 of 2 claims hold" in done.stdout
    assert done.returncode == 1


def test_a_faulty_file_exits_with_2(folder):
    (folder / "dot.svg").unlink()
    done = check("--seeds", "0")
    assert done.returncode == 2
    assert "8-teacher.md" in done.stderr


def test_every_released_name_opens_with_its_source_or_a_comment():
    assert len(released_names()) == 2046
    for name in released_names():
        assert source(name).startswith(("def ", "class ", "@", "# This is no longer")), name


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("gdvm.atomic.replacing", "def replacing("),
        ("gdvm.studies.results.Trial", "class StudyTrial:"),
        ("gdvm.studies.results.Trial.setting", "def setting("),
        ("gdvm.export.agent.Agent", "# This is no longer part of the library."),
    ],
)
def test_a_released_name_shows_what_became_of_it(name, shown):
    assert shown in source(name)


@pytest.mark.parametrize("name", ["gdvm.atomic.invented", "gdvm.studies.results.Trial.invented"])
def test_a_name_that_never_existed_is_an_error(name):
    with pytest.raises(InputError, match="There is no"):
        source(name)
