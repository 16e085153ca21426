"""What a student tries in a lesson: the live view, the clouds, or projections of a latent space."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import streamlit as st

from gdvm.analysis.projection import METHODS
from gdvm.errors import InputError, TrainingError
from gdvm.lessons import arms, clouds, distortion, figures, quantities
from gdvm.lessons.lesson import Experiment, Lesson, Step
from gdvm.lessons.quantities import LAB, PROJECTION, Settings
from gdvm.lessons.worksheet import Attempt, LessonWork, Worksheet, with_current_settings
from gdvm.runs.arm import Run
from gdvm.server import launch, services
from gdvm.spec.link import Link, Values
from gdvm.spec.setting import Setting
from gdvm.storage.files import name_for
from gdvm.ui import shell
from gdvm.ui.form import Form
from gdvm.ui.lab import view as lab_view
from gdvm.ui.lab import widgets as lab_widgets
from gdvm.workers.queue import Priority

_PROJECTION_LINK = Link(
    PROJECTION | {"umap": Setting(False, "UMAP", "Its first use takes about half a minute.")}
)


@dataclass(frozen=True)
class StudentStep:
    """One person at one step."""

    lesson: Lesson
    step: Step
    sheet: Worksheet

    @property
    def key(self) -> str:
        return f"lesson-{self.lesson.key}-{name_for(self.step.key)[:6]}"

    @property
    def run_key(self) -> str:
        """Where the session keeps the run that is being projected."""
        return f"{self.key} mapped run"

    @property
    def progress(self) -> LessonWork:
        return self.sheet.progress(self.lesson.name)

    @property
    def trials(self) -> list[Attempt]:
        return self.progress.trials.get(self.step.key, [])

    @property
    def explained(self) -> bool:
        return self.step.key in self.progress.explained

    @property
    def own_seed(self) -> int | None:
        """None unless the lesson gives one, and the step trains without naming a seed."""
        experiment = self.step.experiment
        trains = experiment and experiment.kind != "clouds" and "seed" not in experiment.settings
        return self.sheet.seed if self.lesson.own_seed and trains else None

    @property
    def left(self) -> Settings:
        """Where the student left the controls."""
        return self.progress.controls.get(self.step.key, {})

    def keep_controls(self, values: Values, names: Sequence[str]) -> None:
        controls = {name: values[name] for name in names}
        self.sheet.keep_controls(self.lesson.name, self.step.key, controls)

    def explain(self) -> None:
        self.sheet.explain(self.lesson.name, self.step.key)


class OnScreen(NamedTuple):
    attempt: Attempt | None = None
    """The attempt is None until the run on screen has finished."""
    has_played: bool = False


def _start(here: StudentStep, experiment: Experiment) -> Settings:
    """Where the controls begin: after a reload or a restart, where the student left them."""
    moved = {name: here.left[name] for name in experiment.controls if name in here.left}
    seed = {} if here.own_seed is None else {"seed": here.own_seed}
    link = lab_widgets.link()
    start = quantities.complete(link, experiment.settings | seed)
    moved = st.session_state.setdefault(f"{here.key} start", moved)
    # Only the controls' positions are stored, so what they moved in turn is worked out again.
    settings = link.move_controls(start, moved) | {name: start[name] for name in ("live", "luck")}
    # Once this machine has trained for the step, a reload must not bring the recording back.
    has_trained = experiment.kind == "try" and any(not run.is_recording for run in here.trials)
    if st.session_state.setdefault(f"{here.key} has trained", has_trained):
        settings["live"] = True
    return settings


def _settings(experiment: Experiment, values: Values) -> Settings:
    """The part of the Lab's state that an attempt keeps."""
    listed = {"arms"} & experiment.settings.keys()
    return {name: values[name] for name in (*LAB, *listed)}


def _attempt(experiment: Experiment, shown: lab_view.Shown) -> Attempt | None:
    """The attempt that the run makes, or None unless all its arms have finished."""
    if shown.history.metrics.keys() != shown.history.tests.keys():
        return None
    settings = _settings(experiment, shown.settings)
    comparison = lab_widgets.link().comparison(shown.settings)
    places = arms.places(arms.shown(experiment.arms, settings), comparison)
    values = quantities.of_settings(settings) | quantities.of_history(shown.history, places)
    return Attempt(settings, values, shown.run.id, shown.run.is_recorded)


def _repeat_recording(
    here: StudentStep, experiment: Experiment, state: Values, latest: Attempt
) -> None:
    """Train the recording's settings on this machine, so that its row can join the student's."""
    earlier = with_current_settings([*here.trials, latest], experiment.controls)
    recorded = next((run for run in earlier if run.is_recording and not run.matches(latest)), None)
    if latest.is_recording or recorded is None:
        return
    link, scheduler = lab_widgets.link(), services.current().scheduler
    values = {**state, **recorded.settings}
    run = launch.plan(link, values)

    def progress() -> tuple[float, str] | None:
        shell.visitor().train_in_background(
            run.arms, f"{shell.viewer()} repeat", Priority.BACKGROUND
        )
        statuses = [scheduler.status(arm) for arm in run.arms]
        if all(status.ended for status in statuses):
            return None
        share = min(status.frames for status in statuses) / len(run.steps)
        return (
            share,
            "Training the recording’s settings here too, so that your runs can be compared…",
        )

    if progress():
        shell.follow(progress)
    elif repeated := _attempt(experiment, lab_view.Shown(values, run)):
        here.sheet.record(here.lesson.name, here.step.key, repeated)


