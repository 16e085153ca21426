"""The findings that say what a comparison's validation curves show so far."""

import math
from collections.abc import Mapping, Sequence
from statistics import median
from typing import NamedTuple

from gdvm.analysis.seed_spread import SeedSpread
from gdvm.analysis.tasks import MultiClass, MultiLabel, Task, ZeroShot
from gdvm.spec.metrics import SEPARATIONS, capitalised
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
    spread: SeedSpread = SeedSpread()
    last_epoch: float = math.inf
    """Where training ends. A watched loop has no known end."""
    sample_size: str = ""
    """Such as "1,000 of 10,000", if the scores are measured on a sample."""

    @property
    def score(self) -> str:
        sample = f" on {self.sample_size}" if self.sample_size else ""
        return f"{self.points} {self.task.metric_title}{sample}"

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
        if "loss" in history[-1] and (finding := overfitting(history, terms.nats))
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
            plain = "a plain autoencoder" if "reconstruction" in history[-1] else "the CNN"
            return f"{name}’s σ has shrunk to {sigma:.1g}, so it acts like {plain}."
    return ""


class _Gap(NamedTuple):
    """The difference between the two arms that score highest in one metric."""

    leader: str
    runner_up: str
    size: float
    margin: float
    """The largest gap that could be the luck of this seed."""

    @classmethod
    def of(cls, running: Mapping[str, History], metric: str, spread: SeedSpread) -> "_Gap":
        scores = sorted((history[-1][metric], name) for name, history in running.items())
        (second, runner_up), (top, leader) = scores[-2:]
        return cls(leader, runner_up, top - second, spread.margin(metric, (top + second) / 2))

    @property
    def is_clear(self) -> bool:
        return self.size > self.margin


def _scores_so_far(running: Mapping[str, History], terms: CurveTerms) -> str:
    if len(running) < 2:
        return ""
    scores = (f"{name} {history[-1][terms.task.metric]:.1%}" for name, history in running.items())
    return f"{capitalised(terms.score)}: {', '.join(scores)}."


def _lead_findings(running: Mapping[str, History], terms: CurveTerms) -> tuple[str, str]:
    """The verdict on the task's score, and the reason for it."""
    gap = _Gap.of(running, terms.task.metric, terms.spread)
    first, last = (name for name in running if name in (gap.leader, gap.runner_up))
    if running[gap.leader][-1][terms.task.metric] == 0:
        return f"Neither {first} nor {last} has a hit: {terms.score} is 0.", ""
    few = f", on only {terms.spread.size} examples" if terms.spread.size < _FEW_POINTS else ""
    points = f"{100 * gap.size:.1f} points of {terms.score}{few}"
    luck = f"Another seed could move that gap by about {100 * gap.margin:.0f} points."
    if gap.is_clear:
        return f"{gap.leader} leads by {points}.", luck
    if round(100 * gap.size, 1) == 0:
        return f"{first} and {last} are level in {terms.task.metric_title} in this run.", luck
    rival = f" of {gap.runner_up}" if len(running) > 2 else ""
    verdict = (
        f"{gap.leader} is {100 * gap.size:.1f} points ahead{rival} in {terms.task.metric_title}, "
        "but one run cannot rule out luck."
    )
    return verdict, f"{first} and {last} differ by {points}. {luck}"


def _separation_findings(running: Mapping[str, History], terms: CurveTerms) -> tuple[str, str]:
    """The arm that separates best, if the measures name only one; and what else they show."""
    leaders: dict[str, list[str]] = {}
    unclear = []
    for measure in SEPARATIONS.values():
        metric = measure.metric.format(terms.task.metric)
        if any(metric not in history[-1] for history in running.values()):
            continue
        if (gap := _Gap.of(running, metric, terms.spread)).is_clear:
            leaders.setdefault(gap.leader, []).append(measure.phrase)
        else:
            unclear.append(measure.phrase)
    leads = [f"{name} separates best by {' and '.join(by)}." for name, by in leaders.items()]
    rest = [f"Separation by {' or '.join(unclear)} shows no clear lead."] if unclear else []
    if unclear and not leads:
        return "", "No measure of separation shows a clear lead."
    if len(leads) == 1:
        return leads[0], " ".join(rest)
    return "", " ".join([*leads, *rest])


def diagnose(
    histories: Mapping[str, History],
    epochs: Sequence[float],
    kl_weights: Mapping[str, Sequence[float]],
    terms: CurveTerms = _MULTI_CLASS,
) -> str:
    """The findings, one on each line. The view shows the first, and the others on demand.

    `histories` holds each arm's metrics up to now, by name. For each of those frames, `epochs`
    holds its epoch, and `kl_weights` the weight of the summed KL, for the arms that have one.
    """
    if epochs[-1] == 0:
        if len({history[0]["spread"] for history in histories.values() if history}) > 1:
            return "Untrained: the networks have their initial weights."
        return "Untrained: the networks start from the same weights, so their points match."
    running = {name: history for name, history in histories.items() if len(history) == len(epochs)}
    so_far = _scores_so_far(running, terms)
    if epochs[-1] < _SETTLED_EPOCH:
        return so_far
    collapse = _collapse_finding(running, kl_weights, terms.nats)
    symptoms = [_overfitting_finding(running, epochs, terms), _sigma_finding(running)]
    # The seeds' spread is known only for the end of training, so no lead is called before it.
    if epochs[-1] < terms.last_epoch or len(running) < 2 or collapse:
        findings = [collapse, *symptoms, so_far]
    else:
        verdict, reason = _lead_findings(running, terms)
        separation, other_measures = _separation_findings(running, terms)
        findings = [f"{verdict} {separation}".strip(), reason, other_measures, *symptoms]
    return "\n".join(filter(None, findings))


def diagnose_watched(
    histories: Mapping[str, History],
    epochs: Sequence[float],
    kl_weights: Mapping[str, Sequence[float]],
    terms: CurveTerms = _MULTI_CLASS,
) -> str:
    """Like `diagnose`, for networks that may have been trained before, and may stand alone."""
    metric, score = terms.task.metric, terms.score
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
