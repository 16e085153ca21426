"""One sentence on what a comparison's validation curves show so far."""

from collections.abc import Mapping, Sequence

Metrics = Mapping[str, float]

_COLLAPSED_KL = 0.05  # Nats. Telling two classes apart takes log 2 = 0.69.
_SETTLED_EPOCH = 5  # Before this, a small KL may only mean that training has not got going.
_RISE = 1.15, 0.03  # A held-out loss has risen once it passes its best by this factor and amount.
_VANISHED_SIGMA = 0.02


def is_collapsed(metrics: Metrics) -> bool:
    """Whether z has stopped carrying the input: its Gaussians all but equal the prior."""
    return metrics.get("kl", _COLLAPSED_KL) < _COLLAPSED_KL


def overfits_since(history: Sequence[Metrics]) -> int | None:
    """The frame of the best held-out loss, if that has risen since and training loss fallen."""
    best = min(range(len(history)), key=lambda index: history[index]["loss"])
    factor, amount = _RISE
    limit = max(history[best]["loss"] * factor, history[best]["loss"] + amount)
    recent = history[best + 1 :][-3:]
    # Two of the last three frames: one noisy frame neither raises nor withdraws the finding.
    risen = sum(metrics["loss"] > limit for metrics in recent) >= 2
    if risen and history[-1]["train_loss"] < history[best].get("train_loss", 0):
        return best
    return None


def _trouble(
    name: str, history: Sequence[Metrics], epochs: Sequence[float], eased: bool
) -> str | None:
    now = history[-1]
    if epochs[len(history) - 1] < _SETTLED_EPOCH:
        return None
    if name == "GDVM" and is_collapsed(now):
        if eased:
            return "GDVM is still collapsed: a lower β revives it slowly, if at all."
        return "GDVM has collapsed: β is so high that z no longer carries the input."
    if now["spread"] < 1e-4:
        return f"{name} maps every input to one point: lower the learning rate."
    if (best := overfits_since(history)) is not None:
        return f"{name} is overfitting: its held-out loss has risen since epoch {epochs[best]:.3g}."
    if now.get("sigma", 1) < _VANISHED_SIGMA:
        return f"{name}’s σ has shrunk to {now['sigma']:.1g}, so it acts like the CNN."
    return None


def _standing(cnn: Metrics, gdvm: Metrics) -> str:
    lead = 100 * (gdvm["accuracy"] - cnn["accuracy"])
    if abs(lead) < 1:
        return "CNN and GDVM are within a point of each other in held-out accuracy."
    return f"{'GDVM' if lead > 0 else 'CNN'} leads by {abs(lead):.1f} points of held-out accuracy."


def diagnose(
    histories: Mapping[str, Sequence[Metrics]], epochs: Sequence[float], *, eased: bool = False
) -> str:
    """`histories` holds each arm's metrics up to now, by name; `epochs` the frames' epochs.

    `eased` says that β has been steered down from a higher value.
    """
    if epochs[-1] == 0:
        return "Untrained: the networks start from the same weights, so their points match."
    running = {name: history for name, history in histories.items() if len(history) == len(epochs)}
    troubles = (
        _trouble(name, history, epochs, eased) for name, history in reversed(running.items())
    )
    findings = [trouble for trouble in troubles if trouble]
    if len(findings) < 2 and "CNN" in running and "GDVM" in running:
        findings.append(_standing(running["CNN"][-1], running["GDVM"][-1]))
    return " ".join(findings)
