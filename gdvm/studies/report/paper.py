"""The paper's published figures, and how a study departs from the protocol behind them."""

import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

from gdvm.analysis.intervals import Estimate, from_summary
from gdvm.data import catalogue
from gdvm.paths import ASSETS
from gdvm.spec.arms import BASELINE, KINDS, METHOD
from gdvm.spec.recipe import DEFAULTS, word
from gdvm.studies.grid import library
from gdvm.studies.grid.results import Results
from gdvm.studies.grid.study import ALL, Settings, Study
from gdvm.studies.report import wording
from gdvm.training.presets import PAPER

TITLES = {"mnist": "MNIST", "cifar10": "CIFAR-10", "nuswide": "NUS-WIDE LITE", "awa": "AwA"}
CITATION = (
    "Yeh, Tsai and Wang, “Generative-Discriminative Variational Model for Visual Recognition”, "
    "2017, [arXiv:1706.02295](https://arxiv.org/abs/1706.02295)"
)
UNSTABLE_RATE = (
    "The paper’s learning rate, 0.05, is unstable on our JPEG copy of CIFAR-10: with 5,000 "
    "examples, both networks peak by epoch 50 and then get worse."
)
# The catalogue's copies of each table's images, through any features.
_DATA = {
    "mnist": ("mnist",),
    "cifar10": ("cifar10", "cifar10-jpeg"),
    "nuswide": ("nuswide-lite",),
    "awa": ("awa1", "awa2", "awa-surf"),
}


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
def protocol(table: str) -> Study:
    return library.load(f"table-{table}")


def is_rerun(study: Study, table: str) -> bool:
    """Whether it belongs in the paper's table. A quick form on other data does not."""
    return study.paper == table and study.data.partition("+")[0] in _DATA[table]


def score(table: str, figure: Published) -> Estimate:
    return from_summary(figure.mean, [figure.deviation], protocol(table).seeds)


def gain(table: str, figures: Mapping[str, Published]) -> Estimate:
    """GDVM's over the CNN. The paper does not give the runs, so they cannot be paired."""
    method, baseline = figures[METHOD], figures[BASELINE]
    deviations = [method.deviation, baseline.deviation]
    return from_summary(method.mean - baseline.mean, deviations, protocol(table).seeds)


def figure_3(studies: Iterable[Results]) -> Results | None:
    """The study of CIFAR-10 with the most t-SNE panels, if any has them."""
    on_cifar = (each for each in studies if each.study.data in _DATA["cifar10"])
    drawn = (each for each in on_cifar if each.sketches and each.study.picture == "tsne")
    return max(drawn, key=lambda each: (len(each.sketches), each.study.seeds), default=None)


def about_figure_3(drawn: Results | None) -> str:
    """Its caption, or why it is missing."""
    if drawn is None:
        return (
            "The paper’s figure 3, a t-SNE of the CNN’s and GDVM’s latent spaces, is not shown: no "
            "recorded study of CIFAR-10 has pictures yet. The presets `cifar10-5000-gpu` and "
            "`cifar10-5000-cpu` draw it, at the learning rate that validation chooses."
        )
    return f"The paper’s figure 3, from “{drawn.study.name}”. {wording.sketches(drawn)}"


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
    theirs = protocol(study.paper)
    if study.data != theirs.data:
        found.append(f"data: {catalogue.title(study.data)}")
    if study.recipe == "best":  # Its settings depend on the data, which is not at hand.
        found.append("the best recipe in place of the paper’s")
    if study.seeds != theirs.seeds:
        found.append(f"{study.seeds} of {theirs.seeds} seeds")
    if study.search and study.tuning_seeds not in (None, study.seeds):
        found.append(f"settings chosen on {study.tuning_seeds} of the seeds")
    if study.validation == "fixed":
        found.append("validated on separate examples, with no refit")
    stated = {*study.settings, *study.vary, *(name for grid in study.search for name in grid)}
    known = stated if study.recipe == "best" else DEFAULTS.keys()
    for name in sorted(known - {"n_train", "frames_at", "beta_events"}):
        ours, usual = _tried(study, name), _tried(theirs, name)
        if ours != usual and not (name in theirs.vary and set(ours) <= set(usual)):
            spelt = word(name), wording.values(ours), wording.values(usual)
            found.append("{} {} in place of {}".format(*spelt))
    return found
