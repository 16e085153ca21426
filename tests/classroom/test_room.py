import hmac
import shutil
import socket
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from gdvm import InputError, Recipe, Trainer
from gdvm.classroom import address, limits
from gdvm.classroom.room import Room
from gdvm.classroom.wall import Wall, describe
from gdvm.cli import main
from gdvm.runs.status import Status
from gdvm.runs.store import Store
from gdvm.training import presets
from gdvm.training.comparison import Comparison

SAMPLES = Path(__file__).parents[1] / "samples"
URL = "http://127.0.0.1:8501"


@pytest.fixture
def room(tmp_path):
    return Room(tmp_path, URL)


def test_the_code_is_taken_as_people_type_it_and_each_browser_is_someone_else(room):
    passes = [room.admit(typed) for typed in (room.code, f" {room.code.lower()}", room.keys.link)]
    people = [room.holder(signed_pass) for signed_pass in passes]
    assert len({person.id for person in people}) == 3
    assert not any(person.is_teacher for person in people)
    assert room.holder(room.admit(room.keys.teacher)) == ("host", True)
    assert [room.admit(wrong) for wrong in ("", "ü", room.keys.secret)] == [None] * 3


def test_an_altered_pass_admits_nobody(room, tmp_path):
    name, *proofs = room.admit(room.code).split(".")
    foreign = Room(tmp_path / "other", URL)
    for shown in ("", name, ".".join(["host", *proofs]), foreign.admit(foreign.keys.teacher)):
        assert room.holder(shown) is None
        assert room.holder(room.admit(room.code, shown)).id not in (name, "host")


def test_a_new_code_sends_students_out_and_they_come_back_as_themselves(room, tmp_path):
    old, student, teacher = room.keys, room.admit(room.code), room.admit(room.keys.teacher)
    person = room.holder(student)
    room.renew()
    restarted = Room(tmp_path, URL)
    assert restarted.holder(student) is restarted.admit(old.link) is None
    assert restarted.holder(restarted.admit(room.code, student)) == person
    assert restarted.holder(restarted.admit(room.code, teacher)).is_teacher
    restarted.renew(teacher_too=True)
    assert restarted.holder(teacher) is None
    assert not restarted.holder(restarted.admit(restarted.code, teacher)).is_teacher


@pytest.mark.parametrize("text", ["", "[]", '{"format": 1}', '{"format": 1, "code": 1}'])
def test_damaged_keys_are_reported_and_left_alone(room, tmp_path, text):
    (room.folder / "room.json").write_text(text)
    with pytest.raises(InputError, match="Delete it"):
        Room(tmp_path, URL)
    assert (room.folder / "room.json").read_text() == text


def test_a_stored_room_its_passes_and_its_wall_still_open(tmp_path):
    for sample in ("format-1", "classroom-1"):
        shutil.copytree(SAMPLES / sample, tmp_path, dirs_exist_ok=True)
    room, store = Room(tmp_path, URL), Store(tmp_path)
    signed = (b"student-1", b"student-1.sample-link")
    proofs = [hmac.new(b"sample-secret", text, "sha256").hexdigest()[:32] for text in signed]
    assert room.code == "ABC 234"
    assert room.holder(".".join(["student-1", *proofs])) == ("student-1", False)
    scheduler = SimpleNamespace(store=store, status=lambda arm: Status("done", len(arm.steps)))
    (point,) = Wall(room.folder, scheduler).points()
    cnn, gdvm = (store.frame(arm, 2).metrics for arm in store.run("d47f75844f9340b0").arms)
    assert (point["accuracy"], point["separation"]) == (gdvm["accuracy"], gdvm["silhouette"])
    assert point["baseline"]["separation"] == cnn["silhouette"]


def test_a_return_code_that_a_student_wrote_down_still_admits_them(tmp_path):
    shutil.copytree(SAMPLES / "classroom-1", tmp_path, dirs_exist_ok=True)
    room = Room(tmp_path, URL)
    students_pass = room.readmit("WHDZ M2YZ", ["student-2", "student-1"])
    assert room.holder(students_pass) == ("student-1", False)


