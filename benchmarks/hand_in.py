"""Thirty hand-ins at the bell, and grading a large class: `python -m benchmarks.hand_in`.

The students ask what the browser's writer asks, for every lesson, with a run in each `try` step.
The reference is the CPU time that one hand-in takes if it holds a replay of each of those runs.
Packing those replays was 94 to 98% of the cost of a hand-in that the server wrote (at cc6176c).
The students run on the server's cores too, which real ones would not.
"""

import statistics
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from threadpoolctl import threadpool_limits

from benchmarks.common import report
from gdvm.classroom.room import Room
from gdvm.lessons import collect, entries, library, record
from gdvm.lessons.gradebook import Gradebook
from gdvm.lessons.lesson import Question
from gdvm.runs.store import Store
from gdvm.views import replay
from tests.harness.server import ONE_WORKER, Server, serve
from tests.harness.student import CLASSROOM, Json, Student

_CLASS = 30
_SMALL_CLASS, _LARGE_CLASS = 50, 500
_PAGES = ("", "lessons")

Work = dict[str, dict[str, list[Json]]]
"""Each lesson's runs, by step."""


def _take_lessons(student: Student) -> Work:
    """Play the recording that each `try` step opens with."""
    work: Work = {}
    for name in library.load(library.SHIPPED).lessons:
        work[name] = {}
        for step in student.ask("lessons", lesson=name)["steps"]:
            if any(block["kind"] == "try" for block in step["blocks"]):
                order = {"lesson": name, "step": step["key"], "viewer": "", "place": {}}
                order |= {"seed": None, "after": None}
                view = student.send("lessons/run", order)["view"]
                order |= {"state": view["settings"], "after": view["run"]["id"]}
                work[name][step["key"]] = [student.send("lessons/outcome", order)["run"]]
    return work


def _hand_in(url: str, key: str, work: Work) -> None:
    with Student(url, key) as student:
        for name, runs in work.items():
            student.ask("lessons", lesson=name)
            exhibits = student.send("lessons/exhibits", {"lesson": name, "runs": runs})
            assert all(exhibit["picture"] for exhibit in exhibits.values())


def _rush(url: str, key: str, work: Work) -> float:
    """The seconds until the whole class has its files."""
    began = time.perf_counter()
    with ThreadPoolExecutor(_CLASS) as students:
        list(students.map(lambda _: _hand_in(url, key, work), range(_CLASS)))
    return time.perf_counter() - began


def _with_replays(store: Store, work: Work) -> float:
    """The CPU seconds that packing a replay of each step's run takes."""
    runs = [run["run"] for steps in work.values() for (run,) in steps.values()]
    with threadpool_limits(1):
        began = time.process_time()
        for name in runs:
            replay.html(replay.bundle(store, store.run(name), images=False), autoplay=False)
        return time.process_time() - began


def _cpu(server: Server) -> float:
    return sum(server.process.cpu_times()[:2])


def write_hand_in(folder: Path, lessons: library.Library, name: str) -> None:
    """A file in which every question has an answer, and the written ones are the student's own."""
    log, written = [entries.new("begun"), entries.new("name", name=name)], f"{name} thinks so."
    for lesson in lessons.lessons.values():
        for step in lesson.steps:
            for question in step.all(Question):
                answer = "0.5" if question.number else next(iter(question.options), written)
                asked = entries.asked(lesson, step, question)
                log.append(entries.new("answer", **asked, answer=answer, after=[]))
    attribute = record.attribute({"time": entries.now(), "entries": log})
    body = f"<body {attribute}><h1>{name}</h1><blockquote>{written}</blockquote></body>"
    page = f"<title>{name}: GDVM Lab</title>{body}"
    (folder / f"{name}.html").write_text(page, encoding="utf-8")


def _grading_seconds(students: int) -> float:
    """The CPU time for each student, from a folder of files to the gradebook."""
    lessons = library.load(library.SHIPPED)
    with TemporaryDirectory() as name:
        folder = Path(name)
        for number in range(students):
            write_hand_in(folder, lessons, f"Student {number}")
        began = time.process_time()
        submissions, _ = collect.read(folder, list(lessons.lessons.values()))
        Gradebook(submissions, lessons, folder).csv()
        assert len(submissions) == students
        return (time.process_time() - began) / students


def grading() -> None:
    _grading_seconds(1)  # The first pays for imports and caches.
    small, large = _grading_seconds(_SMALL_CLASS), _grading_seconds(_LARGE_CLASS)
    print(f"Grading {_LARGE_CLASS} files takes {large * _LARGE_CLASS:.1f} CPU seconds.")
    report(f"Grading one of {_LARGE_CLASS} ÷ one of {_SMALL_CLASS}", large / small, most=1.5)


def the_bell() -> None:
    with (
        TemporaryDirectory() as home,
        serve(Path(home), CLASSROOM, env=ONE_WORKER | {"GDVM_WARM_UP": "0"}) as server,
        Student(server.url, key := Room(server.home, server.url).keys.link) as reader,
        ProcessPoolExecutor(1, get_context("spawn")) as elsewhere,
    ):
        work = _take_lessons(reader)
        reference = _with_replays(Store(server.home), work)
        before = _cpu(server)
        elsewhere.submit(_hand_in, server.url, key, work).result()
        first = _cpu(server) - before
        before = _cpu(server)
        seconds = elsewhere.submit(_rush, server.url, key, work).result()
        thirty = _cpu(server) - before

        calm = {page: [reader.open(page).seconds for _ in range(12)] for page in _PAGES}
        busy: dict[str, list[float]] = {page: [] for page in _PAGES}
        rush = elsewhere.submit(_rush, server.url, key, work)
        while not rush.done():
            for page in _PAGES:
                busy[page].append(reader.open(page).seconds)
        rush.result()

    print(f"CPU seconds: with replays {reference:.2f}, the first {first:.2f}, thirty {thirty:.2f}")
    print(f"The class has its files after {seconds:.1f} s.")
    report("Thirty at once ÷ one with replays", thirty / reference, most=3)
    report("Thirty that share no picture ÷ one with replays", _CLASS * first / reference, most=3)
    for page in _PAGES:
        slowdown = statistics.median(busy[page]) / statistics.median(calm[page])
        report(f"The {page or 'lab'} page in the rush ÷ alone", slowdown, most=5)


if __name__ == "__main__":
    the_bell()
    grading()
