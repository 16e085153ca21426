"""An adversarial attack: projected gradient descent (PGD) on the margin between logits."""

from collections.abc import Callable, Iterable, Iterator

import torch
from torch import Tensor

Predictor = Callable[[Tensor], Tensor]
"""Takes a batch of inputs, and returns the logits from which its classes are decided."""
Objective = Callable[[Tensor, Tensor], Tensor]
"""Takes the logits and the classes, and returns for each input what the attack lowers."""

STEPS = 5
_CHUNK = 125


def margin(logits: Tensor, y: Tensor) -> Tensor:
    """The true class's logit less the soft maximum of the others: logit_y − log Σ_{k≠y} e^logit_k.

    Its gradient points the way that the cross-entropy's does, but does not vanish when the softmax
    rounds to 1.
    """
    true_logit = logits.gather(1, y[:, None])[:, 0]
    return true_logit - logits.scatter(1, y[:, None], -torch.inf).logsumexp(dim=1)


def pgd(
    predict: Predictor,
    start: Tensor,
    y: Tensor,
    lowest: Tensor,
    highest: Tensor,
    steps: int,
    objective: Objective,
) -> Tensor:
    """Search the box from `lowest` to `highest` for inputs that `predict` answers wrongly.

    Each input steps against the sign of its gradient until its answer is wrong. The first step
    can cross half the box, and the later ones shrink. All tensors but `y` have the inputs' shape.
    """
    x, half_width = start.clamp(lowest, highest), (highest - lowest) / 2
    rows = torch.arange(len(x))
    for step in range(steps):
        if not len(rows):
            break
        inputs = x[rows].requires_grad_()
        logits = predict(inputs)
        (gradient,) = torch.autograd.grad(objective(logits, y[rows]).sum(), inputs)
        is_right = logits.argmax(dim=1) == y[rows]
        rows, direction = rows[is_right], gradient[is_right].sign()
        length = half_width[rows] * (1 - step / steps)
        x[rows] = (x[rows] - length * direction).clamp(lowest[rows], highest[rows])
    return x


@torch.no_grad()
def _is_right(predict: Predictor, x: Tensor, y: Tensor) -> Tensor:
    return torch.cat([predict(chunk).argmax(dim=1) for chunk in x.split(_CHUNK)]) == y


def attacks(
    predict: Predictor,
    x: Tensor,
    y: Tensor,
    strengths: Iterable[float],
    valid: tuple[Tensor, Tensor],
    steps: int = STEPS,
    objective: Objective = margin,
) -> Iterator[Tensor]:
    """The attacked inputs at each of the rising, positive `strengths`.

    `valid` holds the least and the greatest value of each pixel or feature. At a strength ε, each
    may move by ε times that range. Each search starts from the last one's result, enlarged, so
    few steps are enough. An input that has been answered wrongly stays so.
    """
    least, greatest = valid
    attacked, last_strength, was_right = x, 1.0, _is_right(predict, x, y)
    for strength in strengths:
        radius = strength * (greatest - least)
        lowest, highest = (x - radius).maximum(least), (x + radius).minimum(greatest)
        before = attacked
        attacked = (x + (before - x) * strength / last_strength).clamp(lowest, highest)
        for rows in was_right.nonzero()[:, 0].split(_CHUNK):
            box = lowest[rows], highest[rows]
            attacked[rows] = pgd(predict, attacked[rows], y[rows], *box, steps, objective)
        is_right = _is_right(predict, attacked, y)
        recovered = is_right & ~was_right
        attacked[recovered] = before[recovered]
        last_strength, was_right = strength, is_right & was_right
        yield attacked
