"""Parse a lesson's directives: the lines from `::: name` to `:::` become a block."""

import difflib
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple
from xml.etree import ElementTree

from PIL import Image

from gdvm.errors import InputError, check_choice
from gdvm.lessons import arms, numeric, quantities, runnable, slips
from gdvm.lessons.formula import Formula, Sentence
from gdvm.lessons.lesson import Block, Claim, Code, Experiment, Figure, LinkButton, Question, Result
from gdvm.lessons.quantities import (
    LAB,
    NUMERIC,
    OF_CLOUDS,
    OF_PROJECTIONS,
    PROJECTION,
    VIEW,
    Settings,
)
from gdvm.lessons.slips import FaultError, Keywords, SourceLine, at
from gdvm.lessons.source import UnknownNameError, source
from gdvm.spec.arm_spec import MOST_PANELS, spell_arms
from gdvm.spec.arms import OPTIONAL_KINDS
from gdvm.views.lab_link import PARAMETERS

PAGES = ("lab", "explore", "studies", "data", "runs", "score_spaces")
PICTURES = (".png", ".jpg", ".jpeg", ".svg")
_IN_A_CLAIM = [
    *(name for name in LAB | PROJECTION if name not in ("seed", *OPTIONAL_KINDS)),
    *("recipe", "latent_relu"),
]
_OPTION = re.compile(r"^\s*[-*] \[([ xX])\] +(\S.*)")
_CASE = re.compile(r"^(?:when ([^:]*)|otherwise):(.*)")
_LIST_ITEM = re.compile(r"\s*([-*+–—•]|\d+[.)])\s")
_OF_A_RESULT = Keywords(
    ("when", "otherwise"), "A case begins with `when cnn.loss > 1:` or with `otherwise:`."
)
_NUMBER_FIELD = re.compile(r"\s*(answer|tolerance)\s*:", re.IGNORECASE)
_OF_A_NUMBER = Keywords(
    ("answer", "tolerance"),
    "A number needs two lines such as `answer: gdvm.kl / 2` and `tolerance: 5%`.",
)
_OF_A_CLAIM = Keywords(
    ("check", "run", "arms"),
    "Write such a line as `check: gain > 0`, `run few: n_train=100` or `arms: cnn, gdvm`.",
)


class Directive(NamedTuple):
    line: int
    argument: str
    body: Sequence[SourceLine]
    folder: Path
    experiment: Experiment | None
    """The experiment above the directive in its step, if there is one."""


def markdown(lines: Iterable[SourceLine]) -> str:
    return "\n".join(line.text for line in lines).strip("\n").rstrip()


def fields(lines: Iterable[SourceLine], known: Collection[str]) -> dict[str, SourceLine]:
    by_name = {}
    for number, text in lines:
        name, colon, value = (part.strip() for part in text.partition(":"))
        if text.strip() and not (colon and name.lower() in known):
            choices = ", ".join(f"{name}:" for name in known)
            raise FaultError(number, f"A line here begins with one of {choices}")
        if name.lower() in by_name:
            raise FaultError(number, f"{name} is given twice. Keep one.")
        if text.strip():
            by_name[name.lower()] = SourceLine(number, value)
    return by_name


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _pairs(text: str) -> dict[str, str]:
    pairs = {}
    for item in _items(text):
        name, equals, value = (part.strip() for part in item.partition("="))
        if not equals or name in pairs:
            raise InputError(
                f"Cannot read {item[:40]!r}. Give each setting once, with a decimal point and "
                "commas between them, as in n_train=100, beta=0.5"
            )
        pairs[name] = value
    return pairs


def _settings(text: str, known: Collection[str]) -> Settings:
    return {
        name: (PARAMETERS | PROJECTION)[check_choice("A setting", name, known)].parse(name, value)
        for name, value in _pairs(text).items()
    }


def _is_condition(text: str) -> bool:
    try:
        names = Formula.parse(text).names
    except InputError:
        return False
    return bool(re.search("[<>=]", text)) or bool(names and names <= NUMERIC)


