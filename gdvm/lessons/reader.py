"""Reading a lesson's file: Markdown, with a header, `## ` steps and `:::` directives."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from gdvm.data import charset, fileio
from gdvm.errors import InputError, check_choice, check_whole
from gdvm.lessons import directives, slips
from gdvm.lessons.directives import Directive
from gdvm.lessons.lesson import Block, Claim, Experiment, Lesson, LinkButton, Question, Step, Text
from gdvm.lessons.slips import FaultError, SourceLine, at
from gdvm.spec.setting import spell
from gdvm.storage import migrations

FORMAT = 2
_LARGEST = 500_000
_HEADER = (
    f"Begin the file with four lines: `---`, `format: {FORMAT}`, `title: Your title` and `---`."
)


def read(path: Path) -> Lesson:
    """Read a lesson. An InputError names the file, the line and the fix."""
    doubts: list[str] = []
    try:
        with path.open("rb") as file:
            lines = _lines(file.read(_LARGEST + 1), doubts.append)
        lesson, version, body = _header(path.stem, lines)
        if doubts:
            warning = f"{path.name} is not UTF-8. If a letter looks wrong, save it as UTF-8."
            lesson = replace(lesson, warning=warning)
        steps = _steps(body, path.parent, len(lines))
        if version == 1:
            steps = tuple(
                replace(step, blocks=tuple(map(_migrated, step.blocks))) for step in steps
            )
        return replace(lesson, steps=steps)
    except FaultError as fault:
        raise InputError(f"{path.name}, line {fault.line}: {fault}") from None
    except OSError as error:
        raise InputError(f"{path.name} cannot be read: {error.strerror}. Replace it.") from None


def _migrated(block: Block) -> Block:
    """A block of a format 1 file, with the settings that keep it showing the same runs."""
    match block:
        case Experiment(kind="try"):
            return replace(block, settings=migrations.lesson_experiment(block.settings))
        case Experiment(kind="maps"):
            return replace(block, settings=migrations.lesson_settings(block.settings))
        case Claim():
            runs = {name: migrations.lesson_settings(run) for name, run in block.runs.items()}
            return replace(block, runs=runs)
        case LinkButton(page="lab"):
            query = migrations.lesson_settings(block.query)
            return replace(block, query={name: spell(value) for name, value in query.items()})
    return block


def _lines(content: bytes, warn: charset.Warn) -> list[SourceLine]:
    if len(content) > _LARGEST:
        raise FaultError(1, f"A lesson holds at most {_LARGEST // 1000} kB. Split it.")
    with at(1):
        rows = fileio.lines(content, "It", warn=warn)
    return [
        SourceLine(number, row.replace("\xa0", " ").rstrip()) for number, row in enumerate(rows, 1)
    ]


def _is_on(given: dict[str, SourceLine], name: str, off: str, on: str) -> bool:
    number, text = given.get(name, SourceLine(1, off))
    if (word := text.lower().strip("\"'")) not in (off, on):
        raise FaultError(number, f"Write `{name}: {on}` or `{name}: {off}`.")
    return word == on


def _header(name: str, lines: Sequence[SourceLine]) -> tuple[Lesson, int, Sequence[SourceLine]]:
    """The lesson without its steps, its format's number, and the lines that hold the steps."""
    rules = [index for index, line in enumerate(lines) if line.text.strip() == "---"]
    if len(rules) < 2 or any(line.text for line in lines[: rules[0]]):
        raise FaultError(1, _HEADER)
    header = lines[rules[0] + 1 : rules[1]]
    # A newer format may have other fields, so its number is looked at first.
    for number, text in header:
        if (version := re.fullmatch(r"format: *(\d{1,9})", text)) and int(version[1]) > FORMAT:
            raise FaultError(number, "This format is for a newer GDVM Lab. Upgrade to open it.")
    given = directives.fields(header, ("format", "title", "minutes", "seed", "answers", "optional"))
    if "title" not in given or not given["title"].text or "format" not in given:
        raise FaultError(1, _HEADER)
    if given["format"].text not in map(str, range(1, FORMAT + 1)):
        raise FaultError(given["format"].number, f"Write `format: {FORMAT}`.")
    number, text = given.get("minutes", SourceLine(1, "0"))
    with at(number):
        is_whole = re.fullmatch(r"\d{1,9}", text)
        minutes = check_whole("minutes", int(text) if is_whole else text, 0, 600)
    title = re.sub(r"""^(["'])(.+)\1$""", r"\2", given["title"].text)
    own_seed = _is_on(given, "seed", "shared", "own")
    withholds = _is_on(given, "answers", "shown", "withheld")
    is_optional = _is_on(given, "optional", "no", "yes")
    lesson = Lesson(name, title, minutes, (), own_seed, withholds, is_optional)
    return lesson, int(given["format"].text), lines[rules[1] + 1 :]


