"""Which layers of a classifier can give its outputs, judged without any data."""

from copy import deepcopy

import torch
from torch import fx, nn

CONVOLUTIONS = (nn.Conv1d, nn.Conv2d, nn.Conv3d)

_SHAPE_ONLY = ("size", "shape", "dim", "ndim", "device", "dtype")
_DEEPER = 2  # A head lies at most this many modules deeper than another.


def is_linear_map(module: nn.Module) -> bool:
    """Whether the module applies one weight matrix, as a linear layer or a cosine head does."""
    if isinstance(module, (nn.Linear, *CONVOLUTIONS)):
        return True
    matrices = sum(weight.ndim == 2 for weight in module.parameters(recurse=False))
    return matrices == 1 and not isinstance(module, nn.Embedding) and not any(module.children())


class _Tracer(fx.Tracer):
    def is_leaf_module(self, module: nn.Module, name: str) -> bool:
        return is_linear_map(module) or super().is_leaf_module(module, name)


def _reads_only_a_shape(node: fx.Node) -> bool:
    name = node.args[1] if node.target is getattr else node.target
    return node.op in ("call_method", "call_function") and name in _SHAPE_ONLY


def traced(model: nn.Module) -> list[str]:
    """The linear maps that reach an output without passing another. Empty if tracing fails."""
    try:
        # Tracing runs `forward`, so it gets a copy of the modules around the same weights.
        copy = deepcopy(model, {id(weight): weight for weight in model.parameters()}).eval()
        with torch.random.fork_rng(devices=[]):
            *_, output = _Tracer().trace(copy).nodes
    except Exception:  # Control flow that depends on the input fails in many ways.
        return []
    names, pending, seen = set(), [output], set()
    while pending:
        if (node := pending.pop()) in seen or _reads_only_a_shape(node):
            continue
        seen.add(node)
        if node.op == "call_module" and is_linear_map(copy.get_submodule(node.target)):
            names.add(node.target)
        else:
            pending += node.all_input_nodes
    return [name for name, _ in copy.named_modules() if name in names]


def by_width(linears: dict[str, nn.Linear]) -> list[str]:
    """The layer that is declared last, and those near it whose width no linear layer takes in."""
    *others, last = linears
    input_widths = {linear.in_features for linear in linears.values()}
    return [last] + [
        name
        for name in others
        if linears[name].out_features not in input_widths
        and name.count(".") <= last.count(".") + _DEEPER
    ]
