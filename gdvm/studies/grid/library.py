"""Studies from TOML: the named presets in assets/studies, and users' files."""

import tomllib
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from gdvm.data import catalogue, fileio
from gdvm.errors import InputError, check_choice
from gdvm.paths import ASSETS
from gdvm.studies.grid.study import ALL, Settings, Study
from gdvm.training import presets

_FOLDER = ASSETS / "studies"
_LARGEST = 2**20
# Naming the encoding lets a preset run where only the training stack is installed.
_PRESET_ENCODING = "utf-8"

TEMPLATE = """\
title = "My study"
data = "fashion-small"
# An arm may be as in "cnn:dropout=0.2"
variants = ["cnn", "gdvm"]
seeds = 3

# The same in every run
[settings]
epochs = 20

# A row for each value
[vary]
n_train = [100, 300]

# Chosen by validation
[search]
beta = [0.1, 1]
"""


def names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def text(content: bytes) -> str:
    """The text of a file that `parse` has accepted."""
    return "\n".join(fileio.lines(content, "It", None, lambda _: None))


def _keys(content: bytes, encoding: str | None = None) -> Settings:
    if len(content) > _LARGEST:
        raise InputError("It is over 1 MB, too large for a study's settings.")
    doubts: list[str] = []
    lines = fileio.lines(content, "It", encoding, doubts.append)
    try:
        keys = tomllib.loads("\n".join(lines))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"It is not valid TOML: {error}.") from None
    if doubts:
        message = "The study's file is not UTF-8. If a letter looks wrong, save it as UTF-8."
        warnings.warn(message, stacklevel=2)
    return keys


def _merged(base: Settings, changes: object) -> Settings:
    """A key of `changes` replaces that of `base` whole, except that settings add up."""
    if not isinstance(changes, dict):
        raise InputError("quick must be a table, headed [quick].")
    merged = base | _with_variants(changes)
    if all(isinstance(keys.get("settings"), dict) for keys in (base, changes)):
        merged["settings"] = base["settings"] | changes["settings"]
    return merged


def _with_variants(keys: Settings) -> Settings:
    """A file may call its variants `arms`, as links and lessons do."""
    if "arms" in keys and "variants" in keys:
        raise InputError("It has both arms and variants. Keep one.")
    return {"variants" if name == "arms" else name: value for name, value in keys.items()}


def _extended(keys: Settings) -> Settings:
    if "extends" not in keys:
        return keys
    name = check_choice("extends", keys.pop("extends"), names())
    base = _extended(_keys((_FOLDER / f"{name}.toml").read_bytes(), _PRESET_ENCODING))
    return _merged(base | {"title": "", "quick": None}, keys)


def parse(
    content: bytes, *, quick: bool = False, encoding: str | None = None, **replaced: object
) -> Study:
    """Read a study from a TOML file's bytes. `replaced` keys, such as `data`, win unless None."""
    keys = _extended(_with_variants(_keys(content, encoding)))
    changes = keys.pop("quick", None)
    if quick:
        if changes is None:
            raise InputError("It has no quick form. Leave out --quick, or add a [quick] table.")
        keys = _merged(keys, changes)
    study = Study.from_dict(keys | {k: value for k, value in replaced.items() if value is not None})
    return replace(study, title=f"{study.name}, quick") if quick else study


def load(source: str, *, quick: bool = False, **replaced: object) -> Study:
    """A preset by its name, or a file by its path. `replaced` is as in `parse`."""
    if source in names():
        path, encoding = _FOLDER / f"{source}.toml", _PRESET_ENCODING
    else:
        path, encoding = Path(source), None
    try:
        with path.open("rb") as file:
            return parse(file.read(_LARGEST + 1), quick=quick, encoding=encoding, **replaced)
    except OSError as error:
        raise InputError(
            f"Cannot read {source}: {error.strerror}. "
            f"Name your data, a TOML file or a preset: {', '.join(names())}."
        ) from None
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def of_arms(data: str, arms: Sequence[str], **keys: Any) -> Study:
    """A study of these arms with the settings that `gdvm train` would give them on this data."""
    named = keys.get("settings") or {}
    settings: Settings = {"n_train": ALL}
    recipe = "live" if catalogue.is_bundled(data) else "auto"
    if recipe == "live":
        settings = presets.preset(
            recipe, data, named.get("n_train"), None, named.get("latent_dim"), named.get("head")
        )
        del settings["data"]
    usual = {"data": data, "recipe": recipe, "variants": list(arms), "settings": settings}
    return Study.from_dict(_merged(usual, keys))


def is_something_else(source: str) -> bool:
    """Whether this is a folder, or a file whose name and content show it is no study."""
    path = Path(source)
    if source in names() or path.suffix.lower() == ".toml":
        return False
    try:
        if not path.is_file():  # A pipe can be read only once, and is taken for a study.
            return path.is_dir()
        with path.open("rb") as file:
            return not _keys(file.read(_LARGEST + 1))
    except InputError:
        return True
    except OSError:
        return False


def has_quick_form(name: str) -> bool:
    return "quick" in _keys((_FOLDER / f"{name}.toml").read_bytes())
