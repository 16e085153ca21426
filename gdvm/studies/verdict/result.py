"""Does GDVM help on this data? The answer, from the scores on repeated splits."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple, Self

from gdvm.analysis.intervals import Estimate, differences, estimate, mean_difference
from gdvm.data.own.import_notes import listed
from gdvm.spec.arms import BASELINE, KINDS, METHOD
from gdvm.spec.metrics import METRICS
from gdvm.storage import files
from gdvm.storage.reader import Format
from gdvm.studies.grid.study import LINEAR, Settings
from gdvm.studies.report import wording
from gdvm.studies.report.tables import TextTable

_WIDEST_MARGIN = 4.0
"""The widest margin, in points, at which an interval around zero means no clear difference."""
# The textbook correction lets unstable learners claim up to 8% false differences at a stated 5%.
# benchmarks/coverage.py shows what this factor on the overlap makes of that.
_CAUTION = 1.5
_NEAR_CHANCE = 2.0  # Points.


class SplitScore(NamedTuple):
    """The scores of one model on one split's test points."""

    split: int
    choice: Settings
    score: float
    """The task's main score, in percent."""
    loss: float


def cautious_gain(gains: Sequence[float], overlap: float, examples: int) -> Estimate:
    """A difference in points, with an interval that allows for the overlap of the splits.

    It is never narrower than three examples each way. Models that agree on all n examples have
    no spread, and may still disagree on 3/n of new ones.
    """
    gain = mean_difference(gains, _CAUTION * overlap)
    return gain._replace(margin=max(gain.margin or 0.0, 300 / examples))


def fixed_test_gain(gains: Sequence[float], by_fold: Sequence[float], examples: int) -> Estimate:
    """A difference in points on one test set. Its variances over seeds and over test groups add.

    `by_fold` holds the differences of the pseudovalues from `fixed_test`.
    """
    gain = estimate(gains)
    test_margin = estimate(by_fold).margin if len(by_fold) > 1 else 100.0
    margin = math.hypot(gain.margin or 0.0, test_margin or 0.0)
    return gain._replace(margin=max(margin, 300 / examples))


def answer(gain: Estimate | None) -> str:
    if gain is None or gain.margin is None:
        return "too little data"
    if abs(gain.mean) > gain.margin:
        return "helps" if gain.mean > 0 else "hurts"
    return "no clear difference" if gain.margin <= _WIDEST_MARGIN else "too little data"


