"""Check parsed JSON against a type annotation, and build the classes that the annotation names.

A library such as pydantic would do this, but training must run where only torch, NumPy and
scikit-learn are installed.
"""

import math
from functools import cache
from inspect import signature
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints, is_typeddict

_WORDS = {
    NoneType: "null",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    list: "a list",
    dict: "an object",
}


def convert(value: Any, shape: Any, where: str = "") -> Any:
    """`value` as an instance of `shape`. Raises a ValueError that names the entry at fault.

    A shape is Any, bool, int, float, str, `X | None`, `list[X]`, `dict[str, X]`, a tuple type,
    a NamedTuple, a dataclass or a TypedDict. Only a TypedDict may have entries that it does not
    declare. `where` is the path to `value` within its file, such as "trials[2].seed".
    """
    if shape is Any:
        return value
    if shape in _WORDS:
        return _expect(value, shape, where)
    origin, inner = get_origin(shape), get_args(shape)
    if origin in (UnionType, Union):
        return None if value is None else convert(value, inner[0], where)
    if origin is dict:
        entries = _expect(value, dict, where).items()
        return {key: convert(entry, inner[1], _within(where, key)) for key, entry in entries}
    if origin in (list, tuple):
        count = len(_expect(value, list, where))
        shapes = inner[:1] * count if origin is list or ... in inner else inner
        _expect_length(value, len(shapes), where)
        return origin(
            convert(value[at], item_shape, f"{where}[{at}]") for at, item_shape in enumerate(shapes)
        )
    return _instance(value, shape, where)


def _expect(value: Any, kind: type, where: str) -> Any:
    actual = type(value)
    if actual is float and not math.isfinite(value):
        raise ValueError(f"{where} is not finite")
    if actual is not kind and (actual, kind) != (int, float):
        raise ValueError(f"{where} is {_WORDS[actual]} in place of {_WORDS[kind]}")
    return value


def _expect_length(value: list[Any], length: int, where: str) -> None:
    if len(value) != length:
        raise ValueError(f"{where} has length {len(value)} in place of {length}")


def _within(where: str, key: str) -> str:
    return f"{where}.{key}" if where else key


@cache
def _fields(cls: Any) -> tuple[dict[str, Any], list[str]]:
    """The shape of each field, and the names of those that have no default."""
    shapes = get_type_hints(cls)
    if is_typeddict(cls):
        return shapes, [name for name in shapes if name in cls.__required_keys__]
    arguments = signature(cls).parameters.values()
    return shapes, [argument.name for argument in arguments if argument.default is argument.empty]


def _instance(value: Any, cls: Any, where: str) -> Any:
    shapes, required = _fields(cls)
    if isinstance(value, list) and issubclass(cls, tuple):  # JSON holds a NamedTuple as a list.
        _expect_length(value, len(shapes), where)
        value = dict(zip(shapes, value, strict=True))
    _expect(value, dict, where)
    for name in required:
        if name not in value:
            raise ValueError(f"{_within(where, name)} is missing")
    if not is_typeddict(cls) and (unknown := value.keys() - shapes.keys()):
        raise ValueError(f"{_within(where, min(unknown))} is unknown")
    return cls(**{k: convert(v, shapes.get(k, Any), _within(where, k)) for k, v in value.items()})
