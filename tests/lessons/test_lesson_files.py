import inspect
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gdvm import paths
from gdvm.errors import InputError
from gdvm.lessons import library, quantities, reader
from gdvm.lessons.formula import Formula, NoValueError, Sentence
from gdvm.lessons.lesson import Claim, Code, Figure, LinkButton, Question, Result, Text
from gdvm.model.gaussian import GaussianLayer
from gdvm.spec.arm_spec import RIVALS
from gdvm.views.lab_link import PARAMETERS, LabLink

SAMPLE = Path(__file__).parents[1] / "samples" / "lesson-1.md"
HEAD = "---\nformat: 2\ntitle: Mine\n---\n## Step\n"
TRY = "::: try\n:::\n"
SCRAPS = ["", ":", ":::", "=", ",", "{{", "}}", "|", "(", "```", "## ", "\0", "²", "nan", "1e999"]


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "mine.md"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return reader.read(path)

    return read


def test_a_lesson_of_format_1_opens():
    lesson = reader.read(SAMPLE)
    (step,) = lesson.steps
    assert (lesson.title, lesson.minutes, step.title) == ("Dropout", 5, "Half the units")
    assert step.all(Question)[0].options == ("It raises it", "It lowers it")
    assert step.all(Question)[0].right == "It raises it"
    assert step.experiment.settings.items() >= {"n_train": 100, "dropout": 0.5}.items()
    assert step.all(Claim)[0].runs["half."] == {"n_train": 100, "dropout": 0.5, "beta": 0.3}


def test_the_guides_example_is_a_lesson(read):
    guide = (paths.APP_ROOT / "docs" / "lessons.md").read_text(encoding="utf-8")
    (result,) = read(re.findall("````markdown\n(.*?)````", guide, re.S)[0]).steps[0].all(Result)
    runs = [{"dropout": 0, "cnn.train_loss": 0.25}, {"dropout": 0.5, "cnn.train_loss": 1.5}]
    assert result.explain(runs[1], runs) == "It ended at 1.5, and at 0.25 without."
    assert result.explain(runs[1], runs[1:]) == "It ended at 1.5. Now try without dropout."
    assert result.explain(runs[0], runs) == "Without dropout it ended at 0.25."


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_a_file_saved_on_windows_reads_the_same(read, encoding):
    text = SAMPLE.read_text(encoding="utf-8").replace("\n", " \r\n")
    assert read(text.encode(encoding)).steps == reader.read(SAMPLE).steps


def test_a_file_in_the_windows_code_page_opens_and_its_author_is_warned(read):
    lesson = read(f"{HEAD}Größe – “café”".encode("cp1252"))
    assert lesson.steps[0].blocks == (Text("Größe – “café”"),)
    assert lesson.warning.startswith("mine.md is not UTF-8")
    assert read(f"{HEAD}Größe – “café”").warning == ""


