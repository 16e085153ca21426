"""Load and run a pretrained backbone. The torchvision and Apple branches have not been run."""

import logging
import os
import sys
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from copy import deepcopy
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from gdvm.data.backbones import Backbone
from gdvm.data.download import find_certificates, offline
from gdvm.data.photos import Pixels
from gdvm.errors import InputError

Extractor = Callable[[Pixels], NDArray[np.float32]]

# ImageNet's pixel statistics, with which all four backbones were trained.
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_CPU_BATCH = 4  # Larger ones outgrow the processor's cache, and are slower.
_TOLERANCE = 0.05  # CUDA rounds convolutions to ten bits.
_FIXES = {
    "transformers": 'Install it with `pip install "transformers>=4.50"`, the extra `backbones`.',
    "torchvision": f"Install the release made for torch {torch.__version__}, "
    "or use dinov2-small or resnet-50.",
}


def _brief(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")


def _from_torchvision(library: Any, name: str) -> Any:
    if offline():
        address = library.models.get_model_weights(name).IMAGENET1K_V1.url
        path = Path(torch.hub.get_dir(), "checkpoints", address.rpartition("/")[2])
        if not path.exists():
            raise ConnectionError(f"GDVM_OFFLINE is set, and {address} is not at {path}")
    find_certificates()
    model = library.models.get_model(name, weights="IMAGENET1K_V1")
    if name == "alexnet":
        model.classifier = model.classifier[:5]  # Up to fc7.
    else:
        model.fc = torch.nn.Identity()
    return model


def _from_transformers(library: Any, name: str) -> Any:
    library.logging.set_verbosity_error()  # It warns that ResNet's classifier goes unused.
    build = partial(library.AutoModel.from_pretrained, name, use_safetensors=True)
    try:  # Asking the hub for updates first can take a minute on a bad connection.
        # With peft installed it would still ask for an adapter. Older releases may refuse this.
        with suppress(TypeError):
            return build(local_files_only=True, adapter_kwargs={"local_files_only": True})
        return build(local_files_only=True)
    except OSError:
        if offline():
            raise
    return build()


def _device() -> str:
    wanted = os.environ.get("GDVM_DEVICE") or "auto"
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    return next((kind for kind in present if present[kind] and wanted in ("auto", kind)), "cpu")


def load(backbone: Backbone) -> Extractor:
    """Return the backbone's feature extractor, and download its weights first if needed."""
    try:
        library = import_module(backbone.library)
    except Exception as error:  # A torchvision made for another torch raises a RuntimeError.
        raise InputError(
            f"{backbone.title} needs {backbone.library}, which is missing or does not import "
            f"({_brief(error)}). {_FIXES[backbone.library]}"
        ) from None
    build = _from_torchvision if backbone.library == "torchvision" else _from_transformers
    try:
        with redirect_stdout(sys.stderr):  # torch.hub announces its downloads there.
            model = build(library, backbone.model)
    except Exception as error:
        raise InputError(
            f"Cannot load the weights of {backbone.title} ({_brief(error)}). "
            "They are downloaded on first use: check the connection, then try again."
        ) from None
    return _on_best_device(model.eval(), backbone.title)


def _extractor(model: torch.nn.Module, device: str) -> Extractor:
    mean, deviation = torch.tensor((_MEAN, _DEVIATION), device=device)

    @torch.inference_mode()
    def extract(pixels: Pixels) -> NDArray[np.float32]:
        x = (torch.tensor(pixels, device=device) / 255 - mean) / deviation
        batches = (
            x.permute(0, 3, 1, 2).contiguous().split(_CPU_BATCH if device == "cpu" else len(x))
        )
        outputs = map(model, batches)
        vectors = torch.cat([getattr(output, "pooler_output", output) for output in outputs])
        return vectors.flatten(1).float().cpu().numpy().copy()

    return extract


def _on_best_device(model: torch.nn.Module, title: str) -> Extractor:
    """Make an extractor on the GPU if that gives the CPU's vector for a trial image."""
    on_cpu = _extractor(model, "cpu")
    if (device := _device()) == "cpu":
        return on_cpu
    trial = np.random.default_rng(0).integers(256, size=(1, 112, 112, 3), dtype=np.uint8)
    expected, reason = on_cpu(trial), "its features differ from the CPU’s"
    try:
        on_gpu = _extractor(deepcopy(model).to(device), device)
        if np.linalg.norm(on_gpu(trial) - expected) <= _TOLERANCE * np.linalg.norm(expected):
            return on_gpu
    except RuntimeError as error:
        reason = _brief(error)
    logging.getLogger("gdvm").warning("%s runs on the CPU. The GPU failed: %s.", title, reason)
    return on_cpu
