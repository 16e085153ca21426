"""The Lab's default run, with its frames and its test, against the same in an earlier checkout.

python -m benchmarks.default_run CHECKOUT
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from statistics import median

from benchmarks.common import report
from gdvm.paths import APP_ROOT
from gdvm.workers.pool import ONE_THREAD

ROUNDS = 5

# Run in either checkout, so it uses only what both have. The first run warms the kernels up.
_PROGRAM = """
import time
from gdvm import Recipe, Trainer
from gdvm.training import hardware, presets

hardware.act_as_worker()
for epochs in (1, Recipe().epochs):
    began = time.process_time()
    trainer = Trainer(Recipe(**presets.preset("live", "mnist-small"), epochs=epochs), "cpu")
    list(trainer.frames())
    trainer.test()
print(time.process_time() - began)
"""


def seconds(checkout: Path) -> float:
    environment = os.environ | ONE_THREAD | {"PYTHONPATH": str(checkout)}
    command = [sys.executable, "-c", _PROGRAM]
    return float(subprocess.check_output(command, cwd=checkout, env=environment))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("checkout", type=Path, help="a checkout of 5e9b1f1")
    earlier = parser.parse_args().checkout.resolve()
    if not (earlier / "gdvm").is_dir():
        parser.error(f"{earlier} is not a checkout of GDVM Lab: it has no folder named gdvm")
    ratios = []
    for _ in range(ROUNDS):
        then, now = seconds(earlier), seconds(APP_ROOT)
        print(f"then {then:.2f} s, now {now:.2f} s", flush=True)
        ratios.append(then / now)
    return int(not report("speed ÷ the earlier checkout's, median", median(ratios), least=1.3))


if __name__ == "__main__":
    raise SystemExit(main())
