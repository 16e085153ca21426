"""Frozen pretrained networks that turn images into feature vectors. Only `networks` needs torch."""

import re
from typing import Literal, NamedTuple

from gdvm.errors import InputError

HUB_NAME = r"\w[\w.-]*/\w[\w.-]*"
"""The pattern of a model's name on the Hugging Face hub, OWNER/MODEL."""


class Backbone(NamedTuple):
    title: str
    library: Literal["torchvision", "transformers"]
    model: str


BACKBONES = {
    "alexnet": Backbone("AlexNet", "torchvision", "alexnet"),
    "googlenet": Backbone("GoogLeNet", "torchvision", "googlenet"),
    "dinov2-small": Backbone("DINOv2-small", "transformers", "facebook/dinov2-small"),
    "resnet-50": Backbone("ResNet-50", "transformers", "microsoft/resnet-50"),
}


def named(name: str) -> Backbone:
    """One of `BACKBONES`, or the hub's model of this name."""
    if name in BACKBONES:
        return BACKBONES[name]
    if re.fullmatch(HUB_NAME, name):
        return Backbone(name, "transformers", name)
    raise InputError(
        f"There is no backbone {name!r}. Choose one of {', '.join(BACKBONES)}, "
        "or name a model on the Hugging Face hub as OWNER/MODEL."
    )
