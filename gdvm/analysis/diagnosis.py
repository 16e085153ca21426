"""The sentence that says what a comparison's validation curves show so far."""

import math
from collections.abc import Mapping, Sequence
from statistics import median
from typing import NamedTuple

from gdvm.analysis.tasks import MultiClass, MultiLabel, Task, ZeroShot
from gdvm.spec.metrics import SEPARATIONS
from gdvm.spec.tasks import TASKS

Metrics = Mapping[str, float]
History = Sequence[Metrics]

EMPTY_KL = 0.05  # Nats. Telling two classes apart takes log 2 = 0.69.
_SETTLED_EPOCH = 5  # Before this, the curves may only show that training has not got going.
_RAISED, _WITHDRAWN = 1.2, 1.1  # Two thresholds, so that a noisy loss does not toggle the finding.
_LEAST_RISE = 0.03
_FEW_POINTS = 200
_DEAD_SPREAD = 1e-4
_VANISHED_SIGMA = 0.02
_HEAVY = 0.25  # The weight on the summed KL from which β may be blamed for a collapse.


class CurveTerms(NamedTuple):
    """How to read a task's curves, and what to call them."""

    task: Task = MultiClass()
    nats: float = 1
    """About how many nats one unit of the task's loss is worth."""
    points: str = "held-out"
    size: int = 1000
    """How many points the scores are taken on."""

    @classmethod
    def of(cls, task: Task, outputs: int) -> "CurveTerms":
        if isinstance(task, ZeroShot):  # As a Gaussian's, with the variance of a unit vector.
            return cls(task, outputs / 2, TASKS[task.name].points)
        return cls(task, outputs if isinstance(task, MultiLabel) else 1)


_MULTI_CLASS = CurveTerms()


def is_collapsed(now: Metrics, untrained: Metrics) -> bool:
    """Whether training has pressed z onto the prior. A small KL alone may mean a slow start."""
    return now.get("kl", EMPTY_KL) < EMPTY_KL and now["spread"] < 0.5 * untrained["spread"]


def is_empty(now: Metrics, untrained: Metrics, epoch: float) -> bool:
    """Whether z carries nothing of the input, though training has had time to put it there."""
    stalled = epoch >= _SETTLED_EPOCH and now.get("kl", EMPTY_KL) < EMPTY_KL
    return stalled or is_collapsed(now, untrained) or now["spread"] < _DEAD_SPREAD


def overfitting(history: History, nats: float = 1) -> tuple[int, float] | None:
    """The frame of the lowest held-out loss and its relative rise since, if that is overfitting."""
    losses = [metrics["loss"] for metrics in history]
    # Medians of three frames: one lucky or unlucky frame decides nothing.
    smooth = [median(losses[max(0, i - 2) : i + 1]) for i in range(len(losses))]
    risen, lowest = False, smooth[0]
    for loss in smooth:
        lowest = min(lowest, loss)
        risen = loss > max(lowest * (_WITHDRAWN if risen else _RAISED), lowest + _LEAST_RISE / nats)
    # The rise that is reported is not smoothed, so that it agrees with the curve and with tables.
    best = losses.index(min(losses))
    if risen and history[-1].get("train_loss", math.inf) < history[best].get("train_loss", 0):
        return best, losses[-1] / max(losses[best], 1e-6) - 1
    return None


def _collapse_finding(
    running: Mapping[str, History], kl_weights: Mapping[str, Sequence[float]], nats: float
) -> str:
    with_kl = {name: running[name] for name in reversed([*running]) if name in kl_weights}
    for name, history in with_kl.items():
        heaviest, now = nats * max(kl_weights[name]), nats * kl_weights[name][-1]
        if is_collapsed(history[-1], history[0]) and heaviest >= _HEAVY:
            if now < min(1, heaviest):
                return f"{name} is still collapsed: a lower β revives it slowly, if at all."
            return f"{name} has collapsed: β is so high that z no longer carries the input."
    if dead := [name for name, history in running.items() if history[-1]["spread"] < _DEAD_SPREAD]:
        return f"Every input lands on one point in {' and '.join(dead)}: lower the learning rate."
    for name, history in with_kl.items():
        if history[-1].get("kl", EMPTY_KL) < EMPTY_KL:
            return f"{name}’s z carries almost nothing of the input so far."
    return ""


