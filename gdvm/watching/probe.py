"""Reading one layer of someone's network, and its outputs, with hooks that last for one pass."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.jit import ScriptModule
from torch.nn.parallel import DataParallel, DistributedDataParallel

from gdvm.errors import InputError, TrainingError
from gdvm.model.gaussian import GaussianLayer
from gdvm.training.frames import Array
from gdvm.watching.batches import HINT, Inputs, converted, tensors
from gdvm.watching.sample import Sample
from gdvm.watching.undisturbed import evaluating

_LARGEST_NORM = 1e12  # Beyond this, squared distances overflow.
_WIDEST = 8192
_MOST_REGIONS = 100  # A head of more classes is not stored: its margins would take gigabytes.

Calls = dict[nn.Module, tuple[Any, Any]]
"""The first input and the output of each module's last call, in the order of those calls."""


class Reading(NamedTuple):
    """What one pass over the held-out points gives. `Frame` describes the fields."""

    mu: Array
    sigma: Array | None
    weight: Array
    bias: Array
    outputs: Array


def unwrapped(model: Any) -> nn.Module:
    """The network itself. Hooks would recompile a compiled one, and a parallel one would wait."""
    if not isinstance(model, nn.Module):
        raise InputError(f"model must be a torch.nn.Module; got a {type(model).__name__}.")
    if isinstance(model, ScriptModule):
        raise InputError("TorchScript hides a network’s layers. Watch it before you script it.")
    if isinstance(model, DataParallel | DistributedDataParallel):
        return unwrapped(model.module)
    inner = dict(model.named_children()).get("_orig_mod")
    return model if inner is None else unwrapped(inner)


def _flat(value: Any) -> Any:
    """(batch, features, 1, 1), as a pooling layer gives it, becomes (batch, features)."""
    if isinstance(value, Tensor) and value.ndim > 2 and value.shape[2:].numel() == 1:
        return value.flatten(1)
    return value


def _without_bulk(value: Tensor) -> Tensor:
    """Keep only the shape of a sequence or an image, which an error message may need."""
    if value.is_nested:  # As within a transformer that is given a padding mask.
        value = torch.nested.to_padded_tensor(value, 0)
    flat: Tensor = _flat(value)
    return flat.to("meta") if flat.ndim > 2 else flat


def _has_row_per_input(value: Any, count: int) -> bool:
    return isinstance(value, Tensor) and value.ndim == 2 and len(value) == count


def _can_be_watched(value: Any, count: int) -> bool:
    return _has_row_per_input(value, count) and value.shape[1] <= _WIDEST


