"""The views' modules as one script, for where no server hands them out: a file, or a notebook."""

import json
import posixpath
import re
from functools import cache

from gdvm.paths import ASSETS

_IMPORT = re.compile(r'^import (\{[^}]*\}|\w+) from "(\.[\w./-]+)";$', re.MULTILINE)
_NAMED = re.compile(r"^export ((?:async )?function|class|const) (\w+)", re.MULTILINE)
_DEFAULT = re.compile(r"^export default ", re.MULTILINE)
_OTHER = re.compile(r"^(?:import|export)\b.*", re.MULTILINE)


def _link(name: str, done: dict[str, str]) -> None:
    """Add a module to `done`, after those that it imports, as an expression for its exports."""
    text = (ASSETS / "web" / name).read_text(encoding="utf-8")
    if name.endswith(".css"):
        done[name] = json.dumps({"default": text})
        return

    def binding(found: re.Match[str]) -> str:
        needed = posixpath.normpath(posixpath.join(posixpath.dirname(name), found[2]))
        if needed not in done:
            _link(needed, done)
        names = found[1] if found[1].startswith("{") else f"{{ default: {found[1]} }}"
        return f'const {names} = $modules["{needed}"];'

    exported = [export for _, export in _NAMED.findall(text)]
    text, defaults = _DEFAULT.subn("const $default = ", _IMPORT.sub(binding, text))
    text = _NAMED.sub(r"\1 \2", text)
    if other := _OTHER.search(text):
        raise ValueError(f"{name} has a form of import or export that is not linked: {other[0]}")
    exported += ["default: $default"] * defaults
    done[name] = f"(() => {{\n{text};\nreturn {{ {', '.join(exported)} }};\n}})()"


@cache
def linked(entry: str) -> str:
    """assets/web/`entry` and all that it imports, as one module with the same default export.

    A style sheet is imported as its text.
    """
    done: dict[str, str] = {}
    _link(entry, done)
    modules = "".join(f'$modules["{name}"] = {exports};\n' for name, exports in done.items())
    return f'const $modules = {{}};\n{modules}export default $modules["{entry}"].default;\n'
