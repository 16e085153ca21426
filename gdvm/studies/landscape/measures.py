"""The measures that a landscape can be coloured by, and how their values are written."""

from typing import NamedTuple

from gdvm.spec.metrics import METRICS, SEPARATIONS
from gdvm.spec.tasks import TASKS
from gdvm.studies.report.wording import signed


class Measure(NamedTuple):
    metric: str
    title: str
    """The measure's name within a sentence."""
    large: float
    """The difference that gets the strongest colour, whether it is a win or a loss."""
    is_share: bool = False
    """Whether its values are written in percent, and its differences in points."""
    lower_is_better: bool = False
    separation: str = ""
    """The measure's key in `SEPARATIONS`, if it is one of them."""

    def spell(self, value: float) -> str:
        return f"{value:.1%}" if self.is_share else signed(value, ".2f")

    def spell_difference(self, value: float) -> str:
        """Write a difference with its sign, even if it rounds to zero: that may decide a cell."""
        text = f"{100 * value:+.1f}" if self.is_share else f"{value:+.2f}"
        return text.replace("-", "−")

    @property
    def unit(self) -> str:
        """What follows a difference in a sentence."""
        return " points" if self.is_share else ""


def measures(task: str) -> list[Measure]:
    """The task's score comes first."""
    score = TASKS[task].scores[0]
    listed = [
        Measure(score, METRICS[score].title, 0.05, is_share=True),
        Measure("loss", TASKS[task].loss, 1.0, lower_is_better=True),
    ]
    for key, separation in SEPARATIONS.items():
        is_share = separation.scale == "share"
        metric, title = separation.metric.format(score), f"separation by {separation.phrase}"
        listed.append(Measure(metric, title, 0.05 if is_share else 0.25, is_share, separation=key))
    return listed