def _parts(module: nn.Module, value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(module, GaussianLayer) else (value,)


def _described(value: Any) -> str:
    return (
        f"shape {tuple(value.shape)}" if isinstance(value, Tensor) else f"a {type(value).__name__}"
    )


def _scores(returned: Any, count: int, classes: int) -> Tensor:
    """The narrowest of the network's outputs that has a column for each class."""
    parts = getattr(returned, "logits", returned)
    if isinstance(parts, Mapping):
        parts = parts["logits"] if "logits" in parts else list(parts.values())
    candidates = [
        part[:, None] if part.ndim == 1 else part
        for part in map(_flat, parts if isinstance(parts, tuple | list) else [parts])
        if isinstance(part, Tensor) and part.is_floating_point() and part.shape[:1] == (count,)
    ]
    if not (rows := [part for part in candidates if part.ndim == 2]):
        raise InputError(
            f"The network gave {_described(parts)} for {count} inputs, not (batch, classes). "
            "Watch a classifier that gives one row of scores for each input."
        )
    best: Tensor = min(rows, key=lambda part: (max(part.shape[1], 2) < classes, part.shape[1]))
    return best


def _nearly_equal(first: Tensor, second: Any) -> bool:
    """Whether the tensors are equal up to the rounding of the less precise one."""
    if not isinstance(second, Tensor) or first.shape != second.shape:
        return False
    error = 4 * max(torch.finfo(tensor.dtype).eps for tensor in (first, second))
    return torch.allclose(first.cpu().double(), second.cpu().double(), rtol=error, atol=error / 100)


def _follows_from(scores: Tensor, logits: Any) -> bool:
    if not isinstance(logits, Tensor) or logits.shape != scores.shape:
        return False
    links = (logits, logits.softmax(1), logits.log_softmax(1), logits.sigmoid())
    return any(_nearly_equal(scores, linked) for linked in links)


def _array(parts: list[Tensor]) -> Array:
    return (parts[0] if len(parts) == 1 else torch.cat(parts)).float().cpu().numpy()


class Probe:
    """Finds the layer in one pass over the first batch. `classes` is the number of classes."""

    def __init__(
        self, model: nn.Module, layer: str | nn.Module | None, sample: Sample, classes: int
    ) -> None:
        self._model, self._sample, self._classes = model, sample, classes
        names: dict[nn.Module, str] = {module: name for name, module in model.named_modules()}
        if any(map(nn.parameter.is_lazy, model.parameters())):
            raise InputError("The network has lazy layers. Run one batch through it first.")
        count = sample.sizes[0]
        try:
            with self._hooked(m for m in names if not isinstance(m, ScriptModule)) as calls:
                first = self._placed(sample.batches[0], copy=True)
                returned = model(*first.args, **first.kwargs)
        except Exception as error:
            raise InputError(
                f"The network failed on a batch of held_out: {str(error).rstrip('.')}. Give "
                f"held_out in the form that your loop gives the network. {HINT}"
            ) from error
        unused = self._placed(sample.batches[0], copy=False)
        self._alters_input = not all(map(torch.equal, tensors(first), tensors(unused)))
        scores = _scores(returned, count, classes)
        self._watchable_names = [
            name
            for module, name in names.items()
            if name
            and module in calls
            and _can_be_watched(_parts(module, calls[module][1])[0], count)
        ]
        asked = None if layer is None else self._find(layer)
        linears = [module for module in reversed(calls) if isinstance(module, nn.Linear)]
        gaussians = [module for module in reversed(calls) if isinstance(module, GaussianLayer)]
        self._logit_layer = next((m for m in linears if _follows_from(scores, calls[m][1])), None)
        """The linear layer that gives the logits, if one does."""
        choices = (m for m in (asked, *gaussians, self._logit_layer, *linears) if m is not None)
        if (tapped := next(choices, None)) is None:
            raise InputError(f"The network ran no nn.Linear. {self._layer_hint()}")
        self._tapped = tapped
        self._reads_input = asked is None and not gaussians
        name = names[tapped]
        self.layer = f"{'input' if self._reads_input else 'output'} of " + (
            f"layer {name}" if name.isdecimal() else name or "the network"
        )
        self._owner = model.get_submodule(name.rpartition(".")[0])
        self.noise = isinstance(tapped, GaussianLayer) and getattr(self._owner, "stochastic", True)
        mu = self._latent(calls, count)[0]
        if isinstance(tapped, GaussianLayer):
            self.layer = "Gaussian layer"
        self._has_head = (
            self._logit_layer is not None
            and self._logit_layer.out_features <= _MOST_REGIONS
            and _nearly_equal(mu, calls[self._logit_layer][0])
        )
        self._gives_probabilities = self._logit_layer is None and bool(
            scores.min() >= 0 and (scores.float().sum(1) - 1).abs().max() < 0.01
        )

    @property
    def kl_weight(self) -> float | None:
        """The weight of the summed KL in the loss, if the Gaussian layer's parent has a β."""
        owner, layer = self._owner, self._tapped
        if not (self.noise and isinstance(layer, GaussianLayer) and hasattr(owner, "beta")):
            return None
        is_summed = getattr(owner, "kl_reduction", "mean") == "sum"
        return torch.as_tensor(owner.beta).item() / (1 if is_summed else layer.mu.out_features)

    def read(self) -> Reading:
        latents, outputs = [], []
        with self._hooked({self._tapped, self._logit_layer or self._tapped}) as calls:
            for batch, count in zip(self._sample.batches, self._sample.sizes, strict=True):
                calls.clear()
                args, kwargs = self._placed(batch, copy=self._alters_input)
                returned = self._model(*args, **kwargs)
                latents.append(self._latent(calls, count))
                outputs.append(self._logits(calls, returned, count))
            mu, logits = _array([latent[0] for latent in latents]), _array(outputs)
            sigma = (
                _array([(latent[1].float() / 2).exp() for latent in latents])
                if self.noise
                else None
            )
            weight, bias = self._head(logits.shape[1], mu.shape[1])
        for what, values in ((self.layer, mu), ("σ", sigma), ("network’s output", logits)):
            if values is not None and not torch.from_numpy(values).norm().item() < _LARGEST_NORM:
                raise TrainingError(
                    f"The {what} has NaN or enormous values on the held-out points. Check the "
                    "inputs for NaN, and lower the learning rate if training has diverged."
                )
        return Reading(mu, sigma, weight, bias, logits)

    def _find(self, layer: str | nn.Module) -> nn.Module:
        modules: dict[str, nn.Module] = dict(self._model.named_modules(remove_duplicate=False))
        for name, module in modules.items():
            if layer in (name, module):
                return module
        raise InputError(f"The network has no layer {layer!r}. {self._layer_hint()}")

    def _layer_hint(self) -> str:
        names = ", ".join(map(repr, self._watchable_names))
        hint = f"With layer=, name one that gives (batch, features): {names}. " if names else ""
        return f"{hint}To watch other features, pass them through an nn.Identity and name that."

    @contextmanager
    def _hooked(self, modules: Iterable[nn.Module]) -> Iterator[Calls]:
        calls: Calls = {}

        def record_call(module: nn.Module, args: tuple[Any, ...], output: Any) -> None:
            calls.pop(module, None)
            # A later layer may change the output in place. Backpropagation protects the input.
            first = converted(args[0], _without_bulk) if args else None
            calls[module] = first, converted(output, lambda tensor: _without_bulk(tensor).clone())

        # The user may have moved the network since the last frame.
        weights = (weight for weight in self._model.parameters() if weight.is_floating_point())
        self._first_weight = next(weights, torch.zeros(0))
        with evaluating(list(self._model.modules()), self._first_weight.device):
            hooks = [module.register_forward_hook(record_call) for module in modules]
            try:
                yield calls
            finally:
                for hook in hooks:
                    hook.remove()

    def _placed(self, batch: Inputs, *, copy: bool) -> Inputs:
        """The batch on the network's device, and in its precision."""

        def placed(x: Tensor) -> Tensor:
            dtype = self._first_weight.dtype if x.is_floating_point() else x.dtype
            return x.to(self._first_weight.device, dtype, copy=copy)

        return Inputs(converted(batch.args, placed), converted(batch.kwargs, placed))

    def _latent(self, calls: Calls, count: int) -> tuple[Tensor, ...]:
        """The watched layer's μ, and for a Gaussian layer also log σ²."""
        if self._tapped not in calls:
            raise InputError(
                f"The {self.layer} is not computed in evaluation. {self._layer_hint()}"
            )
        value = calls[self._tapped][0 if self._reads_input else 1]
        parts = _parts(self._tapped, value)
        if not _has_row_per_input(parts[0], count):
            form = _described(parts[0]).replace("shape", "of shape")
            raise InputError(
                f"The {self.layer} is {form} for {count} inputs, "
                f"not (batch, features). {self._layer_hint()}"
            )
        if parts[0].shape[1] > _WIDEST:
            raise InputError(
                f"The {self.layer} has {parts[0].shape[1]:,} features, and up to {_WIDEST:,} can "
                f"be watched. {self._layer_hint()}"
            )
        return parts

    def _logits(self, calls: Calls, returned: Any, count: int) -> Tensor:
        if self._logit_layer in calls:
            logits: Tensor = calls[self._logit_layer][1]
            return logits
        scores = _scores(returned, count, self._classes).float()
        return scores.clamp(min=1e-30).log() if self._gives_probabilities else scores.clone()

    def _head(self, outputs: int, features: int) -> tuple[Array, Array]:
        if self._logit_layer is None or not self._has_head:
            return torch.zeros(0, features).numpy(), torch.zeros(0).numpy()
        weight, bias = self._logit_layer.weight, self._logit_layer.bias
        bias = torch.zeros(outputs) if bias is None else bias
        return _array([weight.clone()]), _array([bias.clone()])
