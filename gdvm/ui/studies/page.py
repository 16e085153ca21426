"""The Studies page's menu, and the chosen study's tables and charts."""

from functools import partial
from typing import Any

import streamlit as st

from gdvm.errors import InputError
from gdvm.plots import studies as figures
from gdvm.plots.theme import CHART_CONFIG
from gdvm.server import services
from gdvm.spec.link import Link
from gdvm.spec.metrics import METRICS
from gdvm.spec.recipe import show, word
from gdvm.spec.setting import spell
from gdvm.storage.files import Record
from gdvm.studies.grid import deletion, library, results, study_files
from gdvm.studies.grid.results import Results
from gdvm.studies.grid.study import Settings, has_beta
from gdvm.studies.report import formats, paper, slices, tables, wording
from gdvm.studies.scorespace import finished
from gdvm.ui import shell, widget_sync
from gdvm.ui.form import Form
from gdvm.ui.studies import launcher, table_view
from gdvm.views.page_links import PAPER, STUDIES


def form() -> Form[Link]:
    return Form("studies", STUDIES)


def visible_studies() -> dict[str, Results]:
    """The shipped studies, and the stored ones on data that this visitor may use."""
    visitor, stored = shell.visitor(), results.stored(services.current().store)
    visible = {name: study for name, study in stored.items() if visitor.may_use(study.study.data)}
    return visible | results.recorded()


def _as_parameter(at: Settings) -> str:
    return ";".join(f"{setting}:{spell(value)}" for setting, value in at.items())


def _varied_values(form: Form[Link], shown: Results) -> Settings:
    """The link's value of each varied setting, or else the last."""
    linked, at = form["at"].split(";"), {}
    for setting, values in shown.study.vary.items():
        if len(values) > 1:
            usual = values[-1 if shown.complete else 0]  # The first are trained first.
            at[setting] = next((v for v in values if _as_parameter({setting: v}) in linked), usual)
    return at


def run_here(studies: dict[str, Results]) -> dict[str, Results]:
    return {name: study for name, study in studies.items() if name not in results.recorded()}


def _is_recorded(name: str) -> bool:
    return name in results.recorded() or name in finished.recorded()


def _explain_missing(form: Form[Link]) -> None:
    """Say why the link's study cannot be shown, and turn to the paper's claims."""
    if (name := form["study"]) in library.names():
        study = library.load(name)
        st.info(shell.plain(f"“{study.name}” has no recorded results. Run `gdvm study {name}`."))
        if study.paper in paper.TITLES:
            form["table"] = study.paper
    else:
        st.warning(shell.plain(f"There is no study {name[:40]} here."))
    form["study"] = PAPER


@st.dialog("Delete this study?")
def _confirm_deletion(form: Form[Link], name: str, title: str) -> None:
    st.write(
        f"**{shell.plain(title)}** will be deleted, with the trained models "
        "that no other study or run needs."
    )
    if not st.button("Delete", "study-delete", type="primary"):
        return
    with shell.reported():
        shell.visitor().check_teacher("delete a study")
        client, store = launcher.client(), services.current().store
        if client.running and client.id == name:
            raise InputError("It is still running. Stop it first.")
        form.edit("study", PAPER)  # First, since a timer may rerun the page once the file is gone.
        deletion.delete(store, name)
        finished.delete(store, name)
        client.estimates.forget()
        st.rerun()


def choose(form: Form[Link], studies: dict[str, Results], score_spaces: dict[str, Record]) -> str:
    """Draw the menu of studies, and return the name of the chosen one."""
    names = {name: study.study.name for name, study in studies.items()}
    names |= {name: f"Score spaces on {study['title']}" for name, study in score_spaces.items()}
    started = launcher.client().id
    if started in studies and st.session_state.pop(launcher.STARTED, False):
        form["study"], form["at"] = started, ""
    with st.container():  # Always there, so that the menu keeps its place.
        if form["study"] not in (PAPER, *names):
            _explain_missing(form)
    if (shown := studies.get(form["study"])) and not shown.complete:
        form["at"] = _as_parameter(
            _varied_values(form, shown)
        )  # The figures stay there when the study ends.
    is_teacher, name = shell.visitor().is_teacher, str(form["study"])
    whose = "Yours" if is_teacher else "The teacher’s"
    titles = {PAPER: "The paper’s claims"}
    for study_id in sorted(names, key=_is_recorded):
        origin = "Recorded" if _is_recorded(study_id) else f"{whose}, {study_id[:6]}"
        titles[study_id] = f"{origin}: {names[study_id]}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        form.widget("study", choices=titles)
        if is_teacher and name in names and not _is_recorded(name) and st.button("Delete…"):
            _confirm_deletion(form, name, names[name])
    form.publish()
    return name


