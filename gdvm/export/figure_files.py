"""A stored run's figures as files."""

import os
from pathlib import Path

from matplotlib.figure import Figure

from gdvm.analysis.separation import Floats
from gdvm.errors import InputError, check_choice
from gdvm.export import figures, saved, summary
from gdvm.export.figure_options import FORMATS, FigureOptions
from gdvm.runs import live_projections
from gdvm.runs.arm import Run
from gdvm.runs.store import Store


def _projected(store: Store, run: Run, algorithm: str) -> dict[str, Floats]:
    """The last t-SNE or UMAP that the Lab shows of each arm. A collapsed arm has none."""
    from gdvm.runs import live_projection_job

    live_projection_job.complete(store, run, algorithm)
    by_arm = {arm.name: live_projections.read(store, arm, algorithm) for arm in run.arms}
    return {
        name: xy for name, all_frames in by_arm.items() for xy in all_frames[-1:] if xy is not None
    }


def drawn(store: Store, run: Run, name: str, options: FigureOptions) -> Figure:
    """The figure "latent" or "curves"."""
    last_frames = summary.last_frames(store, run)
    if name == "curves":
        measured_on = f"{run.profile.frames_on} examples"
        return figures.curves(summary.histories(store, run), measured_on, options)
    is_projected = options.view in live_projections.METHODS
    projected = _projected(store, run, options.view) if is_projected else {}
    return figures.latent_spaces(last_frames, options, projected)


def save_figure(
    run: str,
    path: str | os.PathLike[str],
    *,
    figure: str = "latent",
    view: str = "pca",
    classes: str = "",
    size: tuple[float, float] | None = None,
    ellipses: bool = True,
) -> Figure:
    """Save a run's "latent" spaces or its "curves" as PDF, SVG or PNG, and return the figure.

    `run` is an id or a name. Above 2-D, `view` is "pca", "tsne", "umap" or "plane", which passes
    through the means of three `classes`, as in "4~7~9". `size` is (width, height) in inches.
    """
    store, file = Store(), Path(path)
    kind = check_choice("The file’s ending", file.suffix[1:].lower(), FORMATS)
    inches = "x".join(map(str, size)) if isinstance(size, tuple | list) else str(size or "")
    options = FigureOptions(view, classes, inches, ellipses)
    if isinstance(located := saved.locate(store, run), Path):
        raise InputError(f"{located} is a path. Name a run by its id or its name.")
    made = drawn(store, located[0], check_choice("figure", figure, ("latent", "curves")), options)
    file.write_bytes(figures.encoded(made, kind))
    return made
