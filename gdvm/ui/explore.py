"""The parts of the Explore page."""

from dataclasses import replace

import streamlit as st

from gdvm.analysis import predictions, separation
from gdvm.analysis.diagnosis import is_collapsed
from gdvm.analysis.projection import METHODS
from gdvm.data import catalogue
from gdvm.errors import InputError
from gdvm.plots import figures
from gdvm.runs.arm import Arm, Run
from gdvm.training.frames import Frame
from gdvm.ui import explore_controls, services, shell, wire
from gdvm.ui.explore_controls import CONTROLS, LATEST
from gdvm.ui.feed import frames_ready
from gdvm.ui.form import Form
from gdvm.ui.lab import LAST_RUN

Frames = dict[Arm, Frame]

_LISTED_RUNS = 200
_CHART = {"displayModeBar": False, "showSendToCloud": False}


def _forget_epoch(form: Form, name: str) -> None:
    if name == "run":
        form["epoch"] = LATEST


def form() -> Form:
    from_lab = st.session_state.get("page") == "lab" and "run" not in st.query_params
    settings = Form("explore", CONTROLS, explore_controls.check, _forget_epoch)
    if from_lab and LAST_RUN in st.session_state:
        settings["run"], settings["epoch"] = st.session_state[LAST_RUN].id, LATEST
    return settings


def choose_run(form: Form) -> Run | None:
    store = services.current().store
    runs = {run.id: run for run in store.recent_runs(_LISTED_RUNS)}
    if not form["run"] and not runs:
        st.info("There is nothing to explore yet. Train a run in the Lab first.")
        return None
    form["run"] = name = form["run"] or next(iter(runs))
    try:
        runs[name] = store.run(name)
    except InputError as error:
        st.error(shell.plain(error))
    titles = {name: "Choose a run"} | {run.id: explore_controls.title(run) for run in runs.values()}
    form.widget("run", replace(CONTROLS["run"], titles=titles))
    form.publish()
    return runs.get(name)


@st.fragment(run_every=0.5)
def _follow_training(run: Run, *, has_frames: bool) -> None:
    scheduler = services.current().scheduler
    scheduler.watch(shell.viewer(), run.arms)
    statuses = [scheduler.status(arm) for arm in run.arms]
    ready = frames_ready(statuses)
    if all(status.ended for status in statuses) or (ready and not has_frames):
        st.rerun()
    text = "This run is still training. The page moves on to its end when it gets there."
    st.progress(run.steps[max(ready - 1, 0)] / run.steps[-1], text)


def _shown_steps(run: Run) -> tuple[int, ...]:
    scheduler = services.current().scheduler
    return run.steps[: frames_ready([scheduler.status(arm) for arm in run.arms])]


def _chosen_step(form: Form, run: Run, steps: tuple[int, ...]) -> int:
    if form["epoch"] == LATEST:
        return steps[-1]
    return min(steps, key=lambda step: abs(step - form["epoch"] * run.recipe.steps_per_epoch))


def frames(form: Form, run: Run) -> Frames:
    """Each arm's frame at the chosen epoch, or its last if it stopped before that."""
    shared = services.current()
    statuses = [shared.scheduler.status(arm) for arm in run.arms]
    steps = run.steps[: frames_ready(statuses)]
    if not all(status.ended for status in statuses):
        _follow_training(run, has_frames=bool(steps))
    found = {}
    for arm, status in zip(run.arms, statuses, strict=True):
        if status.message:
            st.warning(shell.plain(f"{wire.arm_name(arm)} stopped early. {status.message}"))
        if steps and status.frames:
            step = min(_chosen_step(form, run, steps), arm.steps[status.frames - 1])
            try:
                found[arm] = shared.store.frame(arm, step)
            except InputError as error:
                st.error(shell.plain(error))
    if any(status.state == "failed" for status in statuses):
        st.button("Try again", on_click=shared.scheduler.retry, args=(run.arms,))
    return found


def choose_epoch(form: Form, run: Run) -> None:
    steps, per_epoch = _shown_steps(run), run.recipe.steps_per_epoch
    if len(steps) < 2:
        return
    epochs = {step: round(step / per_epoch, 2) for step in steps}
    shown = epochs[_chosen_step(form, run, steps)]
    control = replace(CONTROLS["epoch"], stops=list(epochs.values()))
    form.widget("epoch", control, shown=shown)


def _probabilities(frame: Frame) -> separation.Floats:
    return predictions.probabilities(frame.mu, frame.weight, frame.bias)


def linked_view(form: Form, run: Run, frames: Frames) -> None:
    projector = services.current().projector
    projector.warm()
    shown = {
        arm.id: {
            "step": frame.step,
            "epoch": frame.epoch,
            "predicted": _probabilities(frame).argmax(axis=1).tolist(),
        }
        for arm, frame in frames.items()
    }
    settings = {name: form[name] for name in explore_controls.SETTINGS}
    data = {
        "run": wire.describe(run),
        "frames": shown,
        "settings": settings,
        "methodName": METHODS[form["method"]],
    }
    shell.mount("explore", data, retry=lambda _: projector.retry())


def score_table(run: Run, frames: Frames) -> None:
    labels = catalogue.load(run.recipe.data).validation.y

    def cell(value: float | None, style: str) -> str:
        return "–" if value is None else format(value, style)

    rows = {}
    for arm, frame in frames.items():
        metrics, name = frame.metrics, wire.arm_name(arm)
        margin = separation.margin(frame.mu, labels, frame.weight, frame.bias)
        calibration = predictions.calibration(_probabilities(frame), labels)
        rows[name] = {
            "Silhouette": cell(metrics["silhouette"], ".2f"),
            "Nearest neighbour": cell(separation.neighbour_accuracy(frame.mu, labels), ".1%"),
            "Margin": cell(margin, ".2f"),
            "Accuracy": cell(metrics["accuracy"], ".1%"),
            "With z drawn": cell(metrics.get("sampled_accuracy"), ".1%"),
            "Log-loss": cell(metrics["loss"], ".2f"),
            "Calibration error": cell(calibration.error, ".1%"),
            "Active dimensions": cell(metrics.get("active_dims"), ".0f"),
        }
        if is_collapsed(metrics, services.current().store.frame(arm, 0).metrics):
            st.warning(
                f"{name}’s latent has collapsed. The separation measures ignore scale, so they "
                "describe leftovers far smaller than σ; go by the accuracy with z drawn."
            )
    headings = next(iter(rows.values()))
    st.table({heading: {name: row[heading] for name, row in rows.items()} for heading in headings})
    st.caption(
        f"Measured on all {len(labels):,} validation points in the latent space itself, never on "
        "the picture. The margin is the median distance to a decision boundary, as a share of "
        "μ’s spread."
    )


def calibration_chart(run: Run, frames: Frames) -> None:
    labels = catalogue.load(run.recipe.data).validation.y
    curves = {
        wire.arm_name(arm): predictions.calibration(_probabilities(frame), labels)
        for arm, frame in frames.items()
    }
    st.plotly_chart(figures.reliability(curves), config=_CHART)
    st.caption("Below the dotted line, a network is surer than it should be.")


def kl_chart(frames: Frames) -> None:
    kl = {
        wire.arm_name(arm): predictions.kl_per_dimension(frame.mu, frame.sigma)
        for arm, frame in frames.items()
        if frame.sigma is not None
    }
    if not kl:
        st.info("This run has only a CNN, which has no σ and so no KL.")
        return
    st.plotly_chart(figures.kl_bars(kl), config=_CHART)
    st.caption("A dimension near zero equals the prior and carries nothing. The CNN has no KL.")
