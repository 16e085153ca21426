"""The paper's published figures, and how a study departs from the protocol behind them."""

import tomllib
from functools import cache
from typing import Any, NamedTuple

from gdvm.data import catalogue
from gdvm.paths import ASSETS
from gdvm.spec.arms import KINDS
from gdvm.spec.recipe import DEFAULTS, word
from gdvm.studies.grid import library
from gdvm.studies.grid.results import Results
from gdvm.studies.grid.study import ALL, Settings, Study
from gdvm.studies.report import wording
from gdvm.training.presets import PAPER

TITLES = {"mnist": "MNIST", "cifar10": "CIFAR-10", "nuswide": "NUS-WIDE LITE", "awa": "AwA"}


class Published(NamedTuple):
    variant: str
    metric: str
    mean: float
    deviation: float
    n_train: int | None = None
    dropout: bool | None = None

    def matches(self, results: Results, cell: Settings, metric: str) -> bool:
        if (self.variant, self.metric) != (cell["variant"], metric):
            return False
        has = _base(results.study) | cell
        if has["n_train"] == ALL and self.n_train:  # Only a trial knows how many that was.
            has |= next((trial.recipe for trial in results.of(cell, final=True)), {})
        same_size = has["n_train"] == (self.n_train or ALL)
        return same_size and self.dropout in (None, has["dropout"] > 0)


@cache
def published(table: str) -> list[Published]:
    found = []
    text = (ASSETS / "published.toml").read_text(encoding="utf-8")
    for block in tomllib.loads(text).get(table, []):
        for index, size in enumerate(block.get("examples", [None])):
            for variant in filter(block.__contains__, KINDS):
                mean, deviation = block[variant][index]
                about = size, block.get("dropout")
                found.append(Published(variant, block["metric"], mean, deviation, *about))
    return sorted(found, key=lambda each: each.n_train or 0)


def figure_for(results: Results, cell: Settings, metric: str) -> Published | None:
    figures = published(results.study.paper)
    return next((each for each in figures if each.matches(results, cell, metric)), None)


@cache
def _protocol(table: str) -> Study:
    return library.load(f"table-{table}")


def _base(study: Study) -> Settings:
    preset = PAPER[study.paper] if study.recipe == "paper" else {}
    return DEFAULTS | preset | study.settings


def _tried(study: Study, name: str) -> list[Any]:
    usual = study.vary.get(name) or [_base(study)[name]]
    return sorted({value for grid in study.search or [{}] for value in grid.get(name, usual)})


def departures(study: Study) -> list[str]:
    """Worked out against the preset that holds the paper's protocol, so none is forgotten."""
    found = [study.note] if study.note else []
    if study.paper == "none":
        return found
    protocol = _protocol(study.paper)
    if study.data != protocol.data:
        found.append(f"data: {catalogue.title(study.data)}")
    if study.recipe == "best":  # Its settings depend on the data, which is not at hand.
        found.append("the best recipe in place of the paper’s")
    if study.seeds != protocol.seeds:
        found.append(f"{study.seeds} of {protocol.seeds} seeds")
    if study.search and study.tuning_seeds not in (None, study.seeds):
        found.append(f"settings chosen on {study.tuning_seeds} of the seeds")
    if study.validation == "fixed":
        found.append("validated on separate examples, with no refit")
    stated = {*study.settings, *study.vary, *(name for grid in study.search for name in grid)}
    known = stated if study.recipe == "best" else DEFAULTS.keys()
    for name in sorted(known - {"n_train", "frames_at", "beta_events"}):
        ours, theirs = _tried(study, name), _tried(protocol, name)
        if ours != theirs and not (name in protocol.vary and set(ours) <= set(theirs)):
            spelt = word(name), wording.values(ours), wording.values(theirs)
            found.append("{} {} in place of {}".format(*spelt))
    return found
