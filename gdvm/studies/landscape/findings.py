"""What a landscape shows: GDVM's paired difference in each cell, and the sentence for a grid."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean, median
from typing import Literal, NamedTuple

from gdvm.analysis import intervals
from gdvm.analysis.diagnosis import EMPTY_KL
from gdvm.analysis.intervals import Estimate
from gdvm.spec.arms import BASELINE, KINDS, METHOD
from gdvm.spec.recipe import word
from gdvm.spec.tasks import TASKS
from gdvm.studies.landscape.design import TUNED_WEIGHTS
from gdvm.studies.landscape.measures import Measure
from gdvm.studies.landscape.results import Landscape, TunedArm

Outcome = Literal["better", "worse", "unclear"]

_WORDS = {"better": "better", "worse": "worse", "unclear": "not clearly different"}


class Cell(NamedTuple):
    """One GDVM against one opponent, in one measure."""

    gdvm: TunedArm
    opponent: TunedArm
    measure: Measure
    difference: Estimate | None
    """GDVM's test value minus the opponent's, seed by seed. None if no seed has both."""

    @property
    def outcome(self) -> Outcome:
        """A cell is "unclear" where the 95% interval includes zero, so that it could be luck."""
        if not self.difference or intervals.verdict(self.difference) not in ("better", "worse"):
            return "unclear"
        is_higher = self.difference.mean > 0
        return "worse" if is_higher == self.measure.lower_is_better else "better"


def compare(gdvm: TunedArm, opponent: TunedArm, measure: Measure) -> Cell:
    difference = intervals.paired(gdvm.by_seed(measure.metric), opponent.by_seed(measure.metric))
    return Cell(gdvm, opponent, measure, difference)


def row(landscape: Landscape, size: int, dimension: int, kind: str, measure: Measure) -> list[Cell]:
    """A cell for each weight, against the opponent of that `kind`."""
    (opponent,) = landscape.select(kind, size, dimension)
    return [compare(gdvm, opponent, measure) for gdvm in landscape.select(METHOD, size, dimension)]


def tuned(cells: Sequence[Cell]) -> Cell:
    """The cell of a row whose β does best on validation data, among as many as a rival tries."""
    first = (len(cells) - TUNED_WEIGHTS) // 2
    return max(cells[first : first + TUNED_WEIGHTS], key=lambda cell: cell.gdvm.validation or 0)


def has_collapsed(gdvm: TunedArm) -> bool:
    """Whether z carries almost nothing of the input in most seeds. μ may still be accurate."""
    kl = gdvm.by_seed("kl")
    return bool(kl) and median(kl.values()) < EMPTY_KL


def typical_seed(landscape: Landscape, size: int, dimension: int) -> int:
    """The seed whose differences from the CNN lie nearest the row's means, in the task's score."""
    score = TASKS[landscape.task].scores[0]
    cnn = landscape.select(BASELINE, size, dimension)[0].by_seed(score)
    distances = dict.fromkeys(cnn, 0.0)
    for gdvm in landscape.select(METHOD, size, dimension):
        if has_collapsed(gdvm):  # Its scores vary so widely that it alone would pick the seed.
            continue
        gains = {seed: s - cnn[seed] for seed, s in gdvm.by_seed(score).items() if seed in cnn}
        for seed in distances:
            distances[seed] += abs(gains[seed] - fmean(gains.values())) if seed in gains else 1
    return min(distances, key=distances.__getitem__, default=0)


def opponent_title(kind: str) -> str:
    """The rival's name within a sentence: "the CNN", or "dropout"."""
    return f"the {KINDS[kind].name}" if kind == BASELINE else word(kind)


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _by_outcome(outcomes: Mapping[int, Outcome]) -> str:
    """A summary such as "better in 8 and 64 dimensions; worse in 2 dimensions"."""
    clauses = []
    for outcome, words in _WORDS.items():
        if dimensions := [str(d) for d in outcomes if outcomes[d] == outcome]:
            clauses.append(f"{words} in {_listed(dimensions)} dimensions")
    return "; ".join(clauses)


def sentence(rows: Sequence[Sequence[Cell]]) -> str:
    """What one grid shows with β tuned, and any clear result of a row that the tuned β hides."""
    when_tuned: dict[int, Outcome] = {}
    hidden: dict[int, Outcome] = {}
    for cells in rows:
        dimension = cells[0].gdvm.latent_dim
        when_tuned[dimension] = tuned(cells).outcome
        usual, count = Counter(cell.outcome for cell in cells).most_common(1)[0]
        if count > len(cells) / 2 and usual not in ("unclear", when_tuned[dimension]):
            hidden[dimension] = usual
    gdvm, opponent, measure, _ = rows[0][0]
    finding = (
        f"Against {opponent_title(opponent.kind)} with {gdvm.n_train:,} examples, a tuned GDVM’s "
        f"{measure.title} is {_by_outcome(when_tuned)}."
    )
    if hidden:
        return f"{finding} With most other values of β, it is {_by_outcome(hidden)}."
    return finding
