"""Recognise headers of several rows, as Orange and survey tools write them."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from gdvm.data.own.formats import header, numbers

Row = list[str]

_CATEGORIES = {"d", "discrete"}
_ORANGE_TYPES = _CATEGORIES | {"", "c", "continuous", "s", "string", "text", "t", "time", "basket"}
_ORANGE_ROLES = re.compile(r"((class|c|meta|m|ignore|i|weight|w|\S+=\S*)( +|$))*")
_ORANGE_PREFIX = re.compile(r"([cmiw]?[CDST]|[CDST]?[cmiw])#(.+)")
_MOST_TITLES = 5
_UNUSED_ROLES = {"m": "a meta attribute", "i": "to be ignored", "w": "a weight"}
_IMPORT_ID = re.compile(r"""\{\s*["']ImportId""")
_QUESTION_ID = re.compile(r"(Q|QID|V)\d+([._]\w+)*|StartDate|ResponseI[dD]")
_ANSWER_KINDS = re.compile(r"(Open-Ended )?Response|Antwort|Réponse|Respuesta|Resposta|Risposta")


class Heading(NamedTuple):
    """What a header says of one column."""

    name: str
    aliases: tuple[str, ...] = ()
    is_label: bool = False
    nominal: bool = False
    unused_reason: str = ""


class Header(NamedTuple):
    headings: list[Heading]
    depth: int
    """The number of rows that it takes, apart from empty ones."""
    titles: int = 0
    """The number of rows above it."""


def _from_orange(name: str, kind: str, roles: set[str], aliases: tuple[str, ...] = ()) -> Heading:
    """Build a heading from Orange's name and type. `roles` holds the roles' first letters."""
    unused_reason = next(
        (f"the file marks it as {why}" for k, why in _UNUSED_ROLES.items() if k in roles), ""
    )
    return Heading(name, aliases, "c" in roles, kind in _CATEGORIES or " " in kind, unused_reason)


def _orange(rows: Sequence[Row]) -> Header | None:
    """Read Orange's rows of names, types and roles. An empty row of roles is not in `rows`."""
    names, types, roles = rows[:3]
    has_roles = all(map(_ORANGE_ROLES.fullmatch, roles))
    known = [kind in _ORANGE_TYPES or (has_roles and " " in kind) for kind in types]
    if "class" in roles and sum(known) > len(types) / 2 and not any(map(numbers.parse_cell, roles)):
        has_roles = True
    elif not all(known) or "" in types or any(header.recurs(types, rows[3:])):
        return None
    elif not ({*types} & {"discrete", "continuous"} or any(map(numbers.parse_cell, rows[-1]))):
        return None  # The row holds data, such as the answers c and d.
    if has_roles and any(header.recurs(roles, rows[3:])) and "class" not in roles:
        has_roles = False
    headings = [
        _from_orange(
            name, kind, {word[0] for word in role.split() if has_roles and "=" not in word}
        )
        for name, kind, role in zip(names, types, roles, strict=True)
    ]
    return Header(headings, 2 + has_roles)


def _orange_in_one_row(rows: Sequence[Row]) -> Header | None:
    """Read Orange's names like cD#species: the role in lower case, the type in upper case."""
    matches = [_ORANGE_PREFIX.fullmatch(name) for name in rows[0]]
    if not any(match and len(match[1]) > 1 for match in matches):
        return None
    headings = [
        _from_orange(match[2], "d" if "D" in match[1] else "", set(match[1]), (name,))
        if match
        else Heading(name)
        for name, match in zip(rows[0], matches, strict=True)
    ]
    return Header(headings, 1)


def _qualtrics(rows: Sequence[Row]) -> Header | None:
    """Read Qualtrics' header: short names, then perhaps the questions, and then a row of JSON."""
    is_json = [any(_IMPORT_ID.match(cell) for cell in row) for row in rows[:3]]
    if True not in is_json or is_json[0]:
        return None
    rows = rows[: is_json.index(True) + 1]
    is_named = all(name or not marker for name, marker in zip(rows[0], rows[-1], strict=True))
    return _with_aliases(rows) if is_named else None


def _with_aliases(rows: Sequence[Row]) -> Header:
    columns = zip(*rows, strict=True)
    return Header([Heading(name, tuple(others)) for name, *others in columns], len(rows))


def _survey(rows: Sequence[Row]) -> Header | None:
    """Read a survey's header: a row of short names, and then a row of questions."""
    names, questions = rows[:2]
    has_ids = sum(bool(_QUESTION_ID.fullmatch(name)) for name in names) >= len(names) / 2
    asks = any(len(cell) > 5 and cell.endswith(("?", "\uff1f")) for cell in questions)
    if not (has_ids or asks) or not all(map(header.is_word, names + questions)):
        return None
    recurs = header.recurs(questions, rows[2:])
    is_unlike_answers = any(map(numbers.parse_cell, rows[2])) or (recurs and len(rows) > 20)
    return _with_aliases(rows[:2]) if is_unlike_answers and not any(recurs) else None


def _survey_monkey(rows: Sequence[Row]) -> Header | None:
    """Read SurveyMonkey's header: a row of questions, then each column's option or answer type."""
    questions, options = rows[:2]
    is_marked = questions[0].replace(" ", "_").lower() == "respondent_id" and not options[0]
    kinds = [cell if _ANSWER_KINDS.fullmatch(cell) else "" for cell in options]
    if not (is_marked or any(kinds)) or any(map(numbers.parse_cell, options[:2])):
        return None
    if any(kind and row[index] == kind for index, kind in enumerate(kinds) for row in rows[2:]):
        return None
    if not is_marked and sum(map(bool, kinds)) < 2 and "" in questions:
        return None  # Titles above a header that has a column "Response".
    above: Iterable[str] = accumulate(questions, lambda last, question: question or last)
    headings = [
        Heading(f"{question}: {option}" if option and not kind else question, (written, option))
        for question, written, option, kind in zip(above, questions, options, kinds, strict=True)
    ]
    return Header(headings, 2)


def find(rows: Sequence[Row], width: int) -> Header | None:
    """Find a header of several rows, or None. `rows` are the first rows that are not empty."""
    padded = [[*row, *[""] * width][:width] for row in rows[:30]]
    for titles in range(min(_MOST_TITLES + 1, len(rows) - 1)):
        below = padded[titles:]
        readers = [_orange_in_one_row]
        if len(below) > 2:
            readers += [_qualtrics, _orange]
        if not titles and len(below) > 2:  # These are less sure, and titles would mislead them.
            readers += [_survey, _survey_monkey]
        is_whole = len(rows[titles]) >= width and (not titles or all(below[0]))
        if is_whole and (recognised := next(filter(None, (read(below) for read in readers)), None)):
            return recognised._replace(titles=titles)
    return None
