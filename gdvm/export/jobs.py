"""Making exported files and predictions. Each imports only the slow libraries that it needs."""

import base64
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from gdvm.data import own
from gdvm.export import latents, saved, script, summary
from gdvm.plots import thumbnails
from gdvm.runs.arm import Arm, Run
from gdvm.runs.store import Store
from gdvm.views import points
from gdvm.workers.process import Message

if TYPE_CHECKING:
    from gdvm.export.model import Model

_CHECKED = 200  # Inputs on which ONNX is compared with PyTorch.


@lru_cache(6)
def _stored_model(store: Store, arm: Arm) -> "Model":
    from gdvm.export.model import Model

    return Model(saved.of(store, arm))


def _model(store: Store, source: Message) -> "Model":
    if "arm" in source:
        return _stored_model(store, store.arm(source["arm"]))
    from gdvm.export.model import Model

    return Model(saved.read(Path(source["path"])))


def _figure(store: Store, run: Run, file: str) -> bytes:
    from gdvm.export import figures

    name, kind = file.split(".")
    last = summary.last_frames(store, run)
    if name == "latent":
        return figures.encoded(figures.latent_spaces(last), kind)
    drawn = figures.curves(summary.histories(store, run), summary.watched_on(run.recipe))
    return figures.encoded(drawn, kind)


def make(store: Store, run: Run, arm: Arm, file: str, name: str = "") -> tuple[bytes, str]:
    """One of `parts.FILES`, and any remark on it."""
    if file in (saved.CARD, saved.WEIGHTS):
        return saved.of(store, arm).files()[file], ""
    if file == "model.onnx":
        from gdvm.export import to_onnx

        x = points.of(arm.recipe).shown.x[:_CHECKED]
        content, gap = to_onnx.convert(_stored_model(store, arm), x)
        return content, f"onnxruntime agrees with PyTorch to {gap:.0e} on {len(x)} inputs"
    if file == "latents.csv":
        return latents.as_csv(summary.last_frames(store, run)), ""
    if file.endswith(".html"):
        from gdvm.export import report

        if file == "replay.html":  # For the Runs page.
            return report.replays(store, run, height=480).encode(), ""
        return report.page(store, run, name).encode(), ""
    if file == "repeat.py":
        return script.source(store, run).encode(), ""
    return _figure(store, run, file), ""


def _export(store: Store, order: Message, folder: Path) -> Message:
    run, arm = store.run(order["run"]), store.arm(order["arm"])
    content, remark = make(store, run, arm, order["file"], order["name"])
    (folder / "made").write_bytes(content)
    return {"remark": remark}


def _predict(store: Store, order: Message, folder: Path) -> Message:
    models: Sequence[Model] = [_model(store, source) for source in order["models"]]
    uploads = {name: (folder / str(k)).read_bytes() for k, name in enumerate(order["uploads"])}
    if not uploads and not order["paths"]:
        return {"picture": ""}
    paths = [Path(path) for path in order["paths"]]
    limits = own.STUDENT_LIMITS if order["modest"] else own.LIMITS
    source = uploads or (paths if len(paths) > 1 else paths[0])
    found = models[0].read(source, limits, **order["choices"])
    for k, model in enumerate(models):
        model.answer(found).write(folder / f"answers-{k}")
    sheet = thumbnails.sheet(found.x[: thumbnails.COLUMNS]) if found.x.ndim == 4 else b""
    return {"picture": base64.b64encode(sheet).decode()}


def carry_out(store: Store, order: Message) -> Message:
    return (_export if "file" in order else _predict)(store, order, Path(order["folder"]))
