"""Reaching a verdict on someone's own data, and storing it for them."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from urllib.parse import quote, unquote

import numpy as np

from gdvm.data import catalogue, own
from gdvm.data.dataset import Dataset
from gdvm.data.own.caveat import suspect_columns
from gdvm.errors import InputError
from gdvm.progress import Report
from gdvm.runs.arm import Arm
from gdvm.runs.shelf import Shelf, ShelvedRun
from gdvm.spec.arms import BASELINE, DEFAULT_KINDS, METHOD
from gdvm.spec.metrics import METRICS
from gdvm.spec.tasks import TASKS
from gdvm.storage import files
from gdvm.storage.reader import DamagedError
from gdvm.studies.executors.base import Executor
from gdvm.studies.grid.results import Results, StudyTrial
from gdvm.studies.grid.runner import Runner
from gdvm.studies.grid.study import LINEAR, Settings
from gdvm.studies.landscape import results as landscapes
from gdvm.studies.verdict import class_scores, splits
from gdvm.studies.verdict.result import SplitScore, Verdict
from gdvm.training.devices import Device
from gdvm.training.recipe import Recipe

_FEWEST_EXAMPLES = 30
_FEWEST_IN_A_CLASS = 5
_FEWEST_ZERO_SHOT_CLASSES = 6  # Two each to train on, to validate on and to test on.
_MODELS = (METHOD, BASELINE, LINEAR)

_Answers = dict[str, list[class_scores.Answered]]
"""Each network's answers to the test examples, split by split."""


def _folder(shelf: Shelf, name: str) -> Path:
    """One person's verdicts on a data set. They are not with the studies, which everyone sees."""
    return shelf.store.root / "verdicts" / shelf.owner / own.base(name)


def _path(shelf: Shelf, name: str) -> Path:
    return _folder(shelf, name) / f"{quote(name, safe='+')}.json"  # A backbone may have a slash.


def _copy_owner(shelf: Shelf, name: str) -> str:
    """The owner of a verdict's copy without the suspect columns, which no page lists."""
    return f"verdict of {shelf.owner} on {own.base(name)}"


def _obstacle(data: Dataset) -> str:
    """Why the data is too little to split, or "" if every split can train, tune and test."""
    y = np.concatenate([data.whole.y, data.test.y])
    counts = np.sort(class_scores.class_counts(y))[::-1]
    if len(y) < _FEWEST_EXAMPLES:
        return f"it takes {_FEWEST_EXAMPLES} examples to try, and there are {len(y)}"
    if data.task == "zeroshot":
        if (classes := np.count_nonzero(counts)) < _FEWEST_ZERO_SHOT_CLASSES:
            return f"zero-shot takes {_FEWEST_ZERO_SHOT_CLASSES} classes, and there are {classes}"
    elif np.sum(counts >= _FEWEST_IN_A_CLASS) < 2:
        return f"it takes two classes with {_FEWEST_IN_A_CLASS} examples each"
    return ""


