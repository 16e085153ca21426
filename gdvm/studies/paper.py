"""The paper's published figures, and how a study departs from the protocol behind them."""

import tomllib
from functools import cache
from typing import Any, NamedTuple

from gdvm.data import catalogue
from gdvm.paths import ASSETS
from gdvm.studies import library, wording
from gdvm.studies.study import ALL, Settings, Study
from gdvm.training.presets import PAPER
from gdvm.training.recipe import Recipe

TITLES = {"mnist": "MNIST", "cifar10": "CIFAR-10", "nuswide": "NUS-WIDE LITE", "awa": "AwA"}


class Published(NamedTuple):
    variant: str
    metric: str
    mean: float
    deviation: float
    n_train: int | None = None
    dropout: bool | None = None

    def matches(self, study: Study, cell: Settings, metric: str) -> bool:
        has = _base(study) | cell
        return (
            (self.variant, self.metric) == (cell["variant"], metric)
            and has["n_train"] == (self.n_train or ALL)
            and self.dropout in (None, has["dropout"] > 0)
        )


@cache
def published(table: str) -> list[Published]:
    found = []
    text = (ASSETS / "published.toml").read_text(encoding="utf-8")
    for block in tomllib.loads(text).get(table, []):
        for index, size in enumerate(block.get("examples", [None])):
            for variant in ("cnn", "gsnn", "gdvm"):
                mean, deviation = block[variant][index]
                about = size, block.get("dropout")
                found.append(Published(variant, block["metric"], mean, deviation, *about))
    return sorted(found, key=lambda each: each.n_train or 0)


def figure_for(study: Study, cell: Settings, metric: str) -> Published | None:
    return next(
        (each for each in published(study.paper) if each.matches(study, cell, metric)), None
    )


def _base(study: Study) -> Settings:
    preset = PAPER[study.paper] if study.recipe == "paper" else {}
    return Recipe().to_dict() | preset | study.settings


def _tried(study: Study, name: str) -> list[Any]:
    usual = study.vary.get(name) or [_base(study)[name]]
    return sorted({value for grid in study.search or [{}] for value in grid.get(name, usual)})


def departures(study: Study) -> list[str]:
    """Worked out against the preset that holds the paper's protocol, so none is forgotten."""
    found = [study.note] if study.note else []
    if study.paper == "none":
        return found
    protocol = library.load(f"table-{study.paper}")
    if study.data != protocol.data:
        found.append(f"data: {catalogue.title(study.data)}")
    if study.seeds != protocol.seeds:
        found.append(f"{study.seeds} of {protocol.seeds} seeds")
    if study.search and study.tuning_seeds not in (None, study.seeds):
        found.append(f"settings chosen on {study.tuning_seeds} of the seeds")
    if study.validation == "fixed":
        found.append("validated on separate examples, with no refit")
    for name in sorted(Recipe().to_dict().keys() - {"n_train", "frames_at", "beta_events"}):
        ours, theirs = _tried(study, name), _tried(protocol, name)
        if ours != theirs and not (name in protocol.vary and set(ours) <= set(theirs)):
            spelt = wording.setting(name), wording.values(ours), wording.values(theirs)
            found.append("{} {} in place of {}".format(*spelt))
    return found
