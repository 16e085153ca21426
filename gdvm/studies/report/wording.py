"""Cells, variants and scores as tables and figures name them."""

from collections.abc import Iterable, Mapping
from typing import Any

from gdvm.analysis.intervals import Estimate
from gdvm.spec.arms import KINDS
from gdvm.spec.recipe import show, word
from gdvm.studies.grid.results import Results


def values(of: Iterable[Any]) -> str:
    return "/".join(map(show, of))


def signed(number: float, style: str = "+.2f") -> str:
    return format(number, style.replace(".", "z.")).replace("-", "−")


def spread(score: Estimate, digits: int = 2) -> str:
    """As in "91.00 ± 1.41"."""
    figures = (score.mean,) if score.deviation is None else (score.mean, score.deviation)
    return " ± ".join(f"{each:.{digits}f}" for each in figures)


def gain(of: Estimate | None, digits: int = 2) -> str:
    """As in "+1.20 [−0.10, +2.50]"."""
    if of is None:
        return ""
    mean, *ends = (signed(each, f"+.{digits}f") for each in (of.mean, *(of.ends or ())))
    return f"{mean} [{', '.join(ends)}]" if ends else mean


def sketches(results: Results) -> str:
    """The caption of a study's pictures."""
    points = "test" if results.study.validation == "split" else "validation"
    notes = " ".join(dict.fromkeys(sketch.note for sketch in results.sketches))
    return f"The first seed’s {points} points. {notes}"


def variant(name: str) -> str:
    return KINDS[name].name if name in KINDS else name


def settings(of: Mapping[str, Any]) -> str:
    """As in "GDVM, examples 500, β 0.1"."""
    return ", ".join(
        variant(v) if name == "variant" else f"{word(name)} {show(v)}" for name, v in of.items()
    )
