"""Find the source of a function, class or method of the library, for a lesson's `::: code`.

The file is parsed and not imported, because the server has no torch.
"""

import ast
import re
import textwrap

from gdvm.errors import InputError
from gdvm.lessons import syntax
from gdvm.paths import PACKAGE

_EXAMPLE = "gdvm.model.gaussian.GaussianLayer.kl"


class UnknownNameError(InputError):
    """The dotted name is well formed, but this version of the library does not define it."""


def source(name: str) -> str:
    """The source text of the definition with this dotted name."""
    if not re.fullmatch(r"gdvm(\.\w{1,80})+", name):
        raise InputError(f"Name a function or class of the library, as in {_EXAMPLE}.")
    path, parts = PACKAGE, name.split(".")[1:]
    while parts and (path / parts[0]).is_dir():
        path /= parts.pop(0)
    if len(parts) < 2 or not (path := path / f"{parts.pop(0)}.py").is_file():
        raise UnknownNameError(f"There is no {name}. Give module and function, as in {_EXAMPLE}.")
    text = path.read_text(encoding="utf-8")
    body = syntax.module(text).body
    for part in parts:
        definitions = {n.name: n for n in body if isinstance(n, ast.FunctionDef | ast.ClassDef)}
        if part not in definitions:
            choices = ", ".join(definitions)
            raise UnknownNameError(f"There is no {name}. In place of {part}, try: {choices}.")
        node = definitions[part]
        body = node.body
    first = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
    return textwrap.dedent("\n".join(text.split("\n")[first - 1 : node.end_lineno]))
