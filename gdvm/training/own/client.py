"""Loading the files of `--method` in a worker, since the command and the server have no torch."""

from collections.abc import Sequence
from pathlib import Path

from gdvm.errors import InputError
from gdvm.spec import own_methods
from gdvm.workers.job import Job
from gdvm.workers.pool import Lane


def load_files(paths: Sequence[Path]) -> None:
    if not paths:
        return
    with Lane("method loading") as lane:
        for path in paths:
            job = Job("gdvm.training.own.loading:of_file", (path,))
            for method in lane.submit(job).result():
                name, variant = method.identity.name, str(method.identity)
                if own_methods.newest().get(name, variant) != variant:
                    raise InputError(f"Two files define a method {name}. Rename the one in {path}.")
                own_methods.add(method)
