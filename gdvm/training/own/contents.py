"""Everything of a user's own that a class uses: functions, classes, modules and values.

A hash of these contents identifies the method. It covers compiled code, which is what runs, so a
comment or a move to another cell changes nothing.
"""

import dis
import hashlib
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
import torch

from gdvm.paths import PACKAGE

_INSTALLED = {"site-packages", "dist-packages"}
_PICKLE_PROTOCOL = 4


def _is_users(module_name: str | None) -> bool:
    """Whether this is a script, a notebook or a module that is not installed."""
    module = sys.modules.get(module_name or "")
    if module_name == "__main__" or module is None:
        return True
    if not (file := getattr(module, "__file__", None)) or not file.endswith(".py"):
        return False
    path = Path(file).resolve()
    libraries = (PACKAGE.resolve(), Path(sysconfig.get_path("stdlib")).resolve())
    return _INSTALLED.isdisjoint(path.parts) and not any(map(path.is_relative_to, libraries))


def _nested(code: CodeType) -> Iterator[CodeType]:
    """The code, and that of the functions and comprehensions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


class Contents:
    """Walks from a class through all that it refers to. A library's parts count only by name."""

    def __init__(self, method: object) -> None:
        self.code: list[CodeType] = []
        self.modules: set[str] = set()
        """The names of the user's modules that the class draws on."""
        self._visited: list[object] = []
        self.digest = hashlib.sha256(repr(self._describe(method)).encode()).hexdigest()[:12]

    def _describe(self, value: Any) -> object:
        """A structure of plain values, which is equal in any process for equal code and values."""
        if value is None or isinstance(value, bool | int | float | complex | str | bytes):
            return value
        if type(value) in (list, tuple):
            return type(value).__name__, [self._describe(item) for item in value]
        if isinstance(value, set | frozenset):
            return "set", [self._describe(item) for item in sorted(value, key=repr)]
        if type(value) is dict:
            return "dict", [self._describe(pair) for pair in value.items()]
        if isinstance(value, torch.Tensor):
            return str(value.dtype), self._describe(value.detach().cpu().double().numpy())
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()
        if isinstance(value, CodeType):
            return value.co_code, value.co_varnames, value.co_names, self._describe(value.co_consts)
        for place, visited in enumerate(self._visited):
            if visited is value:
                return "visited", place
        self._visited.append(value)
        return self._describe(self._parts(value))

    def _parts(self, value: Any) -> object:
        if isinstance(value, FunctionType):
            return self._parts_of_function(value)
        if isinstance(value, type | ModuleType):
            return self._parts_of_namespace(value)
        if isinstance(value, staticmethod | classmethod):
            return type(value), value.__func__
        if isinstance(value, property):
            return value.fget, value.fset
        try:
            reduced = value.__reduce_ex__(_PICKLE_PROTOCOL)
        except TypeError:  # If cloudpickle cannot send it either, that is reported.
            return type(value)
        if isinstance(reduced, str):
            return reduced, getattr(value, "__wrapped__", None)
        return [list(part) if isinstance(part, Iterator) else part for part in reduced]

    def _parts_of_function(self, function: FunctionType) -> object:
        module = function.__globals__.get("__name__")
        if not _is_users(module):  # It may be a library's decorator around the user's function.
            return module, function.__qualname__, getattr(function, "__wrapped__", None)
        self.modules.add(str(module))
        self.code += (code := list(_nested(function.__code__)))
        instructions = (step for part in code for step in dis.get_instructions(part))
        names = sorted({step.argval for step in instructions if step.opname == "LOAD_GLOBAL"})
        used = {name: function.__globals__[name] for name in names if name in function.__globals__}
        enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
        return function.__code__, function.__defaults__, function.__kwdefaults__, used, enclosed

    def _parts_of_namespace(self, owner: type | ModuleType) -> object:
        module = owner.__module__ if isinstance(owner, type) else owner.__name__
        if not _is_users(module):
            return module, owner.__name__
        self.modules.add(module)
        members = {
            name: member
            for name, member in sorted(vars(owner).items())
            if not name.startswith("__") or isinstance(member, FunctionType)
        }
        return owner.__name__, getattr(owner, "__bases__", ()), members
