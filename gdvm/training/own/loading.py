"""Loading a user's methods from a file or from classes, so that arms can name them."""

import dis
import inspect
import linecache
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from types import CodeType, ModuleType

from gdvm.errors import InputError
from gdvm.model.gdvm import GDVMMethod, Method, PullMethod
from gdvm.spec import own_methods
from gdvm.spec.arms import KINDS
from gdvm.spec.own_methods import Identity, OwnMethod
from gdvm.spec.setting import Setting
from gdvm.training.own.contents import Contents
from gdvm.training.own.failure import explain
from gdvm.training.own.pickling import pickled

_MODULE = "gdvm_method_file"
_TAKEN = (*KINDS, "linear")
_LIMITS = (-1e9, 1e9)


def load_methods(*sources: type[Method] | str | os.PathLike[str]) -> list[str]:
    """Make these subclasses of `Method`, or those in these files, available as kinds of arm.

    Returns their names. Each is taken as it is now, so load it again after changing its code.
    """
    methods = []
    for source in sources:
        is_path = isinstance(source, str | os.PathLike)
        methods += of_file(Path(source)) if is_path else [of_class(source)]  # type: ignore[arg-type]
    own_methods.add(*methods)
    return [method.identity.name for method in methods]


def of_file(path: Path) -> list[OwnMethod]:
    """Run the file, and describe each method that it defines or imports."""
    with _imported(path) as module:
        classes = [
            member
            for name, member in vars(module).items()
            if isinstance(member, type) and issubclass(member, Method)
            if not name.startswith("_") and not member.__module__.startswith("gdvm.")
            if member.loss is not Method.loss
        ]
        if not classes:
            raise InputError(
                f"{path} defines no method. Write a subclass of gdvm.Method with a `loss`."
            )
        return [of_class(method) for method in dict.fromkeys(classes)]


@contextmanager
def _imported(path: Path) -> Iterator[ModuleType]:
    """The file as a module. As with a script, it can import the files beside it."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Name a Python file.") from None
    module = sys.modules[_MODULE] = ModuleType(_MODULE)
    module.__file__ = file = str(path.resolve())
    linecache.checkcache(file)
    sys.path.insert(0, folder := str(path.resolve().parent))
    try:
        try:
            exec(compile(source, file, "exec"), vars(module))
        except (Exception, SystemExit) as error:
            lines = {file: linecache.getlines(file)}
            raise InputError(f"Cannot load {path}. {explain(error, lines)}") from None
        yield module
    finally:
        sys.path.remove(folder)
        del sys.modules[_MODULE]


def of_class(method: type[Method]) -> OwnMethod:
    if not isinstance(method, type) or not issubclass(method, Method):
        raise InputError(f"Give a subclass of gdvm.Method, not an instance; got {method!r:.60}.")
    name = method.__name__
    if name.lower() in _TAKEN:
        raise InputError(f"{name} is a built-in kind of arm. Rename the class, as in My{name}.")
    if method.loss is Method.loss:
        raise InputError(f"{name} has no loss. Define loss(self, model, x, y).")
    arguments, contents = _arguments(method), Contents(method)
    has_beta = issubclass(method, GDVMMethod | PullMethod) or any(map(_reads_beta, contents.code))
    identity = Identity(name, contents.digest, bool(method.stochastic), has_beta)
    if not Identity.parse(str(identity)):
        raise InputError(f"Give {name[:60]}… a shorter name, of letters, digits and underscores.")
    sources = {code.co_filename: linecache.getlines(code.co_filename) for code in contents.code}
    return OwnMethod(identity, arguments, pickled(method, contents.modules), sources)


def _arguments(method: type[Method]) -> dict[str, Setting]:
    """The arguments of `__init__` that an arm can set: those that default to a number or text."""
    example = "__init__(self, shapes, weight: float = 0.1)"
    _, *parameters = inspect.signature(method.__init__).parameters.values()
    if not parameters or isinstance(parameters[0].default, int | float | str):
        raise InputError(f"{method.__name__} must take `shapes` first, as in {example}.")
    declared = {}
    for parameter in parameters[1:]:
        default, name = parameter.default, parameter.name
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        if default is parameter.empty:
            raise InputError(f"Give {name} of {method.__name__} a default, as in {example}.")
        if type(default) is int and parameter.annotation in (float, "float"):
            default = float(default)
        if type(default) in (bool, int, float, str):
            declared[name] = Setting(default, name.replace("_", " "), limits=_LIMITS)
    return declared


def _reads_beta(code: CodeType) -> bool:
    """Whether the code reads `beta` or `kl_weight` from a variable other than `self`.

    That variable is the model, so the method follows the β that the arms share.
    """
    return any(
        step.opname == "LOAD_ATTR"
        and step.argval in ("beta", "kl_weight")
        and ("FAST" in before.opname or before.opname == "LOAD_DEREF")
        # From Python 3.13, one instruction may load two variables.
        and before.argrepr.rpartition(" ")[2] != "self"
        for before, step in pairwise(dis.get_instructions(code))
    )
