"""A score-space study's results as numbers and as tables."""

import math
from collections import Counter
from collections.abc import Mapping
from statistics import fmean, stdev
from typing import Any, NamedTuple

from gdvm.scorespace.settings import MAPS
from gdvm.storage.files import Record
from gdvm.studies.report.tables import TextTable

USES = {"none": "no labels", "concatenated": "concatenated", "weighted": "posterior-weighted"}
TITLES = {
    "map": "MAP",
    **{f"{use}/{name}": f"{name.upper()}, {USES[use]}" for use in USES for name in MAPS},
    "top/fs": "TOP",
    **{use: f"any map, {title}" for use, title in USES.items()},
    "weighted at 1": "any map, posterior-weighted, temperature 1",
    "picked": "any method",
}
"""The title of each row, by its name. "Any" is chosen by validation, on each split anew."""


class Mean(NamedTuple):
    """A mean in percent, with its standard error."""

    value: float
    error: float | None

    def text(self, sign: str = "") -> str:
        value = f"{self.value:{sign}z.1f}".replace("-", "−")
        return value if self.error is None else f"{value} ± {self.error:.1f}"


def _column(results: Record, row: str, field: str) -> list[Any]:
    at = results["fields"].index(field)
    return [split["rows"][row][at] for split in results["splits"]]


def _over_splits(shares: list[float]) -> Mean:
    error = 100 * stdev(shares) / math.sqrt(len(shares)) if len(shares) > 1 else None
    return Mean(100 * fmean(shares), error)


def accuracy(results: Record, row: str) -> Mean:
    """The mean test accuracy. A single split gets the binomial error of its test set."""
    if len(shares := _column(results, row, "accuracy")) > 1:
        return _over_splits(shares)
    p, n = shares[0], results["splits"][0]["n_test"]
    return Mean(100 * p, 100 * math.sqrt(p * (1 - p) / n))


def gain(results: Record, row: str, over: str = "map") -> Mean:
    pairs = zip(*(_column(results, name, "accuracy") for name in (row, over)), strict=True)
    return _over_splits([ours - theirs for ours, theirs in pairs])


def choice(results: Record, row: str) -> str:
    """What validation chose most often: the model, and the method where the row leaves it open."""
    chosen = []
    for split in results["splits"]:
        entry = dict(zip(results["fields"], split["rows"][row], strict=True))
        structure, k, covariance, *_ = split["models"][entry["model"]]
        words = f"{'mixture' if structure == 'gmm' else structure} of {k}"
        if covariance == "full":
            words += ", full"
        method = f"{entry['use']}/{entry['map']}".rstrip("/")
        if method != row:
            words = f"{TITLES[method] if row == 'picked' else entry['map'].upper()}; {words}"
        chosen.append(words)
    words, count = Counter(chosen).most_common(1)[0]
    return f"{words} ({count} of {len(chosen)})" if len(chosen) > 1 else words


def records(results: Record) -> list[dict[str, Any]]:
    """A record for each row, with unformatted numbers in percent."""
    return [
        {
            "method": title,
            "mean": accuracy(results, row).value,
            "standard_error": accuracy(results, row).error,
            "gain_over_map": gain(results, row).value,
            "gain_standard_error": gain(results, row).error,
            "validation": 100 * fmean(_column(results, row, "validation")),
            "splits": len(results["splits"]),
            "chosen": choice(results, row),
        }
        for row, title in TITLES.items()
    ]


def of_study(results: Record) -> TextTable:
    rows = [
        {
            "method": title,
            "test, %": accuracy(results, row).text(),
            "gain over MAP": "" if row == "map" else gain(results, row).text("+"),
            "chosen by validation": choice(results, row),
        }
        for row, title in TITLES.items()
    ]
    n, first = len(results["splits"]), results["splits"][0]
    sizes = f"{first['n_train']:,} training and {first['n_test']:,} test examples"
    notes = [
        f"Mean ± standard error over {n} splits of about {sizes}. The splits overlap, so the "
        "errors understate what new data would show."
        if n > 1
        else f"One split of {sizes}; ± is the binomial standard error.",
        "Each row's settings were chosen on its training data alone. The last row is the one to "
        "expect if validation chooses the method too.",
    ]
    return TextTable(f"Score spaces on {results['title']}", rows, notes)


def weighted_against_others(studies: Mapping[str, Record]) -> TextTable:
    """Paired differences, with each side's map chosen by validation."""
    others = {"map": "MAP", "none": "no labels", "concatenated": "concatenated", "top/fs": "TOP"}
    rows = [
        {"posterior-weighted minus": title}
        | {name: gain(results, "weighted", row).text("+") for name, results in studies.items()}
        for row, title in others.items()
    ]
    return TextTable("", rows, [])
