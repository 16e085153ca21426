"""Disk use, and the teacher's cap."""

import streamlit as st

from gdvm.classroom import limits
from gdvm.runs import disk_cap
from gdvm.runs.disk_cap import MB
from gdvm.server import access, services
from gdvm.spec.link import Link
from gdvm.ui import shell, widget_sync
from gdvm.ui.form import Form
from gdvm.ui.runs import page


def _own_share() -> None:
    shelf = shell.visitor().shelf
    arms = {arm for reference in shelf.references() for arm in shelf.store.arms_of(reference.run)}
    sizes = disk_cap.bytes_by_arm(shelf.store)
    st.markdown(f"Your runs take **{page.size(sum(sizes.get(arm, 0) for arm in arms))}**.")
    st.caption(
        f"You have {limits.RUNS_MEGABYTES} MB, named runs included. When you or the server run "
        "short of room, old runs without a name lose their files. They stay listed, and can be "
        "trained again."
    )


def _cap(form: Form[Link]) -> None:
    shared = services.current()
    cap, used = disk_cap.cap_mb(shared.store), disk_cap.usage(shared.store)

    def change(mb: float) -> None:
        with page.callback(form):
            shell.visitor().check_teacher("set the cap")
            disk_cap.set_cap_mb(shared.store, mb)
            disk_cap.enforce(shared.store, shared.scheduler.devices())

    whose = "Everyone’s runs" if access.in_classroom() else "Runs"
    share = min(1.0, used.runs / max(cap * MB, 1))
    st.progress(share, f"{whose}: **{page.size(used.runs)}** of {page.size(cap * MB)}")
    st.caption(
        f"Outside the cap: studies {page.size(used.studies)}, caches {page.size(used.caches)}, "
        f"data and the rest {page.size(used.other)}."
    )
    fixed = disk_cap.cap_is_fixed()
    with st.container(gap=None):
        st.number_input(
            "Cap on runs, in MB",
            0.0,
            float(disk_cap.MOST_MB),
            float(cap),
            step=100.0,
            format="%g",
            disabled=fixed,
            **widget_sync.of("runs-cap", cap, change),
        )
        origin = f"Set by `{disk_cap.VARIABLE}`. " if fixed else ""
        st.caption(
            f"{origin}Above it, the unnamed runs used longest ago lose their files. They stay "
            "listed, and are trained again on request."
        )
    if used.runs > cap * MB:
        st.warning(
            "The runs are over the cap. Those that are named, in use, from `gdvm train`, prepared "
            "for a class, in anyone’s answers, or cannot be trained again are never evicted. "
            "Delete some, or raise the cap."
        )


def show(form: Form[Link]) -> None:
    st.markdown("**Disk**")
    with shell.reported():
        if shell.visitor().is_teacher:
            _cap(form)
        else:
            _own_share()