def is_starting() -> bool:
    """Whether the page is about to turn to a study that the user has just started."""
    return launcher.STARTED in st.session_state and launcher.client().running


def mention_unfinished(form: Form[Link], studies: dict[str, Results]) -> None:
    """Point the teacher to their latest unfinished studies, other than one that is running."""
    client = launcher.client()
    if not shell.visitor().is_teacher or (client.running and client.id is None):
        return
    unfinished = [name for name, study in run_here(studies).items() if not study.complete]
    for name in [name for name in unfinished if not (client.running and client.id == name)][:3]:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(shell.plain(f"Your study “{studies[name].study.name}” has not finished."))
            st.button("Open it", f"open-{name}", on_click=form.edit, args=("study", name))


def unfinished_notice(name: str, shown: Results) -> None:
    client = launcher.client()
    if shown.complete or (client.running and client.id in (name, None)):
        return
    if _is_recorded(name) or not shell.visitor().is_teacher:
        st.write("This study has not finished.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.write("This study has not finished. Unless a command is running it, resume it here.")
        if st.button("Resume", disabled=client.running):
            launcher.start(shown.study)


def test_table(name: str, shown: Results) -> None:
    table = tables.of_study(shown)
    st.subheader(f"Test {' and '.join(METRICS[metric].title for metric in shown.metrics)}")
    table_view.table(table, "test")
    table_view.downloads(table, formats.records(shown), f"study-{name}")


def _slice(form: Form[Link], shown: Results, x_axes: list[str]) -> Settings:
    """Offer a choice of each varied setting, unless it is the axis of the only figure."""
    at = {name: value for name, value in _varied_values(form, shown).items() if [name] != x_axes}

    def change(setting: str, value: Any) -> None:
        form.edit("at", _as_parameter(_varied_values(form, shown) | {setting: value}))

    with st.container(horizontal=True, gap="large"):
        for setting, value in at.items():
            values = shown.study.vary[setting]
            sync = widget_sync.of(f"{form['study']}-{setting}", value, partial(change, setting))
            st.radio(word(setting), values, values.index(value), show, horizontal=True, **sync)
    return at


def _beta_chart(shown: Results, at: Settings, metric: str) -> None:
    if any(map(has_beta, curves := slices.by_beta(shown, at))):
        figure = figures.curves(curves, "β", f"{slices.beta_points(shown)} {metric}, %")
        st.plotly_chart(figure, config=CHART_CONFIG)
        st.caption("Bars and bands are 95% intervals over seeds, if several ran.")
    elif not shown.complete:
        st.caption("The curve over β comes once GDVM has run with these settings.")


def _setting_chart(shown: Results, at: Settings, metric: str, name: str) -> None:
    if curves := slices.by_setting(shown, at, name):
        published = slices.published_by_size(shown, at) if name == "n_train" else None
        figure = figures.curves(curves, word(name), f"test {metric}, %", published)
        st.plotly_chart(figure, config=CHART_CONFIG)
        st.caption("At the chosen settings, with 95% intervals over seeds.")


def charts(form: Form[Link], shown: Results) -> None:
    """Draw a chart over β if it takes several values, and one over each other varied setting."""
    study, metric = shown.study, METRICS[shown.metrics[0]].title
    tried = {"beta": study.searched("beta")} | study.vary
    if not (x_axes := [setting for setting, values in tried.items() if len(values) > 1]):
        return
    at, points = _slice(form, shown, x_axes), slices.beta_points(shown)
    for pair in (x_axes[start : start + 2] for start in range(0, len(x_axes), 2)):
        for name, column in zip(pair, st.columns(min(2, len(x_axes)), gap="large"), strict=False):
            with column:
                if name == "beta":
                    _beta_chart(shown, at, metric)
                else:
                    _setting_chart(shown, at, metric, name)
    if table_view.heat_map(shown, at):
        st.caption(
            f"{points.capitalize()} {metric} in percent, shaded by rank. A cell opens its run."
        )


def learning_curves(shown: Results) -> None:
    if "frames_at" in shown.study.settings and any(trial.curve for trial in shown.trials):
        title = f"validation {METRICS[shown.metrics[0]].title}, %"
        st.plotly_chart(figures.learning([shown], title), config=CHART_CONFIG)


def sketches(shown: Results) -> None:
    if shown.sketches:
        st.plotly_chart(figures.sketches(shown), config=CHART_CONFIG)
        st.caption(shell.plain(wording.sketches(shown)))


def search_table(shown: Results) -> None:
    if (table := tables.of_search(shown)).rows:
        with st.expander("Every setting that was tried"):
            table_view.table(table, "search")


def study_file(name: str, shown: Results) -> None:
    if shell.visitor().is_teacher and not _is_recorded(name):
        with st.expander("The study’s file"):
            st.code(study_files.text_of(services.current().store, shown.study), "toml")
