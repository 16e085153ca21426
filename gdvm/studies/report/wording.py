"""How settings, variants and scores are written in tables and figures."""

from collections.abc import Iterable, Mapping
from typing import Any

from gdvm.analysis.intervals import Estimate
from gdvm.spec.recipe import show, word
from gdvm.studies.grid import study_arms
from gdvm.studies.grid.results import Results


def values(setting_values: Iterable[Any]) -> str:
    return "/".join(map(show, setting_values))


def signed(number: float, style: str = "+.2f") -> str:
    return format(number, style.replace(".", "z.")).replace("-", "−")


def spread(score: Estimate, digits: int = 2) -> str:
    """A mean and its standard deviation, as in "91.00 ± 1.41"."""
    numbers = (score.mean,) if score.deviation is None else (score.mean, score.deviation)
    return " ± ".join(f"{number:.{digits}f}" for number in numbers)


def gain(difference: Estimate | None, digits: int = 2) -> str:
    """A difference and its interval, as in "+1.20 [−0.10, +2.50]"."""
    if difference is None:
        return ""
    mean, *ends = (
        signed(number, f"+.{digits}f") for number in (difference.mean, *(difference.ends or ()))
    )
    return f"{mean} [{', '.join(ends)}]" if ends else mean


def sketches(results: Results) -> str:
    """The caption of a study's pictures."""
    points = "test" if results.study.validation == "split" else "validation"
    notes = " ".join(dict.fromkeys(sketch.note for sketch in results.sketches))
    return f"The first seed’s {points} points. {notes}"


def variant(name: str) -> str:
    return study_arms.title(name)


def settings(by_name: Mapping[str, Any]) -> str:
    """Settings and their values, as in "GDVM, examples 500, β 0.1"."""
    return ", ".join(
        variant(value) if name == "variant" else f"{word(name)} {show(value)}"
        for name, value in by_name.items()
    )