def _keywords_tidied(lines: Iterable[SourceLine], keywords: str) -> Iterator[SourceLine]:
    """Remove the capital and the indent that an editor may add, as in `When beta > 1:`.

    A sentence that only begins with one of the `keywords` is left as it is.
    """
    for line in lines:
        if keyword_line := re.fullmatch(
            rf"\s*({keywords})\b([^:]*):(.*)", line.text, re.IGNORECASE
        ):
            word, head, rest = keyword_line[1].lower(), keyword_line[2], keyword_line[3]
            is_keyword = {
                "when": _is_condition(head),
                "otherwise": not head,
                "check": not head and _is_condition(rest),
                "run": "=" in rest and len(head.split()) < 2,
            }
            if is_keyword[word]:
                yield SourceLine(line.number, f"{word}{head}:{rest}")
                continue
        yield line


def _check_names(names: Iterable[str], known: Collection[str]) -> None:
    for name in sorted(set(names) - set(known)):
        nearest = difflib.get_close_matches(name, known, 3, 0.0)
        raise InputError(f"There is no quantity {name} here. The nearest: {', '.join(nearest)}.")


def _quantities(experiment: Experiment) -> set[str]:
    if experiment.kind == "try":
        return {*quantities.of_arms(experiment.possible_arms), *NUMERIC}
    return {*OF_PROJECTIONS, *NUMERIC} if experiment.kind == "maps" else {*OF_CLOUDS}


def _check_measured(
    names: Collection[str], experiment: Experiment, also: Collection[str] = ()
) -> None:
    """Check that the experiment has these quantities, and opens the probes that measure them."""
    _check_names(names, {*_quantities(experiment), *also})
    quantities.check_probed(names, experiment.settings)


def _required_text(lines: Sequence[SourceLine], what: str, keywords: Keywords | None = None) -> str:
    slips.check(lines, keywords)
    if not (text := markdown(lines).strip()):
        raise InputError(f"Write {what} before the closing :::.")
    return text


def _question_id(directive: Directive) -> str:
    if not re.fullmatch(r"[a-z0-9-]{0,60}", directive.argument):
        raise InputError(
            "Only an id such as `loss-rises` may follow on this line, in small letters, digits and "
            "hyphens. Write the question below it."
        )
    return directive.argument


def _check_options(body: Sequence[SourceLine]) -> None:
    """Refuse a line among the options that is neither an option nor the rest of one."""
    first = next((k for k, line in enumerate(body) if _OPTION.fullmatch(line.text)), len(body))
    slips.check([SourceLine(number, _OPTION.sub(r"Text \2", text)) for number, text in body])
    for index in range(max(first - 1, 0), len(body)):
        number, text = body[index]
        if _OPTION.fullmatch(text):
            continue
        if first < len(body) and _LIST_ITEM.match(text):
            raise FaultError(
                number, "Begin each option with `- [ ] `, or the right one with `- [x] `."
            )
        if index > first and text[:1].strip() and not body[index - 1].text:
            raise FaultError(
                number, "This would join the option above. Indent it, or move it below the :::."
            )


def _predict(directive: Directive) -> Question:
    question: list[SourceLine] = []
    options: list[str] = []
    ticked = []
    _check_options(directive.body)
    for line in directive.body:
        if option := _OPTION.fullmatch(line.text):
            if option[1] != " ":
                ticked.append(len(options))
            options.append(option[2].strip())
        elif not options:
            question.append(line)
        elif line.text.strip():
            options[-1] += f" {line.text.strip()}"
    if len(set(options)) < max(2, len(options)) or len(ticked) != 1:
        raise InputError(
            "A prediction needs two or more different options. Begin the right one with `- [x]`, "
            "and each other with `- [ ]`."
        )
    words = _required_text(question, "the question")
    return Question(words, tuple(options), options[ticked[0]], id=_question_id(directive))


def _ask(directive: Directive) -> Question:
    return Question(_required_text(directive.body, "the question"), id=_question_id(directive))


