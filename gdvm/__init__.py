"""Generative-discriminative variational models (Yeh, Tsai and Wang, 2017) in PyTorch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gdvm.errors import InputError, TrainingError
    from gdvm.model.gaussian import GaussianLayer
    from gdvm.model.gdvm import GDVM
    from gdvm.training.recipe import Recipe
    from gdvm.training.trainer import Trainer

__version__ = "0.1.0"
__all__ = ["GDVM", "GaussianLayer", "InputError", "Recipe", "Trainer", "TrainingError"]

# Resolved on first use, so that the command and the web server start without torch.
_MODULES = {
    "GDVM": "model.gdvm",
    "GaussianLayer": "model.gaussian",
    "InputError": "errors",
    "Recipe": "training.recipe",
    "Trainer": "training.trainer",
    "TrainingError": "errors",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'gdvm' has no attribute {name!r}")
    return getattr(import_module(f"gdvm.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
