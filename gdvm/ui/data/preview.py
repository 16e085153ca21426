"""Show how a user's data was read, with the controls that correct it."""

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
_QUESTIONS = {
    "label": "Label column",
    "decimal": "Decimal mark",
    "sheet": "Sheet",
    "group": "Group by",
}


def headline(title: str, examples: int, shape: Sequence[int], classes: int, task: str) -> None:
    noun = "inputs" if shape[0] > 1 else "input"
    size = f"{shape[0]:,} {noun} each"
    if len(shape) == 3:
        size = f"seen at {shape[2]} × {shape[1]} pixels, in {'colour' if shape[0] == 3 else 'grey'}"
    class_noun = TASKS[task].classes
    st.markdown(
        f"**{shell.plain(title)}**: {examples:,} examples, {size}; {classes:,} {class_noun}."
    )


def _strip(images: NDArray[np.uint8]) -> str:
    if not len(images):
        return ""
    strip = png(np.concatenate(list(images), axis=1))
    source = f"data:image/png;base64,{base64.b64encode(strip).decode()}"
    return f'<img src="{source}" alt="Examples" style="height:40px;display:block">'


def _classes(
    names: Sequence[str], counts: Sequence[int], thumbnails: Mapping[str, NDArray[np.uint8]]
) -> None:
    """Show a line for each of the first classes, and a table of all if there are more."""
    lines, largest = [], max(1, *counts)
    clipped = "overflow:hidden;text-overflow:ellipsis;white-space:nowrap"
    for name, count in list(zip(names, counts, strict=True))[:_CLASSES_SHOWN]:
        bar = f"width:{100 * count / largest:.0f}%;height:10px;background:#3f90da"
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


def _rows(parsed: own.ParsedData) -> None:
    """Show the first rows, with the labels on the left where they cannot scroll out of sight."""
    cells = parsed.rows(_ROWS)
    names = sorted(cells, key=lambda name: name not in parsed.label)[:_COLUMNS]
    rows = [
        {
            name: text if len(text) <= 30 else f"{text[:29]}…"
            for name, text in zip(names, row, strict=True)
        }
        for row in zip(*(cells[name] for name in names), strict=True)
    ]
    notes = [f"The first {_COLUMNS} of {len(cells):,} columns."] if len(cells) > _COLUMNS else []
    if rows:
        study_tables.table(TextTable("The first rows", rows, notes), "data-rows")


def _omitted(title: str, heading: str, omitted: Sequence[own.Omitted]) -> None:
    if not omitted:
        return
    with st.expander(f"{title}: {len(omitted):,}", expanded=len(omitted) <= 5):
        if len(omitted) <= 20:
            lines = (f"**{shell.plain(name)}**: {shell.plain(why)}" for name, why in omitted)
            st.markdown("  \n".join(lines))
        else:
            names, reasons = zip(*omitted, strict=True)
            st.dataframe({heading: names, "reason": reasons}, hide_index=True)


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


def _index_of(options: Sequence[str], value: str | None) -> int | None:
    return options.index(value) if value in options else None


def _with_columns_reset(**choices: Any) -> dict[str, Any]:
    """Choices that also reset the columns, since another sheet or header has different ones."""
    return {"label": (), "task": None, "leave_out": (), "use": (), "group": None} | choices


def controls(settings: Form[Link], draft: Draft) -> None:
    """Show the controls that correct the reading. They stay after an error, to undo the change."""
    edits, choices, parsed = _Corrections(settings, draft), draft.choices, draft.parsed
    if isinstance(error := draft.error, own.Ambiguous) and error.options:
        field = error.choice
        if not (parsed and field in ("label", "task", "group")):
            title = _QUESTIONS.get(field, field.capitalize())
            answer = edits.on("answer", lambda new: {field: new})
            st.selectbox(title, error.options, None, width=300, **answer)
    messages = [draft.error, *(parsed.warnings if parsed else ())]
    encodings.menu(
        choices.encoding,
        messages,
        **edits.on("encoding", lambda new: _with_columns_reset(encoding=new)),
    )
    if parsed is None:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(parsed.sheets) > 1:
            sheet = edits.on("sheet", lambda new: _with_columns_reset(sheet=new))
            index = _index_of(parsed.sheets, choices.sheet)
            st.selectbox("Sheet", parsed.sheets, index, placeholder="guessed", width=170, **sheet)
        label = [column for column in choices.label if column in parsed.columns] or list(
            parsed.label
        )
        _label_and_task(edits, parsed, label, choices.task or parsed.task)
        if parsed.kind == "table":
            _columns_left_out(edits, choices, parsed, label)
        _group_by(edits, choices, [column for column in parsed.columns if column not in label])
        if choices.decimal or any(
            "decimal mark" in text for text in (*parsed.warnings, *parsed.notes)
        ):
            mark = edits.on("decimal", lambda new: {"decimal": "," if new else None})
            st.toggle("Decimal commas", choices.decimal == ",", **mark)
        if parsed.layout or choices.pixels is not None:
            is_on = bool(parsed.layout) if choices.pixels is None else choices.pixels
            st.toggle("Rows are images", is_on, **edits.on("pixels", lambda new: {"pixels": new}))
        if parsed.header is not None:
            is_on = parsed.header if choices.header is None else choices.header
            st.toggle(
                "Header row",
                is_on,
                **edits.on("header", lambda new: _with_columns_reset(header=new)),
            )


