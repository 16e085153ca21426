"""Which part of a batch is the network's input, and which part the labels."""

from collections.abc import Callable, Iterator, Mapping
from inspect import Parameter, signature
from typing import Any, NamedTuple

from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from gdvm.errors import InputError

Split = Callable[[Any], tuple[Any, Any]]
"""A function that turns a batch into (inputs, labels)."""

HINT = "Say how to read a batch, as in split=lambda batch: (batch[0], batch[-1])."
_LABELS = ("label", "labels", "y", "target", "targets")
_INPUTS = ("x", "input", "inputs", "image", "images", "img", "pixel_values", "features")


class Inputs(NamedTuple):
    """The arguments of one forward pass."""

    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    @classmethod
    def of(cls, inputs: Any) -> "Inputs":
        if isinstance(inputs, cls):
            return inputs
        if isinstance(inputs, Mapping):
            return cls((), dict(inputs))
        return cls(tuple(inputs) if type(inputs) in (tuple, list) else (inputs,), {})


def tensors(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, Mapping | tuple | list):
        for part in value.values() if isinstance(value, Mapping) else value:
            yield from tensors(part)


def converted(value: Any, convert: Callable[[Any], Any]) -> Any:
    """A copy of nested tuples, lists and dictionaries, with each tensor converted."""
    if isinstance(value, Tensor):
        return convert(value)
    if isinstance(value, PackedSequence):  # Its batch sizes stay on the CPU.
        data = convert(value.data)
        return value.to(data.device)._replace(data=data)
    if isinstance(value, Mapping):
        return {key: converted(part, convert) for key, part in value.items()}
    if type(value) in (tuple, list):
        return type(value)(converted(part, convert) for part in value)
    return value


def usual_split(model: nn.Module) -> Split:
    """Split batches of the form (inputs, labels, ...), and dictionaries with the usual keys."""
    parameters = signature(model.forward).parameters
    kinds = {parameter.kind for parameter in parameters.values()}
    positional = [p for p in parameters.values() if p.kind is p.POSITIONAL_OR_KEYWORD]
    required = [p.name for p in positional if p.default is p.empty]

    def inputs_among(entries: Mapping[str, Any]) -> Inputs:
        """Entries go to `forward` by name. One of the rest may be its first argument."""
        named = {key: value for key, value in entries.items() if key in parameters}
        rest = {key: value for key, value in entries.items() if key not in named}
        lacks_first = required[0] not in named if required else not named
        has_place = bool(positional) or Parameter.VAR_POSITIONAL in kinds
        usual = [key for key in rest if key in _INPUTS] or list(rest)
        args = (rest.pop(usual[0]),) if lacks_first and has_place and len(usual) == 1 else ()
        if Parameter.VAR_KEYWORD in kinds:  # Text, such as an id, is no input.
            named |= {key: value for key, value in rest.items() if list(tensors(value))}
        if lacks_first and not args and (required or not named):
            raise InputError(f"It is unclear which of {usual} is the network’s input. {HINT}")
        return Inputs(args, named)

    def split(batch: Any) -> tuple[Any, Any]:
        if isinstance(batch, Mapping):
            if len(keys := [key for key in batch if key in _LABELS]) != 1:
                raise InputError(f"It is unclear which of {list(batch)} holds the labels. {HINT}")
            return inputs_among({k: v for k, v in batch.items() if k not in keys}), batch[keys[0]]
        if not isinstance(batch, tuple | list) or len(batch) < 2:
            raise InputError(f"held_out must give inputs and labels, but gave one thing. {HINT}")
        if len(required) > 1 and len(batch) > 2:
            raise InputError(
                f"The network takes {len(required)} inputs, and it is unclear which of a batch’s "
                f"{len(batch)} items they are. Say so, as in split=lambda b: ((b[0], b[1]), b[2])."
            )
        return inputs_among(batch[0]) if isinstance(batch[0], Mapping) else batch[0], batch[1]

    return split
