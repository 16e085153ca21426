"""A real classroom server, and students who speak its protocols."""

from contextlib import ExitStack

import psutil
import pytest

from gdvm import Trainer
from gdvm.classroom import pages
from gdvm.classroom.room import Room
from gdvm.data import own
from gdvm.runs.store import Store
from tests.harness.server import ONE_WORKER, serve
from tests.harness.student import CLASSROOM, RefusedError, Student

QUICK = {"data": "moons", "n_train": 100, "epochs": 2}
LONG = {"data": "mnist-small", "n_train": 3000, "epochs": 100}


def last(answers):
    *_, answer = answers
    return answer


def states(answer):
    return [status["state"] for status in answer["statuses"]]


def keeps_to_their_own(ann, bob, upload):
    mine = ann.open(data=upload, epochs=2).views["live"]
    assert mine["run"]["data"]["name"] == upload
    assert states(last(ann.follow(mine))) == ["done", "done"]
    page = bob.open(**QUICK | {"data": upload})
    assert "no such data set" in page.alerts[0]
    assert "secret" not in str(page.elements)
    with pytest.raises(RefusedError, match="no such data set"):
        bob.slide(page.views["live"], data=upload)
    for route in ("frames", "projections", "thumbnails.png", "poke/answer", "poke/strangers"):
        with pytest.raises(RefusedError, match="There is no run"):
            bob.ask(f"runs/{mine['run']['id']}/{route}", start=0, settings={}, steps={})
    for name in ("explore", "runs"):
        assert "secret" not in str(bob.open(name, run=mine["run"]["id"]).elements)
    data = bob.open("data", data=upload).elements
    assert "secret" not in str(data)
    assert not any(element.HasField("text_input") for element in data)
    assert [e.file_uploader.max_upload_size_mb for e in data if e.file_uploader.id] == [20]
    assert "Start" not in [element.button.label for element in bob.open("studies").elements]
    with pytest.raises(RefusedError, match="only the teacher"):
        bob.ask("classroom")
    assert "classroom" not in bob.open("classroom").views


def waits_in_turn_within_limits(ann, bob, teacher, until):
    view, anns = (student.open(**QUICK).views["live"] for student in (bob, ann))
    last(bob.follow(view))
    with pytest.raises(RefusedError, match=r"about 15 times.*limit in class is 10"):
        bob.slide(view, **LONG | {"epochs": 200})
    tabs = [bob.slide(view | {"viewer": str(k)}, **LONG, seed=k) for k in range(3)]
    with pytest.raises(RefusedError, match="3 runs in training"):
        bob.slide(view, **LONG, seed=3)
    ann.slide(anns | {"viewer": "0"}, **LONG, seed=4)

    def all_but_the_first_wait():
        ann.slide(anns | {"viewer": "0"}, **LONG, seed=4)  # Asking keeps a run in the queue.
        for tab in tabs:
            next(bob.follow(tab))
        return [row["place"] for row in teacher.ask("classroom")["queue"]] == [0, 1, 2, 3]

    until(all_but_the_first_wait)
    statuses = next(bob.follow(tabs[2]))["statuses"]
    assert [(status["place"], status["frames"] >= 5) for status in statuses] == [(3, True)] * 2
    for student, tab in [*((bob, tab) for tab in tabs), (ann, view | {"viewer": "0"})]:
        student.slide(view | {"viewer": tab["viewer"]})
    return view


def test_a_class_keeps_apart_takes_turns_and_outlives_a_killed_worker_and_server(tmp_path, until):
    store, table = Store(), tmp_path / "secret.csv"
    table.write_text("x,y,kind\n" + "".join(f"{k},{k % 7},secret{k % 2}\n" for k in range(60)))
    Room(store.root, "").pages.choose(pages.TITLES)
    with serve(store.root, CLASSROOM, env=ONE_WORKER) as server, ExitStack() as stack:
        room = Room(store.root, server.url)
        keys = (room.keys.code, room.keys.link, room.keys.teacher)
        ann, bob, teacher = (stack.enter_context(Student(server.url, key)) for key in keys)
        upload = own.keep(own.read(table), room.holder(ann.cookie.partition("=")[2]).id)
        keeps_to_their_own(ann, bob, upload)
        finished = waits_in_turn_within_limits(ann, bob, teacher, until)

        (worker,) = server.workers("gdvm.workers training")
        cut = bob.slide(finished, n_train=1000, epochs=100)
        answers = bob.follow(cut)
        next(answer for answer in answers if answer["received"])
        worker.kill()
        assert "stopped unexpectedly" in last(answers)["statuses"][-1]["message"]
        bob.slide(finished, n_train=1000, epochs=100)
        until(lambda: "training" in states(next(bob.follow(cut))))
        orphans = server.workers("gdvm.workers training")
        server.process.kill()
        until(lambda: not any(map(is_alive, orphans)))

    with serve(store.root, CLASSROOM, env=ONE_WORKER) as server, ExitStack() as stack:
        again = (Student(server.url, cookie=person.cookie) for person in (bob, teacher))
        bob, teacher = map(stack.enter_context, again)
        assert store.outcome(store.run(cut["run"]["id"]).arms[-1]) is None
        assert states(next(bob.follow(finished))) == ["done", "done"]
        resumed = last(bob.follow(cut))
        points = [point["id"] for point in teacher.ask("classroom")["points"] if point["done"]]
    arm = store.run(cut["run"]["id"]).arms[-1]
    trainer = Trainer(arm.recipe, arm.device)
    assert resumed["received"] == len(list(trainer.frames()))
    assert resumed["statuses"][-1]["test"] == trainer.test()
    assert {finished["run"]["id"], cut["run"]["id"]} <= set(points)
    assert not any(own.is_own(store.run(name).recipe.data) for name in points)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
