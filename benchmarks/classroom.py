"""A class on one server: `python -m benchmarks.classroom [betas] [prepared] [link] [crowd]`.

The students run on the server's cores too, which real ones would not.
"""

import argparse
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
import psutil

from benchmarks.common import report
from gdvm.classroom.room import Keys, Room
from gdvm.cli import grid_flags
from gdvm.training.recipe import Recipe
from gdvm.workers.pool import ONE_THREAD, default_workers
from tests.harness.browser import chromium, new_page
from tests.harness.markup import control
from tests.harness.server import Server, serve
from tests.harness.student import CLASSROOM, Json, Student

_RUSH = 10.0  # Seconds within which everyone starts.
_FINISHED = {"live": "true", "epochs": 1}  # A rerun of this page trains nothing.
_MOVING = 4  # Frames: the untrained one, and three more.
_PREPARED = (
    *("--lessons", "none", "--sizes", "none", "--dimensions", "2,8"),
    *("--betas", "0.03,0.1,0.3,1", "--rivals", "dropout,weight_decay,label_smoothing"),
)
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
    moving: float
    finished: float
    page: float


@contextmanager
def _lab() -> Iterator[Lab]:
    with TemporaryDirectory() as home, serve(Path(home), CLASSROOM) as server:
        lab = Lab(server, Room(server.home, server.url).keys)
        with Student(server.url, lab.keys.teacher) as teacher:  # They come before the class does.
            list(teacher.follow(teacher.open(**_FINISHED).views["live"]))
        yield lab


def _probe(url: str, key: str, pipe: Connection) -> None:
    """Reruns one page, in a process of its own so that the other students cannot delay it."""
    with Student(url, key) as student:
        student.open(**_FINISHED)
        pipe.send("ready")
        times: list[tuple[float, float]] = []
        # Often in the rush, and seldom after it, since each look takes time from the training.
        while not pipe.poll(0.2 if not times or time.time() - times[0][0] < _RUSH else 2):
            times.append((time.time(), student.open(**_FINISHED).seconds))
    pipe.send(times)


@contextmanager
def _observed(lab: Lab) -> Iterator[dict[str, Any]]:
    """Measure "pages" and "memory" during the block, with the teacher's wall open."""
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
    """Move a slider of the `view`, or without one open a link, and follow the run to its end."""
    time.sleep(max(0, at - time.time()))
    began, answered, moving = time.perf_counter(), None, None
    mounted: Future[Json] = Future()

    def mount(name: str, data: Json) -> None:
        if name == "live" and not mounted.done():
            mounted.set_result(data)

    with ThreadPoolExecutor(1) as pool:
        view = student.slide(view, **settings) if view else None
        rerun = pool.submit(student.open, "", mount, **settings | {"live": "true"})
        if not view:
            either: list[Future[Any]] = [mounted, rerun]
            wait(either, return_when=FIRST_COMPLETED)
            view = mounted.result() if mounted.done() else rerun.result().views["live"]
        for answer in student.follow(view):
            if moving is None and answer["received"] >= _MOVING:
                moving = time.perf_counter() - began
            if answered is None and (
                answer["received"] or any(status["place"] for status in answer["statuses"])
            ):
                answered = time.perf_counter() - began
    done = all(status["state"] == "done" for status in answer["statuses"])
    whole = answer["received"] == len(view["run"]["steps"])
    if answered is None or moving is None or not (done and whole) or rerun.result().alerts:
        raise RuntimeError(f"{rerun.result().alerts} {answer['statuses']}")
    return Visit(answered, moving, time.perf_counter() - began, rerun.result().seconds)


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


def _bare_seconds(recipes: Sequence[Recipe]) -> list[float]:
    """Each arm's steps alone: on one thread of an idle machine, with no frame, score or file."""
    from gdvm import Trainer
    from gdvm.training import hardware

    hardware.act_as_worker()  # Slower steps than a worker's would flatter the class.
    Trainer(Recipe()).step()  # The workers have paid for a first step too.
    seconds = []
    for recipe in recipes:
        began, trainer = time.perf_counter(), Trainer(recipe, "cpu")
        while not trainer.finished:
            trainer.step()
        seconds.append(time.perf_counter() - began)
    return seconds


