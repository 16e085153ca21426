"""Pickling a user's class with its code, for a worker that lacks the file or the notebook."""

import io
import marshal
import pickle
import sys
from contextlib import ExitStack
from importlib import import_module
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from gdvm.errors import InputError


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: object) -> Any:
        if isinstance(value, CodeType):  # cloudpickle drops the file's name, which errors need.
            return marshal.loads, (marshal.dumps(value),)
        # cloudpickle takes `shapes.classes` to mean torch.classes, and refuses such a module.
        if isinstance(value, ModuleType) and type(value) is not ModuleType:
            return import_module, (value.__name__,)
        reduced = super().reducer_override(value)
        if not isinstance(value, type) or reduced is NotImplemented or len(reduced) < 3:
            return reduced
        # With its tracking id, a class would overwrite its earlier version, which may be training.
        build, (*arguments, _tracking_id, extra), *rest = reduced
        return build, (*arguments, None, extra), *rest


def pickled(method: type, modules: set[str]) -> bytes:
    """The class. What it uses of the user's `modules` goes with it, and libraries go by name."""
    with ExitStack() as unregister:
        for name in modules & sys.modules.keys():
            cloudpickle.register_pickle_by_value(sys.modules[name])
            unregister.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
        try:
            _Pickler(file := io.BytesIO()).dump(method)
        except (TypeError, RuntimeError, pickle.PicklingError) as error:
            raise InputError(
                f"{method.__name__} uses something that cannot be sent to a worker ({error}). "
                "Create it in __init__ instead."
            ) from None
    return file.getvalue()
