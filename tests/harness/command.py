"""The `gdvm` command, as a script sees it."""

import io
import json
import os
import re
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from gdvm.cli import main


def gdvm(line):
    """The exit status, standard output and standard error. `main` is what pip installs."""
    output, errors = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in "12")
    with redirect_stdout(output), redirect_stderr(errors):
        try:
            status = main(line.split())
        except SystemExit as stop:
            status = stop.code
    return status, output.buffer.getvalue().decode(), errors.buffer.getvalue().decode()


def flags(command):
    """Each flag that the command's help lists, and each `--flag choice`."""
    options = " ".join(re.findall(r"(?m)^  (-\S+(?: \S+)*)", gdvm(f"{command} --help")[1]))
    listed = set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", options))
    for flag, choices in re.findall(r"(--[\w-]+) \{(.*?)\}", options):
        listed |= {f"{flag} {choice}" for choice in choices.split(",")}
    return listed


def keys(value, path=""):
    """The path to every key in a JSON value, such as `[].recipe.beta`."""
    if isinstance(value, list):
        return {key for item in value for key in keys(item, f"{path}[]")}
    if isinstance(value, dict):
        paths = {f"{path}.{name}": item for name, item in value.items()}
        return {key for name, item in paths.items() for key in (name, *keys(item, name))}
    return set()


def effects(line):
    """The command's exit status, and sets of what it printed, stored and wrote."""
    home = Path(os.environ["GDVM_HOME"])
    arms, files = set(home.glob("arms/*/arm.json")), set(Path().rglob("*"))
    status, output, _ = gdvm(line)
    new_arms = set(home.glob("arms/*/arm.json")) - arms
    new_files = set(Path().rglob("*")) - files
    tables = (path.read_text("utf-8-sig") for path in new_files if path.suffix == ".csv")
    return status, {
        "keys": keys(json.loads(output)) if "--json" in line and output else set(),
        # Which settings a study refits depends on the processor's rounding.
        "arms": {path.parent.name for path in new_arms if '"refit"' not in path.read_text()},
        "files": {path.as_posix() for path in new_files},
        "columns": {name for table in tables for name in table.splitlines()[0].split(",")},
    }
