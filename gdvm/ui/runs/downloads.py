"""A run's download buttons, and its replay."""

from functools import partial
from typing import Any

import streamlit as st

from gdvm.analysis.projection import VIEWS
from gdvm.export import parts, summary
from gdvm.export.figure_options import FORMATS, SETTINGS, USUAL, FigureOptions
from gdvm.runs import live_projections
from gdvm.runs.arm import Arm, Run
from gdvm.runs.shelf import ShelvedRun
from gdvm.server import services
from gdvm.server.downloads import Download
from gdvm.ui import download_buttons, shell

_OF_THE_RUN = {
    "report": "Report (HTML)",
    "script": "Script (Python)",
    "latents": "Latent vectors (CSV)",
}


def _download(
    label: str,
    entry: ShelvedRun,
    arm: Arm,
    part: str,
    file: str = "",
    *,
    own_images: bool = False,
    options: FigureOptions = USUAL,
) -> Download:
    """A download that is made on request. Without `file`, the part's files go in a ZIP."""
    store, run = services.current().store, entry.run
    make = partial(
        services.current().exports.export,
        run,
        arm,
        name=entry.name,
        own_images=own_images,
        options=options,
    )

    def content() -> bytes:
        if file:
            return make(file)[0]
        return parts.zipped({member: make(member)[0] for member in parts.FILES[part]})

    variant = run.numbered(arm).replace(" ", "")
    ending = (file or "model.zip").replace("model.", f"{variant}-model.")
    disabled = parts.obstacle(store, arm, part) is not None
    file_name = f"{parts.stem(run, entry.name)}-{ending}"
    return Download(label, file_name, content, disabled, services.current().exports.activity)


def _models(entry: ShelvedRun) -> None:
    store, reasons = services.current().store, []
    st.markdown("**Models**")
    for number, arm in enumerate(reversed(entry.run.arms)):
        download_buttons.show(
            f"model-{number}",
            _download(f"{arm.name} model (ZIP)", entry, arm, "model"),
            _download(f"{arm.name} as ONNX", entry, arm, "onnx", "model.onnx"),
        )
        reasons.append(parts.obstacle(store, arm, "onnx"))
    for reason in dict.fromkeys(filter(None, reasons)):
        st.info(shell.plain(reason))
    st.caption(
        "The ZIP holds the weights as safetensors, and the classes and preprocessing as JSON. "
        "Use it with `gdvm predict MODEL.zip PATH` or `gdvm.load_model`. "
        "An ONNX file is first checked against onnxruntime."
    )


def _figure_options(run: Run) -> FigureOptions:
    """Draw the controls that apply to the run. Raises InputError for a size that is wrong."""
    chosen: dict[str, Any] = {}
    labels: dict[str, dict[str, Any]] = {
        name: {"label": s.label, "help": s.hint} for name, s in SETTINGS.items()
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if any(map(live_projections.is_needed, run.arms)):
            chosen["view"] = st.selectbox(
                **labels["view"],
                options=VIEWS,
                index=list(VIEWS).index(USUAL.view),
                format_func=VIEWS.__getitem__,
                width=110,
            )
        if chosen.get("view") == "plane":
            chosen["classes"] = st.text_input(**labels["classes"], placeholder="4~7~9", width=110)
        chosen["size"] = st.text_input(**labels["size"], placeholder="6.75x2.5", width=110)
        if any(arm.profile.kind.noise for arm in run.arms):
            chosen["ellipses"] = st.checkbox(**labels["ellipses"], value=USUAL.ellipses)
    return FigureOptions(**chosen)


def _figures(entry: ShelvedRun) -> None:
    st.markdown("**Figures**")
    with shell.reported():
        run, options = entry.run, _figure_options(entry.run)
        if options.view in live_projections.METHODS:
            shell.visitor().spend("projections", (run.id, options.view))
        for name, title in (("latent", "Latent spaces"), ("curves", "Curves")):
            download = partial(
                _download, entry=entry, arm=run.arms[-1], part="figures", options=options
            )
            figures = (
                download(f"{title} ({kind.upper()})", file=f"{name}.{kind}") for kind in FORMATS
            )
            download_buttons.show(name, *figures)


def buttons(entry: ShelvedRun) -> None:
    run, arm = entry.run, entry.run.arms[-1]
    with shell.reported():
        summary.check_data(arm)
        shell.visitor().spend("computations", ("export", run.id))
        offered, (left, right) = parts.offered(arm), st.columns(2, gap="large")
        if "model" in offered:
            with left:
                _models(entry)
        with right if "model" in offered else left:
            st.markdown("**The run**")
            downloads = (
                _download(label, entry, arm, part, *parts.FILES[part])
                for part, label in _OF_THE_RUN.items()
                if part in offered
            )
            download_buttons.show("run", *downloads)
            st.caption(
                "The report is one file that replays the run offline. "
                + ("The script trains it again. " if "script" in offered else "")
                + f"The vectors and figures show {run.profile.frames_on} examples."
            )
            if notice := parts.own_images_notice(run):
                label = "Report with your images (HTML)"
                report = _download(label, entry, arm, "report", "report.html", own_images=True)
                download_buttons.show("own-images", report)
                st.caption(f"{notice} Only this button includes them.")
            _figures(entry)


@st.cache_data(max_entries=4, show_spinner="Preparing the replay…")
def _replay(name: str, frames: list[int], _run: Run) -> str:
    return services.current().exports.export(_run, _run.arms[-1], "replay.html")[0].decode()


def _projecting(run: Run) -> tuple[float, str] | None:
    """Have the run's t-SNE computed, and say how far it is. None once that has ended."""
    shared, arms = services.current(), list(filter(live_projections.is_needed, run.arms))
    by_arm, _, failure = shared.projections.follow(
        shell.viewer(), arms, "tsne", shell.visitor().owner
    )
    done, total = sum(map(len, by_arm)), sum(map(shared.store.frame_count, arms))
    if failure or done >= total:
        return None
    return done / total, f"Projecting frame {done + 1} of {total} with t-SNE."


def replay(run: Run) -> None:
    with shell.reported():
        shell.visitor().spend("computations", ("export", run.id))
        if _projecting(run):
            shell.follow(partial(_projecting, run))
            return
        if run.profile.trained_on_everything:
            st.info(summary.FLATTERED)
        scheme = "dark" if st.context.theme.type == "dark" else "light"
        start = f'<!doctype html><html style="color-scheme: {scheme}"><body style="margin: 0">'
        frames = [len(arm.steps) for arm in run.arms]  # A watched run may have grown.
        st.iframe(start + _replay(run.id, frames, run), height="content")
