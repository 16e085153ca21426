"""The table and the still figures under Explore's linked view."""

import numpy as np
import streamlit as st

from gdvm.analysis import predictions
from gdvm.analysis.diagnosis import is_collapsed
from gdvm.analysis.retrieval import Retrieval
from gdvm.analysis.tasks import MultiLabel, ZeroShot
from gdvm.plots import figures
from gdvm.plots.theme import CHART_CONFIG
from gdvm.runs.arm import Arm, Run
from gdvm.server import services
from gdvm.training.frames import Frame
from gdvm.ui import shell
from gdvm.ui.explore import measures
from gdvm.ui.explore.page import Frames
from gdvm.views import points


def is_zero_shot(run: Run) -> bool:
    return isinstance(points.of(run).task, ZeroShot)


def _whole_test(arm: Arm, frame: Frame) -> str:
    """The score that a study reports. Frames hold only the first test points."""
    test = services.current().scheduler.status(arm).test
    metric = points.of(arm).task.metric
    return f"{test[metric]:.1%}" if test and frame.step == arm.steps[-1] else "–"


def _measured_on(run: Run) -> str:
    held_out, kind = points.of(run), run.profile.frames_on
    count = int(held_out.task.graded(held_out.shown.y).sum())
    has_unseen = is_zero_shot(run) and not run.profile.trained_on_everything
    among = f" of the {len(held_out.unseen)} unseen classes only," if has_unseen else ""
    size = held_out.sample_size or f"{count:,}"
    text = (
        f"Measured on {size} {kind} points{among} in the latent space itself, never on the picture."
    )
    if held_out.unshown:
        total = len(held_out.shown.y) + held_out.unshown
        text += f" The scores, the loss and the silhouette use all {total:,} held-out examples."
    if run.is_recorded:
        text += " A recording rounds μ and σ, so the margin and the charts are approximate."
    return text


def _has_collapsed(arm: Arm, frame: Frame) -> bool:
    with shell.reported():
        return is_collapsed(frame.metrics, services.current().store.frame(arm, 0).metrics)
    return False


def score_table(run: Run, frames: Frames) -> None:
    rows = {}
    for arm, frame in frames.items():
        name, held_out = arm.name, points.of(arm)
        rows[name] = measures.row(held_out, frame)
        if run.profile.frames_on == "test":
            rows[name][f"Whole test set’s {held_out.task.metric_title}"] = _whole_test(arm, frame)
        if _has_collapsed(arm, frame):
            st.warning(
                f"{shell.plain(name)}’s latent space has collapsed. The separation measures ignore "
                "scale, so they describe differences far smaller than σ. Go by the "
                f"{held_out.task.metric_title} with z sampled."
            )
    headings = max(rows.values(), key=len)
    st.table(
        {
            heading: {shell.plain(name): row.get(heading, "–") for name, row in rows.items()}
            for heading in headings
        }
    )
    st.caption(f"{_measured_on(run)} {measures.NOTES[points.of(run).task.name]}")


def calibration_chart(run: Run, frames: Frames) -> None:
    held_out = points.of(run)
    curves = {
        arm: curve
        for arm, frame in frames.items()
        if (curve := held_out.task.calibration(frame.outputs, held_out.shown.y))
    }
    if isinstance(held_out.task, Retrieval):
        st.info(
            "An embedding has no class scores, and so no calibration. On this page, a point’s "
            "prediction is the label of its nearest neighbour."
        )
        return
    of_labels = isinstance(held_out.task, MultiLabel)
    st.plotly_chart(figures.reliability(curves, of_labels=of_labels), config=CHART_CONFIG)
    st.caption(
        "Every label of every point counts once. A curve flatter than the dotted line shows "
        "an overconfident network."
        if of_labels
        else "Below the dotted line, a network is overconfident."
    )


def attribute_chart(frames: Frames) -> None:
    """Draw a chart for each kind of head in the run, since each has its own class vectors."""
    for recipe in {arm.recipe.head: arm.recipe for arm in frames}.values():
        held_out, means = points.of(recipe), {}
        task = held_out.task
        assert isinstance(task, ZeroShot)
        for arm, frame in frames.items():
            if arm.recipe.head == recipe.head:
                attributes = predictions.attributes(frame.outputs, rectified=task.rectified)
                means[arm.name] = np.array(
                    [attributes[held_out.shown.y == k].mean(0) for k in held_out.unseen]
                )
        classes = [held_out.data.classes[k] for k in held_out.unseen]
        figure = figures.attribute_map(
            classes, held_out.data.attribute_names, task.vectors[held_out.unseen], means
        )
        st.plotly_chart(figure, config=CHART_CONFIG)
        st.caption(
            "Each scored class’s vector, and under it the mean that each network predicts for "
            "that class’s points. The vectors have unit length"
            + ("." if task.rectified else ", and 0 is the seen classes’ mean.")
        )


def kl_chart(run: Run, frames: Frames) -> None:
    kl = {
        arm: predictions.kl_per_dimension(frame.mu, frame.sigma)
        for arm, frame in frames.items()
        if frame.sigma is not None
    }
    if not kl:
        if noisy := [arm.name for arm in run.arms if arm.profile.kind.noise]:
            st.info(
                shell.plain(f"The KL needs a frame of {' or '.join(noisy)}, and there is none.")
            )
        else:
            st.info("This run has no σ and so no KL: none of its networks samples z.")
        return
    st.plotly_chart(figures.kl_bars(kl), config=CHART_CONFIG)
    st.caption(
        "A dimension near zero equals the prior and carries no information. "
        "A layer without σ has no KL."
    )
