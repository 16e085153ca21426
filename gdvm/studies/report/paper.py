"""The paper's published scores, and how a study departs from the protocol behind them."""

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
# The catalogue's names for each table's images. Features from any backbone count too.
_DATA = {
    "mnist": ("mnist",),
    "cifar10": ("cifar10", "cifar10-png", "cifar10-jpeg"),
    "nuswide": ("nuswide-lite",),
    "awa": ("awa1", "awa2", "awa-surf"),
}
_LOSSLESS_COPIES = {"cifar10-png": "cifar10"}
_STAND_INS = ("miml", "cifar100-zeroshot", "cifar100-zeroshot-small")


class Published(NamedTuple):
    """One score in a table of the paper, in percent."""

    variant: str
    metric: str
    mean: float
    deviation: float
    n_train: int | None = None
    dropout: bool | None = None

    def matches(self, results: Results, cell: Settings, metric: str) -> bool:
        if (self.variant, self.metric) != (cell["variant"], metric):
            return False
        settings = _base_settings(results.study) | cell
        if settings["n_train"] == ALL and self.n_train:  # Only a trial knows how many that was.
            settings |= next((trial.recipe for trial in results.of(cell, final=True)), {})
        same_size = settings["n_train"] == (self.n_train or ALL)
        return same_size and self.dropout in (None, settings["dropout"] > 0)


@cache
def published(table: str) -> list[Published]:
    entries = []
    text = (ASSETS / "published.toml").read_text(encoding="utf-8")
    for block in tomllib.loads(text).get(table, []):
        for index, size in enumerate(block.get("examples", [None])):
            for variant in (kind for kind in KINDS if kind in block):
                mean, deviation = block[variant][index]
                case = size, block.get("dropout")
                entries.append(Published(variant, block["metric"], mean, deviation, *case))
    return sorted(entries, key=lambda entry: entry.n_train or 0)


def published_for(results: Results, cell: Settings, metric: str) -> Published | None:
    """The paper's score that a cell of this study reruns, if there is one."""
    entries = [] if stands_in(results.study) else published(results.study.paper)
    return next((entry for entry in entries if entry.matches(results, cell, metric)), None)


@cache
def protocol(table: str) -> Study:
    return library.load(f"table-{table}")


def is_rerun(study: Study, table: str) -> bool:
    """Whether the study belongs in the paper's table. A quick form on other data does not."""
    return study.paper == table and study.data.partition("+")[0] in _DATA[table]


def stands_in(study: Study) -> bool:
    """Whether the study poses the task of one of the paper's tables on other photographs."""
    return study.paper != "none" and study.data.partition("+")[0] in _STAND_INS


def has_the_papers_data(study: Study) -> bool:
    return _LOSSLESS_COPIES.get(study.data, study.data) == protocol(study.paper).data


def score(table: str, entry: Published) -> Estimate:
    return from_summary(entry.mean, [entry.deviation], protocol(table).seeds)


def gain(table: str, by_variant: Mapping[str, Published]) -> Estimate:
    """GDVM's published gain over the CNN, unpaired because the paper gives no single runs."""
    method, baseline = by_variant[METHOD], by_variant[BASELINE]
    deviations = [method.deviation, baseline.deviation]
    return from_summary(method.mean - baseline.mean, deviations, protocol(table).seeds)


def figure_3(studies: Iterable[Results]) -> Results | None:
    """The study of CIFAR-10 with the most t-SNE panels, if any has them."""
    on_cifar = (results for results in studies if results.study.data in _DATA["cifar10"])
    with_tsne = (
        results for results in on_cifar if results.sketches and results.study.picture == "tsne"
    )
    return max(
        with_tsne, key=lambda results: (len(results.sketches), results.study.seeds), default=None
    )


def about_figure_3(results: Results | None) -> str:
    """The caption of our figure 3, or why the figure is missing."""
    if results is None:
        return (
            "The paper’s figure 3, a t-SNE of the CNN’s and GDVM’s latent spaces, is not shown: no "
            "recorded study of CIFAR-10 has pictures yet. The preset `cifar10-5000` draws it."
        )
    source = "; ".join(filter(None, [f"“{results.study.name}”", results.study.note]))
    return f"The paper’s figure 3, from {source}. {wording.sketches(results)}"


def _base_settings(study: Study) -> Settings:
    preset = PAPER[study.paper] if study.recipe == "paper" else {}
    return DEFAULTS | preset | study.settings


def _values_tried(study: Study, name: str) -> list[Any]:
    usual = study.vary.get(name) or [_base_settings(study)[name]]
    return sorted({value for grid in study.search or [{}] for value in grid.get(name, usual)})


def departures(study: Study) -> list[str]:
    """How the study differs from the preset that holds the paper's protocol, in phrases."""
    phrases = [study.note] if study.note else []
    if study.paper == "none":
        return phrases
    original = protocol(study.paper)
    if not has_the_papers_data(study):
        phrases.append(f"data: {catalogue.title(study.data)}")
    if study.recipe == "best":  # Its settings depend on the data, which is not at hand.
        phrases.append("the best recipe in place of the paper’s")
    if study.seeds != original.seeds:
        phrases.append(f"{study.seeds} of {original.seeds} seeds")
    if study.search and study.tuning_seeds not in (None, study.seeds):
        phrases.append(f"settings chosen on {study.tuning_seeds} of the seeds")
    if study.validation == "fixed":
        phrases.append("validated on separate examples, with no refit")
    stated = {*study.settings, *study.vary, *(name for grid in study.search for name in grid)}
    compared = stated & DEFAULTS.keys() if study.recipe == "best" else DEFAULTS.keys()
    for name in sorted(compared - {"n_train", "frames_at", "beta_events"}):
        ours, usual = _values_tried(study, name), _values_tried(original, name)
        if ours != usual and not (name in original.vary and set(ours) <= set(usual)):
            phrases.append(
                f"{word(name)} {wording.values(ours)} in place of {wording.values(usual)}"
            )
    return phrases
