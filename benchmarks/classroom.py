"""A class on one server: `python -m benchmarks.classroom [betas] [link] [crowd]`.

The students run on the server's cores too, which real ones would not.
"""

import argparse
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import get_context
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import psutil

from benchmarks.common import report
from gdvm.classroom.room import Keys, Room
from gdvm.training.recipe import Recipe
from tests.harness.browser import chromium, new_page
from tests.harness.markup import control
from tests.harness.server import Server, serve
from tests.harness.student import CLASSROOM, Json, Student

_RUSH = 10.0  # Seconds within which everyone starts.
_FINISHED = {"live": "true", "epochs": 1}  # A rerun of this page trains nothing.
_ANSWERED = """(before) => {
  const { place, run, frames } = view.root.dataset;
  return Number(place) > 0 || (run !== before && view.data.run.id === run && frames > 0);
}"""


class Lab(NamedTuple):
    server: Server
    keys: Keys

    def cpu(self, *, workers: bool) -> float:
        processes = (
            self.server.workers("gdvm.workers training") if workers else [self.server.process]
        )
        return sum(sum(process.cpu_times()[:2]) for process in processes)

    def arms(self) -> int:
        return len(list(self.server.home.glob("arms/*")))


class Visit(NamedTuple):
    answered: float
    """Seconds to a first frame or a place in the queue."""
    finished: float
    page: float


def _probe(url: str, key: str, pipe: Connection) -> None:
    """Reruns one page, in a process of its own so that the other students cannot delay it."""
    with Student(url, key) as student:
        student.open(**_FINISHED)
        pipe.send("ready")
        times = []
        while not pipe.poll(0.2):
            times.append((time.time(), student.open(**_FINISHED).seconds))
    pipe.send(times)


@contextmanager
def _observed(lab: Lab) -> Iterator[dict[str, Any]]:
    """Meanwhile the teacher's wall is open. Afterwards it holds "pages" and "memory"."""
    seen: dict[str, Any] = {"memory": 0}
    ours, theirs = get_context("spawn").Pipe()
    probe = get_context("spawn").Process(
        target=_probe, args=(lab.server.url, lab.keys.link, theirs), daemon=True
    )
    probe.start()
    theirs.close()
    ours.recv()
    over = threading.Event()

    def teach() -> None:
        with Student(lab.server.url, lab.keys.teacher) as teacher:
            while not over.wait(1):
                teacher.ask("classroom")
                processes = [lab.server.process, *lab.server.workers()]
                seen["memory"] = max(seen["memory"], sum(p.memory_info().rss for p in processes))

    with ThreadPoolExecutor(1) as pool:
        teaching = pool.submit(teach)
        try:
            yield seen
        finally:
            over.set()
            ours.send("stop")
        seen["pages"] = ours.recv()
        teaching.result()


def _visit(student: Student, view: Json | None, at: float, **settings: Any) -> Visit:
    """Move a slider of the `view`, or without one open a link, and watch the run to its end."""
    time.sleep(max(0, at - time.time()))
    began, answered = time.perf_counter(), None
    with ThreadPoolExecutor(1) as pool:
        view = student.slide(view, **settings) if view else None
        rerun = pool.submit(student.open, live="true", **settings)
        view = view or rerun.result().views["live"]
        for answer in student.follow(view):
            if answered is None and (
                answer["received"] or any(status["place"] for status in answer["statuses"])
            ):
                answered = time.perf_counter() - began
    done = all(status["state"] == "done" for status in answer["statuses"])
    whole = answer["received"] == len(view["run"]["steps"])
    if answered is None or not (done and whole) or rerun.result().alerts:
        raise RuntimeError(f"{rerun.result().alerts} {answer['statuses']}")
    return Visit(answered, time.perf_counter() - began, rerun.result().seconds)


@contextmanager
def _seated(lab: Lab, count: int) -> Iterator[list[tuple[Student, Json]]]:
    """Students who have joined and have the Lab open."""
    with ExitStack() as stack:
        students = [
            stack.enter_context(Student(lab.server.url, lab.keys.code)) for _ in range(count)
        ]
        yield [(student, student.open(**_FINISHED).views["live"]) for student in students]


def _together(
    visits: Sequence[Callable[[], Visit]], meanwhile: Callable[[], list[Visit]] = list
) -> tuple[list[Visit], bool]:
    with ThreadPoolExecutor(len(visits)) as pool:
        futures = [pool.submit(visit) for visit in visits]
        done = meanwhile()
    errors = [error for future in futures if (error := future.exception())]
    for error in errors[:3]:
        print(f"  {error!r}")
    done += [future.result() for future in futures if not future.exception()]
    return done, report("students with an error or an unfinished run", len(errors), most=0)


def _p95(values: Sequence[float]) -> float:
    return float(np.quantile(values, 0.95)) if values else float("nan")


def _idle_response(lab: Lab) -> float:
    with _observed(lab) as seen:
        time.sleep(8)
    times = [seconds for _, seconds in seen["pages"]]
    print(f"idle page: median {1000 * np.median(times):.0f} ms, p95 {1000 * _p95(times):.0f} ms")
    return _p95(times)


def _browser_memory() -> int:
    total = 0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if "chrom" in child.name():  # Its processes share much, which RSS would count again.
                memory = child.memory_full_info()
                total += getattr(memory, "pss", memory.uss)
    return total


