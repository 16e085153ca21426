"""The Watch page's choice of a run, and its live view."""

from contextlib import suppress
from functools import partial

import streamlit as st

from gdvm.errors import InputError
from gdvm.runs import side_by_side
from gdvm.runs.arm import Run
from gdvm.server import services
from gdvm.spec.link import Link
from gdvm.spec.setting import Setting
from gdvm.ui import colour_label, shell
from gdvm.ui import form as forms
from gdvm.ui.form import Form
from gdvm.ui.runs import reopen
from gdvm.views import wire
from gdvm.views.lab_link import PARAMETERS as LAB

_LINK = Link(
    {"run": Setting("", "Run"), **{n: LAB[n] for n in ("view", "classes", "measure", "label")}}
)
_BESIDE = "Add a network beside it"
_LISTED = 200
_KNOWN = "watched runs that this session has seen"
_SHOWN = "the watched run that this session showed last"
_HOW = """import gdvm

with gdvm.watch(model, held_out, name="mine") as watcher:
    for epoch in range(epochs):
        ...  # Your loop, as it is.
        watcher.frame(train_loss=loss)"""


def form() -> Form[Link]:
    if st.session_state.get("page") != "watch" and st.query_params.get("run"):
        st.session_state.pop(_KNOWN, None)  # The run that was asked for comes before newer ones.
    settings = Form("watch", _LINK)
    if settings.returned and not shell.visitor().can_open(settings["run"]):
        settings["run"] = ""
    return settings


def _listed() -> dict[str, Run]:
    """The visitor's watched runs, the last used first."""
    entries = shell.visitor().shelf.entries(_LISTED)
    return {entry.run.id: entry.run for entry in entries if entry.run.is_watched}


@st.fragment(run_every=1)
def _wait_for_runs(seen: float) -> None:
    if services.current().store.runs_changed() != seen:
        st.rerun()


def _title(run: Run) -> str:
    return shell.visitor().shelf.name(run.id) or run.arm_names


def _beside(form: Form[Link], run: Run, runs: dict[str, Run]) -> None:
    def add(name: str) -> None:
        with suppress(InputError, OSError):  # It has been deleted since it was offered.
            arms = [*run.arms, *runs[name].arms]
            form.edit("run", side_by_side.join(shell.visitor().shelf, arms).id)

    shown = {arm.id for arm in run.arms}
    titles = {
        name: _title(other)
        for name, other in runs.items()
        if len(other.arms) == 1 and other.arms[0].id not in shown
        if not side_by_side.obstacle([*run.arms, *other.arms])
    }
    control = Setting(
        "", _BESIDE, "It must have been watched on the same points.", choices={"": "None"} | titles
    )
    forms.widget(f"watch-beside-{run.id}", control, "", add, disabled=not titles)


def choose_run(form: Form[Link]) -> Run | None:
    """Draw the menu of runs. A run that appears while the page is open is chosen at once."""
    changed, runs = services.current().store.runs_changed(), _listed()
    _wait_for_runs(changed)
    # A visit from the menu opens the newest run, unless this session has seen that one before.
    known = st.session_state.get(_KNOWN, set() if form.returned else set(runs))
    # After such a visit our own address comes back as a link, which must not hold the screen.
    is_linked = form.from_link and form["run"] not in ("", st.session_state.get(_SHOWN))
    if not is_linked and (new := [name for name in runs if name not in known]):
        form["run"], form["label"] = new[0], ""
    form["run"] = name = form["run"] or next(iter(runs), "")
    st.session_state.update({_KNOWN: set(runs), _SHOWN: name})
    form.publish()
    chosen = None
    if name:
        with shell.reported():
            if not (run := shell.visitor().open_run(name)).is_watched:
                raise InputError("That run was not watched in a loop. The Runs page opens it.")
            chosen = runs[name] = run
    else:
        st.info(
            "Watch any PyTorch classifier here while your own loop trains it. Add these two lines "
            "to your script, and run it on this machine. Its run appears by itself."
        )
        st.code(_HOW, "python", wrap_lines=True)
        shell.keep_address()
    with st.sidebar:
        if runs:
            titles = {name: "Choose a run"} | {key: _title(run) for key, run in runs.items()}
            if len(set(titles.values())) < len(titles):  # A menu tells its choices by their titles.
                titles = {key: f"{title}, {key[:6]}" for key, title in titles.items()}
            form.widget("run", choices=titles)
        if chosen:
            _beside(form, chosen, runs)
            reopen.page_link("Open in Explore", "explore", {"run": chosen.id})
            reopen.page_link("Name, export or delete", "runs", {"run": chosen.id})
            st.caption("Each point is a held-out example, as the watched layer sees it.")
    return chosen


def live_view(form: Form[Link], run: Run) -> None:
    data = {
        "run": wire.describe(run),
        "settings": dict(form.values),
        "large": shell.projector(),
        "uploadMegabytes": shell.visitor().upload_megabytes,
    }
    shell.mount(
        "live/watched",
        data,
        view=partial(form.edit, "view"),
        classes=partial(form.edit, "classes"),
        measure=partial(form.edit, "measure"),
        label=colour_label.keeper(form, run),
        retry=lambda _: services.current().projections.retry(),
    )
