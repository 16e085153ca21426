"""Load and run a pretrained backbone. The torchvision and Apple branches have not been run."""

import logging
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from copy import deepcopy
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from gdvm.data.backbones import BACKBONES, Backbone, hub
from gdvm.data.download import find_certificates, offline
from gdvm.data.photos import Pixels
from gdvm.errors import InputError

Extractor = Callable[[Pixels], NDArray[np.float32]]
Statistics = tuple[Sequence[float], Sequence[float]]
"""The mean and the standard deviation of each colour, on a scale from 0 to 1."""

# ImageNet's pixel statistics, with which all of `BACKBONES` were trained.
_IMAGENET: Statistics = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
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
        model.fc = nn.Identity()
    return model


class _HubEncoder(nn.Module):
    """An image model of the hub, which is given images of the size that it was trained on."""

    def __init__(self, network: Any, side: int | None, *, has_pooler: bool) -> None:
        super().__init__()
        self.network, self.side, self.has_pooler = network, side, has_pooler

    def forward(self, x: Tensor) -> Tensor:
        if self.side and x.shape[-1] != self.side:
            x = nn.functional.interpolate(x, (self.side, self.side), mode="bicubic")
        output = self.network(pixel_values=x)
        pooled: Tensor | None = getattr(output, "pooler_output", None)
        if pooled is not None and self.has_pooler:
            return pooled
        hidden: Tensor = output.last_hidden_state
        if hidden.ndim == 4:
            return hidden.mean(dim=(2, 3))
        # A classifier with no pooler, such as ViT's, was trained on the class token.
        return hidden.mean(dim=1) if self.has_pooler else hidden[:, 0]


def _input_format(model: str) -> tuple[int | None, Statistics]:
    """The side and the pixel statistics of a hub model's inputs, from timm's or its own file."""
    if timm := hub.settings(model, "config.json").get("pretrained_cfg"):
        return timm["input_size"][-1], (timm["mean"], timm["std"])
    settings = hub.settings(model, "preprocessor_config.json")
    if not settings.keys() & {"size", "image_mean"}:
        raise InputError(f"{model} does not say how to prepare an image. Choose an image model.")
    size = settings.get("size")
    if settings.get("do_center_crop"):
        size = settings.get("crop_size", size)
    side = min(filter(None, size.values())) if isinstance(size, dict) else size
    if not settings.get("do_normalize", True):
        return side, ((0, 0, 0), (1, 1, 1))
    return side, (settings["image_mean"], settings["image_std"])


def _from_hub(transformers: Any, backbone: Backbone) -> tuple[nn.Module, Statistics]:
    is_listed = backbone in BACKBONES.values()
    side, statistics = (None, _IMAGENET) if is_listed else _input_format(backbone.model)
    network, missing = hub.load(transformers, backbone.model)
    if untrained := sorted(name for name in missing if not name.startswith("pooler.")):
        raise InputError(f"{backbone.title} has no weights for {untrained[0]}. Choose another.")
    network = getattr(network, "vision_model", network)  # CLIP and its like also encode text.
    network.config.mask_ratio = 0  # A masked autoencoder would hide random patches.
    encoder = _HubEncoder(network, side, has_pooler=not missing)
    try:
        _extractor(encoder, "cpu", statistics)(np.zeros((1, 112, 112, 3), np.uint8))
    except (AttributeError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(
            f"{backbone.title} does not turn an image alone into a vector ({_brief(error)}). "
            "Choose an image encoder or classifier."
        ) from None
    return encoder, statistics


def _device() -> str:
    wanted = os.environ.get("GDVM_DEVICE") or "auto"
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    return next((kind for kind in present if present[kind] and wanted in ("auto", kind)), "cpu")


@contextmanager
def _loading(backbone: Backbone) -> Iterator[Any]:
    """Yield the backbone's library, and explain a failure to import it or to load the weights."""
    try:
        library = import_module(backbone.library)
    except Exception as error:  # A torchvision made for another torch raises a RuntimeError.
        raise InputError(
            f"{backbone.title} needs {backbone.library}, which is missing or does not import "
            f"({_brief(error)}). {_FIXES[backbone.library]}"
        ) from None
    try:
        with redirect_stdout(sys.stderr):  # torch.hub announces its downloads there.
            yield library
    except InputError:
        raise
    except ImportError as error:  # A model from timm needs that package too.
        raise InputError(
            f"{backbone.title} needs another package ({_brief(error)}). Install it with pip."
        ) from None
    except Exception as error:
        raise InputError(
            f"Cannot load the weights of {backbone.title} ({_brief(error)}). "
            "They are downloaded on first use: check the name and the connection, then try again."
        ) from None


def load(backbone: Backbone) -> Extractor:
    """Return the backbone's feature extractor, and download its weights first if needed."""
    with _loading(backbone) as library:
        if backbone.library == "torchvision":
            model, statistics = _from_torchvision(library, backbone.model), _IMAGENET
        else:
            model, statistics = _from_hub(library, backbone)
    return _on_best_device(model.eval(), backbone.title, statistics)


@torch.inference_mode()
def encode_texts(encoder: Backbone, texts: Sequence[str]) -> NDArray[np.float32]:
    """A sentence encoder's vector of each text: the mean over its tokens, at unit length."""
    with _loading(encoder) as transformers:
        network, _ = hub.load(transformers, encoder.model)
        path = str(hub.file(encoder.model, "tokenizer.json"))
        tokenizer = import_module("tokenizers").Tokenizer.from_file(path)
    tokenizer.no_padding()
    token_ids = (torch.tensor([tokenizer.encode(text).ids]) for text in texts)
    means = torch.cat([network(ids).last_hidden_state.mean(dim=1) for ids in token_ids])
    return nn.functional.normalize(means).numpy().copy()


def _extractor(model: nn.Module, device: str, statistics: Statistics) -> Extractor:
    mean, deviation = torch.tensor(statistics, device=device)

    @torch.inference_mode()
    def extract(pixels: Pixels) -> NDArray[np.float32]:
        x = (torch.tensor(pixels, device=device) / 255 - mean) / deviation
        batches = (
            x.permute(0, 3, 1, 2).contiguous().split(_CPU_BATCH if device == "cpu" else len(x))
        )
        vectors = torch.cat(list(map(model, batches)))
        return vectors.flatten(1).float().cpu().numpy().copy()

    return extract


def _on_best_device(model: nn.Module, title: str, statistics: Statistics) -> Extractor:
    """Make an extractor on the GPU if that gives the CPU's vector for a trial image."""
    on_cpu = _extractor(model, "cpu", statistics)
    if (device := _device()) == "cpu":
        return on_cpu
    trial = np.random.default_rng(0).integers(256, size=(1, 112, 112, 3), dtype=np.uint8)
    expected, reason = on_cpu(trial), "its features differ from the CPU’s"
    try:
        on_gpu = _extractor(deepcopy(model).to(device), device, statistics)
        if np.linalg.norm(on_gpu(trial) - expected) <= _TOLERANCE * np.linalg.norm(expected):
            return on_gpu
    except RuntimeError as error:
        reason = _brief(error)
    logging.getLogger("gdvm").warning("%s runs on the CPU. The GPU failed: %s.", title, reason)
    return on_cpu
