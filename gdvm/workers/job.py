"""What a worker is asked to do."""

from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from gdvm.spec import own_methods


@dataclass(frozen=True)
class Job:
    """A call to make in a worker process. Its arguments and its result must pickle.

    A plain function has its worker to itself until it returns. A generator shares the worker: at
    each `yield`, the next job takes a turn. Either kind reports its progress with `worker.report`.
    """

    function: str
    """The function as "package.module:name", so that only the worker imports the module."""
    args: tuple[Any, ...] = ()
    id: str = field(default_factory=lambda: uuid4().hex)
    """Jobs with the same id run once, however many people ask for them."""
    on_gpu: bool = False
    preview: int = 0
    """Until the job has reported this much as done, it may run ahead of earlier jobs."""
    methods: tuple[own_methods.OwnMethod, ...] = field(
        default_factory=own_methods.loaded, compare=False, repr=False
    )
    """The user's own methods, which the job's recipes may name."""