@pytest.mark.parametrize(
    ("content", "line", "fix"),
    [
        ("## Step", 1, "format: 2"),
        ("---\nformat: 3\nnew: field\n---", 2, "Upgrade"),
        (HEAD.encode() + bytes(range(256)), 1, "UTF-8"),
        (HEAD.replace("## Step", "Text"), 5, "## Predict"),
        (HEAD + "## Step", 6, "Change one"),
        (HEAD + "::: tyr\n:::", 6, "predict, try"),
        (HEAD + "::: ask\nWhy?\n\n## Next", 6, "never closed"),
        (HEAD + "```\n::: ask", 6, "Add ```"),
        (HEAD + "::: predict\nWhich?\n- [ ] a\n- [ ] b\n:::", 6, "[x]"),
        (HEAD + "::: try\n\nsettings: beta=0,5\n:::", 8, "decimal point"),
        (HEAD + "::: try\nsettings: beta=-1\n:::", 7, "from 0"),
        (HEAD + "::: try\ncontrols: betta\n:::", 7, "n_train, beta"),
        (HEAD + "::: try\ntable: gsnn.sigma\n:::", 7, "gdvm.sigma"),
        (HEAD + "::: try\narms: cnn, cnn:dropout=0.2\n:::", 7, "as other"),
        (HEAD + "::: try\narms: cnn as gdvm\n:::", 7, "is taken"),
        (HEAD + "::: try\narms: cnn as two words\n:::", 7, "one word"),
        (HEAD + "::: try\narms: droput\n:::", 7, "dropout, weight_decay"),
        (HEAD + "::: try\narms: cnn, gsnn, pull, dropout, gdvm\n:::", 7, "up to 4"),
        (HEAD + "::: try\narms: cnn, gdvm\ncontrols: gsnn\n:::", 7, "among the arms"),
        (HEAD + "::: try\narms: dropout, gdvm\ntable: cnn.loss\n:::", 8, "gdvm.loss"),
        (HEAD + "::: try\ntable: cnn.cosine_silhouette\n:::", 7, "cnn.cosine_separation"),
        (HEAD + "::: try\nsettings: measure=angle\n:::", 7, "cosine"),
        (HEAD + "::: try\nsettings: data=mnits\n:::", 7, "mnist-small"),
        (HEAD + "::: claim\nSo.\nrun: data=mnits\ncheck: gain > 0\n:::", 8, "mnist-small"),
        (HEAD + TRY + "::: result\nWhen cnn.los > 1: High.\n:::", 9, "cnn.loss"),
        (HEAD + TRY + TRY, 8, "new step"),
        (HEAD + "::: result\nText\n:::", 6, "::: try"),
        (
            HEAD + TRY + "::: result\nwhen beta > 1: a\notherwise: {{ cnn.los }}\n:::",
            10,
            "cnn.loss",
        ),
        (HEAD + TRY + "::: result\n{{ cnn.loss\n:::", 9, "Add }}"),
        (HEAD + "::: claim\nTrue.\n:::", 6, "check:"),
        (HEAD + "::: claim\nTrue.\ncheck: few.cnn.loss > 1\n:::", 8, "cnn.loss"),
        (HEAD + "::: code os.system\n:::", 6, "gdvm.model"),
        (HEAD + "::: figure ../other.png\n:::", 6, "in its folder"),
        (HEAD + "![a](picture.png)", 6, "::: figure"),
        (HEAD + "::: link elsewhere\nGo\n:::", 6, "lab, explore"),
    ],
)
def test_a_fault_names_the_file_the_line_and_the_fix(read, content, line, fix):
    with pytest.raises(InputError, match=f"^mine.md, line {line}: .*{re.escape(fix)}"):
        read(content)


@given(st.data())
def test_a_mangled_lesson_opens_or_is_refused_with_a_message(tmp_path_factory, data):
    lines = SAMPLE.read_text(encoding="utf-8").split("\n")
    for _ in range(2):
        at = data.draw(st.integers(0, len(lines) - 1))
        lines[at] = lines[at][: data.draw(st.integers(0, 30))] + data.draw(st.sampled_from(SCRAPS))
    path = tmp_path_factory.getbasetemp() / "mangled.md"
    path.write_text("\n".join(lines), encoding="utf-8")
    with suppress(InputError):
        assert reader.read(path).steps


def test_a_step_lists_its_arms_and_chooses_its_measure(read):
    lines = "arms: label_smoothing, gdvm:beta=1 as strong\nsettings: measure=cosine"
    experiment = read(f"{HEAD}::: try\n{lines}\ntable: strong.kl\n:::").steps[0].experiment
    values = LabLink().require(experiment.settings)
    smoothed, strong = LabLink().comparison(values)
    assert smoothed.label_smoothing == RIVALS["Label smoothing"].settings["label_smoothing"]
    assert (strong.variant, strong.beta, values["measure"]) == ("gdvm", 1, "cosine")


def test_a_number_still_leads_to_a_teachers_lesson_when_a_shipped_one_has_it_too():
    (folder := paths.home() / "lessons").mkdir(parents=True)
    (folder / "8-mine.md").write_text(HEAD)
    assert library.load().find("8").name == "8-mine"


def test_a_teachers_lesson_does_not_take_over_links_to_a_shipped_one():
    (folder := paths.home() / "lessons").mkdir(parents=True)
    (folder / "4-mine.md").write_text(HEAD)
    assert [library.load().find(name).name for name in ("4", "4-mine")] == ["4-beta", "4-mine"]


def test_keywords_may_have_capitals_and_prose_may_begin_with_them(read):
    cases = "When beta > 1: High.\nWhen it is: look.\n  when augment: On.\nOtherwise: Low."
    checks = "Check: it is so.\nRun: n_train=50\nCheck: gain > 0"
    (step,) = read(f"{HEAD}{TRY}::: result\n{cases}\n:::\n::: claim\n{checks}\n:::").steps
    (result,), (claim,) = step.all(Result), step.all(Claim)
    runs = [{"beta": beta, "augment": on} for beta, on in [(2, 0), (0, 1), (0, 0)]]
    assert [result.explain(run, runs) for run in runs] == [
        "High.\nWhen it is: look.",
        "On.",
        "Low.",
    ]
    assert (claim.markdown, claim.runs) == ("Check: it is so.", {"": {"n_train": 50}})
    assert [check.text for check in claim.checks] == ["gain > 0"]


