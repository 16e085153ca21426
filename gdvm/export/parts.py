"""The parts that a run can be exported in, and why a part may be unavailable."""

import io
import re
import zipfile
from collections.abc import Mapping
from importlib.util import find_spec

from gdvm.data import own
from gdvm.export import saved
from gdvm.export.figure_options import FORMATS
from gdvm.plots import thumbnails
from gdvm.runs.arm import Arm, Run
from gdvm.runs.store import Store
from gdvm.runs.watched import NOT_OURS
from gdvm.views import points

FILES = {
    "model": (saved.CARD, saved.WEIGHTS),
    "onnx": ("model.onnx",),
    "latents": ("latents.csv",),
    "figures": tuple(f"{name}.{kind}" for name in ("latent", "curves") for kind in FORMATS),
    "report": ("report.html",),
    "script": ("repeat.py",),
}
_ONNX = ("onnx", "onnxruntime", "onnxscript")


def offered(arm: Arm) -> list[str]:
    return ["latents", "figures", "report"] if arm.is_watched else list(FILES)


def obstacle(store: Store, arm: Arm, part: str) -> str | None:
    if part not in offered(arm):
        return NOT_OURS
    if part in ("model", "onnx") and (reason := saved.why_no_model(store, arm)):
        return reason
    if part == "onnx" and not all(map(find_spec, _ONNX)):
        return f"ONNX is an extra. Install it with `pip install {' '.join(_ONNX)}`."
    return None


def own_images_notice(run: Run) -> str | None:
    """What to ask about before the report is made, if the run's points are the user's images."""
    is_own = run.is_watched or own.is_own(run.profile.data)
    if not (is_own and thumbnails.can_show(points.of(run).shown.x)):
        return None
    return (
        "The report can hold small pictures of your held-out examples. "
        "Anyone who gets it could then see and copy them."
    )


def stem(run: Run, name: str) -> str:
    """A file name for the run that every operating system accepts."""
    words = re.sub(r"\W+", "-", name)[:40].strip("-")
    return f"gdvm-{words or run.id[:6]}"


def zipped(contents: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return buffer.getvalue()
