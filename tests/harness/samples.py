"""Read the files in tests/samples, and a store's files to compare with them."""

import json
from pathlib import Path

SAMPLES = Path(__file__).parents[1] / "samples"


def sample(name):
    return json.loads((SAMPLES / name).read_text(encoding="utf-8"))


def stored_run(home, run_id):
    """The recipe of each of a run's arms, by the arm's id, from the files in the store."""
    arms = json.loads((home / "runs" / f"{run_id}.json").read_text())["arms"]
    records = {arm: json.loads((home / "arms" / arm / "arm.json").read_text()) for arm in arms}
    return {arm: record["recipe"] for arm, record in records.items()}
