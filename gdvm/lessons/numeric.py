"""The right answer of a numeric question: a formula over the student's run, and a tolerance.

It is kept as text, such as `gdvm.kl / latent_dim ± 5%`, wherever a prediction keeps its right
option. Worked out for one run it is text of the same form, such as `0.423 ± 0.021`.
"""

import math
import re
from dataclasses import dataclass

from gdvm.errors import InputError
from gdvm.lessons.formula import Formula, NoValueError, Values
from gdvm.lessons.lesson import NumberForm

_IN_HUNDREDTHS = ("percent", "points")
_TOLERANCE = re.compile(r"(\d{0,15}\.?\d{1,15}(?:e-?\d\d?)?) ?(%?)")


@dataclass(frozen=True)
class RightNumber:
    formula: Formula
    unit: str
    """With "percent" or "points", a share of 0.85 is answered as 85. Otherwise it is empty."""
    tolerance: float
    is_relative: bool

    @classmethod
    def parse(cls, text: str) -> "RightNumber":
        answer, _, tolerance = text.rpartition("±")
        formula, unit = parse_answer(answer)
        if not (match := _TOLERANCE.fullmatch(tolerance.strip())):
            raise InputError("Write the tolerance as in 0.05, or as in 5% of the right value.")
        if match[2] and unit:
            raise InputError(f"Beside | {unit}, a tolerance is in points. Write it without the %.")
        return cls(formula, unit, float(match[1]) / (100 if match[2] else 1), bool(match[2]))

    @property
    def form(self) -> NumberForm:
        within = (
            f"{100 * self.tolerance:g}% of the right value"
            if self.is_relative
            else f"{self.tolerance:g}"
        )
        advice = f"Be exact to within {within}{' points' if self.unit else ''}."
        return NumberForm(self.formula.names, self.unit, advice if self.tolerance else "Be exact.")

    def for_run(self, run: Values) -> str:
        """The value and the tolerance, as a student is told them. Empty if the run has none."""
        try:
            value = self.formula.value(run) * (100 if self.unit else 1)
        except NoValueError:
            return ""
        tolerance = self.tolerance * (abs(value) if self.is_relative else 1)
        decimals = max(0, 1 - math.floor(math.log10(tolerance))) if tolerance else 10
        return f"{round(value, decimals):z.15g} ± {round(tolerance, decimals):.15g}"


def parse_answer(text: str) -> tuple[Formula, str]:
    """The formula of an `answer:` line, and its unit."""
    formula, _, unit = (part.strip() for part in text.partition("|"))
    if unit not in ("", *_IN_HUNDREDTHS):
        raise InputError(f"After |, write {' or '.join(_IN_HUNDREDTHS)}; got {unit!r}.")
    parsed = Formula.parse(formula)
    if parsed.is_over_runs:
        raise InputError("A right answer comes from one run. Leave out mean, count and the like.")
    return parsed, unit


def is_within(answer: str, right: str) -> bool:
    """Whether the answer meets a value and a tolerance. See also assets/web/lesson/numbers.js."""
    try:
        value, tolerance = map(float, right.split("±"))
        return abs(float(answer) - value) <= tolerance * (1 + 1e-9)
    except ValueError:
        return False
