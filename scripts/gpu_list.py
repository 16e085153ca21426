"""All the work that needs a GPU, in calls of a few minutes. It has not yet been run on a GPU.

    python -m scripts.gpu_list OUT_FOLDER --minutes 9

The work is the GPU tests, MNIST under the paper's full protocol, CIFAR-10's 24 cells on the
lossless images, and then the Lab's landscapes.

Each call writes a results file per study into the folder. It resumes from the file there, or else
from the one in assets/results, so the next call may run on a bare machine. A landscape resumes only
from this machine's store. The command exits with 0 when all is done, with 3 while work is left,
and with 1 or 2 after a failure.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from time import monotonic

from gdvm.cli import fetch
from gdvm.cli.progress import ProgressBar
from gdvm.errors import InputError, TrainingError, check_number, check_whole
from gdvm.paths import APP_ROOT
from gdvm.progress import Report
from gdvm.runs.store import Store
from gdvm.studies.executors.base import Executor
from gdvm.studies.executors.local import Local
from gdvm.studies.grid import library, resume
from gdvm.studies.grid.plan import Plan
from gdvm.studies.grid.results import RECORDED, Results
from gdvm.studies.grid.runner import Runner
from gdvm.studies.landscape import results as landscapes
from gdvm.studies.landscape.runner import LandscapeRunner
from gdvm.studies.report import formats, tables

STUDIES = ("table-mnist", "cifar10-5000-gpu", "cifar10-more-gpu")
WORK_IS_LEFT = 3


class _TimeIsUpError(Exception):
    pass


def _file(source: str) -> str:
    return f"{Path(source).stem}.json"


def _earlier(source: str, out: Path) -> Results | None:
    """Read the results so far. A file that does not open is an error: it may hold hours of work."""
    paths = (folder / _file(source) for folder in (out, RECORDED))
    return next((Results.read(path) for path in paths if path.exists()), None)


def _check_device(device: str) -> None:
    """The Lab's run comes first: where the GPU is missing it fails, and the tests only skip."""
    for command in (f"gdvm train mnist-small --device {device}", "pytest tests/runs/test_cuda.py"):
        print(f"python -m {command}", flush=True)
        if subprocess.call([sys.executable, "-m", *command.split()], cwd=APP_ROOT):
            raise TrainingError(f"`{command}` failed. Mend that, or go on with --no-tests.")


def _report_until(end: float, work: str, bar: ProgressBar) -> Report:
    """A report of progress that stops the work when the time is up."""

    def report(text: str, done: int, total: int) -> None:
        if monotonic() > end:
            raise _TimeIsUpError(f"{work}: {text}")
        bar.show(f"{work}: {text}", done, total)

    return report


def _run(source: str, earlier: Results | None, out: Path, executor: Executor, end: float) -> None:
    study, path, bar = library.load(source), out / _file(source), ProgressBar()
    report = _report_until(end, source, bar)
    report("not begun in this call", 0, 0)
    fetch.ensure(study.data)
    runner = Runner(Plan(study), Store(), executor, earlier=earlier)
    if earlier and not resume.covers(runner.results, earlier):
        raise InputError(
            f"{path.name} has runs of another device, version or study. To start again, "
            f"remove it from {out} and {RECORDED}."
        )
    runner.results.write(path)  # A folder that cannot be written fails now.
    with bar:
        print(formats.text(tables.of_study(runner.run(report, path))), flush=True)


def _run_landscape(data: str, out: Path, executor: Executor, end: float) -> None:
    """Compute the landscape, unless the folder has it or the shipped one is from this hardware."""
    path = out / landscapes.SHIPPED.name / _file(data)
    runner = LandscapeRunner(data, Store(), executor)
    if not path.exists() and landscapes.shipped(data).hardware != runner.hardware:
        with ProgressBar() as bar:
            runner.run(_report_until(end, f"the landscape of {data}", bar)).write(path)


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("out", type=Path, metavar="OUT_FOLDER")
    add("--minutes", type=float, default=9, help="stop after so long; default: 9")
    add("--studies", nargs="+", metavar="STUDY", help="presets or TOML files, in place of the list")
    add("--device", default="cuda", help="default: cuda")
    add("--workers", type=int, metavar="N", help="default: one per GPU")
    add("--no-tests", action="store_true", help="they run unless a call left a study half done")
    args = parser.parse_args(argv)
    try:
        end = monotonic() + 60 * check_number("--minutes", args.minutes, 0, 10**6)
        workers = None if args.workers is None else check_whole("--workers", args.workers, 1, 256)
        earlier = {source: _earlier(source, args.out) for source in args.studies or STUDIES}
        is_done = all(
            study_results and study_results.complete for study_results in earlier.values()
        )
        if not args.no_tests and (is_done or not any(earlier.values())):
            _check_device(args.device)
        with Local(Store(), args.device, workers) as executor:
            for source, results in earlier.items():
                _run(source, results, args.out, executor, end)
            if not args.studies:
                for data in landscapes.SHIPPED_DATA:
                    _run_landscape(data, args.out, executor, end)
    except _TimeIsUpError as stop:
        print(f"Time is up at {stop}.")
        print(f"Copy the files of {args.out} to assets/results, and call again.")
        return WORK_IS_LEFT
    except (InputError, TrainingError, OSError) as error:
        print(f"gpu_list: {error}", file=sys.stderr)
        return 1 + isinstance(error, InputError)
    print(f"All is done. Copy the files of {args.out} to assets/results.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