def test_the_wall_groups_runs_by_all_but_beta_and_seed():
    def in_lab(**changes):
        return describe(Recipe(**presets.preset("live", "mnist-small") | changes).resolved())

    assert in_lab(beta=5, seed=2) == "MNIST digits, 1,000 examples, 2-D"
    other = in_lab(latent_dim=64, augment=True, label_noise=0.4)
    assert other == "MNIST digits, 1,000 examples, 64-D, augmentation, label noise 0.4"
    assert in_lab(learning_rate=0.003) == "MNIST digits, 1,000 examples, 2-D, learning rate 0.003"


def test_the_size_of_a_run_counts_examples_epochs_and_the_network():
    assert limits.run_size(Recipe().resolved()) == 1
    limits.check_run_size(Recipe(n_train=3000, epochs=100).resolved())
    for larger, cause in [
        (Recipe(n_train=3000, epochs=200), "about 15 times"),
        (Recipe(network="paper-mnist"), "about 13 times"),
        (Recipe(network="paper-nuswide", epochs=1), "too large"),
    ]:
        with pytest.raises(InputError, match=cause):
            limits.check_run_size(larger.resolved())


def test_an_allowance_is_each_persons_own_and_comes_back_with_time():
    now = 0
    allowance = limits.Allowance(3, 60, lambda: now)
    assert allowance.spend("a", "first") == 0
    now = 10
    assert allowance.spend("a", "second", 2) == allowance.spend("a", "second", 2) == 0
    assert (allowance.spend("a", "third"), allowance.spend("a", "third", 2)) == (50, 60)
    assert allowance.spend("b", "third") == 0
    now = 60
    assert allowance.spend("a", "third") == 0


def test_the_rooms_network_is_preferred_to_a_containers_and_a_dead_one(monkeypatch):
    interfaces = {
        "lo": "127.0.0.1",
        "docker0": "172.17.0.1",
        "eth0": "10.0.0.2",
        "wlan0": "192.0.2.7",
    }
    entries = {
        n: [SimpleNamespace(family=socket.AF_INET, address=a)] for n, a in interfaces.items()
    }
    stats = {name: SimpleNamespace(isup=name != "eth0") for name in interfaces}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: entries)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: stats)
    assert address.own_addresses() == ["192.0.2.7", "172.17.0.1"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--address 127.0.0.1", "needs --classroom"),
        ("--classroom --address laptop", "IP address of this machine"),
        ("--classroom --address 127.0.0.1 --public-url lab.example.edu", "such as https://"),
        ("--classroom --address 127.0.0.1 --public-url http://lab:port", "such as https://"),
    ],
)
def test_a_wrong_flag_is_explained(capfd, flags, cause):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    assert main(["app", "--port", str(port), *flags.split()]) == 2
    assert cause in capfd.readouterr().err


def test_an_abandoned_run_has_no_point_until_it_is_viewed_again(store, cpu):
    run, state = store.add_run(Comparison.of(Recipe(data="moons"), ["gdvm"]), cpu), "waiting"
    store.add_frame(run.arms[0], Trainer(run.recipe, cpu).frame())
    wall = Wall(store.root, SimpleNamespace(store=store, status=lambda arm: Status(state, 1)))
    wall.add(run)
    assert wall.points() == []
    state = "training"
    wall.notice(run)
    assert [point["done"] for point in wall.points()] == [False]
    state = "done"
    assert [point["done"] for point in wall.points()] == [True]


def test_a_stored_choice_of_pages_opens(tmp_path):
    assert Room(tmp_path, "").pages.names == ["lab", "explore", "lessons"]
    sample = Path(__file__).parents[1] / "samples" / "classroom-pages-1.json"
    shutil.copy(sample, tmp_path / "classroom" / "pages.json")
    assert Room(tmp_path, "").pages.names == ["lab", "lessons", "data"]
