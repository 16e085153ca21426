"""Settings, variants, metrics and scores as tables and figures name them."""

from collections.abc import Iterable, Mapping
from typing import Any

from gdvm.analysis.intervals import Estimate
from gdvm.analysis.tasks import MultiClass, MultiLabel

METRICS = {task.metric: task.metric_title for task in (MultiClass, MultiLabel)}
METRICS["macro_f1"] = "macro-F1"
_SETTINGS = {
    "n_train": "examples",
    "beta": "β",
    "latent_dim": "dimensions",
    "latent_relu": "latent ReLU",
    "kl_reduction": "KL reduction",
}


def setting(name: str) -> str:
    return _SETTINGS.get(name, name.replace("_", " "))


def value(of: Any) -> str:
    if isinstance(of, bool):
        return "on" if of else "off"
    return f"{of:,}" if isinstance(of, int) else f"{of:g}" if isinstance(of, float) else str(of)


def values(of: Iterable[Any]) -> str:
    return "/".join(map(value, of))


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


def variant(name: str) -> str:
    return name if name == "linear" else name.upper()


def settings(of: Mapping[str, Any]) -> str:
    """As in "GDVM, examples 500, β 0.1"."""
    return ", ".join(
        variant(v) if name == "variant" else f"{setting(name)} {value(v)}" for name, v in of.items()
    )