@pytest.mark.parametrize("name", ["Shot.PNG", "Shot.SVG"])
def test_a_picture_is_found_whatever_its_capitals_and_reported_once_it_is_damaged(tmp_path, name):
    picture = tmp_path / name
    Image.new("L", (2, 2)).save(tmp_path / "Shot.PNG")
    (tmp_path / "Shot.SVG").write_text('<svg xmlns="http://www.w3.org/2000/svg"></svg>')
    figures = f"::: figure {name}\n:::\n::: figure {name.lower()}\n:::"
    (tmp_path / "mine.md").write_text(HEAD + figures)
    assert library.load(tmp_path).find("mine").steps[0].blocks == (Figure(picture, ""),) * 2
    picture.write_bytes(picture.read_bytes()[:44])
    assert f"line 6: The picture {name} cannot be read" in library.load(tmp_path).faults["mine"]


def test_a_lesson_that_an_editor_saved_as_txt_is_reported(tmp_path):
    for name in ("mine.md.txt", "notes.txt", "old.md.bak"):
        (tmp_path / name).write_text(HEAD)
    (fault,) = library.load(tmp_path).faults.values()
    assert fault.startswith("mine.md.txt is not read") and fault.endswith("mine.md.")


def test_code_figures_and_links_are_found_by_name(read, tmp_path):
    Image.new("L", (2, 2)).save(tmp_path / "chart.png")
    fenced = "```\n::: ask\n## Not a step\n```"
    (step,) = read(
        f"{HEAD}{fenced}\n::: code gdvm.model.gaussian.GaussianLayer\n:::\n"
        "::: figure chart.png\nA chart\n:::\n::: link lab beta=3\nGo\n:::"
    ).steps
    assert step.blocks == (
        Text(fenced),
        Code("gdvm.model.gaussian.GaussianLayer", inspect.getsource(GaussianLayer).rstrip()),
        Figure(tmp_path / "chart.png", "A chart"),
        LinkButton("lab", {"beta": "3"}, "Go"),
    )


@pytest.mark.parametrize(
    "text", ["open('x')", "beta.real()", "[1]", "2 ** 8", "'a'", "(1).real", "x if y else z", ""]
)
def test_a_formula_is_arithmetic_and_nothing_else(text):
    with pytest.raises(InputError, match="is not a formula"):
        Formula.parse(text)


def test_a_sentence_is_computed_from_the_runs():
    runs = [{"a.b": 0.1, "on": 1}, {"a.b": 0.2, "on": 0}, {"a.b": 0.6, "on": 1}]
    text = (
        "{{ -a.b * 2 }} {{ a.b | percent }} {{ mean(a.b, on) | points }} {{ count(0 < a.b < .5) }}"
    )
    assert Sentence.parse(text).fill(runs[0], runs) == "−0.2 10.0% 35.0 2"
    # Student's t for two degrees of freedom is 4.303, and the deviation is √0.07.
    assert Formula.parse("margin(a.b)").value(runs[0], runs) == pytest.approx(0.6572, abs=1e-4)
    for missing in ("margin(a.b)", "a.b / 0", "mean(a.b, not on)", "c"):
        with pytest.raises(NoValueError):
            Formula.parse(missing).value(runs[0])


def test_a_teachers_lessons_join_the_shipped_ones_and_a_faulty_one_harms_no_other():
    (folder := paths.home() / "lessons").mkdir(parents=True)
    for name, text in {"10-mine": HEAD, "4-beta": HEAD, "broken": "?", "._10-mine": "?"}.items():
        (folder / f"{name}.md").write_text(text)
    loaded = library.load()
    assert list(loaded.lessons)[6:9] == ["7-the-paper", "10-mine", "3-noise-alone"]
    assert (loaded.find("4").title, list(loaded.faults)) == ("Mine", ["broken"])
    (folder / "broken.md").write_text(HEAD)
    assert library.load().find("broken").title == "Mine"
    with pytest.raises(InputError, match="Choose from 1-overfitting"):
        loaded.find("99")


def test_the_shipped_lessons_show_only_code_that_exists():
    steps = [step for lesson in library.load().lessons.values() for step in lesson.steps]
    assert {code.fault for step in steps for code in step.all(Code)} == {""}


def test_every_shipped_live_view_starts_from_a_recording():
    assert set(quantities.LAB) <= set(PARAMETERS)
    for settings in library.recorded():
        assert LabLink().recording(LabLink().require(settings)), settings
