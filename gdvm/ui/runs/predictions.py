"""Trying a run's models on a drawing or a file."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import streamlit as st

from gdvm.analysis.pca import principal_plane
from gdvm.analysis.separation import Floats
from gdvm.data import catalogue, own
from gdvm.errors import InputError
from gdvm.export import digits, landings, new_inputs, parts, saved, summary
from gdvm.export.answers import Predicted
from gdvm.plots import thumbnails
from gdvm.runs.arm import Arm, Run
from gdvm.runs.shelf import ShelvedRun
from gdvm.server import services
from gdvm.server.downloads import Download
from gdvm.training.frames import Frame
from gdvm.ui import download_buttons, encodings, shell
from gdvm.views import points, wire

_SHOWN = thumbnails.COLUMNS
_NAMED = 8
_INPUT, _RESULT, _SETTLED, _SHEETS = "runs input", "runs result", "runs settled", "runs sheets"
_MARKS = {".": "Decimal point", ",": "Decimal comma"}


def _can_draw(arm: Arm) -> bool:
    """Whether the arm takes drawn digits. On this page they may also pass through a backbone."""
    name = arm.recipe.data
    return name.partition("+")[0] in saved.DIGITS or new_inputs.can_draw(name)


def _wanted(data: str) -> str:
    """A phrase that says what to upload for this data set."""
    preprocessing = catalogue.preprocessing(data)
    if preprocessing["kind"] == "images":
        return "images, or a ZIP of them"
    if preprocessing["kind"] != "table":
        return f"a table with {preprocessing['shape'][0]:,} numbers in each row"
    names = [column["name"][:30] for column in preprocessing["columns"]]
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return f"a table with the columns {', '.join(names[:_NAMED])}{more}"


def _axes(frame: Frame) -> Floats:
    dimensions = frame.mu.shape[1]
    return principal_plane(frame.mu).axes if dimensions > 2 else np.eye(dimensions, 2)


def _scene(arm: Arm, frame: Frame) -> wire.Json:
    held_out, axes = points.of(arm), _axes(frame)
    scene = {
        "xy": wire.floats(frame.mu @ axes),
        "predicted": wire.labels(held_out.predicted(frame)),
    }
    if len(axes) <= 2 and held_out.data.task != "zeroshot":
        scene["head"] = wire.floats(np.column_stack([frame.weight @ axes, frame.bias]))
    return scene


def _classes_uploader(run: Run) -> str:
    return f"runs-classes-{run.recipe.data}"


def _predicted(run: Run, arms: list[Arm], key: str, files: Mapping[str, bytes]) -> Predicted:
    """The models' predictions. They are kept in the session, since every rerun asks again."""
    table = st.session_state.get(_classes_uploader(run))
    if table:
        key = f"{key} {table.file_id}"
    if st.session_state.get(_RESULT, [None])[0] != (run.id, key):
        if key.startswith("upload"):
            shell.visitor().spend("computations", key)
        predictor = services.current().predictions
        settled = st.session_state.setdefault(_SETTLED, {})
        with st.spinner("Predicting…", show_time=True):
            predicted = predictor.predict(
                arms,
                files,
                settled,
                student_limits=not shell.visitor().is_teacher,
                attributes={table.name: table.getvalue()} if table else None,
            )
        st.session_state[_RESULT] = (run.id, key), predicted
    result: Predicted = st.session_state[_RESULT][1]
    return result


def _ask_which_reading(error: own.Ambiguous, key: str) -> None:
    st.warning(shell.plain(error))
    if error.choice == "sheet":
        _sheet_menu(key, error.options)
        return
    with st.container(horizontal=True):
        for option in error.options:
            title, answer = shell.plain(_MARKS.get(option, option)), {error.choice: option}
            st.button(title, on_click=st.session_state[_SETTLED].update, args=(answer,))


def _settling(choice: str, key: str) -> dict[str, Any]:
    """The key and callback of a menu that settles one choice of how the upload is read."""
    widget = f"runs-{choice}-{key}"

    def change() -> None:
        st.session_state[_SETTLED][choice] = st.session_state[widget]
        st.session_state.pop(_RESULT, None)

    return {"key": widget, "on_change": change}


def _encoding_menu(key: str, messages: Iterable[object]) -> None:
    chosen = st.session_state.setdefault(_SETTLED, {}).get("encoding")
    encodings.menu(chosen, messages, **_settling("encoding", key))


def _sheet_menu(key: str, sheets: Sequence[str] = ()) -> None:
    """Offer the upload's sheets. They are remembered, so that the menu outlasts an error."""
    sheets = sheets or st.session_state.get(_SHEETS, {}).get(key, ())
    st.session_state[_SHEETS] = {key: sheets}
    if len(sheets) > 1:
        chosen = st.session_state[_SETTLED].get("sheet")
        index = sheets.index(chosen) if chosen in sheets else None
        widget = _settling("sheet", key)
        st.selectbox("Sheet", sheets, index, placeholder="the largest", width=260, **widget)