class VerdictRunner:
    """Computes a verdict for the shelf's owner. `name` is an upload, with its backbone if any."""

    def __init__(self, name: str, shelf: Shelf, executor: Executor) -> None:
        self._shelf, self._executor = shelf, executor
        self._study = study = splits.design(name)
        data = catalogue.load(name)
        y = np.concatenate([data.whole.y, data.test.y])
        has_own_test = own.has_own_test(name)
        tested = data.test.y if has_own_test else y
        self._is_uneven = class_scores.are_uneven(tested)
        self._verdict = Verdict(
            data=name,
            title=study.title,
            task=data.task,
            metric=TASKS[data.task].scores[0],
            examples=len(y),
            settings=study.settings,
            hardware=executor.hardware(executor.device.for_data(data).precision),
            guessing=None if data.task == "zeroshot" else class_scores.guessing(tested),
            obstacle=_obstacle(data),
            own_test=len(tested) if has_own_test else 0,
            grouping=own.grouping(name),
            warnings=tuple(leak.warning for leak in own.leaks(name)),
            suspects=suspect_columns(name),
        )
        self.runner: Runner | None = None
        """This is None if there is too little data to split."""
        if self._verdict.obstacle:
            return
        try:
            plan = splits.Splits(study)
        except InputError:
            why = "a split would leave some classes without an example"
            self._verdict = replace(self._verdict, obstacle=why)
            return
        self._verdict = replace(self._verdict, overlap=plan.overlap)
        self.runner = Runner(plan, shelf.store, executor, _folder(shelf, name) / "splits")

    def run(self, report: Report = lambda *_: None) -> Verdict:
        """`report` is called a few times a second. It may raise, to stop."""
        verdict = self._verdict
        chosen = {variant: splits.choices(self._study, variant)[1] for variant in DEFAULT_KINDS}
        if self.runner:
            results = self.runner.run(report)
            chosen = {v: splits.chosen(results, v) or usual for v, usual in chosen.items()}
            verdict = replace(verdict, outcomes={v: _outcomes(results, v) for v in _MODELS})
            verdict = replace(verdict, at_edge=_at_edge(results))
            answers = self._answers(results, report)
            verdict = self._with_class_scores(verdict, results, answers)
            if verdict.own_test:
                verdict = replace(verdict, pseudovalues=self._pseudovalues(results, answers))
            if verdict.suspects:
                verdict = replace(verdict, without_suspects=self._without_suspects(report))
        store = self._shelf.store
        recipes = [splits.final_recipe(self._study, *pair) for pair in chosen.items()]
        with files.writing_to(store.root):
            run = store.join([store.add_arm(recipe, self._executor.device) for recipe in recipes])
            self._shelf.add(run, f"Final model: {verdict.title}")
            self._train(run.arms, lambda: report("Training the final model", 0, 0))
            if any("error" in (store.outcome(arm) or {}) for arm in run.arms):
                self._shelf.remove([run.id])
            else:
                verdict = replace(verdict, chosen=chosen, run=run.id, knows_every_class=True)
            verdict.write(_path(self._shelf, verdict.data))
        return verdict

    def scores_so_far(self) -> list[str]:
        """A line for each split on which all the models have been tested."""
        if not self.runner:
            return []
        verdict, results, lines = self._verdict, self.runner.results, []
        scores = {v: {o.split: o.score for o in _outcomes(results, v)} for v in _MODELS}
        noun, metric = "Seed" if verdict.own_test else "Split", METRICS[verdict.metric].title
        for split in range(self._study.seeds):
            if all(split in by_split for by_split in scores.values()):
                models = ", ".join(f"{verdict.model(v)} {scores[v][split]:.1f}%" for v in _MODELS)
                lines.append(f"{noun} {split + 1} of {self._study.seeds}, {metric}: {models}")
        return lines

    def _without_suspects(self, report: Report) -> dict[str, float]:
        """Repeat the study without the suspect columns. Empty if too little is left for that."""
        name, shelf = self._verdict.data, self._shelf
        try:
            reduced = own.keep(own.without(name, self._verdict.suspects), _copy_owner(shelf, name))
            plan = splits.Splits(splits.design(reduced))
        except InputError:
            return {}
        runner = Runner(plan, shelf.store, self._executor, _folder(shelf, name) / "splits")
        results = runner.run(
            lambda text, done, total: report(f"Without the suspect columns: {text}", done, total)
        )
        scores = {v: [outcome.score for outcome in _outcomes(results, v)] for v in _MODELS}
        return {variant: fmean(values) for variant, values in scores.items() if values}

    def _answers(self, results: Results, report: Report) -> _Answers:
        return {
            variant: [
                class_scores.answered(arm, self._shelf.store) for arm in self._arms(trials, report)
            ]
            for variant in DEFAULT_KINDS
            if (trials := _tested(results, variant))
        }

    def _pseudovalues(self, results: Results, answers: _Answers) -> dict[str, list[float]]:
        from gdvm.studies.verdict import fixed_test  # The server does without scikit-learn.

        groups = own.groups_of_test(self._study.data)
        pseudovalues: dict[str, list[float]] = {variant: [] for variant in _MODELS}
        for variant, by_seed in answers.items():
            recipe = Recipe.from_dict(_tested(results, variant)[0].recipe)
            predicted = [answered.predicted for answered in by_seed]
            pseudovalues[variant] = fixed_test.of_answers(recipe, predicted, groups)
        if trials := _tested(results, LINEAR):
            pseudovalues[LINEAR] = fixed_test.of_linear_models(trials, groups)
        return pseudovalues

    def _with_class_scores(self, verdict: Verdict, results: Results, answers: _Answers) -> Verdict:
        never = {v: class_scores.never_predicted(answers[v], results.classes) for v in answers}
        verdict = replace(
            verdict, never_predicted={v: names for v, names in never.items() if names}
        )
        if verdict.task == "zeroshot" and answers:  # Each split has other classes to guess among.
            guesses = (class_scores.guessing(truth) for _, truth in max(answers.values(), key=len))
            verdict = replace(verdict, guessing=fmean(guesses))
        if not self._is_uneven:
            return verdict
        balanced = {v: class_scores.mean_balanced_accuracy(answers[v]) for v in answers}
        linear = [(trial.test or {}).get("balanced_accuracy") for trial in _tested(results, LINEAR)]
        if shares := [share for share in linear if share is not None]:  # Older trials lack it.
            balanced[LINEAR] = 100 * fmean(shares)
        return replace(verdict, balanced=balanced)

    def _arms(self, trials: list[StudyTrial], report: Report) -> tuple[Arm, ...]:
        """The trials' arms, with their frames in the store."""
        device = self._executor.device
        arms = tuple(Arm.plan(Recipe.from_dict(trial.recipe), device) for trial in trials)
        self._train(arms, lambda: report("Training evicted models again", 0, 0))
        return arms

    def _train(self, arms: tuple[Arm, ...], on_wait: Callable[[], None]) -> None:
        waiting = [arm for arm in arms if self._shelf.store.outcome(arm) is None]
        for arm in waiting:
            order = {"do": "train", "recipe": arm.recipe.to_dict(), "device": arm.device}
            self._executor.submit(arm.id, order)
        for _ in waiting:
            while not self._executor.answer(patience=0.25):
                on_wait()


