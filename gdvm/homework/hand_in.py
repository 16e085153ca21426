"""The file in which a student hands in the homework notebook, for `gdvm grade`."""

import inspect
import re
from contextlib import suppress
from html import escape
from pathlib import Path

import pandas as pd

from gdvm.errors import InputError
from gdvm.homework import checks
from gdvm.homework.calls import Function
from gdvm.lessons import entries, markup, record
from gdvm.lessons.entries import Entry
from gdvm.storage import files
from gdvm.training.own.contents import Contents

NOTEBOOK = "homework"
"""Stands where a lesson's name does in the gradebook."""
_FEWEST_SEEDS = 3


def hand_in(
    name: str,
    *,
    reparameterize: Function | None = None,
    kl: Function | None = None,
    loss: Function | None = None,
    regulariser: type | None = None,
    table: pd.DataFrame | None = None,
    conclusion: str = "",
) -> Path:
    """Check the functions as they are now, and write the results and their source to a file.

    `name` must be the one given in the lessons. `table` is what `gdvm.notebook.study` returned
    for the `regulariser`, and `conclusion` says what it shows. Returns the path of the file,
    which is in the current folder.
    """
    if not (name := " ".join(name.split())):
        raise InputError("Give your name, spelled as you did in the lessons.")
    exercises = []
    for exercise, function in {"reparameterize": reparameterize, "kl": kl, "loss": loss}.items():
        mistake = checks.evaluate(exercise, function).mistake if function else "Not handed in."
        exercises.append(_entry(exercise, function, mistake))
    exercises.append(_regulariser(regulariser, table, conclusion.strip()))
    path = Path("-".join([*re.findall(r"[^\W_]+", name[:50]), "gdvm-homework.html"])).resolve()
    try:
        files.write_bytes(path, _page(name, exercises).encode())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Use another folder.") from None
    for entry in exercises:
        print(_heading(entry))
    return path


def _source(value: object) -> str:
    """The text of the student's function or class, and of their other functions that it calls."""
    texts: list[str] = []
    for code in Contents(value).code:
        with suppress(OSError):  # Code that was typed at a prompt has no file.
            text = inspect.getsource(code)
            if not any(text in outer for outer in texts):
                texts.append(text)
    if isinstance(value, type):
        texts.insert(0, f"class {value.__name__}({value.__bases__[0].__name__}):")
    return "\n".join(texts)


def _entry(exercise: str, code: object, mistake: str, report: str = "") -> Entry:
    return entries.new(
        "exercise",
        lesson=NOTEBOOK,
        exercise=exercise,
        passed=not mistake,
        message="\n\n".join(filter(None, [mistake, report])),
        source=_source(code),
    )


def _regulariser(method: type | None, table: pd.DataFrame | None, conclusion: str) -> Entry:
    """This exercise is passed by testing the idea and reporting on it, whether or not it wins."""
    mistake = ""
    if method is None or table is None:
        mistake = "The regulariser or its table was not handed in."
    elif not _is_tested(method, table):
        mistake = f"The table must compare {method.__name__} on at least {_FEWEST_SEEDS} seeds."
    elif not conclusion:
        mistake = "The conclusion is missing."
    scores = "" if table is None else table.to_string(float_format="{:.2f}".format, na_rep="")
    return _entry("regulariser", method, mistake, f"{conclusion}\n\n{scores}".strip())


def _is_tested(method: type, table: pd.DataFrame) -> bool:
    tested = table.index[table["seeds"] >= _FEWEST_SEEDS]
    return len(tested) > 1 and any(re.match(rf"{method.__name__}\b", arm) for arm in tested)


def _heading(entry: Entry) -> str:
    return f"{entry['exercise']}: {'passed' if entry['passed'] else 'not passed'}"


def _page(name: str, exercises: list[Entry]) -> str:
    log = [entries.new("name", name=name), *exercises]
    attribute = record.attribute({"time": entries.now(), "entries": log})
    body = [f"<h1>{escape(name)}</h1>"]
    for entry in exercises:
        texts = filter(None, [entry["message"], entry["source"]])
        body += [f"<h2>{_heading(entry)}</h2>", *(f"<pre>{escape(text)}</pre>" for text in texts)]
    return (
        f"{markup.hand_in_head()}<title>{escape(name)}: GDVM Lab</title>"
        f"<body {attribute}>{''.join(body)}</body></html>"
    )
