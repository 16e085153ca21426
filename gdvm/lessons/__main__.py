"""Check the lessons' files, and every claim in them over several seeds.

It exits with 1 if a claim fails, and with 2 if a file is faulty. Run again, it resumes.
"""

import argparse
import sys
import textwrap
from collections.abc import Sequence

from gdvm.console import print_in_utf8
from gdvm.errors import InputError, TrainingError, check_whole
from gdvm.lessons import library, tour
from gdvm.lessons.claims import Checker
from gdvm.lessons.formula import number
from gdvm.lessons.lesson import Claim, Code, Lesson
from gdvm.runs.projections import ProjectionClient
from gdvm.runs.scheduler import Scheduler
from gdvm.runs.store import Store
from gdvm.training import devices


def _chosen(names: Sequence[str]) -> list[Lesson]:
    loaded = library.load()
    if loaded.faults and not names:
        raise InputError("\n".join(loaded.faults.values()))
    return [
        tour.lesson() if name == "tour" and name not in loaded.lessons else loaded.find(name)
        for name in names or loaded.lessons
    ]


def _check_code_names(lessons: Sequence[Lesson]) -> None:
    """A lesson with an unknown name in `::: code` opens, so its author is told here."""
    faults = [
        f"{lesson.name}.md, {code.fault}"
        for lesson in lessons
        for step in lesson.steps
        for code in step.all(Code)
        if code.fault
    ]
    if faults:
        raise InputError("\n".join(faults))


def _check(claims: Sequence[tuple[Lesson, Claim]], seeds: range) -> int:
    """Print each check with its values, and return how many claims fail."""
    store, failed = Store(), 0
    with Scheduler(store) as scheduler, ProjectionClient(store) as projections:
        checker = Checker(scheduler, projections, devices.choose(scheduler.devices(), "auto"))
        for lesson, claim in claims:
            print(f"{lesson.name}.md, line {claim.line}: {textwrap.shorten(claim.markdown, 70)}")
            results = checker.check(claim, seeds)
            failed += not all(result.holds for result in results)
            for check, holds, by_name in results:
                print(f"  {'holds' if holds else 'FAILS'}  {check.text}", flush=True)
                for name, values in by_name.items():
                    print(f"           {name}: {'; '.join(map(number, values)) or 'none'}")
    return failed


def main(arguments: Sequence[str] | None = None) -> int:
    print_in_utf8()
    parser = argparse.ArgumentParser("python -m gdvm.lessons", description=__doc__)
    parser.add_argument(
        "lessons",
        nargs="*",
        metavar="LESSON",
        help="names or numbers; else all. `tour` is the Lab's tour",
    )
    parser.add_argument("--seeds", type=int, default=3, help="3 by default; 0 only reads the files")
    parser.add_argument("--first-seed", type=int, default=0, help="0 by default")
    args = parser.parse_args(arguments)
    try:
        first = check_whole("--first-seed", args.first_seed, 0, 1_000_000)
        seeds = range(first, first + check_whole("--seeds", args.seeds, 0, 1000))
        lessons = _chosen(args.lessons)
        for warning in filter(None, (lesson.warning for lesson in lessons)):
            print(warning, file=sys.stderr)
        _check_code_names(lessons)
        claims = [
            (lesson, claim)
            for lesson in lessons
            for step in lesson.steps
            for claim in step.all(Claim)
        ]
        if not seeds or not claims:
            print(f"The files are in order. Claims, not checked: {len(claims)}.")
            return 0
        failed = _check(claims, seeds)
    except (InputError, TrainingError) as error:
        print(error, file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    print(f"{len(claims) - failed} of {len(claims)} claims hold on seeds {first} to {seeds[-1]}.")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
