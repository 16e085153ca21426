"""Finding the latent space and the scores of someone's network, and reading them for a frame.

The scores are the output that fits the labels. The head is the last linear map that they depend on,
which shows when noise is added to that map's output. The latent space is what the head receives.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.jit import ScriptModule

from gdvm.errors import InputError, TrainingError
from gdvm.model.gaussian import GaussianLayer
from gdvm.model.output_layers import CONVOLUTIONS, is_linear_map
from gdvm.training.frames import Array
from gdvm.watching import outputs
from gdvm.watching.batches import HINT, tensors
from gdvm.watching.labels import Labels
from gdvm.watching.passes import Calls, Passes, shape_only
from gdvm.watching.pooling import Pooling, pooling_of
from gdvm.watching.sample import Sample

_LARGEST_NORM = 1e12  # Beyond this, squared distances overflow.
_WIDEST = 8192
_MOST_REGIONS = 100  # A head of more classes is not stored: its margins would take gigabytes.


class Reading(NamedTuple):
    """What one pass over the held-out points gives. `Frame` describes the fields."""

    mu: Array
    sigma: Array | None
    weight: Array
    bias: Array
    outputs: Array


def _parts(module: nn.Module, value: Any) -> list[Any]:
    """A layer's value, or a Gaussian layer's μ and log σ², without dimensions of one position."""
    parts = value if isinstance(module, GaussianLayer) else [value]
    return [outputs.without_unit_positions(p) if isinstance(p, Tensor) else p for p in parts]


def _has_row_per_input(value: Any, count: int) -> bool:
    return isinstance(value, Tensor) and value.ndim == 2 and len(value) == count


def _can_be_watched(value: Any, count: int) -> bool:
    return _has_row_per_input(value, count) and value.shape[1] <= _WIDEST


def _described(value: Any) -> str:
    if isinstance(value, Tensor):
        return f"of shape {tuple(value.shape)}"
    return f"a {type(value).__name__}"


def _array(parts: list[Tensor]) -> Array:
    return (parts[0] if len(parts) == 1 else torch.cat(parts)).float().cpu().numpy()


def _overflow(what: str) -> TrainingError:
    return TrainingError(
        f"The {what} has NaN or enormous values on the held-out points. Check the inputs for NaN, "
        "and lower the learning rate if training has diverged."
    )


class Probe:
    """Tries the network on the sample, once. The other arguments are those of `gdvm.watch`."""

    def __init__(
        self,
        model: nn.Module,
        sample: Sample,
        *,
        layer: str | nn.Module | None,
        output: int | str | None,
        classes: Sequence[Any] | None,
        data_set_classes: Sequence[Any] | None,
    ) -> None:
        if any(map(nn.parameter.is_lazy, model.parameters())):
            raise InputError("The network has lazy layers. Run one batch through it first.")
        self._model, self._sample, self._passes = model, sample, Passes(model)
        self._names: dict[nn.Module, str] = {module: name for name, module in model.named_modules()}
        try:
            self._shapes, returned = self._survey()
        except Exception as error:
            raise InputError(
                f"The network failed on a batch of held_out: {str(error).rstrip('.')}. Give "
                f"held_out in the form that your loop gives the network. {HINT}"
            ) from error
        asked = None if layer is None else self._find(layer)
        if asked is not None and not isinstance(asked, GaussianLayer):
            self.layer = self._title(asked, "output")
            self._checked(self._output_of(asked, self._shapes), sample.sizes[0])

        widths = {tensor.shape[1] for tensor in returned.values()}
        self.labels = Labels(sample.labels, classes, data_set_classes, widths)
        self._output, self.has_scores = outputs.choose(returned, self.labels, output)
        if returned[self._output].isnan().any():
            raise _overflow("network’s output")
        self._find_head()
        self._choose_layer(asked)
        self._gives_probabilities = outputs.are_probabilities(returned[self._output])

    def _survey(self) -> tuple[Calls, dict[str, Tensor]]:
        """The shapes in every module's call on the first batch, and all the points' outputs."""
        passes, batches = self._passes, self._sample.batches
        passes.check_whether_input_is_altered(batches[0])
        modules = (module for module in self._names if not isinstance(module, ScriptModule))
        with passes.hooked(modules, shape_only) as shapes:
            passes.run(batches[0])
        with passes.hooked(()):
            by_batch = [
                outputs.rows_by_name(passes.run(batch), count)
                for batch, count in zip(batches, self._sample.sizes, strict=True)
            ]
        # An output whose width changes with the batch is a sequence, such as attention weights.
        return shapes, {
            name: torch.cat([rows[name] for rows in by_batch])
            for name, first in by_batch[0].items()
            if all(name in rows and rows[name].shape[1] == first.shape[1] for rows in by_batch)
        }

    def _first_batch(self, shifting: nn.Module | None = None) -> tuple[Tensor, Calls]:
        """The first batch's scores, with noise added to the output of `shifting`.

        The calls are those of the head, once that is known, and of `shifting`.
        """
        recorded = {module for module in (shifting, self._head) if module is not None}
        with self._passes.hooked(recorded, shifting=shifting) as calls:
            scores = self._scores(self._passes.run(self._sample.batches[0]), self._sample.sizes[0])
        return scores, calls

    def _last_that_scores_depend_on(self, modules: Iterable[nn.Module]) -> nn.Module | None:
        def results(shifting: nn.Module | None) -> list[Tensor]:
            """The head's input counts too, since a head of zeros passes nothing on."""
            scores, calls = self._first_batch(shifting)
            return [scores, *(tensors(calls[self._head].input) if self._head in calls else ())]

        usual = results(None)
        for module in reversed(list(modules)):
            if not all(map(outputs.nearly_equal, usual, results(module))):
                return module
        return None

    def _find_head(self) -> None:
        self._head: nn.Module | None = None
        """The last linear map, if it has a column for each class."""
        self._head_gives_logits = False
        self._last_map = self._last_that_scores_depend_on(filter(is_linear_map, self._shapes))
        if self._last_map is None or not self.has_scores:
            return
        # With noise in them, logits cannot match the scores merely by being small.
        scores, calls = self._first_batch(self._last_map)
        logits = calls[self._last_map].output
        class_dim = 1 if isinstance(self._last_map, CONVOLUTIONS) else -1
        if isinstance(logits, Tensor) and logits.shape[class_dim] == scores.shape[1]:
            self._head = self._last_map
            pool = pooling_of(self._head, logits, scores)
            self._head_gives_logits = pool is not None and outputs.follows_from(
                scores, pool(logits)
            )

    def _choose_layer(self, asked: nn.Module | None) -> None:
        """Tap the layer that was asked for, else a Gaussian layer, else the last linear map."""
        gaussians = (module for module in self._shapes if isinstance(module, GaussianLayer))
        tapped = self._last_that_scores_depend_on(gaussians) if asked is None else asked
        self._tapped: nn.Module | None = self._last_map if tapped is None else tapped
        self._reads_input = tapped is None and self._head is not None
        self._owner = self._model
        if tapped is None and not self.has_scores:
            self._tapped, self.layer = None, "network’s output"
        elif self._tapped is None:
            raise InputError(f"The scores come from no nn.Linear. {self._layer_hint()}")
        elif isinstance(self._tapped, GaussianLayer):
            self._owner = self._model.get_submodule(self._names[self._tapped].rpartition(".")[0])
            self.layer = "Gaussian layer"
        else:
            self.layer = self._title(self._tapped, "input" if self._reads_input else "output")
        is_gaussian = isinstance(self._tapped, GaussianLayer)
        self.noise = is_gaussian and bool(getattr(self._owner, "stochastic", True))
        self._has_regions = self._head_gives_logits and self._is_linear_in_latent()

    def _is_linear_in_latent(self) -> bool:
        """Whether the head's weights alone take the latent space to the logits."""
        head, count = self._head, self._sample.sizes[0]
        if not isinstance(head, (nn.Linear, *CONVOLUTIONS)) or len(head.weight) > _MOST_REGIONS:
            return False
        with self._passes.hooked(self._hooked_modules()) as calls:
            scores = self._scores(self._passes.run(self._sample.batches[0]), count)
        pool = self._pooling(calls, scores)
        mu = self._latent(calls, scores, pool)[0]
        if pool is None or calls[head].input is None or head.weight[0].numel() != mu.shape[1]:
            return False
        return outputs.nearly_equal(mu, pool(calls[head].input))

    @property
    def kl_weight(self) -> float | None:
        """The weight of the summed KL in the loss, if the Gaussian layer's parent has a β."""
        beta, layer = getattr(self._owner, "beta", None), self._tapped
        if not (self.noise and isinstance(layer, GaussianLayer) and beta is not None):
            return None
        is_summed = getattr(self._owner, "kl_reduction", "mean") == "sum"
        mean_beta = torch.as_tensor(beta, dtype=torch.float64, device="cpu").mean().item()
        weight = mean_beta / (1 if is_summed else layer.mu.out_features)
        return weight if math.isfinite(weight) else None

    def read(self) -> Reading:
        """Pass all the points through the network. Raises TrainingError if it has overflowed."""
        latents, logits = [], []
        with self._passes.hooked(self._hooked_modules()) as calls:
            for batch, count in zip(self._sample.batches, self._sample.sizes, strict=True):
                calls.clear()
                scores = self._scores(self._passes.run(batch), count)
                pool = self._pooling(calls, scores)
                latents.append(self._latent(calls, scores, pool))
                logits.append(self._logits(calls, scores, pool))
            mu = self._labelled([latent[0] for latent in latents])
            sigmas = [(latent[1].float() / 2).exp() for latent in latents if self.noise]
            reading = Reading(
                mu,
                self._labelled(sigmas) if self.noise else None,
                *self._weight_and_bias(mu.shape[1]),
                self._labelled(logits),
            )
        checked = (self.layer, mu), ("σ", reading.sigma), ("network’s output", reading.outputs)
        for what, values in checked:
            if values is not None and not torch.from_numpy(values).norm().item() < _LARGEST_NORM:
                raise _overflow(what)
        return reading

    def _labelled(self, batches: list[Tensor]) -> Array:
        rows, is_labelled = _array(batches), self.labels.is_labelled
        return rows if is_labelled.all() else rows[is_labelled]

    def _hooked_modules(self) -> set[nn.Module]:
        return {module for module in (self._tapped, self._head) if module is not None}

    def _title(self, module: nn.Module, side: str) -> str:
        name = self._names[module]
        return (
            f"{side} of layer {name}" if name.isdecimal() else f"{side} of {name or 'the network'}"
        )

    def _find(self, layer: str | nn.Module) -> nn.Module:
        modules: dict[str, nn.Module] = dict(self._model.named_modules(remove_duplicate=False))
        for name, module in modules.items():
            if layer in (name, module):
                return module
        raise InputError(f"The network has no layer {layer!r}. {self._layer_hint()}")

    def _layer_hint(self) -> str:
        count = self._sample.sizes[0]
        names = ", ".join(
            repr(name)
            for module, name in self._names.items()
            if name
            and module in self._shapes
            and _can_be_watched(self._output_of(module, self._shapes)[0], count)
        )
        hint = f"With layer=, name one that gives (batch, features): {names}. " if names else ""
        return f"{hint}To watch other features, pass them through an nn.Identity and name that."

    def _scores(self, returned: Any, count: int) -> Tensor:
        """The chosen output, which is the embedding of a network that has no scores."""
        return outputs.rows_by_name(returned, count)[self._output].clone()

    def _pooling(self, calls: Calls, scores: Tensor) -> Pooling | None:
        if self._head is None or self._head not in calls:
            return None
        pool = pooling_of(self._head, calls[self._head].output, scores)
        if pool is None and not scores.isfinite().all():
            raise _overflow("network’s output")
        return pool

    def _output_of(self, module: nn.Module, calls: Calls) -> list[Any]:
        if module not in calls:
            raise InputError(
                f"The {self.layer} is not computed in evaluation. {self._layer_hint()}"
            )
        return _parts(module, calls[module].output)

    def _latent(self, calls: Calls, scores: Tensor, pool: Pooling | None) -> list[Tensor]:
        """The watched layer's μ, and for a Gaussian layer also log σ²."""
        if self._tapped is None:
            return self._checked([scores], len(scores))
        parts = self._output_of(self._tapped, calls)
        if self._reads_input:
            parts = [calls[self._tapped].input]
        # A head that scores every pixel or token receives a vector for each of them.
        feeds_head = self._reads_input or isinstance(self._tapped, GaussianLayer)
        if pool and feeds_head and isinstance(parts[0], Tensor) and parts[0].ndim > 2:
            parts = [pool(part) for part in parts]
        return self._checked(parts, len(scores))

    def _checked(self, parts: list[Any], count: int) -> list[Tensor]:
        if not _has_row_per_input(parts[0], count):
            raise InputError(
                f"The {self.layer} is {_described(parts[0])} for {count} inputs, "
                f"not (batch, features). {self._layer_hint()}"
            )
        if parts[0].shape[1] > _WIDEST:
            raise InputError(
                f"The {self.layer} has {parts[0].shape[1]:,} features, and up to {_WIDEST:,} can "
                f"be watched. {self._layer_hint()}"
            )
        return parts

    def _logits(self, calls: Calls, scores: Tensor, pool: Pooling | None) -> Tensor:
        if not self.has_scores:
            return scores[:, :0]
        if pool and self._head is not None and self._head_gives_logits:
            return pool(calls[self._head].output)
        return scores.float().clamp(min=1e-30).log() if self._gives_probabilities else scores

    def _weight_and_bias(self, features: int) -> tuple[Array, Array]:
        head = self._head
        if not (self._has_regions and isinstance(head, (nn.Linear, *CONVOLUTIONS))):
            return np.zeros((0, features), np.float32), np.zeros(0, np.float32)
        bias = head.weight.new_zeros(len(head.weight)) if head.bias is None else head.bias
        return _array([head.weight.flatten(1).clone()]), _array([bias.clone()])
