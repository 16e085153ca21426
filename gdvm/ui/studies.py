"""The parts of the Studies page."""

from dataclasses import replace

import streamlit as st

from gdvm.plots import studies as figures
from gdvm.studies import export, paper, results, slices, tables, wording
from gdvm.studies.results import Results
from gdvm.studies.study import Settings
from gdvm.ui import services, shell, study_launcher, study_tables
from gdvm.ui.form import Control, Form

PAPER = "paper"

_CONTROL = Control("Show", "", PAPER)
_CHART = {"displayModeBar": False, "showSendToCloud": False}


def everything() -> dict[str, Results]:
    return results.stored(services.current().store) | results.recorded()


def choose(known: dict[str, Results]) -> str:
    form = Form("studies", {"study": _CONTROL}, lambda *_: None, lambda *_: None)
    started = study_launcher.host().id
    if started in known and st.session_state.pop(study_launcher.STARTED, False):
        form["study"] = started
    if form["study"] not in (PAPER, *known):
        st.warning(shell.plain(f"There is no study {form['study'][:40]} here."))
        form["study"] = PAPER
    recorded = results.recorded()
    titles = {PAPER: "The paper’s tables, beside ours"} | {
        name: f"{'Recorded' if name in recorded else 'Yours'}: {each.study.name}"
        for name, each in known.items()
    }
    form.widget("study", replace(_CONTROL, titles=titles))
    form.publish()
    return str(form["study"])


def beside_paper(known: dict[str, Results]) -> None:
    for name, tab in zip(paper.TITLES, st.tabs(list(paper.TITLES.values())), strict=True):
        with tab:
            table = tables.beside_paper(name, known.values())
            study_tables.table(table, name)
            study_tables.downloads(table, export.as_shown(table), f"paper-{name}")


def unfinished_notice(name: str, shown: Results) -> None:
    host = study_launcher.host()
    if shown.complete or (host.running and host.id in (name, None)):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.write("This study has not finished. Unless a command is running it, resume it here.")
        if st.button("Resume", disabled=host.running):
            study_launcher.start(shown.study)


def test_table(name: str, shown: Results) -> None:
    table = tables.of_study(shown)
    st.subheader(f"Test {' and '.join(wording.METRICS[metric] for metric in shown.metrics)}")
    study_tables.table(table, "test")
    study_tables.downloads(table, export.records(shown), f"study-{name}")


def _slice(name: str, shown: Results) -> Settings:
    at: Settings = {}
    with st.container(horizontal=True, gap="large"):
        for setting, values in shown.study.vary.items():
            if len(values) > 1 and setting != "beta":
                label, key = wording.setting(setting).capitalize(), f"{name}-{setting}"
                at[setting] = st.radio(
                    label, values, len(values) - 1, wording.value, key, horizontal=True
                )
    return at


def charts(name: str, shown: Results) -> None:
    """Each appears if the study has what it needs."""
    study, metric = shown.study, wording.METRICS[shown.metrics[0]]
    sizes = len(study.vary.get("n_train", ())) > 1
    if not sizes and len(study.searched("beta") or study.vary.get("beta", [])) < 2:
        return
    at = _slice(name, shown)
    left, right = st.columns(2, gap="large")
    if len((curves := slices.by_beta(shown, at)).get("gdvm", ())) > 1:
        left.plotly_chart(figures.curves(curves, "β", f"validation {metric}, %"), config=_CHART)
        left.caption("Bars and bands are 95% intervals over the seeds that chose the settings.")
    if sizes and (curves := slices.by_size(shown, at)):
        published = slices.published_by_size(shown, at)
        figure = figures.curves(curves, "training examples", f"test {metric}, %", published)
        right.plotly_chart(figure, config=_CHART)
        right.caption("At the chosen settings, with 95% intervals over seeds.")
    if study_tables.heat_map(shown, at):
        st.caption(f"Validation {metric} in percent, shaded by rank. A cell opens its run.")


def learning_curves(shown: Results) -> None:
    if "frames_at" in shown.study.settings and any(trial.curve for trial in shown.trials):
        title = f"validation {wording.METRICS[shown.metrics[0]]}, %"
        st.plotly_chart(figures.learning([shown], title), config=_CHART)


def sketches(shown: Results) -> None:
    if shown.sketches:
        st.plotly_chart(figures.sketches(shown), config=_CHART)
        points = "test" if shown.study.validation == "split" else "validation"
        notes = " ".join(dict.fromkeys(sketch.note for sketch in shown.sketches))
        st.caption(shell.plain(f"The first seed’s {points} points. {notes}"))


def search_table(shown: Results) -> None:
    if (table := tables.of_search(shown)).rows:
        with st.expander("Every setting that was tried"):
            study_tables.table(table, "search")