def _number(directive: Directive) -> Question:
    ruled = [line for line in directive.body if _NUMBER_FIELD.match(line.text)]
    question = [line for line in directive.body if line not in ruled]
    words = _required_text(question, "the question", _OF_A_NUMBER)
    if len(given := fields(ruled, _OF_A_NUMBER.words)) < 2:
        raise InputError(_OF_A_NUMBER.fix)
    answer, tolerance = given["answer"], given["tolerance"]
    with at(answer.number):
        names = numeric.parse_answer(answer.text)[0].names
        if names and (not directive.experiment or directive.experiment.kind == "clouds"):
            raise InputError("This answer names a run's values. Put a `::: try` above it.")
        if directive.experiment:
            _check_measured(names, directive.experiment)
    with at(tolerance.number):
        right = numeric.RightNumber.parse(text := f"{answer.text} ± {tolerance.text}")
    if not (names or right.for_run({})):
        raise FaultError(answer.number, "This formula has no value. Check what it divides by.")
    return Question(words, right=text, number=right.form, id=_question_id(directive))


def _with_arms(experiment: Experiment, listed: arms.Arms) -> Experiment:
    if len(listed) > MOST_PANELS:
        raise InputError(f"The live view shows up to {MOST_PANELS} arms. Leave some out.")
    for kind in {*experiment.settings, *experiment.controls}.intersection(OPTIONAL_KINDS):
        raise InputError(f"List {kind} among the arms, in place of its switch.")
    settings = experiment.settings | {"arms": spell_arms(listed.values())}
    return replace(experiment, settings=settings, arms=listed)


def _experiment(kind: Literal["try", "clouds", "maps"], directive: Directive) -> Experiment:
    if directive.experiment:
        raise InputError("A step has one experiment. Begin a new step with a `## ` heading.")
    if kind == "clouds":
        _no_body(directive)
        return Experiment(kind)
    parts = ["settings", "controls", "table", "plot"]
    given = fields(directive.body, [*parts, "arms"] if kind == "try" else parts)
    blank = SourceLine(directive.line, "")
    settings, controls = given.get("settings", blank), given.get("controls", blank)
    with at(settings.number):
        values = _settings(settings.text, LAB | (PROJECTION if kind == "maps" else VIEW))
    with at(controls.number):
        offered = PROJECTION if kind == "maps" else [name for name in LAB if name != "data"]
        names = [check_choice("A control", name, offered) for name in _items(controls.text)]
    experiment = Experiment(kind, values, tuple(dict.fromkeys(names)))
    if "arms" in given:
        with at(given["arms"].number):
            experiment = _with_arms(experiment, arms.parse(given["arms"].text))
    with at(given.get("settings", given.get("arms", blank)).number):
        runnable.check_run(experiment.settings, experiment.possible_arms)
    shown, per_arm = {}, quantities.OF_EACH_ARM if kind == "try" else {}
    for part in ("table", "plot"):
        number, text = given.get(part, blank)
        shown[part] = tuple(_items(text))
        with at(number):
            _check_measured(shown[part], experiment, per_arm)
    if len(shown["plot"]) not in (0, 2):
        raise FaultError(
            given["plot"].number, "Name two quantities, as in plot: gdvm.kl, gdvm.loss"
        )
    return replace(experiment, table=shown["table"], plot=shown["plot"])


def _result(directive: Directive) -> Result:
    if not directive.experiment:
        raise InputError("A result explains an experiment. Put a `::: try` above it in this step.")
    body = list(_keywords_tidied(directive.body, "when|otherwise"))
    unparsed = [SourceLine(number, _CASE.sub(r"Text \2", text)) for number, text in body]
    slips.check(unparsed, _OF_A_RESULT, has_values=True)
    for number, placeholder in slips.placeholders(body):
        with at(number):
            _check_measured(Sentence.parse(placeholder).names, directive.experiment)
    written: list[tuple[int, str | None, list[str]]] = []
    for number, text in body:
        if case := _CASE.fullmatch(text):
            if written and written[-1][1] is None:
                raise FaultError(number, "The text above always applies. Move it to the end.")
            written.append((number, case[1], [case[2]]))
        elif written:
            written[-1][2].append(text)
        elif text.strip():
            written.append((number, None, [text]))
    cases = []
    for number, condition, lines in written:
        with at(number):
            formula = None if condition is None else Formula.parse(condition)
            sentence = Sentence.parse("\n".join(line.strip() for line in lines).strip())
            names = sentence.names.union(formula.names if formula else ())
            _check_measured(names, directive.experiment)
        cases.append((formula, sentence))
    if not cases:
        raise InputError("Write what to say of the run before the closing :::.")
    return Result(tuple(cases))


