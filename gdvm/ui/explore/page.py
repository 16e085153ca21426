"""Explore's choice of a run and its frames, and the linked view of them."""

from collections.abc import Sequence
from contextlib import suppress

import streamlit as st

from gdvm.analysis.projection import METHODS, SETTINGS
from gdvm.data.own.caveat import leak_caveat
from gdvm.errors import InputError
from gdvm.runs.arm import Arm, Run
from gdvm.runs.status import Status
from gdvm.server import services
from gdvm.spec.link import Link
from gdvm.training.frames import Frame
from gdvm.ui import colour_label, shell
from gdvm.ui.explore import controls
from gdvm.ui.form import Form
from gdvm.ui.lab import page as lab
from gdvm.views import points, wire
from gdvm.views.feed import frames_ready
from gdvm.views.page_links import AUTOMATIC, EXPLORE, LATEST

Frames = dict[Arm, Frame]

_LISTED_RUNS = 200
_FROM_LAB = "explore run from the lab"
_STAGES = {
    "search": "This run is part of a study’s search. Its points were held out from its training "
    "data, and it has no test score.",
    "refit": "These are **test points**: this run is a study’s final fit, which keeps no "
    "validation points. Choose no setting by what you see here.",
}
_EVERYTHING = (
    "These are **training points**: this final model was fitted to every example, so the scores "
    "here are too high. The verdict on the Data page has scores on held-out data."
)


def form() -> Form[Link]:
    """The page's form. With no link, it shows the Lab's run if the Lab was visited last."""
    settings = Form("explore", EXPLORE)
    if settings.returned and not shell.visitor().can_open(settings["run"]):
        settings["run"], settings["epoch"], settings["label"] = "", LATEST, ""
    visits = [page for page in shell.addresses() if page in ("lab", "explore")]
    if settings.returned and visits[-1:] == ["lab"] and (run := lab.last_run()):
        settings["run"], settings["epoch"] = run.id, LATEST
        settings["label"] = lab.last_settings()["label"]
        st.session_state[_FROM_LAB] = run.id
    return settings


def choose_run(form: Form[Link]) -> Run | None:
    store = services.current().store
    shelf = shell.visitor().shelf
    runs = {entry.run.id: entry.run for entry in shelf.entries(_LISTED_RUNS, folded=False)}
    if not form["run"] and not runs:
        st.info("There is nothing to explore yet. Train a run in the Lab first.")
        return None
    form["run"] = name = form["run"] or next(iter(runs))
    chosen, problem = None, ""
    try:
        runs[name] = shell.visitor().open_run(name)
        points.of(runs[name])
        chosen = runs[name]
        # Otherwise the cap could evict the run from under its viewer, again and again.
        if shelf.holds(name) or any(store.evicted(arm) is not None for arm in chosen.arms):
            with suppress(OSError):
                shelf.add(chosen)
    except InputError as error:
        problem = str(error)
    titles = {name: "Choose a run"}
    titles |= {key: controls.title(run, shelf.name(key)) for key, run in runs.items()}
    form.widget("run", choices=titles)
    form.publish()
    if problem:
        st.error(shell.plain(problem))
    return chosen


def notes(run: Run) -> None:
    """Show what the reader must know about the run in order to interpret the page."""
    if caveat := leak_caveat(run.profile.data):
        st.warning(shell.plain(caveat))
    if run.profile.frames_on == "training":
        st.info(_EVERYTHING)
    elif run.profile.points.stage in _STAGES:
        st.info(_STAGES[run.profile.points.stage])
    if run.arms[-1].fingerprint != points.of(run).data.fingerprint:
        st.warning("The data set has changed since this run. Its labels and images may not match.")
    if differences := controls.differences(run):
        st.caption(shell.plain(differences))


def _progress(run: Run, *, has_frames: bool) -> tuple[float, str] | None:
    shell.visitor().follow(run, shell.viewer())
    statuses = _statuses(run)
    if all(status.ended for status in statuses) or (frames_ready(statuses) and not has_frames):
        return None
    done = min(
        max(status.step, arm.steps[max(status.frames - 1, 0)]) / arm.steps[-1]
        for arm, status in zip(run.arms, statuses, strict=True)
        if not status.ended
    )
    return done, "This run is still training. The page moves on to its end when it gets there."


