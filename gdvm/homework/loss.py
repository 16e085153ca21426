"""The exercise loss = cross-entropy(head(z), y) + β·KL/d, averaged over the batch."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from gdvm.homework import kl as kl_exercise
from gdvm.homework import reparameterize
from gdvm.homework.calls import (
    Function,
    MistakeError,
    agree,
    call,
    check_gradient,
    gaussians,
    gradients,
)
from gdvm.model.gaussian import GaussianLayer

_CLASSES = 4


class _Head(nn.Linear):
    """A linear head that remembers each z that it was given."""

    def __init__(self, latent_dim: int) -> None:
        super().__init__(latent_dim, _CLASSES, dtype=torch.float32)
        self.samples: list[Tensor] = []

    def forward(self, z: Tensor) -> Tensor:
        self.samples.append(z)
        return super().forward(z)


def _run(
    function: Function, mu: Tensor, log_var: Tensor, beta: float
) -> tuple[Tensor, _Head, Tensor]:
    """The function's loss on a batch, and the head and the labels that it was given."""
    head, y = _Head(mu.shape[1]), torch.arange(len(mu)) % _CLASSES
    loss = call(function, head, mu, log_var, y, beta)
    if not head.samples:
        raise MistakeError("The function never calls `head`. The logits are `head(z)`.")
    if any(z.shape != mu.shape for z in head.samples):
        raise MistakeError(f"Give `head` one z for each example, in the shape {tuple(mu.shape)}.")
    if loss.ndim:
        raise MistakeError(
            f"The loss must be one number, but it has the shape {tuple(loss.shape)}. "
            "Take the mean over the batch."
        )
    return loss, head, y


def check(function: Function) -> None:
    def sampled_z(mu: Tensor, log_var: Tensor) -> Tensor:
        z = _run(function, mu, log_var, 1.0)[1].samples[0]
        if torch.equal(z, mu):
            raise MistakeError("The head is given μ. In training it must be given a sample z.")
        return z

    reparameterize.check(sampled_z)
    for examples, latent_dim, beta in ((12, 5, 0.7), (7, 2, 3.0)):
        mu, log_var = gaussians(examples, latent_dim)
        loss, head, y = _run(function, mu, log_var, beta)
        logits = torch.cat([nn.Linear.forward(head, z) for z in head.samples])
        y = y.repeat(len(head.samples))
        expected = cross_entropy(logits, y) + beta * GaussianLayer.kl(mu, log_var).mean()
        if not agree(loss, expected):
            raise MistakeError(_explain(loss, logits, y, mu, log_var, beta))
        inputs = {"the head": head.weight, "μ": mu, "log_var": log_var}
        in_inputs = gradients(loss, [*inputs.values()]), gradients(expected, [*inputs.values()])
        for name, gradient, expected_gradient in zip(inputs, *in_inputs, strict=True):
            check_gradient(name, gradient, expected_gradient)


@torch.no_grad()
def _explain(
    loss: Tensor, logits: Tensor, y: Tensor, mu: Tensor, log_var: Tensor, beta: float
) -> str:
    """Find a form of each of the two terms such that their sum is the student's loss."""
    examples, latent_dim = mu.shape
    task, penalty = cross_entropy(logits, y), beta * GaussianLayer.kl(mu, log_var).mean()
    tasks = {
        "": task,
        "The cross-entropy has the wrong sign. The loss is minimised.": -task,
        "The cross-entropy is summed over the batch. Take its mean.": task * examples,
        "The cross-entropy is multiplied by β, which belongs to the KL.": task * beta,
        "Softmax is applied twice: `cross_entropy` takes the logits.": cross_entropy(
            logits.softmax(dim=1), y
        ),
        "The cross-entropy is missing.": 0 * task,
    }
    kl_mistakes = kl_exercise.usual_mistakes(mu, log_var)
    penalties = {
        "": penalty,
        "The KL term is missing.": 0 * penalty,
        "The KL is not multiplied by β.": penalty / beta,
        "The KL is not divided by the latent dimension d.": penalty * latent_dim,
        "The KL is divided by the latent dimension d twice.": penalty / latent_dim,
        "The KL is summed over the batch. Take its mean.": penalty * examples,
        "The KL is summed over the batch, and not divided by d.": penalty * mu.numel(),
        **{words: beta * kl.mean() / latent_dim for words, kl in kl_mistakes.items()},
    }
    for about_task, task_term in tasks.items():
        for about_penalty, penalty_term in penalties.items():
            if agree(loss, task_term + penalty_term):
                return f"{about_task} {about_penalty}".strip()
    return (
        f"With this z, the cross-entropy is {task:.3f} and β·KL/d is {penalty:.3f}, so the loss "
        f"is {task + penalty:.3f}. The function gives {loss:.3f}. Check your KL by itself first."
    )