def _claim(directive: Directive) -> Claim:
    runs: dict[str, Settings] = {}
    listed: arms.Arms = {}
    checks, text, run_lines = [], [], {}
    for line in _keywords_tidied(directive.body, "run|check"):
        with at(line.number):
            if run := re.fullmatch(r"run(?: ([a-z]\w*))?:(.*)", line.text):
                if (prefix := f"{run[1]}." if run[1] else "") in runs:
                    raise InputError("Give each run its own name, as in `run few: n_train=100`.")
                runs[prefix], run_lines[prefix] = _settings(run[2], _IN_A_CLAIM), line.number
            elif line.text.startswith("arms:"):
                if listed:
                    raise InputError("arms is given twice. List them all on one line.")
                listed = arms.parse(line.text.removeprefix("arms:"))
            elif line.text.startswith("check:"):
                checks.append((line.number, Formula.parse(line.text.removeprefix("check:"))))
            else:
                text.append(line)
    words = _required_text(text, "the claim in words", _OF_A_CLAIM)
    if not checks:
        raise InputError("A claim needs a line such as `check: gdvm.loss < cnn.loss`.")
    runs.setdefault("", {})
    listed = arms.PLAIN | listed
    names = (*quantities.of_arms(listed), *OF_PROJECTIONS, *NUMERIC)
    known = [prefix + name for prefix in runs for name in names]
    for number, check in checks:
        with at(number):
            _check_names(check.names, known)
    for prefix, settings in runs.items():
        with at(run_lines.get(prefix, directive.line)):
            runnable.check_run(settings, listed)
    formulas = tuple(check for _, check in checks)
    return Claim(words, runs, listed, formulas, directive.line)


def _no_body(directive: Directive) -> None:
    for number, text in directive.body:
        if text.strip():
            raise FaultError(number, "This directive holds no text. Put ::: on the line above.")


def _code(directive: Directive) -> Code:
    _no_body(directive)
    try:
        return Code(directive.argument, source(directive.argument))
    except UnknownNameError as error:
        # An upgrade may have renamed it, and that must not close the lesson to a class.
        notice = "# GDVM Lab has no code of this name."
        return Code(directive.argument, notice, fault=f"line {directive.line}: {error}")


def pictures(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if path.suffix.lower() in PICTURES)


def _check_picture(path: Path) -> None:
    try:
        if path.suffix.lower() == ".svg":
            ElementTree.fromstring(path.read_text(encoding="utf-8-sig"))
        else:
            with Image.open(path) as image:
                image.load()
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        raise InputError(f"The picture {path.name} cannot be read. Save it again.") from None


def _figure(directive: Directive) -> Figure:
    slips.check(directive.body)
    name, caption = directive.argument, markdown(directive.body)
    if name == "paths":
        return Figure(None, caption)
    matches = [path for path in pictures(directive.folder) if path.name.lower() == name.lower()]
    if not matches:
        raise InputError(
            f"There is no picture {name[:60]!r} beside the lesson. Put a {', '.join(PICTURES)} "
            "file in its folder and name that, or name the diagram `paths`."
        )
    picture = min(matches, key=lambda path: path.name != name)
    _check_picture(picture)
    return Figure(picture, caption)


def _link(directive: Directive) -> LinkButton:
    page, _, query = directive.argument.partition(" ")
    label = " ".join(_required_text(directive.body, "the link's words").split())
    runnable.check_link(check_choice("A link's page", page, PAGES), _pairs(query))
    return LinkButton(page, _pairs(query), label)


BUILDERS: dict[str, Callable[[Directive], Block]] = {
    "predict": _predict,
    "try": lambda directive: _experiment("try", directive),
    "clouds": lambda directive: _experiment("clouds", directive),
    "maps": lambda directive: _experiment("maps", directive),
    "result": _result,
    "claim": _claim,
    "ask": _ask,
    "number": _number,
    "code": _code,
    "figure": _figure,
    "link": _link,
}
WITH_ARGUMENT = ("predict", "ask", "number", "code", "figure", "link")
