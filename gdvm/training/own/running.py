"""Making and running a user's method, so that its errors and its randomness stay its own."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import nn

from gdvm.errors import InputError
from gdvm.model.gdvm import Method, Shapes
from gdvm.spec import own_methods
from gdvm.training import global_random
from gdvm.training.examples import stream_seed
from gdvm.training.own.contents import Contents
from gdvm.training.own.failure import MethodError, explain
from gdvm.training.recipe import Recipe
from gdvm.workers.failure import is_the_machines


@contextmanager
def _reported(recipe: Recipe) -> Iterator[None]:
    sources = own_methods.require(recipe.variant).sources
    try:
        yield
    except (Exception, SystemExit) as error:
        if is_the_machines(error):
            raise
        message = explain(error, sources)
        if isinstance(error, ImportError | OSError):  # It may work once that has been put right.
            raise InputError(message) from error
        raise MethodError(message) from error


def method(recipe: Recipe, shapes: Shapes) -> Method:
    """The recipe's method. Each gets its own copy of the code, with the values that it uses."""
    pickled = own_methods.require(recipe.variant).pickled
    with _reported(recipe):
        made: Method = pickle.loads(pickled)(shapes, **dict(recipe.arguments))
    if made.stochastic != recipe.kind.noise:
        raise MethodError(f"Set `stochastic` on the class {recipe.kind.name}, not in __init__.")
    return made


def unsaved_state(method: Method) -> str:
    """A hash of what loading a state_dict would not restore, such as a count of steps.

    It covers plain attributes, the global values that the code uses, and the buffers' shapes.
    """
    saved, of_any_module = method.state_dict(), vars(nn.Module())
    attributes = [
        {name: value for name, value in vars(module).items() if name not in of_any_module}
        for module in method.modules()
    ]
    buffers = {name: value for name, value in method.named_buffers() if name not in saved}
    shapes = {name: tuple(value.shape) for name, value in saved.items()}
    return Contents([type(method), attributes, buffers, shapes]).digest


@contextmanager
def step(recipe: Recipe, steps_done: int, device: str) -> Iterator[None]:
    """The context of one training step, whose random numbers depend on the seed and the step."""
    key = stream_seed(recipe.seed, "method"), steps_done + 1
    # enable_grad also restores the mode for the other arms, if the user's code leaves it off.
    with global_random.seeded(*key, device=device), torch.enable_grad(), _reported(recipe):
        yield
