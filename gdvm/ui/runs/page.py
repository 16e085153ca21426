"""The Runs page's list, and what can be done with the chosen runs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import streamlit as st

from gdvm.data.own.caveat import leak_caveat
from gdvm.errors import InputError, how_it_ended
from gdvm.export import summary
from gdvm.runs import disk_cap
from gdvm.runs.arm import Run
from gdvm.runs.shelf import LONGEST_NAME, ShelvedRun
from gdvm.server import services
from gdvm.spec.link import Link
from gdvm.storage import files
from gdvm.ui import shell, widget_sync
from gdvm.ui.form import Form
from gdvm.ui.runs import reopen
from gdvm.views import wire
from gdvm.views.page_links import RUNS, TABS

_LISTED = 200
_PROBLEM, _TRAINING = "runs problem", "runs training"


def form() -> Form[Link]:
    settings = Form("runs", RUNS)
    if settings.returned:  # Runs are also deleted with their data, on another page.
        settings["run"] = "_".join(filter(shell.visitor().can_open, settings["run"].split("_")))
    return settings


def size(count: float) -> str:
    """A number of bytes as text, in the decimal units that the cap uses."""
    if count < 1e5:
        return f"{count / 1e3:.0f}\u00a0kB"
    return f"{count / 1e9:,.1f}\u00a0GB" if count >= 1e9 else f"{count / 1e6:,.1f}\u00a0MB"


@contextmanager
def callback(form: Form[Link]) -> Iterator[None]:
    """Wrap a widget's callback, so that the next rerun shows any problem in it."""
    form.hold()
    try:
        yield
    except (InputError, OSError) as error:
        st.session_state[_PROBLEM] = shell.reason(error)


def _state(run: Run) -> str:
    """The word that the list shows beside a run. It is empty for one that ended well."""
    scheduler = services.current().scheduler
    statuses = [scheduler.status(arm) for arm in run.arms]
    states = {status.state for status in statuses}
    if states == {"done"}:
        return ""
    if all(status.is_final for status in statuses):
        message = next(status.message for status in statuses if status.state != "done")
        return "stopped" if run.is_watched else how_it_ended(message or "")
    if any(scheduler.store.evicted(arm) is not None for arm in run.arms):
        return "evicted"
    if "training" in states or run.is_watched:
        return "training"
    return "unreadable" if any(map(scheduler.store.fault, run.arms)) else "unfinished"


def _row(entry: ShelvedRun, sizes: dict[str, int]) -> wire.Json:
    store, run = services.current().store, entry.run
    scores = {arm: summary.headline(summary.scores(store, arm)) for arm in run.arms}
    names = {arm: arm.name for arm in run.arms}
    if run.profile.scored_on == "held-out":  # The column is headed "Test score".
        names[run.arms[0]] = f"held out: {run.arms[0].name}"
        if scores[run.arms[-1]] and (sample := summary.sample_size(run.arms[-1])):
            scores[run.arms[-1]] += f" on {sample}"
    of_study = all(arm.is_for_study for arm in run.arms)
    return {
        "id": run.id,
        "name": entry.name,
        "settings": summary.settings_line(run),
        "scores": [(names[arm], arm.colour, score) for arm, score in scores.items() if score],
        "flattered": run.profile.trained_on_everything,
        "caveat": leak_caveat(run.profile.data),
        "state": _state(run),
        "size": "study" if of_study else size(sum(sizes.get(arm.id, 0) for arm in run.arms)),
        "used": entry.used,
    }


def choose(form: Form[Link]) -> list[ShelvedRun]:
    """Draw the list, and return the runs that are chosen in it."""
    shelf = shell.visitor().shelf
    listed = shelf.entries() if form["all"] else shelf.entries(_LISTED, folded=False)
    entries = {entry.run.id: entry for entry in listed}
    used = {reference.run: reference.used for reference in shelf.references()}
    chosen = []
    for name in dict.fromkeys(filter(None, form["run"].split("_"))):
        with shell.reported():
            if name not in entries:
                entries[name] = ShelvedRun(shell.visitor().open_run(name), "", used.get(name, 0))
            chosen.append(entries[name])
    if not form["run"] and entries:
        chosen = [next(iter(entries.values()))]
        form["run"] = chosen[0].run.id  # It must stay chosen when a newer run appears.
    form.publish()
    if problem := st.session_state.pop(_PROBLEM, None):
        st.error(shell.plain(problem))
    if not (entries or used):
        st.info("You have no runs yet. Train one in the Lab, and it will be listed here.")
        return []

    def pick(sent: Any) -> None:
        form.edit("run", "_".join(name for name in sent["ids"] if name in entries))

    sizes = disk_cap.bytes_by_arm(shelf.store)
    data = {
        "rows": [_row(entry, sizes) for entry in entries.values()],
        "chosen": [entry.run.id for entry in chosen],
        "unlisted": len(used.keys() - entries.keys()),
        "showsAll": form["all"],
    }
    shell.mount("pages/runs", data, pick=pick, all=lambda on: form.edit("all", bool(on)))
    return chosen