def _statuses(run: Run) -> list[Status]:
    return [services.current().scheduler.status(arm) for arm in run.arms]


def _epochs(run: Run, statuses: Sequence[Status]) -> dict[Arm, dict[float, int]]:
    """The step of each frame that can be shown, by its arm and epoch."""
    ready = frames_ready(statuses)
    # Arms with the same frames are shown in step. Other arms wait only until each has a frame.
    limit = None if ready and any(arm.steps != run.steps for arm in run.arms) else ready
    return {
        arm: {round(step / arm.profile.steps_per_epoch, 2): step for step in steps}
        for arm, status in zip(run.arms, statuses, strict=True)
        if (steps := arm.steps[: status.frames][:limit])
    }


def _nearest(form: Form[Link], epochs: Sequence[float]) -> float:
    if form["epoch"] == LATEST:
        return epochs[-1]
    return min(epochs, key=lambda epoch: abs(epoch - form["epoch"]))


def _frame(run: Run, arm: Arm, step: int) -> Frame:
    frame = services.current().store.frame(arm, step)
    same = arm.profile.points == run.profile.points
    if not same or len(frame.mu) != len(points.of(run).shown.y):
        raise InputError(f"{arm.name} is left out: it has other held-out points.")
    return frame


def frames(form: Form[Link], run: Run) -> Frames:
    """Each arm's frame that is nearest to the chosen epoch. By default, that is its last."""
    statuses = _statuses(run)
    epochs = _epochs(run, statuses)
    if run.is_watched and not all(status.ended for status in statuses):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("Your loop is still running.", width="content")
            st.button("Show the newest frame", on_click=form.edit, args=("epoch", LATEST))
    elif not all(status.ended for status in statuses):
        shell.follow(lambda: _progress(run, has_frames=bool(epochs)))
    shown_frames = {}
    for arm, status in zip(run.arms, statuses, strict=True):
        if status.message:
            is_whole = status.state == "failed" and status.frames == len(arm.steps)
            what = "has no test score" if is_whole else "stopped early"
            st.warning(shell.plain(f"{arm.name} {what}. {status.message}"))
        if steps := epochs.get(arm):
            with shell.reported():
                shown_frames[arm] = _frame(run, arm, steps[_nearest(form, list(steps))])
    if any(status.state == "failed" for status in statuses):
        st.button("Try again", on_click=services.current().scheduler.retry, args=(run.arms,))
    return shown_frames


def choose_epoch(form: Form[Link], run: Run) -> None:
    epochs = sorted(set().union(*_epochs(run, _statuses(run)).values()))
    if len(epochs) > 1:
        form.widget("epoch", stops=epochs, shown=_nearest(form, epochs))


def _follows_playhead(form: Form[Link], run: Run) -> bool:
    """Whether the run came from the Lab, and no epoch has been chosen here yet."""
    return bool(st.session_state.get(_FROM_LAB) == run.id and form["epoch"] == LATEST)


def linked_view(form: Form[Link], run: Run, frames: Frames) -> None:
    def follow_playhead(step: int) -> None:
        if _follows_playhead(form, run) and step in run.steps:
            form.refine("epoch", round(step / run.profile.steps_per_epoch, 2))

    client = services.current().projections
    client.warm()
    shown = {
        arm.id: {
            "step": frame.step,
            "epoch": frame.epoch,
            "predicted": wire.labels(points.of(arm).predicted(frame)),
        }
        for arm, frame in frames.items()
    }
    projection = controls.method(form["method"], run)
    settings = {name: form[name] for name in SETTINGS} | {"method": projection}
    data = {
        "run": wire.describe(run),
        "frames": shown,
        "settings": settings,
        "methodName": METHODS[projection],
        "above2d": form["method"] == AUTOMATIC,
        "label": form["label"],
        "large": shell.projector(),
        "followsPlayhead": _follows_playhead(form, run),
    }
    shell.mount(
        "explore/explore",
        data,
        playhead=follow_playhead,
        retry=lambda _: client.retry(),
        label=colour_label.keeper(form, run),
    )
