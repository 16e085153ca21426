"""What was understood of someone's data, and the controls that correct it."""

import base64
import html
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import streamlit as st
from numpy.typing import NDArray

from gdvm.data import catalogue, own
from gdvm.plots.thumbnails import png
from gdvm.spec.link import Link
from gdvm.spec.tasks import TASKS
from gdvm.studies.report.tables import TextTable
from gdvm.ui import encodings, shell
from gdvm.ui.data import sources
from gdvm.ui.data.sources import Draft
from gdvm.ui.form import Form
from gdvm.ui.studies import table_view as study_tables

_CLASSES_SHOWN = 12
_THUMBNAILS = 12
_ROWS, _COLUMNS = 6, 100
_LISTED_BELOW = ("Skipped:", "Columns left out:")
_QUESTIONS = {"label": "Label column", "decimal": "Decimal mark", "sheet": "Sheet"}


def headline(title: str, examples: int, shape: Sequence[int], classes: int, task: str) -> None:
    each = f"{shape[0]:,} input{'s' * (shape[0] > 1)} each"
    if len(shape) == 3:
        each = f"seen at {shape[2]} × {shape[1]} pixels, in {'colour' if shape[0] == 3 else 'grey'}"
    what = TASKS[task].classes
    st.markdown(f"**{shell.plain(title)}**: {examples:,} examples, {each}; {classes:,} {what}.")


def _strip(images: NDArray[np.uint8]) -> str:
    if not len(images):
        return ""
    strip = png(np.concatenate(list(images), axis=1))
    source = f"data:image/png;base64,{base64.b64encode(strip).decode()}"
    return f'<img src="{source}" alt="Examples" style="height:40px;display:block">'


def _classes(
    names: Sequence[str], counts: Sequence[int], thumbnails: Mapping[str, NDArray[np.uint8]]
) -> None:
    """A line for each of the first classes, and a table of all if there are more."""
    lines, most = [], max(1, *counts)
    clipped = "overflow:hidden;text-overflow:ellipsis;white-space:nowrap"
    for name, count in list(zip(names, counts, strict=True))[:_CLASSES_SHOWN]:
        bar = f"width:{100 * count / most:.0f}%;height:10px;background:#3f90da"
        strip = _strip(thumbnails[name]) if name in thumbnails else ""
        lines.append(
            f'<span style="{clipped}" title="{html.escape(name)}">{html.escape(name)}</span>'
            f'<span style="text-align:right">{count:,}</span><div style="{bar}"></div>'
            f'<div style="overflow:hidden">{strip}</div>'
        )
    grid = "display:grid;grid-template-columns:fit-content(14rem) auto 8rem 1fr;gap:3px 12px"
    st.html(f'<div class="classes" style="{grid};align-items:center">{"".join(lines)}</div>')
    if len(names) > _CLASSES_SHOWN:
        with st.expander(f"All {len(names):,} classes"):
            st.dataframe({"class": list(names), "examples": list(counts)}, hide_index=True)


def _rows(found: own.ParsedData) -> None:
    """The labels first, where they cannot scroll out of sight."""
    cells = found.rows(_ROWS)
    names = sorted(cells, key=lambda name: name not in found.label)[:_COLUMNS]
    rows = [
        {
            name: text if len(text) <= 30 else f"{text[:29]}…"
            for name, text in zip(names, row, strict=True)
        }
        for row in zip(*(cells[name] for name in names), strict=True)
    ]
    notes = [f"The first {_COLUMNS} of {len(cells):,} columns."] * (len(cells) > _COLUMNS)
    if rows:
        study_tables.table(TextTable("The first rows", rows, notes), "data-rows")


def _omitted(title: str, what: str, omitted: Sequence[own.Omitted]) -> None:
    if not omitted:
        return
    with st.expander(f"{title}: {len(omitted):,}", expanded=len(omitted) <= 5):
        if len(omitted) <= 20:
            lines = (f"**{shell.plain(name)}**: {shell.plain(why)}" for name, why in omitted)
            st.markdown("  \n".join(lines))
        else:
            names, reasons = zip(*omitted, strict=True)
            st.dataframe({what: names, "reason": reasons}, hide_index=True)


