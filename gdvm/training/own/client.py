"""Loading a file of `--method` in a worker, since the command and the server have no torch."""

from pathlib import Path

from gdvm.errors import InputError
from gdvm.spec import own_methods
from gdvm.workers.job import Job
from gdvm.workers.pool import Lane


def load_file(path: Path) -> None:
    with Lane("method loading") as lane:
        methods = lane.submit(Job("gdvm.training.own.loading:of_file", (path,))).result()
    for method in methods:
        name, variant = method.identity.name, str(method.identity)
        if own_methods.newest().get(name, variant) != variant:
            raise InputError(f"Two files define a method {name}. Rename the one in {path}.")
        own_methods.add(method)