def _live(here: StudentStep, experiment: Experiment) -> OnScreen:
    start = quantities.in_lab(_start(here, experiment))
    shown = lab_view.show(here.key, start, experiment.controls)
    if not shown:
        return OnScreen()
    here.keep_controls(shown.settings, experiment.controls)
    wanted = shown.run.id, _settings(experiment, shown.settings)
    # Taking a stored attempt saves reading every frame again.
    stored = (attempt for attempt in here.trials if (attempt.run, attempt.settings) == wanted)
    if attempt := next(stored, None) or _attempt(experiment, shown):
        _repeat_recording(here, experiment, shown.settings, attempt)
        return OnScreen(attempt, shown.watched)
    if shown.history.finished:
        st.warning("This run diverged, so there is nothing to explain. Try other settings.")
    return OnScreen()


def _clouds(here: StudentStep, _: Experiment) -> OnScreen:
    def attempt(state: clouds.Clouds) -> Attempt:
        return Attempt({}, clouds.measure(state), clouds=state)

    def moved(sent: object) -> None:
        with suppress(InputError):
            here.sheet.record(here.lesson.name, here.step.key, attempt(clouds.checked(sent)))

    state = (here.trials[-1].clouds if here.trials else None) or clouds.START
    data = {"clouds": state, "start": clouds.START, "css": figures.style()}
    shell.mount("pages/clouds", data, f"{here.key}-clouds", moved=moved)
    return OnScreen(attempt(state))


def _is_trained(run: Run, settings: Settings) -> bool:
    """Whether the arm to project is trained. If it is not, show its progress."""
    scheduler, viewer = services.current().scheduler, shell.viewer()
    arm = next(arm for arm in run.arms if arm.recipe.variant == settings["mapped"])

    def progress() -> tuple[float, str] | None:
        shell.visitor().follow(run, viewer)
        status = scheduler.status(arm)
        doing = "Waiting for its turn to train" if status.state == "waiting" else "Training"
        return None if status.ended else (status.frames / len(arm.steps), f"{doing}…")

    status = scheduler.status(arm)
    if status.message:
        raise TrainingError(status.message)
    if not status.ended:
        shell.follow(progress)
    return status.ended


def _projections(here: StudentStep, experiment: Experiment) -> OnScreen:
    shared, viewer, start = services.current(), shell.viewer(), _start(here, experiment)
    had_umap = any("umap.separation" in attempt.values for attempt in here.trials[-1:])
    mapping = {name: start[name] for name in PROJECTION}
    mapping["umap"] = st.session_state.setdefault(
        f"{here.key} umap", here.left.get("umap", had_umap)
    )
    form = Form(here.key, _PROJECTION_LINK, start=mapping)
    controls = list(experiment.controls)
    if "neighbours" in controls:
        controls.insert(0, "umap")
    with st.container(key=f"row-{here.key}"):
        for name, column in zip(controls, st.columns(4 if len(controls) > 3 else 3), strict=False):
            with column:
                idle = name == "neighbours" and not form["umap"]
                form.widget(name, disabled=idle)
    here.keep_controls(form.values, controls)
    settings = {name: start[name] for name in LAB} | {name: form[name] for name in PROJECTION}
    kinds = ["tsne", "umap"] if form["umap"] else ["tsne"]
    # With no run before it, a launch also retries what has failed.
    before = st.session_state.get(here.run_key)
    link = lab_widgets.link()
    run = lab_view.open_run(link, link.require(quantities.in_lab(start)), before)
    st.session_state[here.run_key] = run
    if not _is_trained(run, settings):
        return OnScreen()
    shell.visitor().spend("projections", name_for(settings, kinds))

    def ask() -> distortion.ProjectedSpace:
        return distortion.project(shared.store, shared.projections, viewer, run, settings, kinds)

    projected = ask()

    def progress_of_next() -> tuple[float, str] | None:
        if (latest := ask()).pending != projected.pending:
            return None
        name, progress = METHODS[latest.pending[0]], latest.projections[latest.pending[0]].progress
        return progress or 0.0, f"Preparing {name}…" if progress is None else f"Computing {name}…"

    shell.mount(
        "pages/figure", {"html": projected.html(), "css": figures.style()}, f"{here.key}-maps"
    )
    if projected.failure:
        raise TrainingError(projected.failure)
    if projected.pending:
        shell.follow(progress_of_next)
        return OnScreen()
    if "umap" in controls and not form["umap"]:
        st.caption("Switch UMAP on to add its picture.")
    values = quantities.of_settings(settings) | projected.values()
    return OnScreen(Attempt(settings, values, run.id, run.is_recorded))


def show(here: StudentStep, experiment: Experiment) -> OnScreen:
    def retry() -> None:
        st.session_state.pop(here.run_key, None)
        services.current().projections.retry()

    try:
        return {"try": _live, "clouds": _clouds, "maps": _projections}[experiment.kind](
            here, experiment
        )
    except (InputError, TrainingError) as error:
        st.error(shell.plain(error))
        st.button("Try again", on_click=retry)
        return OnScreen()
