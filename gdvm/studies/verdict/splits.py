"""The study behind a verdict: repeated splits of one's own data, each tuned by itself."""

import math
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

from gdvm.data import catalogue, own
from gdvm.data.dataset import Dataset
from gdvm.spec.arms import DEFAULT_KINDS, KINDS
from gdvm.studies.grid import selection
from gdvm.studies.grid.plan import Plan
from gdvm.studies.grid.results import Results, StudyTrial
from gdvm.studies.grid.study import LINEAR, Settings, Study
from gdvm.training import auto
from gdvm.training.examples import capacity
from gdvm.training.presets import sigma_start
from gdvm.training.recipe import Recipe

_PENALTIES = (0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)
_DECAYS = (0.0, 0.001, 0.01)
_BETAS = (0.1, 1.0, 3.0)  # In 16 dimensions. Collapse begins near β = the dimension.
_MANY = 3000  # Examples. Beyond this, five splits give a narrow interval.
_SHORTER, _FASTER = 3, 2  # A short search divides the epochs and multiplies the learning rate.


def design(name: str) -> Study:
    """The `auto` recipe, with a search over each network's regulariser."""
    data = catalogue.load(name)
    count = size(data)
    settings = {"n_train": "all"} | auto.model(data) | auto.length(count) | sigma_start(data)
    del settings["beta"]  # The search chooses it.
    return Study(
        data=name,
        title=catalogue.title(name),
        # The note also keeps the results apart from those that full searches gave.
        note="Its searches are short." if _has_short_search(data) else "",
        variants=[*DEFAULT_KINDS, LINEAR],
        seeds=10 if count <= _MANY else 5,
        settings=settings,
        search=[{"beta": auto.scaled_betas(data, _BETAS)}, {"weight_decay": list(_DECAYS)}],
    )


def _has_short_search(data: Dataset) -> bool:
    """Short runs choose as well as full ones on multi-class tables. Other data is untested."""
    return data.task == "multiclass" and not data.is_images


def size(data: Dataset) -> int:
    return capacity(data, "refit") + len(data.test.y)


def choices(study: Study, variant: str) -> list[Settings]:
    """Each network tunes one regulariser over three values: GDVM its β, the CNN its decay."""
    if variant == LINEAR:
        return [{"penalty": penalty} for penalty in _PENALTIES]
    name = "beta" if KINDS[variant].has_beta else "weight_decay"
    return [{name: value} for value in study.searched(name)]


def final_recipe(study: Study, variant: str, choice: Settings) -> Recipe:
    """The recipe for every example. It takes all frames, so that its weights are stored."""
    name = own.everything(study.data)
    n_train = capacity(catalogue.load(name), "refit")
    fixed = {"data": name, "variant": variant, "stage": "refit", "n_train": n_train}
    return Recipe.from_dict(study.settings | choice | fixed)


class _OneSplit(Plan):
    def __init__(self, study: Study, seed: int) -> None:
        name = study.data if own.has_own_test(study.data) else own.split(study.data, seed + 1)
        self._is_short = _has_short_search(catalogue.load(name))
        self.search_epochs = math.ceil(
            study.settings["epochs"] / (_SHORTER if self._is_short else 1)
        )
        super().__init__(replace(study, data=name, seeds=1), seed)
        self.overlap = len(self._data.test.y) / capacity(self._data, "refit")

    def _choices(self, cell: Settings) -> list[Settings]:
        return choices(self.study, cell["variant"])

    def _recipe(self, cell: Settings, choice: Settings, seed: int, *, final: bool) -> Settings:
        recipe = super()._recipe(cell, choice, seed, final=final)
        if final or not self._is_short:
            return recipe
        return recipe | {
            "epochs": self.search_epochs,
            "frames_at": (self.search_epochs,),
            "learning_rate": _FASTER * recipe["learning_rate"],
        }


class Splits:
    """A plan in which each seed has a split of its own, and chooses on that split alone.

    A choice shared by all would use every split's test points as validation points. If the user
    gave a test set, every seed is tested on that.
    """

    def __init__(self, study: Study) -> None:
        self.study = study
        self._plans = [_OneSplit(study, seed) for seed in range(study.seeds)]

    def epochs(self, cell: Settings) -> list[int]:
        return [self._plans[0].search_epochs]

    def open_trials(self, results: Results) -> Iterator[tuple[StudyTrial, bool]]:
        for seed, plan in enumerate(self._plans):
            of_seed = [trial for trial in results.trials if trial.seed == seed]
            yield from plan.open_trials(replace(results, trials=of_seed))

    @property
    def overlap(self) -> float:
        """The mean ratio of test examples to training examples."""
        return fmean(plan.overlap for plan in self._plans)


def is_at_edge(study: Study, variant: str, choice: Settings) -> bool:
    """Whether a value beyond the choice went untried. Nothing lies beyond a penalty of zero."""
    first, *_, last = choices(study, variant)
    return choice in (first, last) and all(choice.values())


def chosen(results: Results, variant: str) -> Settings | None:
    """The final model's settings: the best over all the splits' validation points."""
    tried = selection.candidates(results.of({"variant": variant}, final=False))
    best = selection.best(tried, results.metrics[0])
    return best.trial.choice if best else None
