"""Write assets/released-names.json: where each function and class of the release is now.

python -m scripts.build_released_names

It needs the repository's history. gdvm/lessons/source.py reads the file.
"""

import ast
import json
import subprocess
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from gdvm.lessons.source import RELEASED_NAMES
from gdvm.paths import PACKAGE

RELEASE = "5e9b1f1"
_ALIKE = 0.6  # The share of its words that a definition keeps, if it was moved or renamed.

Definition = ast.FunctionDef | ast.ClassDef


def _git(*arguments: str) -> str:
    return subprocess.check_output(["git", *arguments], cwd=PACKAGE.parent, encoding="utf-8")


def _module(path: str) -> str:
    return path.removesuffix(".py").replace("/", ".")


def _definitions(body: Sequence[ast.stmt]) -> list[Definition]:
    return [node for node in body if isinstance(node, Definition)]


def _top_level(commit: str) -> dict[tuple[str, str], Definition]:
    """By module and name."""
    paths = _git("ls-tree", "-r", "--name-only", commit, "gdvm").split()
    return {
        (_module(path), node.name): node
        for path in paths
        if path.endswith(".py")
        for node in _definitions(ast.parse(_git("show", f"{commit}:{path}")).body)
    }


def _within(node: Definition) -> Iterator[str]:
    """The endings that name the definition itself, and each one inside it."""
    yield ""
    for inner in _definitions(node.body):
        yield from (f".{inner.name}{ending}" for ending in _within(inner))


def _likeness(one: Definition, other: Definition) -> float:
    first, second = (ast.unparse(node).split() for node in (one, other))
    return SequenceMatcher(None, first, second, autojunk=False).ratio()


def present_names() -> dict[str, str]:
    """A definition that is gone keeps the name that it would have in its module."""
    then, now = _top_level(RELEASE), _top_level("HEAD")
    changes = _git("diff", "-M30%", "-l0", "--name-status", "--diff-filter=R", RELEASE, "HEAD")
    moved = {_module(old): _module(new) for _, old, new in map(str.split, changes.splitlines())}
    places = {(module, name): (moved.get(module, module), name) for module, name in then}
    added = sorted(now.keys() - places.values())
    found: dict[str, str] = {}
    for old, node in then.items():
        place = places[old]
        if place not in now:  # It has another name in its module, or its name in another module.
            near = [each for each in added if set(each) & set(place)]
            alike = {each: _likeness(node, now[each]) for each in near}
            alike = {each: share for each, share in alike.items() if share >= _ALIKE}
            place = max(alike, key=alike.__getitem__, default=place)
        found |= {".".join(old) + ending: ".".join(place) + ending for ending in _within(node)}
    return found


if __name__ == "__main__":
    RELEASED_NAMES.write_text(json.dumps(present_names(), indent=0) + "\n", encoding="utf-8")
