"""Thirty students who arrive at the same moment, at a real server."""

import json
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path
from threading import Barrier

import psutil
import pytest
from streamlit.proto.Alert_pb2 import Alert

from gdvm.classroom import pages
from gdvm.classroom.room import Room
from gdvm.runs.shelf import Shelf
from tests.harness.server import ONE_WORKER, serve
from tests.harness.student import CLASSROOM, RefusedError, Student

CROWD, RUN = 30, "d47f75844f9340b0"
AS_ON_A_MAC = ("sh", "-c", 'ulimit -Sn 256 && exec "$@"', "sh", *CLASSROOM)
# Each page and its query, with something that it shows near its end.
VISITS = [
    ("score_spaces", {}, "plotly_chart"),
    ("studies", {}, "Table (CSV)"),
    ("lessons", {"lesson": 2}, "lesson/in_app"),
    ("explore", {"run": RUN}, "equals the prior"),
    ("lessons", {"lesson": 4}, "lesson/in_app"),
    ("runs", {"run": RUN}, "Files to classify"),
    ("data", {}, "Does GDVM help on your data?"),
    ("", {}, "lab-share"),
]


def open_together(students):
    together = Barrier(len(students))

    def visit(student, place):
        page, query, end = place
        together.wait(60)
        shown = student.open(page, **query).elements
        assert [e.alert.body for e in shown if e.alert.format == Alert.ERROR] == [], page
        assert end in str(shown), page

    with ThreadPoolExecutor(len(students)) as threads:
        list(threads.map(visit, students, cycle(VISITS)))


def sees_no_server_path(student, store):
    """In a route's refusal, in an arm's status, and on a page."""
    arm = store.root / "arms" / store.run(RUN).arms[-1].id
    (arm / "outcome.json").write_text('{"format": 99}')
    answer = student.ask(f"runs/{RUN}/frames", start=99)
    messages = [answer["statuses"][-1]["message"], *student.open("runs", run=RUN).alerts]
    (arm / "arm.json").unlink()
    (arm / "arm.json").mkdir()
    with pytest.raises(RefusedError, match="Tell the teacher") as refusal:
        student.ask(f"runs/{RUN}/thumbnails.png")
    assert [text.startswith("GDVM_HOME/arms/") for text in messages] == [True, True]
    assert str(store.root) not in json.dumps([*messages, str(refusal.value)])


@pytest.mark.skipif(sys.platform != "linux", reason="Needs Linux's limits on another process.")
def test_every_page_opens_on_a_cold_server_and_after_a_restart(store):
    shutil.copytree(Path(__file__).parents[1] / "samples" / "format-1", store.root)
    Room(store.root, "").pages.choose(pages.TITLES)
    with serve(store.root, AS_ON_A_MAC, env=ONE_WORKER) as server, ExitStack() as stack:
        soft, hard = server.process.rlimit(psutil.RLIMIT_NOFILE)
        assert soft in (10_240, hard)
        room = Room(store.root, server.url)
        students = [stack.enter_context(Student(server.url, room.keys.link)) for _ in range(CROWD)]
        for student in students:
            Shelf(store, room.holder(student.cookie.partition("=")[2]).id).add(store.run(RUN))
        open_together(students)

    with serve(store.root, AS_ON_A_MAC, env=ONE_WORKER) as server, ExitStack() as stack:
        again = [stack.enter_context(Student(server.url, cookie=s.cookie)) for s in students]
        open_together(again[::-1])
        sees_no_server_path(again[0], store)