def _overfitting_finding(
    running: Mapping[str, History], epochs: Sequence[float], terms: CurveTerms
) -> str:
    overfitting_arms = {
        name: finding
        for name, history in running.items()
        if (finding := overfitting(history, terms.nats))
    }
    if len(overfitting_arms) > 1:
        rises = ", ".join(f"{rise:.0%} in {name}" for name, (_, rise) in overfitting_arms.items())
        return f"Overfitting: {terms.points} loss has risen {rises}."
    return "".join(
        f"{name} is overfitting: its {terms.points} loss has risen {rise:.0%} "
        f"since epoch {epochs[best]:g}."
        for name, (best, rise) in overfitting_arms.items()
    )


def _sigma_finding(running: Mapping[str, History]) -> str:
    for name, history in running.items():
        if (sigma := history[-1].get("sigma", 1)) < _VANISHED_SIGMA:
            return f"{name}’s σ has shrunk to {sigma:.1g}, so it acts like the CNN."
    return ""


def _lead_finding(running: Mapping[str, History], terms: CurveTerms) -> str:
    if len(running) < 2:
        return ""
    metric, score = terms.task.metric, f"{terms.points} {terms.task.metric_title}"
    best = sorted(running, key=lambda name: running[name][-1][metric])[-2:]
    first, last = (name for name in running if name in best)
    if running[first][-1][metric] == running[last][-1][metric] == 0:
        return f"Neither {first} nor {last} has a hit: {score} is 0."
    lead = 100 * (running[last][-1][metric] - running[first][-1][metric])
    if round(abs(lead), 1) < 1:
        return f"{first} and {last} are within a point of each other in {score}."
    few = f", on only {terms.size} examples" if terms.size < _FEW_POINTS else ""
    return f"{last if lead > 0 else first} leads by {abs(lead):.1f} points of {score}{few}."


def _separation_finding(running: Mapping[str, History], terms: CurveTerms) -> str:
    """Says so if the measures of separation do not all favour the same arm."""
    leaders: dict[str | None, list[str]] = {}
    for measure in SEPARATIONS.values():
        metric = measure.metric.format(terms.task.metric)
        if len(running) < 2 or any(metric not in history[-1] for history in running.values()):
            continue
        *_, (second, _), (top, name) = sorted((h[-1][metric], n) for n, h in running.items())
        leaders.setdefault(name if top - second >= measure.clear else None, []).append(
            measure.phrase
        )
    if len(leaders) < 2:
        return ""
    level = leaders.pop(None, None)
    leads = (f"{name} separates best by {' and '.join(by)}" for name, by in leaders.items())
    rest = f"; by {' and '.join(level)} there is no clear lead" if level else ""
    return f"{'; '.join(leads)}{rest}."


def diagnose(
    histories: Mapping[str, History],
    epochs: Sequence[float],
    kl_weights: Mapping[str, Sequence[float]],
    terms: CurveTerms = _MULTI_CLASS,
) -> str:
    """The two findings that matter most, and any disagreement among the measures of separation.

    `histories` holds each arm's metrics up to now, by name. For each of those frames, `epochs`
    holds its epoch, and `kl_weights` the weight of the summed KL, for the arms that have one.
    """
    if epochs[-1] == 0:
        if len({history[0]["spread"] for history in histories.values() if history}) > 1:
            return "Untrained: the networks have their initial weights."
        return "Untrained: the networks start from the same weights, so their points match."
    running = {name: history for name, history in histories.items() if len(history) == len(epochs)}
    lead = _lead_finding(running, terms)
    if epochs[-1] < _SETTLED_EPOCH:
        return lead
    findings = (
        _collapse_finding(running, kl_weights, terms.nats),
        _overfitting_finding(running, epochs, terms),
        _sigma_finding(running),
        lead,
    )
    first_two = [finding for finding in findings if finding][:2]
    return " ".join(
        [*first_two, "" if findings[0] else _separation_finding(running, terms)]
    ).strip()


def diagnose_watched(
    histories: Mapping[str, History],
    epochs: Sequence[float],
    kl_weights: Mapping[str, Sequence[float]],
    terms: CurveTerms = _MULTI_CLASS,
) -> str:
    """Like `diagnose`, for networks that may have been trained before, and may stand alone."""
    metric, score = terms.task.metric, f"{terms.points} {terms.task.metric_title}"
    if epochs[-1] == 0:
        scores = (f"{past[0][metric]:.1%} in {name}" for name, past in histories.items() if past)
        return f"Before the loop, {score} is {' and '.join(scores)}."
    if finding := diagnose(histories, epochs, kl_weights, terms):
        return finding
    name, history = max(histories.items(), key=lambda item: len(item[1]))
    first, now = history[0], history[-1]
    separation = f"{first['silhouette']:z.2f} to {now['silhouette']:z.2f}".replace("-", "−")
    return (
        f"In {name}, {score} has gone from {first[metric]:.1%} to {now[metric]:.1%}, "
        f"and separation from {separation}."
    )