class _Corrections:
    """Widgets that show how the draft was read, and have it read again when they are changed.

    Each reading has widgets of its own, which begin at its values. A busy browser may report an
    older widget once more, and that must not count as a correction.
    """

    def __init__(self, settings: Form[Link], draft: Draft) -> None:
        self._settings, self._draft, self._reading = settings, draft, draft.reading

    def on(self, name: str, change: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
        """A widget's key and callback. `change(new value)` gives the choices to replace."""
        key = f"data-{name}-{self._reading}"

        def changed() -> None:
            if sources.draft() is self._draft and self._draft.reading == self._reading:
                self._settings.edit("data", "")
                self._draft.choose(**change(st.session_state[key]))

        return {"key": key, "on_change": changed}


def _place(options: Sequence[str], value: str | None) -> int | None:
    return options.index(value) if value in options else None


def _anew(**choices: Any) -> dict[str, Any]:
    """Another sheet or header has other columns."""
    return {"label": (), "task": None, "leave_out": (), "use": ()} | choices


def controls(settings: Form[Link], draft: Draft) -> None:
    """They stay after a reading fails, so that the change can be undone."""
    edits, asked, found = _Corrections(settings, draft), draft.choices, draft.parsed
    if isinstance(error := draft.error, own.Ambiguous) and error.options:
        field = error.choice
        if not (found and field in ("label", "task")):
            title = _QUESTIONS.get(field, field.capitalize())
            answer = edits.on("answer", lambda new: {field: new})
            st.selectbox(title, error.options, None, width=300, **answer)
    said = [draft.error, *(found.warnings if found else ())]
    encodings.menu(asked.encoding, said, **edits.on("encoding", lambda new: _anew(encoding=new)))
    if found is None:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(found.sheets) > 1:
            sheet = edits.on("sheet", lambda new: _anew(sheet=new))
            at = _place(found.sheets, asked.sheet)
            st.selectbox("Sheet", found.sheets, at, placeholder="guessed", width=170, **sheet)
        label = [column for column in asked.label if column in found.columns] or list(found.label)
        _label_and_task(edits, found, label, asked.task or found.task)
        if found.kind == "table":
            _columns_left_out(edits, asked, found, label)
        if asked.decimal or any("decimal mark" in text for text in (*found.warnings, *found.notes)):
            mark = edits.on("decimal", lambda new: {"decimal": "," if new else None})
            st.toggle("Decimal commas", asked.decimal == ",", **mark)
        if found.layout or asked.pixels is not None:
            now = bool(found.layout) if asked.pixels is None else asked.pixels
            st.toggle("Rows are images", now, **edits.on("pixels", lambda new: {"pixels": new}))
        if found.header is not None:
            now = found.header if asked.header is None else asked.header
            st.toggle("Header row", now, **edits.on("header", lambda new: _anew(header=new)))


def _label_and_task(
    edits: _Corrections, found: own.ParsedData, label: list[str], task: str
) -> None:
    if found.columns and (task == "multilabel" or len(label) > 1):
        several = edits.on("labels", lambda new: {"label": new})
        st.multiselect("Label columns", found.columns, label, **several)
    elif found.columns:
        one = edits.on("label", lambda new: {"label": new, "task": None})
        at = _place(found.columns, next(iter(label), None))
        st.selectbox("Label column", found.columns, at, width=220, **one)
    # Columns of 0 and 1 can be added as labels, even if the present column names one class a row.
    offered = {task, *found.tasks, *["multilabel"] * bool(found.columns)}
    tasks = [each for each in TASKS if each in offered]
    kind = edits.on("task", lambda new: {"task": new, "label": label})
    at, is_fixed = tasks.index(task), len(tasks) < 2
    st.selectbox(
        "Task", tasks, at, lambda each: TASKS[each].title, disabled=is_fixed, width=160, **kind
    )


def _columns_left_out(
    edits: _Corrections, asked: own.Choices, found: own.ParsedData, label: Sequence[str]
) -> None:
    others = [column for column in found.columns if column not in label]
    gone = {each.name for each in found.left_out} - set(asked.use) | set(asked.leave_out)

    def change(new: list[str]) -> dict[str, Any]:
        return {
            "leave_out": [c for c in new if c in asked.leave_out or c not in gone],
            "use": [c for c in others if c not in new and c in {*gone, *asked.use}],
        }

    now = [column for column in others if column in gone]
    st.multiselect("Left out", others, now, placeholder="no column", **edits.on("left", change))


def show_parsed(found: own.ParsedData) -> None:
    if found.kind == "images":
        _classes(found.classes, found.counts, found.thumbnails(_THUMBNAILS))
    else:
        _classes(found.classes, found.counts, {})
        _rows(found)
    if notes := [note for note in found.notes if not note.startswith(_LISTED_BELOW)]:
        st.caption("  \n".join(map(shell.plain, notes)))
    _omitted("Columns left out", "column", found.left_out)
    _omitted("Skipped", "file or row", found.skipped)


def stored(name: str) -> None:
    """An earlier upload, of which only the examples were kept."""
    if how := own.reading(name, _COLUMNS):
        st.write(shell.plain(f"It was read with the {how}."))
    data = catalogue.load(own.base(name))
    y = np.concatenate([data.pool.y, data.validation.y, data.test.y])
    counts = y.sum(axis=0) if y.ndim == 2 else np.bincount(y, minlength=len(data.classes))
    thumbnails = {}
    for index, title in enumerate(data.classes[:_CLASSES_SHOWN] if data.is_images else ()):
        found = (
            x[np.flatnonzero(y[:, index] if y.ndim == 2 else y == index)[:_THUMBNAILS]]
            for x, y in (data.pool, data.validation, data.test)
        )
        images = np.concatenate(list(found))[:_THUMBNAILS].transpose(0, 2, 3, 1)
        thumbnails[title] = np.broadcast_to(images, (*images.shape[:3], 3))
    _classes(data.classes, counts.tolist(), thumbnails)
