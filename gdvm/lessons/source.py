"""The library's own source, by name. It is read, not imported: the server has no torch."""

import ast
import json
import re
import textwrap
from functools import cache

from gdvm.errors import InputError
from gdvm.lessons import syntax
from gdvm.paths import ASSETS, PACKAGE

RELEASED_NAMES = ASSETS / "released-names.json"
"""The present name of each released one. scripts/build_released_names.py writes it."""

_EXAMPLE = "gdvm.model.gaussian.GaussianLayer.kl"


@cache
def released_names() -> dict[str, str]:
    return dict(json.loads(RELEASED_NAMES.read_bytes()))


def source(name: str) -> str:
    """The text of a function, class or method. A released name is never an error."""
    try:
        return _definition(released_names().get(name, name))
    except InputError:
        if name not in released_names():
            raise
        return "# This is no longer part of the library."


def _definition(name: str) -> str:
    if not re.fullmatch(r"gdvm(\.\w{1,80})+", name):
        raise InputError(f"Name a function or class of the library, as in {_EXAMPLE}.")
    path, parts = PACKAGE, name.split(".")[1:]
    while parts and (path / parts[0]).is_dir():
        path /= parts.pop(0)
    if len(parts) < 2 or not (path := path / f"{parts.pop(0)}.py").is_file():
        raise InputError(f"There is no {name}. Give module and function, as in {_EXAMPLE}.")
    text = path.read_text(encoding="utf-8")
    body = syntax.module(text).body
    for part in parts:
        found = {n.name: n for n in body if isinstance(n, ast.FunctionDef | ast.ClassDef)}
        if part not in found:
            raise InputError(f"There is no {name}. In place of {part}, try: {', '.join(found)}.")
        node = found[part]
        body = node.body
    first = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
    return textwrap.dedent("\n".join(text.split("\n")[first - 1 : node.end_lineno]))
