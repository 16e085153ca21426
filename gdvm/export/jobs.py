"""Worker jobs that make exported files and predictions. Each imports only what it needs."""

import base64
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from gdvm.data import own
from gdvm.errors import TrainingError
from gdvm.export import latents, saved, script, summary
from gdvm.export.answers import Answers, Predicted
from gdvm.export.figure_options import USUAL, FigureOptions
from gdvm.plots import thumbnails
from gdvm.runs.arm import Arm, Run
from gdvm.runs.store import Store
from gdvm.views import points
from gdvm.workers import worker

if TYPE_CHECKING:
    from gdvm.export.model import Model

_CHECKED = 200  # Inputs on which ONNX is compared with PyTorch.


@lru_cache(8)
def _stored_model(root: Path, arm: Arm) -> "Model":
    from gdvm.export.model import Model

    return Model(saved.of(Store(root), arm))


def _model(store: Store, source: Arm | Path) -> "Model":
    from gdvm.export.model import Model

    return (
        Model(saved.read(source)) if isinstance(source, Path) else _stored_model(store.root, source)
    )


def make(
    store: Store,
    run: Run,
    arm: Arm,
    file: str,
    name: str = "",
    own_images: bool = False,
    options: FigureOptions = USUAL,
) -> tuple[bytes, str]:
    """Make one of `parts.FILES`. Returns its content, and any remark on it."""
    worker.report(f"Making {file}")
    if file in (saved.CARD, saved.WEIGHTS):
        return saved.of(store, arm).files()[file], ""
    if file == "model.onnx":
        from gdvm.export import to_onnx

        x = points.of(arm).shown.x[:_CHECKED]
        content, difference = to_onnx.convert(_model(store, arm), x)
        return content, f"onnxruntime agrees with PyTorch to {difference:.0e} on {len(x)} inputs"
    if file == "latents.csv":
        return latents.as_csv(summary.last_frames(store, run)), ""
    if file.endswith(".html"):
        from gdvm.export import report
        from gdvm.runs import live_projection_job

        with suppress(TrainingError):  # On a full disk, the replay shows the PCA.
            live_projection_job.complete(store, run, "tsne")
        worker.report(f"Making {file}")
        if file == "replay.html":  # For the Runs page.
            return report.replays(store, run, height=480).encode(), ""
        return report.page(store, run, name, own_images=own_images).encode(), ""
    if file == "repeat.py":
        return script.source(store, run).encode(), ""
    from gdvm.export import figure_files, figures

    figure, kind = file.split(".")
    return figures.encoded(figure_files.drawn(store, run, figure, options), kind), ""


def predict(
    store: Store,
    sources: Sequence[Arm | Path],
    inputs: Sequence[Path] | Mapping[str, bytes],
    choices: Mapping[str, Any],
    student_limits: bool,
    attributes: own.Source | None = None,
) -> Predicted:
    """Read the inputs once, and ask each model. The models must share their preprocessing.

    `choices` are fields of `own.Choices`. `attributes` is a table of new zero-shot classes.
    """
    limits = own.STUDENT_LIMITS if student_limits else own.LIMITS
    worker.report("Loading the model")
    models = [_model(store, source) for source in sources]
    if attributes:
        models = [model.with_classes(attributes, limits) for model in models]
    given = inputs if isinstance(inputs, Mapping) or len(inputs) > 1 else inputs[0]
    worker.report("Reading the inputs")
    prepared = models[0].read(given, limits, **choices)
    worker.report(f"Predicting for {len(prepared.x):,} inputs")
    sheet = thumbnails.sheet(prepared.x[: thumbnails.COLUMNS]) if prepared.x.ndim == 4 else b""
    return Predicted([model.answer(prepared) for model in models], base64.b64encode(sheet).decode())


def answer(store: Store, arms: Sequence[Arm], x: NDArray[Any]) -> list[Answers]:
    """Each arm's answers for inputs that are prepared already."""
    return [_model(store, arm).predict(x) for arm in arms]


def warm_up() -> None:
    import_module("gdvm.export.model")