def _tested(results: Results, variant: str) -> list[StudyTrial]:
    """The variant's final trials, without those that diverged."""
    return [trial for trial in results.of({"variant": variant}, final=True) if trial.test]


def _at_edge(results: Results) -> dict[str, Settings]:
    best = {variant: splits.chosen(results, variant) for variant in _MODELS}
    return {
        variant: choice
        for variant, choice in best.items()
        if choice and splits.is_at_edge(results.study, variant, choice)
    }


def _outcomes(results: Results, variant: str) -> list[SplitScore]:
    return [
        SplitScore(
            trial.seed, trial.choice, 100 * trial.test[results.metrics[0]], trial.test["loss"]
        )
        for trial in results.of({"variant": variant}, final=True)
        if trial.test
    ]


def stored(name: str, shelf: Shelf) -> Verdict | None:
    """The verdict that the shelf's owner last got on this data set."""
    try:
        return Verdict.read(_path(shelf, name))
    except (OSError, DamagedError):
        return None


def latest(name: str, shelf: Shelf) -> str | None:
    """The form of the name, with or without a backbone, that last got a verdict."""
    newest_first = files.newest_first(_folder(shelf, name), ".json")
    return next((unquote(path.stem) for path, _ in newest_first), None)


def runs_on(name: str, shelf: Shelf) -> list[ShelvedRun]:
    """The shelf's runs on any split of the upload, through any backbone."""
    on_uploads = (entry for entry in shelf.entries() if own.is_own(entry.run.recipe.data))
    return [entry for entry in on_uploads if own.base(entry.run.recipe.data) == own.base(name)]


def discard(name: str, shelf: Shelf) -> None:
    """Delete one person's upload, with their verdicts on it and the runs that need it.

    Its landscape goes when the last person who has the upload deletes it.
    """
    name, store = own.base(name), shelf.store
    landscape = landscapes.folder(store, name)
    trained = []
    for path in [*_folder(shelf, name).glob("splits/*.json"), *landscape.glob("parts/*.json")]:
        with suppress(InputError, OSError):
            results = Results.read(path)
            device = Device(*results.device)
            for trial in results.trials:
                arm = Arm.plan(Recipe.from_dict(trial.recipe), device, version=results.version)
                trained.append(arm.id)
    shelf.remove([entry.run.id for entry in runs_on(name, shelf)])
    shutil.rmtree(_folder(shelf, name), ignore_errors=True)
    own.remove(name, shelf.owner)
    for copy in own.owned_by(_copy_owner(shelf, name)):
        own.remove(copy.name, _copy_owner(shelf, name))
    if not catalogue.is_present(name):  # Nobody else has uploaded the same.
        shutil.rmtree(landscape, ignore_errors=True)
        for arm_id in set(trained):
            store.remove_arm(arm_id)