def _label_and_task(
    edits: _Corrections, parsed: own.ParsedData, label: list[str], task: str
) -> None:
    if parsed.columns and (task == "multilabel" or len(label) > 1):
        labels_widget = edits.on("labels", lambda new: {"label": new})
        st.multiselect("Label columns", parsed.columns, label, **labels_widget)
    elif parsed.columns:
        label_widget = edits.on("label", lambda new: {"label": new, "task": None})
        index = _index_of(parsed.columns, next(iter(label), None))
        st.selectbox("Label column", parsed.columns, index, width=220, **label_widget)
    # Columns of 0 and 1 can be added as labels, even if the present column names one class a row.
    offered = {task, *parsed.tasks}
    if parsed.columns:
        offered.add("multilabel")
    tasks = [name for name in TASKS if name in offered]
    task_widget = edits.on("task", lambda new: {"task": new, "label": label})
    index, is_fixed = tasks.index(task), len(tasks) < 2
    st.selectbox(
        "Task",
        tasks,
        index,
        lambda name: TASKS[name].title,
        disabled=is_fixed,
        width=160,
        **task_widget,
    )


def _group_by(edits: _Corrections, choices: own.Choices, columns: Sequence[str]) -> None:
    options = ["", own.NO_GROUPS, *(column for column in columns if column != own.NO_GROUPS)]
    st.selectbox(
        "Group by",
        options,
        _index_of(options, choices.group) or 0,
        lambda option: option or "guessed",
        help="Examples with the same value in this column stay on one side of each split.",
        width=160,
        **edits.on("group", lambda new: {"group": new or None}),
    )


def _columns_left_out(
    edits: _Corrections, choices: own.Choices, parsed: own.ParsedData, label: Sequence[str]
) -> None:
    others = [column for column in parsed.columns if column not in label]
    left_out = {entry.name for entry in parsed.left_out} - set(choices.use) | set(choices.leave_out)

    def change(new: list[str]) -> dict[str, Any]:
        return {
            "leave_out": [c for c in new if c in choices.leave_out or c not in left_out],
            "use": [c for c in others if c not in new and c in {*left_out, *choices.use}],
        }

    selected = [column for column in others if column in left_out]
    st.multiselect(
        "Left out", others, selected, placeholder="no column", **edits.on("left", change)
    )


def show_parsed(parsed: own.ParsedData) -> None:
    if parsed.kind == "images":
        _classes(parsed.classes, parsed.counts, parsed.thumbnails(_THUMBNAILS))
    else:
        _classes(parsed.classes, parsed.counts, {})
        _rows(parsed)
    if notes := [note for note in parsed.notes if not note.startswith(_LISTED_BELOW)]:
        st.caption("  \n".join(map(shell.plain, notes)))
    _omitted("Columns left out", "column", parsed.left_out)
    _omitted("Skipped", "file or row", parsed.skipped)


def stored(name: str) -> None:
    """Preview an earlier upload, of which only the examples were stored."""
    if description := own.reading(name, _COLUMNS):
        st.write(shell.plain(f"It was read with the {description}."))
    if grouping := own.grouping(name):
        st.caption("  \n".join(map(shell.plain, grouping)))
    data = catalogue.load(own.base(name))
    y = np.concatenate([data.pool.y, data.validation.y, data.test.y])
    counts = y.sum(axis=0) if y.ndim == 2 else np.bincount(y, minlength=len(data.classes))
    thumbnails = {}
    for index, title in enumerate(data.classes[:_CLASSES_SHOWN] if data.is_images else ()):
        by_split = (
            x[np.flatnonzero(y[:, index] if y.ndim == 2 else y == index)[:_THUMBNAILS]]
            for x, y in (data.pool, data.validation, data.test)
        )
        images = np.concatenate(list(by_split))[:_THUMBNAILS].transpose(0, 2, 3, 1)
        thumbnails[title] = np.broadcast_to(images, (*images.shape[:3], 3))
    _classes(data.classes, counts.tolist(), thumbnails)
