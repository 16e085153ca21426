"""From the Lab's settings to a run, and the live view of it."""

import streamlit as st

from gdvm.data import catalogue
from gdvm.errors import InputError, TrainingError
from gdvm.runs.arm import Run
from gdvm.runs.files import explain, name_for
from gdvm.training import devices, steering
from gdvm.training.recipe import Recipe
from gdvm.ui import lab_controls, services, shell, wire
from gdvm.ui.form import Form
from gdvm.ui.lab_controls import parse_course, spell_course

LAST_RUN = "last run"


def _forget_course(form: Form, name: str) -> None:
    if name not in ("beta", "gsnn"):
        form["course"] = ""


def form() -> Form:
    settings = Form("lab", lab_controls.CONTROLS, lab_controls.check, _forget_course)
    if settings["course"] and not settings["steer"]:  # A shortened link: the course says it all.
        settings["steer"], settings["beta"] = True, parse_course(settings["course"])[-1][1]
    if settings["steer"] and not settings["course"]:
        settings["course"] = spell_course([(0, settings["beta"])])
    return settings


def has_images(form: Form) -> bool:
    return catalogue.load(form["data"]).is_images


def _recipe(form: Form) -> Recipe:
    settings = {name: form[name] for name in lab_controls.RECIPE_CONTROLS}
    recipe = Recipe.from_dict(settings if has_images(form) else settings | {"network": "auto"})
    return steering.steered(recipe, parse_course(form["course"])) if form["steer"] else recipe


def start(form: Form) -> Run | None:
    """Have the settings trained. If they cannot be, say why and keep the run before."""
    shared = services.current()
    before: Run | None = st.session_state.get(LAST_RUN)
    variants = ("cnn", "gsnn", "gdvm") if form["gsnn"] else ("cnn", "gdvm")
    try:
        if before is None:
            with st.spinner("Starting PyTorch…"):
                shared.scheduler.devices()
        device = devices.choose(shared.scheduler.devices(), form["device"])
        run = shared.store.add_run(_recipe(form), variants, device, after=before)
    except (InputError, TrainingError, OSError) as error:
        reason = explain(error, shared.store.root) if isinstance(error, OSError) else str(error)
        st.error(shell.plain(reason + (" The earlier run is still shown." if before else "")))
        st.button("Try again")
        return before
    if before is None or run.id != before.id:
        shared.scheduler.retry(run.arms)
    shared.scheduler.watch(shell.viewer(), run.arms)
    st.session_state[LAST_RUN] = run
    return run


def live_view(form: Form, run: Run) -> None:
    def steer(step: int) -> None:
        form.hold()
        if form["steer"]:
            course = steering.with_change(parse_course(form["course"]), int(step), form["beta"])
            form["course"] = spell_course(course)

    def retry(_: object) -> None:
        services.current().scheduler.retry(run.arms)

    # While steering, runs of one lineage take over from each other at the playhead.
    others = [form[name] for name in (*lab_controls.RECIPE_CONTROLS, "device") if name != "beta"]
    data = {"run": wire.describe(run), "steering": form["steer"], "lineage": name_for(others)}
    # Only the browser knows the playhead. It answers a pending β with the step to change it at.
    pending = form["steer"] and parse_course(form["course"])[-1][1] != form["beta"]
    data["pendingBeta"] = form["beta"] if pending else None
    shell.mount("live", "lab", data, steer=steer, retry=retry)
