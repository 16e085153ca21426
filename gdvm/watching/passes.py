"""Passing held-out batches through someone's network, with hooks that last for one pass."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.jit import ScriptModule
from torch.nn.parallel import DataParallel, DistributedDataParallel

from gdvm.errors import InputError
from gdvm.watching.batches import Inputs, converted, tensors
from gdvm.watching.undisturbed import evaluating


class Call(NamedTuple):
    """A module's first input, and its output."""

    input: Any
    output: Any


Calls = dict[nn.Module, Call]
"""Each module's last call, in the order of those calls."""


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


def _padded(value: Tensor) -> Tensor:
    """A transformer that is given a padding mask passes nested tensors between its layers."""
    return torch.nested.to_padded_tensor(value, 0) if value.is_nested else value


def _copied(value: Tensor) -> Tensor:
    return _padded(value).clone()


def shape_only(value: Tensor) -> Tensor:
    return _padded(value).to("meta")


def _shifted(value: Tensor) -> Tensor:
    """The value plus noise that is larger than the value, and the same at every call."""
    if value.is_nested:
        return -value
    noise = torch.randn(value.shape, generator=torch.Generator().manual_seed(0), device="cpu")
    return value + (1 + value.abs().max()) * noise.to(value)


class Passes:
    """Runs a network in evaluation mode, and leaves it as it was."""

    def __init__(self, model: nn.Module) -> None:
        self._model = model
        self._alters_input = True

    def check_whether_input_is_altered(self, batch: Inputs) -> None:
        """Later passes copy their batches only if the network writes into them."""
        with self.hooked(()):
            given, untouched = self._placed(batch), self._placed(batch)
            self._model(*given.args, **given.kwargs)
        self._alters_input = not all(map(torch.equal, tensors(given), tensors(untouched)))

    @contextmanager
    def hooked(
        self,
        modules: Iterable[nn.Module],
        keep: Callable[[Tensor], Tensor] = _copied,
        shifting: nn.Module | None = None,
    ) -> Iterator[Calls]:
        """Within the block, `run` records the calls of `modules`.

        `keep` takes what is needed of an output before a later layer can change it in place.
        Noise is added to the output of `shifting`, to see what depends on it.
        """
        calls: Calls = {}
        keep_input = _padded if keep is _copied else keep  # Backpropagation protects an input.

        def record(module: nn.Module, args: tuple[Any, ...], output: Any) -> None:
            calls.pop(module, None)
            first = converted(args[0], keep_input) if args else None
            calls[module] = Call(first, converted(output, keep))

        def shift(_module: nn.Module, _args: tuple[Any, ...], output: Any) -> Any:
            return converted(output, _shifted)

        # The user may have moved the network since the last frame.
        weights = (weight for weight in self._model.parameters() if weight.is_floating_point())
        self._first_weight = next(weights, torch.zeros(0, device="cpu"))
        device = self._first_weight.device
        with evaluating(list(self._model.modules()), device), ExitStack() as hooks:
            if shifting is not None:
                hooks.enter_context(shifting.register_forward_hook(shift))
            for module in modules:
                hooks.enter_context(module.register_forward_hook(record))
            yield calls

    def run(self, batch: Inputs) -> Any:
        """What the network returns for a batch. Call it only within `hooked`."""
        args, kwargs = self._placed(batch)
        return self._model(*args, **kwargs)

    def _placed(self, batch: Inputs) -> Inputs:
        """The batch on the network's device, and in its precision."""

        def placed(x: Tensor) -> Tensor:
            dtype = self._first_weight.dtype if x.is_floating_point() else x.dtype
            return x.to(self._first_weight.device, dtype, copy=self._alters_input)

        return Inputs(converted(batch.args, placed), converted(batch.kwargs, placed))