def _bare(betas: Sequence[float], epochs: int) -> float:
    """The class's bare training time per core. β changes no step's work, so three stand for all."""
    recipe = Recipe(epochs=epochs)
    some = [replace(recipe, beta=beta) for beta in (betas[0], betas[len(betas) // 2], betas[-1])]
    with patch.dict(os.environ, ONE_THREAD), get_context("spawn").Pool(1) as pool:
        cnn, *gdvms = pool.apply(_bare_seconds, ([recipe.as_variant("cnn"), *some],))
    arms, cores = len(betas) + 1, default_workers()
    bare = (cnn + float(np.mean(gdvms)) * len(betas)) / cores
    print(f"bare: {np.mean(gdvms):.1f} s an arm, {bare:.0f} s for {arms} arms on {cores} cores")
    return bare


def prepared(lab: Lab, args: argparse.Namespace) -> list[bool]:
    parser = argparse.ArgumentParser()
    grid_flags.configure(parser)
    grid = grid_flags.chosen(parser.parse_args(_PREPARED))
    links = [grid.link.write(choice.values) for choice in grid.lab][: args.students]
    print(f"\n`gdvm prepare`, then {len(links)} students, each on a setting of their own")
    began, env = time.perf_counter(), os.environ | {"GDVM_HOME": str(lab.server.home)}
    subprocess.run([sys.executable, "-m", "gdvm", "prepare", *_PREPARED], env=env, check=True)
    print(f"preparing took {time.perf_counter() - began:.0f} s")

    def results() -> dict[Path, float]:
        patterns = ("arms/*/frames/*", "arms/*/outcome.json", "cache/live-maps/*")
        paths = (path for pattern in patterns for path in lab.server.home.glob(pattern))
        return {path: path.stat().st_mtime for path in paths}

    with _seated(lab, len(links)) as students:
        before, start = results(), time.time()

        def visit(k: int) -> Visit:
            student, link = students[k][0], {name: text for name, (text,) in links[k].items()}
            seen = _visit(student, None, start + _RUSH * k / len(links), **link)
            view = student.open(**link | {"live": "true"}).views["live"]
            route, starts = f"runs/{view['run']['id']}/maps", [10**5] * len(view["run"]["arms"])
            if not student.ask(route, "GET", method="tsne", starts=starts)["complete"]:
                raise RuntimeError(f"The live t-SNE of {link} is not there.")
            return seen

        visits, clean = _together([partial(visit, k) for k in range(len(links))])
    print(f"the longest wait for a whole run: {max(visit.finished for visit in visits):.1f} s")
    return [
        clean,
        report("frames and maps computed", len(results().items() - before.items()), most=0),
    ]


def betas(lab: Lab, args: argparse.Namespace) -> list[bool]:
    print(f"\n{args.students} students, each with a β of their own; one is a real browser")
    idle, count = _idle_response(lab), args.students - 1
    chosen = [float(f"{0.0011 * 4000 ** (k / count):.4g}") for k in range(count)]
    bare = _bare([*chosen, Recipe.beta], args.epochs)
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
            moved = f"!view.next && view.reel.frames.length >= {_MOVING}"
            page.wait_for_function(moved, timeout=600_000, polling=200)
            moving = time.perf_counter() - began
            ended = "!view.next && view.reel.complete && !view.reel.failed"
            page.wait_for_function(ended, timeout=600_000, polling=500)
            print(f"in the browser: a frame or a place after {answered:.2f} s")
            return [Visit(answered, moving, time.perf_counter() - began, 0)]

        def visit(k: int) -> Callable[[], Visit]:
            at = start + _RUSH * k / count
            return lambda: _visit(*students[k], at, beta=chosen[k], epochs=args.epochs)

        with _observed(lab) as seen:
            start = time.time()
            visits, clean = _together([visit(k) for k in range(count)], in_browser)
        browsing = _browser_memory()
    rush = [seconds for when, seconds in seen["pages"] if when < start + _RUSH]
    finished = [visit.finished for visit in visits]
    print(f"runs ended after {np.median(finished):.0f} s (median) and {max(finished):.0f} s (last)")
    print(f"everyone had seen motion after {max(visit.moving for visit in visits):.1f} s")
    print(f"server and workers {seen['memory'] / 1e9:.2f} GB, browser {browsing / 1e9:.2f} GB")
    return [
        clean,
        report("script errors in the browser", len(faults), most=0),
        report("the median student's time / bare", float(np.median(finished)) / bare, most=1),
        report("the last student's time / bare", max(finished) / bare, most=1.7),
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
    with _seated(lab, args.viewers) as students, _observed(lab) as seen:
        cpu = lab.cpu(workers=False)
        visits, clean = _on_one_link(students, _RUSH, seed=3, epochs=2 * args.epochs)
        cpu = lab.cpu(workers=False) - cpu
    first, moving, last, page = (_p95(column) for column in zip(*visits, strict=True))
    print(f"p95: first frame {first:.2f} s, motion {moving:.2f} s, all frames {last:.1f} s")
    print(f"p95: the page with all its controls {page:.2f} s")
    print(f"the server's CPU time: {1000 * cpu / args.viewers:.0f} ms a viewer")
    return [clean, report("peak memory, GB", seen["memory"] / 1e9, most=3)]


def main() -> int:
    # `prepared` leaves arms behind that `betas` has to train.
    scenes = {scene.__name__: scene for scene in (betas, prepared, link, crowd)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", help=f"of {', '.join(scenes)}; default: all")
    parser.add_argument("--students", type=int, default=30)
    parser.add_argument("--viewers", type=int, default=300)
    parser.add_argument("--epochs", type=int, default=Recipe.epochs)
    args = parser.parse_args()
    if set(args.scenes) - scenes.keys() or min(args.students, args.viewers) < 2:
        parser.error(f"choose among {', '.join(scenes)}, with two people or more")
    with _lab() as lab:
        chosen = (scene for name, scene in scenes.items() if name in (args.scenes or scenes))
        met = [outcome for scene in chosen for outcome in scene(lab, args)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
