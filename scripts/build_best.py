"""Rewrite the tables of docs/best.md and docs/when-to-use.md from docs/best.json.

    python -m scripts.build_best

A table stands between `<!-- KIND -->` and `<!-- end -->`.
"""

import json
import re
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

from gdvm.analysis.intervals import estimate, mean_difference, verdict
from gdvm.paths import APP_ROOT

DOCS = APP_ROOT / "docs"
PAGES = ("best.md", "when-to-use.md")

_METHODS = {
    "": "CNN",
    "beta": "GDVM",
    "dropout": "dropout",
    "weight_decay": "weight decay",
    "label_smoothing": "label smoothing",
}
_CLEAN = {
    "mnist-500": "MNIST, 500 labels",
    "mnist-4000": "MNIST, 4,000 labels",
    "cifar": "CIFAR-10, 5,000 labels",
}
_BACKBONE = {"cifar-backbone": "CIFAR-10, 5,000 labels, DINOv2-small"}
# Title, case, metric.
_QUESTIONS = (
    ("MNIST, 20% wrong labels", "mnist-4000-20", "accuracy"),
    ("MNIST, 40% wrong labels", "mnist-4000-40", "accuracy"),
    ("CIFAR-10, 20% wrong labels", "cifar-20", "accuracy"),
    ("CIFAR-10, 40% wrong labels", "cifar-40", "accuracy"),
    ("MNIST, corrupted", "mnist-4000", "corrupted"),
    ("CIFAR-10, corrupted", "cifar", "corrupted"),
    ("clothes from digits, 500 labels", "mnist-500", "strangers"),
    ("clothes from digits, 4,000 labels", "mnist-4000", "strangers"),
    ("MNIST, calibration error", "mnist-4000", "calibration"),
    ("CIFAR-10, calibration error", "cifar", "calibration"),
    ("MNIST, separation", "mnist-4000", "separation"),
    ("CIFAR-10, separation", "cifar", "separation"),
)

Results = dict[str, Any]


def _markdown(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))


def _percents(case: Results, method: str, metric: str) -> list[float]:
    names = ("noise", "blur", "stripes") if metric == "corrupted" else (metric,)
    return [100 * fmean(seed[name] for name in names) for seed in case["test"][method]]


def _headline(results: Results, titles: dict[str, str]) -> str:
    rows = []
    for name, title in titles.items():
        for method, label in (
            ("", "CNN"),
            ("beta", f"GDVM, β {results[name]['chosen']['beta']:g}"),
        ):
            accuracy, loss, calibration, separation = (
                estimate(_percents(results[name], method, metric))
                for metric in ("accuracy", "log-loss", "calibration", "separation")
            )
            cells = [f"{accuracy.mean:.2f} ± {accuracy.deviation:.2f}", f"{loss.mean / 100:.3f}"]
            cells += [f"{calibration.mean:.1f}", f"{separation.mean / 100:.2f}"]
            rows.append(["" if method else title, label, *cells])
    head = ("data", "variant", "accuracy, %", "log-loss", "calibration error, %", "silhouette")
    return _markdown(head, rows)


def _rivals(results: Results) -> str:
    rows = []
    for title, name, metric in _QUESTIONS:
        values = {method: _percents(results[name], method, metric) for method in _METHODS}
        sign = -1 if metric == "calibration" else 1
        others = [method for method in _METHODS if method != "beta"]
        strongest = max(others, key=lambda method: sign * fmean(values[method]))
        pairs = (zip(values["beta"], values[other], strict=True) for other in ("", strongest))
        verdicts = [
            verdict(mean_difference([sign * (a - b) for a, b in numbers])) for numbers in pairs
        ]
        verdicts = [outcome.replace("no clear difference", "level") for outcome in verdicts]
        rows.append([title, *(f"{fmean(numbers):.1f}" for numbers in values.values()), *verdicts])
    return _markdown(("", *_METHODS.values(), "GDVM against CNN", "against the best other"), rows)


def with_tables(text: str) -> str:
    results = json.loads((DOCS / "best.json").read_text(encoding="utf-8"))
    tables = {
        "scratch": _headline(results, _CLEAN),
        "backbone": _headline(results, _BACKBONE),
        "rivals": _rivals(results),
    }
    block = re.compile(r"<!-- (?!end )(\w+) -->.*?<!-- end -->", re.DOTALL)
    return block.sub(lambda match: f"<!-- {match[1]} -->\n{tables[match[1]]}\n<!-- end -->", text)


if __name__ == "__main__":
    for path in (DOCS / page for page in PAGES):
        path.write_text(with_tables(path.read_text(encoding="utf-8")), encoding="utf-8")
