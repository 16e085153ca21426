"""Reads the samples, and describes today's code in the form in which they describe the release."""

import inspect
import json
from pathlib import Path

SAMPLES = Path(__file__).parent / "samples"


def sample(name):
    return json.loads((SAMPLES / name).read_text(encoding="utf-8"))


def parameters(function):
    """Each as `name` or `name=default`, by whether it can be given by position."""
    found = {"positional": [], "keyword": []}
    for each in inspect.signature(function).parameters.values():
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        default = getattr(each.default, "__name__", repr(each.default))
        text = stars + each.name + ("" if each.default is each.empty else f"={default}")
        by_name = each.kind in (each.KEYWORD_ONLY, each.VAR_KEYWORD)
        found["keyword" if by_name else "positional"].append(text)
    return found


def stored_run(home, run_id):
    """The recipe of each of a run's arms, by the arm's id, from the files in the store."""
    arms = json.loads((home / "runs" / f"{run_id}.json").read_text())["arms"]
    records = {arm: json.loads((home / "arms" / arm / "arm.json").read_text()) for arm in arms}
    return {arm: record["recipe"] for arm, record in records.items()}
