"""Running a network or reading its data, and leaving everything as it was found."""

import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn

_CPU = torch.device("cpu")


@contextmanager
def same_random_streams(
    owners: Iterable[object] = (), device: torch.device = _CPU
) -> Iterator[None]:
    """Rewind the global streams afterwards, and any generator that one of `owners` holds."""
    attributes = (value for owner in owners for value in getattr(owner, "__dict__", {}).values())
    generators = [torch.default_generator, *(g for g in attributes if type(g) is torch.Generator)]
    states = [generator.get_state() for generator in generators]
    python, numpy = random.getstate(), np.random.get_state()
    # Code that names no device samples from the default device's stream.
    on_accelerators = {
        used: torch.get_device_module(used).get_rng_state(used)
        for used in {device, torch.get_default_device()}
        if used.type not in ("cpu", "meta")
    }
    try:
        yield
    finally:
        for generator, state in zip(generators, states, strict=True):
            generator.set_state(state)
        random.setstate(python)
        np.random.set_state(numpy)
        for used, state in on_accelerators.items():
            torch.get_device_module(used).set_rng_state(state, used)


def _writable(module: nn.Module) -> Iterator[tuple[str, Tensor]]:
    """The tensors that a forward pass may overwrite even in evaluation mode."""
    yield from module.named_buffers(recurse=False)
    if isinstance(module, nn.Embedding | nn.EmbeddingBag) and module.max_norm is not None:
        yield "weight", module.weight


@contextmanager
def evaluating(modules: Sequence[nn.Module], device: torch.device) -> Iterator[None]:
    """Evaluation mode without gradients. Afterwards, every module is as it was before."""
    attributes = [vars(module).copy() for module in modules]
    with torch.inference_mode(False):
        tensors = [(m, name, t, t.detach().clone()) for m in modules for name, t in _writable(m)]
    # Autocast would keep our casts of the weights, which have no gradient, for the user's step.
    cached = torch.is_autocast_cache_enabled()
    torch.set_autocast_cache_enabled(False)
    with torch.no_grad(), same_random_streams(modules, device):
        try:
            for module in modules:
                vars(module)["training"] = False  # An overridden `eval()` may merge weights.
            yield
        finally:
            torch.set_autocast_cache_enabled(cached)
            for module, before in zip(modules, attributes, strict=True):
                vars(module).update(before)
                for name in vars(module).keys() - before.keys():
                    del vars(module)[name]
            for module, name, tensor, values in tensors:
                if getattr(module, name) is not tensor:
                    setattr(module, name, tensor)
                # A needless write would spoil a backward pass that is still to come.
                if tensor.layout == torch.strided and not torch.equal(tensor, values):
                    tensor.data = values
