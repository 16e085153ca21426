"""The parts of the Studies page."""

from functools import partial
from typing import Any

import streamlit as st

from gdvm.plots import studies as figures
from gdvm.plots.theme import CHART_CONFIG
from gdvm.server import services
from gdvm.spec.link import Link, Values
from gdvm.spec.metrics import METRICS
from gdvm.spec.recipe import show, word
from gdvm.spec.setting import Setting, spell
from gdvm.studies.grid import results
from gdvm.studies.grid.results import Results
from gdvm.studies.grid.study import Settings, has_beta
from gdvm.studies.report import formats, paper, slices, tables
from gdvm.ui import shell, widget_sync
from gdvm.ui.form import Form
from gdvm.ui.studies import launcher, table_view

PAPER = "paper"


class _StudiesLink(Link):
    def edit(self, values: Values, name: str, value: Any) -> dict[str, Any]:
        return super().edit(values, name, value) | ({"at": ""} if name == "study" else {})


_LINK = _StudiesLink(
    {
        "study": Setting(PAPER, "Show"),
        "table": Setting(next(iter(paper.TITLES)), choices=paper.TITLES),
        "at": Setting("", hint="The figures’ settings, as in n_train:100;latent_dim:2."),
    }
)


def form() -> Form[Link]:
    return Form("studies", _LINK)


def everything() -> dict[str, Results]:
    who, stored = shell.visitor(), results.stored(services.current().store)
    visible = {name: each for name, each in stored.items() if who.may_use(each.study.data)}
    return visible | results.recorded()


def _spelled(at: Settings) -> str:
    return ";".join(f"{setting}:{spell(value)}" for setting, value in at.items())


def _chosen(form: Form[Link], shown: Results) -> Settings:
    """The link's value of each varied setting, or else the last."""
    linked, at = form["at"].split(";"), {}
    for setting, values in shown.study.vary.items():
        if len(values) > 1:
            usual = values[-1 if shown.complete else 0]  # The first are trained first.
            at[setting] = next((v for v in values if _spelled({setting: v}) in linked), usual)
    return at


def choose(form: Form[Link], known: dict[str, Results]) -> str:
    started = launcher.client().id
    if started in known and st.session_state.pop(launcher.STARTED, False):
        form["study"], form["at"] = started, ""
    if form["study"] not in (PAPER, *known):
        st.warning(shell.plain(f"There is no study {form['study'][:40]} here."))
        form["study"] = PAPER
    if (shown := known.get(form["study"])) and not shown.complete:
        form["at"] = _spelled(_chosen(form, shown))  # The figures stay there when the study ends.
    recorded, whose = results.recorded(), "Yours" if shell.visitor().is_teacher else "The teacher’s"
    titles = {PAPER: "The paper’s tables, beside ours"} | {
        name: f"Recorded: {each.study.name}"
        if name in recorded
        else f"{whose}, {name[:6]}: {each.study.name}"
        for name, each in known.items()
    }
    form.widget("study", choices=titles)
    form.publish()
    return str(form["study"])


def is_starting() -> bool:
    """Whether the page is about to turn to a study that the user has just started."""
    return launcher.STARTED in st.session_state and launcher.client().running


def beside_paper(form: Form[Link], known: dict[str, Results]) -> None:
    recorded = results.recorded()
    own = [each for name, each in known.items() if name not in recorded]
    names = {title: name for name, title in paper.TITLES.items()}
    open_now = paper.TITLES[form["table"]]
    sync = widget_sync.of("studies-table", open_now, lambda title: form.edit("table", names[title]))
    for name, tab in zip(paper.TITLES, st.tabs(list(names), default=open_now, **sync), strict=True):
        with tab:
            table = tables.beside_paper(name, recorded.values(), own)
            table_view.table(table, name)
            table_view.downloads(table, formats.as_shown(table), f"paper-{name}")


def unfinished_notice(name: str, shown: Results) -> None:
    client = launcher.client()
    if shown.complete or (client.running and client.id in (name, None)):
        return
    if not shell.visitor().is_teacher:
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


def _slice(form: Form[Link], shown: Results, across: list[str]) -> Settings:
    """A choice for each varied setting, unless it is the axis of the only figure."""
    at = {name: value for name, value in _chosen(form, shown).items() if [name] != across}

    def change(setting: str, value: Any) -> None:
        form.edit("at", _spelled(_chosen(form, shown) | {setting: value}))

    with st.container(horizontal=True, gap="large"):
        for setting, value in at.items():
            values = shown.study.vary[setting]
            sync = widget_sync.of(f"{form['study']}-{setting}", value, partial(change, setting))
            st.radio(word(setting), values, values.index(value), show, horizontal=True, **sync)
    return at


def charts(form: Form[Link], shown: Results) -> None:
    """Each appears if the study has what it needs."""
    study, metric = shown.study, METRICS[shown.metrics[0]].title
    tried = {each: study.vary.get(each) or study.searched(each) for each in ("beta", "n_train")}
    if not (across := [each for each, values in tried.items() if len(values) > 1]):
        return
    at, points = _slice(form, shown, across), slices.beta_points(shown)
    columns = dict(zip(across, st.columns(len(across), gap="large"), strict=True))
    if "beta" in across and any(map(has_beta, curves := slices.by_beta(shown, at))):
        figure = figures.curves(curves, "β", f"{points} {metric}, %")
        columns["beta"].plotly_chart(figure, config=CHART_CONFIG)
        columns["beta"].caption("Bars and bands are 95% intervals over seeds, if several ran.")
    elif "beta" in across and not shown.complete:
        columns["beta"].caption("The curve over β comes once GDVM has run with these settings.")
    if "n_train" in across and (curves := slices.by_size(shown, at)):
        published = slices.published_by_size(shown, at)
        figure = figures.curves(curves, "training examples", f"test {metric}, %", published)
        columns["n_train"].plotly_chart(figure, config=CHART_CONFIG)
        columns["n_train"].caption("At the chosen settings, with 95% intervals over seeds.")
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
        points = "test" if shown.study.validation == "split" else "validation"
        notes = " ".join(dict.fromkeys(sketch.note for sketch in shown.sketches))
        st.caption(shell.plain(f"The first seed’s {points} points. {notes}"))


def search_table(shown: Results) -> None:
    if (table := tables.of_search(shown)).rows:
        with st.expander("Every setting that was tried"):
            table_view.table(table, "search")