@dataclass(frozen=True, kw_only=True)
class Verdict:
    data: str
    title: str
    task: str
    metric: str
    examples: int
    settings: Settings
    """The settings that both networks share."""
    hardware: str
    outcomes: dict[str, list[SplitScore]] = field(default_factory=dict)
    """Each variant's scores. A split on which a model diverged is missing from its list."""
    overlap: float = 0.0
    own_test: int = 0
    """The size of the user's own test set, on which every seed was tested. 0 for random splits."""
    pseudovalues: dict[str, list[float]] = field(default_factory=dict)
    """With the user's own test set: how each variant's score varies over its groups."""
    grouping: tuple[str, ...] = ()
    """Sentences on which examples stayed together, and why."""
    guessing: float | None = None
    """The best score of giving every example the same answer."""
    balanced: dict[str, float] = field(default_factory=dict)
    """Each variant's balanced accuracy in percent, if the classes are uneven."""
    never_predicted: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each network, the tested classes that it never gave as an answer."""
    at_edge: dict[str, Settings] = field(default_factory=dict)
    """The variants whose best setting is the first or last that was tried, with that setting."""
    obstacle: str = ""
    """Why the data could not be split, if it could not."""
    chosen: dict[str, Settings] = field(default_factory=dict)
    """The final models' settings, by variant."""
    run: str | None = None
    """The run id of the final models."""
    knows_every_class: bool = False
    """Whether the final models trained on every class. Older zero-shot ones did not."""
    warnings: tuple[str, ...] = ()
    """Warnings about columns that may give the label away."""
    suspects: tuple[str, ...] = ()
    """The columns that the warnings name."""
    without_suspects: dict[str, float] = field(default_factory=dict)
    """Each variant's mean score when it is tuned, trained and tested without those columns."""

    def model(self, variant: str) -> str:
        if variant != LINEAR:
            return KINDS[variant].name
        return "ridge regression" if self.task == "zeroshot" else "logistic regression"

    def mean(self, variant: str, metric_field: str = "score") -> float | None:
        values = [getattr(outcome, metric_field) for outcome in self.outcomes.get(variant, ())]
        return fmean(values) if values else None

    def differences(self, other: str, metric_field: str = "score") -> list[float]:
        """GDVM's `score` or `loss` minus the other model's, split by split."""
        ours, theirs = (
            {
                outcome.split: getattr(outcome, metric_field)
                for outcome in self.outcomes.get(variant, ())
            }
            for variant in (METHOD, other)
        )
        return differences(ours, theirs)

    def gain(self, other: str = BASELINE) -> Estimate | None:
        gains = self.differences(other)
        if len(gains) < 2:
            return None
        if not self.own_test:
            return cautious_gain(gains, self.overlap, self.examples)
        pairs = zip(self.pseudovalues[METHOD], self.pseudovalues[other], strict=True)
        return fixed_test_gain(gains, [ours - theirs for ours, theirs in pairs], self.own_test)

    @property
    def sentence(self) -> str:
        gain, metric = self.gain(), METRICS[self.metric].title
        if gain is None or gain.ends is None:
            why = self.obstacle or "the networks diverged on nearly every split"
            return f"There is too little data to tell whether GDVM helps: {why}."
        low, high = gain.ends
        range_around_zero = f"from {-low:.1f} points below the CNN’s to {high:.1f} above"
        near, far = sorted(map(abs, gain.ends))
        clear_difference = (
            f"its {metric} is {abs(gain.mean):.1f} points {'above' if gain.mean > 0 else 'below'} "
            f"the CNN’s (95% interval {near:.1f} to {far:.1f})"
        )
        return {
            "helps": f"GDVM helps here: {clear_difference}.",
            "hurts": f"GDVM does not help here: {clear_difference}.",
            "no clear difference": f"GDVM makes no clear difference here: its {metric} lies "
            f"somewhere {range_around_zero}.",
            "too little data": f"There is too little data to tell: GDVM’s {metric} could be "
            f"anywhere {range_around_zero}.",
        }[answer(gain)]

    @property
    def remarks(self) -> list[str]:
        """Other clear findings that would change a decision. Warnings of leaks come first."""
        remarks = list(self.warnings)
        if remarks and self.outcomes:
            remarks[0] = f"These scores may not hold for new examples. {remarks[0]}"
        if self.without_suspects:
            scores = (
                f"{score:.1f}% for {self.model(v)}" for v, score in self.without_suspects.items()
            )
            remarks.append(
                f"Without {listed(self.suspects)}, the {METRICS[self.metric].title} is "
                f"{', '.join(scores)}."
            )
        # On one test set, the losses' spread over seeds says too little.
        if not self.own_test and len(losses := self.differences(BASELINE, "loss")) > 1:
            change = mean_difference(losses, _CAUTION * self.overlap)
            if abs(change.mean) > max(change.margin or 0, 0.005):
                remarks.append(
                    f"GDVM’s {self._loss} is clearly {'higher' if change.mean > 0 else 'lower'}: "
                    f"{self.mean(METHOD, 'loss'):.2f} against {self.mean(BASELINE, 'loss'):.2f}."
                )
        if gain := self.gain(LINEAR):
            linear = f"A plain {self.model(LINEAR)}"
            if answer(gain) == "hurts":
                remarks.append(f"{linear} beats GDVM by {-gain.mean:.1f} points.")
            elif gain.mean <= 0:
                remarks.append(f"{linear} did at least as well as GDVM.")
        return [*remarks, *self._at_chance(), *self._unused_classes(), *self._at_edge()]

    def _at_chance(self) -> list[str]:
        if self.guessing is None or not self.outcomes:
            return []
        commonest = "labels" if self.task == "multilabel" else "class"
        guess = f"always naming the commonest {commonest} ({self.guessing:.1f}%)"
        if max(self.mean(v) or 0 for v in self.outcomes) <= self.guessing + _NEAR_CHANCE:
            return [f"No model does much better than {guess}. Check the labels."]
        at_chance = []
        for variant in (METHOD, BASELINE):
            if leads := [split.score - self.guessing for split in self.outcomes.get(variant, ())]:
                lead = estimate(leads, self.overlap)
                if lead.mean <= max(lead.margin or 0, _NEAR_CHANCE):
                    at_chance.append(self._subject(variant))
        if not at_chance:
            return []
        verb = "are" if len(at_chance) > 1 else "is"
        sentence = f"{' and '.join(at_chance)} {verb} at chance: not clearly better than {guess}."
        return [sentence[0].upper() + sentence[1:]]

    def _unused_classes(self) -> list[str]:
        by_classes: dict[tuple[str, ...], list[str]] = {}
        for variant in (METHOD, BASELINE):
            if classes := self.never_predicted.get(variant):
                by_classes.setdefault(classes, []).append(self._subject(variant))
        return [
            f"In the tests, {' and '.join(models)} never predicted {listed(classes)}."
            for classes, models in by_classes.items()
        ]

    def _at_edge(self) -> list[str]:
        edges = [f"{wording.settings(c)} for {self._subject(v)}" for v, c in self.at_edge.items()]
        if not edges:
            return []
        return [
            f"The best setting lies at the edge of those tried ({'; '.join(edges)}), so a value "
            "beyond it might do better."
        ]

    def _subject(self, variant: str) -> str:
        return "the CNN" if variant == BASELINE else self.model(variant)

    @property
    def about_the_model(self) -> str:
        if self.run is None:
            return "There is no final model: its training diverged. Look for extreme values."
        chosen_as = (
            "the best on average over the splits’ validation points"
            if self.outcomes
            else "the default"
        )
        trained_on = f"all {self.examples:,} examples, so their own scores are not held out"
        if self.task == "zeroshot" and not self.knows_every_class:
            trained_on = (
                "every example of the seen classes; the unseen ones had a say in that choice"
            )
        settings = wording.settings(self.chosen[METHOD])
        return (
            f"The final GDVM has {settings}, {chosen_as}. "
            f"It and a CNN were trained on {trained_on}."
        )

    @property
    def _loss(self) -> str:
        return "squared error" if self.task == "zeroshot" else "log-loss"

    def records(self) -> list[dict[str, Any]]:
        """A record for each model, with unformatted numbers. `gain` is GDVM's over that model."""
        records = []
        for variant, outcomes in self.outcomes.items():
            score = estimate([outcome.score for outcome in outcomes]) if outcomes else None
            gain = None if variant == METHOD else self.gain(variant)
            low, high = (gain and gain.ends) or (None, None)
            records.append(
                {"variant": variant, "metric": self.metric, "splits": len(outcomes)}
                | {"mean": score and score.mean, "deviation": score and score.deviation}
                | {"loss": self.mean(variant, "loss"), "gain": gain and gain.mean}
                | {"low": low, "high": high}
            )
            if self.balanced:
                records[-1]["balanced_accuracy"] = self.balanced.get(variant)
            if self.suspects:
                records[-1]["suspect_columns"] = "; ".join(self.suspects)
                records[-1]["mean_without_suspects"] = self.without_suspects.get(variant)
        return records

    def table(self) -> TextTable:
        rows = []
        for variant, outcomes in self.outcomes.items():
            scores, loss = [outcome.score for outcome in outcomes], self.mean(variant, "loss")
            gain = None if variant == METHOD else self.gain(variant)
            picks = Counter(wording.settings(outcome.choice) for outcome in outcomes).most_common(1)
            optional = {}
            if self.balanced:
                score = self.balanced.get(variant)
                optional["balanced accuracy, %"] = "" if score is None else f"{score:.1f}"
            if self.suspects:
                score = self.without_suspects.get(variant)
                heading = f"without {listed(self.suspects, 2)}, %"
                optional[heading] = "" if score is None else f"{score:.1f}"
            rows.append(
                {
                    "model": self.model(variant),
                    f"held-out {METRICS[self.metric].title}, %": (
                        wording.spread(estimate(scores), 1) if scores else "diverged"
                    ),
                    **optional,
                    "GDVM’s gain [95%]": wording.gain(gain, 1),
                    self._loss: "" if loss is None else f"{loss:.3f}",
                    "chosen most": "".join(f"{pick} ({times}×)" for pick, times in picks),
                }
            )
        splits = max(map(len, self.outcomes.values()), default=0)
        note = (
            f"Mean ± deviation over {splits} splits of {self.examples:,} examples. Each split "
            "tunes its models on its own validation points; the intervals allow for the splits’ "
            "overlap."
        )
        if self.own_test:
            note = (
                f"Mean ± deviation over {splits} seeds, on your own {self.own_test:,} test "
                "examples. The intervals allow for the luck of both the seeds and the test set."
            )
        notes = [f"{note} Trained on {self.hardware}.", *self.grouping]
        if self.suspects:
            notes.append(f"The label may be given away by {listed(self.suspects)}.")
        return TextTable(f"Does GDVM help on {self.title}?", rows, notes)

    def summary(self) -> dict[str, Any]:
        """What `gdvm study PATH --json` prints."""
        return {
            "verdict": answer(self.gain()),
            "sentence": self.sentence,
            "remarks": self.remarks,
            "warnings": list(self.warnings),
            "grouping": list(self.grouping),
            "data": self.data,
            "task": self.task,
            "n_samples": self.examples,
            "models": self.records(),
            "settings": self.settings,
            "beta": self.chosen.get(METHOD, {}).get("beta"),
            "run_id": self.run,
        }

    def write(self, path: Path) -> None:
        files.write_record(path, asdict(self))

    @classmethod
    def read(cls, path: Path) -> Self:
        """A verdict that cannot be put into words and a table counts as damaged."""
        stored = Format(cls, "Ask for the verdict again.", lambda v: (v.summary(), v.table()))
        return stored.read(path)