def _marked(lines: Sequence[SourceLine]) -> Iterator[tuple[SourceLine, bool]]:
    """Each line, and whether it stands in fenced code, where nothing has a meaning."""
    fence, opened_at = "", 0
    for line in lines:
        if fence:
            yield line, True
            fence = "" if re.fullmatch(rf"\s*{fence}+", line.text) else fence
        elif opening := re.fullmatch(r"\s*(`{3,}(?!.*`)|~{3,}).*", line.text):
            yield line, True
            fence, opened_at = opening[1], line.number
        elif re.search(r"!\[.*?\][(\[]", line.text):
            # The browser would fetch it from its address, and a class may have no network.
            raise FaultError(line.number, "Show a picture with `::: figure FILE` instead.")
        else:
            yield line, False
    if fence:
        raise FaultError(opened_at, f"This code is never closed. Add {fence} after it.")


def _directive(
    opening: SourceLine, rest: Iterator[tuple[SourceLine, bool]], folder: Path, step: Step
) -> Block:
    name, _, argument = " ".join(opening.text.lstrip(": \t").split()).partition(" ")
    with at(opening.number):
        if not name:
            raise InputError("This ::: closes nothing. Remove it, or name a directive after it.")
        build = directives.BUILDERS[check_choice("A directive", name, directives.BUILDERS)]
        if argument and name not in directives.WITH_ARGUMENT:
            raise InputError(f"Nothing follows `::: {name}` on its line. Move the rest below it.")
        body: list[SourceLine] = []
        for line, in_code in rest:
            if not in_code and line.text.strip() == ":::":
                return build(Directive(opening.number, argument, body, folder, step.experiment))
            body.append(line)
            if not in_code and line.text.lstrip().startswith((":::", "## ")):
                break
        for line in body:  # A mistyped closing line is named, if there is one.
            if re.fullmatch(r"\W*[:;]\W*", line.text):
                slips.check([line])
        raise InputError(f"This {name} is never closed. Add a line with only ::: after it.")


def _check_is_new(question: Question, steps: Sequence[Step], line: int) -> None:
    for earlier in (earlier for step in steps for earlier in step.all(Question)):
        if question.id and question.id == earlier.id:
            raise FaultError(line, f"An earlier question has the id {question.id}. Change one.")
        if question.key == earlier.key:
            raise FaultError(line, "This question was asked above. Reword one, or give it an id.")


def _steps(lines: Sequence[SourceLine], folder: Path, last: int) -> tuple[Step, ...]:
    steps: list[Step] = []
    prose: list[SourceLine] = []

    def add(block: Block) -> None:
        steps[-1] = replace(steps[-1], blocks=(*steps[-1].blocks, block))

    def end_prose() -> None:
        slips.check_prose(prose)
        if text := directives.markdown(prose):
            add(Text(text))
        prose.clear()

    rest = _marked(slips.without_comments(lines))
    for line, in_code in rest:
        if not in_code and line.text.startswith("## "):
            end_prose()
            if (title := line.text[3:].strip()) in (step.title for step in steps):
                raise FaultError(line.number, "An earlier step has this heading. Change one.")
            steps.append(Step(title, ()))
        elif line.text and not steps:
            slips.check([line])
            raise FaultError(line.number, "Put a step's heading above this, as in `## Predict`.")
        elif not in_code and line.text.lstrip().startswith(":::"):
            end_prose()
            block = _directive(line, rest, folder, steps[-1])
            if isinstance(block, Question):
                _check_is_new(block, steps, line.number)
            add(block)
        else:
            prose.append(line)
    end_prose()
    if not steps:
        raise FaultError(last, "The lesson has no step. Add a heading such as `## Predict`.")
    return tuple(steps)
