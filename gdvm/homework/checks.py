"""`gdvm.check`, which tells a student whether their function is right, and if not, why."""

from dataclasses import dataclass

import torch

from gdvm.errors import check_choice
from gdvm.homework import kl, loss, reparameterize
from gdvm.homework.calls import Function, MistakeError

EXERCISES = {"reparameterize": reparameterize.check, "kl": kl.check, "loss": loss.check}


@dataclass(frozen=True)
class Result:
    """The result of a check. It is true if the function is right."""

    exercise: str
    mistake: str
    """What is wrong, or "" if nothing is."""

    def __bool__(self) -> bool:
        return not self.mistake

    def __str__(self) -> str:
        return f"{self.exercise}: " + (
            f"not right yet. {self.mistake}" if self.mistake else "right."
        )

    def _ipython_display_(self) -> None:
        """A notebook shows nothing more, because `check` has printed the result."""


def evaluate(exercise: str, function: Function) -> Result:
    check_function = EXERCISES[check_choice("The exercise", exercise, EXERCISES)]
    # Checking leaves the student's random stream as it was, and works inside `no_grad` too.
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.default_generator.manual_seed(0)
        try:
            check_function(function)
        except MistakeError as mistake:
            return Result(exercise, str(mistake))
    return Result(exercise, "")


def check(exercise: str, function: Function) -> Result:
    """Check a function, print what is wrong with it, and return a result that is true or false.

        "reparameterize"   function(mu, log_var)                 z, in the shape of mu
        "kl"               function(mu, log_var)                 the KL of each example, in nats
        "loss"             function(head, mu, log_var, y, beta)  GDVM's mean loss on the batch

    `mu` and `log_var` are (batch, latent_dim). An exception in the function is shown, not raised.
    """
    result = evaluate(exercise, function)
    print(result)
    return result
