"""The arithmetic in a lesson's conditions and sentences.

A formula has numbers, the names of quantities, + − * /, comparisons, `and`, `or`, `not` and the
functions below. Python's parser reads it, and anything else is refused; it is never executed.
"""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from gdvm.analysis.intervals import mean_difference
from gdvm.errors import InputError
from gdvm.lessons import syntax

Values = Mapping[str, float]

_LONGEST = 400
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.Not: operator.not_,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
# These range over several runs: a student's in a step, or a claim's seeds.
_OVER_RUNS: dict[str, Callable[[list[float]], float | None]] = {
    "mean": fmean,
    "least": min,
    "most": max,
    "margin": lambda values: mean_difference(values).margin,
    "count": lambda values: sum(map(bool, values)),
}
_FUNCTIONS: dict[str, Callable[[float], float]] = {
    "abs": abs,
    "sqrt": math.sqrt,
    "log": math.log,
    "exp": math.exp,
}
_PLACEHOLDER = re.compile(r"\{\{(.*?)\}\}", re.DOTALL)


class NoValueError(LookupError):
    """These runs do not have what a formula asks for."""


def number(value: float) -> str:
    """The value with three significant digits, and no exponent where that can be avoided."""
    if 0 < abs(value) < 1e-6:
        return f"{value:.0e}".replace("-", "−")
    digits = max(0, 2 - math.floor(math.log10(abs(value)))) if value else 0
    text = f"{value:,.{digits}f}"
    return (text.rstrip("0").rstrip(".") if digits else text).replace("-", "−")


STYLES: dict[str, Callable[[float], str]] = {
    "number": number,
    "percent": lambda value: f"{value:z.1%}".replace("-", "−"),
    "points": lambda value: f"{100 * value:z.1f}".replace("-", "−"),
}


def _names(node: ast.expr) -> Iterator[str]:
    """The quantities that a formula names. Raises ValueError at anything but arithmetic."""
    parts: Sequence[ast.expr] = ()
    match node:
        case ast.Name() | ast.Attribute() if re.fullmatch(r"[\w.]+", ast.unparse(node)):
            yield ast.unparse(node)
        case ast.Constant(int() | float() as value) if abs(value) < 1e30:
            pass
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            parts = left, right
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            parts = (operand,)
        case ast.BoolOp(_, values):
            parts = values
        case ast.Compare(left, ops, others) if all(type(op) in _OPERATORS for op in ops):
            parts = left, *others
        case ast.Call(ast.Name(name), [argument], []) if name in _FUNCTIONS:
            parts = (argument,)
        case ast.Call(ast.Name(name), [_] | [_, _] as arguments, []) if name in _OVER_RUNS:
            parts = arguments
        case _:
            raise ValueError(node)
    for part in parts:
        yield from _names(part)


def _value(node: ast.expr, run: Values, runs: Sequence[Values]) -> float:
    def value_of(part: ast.expr) -> float:
        return _value(part, run, runs)

    match node:
        case ast.Constant(int() | float() as value):
            return value
        case ast.BinOp(left, op, right):
            return float(_OPERATORS[type(op)](value_of(left), value_of(right)))
        case ast.UnaryOp(op, operand):
            return float(_OPERATORS[type(op)](value_of(operand)))
        case ast.BoolOp(op, values):
            return (all if isinstance(op, ast.And) else any)(map(value_of, values))
        case ast.Compare(left, ops, others):
            pairs = zip(ops, [left, *others], others, strict=False)
            return all(_OPERATORS[type(op)](value_of(a), value_of(b)) for op, a, b in pairs)
        case ast.Call(ast.Name(name), [argument]) if name in _FUNCTIONS:
            return _FUNCTIONS[name](value_of(argument))
        case ast.Call(ast.Name(name), [argument, *conditions]):
            chosen = [
                other
                for other in runs
                if all(_value(condition, other, runs) for condition in conditions)
            ]
            results = [_value(argument, other, runs) for other in chosen]
            if (
                result := _OVER_RUNS[name](results) if results or name == "count" else None
            ) is None:
                raise NoValueError(ast.unparse(node))
            return result
    if (name := ast.unparse(node)) not in run:
        raise NoValueError(name)
    return run[name]


@dataclass(frozen=True)
class Formula:
    text: str
    names: frozenset[str]
    _tree: ast.expr = field(compare=False, repr=False)

    @classmethod
    def parse(cls, text: str) -> "Formula":
        text = " ".join(text.replace("−", "-").split())
        try:
            if len(text) > _LONGEST:
                raise ValueError(text)
            tree = syntax.expression(text)
            return cls(text, frozenset(_names(tree)), tree)
        except (SyntaxError, ValueError, RecursionError):
            raise InputError(
                f"{text[:60]!r} is not a formula. Use numbers, quantities such as cnn.loss, "
                f"+ - * /, < > ==, and, or, not, and the functions "
                f"{', '.join([*_FUNCTIONS, *_OVER_RUNS])}."
            ) from None

    @property
    def is_over_runs(self) -> bool:
        """Whether it has a function such as `mean`, which ranges over several runs."""
        return any(getattr(node, "id", "") in _OVER_RUNS for node in ast.walk(self._tree))

    def value(self, run: Values, runs: Sequence[Values] = ()) -> float:
        """The value for one run among `runs`. Raises NoValueError if it has none."""
        try:
            value = _value(self._tree, run, runs or [run])
        except (ArithmeticError, ValueError):
            value = math.nan
        if not math.isfinite(value):
            raise NoValueError(self.text)
        return value


@dataclass(frozen=True)
class Sentence:
    """Text in which `{{ formula }}` or `{{ formula | style }}` stands for a number."""

    parts: tuple[str | tuple[Formula, str], ...]

    @classmethod
    def parse(cls, text: str) -> "Sentence":
        parts: list[str | tuple[Formula, str]] = []
        for index, part in enumerate(_PLACEHOLDER.split(text)):
            formula, _, style = part.partition("|")
            if index % 2 == 0 and "{{" in part:
                raise InputError("A {{ is never closed. Add }} after the formula.")
            if index % 2 and (style := style.strip() or "number") not in STYLES:
                raise InputError(f"After |, write one of {', '.join(STYLES)}; got {style!r}.")
            parts.append((Formula.parse(formula), style) if index % 2 else part)
        return cls(tuple(parts))

    @property
    def names(self) -> set[str]:
        return {name for part in self.parts if not isinstance(part, str) for name in part[0].names}

    def fill(self, run: Values, runs: Sequence[Values] = ()) -> str:
        return "".join(
            part if isinstance(part, str) else STYLES[part[1]](part[0].value(run, runs))
            for part in self.parts
        )