def betas(lab: Lab, args: argparse.Namespace) -> list[bool]:
    print(f"\n{args.students} students, each with a β of their own; one is a real browser")
    idle, count = _idle_response(lab), args.students - 1
    with _seated(lab, count) as students, chromium() as browser:
        page = new_page(browser)
        faults: list[object] = []
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(f"{lab.server.url}/?join={lab.keys.link}&epochs={args.epochs}")
        page.locator(".live[data-run]").wait_for(timeout=120_000)
        slider = control(page, "lab-beta").locator("input")
        before = page.evaluate("view.root.dataset.run")

        def in_browser() -> list[Visit]:
            time.sleep(max(0, start + _RUSH / 2 - time.time()))
            began = time.perf_counter()
            slider.press("ArrowRight")
            page.wait_for_function(_ANSWERED, arg=before, timeout=600_000, polling=50)
            answered = time.perf_counter() - began
            ended = "!view.next && view.reel.complete && !view.reel.failed"
            page.wait_for_function(ended, timeout=600_000, polling=500)
            print(f"in the browser: a frame or a place after {answered:.2f} s")
            return [Visit(answered, time.perf_counter() - began, 0)]

        def visit(k: int) -> Callable[[], Visit]:
            beta = float(f"{0.0011 * 4000 ** (k / count):.4g}")
            at = start + _RUSH * k / count
            return lambda: _visit(*students[k], at, beta=beta, epochs=args.epochs)

        with _observed(lab) as seen:
            start = time.time()
            visits, clean = _together([visit(k) for k in range(count)], in_browser)
        browsing = _browser_memory()
    rush = [seconds for when, seconds in seen["pages"] if when < start + _RUSH]
    finished = [visit.finished for visit in visits]
    print(f"runs ended after {np.median(finished):.0f} s (median) and {max(finished):.0f} s (last)")
    print(f"server and workers {seen['memory'] / 1e9:.2f} GB, browser {browsing / 1e9:.2f} GB")
    return [
        clean,
        report("script errors in the browser", len(faults), most=0),
        report("longest wait for a frame or a place, s", max(v.answered for v in visits), most=3),
        report("p95 page response / idle", _p95([s for _, s in seen["pages"]]) / idle, most=5),
        report("the same, in the first ten seconds", _p95(rush) / idle, most=5),
        report("peak memory, GB", (seen["memory"] + browsing) / 1e9, most=3),
    ]


def _on_one_link(
    students: Sequence[tuple[Student, Json]], seconds: float, **link: Any
) -> tuple[list[Visit], bool]:
    start = time.time()

    def visit(k: int) -> Callable[[], Visit]:
        return lambda: _visit(students[k][0], None, start + seconds * k / len(students), **link)

    return _together([visit(k) for k in range(len(students))])


def link(lab: Lab, args: argparse.Namespace) -> list[bool]:
    print(f"\none student, then {args.students} on one link")
    costs, met = [], []
    for seed, count in enumerate((1, args.students), 1):
        with _seated(lab, count) as students:
            arms, cpu = lab.arms(), lab.cpu(workers=True)
            met.append(_on_one_link(students, 1, seed=seed, epochs=args.epochs)[1])
            costs.append((lab.arms() - arms, lab.cpu(workers=True) - cpu))
    return [
        *met,
        report("arms trained / one student's", costs[1][0] / costs[0][0], most=1),
        report("workers' CPU time / one student's", costs[1][1] / costs[0][1], most=1.5),
    ]


def crowd(lab: Lab, args: argparse.Namespace) -> list[bool]:
    print(f"\n{args.viewers} viewers of one run, who open its link within {_RUSH:.0f} s")
    idle = _idle_response(lab)
    with _seated(lab, args.viewers) as students, _observed(lab) as seen:
        cpu, began = lab.cpu(workers=False), time.perf_counter()
        visits, clean = _on_one_link(students, _RUSH, seed=3, epochs=2 * args.epochs)
        load = (lab.cpu(workers=False) - cpu) / (time.perf_counter() - began)
    print(f"first frame: p95 {_p95([visit.answered for visit in visits]):.2f} s")
    print(f"all frames: p95 {_p95([visit.finished for visit in visits]):.1f} s")
    print(f"p95 page response / idle: {_p95([s for _, s in seen['pages']]) / idle:.1f}")
    print(f"the server kept {load:.2f} of a core busy")
    return [clean, report("peak memory, GB", seen["memory"] / 1e9, most=3)]


def main() -> int:
    scenes = {scene.__name__: scene for scene in (betas, link, crowd)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", help=f"of {', '.join(scenes)}; default: all")
    parser.add_argument("--students", type=int, default=30)
    parser.add_argument("--viewers", type=int, default=300)
    parser.add_argument("--epochs", type=int, default=Recipe.epochs)
    args = parser.parse_args()
    if set(args.scenes) - scenes.keys() or min(args.students, args.viewers) < 2:
        parser.error(f"choose among {', '.join(scenes)}, with two people or more")
    with TemporaryDirectory() as home, serve(Path(home), CLASSROOM) as server:
        lab = Lab(server, Room(server.home, server.url).keys)
        with Student(server.url, lab.keys.teacher) as teacher:  # They come before the class does.
            list(teacher.follow(teacher.open(**_FINISHED).views["live"]))
        met = [each for name in args.scenes or scenes for each in scenes[name](lab, args)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
