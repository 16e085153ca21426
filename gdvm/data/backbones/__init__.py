"""Frozen pretrained networks that turn images into feature vectors. Only `networks` needs torch."""

from typing import Literal, NamedTuple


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
