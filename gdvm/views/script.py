"""Linking the browser's modules into one script, for pages that have no server."""

import json
import posixpath
import re
from functools import cache

from gdvm.paths import ASSETS

_IMPORT = re.compile(r'^import (\{[^}]*\}|\w+) from "(\.[\w./-]+)";$', re.MULTILINE)
_NAMED = re.compile(r"^export ((?:async )?function|class|const) (\w+)", re.MULTILINE)
_DEFAULT = re.compile(r"^export default ", re.MULTILINE)
_OTHER = re.compile(r"^(?:import|export)\b.*", re.MULTILINE)


def _link(name: str, linked_modules: dict[str, str]) -> None:
    """Add a module after the ones that it imports, as an expression that gives its exports."""
    text = (ASSETS / "web" / name).read_text(encoding="utf-8")
    if name.endswith(".css"):
        linked_modules[name] = json.dumps({"default": text})
        return

    def binding(match: re.Match[str]) -> str:
        needed = posixpath.normpath(posixpath.join(posixpath.dirname(name), match[2]))
        if needed not in linked_modules:
            _link(needed, linked_modules)
        names = match[1] if match[1].startswith("{") else f"{{ default: {match[1]} }}"
        return f'const {names} = $modules["{needed}"];'

    exported = [export for _, export in _NAMED.findall(text)]
    text, has_default = _DEFAULT.subn("const $default = ", _IMPORT.sub(binding, text))
    text = _NAMED.sub(r"\1 \2", text)
    if unsupported := _OTHER.search(text):
        raise ValueError(
            f"{name} has a form of import or export that is not linked: {unsupported[0]}"
        )
    if has_default:
        exported.append("default: $default")
    linked_modules[name] = f"(() => {{\n{text};\nreturn {{ {', '.join(exported)} }};\n}})()"


@cache
def linked(entry: str) -> str:
    """Link assets/web/`entry` and its imports into one module with the same default export.

    A style sheet is imported as its text.
    """
    linked_modules: dict[str, str] = {}
    _link(entry, linked_modules)
    modules = "".join(
        f'$modules["{name}"] = {exports};\n' for name, exports in linked_modules.items()
    )
    return f'const $modules = {{}};\n{modules}export default $modules["{entry}"].default;\n'
