"""Computing features in a child process, for a server that must not import torch."""

import json
import os
import subprocess
import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path

from gdvm.data import catalogue
from gdvm.data.download import Report
from gdvm.errors import InputError


def ensure(name: str, report: Report) -> None:
    """As `catalogue.ensure`. If `report` raises, or this process ends, so does the child."""
    if catalogue.is_present(name):
        return
    command = [sys.executable, "-P", "-m", "gdvm.data.backbones.client", name]
    failure = "Computing the features stopped. Free some memory and try again."
    # Under `streamlit run app.py` the package need not be installed.
    env = os.environ | {"PYTHONPATH": os.pathsep.join(str(Path(at).resolve()) for at in sys.path)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as child:
        try:
            for line in child.stdout or ():
                if isinstance(message := json.loads(line), str):
                    failure = message
                else:
                    report(*message)
        except BaseException:
            child.kill()
            raise
    if child.returncode:
        raise InputError(failure)


def _main(name: str) -> int:
    import psutil

    with suppress(psutil.Error):  # As for the other workers, the server and a browser come first.
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    pipe = sys.stdout

    def send(message: object) -> None:
        print(json.dumps(message), file=pipe, flush=True)

    try:
        with redirect_stdout(sys.stderr):
            catalogue.ensure(name, lambda *progress: send(progress))
    except InputError as error:
        send(str(error))
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(_main(sys.argv[1]))