def _name_field(form: Form[Link], entry: ShelvedRun) -> None:
    def rename(name: str) -> None:
        with callback(form):
            if not (shelf := shell.visitor().shelf).holds(entry.run.id):
                shelf.add(shell.visitor().open_run(entry.run.id))
            if name.strip() and not entry.name:
                shell.visitor().check_disk(entry.run.arms)
            shelf.rename(entry.run.id, name)

    st.text_input(
        "Name",
        entry.name,
        max_chars=LONGEST_NAME,
        placeholder="Name this run to keep its files",
        label_visibility="collapsed",
        **widget_sync.of(f"runs-name-{entry.run.id}", entry.name, rename),
    )


def _delete_button(form: Form[Link], chosen: Sequence[ShelvedRun]) -> None:
    shelf = shell.visitor().shelf
    ids = [entry.run.id for entry in chosen if shelf.holds(entry.run.id)]

    def delete() -> None:
        with callback(form):
            shell.visitor().unfollow(shell.viewer())
            shelf.remove(ids)
            form["run"] = ""

    # A key of its own for each choice, so that the question never stays open for another run.
    with st.popover("Delete", disabled=not ids, key=f"runs-delete-{files.name_for(ids)}"):
        names = ", ".join(f"“{entry.name}”" for entry in chosen if entry.name)
        what = "this run" if len(ids) == 1 else f"these {len(ids)} runs"
        named = f" ({names})" if names else ""
        st.write(shell.plain(f"Delete {what}{named}? This cannot be undone."))
        st.button(f"Delete {what}", on_click=delete, type="primary")


def actions(form: Form[Link], chosen: Sequence[ShelvedRun]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(chosen) == 1:
            _name_field(form, chosen[0])
            reopen.links(chosen[0].run)
        else:
            st.markdown(f"**{len(chosen)} runs side by side**", width="stretch")
            with shell.reported():
                reopen.side_by_side(shell.visitor().shelf, [entry.run for entry in chosen])
        _delete_button(form, chosen)


def _progress(run: Run) -> tuple[float, str] | None:
    shell.visitor().follow(run, shell.viewer())
    statuses = [services.current().scheduler.status(arm) for arm in run.arms]
    if all(status.ended for status in statuses):
        return None
    shares = (s.frames / len(arm.steps) for arm, s in zip(run.arms, statuses, strict=True))
    return min(shares), "Training. It goes on while this page is open."


def is_ready(form: Form[Link], run: Run) -> bool:
    """Whether the run has ended. If not, offer to train it, and follow that.

    A watched run is ready as far as its loop has come.
    """
    scheduler, state = services.current().scheduler, _state(run)
    if state in ("", "diverged", "failed") or run.is_watched:
        st.session_state.pop(_TRAINING, None)
        return True
    failure = next((s.message for s in map(scheduler.status, run.arms) if s.state == "failed"), "")
    if not failure and (state == "training" or st.session_state.get(_TRAINING) == run.id):
        shell.follow(lambda: _progress(run))
        return False

    def train() -> None:
        with callback(form):
            shell.visitor().shelf.add(run)
            scheduler.retry(run.arms)
            st.session_state[_TRAINING] = run.id

    if state == "unreadable":
        st.error(shell.plain(next(filter(None, map(scheduler.store.fault, run.arms)))))
        if not any(map(scheduler.store.is_newer, run.arms)):
            st.button("Train again", on_click=train)
        return False
    with shell.reported():
        missing = [arm for arm in run.arms if scheduler.store.outcome(arm) is None]
        devices = scheduler.devices() if any(a.device.kind != "cpu" for a in missing) else ()
        disk_cap.check_trainable(missing, devices)
        evicted = "Its files were evicted to stay under the disk cap. Training restores them."
        unfinished = "It was left before its end. Training goes on from where it stopped."
        st.info(shell.plain(failure or (evicted if state == "evicted" else unfinished)))
        st.button("Train again" if state == "evicted" else "Finish training", on_click=train)
    return False


def tab(form: Form[Link], run: Run) -> str:
    offered = [name for name in TABS if name != "try" or not run.is_watched]
    shown = str(form["tab"]) if form["tab"] in offered else offered[0]
    st.segmented_control(
        "What to do with the run",
        offered,
        format_func=TABS.__getitem__,
        required=True,
        default=shown,
        label_visibility="collapsed",
        **widget_sync.of("runs-tab", shown, partial(form.edit, "tab")),
    )
    return shown