def _source(run: Run, uploader: str) -> tuple[str, dict[str, bytes]]:
    """The latest drawing or upload, and a key that names it."""
    kind, strokes = st.session_state.get(_INPUT, ("upload", None))
    if kind == "drawing":
        usable = strokes and _can_draw(run.arms[-1])
        return f"drawing {strokes}", {"drawing.png": digits.drawn(strokes)} if usable else {}
    uploads = st.session_state.get(uploader) or []
    most = shell.visitor().upload_megabytes
    if most and sum(upload.size for upload in uploads) > most * 2**20:
        raise InputError(f"In class, an upload has {most} MB at most. Try fewer files at a time.")
    files: dict[str, bytes] = {}
    for k, upload in enumerate(uploads):
        files[f"{k + 1} {upload.name}" if upload.name in files else upload.name] = upload.getvalue()
    return f"upload {[upload.file_id for upload in uploads]}", files


def _view(run: Run, arms: list[Arm], result: Predicted | None, wanted: str) -> None:
    store = services.current().store
    frames = [store.frame(arm, arm.steps[-1]) for arm in arms]
    data = {
        "run": wire.describe(run),
        "scenes": {arm.id: _scene(arm, frame) for arm, frame in zip(arms, frames, strict=True)},
        "canDraw": _can_draw(arms[-1]),
        "wanted": wanted,
        "watchedOn": f"{run.profile.frames_on} examples",
        "answered": st.session_state.get("runs drawings", 0),
        "result": result
        and {
            "names": result.answers[0].names[:_SHOWN],
            "count": len(result.answers[0].names),
            "picture": result.picture,
            "landings": [
                landings.of(answers, _axes(frame), _SHOWN)
                for answers, frame in zip(result.answers, frames, strict=True)
            ],
        },
    }

    def draw(sent: Any) -> None:
        st.session_state[_INPUT] = "drawing", sent["strokes"]
        st.session_state["runs drawings"] = sent["time"]

    shell.mount(
        "pages/trial", data, draw=draw, begin=lambda _: services.current().predictions.warm()
    )


def _models(run: Run) -> list[Arm]:
    """The arms whose models can be shown on the run's points. A notice explains any other."""
    store, reasons = services.current().store, {}
    for arm in run.arms:
        if reason := saved.why_no_model(store, arm):
            reasons[arm] = reason if arm.is_for_study else f"{arm.name}: {reason}"
    for reason in dict.fromkeys(reasons.values()):
        st.info(shell.plain(reason))
    same = [arm for arm in run.arms if arm.profile.points == run.profile.points]
    return [arm for arm in same if arm not in reasons]


@st.fragment
def show(entry: ShelvedRun) -> None:
    run, result = entry.run, None
    with shell.reported():
        shell.visitor().check_run(run)
        if not (arms := _models(run)):
            return
        summary.check_data(arms[-1])
        wanted = _wanted(run.recipe.data)
        # Files stay while one goes through the runs on a data set.
        uploader = f"runs-upload-{run.recipe.data}"
        # Problems go above the view, to be seen; the spinner below it, so the pad holds still.
        above, view, below = st.empty(), st.container(), st.empty()
        with above.container(), shell.reported():
            key, files = _source(run, uploader)
            try:
                with below, st.spinner("Asking the models…"):
                    result = _predicted(run, arms, key, files) if files else None
            except own.Ambiguous as error:
                _ask_which_reading(error, key)
            except InputError as error:
                st.error(shell.plain(error))
                _sheet_menu(key)
                _encoding_menu(key, [error])
            warnings = result.answers[0].warnings if result else ()
            if warnings:
                st.warning("  \n".join(map(shell.plain, warnings)))
            if result and key.startswith("upload"):
                _sheet_menu(key, result.answers[0].sheets)
                _encoding_menu(key, warnings)
        with view:
            _view(run, arms, result, wanted)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.file_uploader(
                "Files to classify",
                accept_multiple_files=True,
                key=uploader,
                on_change=lambda: st.session_state.update({_INPUT: ("upload", None), _SETTLED: {}}),
                max_upload_size=shell.upload_megabytes(),
                label_visibility="collapsed",
            )
            if result and key.startswith("upload"):
                name, answers = arms[-1].name, result.answers[-1]
                file = f"{parts.stem(run, entry.name)}-predictions.csv"
                label = f"{name}’s predictions (CSV)"
                download_buttons.show("predictions", Download(label, file, answers.csv))
        if points.of(run).data.task == "zeroshot":
            st.file_uploader(
                "New classes to choose among: a table of their attributes, or a list of their "
                "names if the model learnt from names",
                key=_classes_uploader(run),
                max_upload_size=shell.upload_megabytes(),
            )
        for note in result.answers[0].notes[len(result.answers[0].warnings) :] if result else ():
            st.caption(shell.plain(note))
