"""Generative-discriminative variational models (Yeh, Tsai and Wang, 2017) in PyTorch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gdvm.errors import InputError, TrainingError
    from gdvm.estimators.classifier import GDVMClassifier
    from gdvm.export.figure_files import save_figure
    from gdvm.export.model import load_model
    from gdvm.homework.checks import check
    from gdvm.homework.hand_in import hand_in
    from gdvm.model.convert import kl_loss, with_gaussian_layer
    from gdvm.model.gaussian import GaussianLayer
    from gdvm.model.gdvm import GDVM, Method
    from gdvm.scorespace.estimators import ScoreSpace, ScoreSpaceClassifier
    from gdvm.training.own.loading import load_methods
    from gdvm.training.recipe import Recipe
    from gdvm.training.trainer import Trainer
    from gdvm.watching.watcher import watch

__version__ = "0.2.0"
__all__ = [
    "GDVM",
    "GDVMClassifier",
    "GaussianLayer",
    "InputError",
    "Method",
    "Recipe",
    "ScoreSpace",
    "ScoreSpaceClassifier",
    "Trainer",
    "TrainingError",
    "check",
    "hand_in",
    "kl_loss",
    "load_methods",
    "load_model",
    "save_figure",
    "watch",
    "with_gaussian_layer",
]

# Resolved on first use, so that the command and the web server start without torch.
_MODULES = {
    "GDVM": "model.gdvm",
    "GDVMClassifier": "estimators.classifier",
    "GaussianLayer": "model.gaussian",
    "InputError": "errors",
    "Method": "model.gdvm",
    "Recipe": "training.recipe",
    "ScoreSpace": "scorespace.estimators",
    "ScoreSpaceClassifier": "scorespace.estimators",
    "Trainer": "training.trainer",
    "TrainingError": "errors",
    "check": "homework.checks",
    "hand_in": "homework.hand_in",
    "kl_loss": "model.convert",
    "load_methods": "training.own.loading",
    "load_model": "export.model",
    "save_figure": "export.figure_files",
    "watch": "watching.watcher",
    "with_gaussian_layer": "model.convert",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'gdvm' has no attribute {name!r}")
    return getattr(import_module(f"gdvm.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
