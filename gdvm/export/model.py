"""A trained model, ready for new inputs."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load
from torch import Tensor, nn
from torch.nn.functional import normalize

from gdvm.data import inputs, own
from gdvm.data.own.limits import Limits
from gdvm.errors import InputError
from gdvm.export import digits, new_classes, saved
from gdvm.export.answers import Answers
from gdvm.model.gdvm import GDVM, Method
from gdvm.runs.store import Store
from gdvm.training import build
from gdvm.training.devices import Device
from gdvm.training.recipe import Recipe

_CHUNK = 250
_NOTED = 20  # Skipped inputs beyond these are only counted.


class Scorer(nn.Module):
    """x → (scores, μ, σ), with the head at μ: the whole of a prediction, as ONNX needs it."""

    def __init__(self, module: GDVM, task: str, vectors: Tensor | None) -> None:
        super().__init__()
        self.module, self.task, self.vectors = module, task, vectors

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        mu, log_var = self.module.encode(x)
        outputs = self.module.head(mu)
        if self.vectors is not None:
            scores = normalize(outputs, dim=1) @ self.vectors.T
        else:
            scores = outputs.sigmoid() if self.task == "multilabel" else outputs.softmax(dim=1)
        return scores, mu, torch.exp(0.5 * log_var)


def _module(source: saved.Saved, input_shape: tuple[int, ...], outputs: int) -> GDVM:
    """The trained network. A user's own method is left out, since only training needs its code."""
    recipe, weights, method = Recipe.from_dict(source.card["recipe"]), load(source.weights), None
    if recipe.variant not in build.METHODS:
        method = Method()
        method.stochastic = recipe.kind.noise
        weights = {name: value for name, value in weights.items() if not name.startswith("method.")}
    with torch.device("meta"):  # A wrong shape must fail before anything is allocated.
        module = build.network(recipe, input_shape, outputs, method=method)
    module.load_state_dict(weights, assign=True)
    return module


class Model:
    """A model for predictions. `module` is its `GDVM`, on the CPU; `card` is its model.json."""

    def __init__(self, source: saved.Saved) -> None:
        self.card = card = source.card
        self._weights = source.weights
        self.classes: list[str] = card["classes"]
        self.input_shape: tuple[int, ...] = tuple(card["input_shape"])
        try:
            vectors, outputs = None, len(self.classes)
            if card["task"] == "zeroshot":
                vectors = torch.tensor(card["class_vectors"], dtype=torch.float32)
                (count, outputs), seen = vectors.shape, card["seen"]
                if not count == len(seen) == len(self.classes):
                    raise ValueError
            module = _module(source, self.input_shape, outputs)
        except (KeyError, TypeError, ValueError, RuntimeError, SafetensorError):
            raise InputError(
                f"The model’s weights do not fit its {saved.CARD}. Export the model again."
            ) from None
        self.module = module
        self.scorer = Scorer(module, card["task"], vectors).eval()

    def with_classes(self, attributes: own.Source, limits: Limits = own.LIMITS) -> "Model":
        """A zero-shot model that chooses among the new classes in this table of attributes."""
        card = new_classes.added_to(self.card, attributes, limits)
        return Model(saved.Saved(card, self._weights))

    def read(
        self, source: own.Source, limits: Limits = own.LIMITS, **choices: Any
    ) -> inputs.Inputs:
        """Read an image, a folder, a ZIP or a table, and prepare it as the training data was."""
        chosen = own.Choices(**choices)
        try:
            prepared = inputs.read(self.card["preprocessing"], source, chosen, limits)
        except KeyError as error:
            raise InputError(
                f"The preprocessing in {saved.CARD} lacks {error}. Export the model again."
            ) from None
        if not self.card.get("centred_digits"):
            return prepared
        x = np.array([[digits.reframed(image[0])] for image in prepared.x], np.uint8)
        if moved := int((x != prepared.x).any(axis=(1, 2, 3)).sum()):
            note = f"Centred and scaled as MNIST’s digits are: {moved} of {len(x)}."
            return prepared._replace(x=x, notes=(*prepared.notes, note))
        return prepared

    def predict(self, source: own.Source | NDArray[Any], **choices: Any) -> Answers:
        """Predict for a path, several paths, {file name: bytes}, or an array of prepared inputs.

        `choices` settle how a table is read: `decimal`, `encoding`, `header` or `sheet`.
        """
        if isinstance(source, np.ndarray):
            return self.answer(inputs.Inputs(tuple(map(str, range(len(source)))), source, (), ()))
        return self.answer(self.read(source, **choices))

    @torch.no_grad()
    def answer(self, prepared: inputs.Inputs) -> Answers:
        x, cpu = self._checked(prepared.x), Device("cpu", "float32")
        chunks = (build.inputs(x[at : at + _CHUNK], cpu) for at in range(0, len(x), _CHUNK))
        parts = zip(*map(self.scorer, chunks), strict=True)
        scores, mu, sigma = (torch.cat(part).numpy() for part in parts)
        if not (finite := np.isfinite(scores).all(axis=1)).all():
            raise InputError(
                f"Input {prepared.names[finite.argmin()]} has missing or enormous values, for "
                "which the model gives no answer. Correct it or leave it out."
            )
        notes = [
            *prepared.notes,
            *(f"Skipped {name}: {why}" for name, why in prepared.skipped[:_NOTED]),
        ]
        if len(prepared.skipped) > _NOTED:
            notes.append(f"Skipped {len(prepared.skipped) - _NOTED} more.")
        sigma_or_none = sigma if self.module.stochastic else None
        task, seen = self.card["task"], self.card.get("seen", ())
        answers = Answers(
            task, self.classes, prepared.names, scores, mu, sigma_or_none, seen, notes
        )
        return replace(
            answers,
            warnings=prepared.warnings,
            lineup=prepared.lineup,
            sheets=prepared.sheets,
            always_labelled=bool(self.card.get("always_labelled")),
        )

    def _checked(self, x: NDArray[Any]) -> NDArray[Any]:
        if x.shape[1:] != self.input_shape or not len(x):
            expected = ", ".join(map(str, self.input_shape))
            raise InputError(f"The model takes an array of shape (n, {expected}); got {x.shape}.")
        if x.ndim == 4 and x.dtype != np.uint8:
            raise InputError(f"Pixels must be uint8, from 0 to 255; got {x.dtype}.")
        return x if x.ndim == 4 else x.astype(np.float32, copy=False)


def load_model(source: str | os.PathLike[str], variant: str | None = None) -> Model:
    """Load an exported folder or ZIP, or a run by its id or name: its GDVM, or its `variant`."""
    store = Store()
    located = saved.locate(store, source, variant)
    return Model(saved.read(located) if isinstance(located, Path) else saved.of(store, located[1]))
