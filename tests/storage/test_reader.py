import gzip
import json
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, NotRequired, TypedDict

import numpy as np
import pytest

from gdvm.classroom.room import Room
from gdvm.data import catalogue, own
from gdvm.export import saved
from gdvm.paths import home
from gdvm.runs.store import Store
from gdvm.storage import files
from gdvm.storage.reader import DamagedError, Format, NewerFormatError, StoredFileError
from gdvm.studies.grid.results import Results
from gdvm.studies.landscape.results import Landscape
from gdvm.studies.verdict.result import Verdict
from tests.harness.logs import worksheet

SAMPLES = Path(__file__).parents[1] / "samples"
ARM, OWN = "f9b4a62356a7d318", "own-03dfc36236e5"


class Point(NamedTuple):
    x: float
    y: float


@dataclass
class Route:
    stops: list[Point]
    tags: dict[str, int] = field(default_factory=dict)
    ends: tuple[str, str] | None = None


class Trip(TypedDict):
    route: Route
    note: NotRequired[str]


TRIP = Format(Trip, "Plan it again.")


def parsed(**entries):
    return TRIP.parse(json.dumps({"format": 1, **entries}), "trip.json")


def test_json_becomes_the_declared_classes_and_defaults_fill_the_gaps():
    trip = parsed(route={"stops": [[1, 2.5]], "ends": ["a", "b"]}, later=[None])
    assert trip == {"route": Route([Point(1, 2.5)], {}, ("a", "b")), "later": [None]}
    assert trip["route"].stops[0].y == 2.5


@pytest.mark.parametrize(
    ("route", "cause"),
    [
        (None, "route is null in place of an object"),
        ({}, "route.stops is missing"),
        ({"stops": [], "speed": 1}, "route.speed is unknown"),
        ({"stops": "ab"}, "route.stops is text in place of a list"),
        ({"stops": [[1]]}, "route.stops[0] has length 1 in place of 2"),
        ({"stops": [[1, None]]}, "route.stops[0].y is null in place of a number"),
        ({"stops": [[True, 1]]}, "route.stops[0].x is true or false in place of a number"),
        ({"stops": [[float("nan"), 1]]}, "route.stops[0].x is not finite"),
        ({"stops": [], "tags": {"a": 1.5}}, "route.tags.a is a number in place of a whole number"),
        ({"stops": [], "ends": list("abc")}, "route.ends has length 3 in place of 2"),
    ],
)
def test_a_wrong_shape_is_reported_with_the_file_the_entry_and_the_fix(route, cause):
    with pytest.raises(DamagedError) as caught:
        parsed(route=route)
    assert str(caught.value) == f"trip.json is damaged: {cause}. Plan it again."


@pytest.mark.parametrize(
    "text",
    [b"", b"\xff\xfe\x00", b"[" * 10**5, b"[]", b"{}", b'{"format": null}', b'{"format": "1"}'],
    ids=lambda text: repr(text[:20]),
)
def test_a_file_without_json_or_a_version_is_damaged(text):
    with pytest.raises(DamagedError, match=r"not valid JSON|no format number"):
        Format(dict).parse(text, "a.json")


def test_a_newer_file_is_not_called_damaged_whatever_its_shape():
    with pytest.raises(NewerFormatError, match=r"trip\.json was written by a newer"):
        parsed(format=2, route=None)


def test_gzipped_json_is_read_and_a_cut_copy_is_damaged(tmp_path):
    (path := tmp_path / "a.json.gz").write_bytes(gzip.compress(b'{"format": 1, "a": 2}'))
    assert Format(dict).read(path) == {"a": 2}
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(DamagedError, match=r"^The copy is damaged: it is cut short"):
        Format(dict).read(path, "The copy")


def test_a_missing_array_is_named(tmp_path):
    needing_y = Format(dict, arrays=("y",))
    files.write_arrays(tmp_path / "a.safetensors", {"x": np.zeros(2)}, {})
    np.savez(tmp_path / "a.npz", x=np.zeros(2))
    with pytest.raises(DamagedError, match="the array y is missing"):
        needing_y.read_safetensors(tmp_path / "a.safetensors")
    with pytest.raises(DamagedError, match="the array y is missing"):
        needing_y.read_npz(tmp_path / "a.npz", lambda _: True)


def test_a_pickle_in_an_npz_file_is_not_loaded(tmp_path):
    np.savez(tmp_path / "a.npz", x=np.array([{}]))
    with pytest.raises(DamagedError):
        Format(dict).read_npz(tmp_path / "a.npz", lambda _: True)


def with_each_entry_null(path, but=()):
    """Rewrite the file once for each entry that is not null already."""
    whole = json.loads(path.read_bytes())
    for key in whole:
        if whole[key] is not None and key not in but:
            path.write_text(json.dumps(whole | {key: None}))
            yield key


@pytest.mark.parametrize(
    ("file", "read", "unchecked"),
    [
        ("format-1/runs/*.json", lambda path: Store(path.parents[1]).run(path.stem), ()),
        (f"format-1/arms/{ARM}/arm.json", lambda path: Store(path.parents[2]).arm(ARM), ()),
        ("format-1/studies/*.json", Results.read, ()),
        ("verdict-format-1.json", Verdict.read, ("guessing", "run")),
        ("landscape-1.json", Landscape.read, ()),
        ("classroom-1/classroom/room.json", lambda path: Room(path.parents[1], "url"), ()),
        ("model-1/model.json", saved.read, ("gdvm", "centred_digits", "scores", "scored_on")),
    ],
)
def test_a_null_in_a_stored_file_is_reported(tmp_path, file, read, unchecked):
    (path,) = shutil.copytree(SAMPLES, tmp_path / "copy").glob(file)
    read(path)
    for key in with_each_entry_null(path, unchecked):
        with pytest.raises(StoredFileError, match=f"{path.name} is damaged: .*{key}"):
            read(path)


def test_a_null_in_own_data_is_reported_without_the_servers_path():
    shutil.copytree(SAMPLES / "own-1", home() / "own")
    for key in with_each_entry_null(home() / "own" / OWN / "about.json", but=["header"]):
        with pytest.raises(DamagedError, match=f"^{OWN}/about.json is damaged: .*{key}"):
            catalogue.preprocessing(OWN)
        assert [stored.title for stored in own.owned_by("host")] == ["tiles"]


def test_own_data_with_the_arrays_of_other_data_is_damaged():
    root = shutil.copytree(SAMPLES / "own-1", home() / "own")
    shutil.copy(root / "own-a148a21f1332" / "arrays.npz", root / OWN)
    with pytest.raises(DamagedError, match=r"not those that about\.json describes"):
        catalogue.preprocessing(OWN)


def test_an_arm_whose_outcome_holds_a_null_is_trained_again(tmp_path):
    store = Store(shutil.copytree(SAMPLES / "format-1", tmp_path / "copy"))
    assert store.outcome(store.arm(ARM))["test"]["accuracy"] == 0.791
    path = store.root / "arms" / ARM / "outcome.json"
    path.write_text(path.read_text().replace("0.791", "null"))
    assert store.outcome(store.arm(ARM)) is None


def test_answers_that_hold_a_null_are_set_aside(tmp_path):
    text = (SAMPLES / "lesson-answers-1.json").read_text().replace('"It lowers it"', "null")
    files.write_bytes(tmp_path / "answers" / "one.json", text.encode())
    assert "damaged" in worksheet(tmp_path, "one").problem
    assert (tmp_path / "answers" / "one.damaged").read_text() == text


def test_the_reader_imports_only_what_training_needs():
    code = (
        "import sys; before = set(sys.modules); import gdvm.storage.cache; "
        "print(*{name.partition('.')[0] for name in set(sys.modules) - before})"
    )
    imported = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    packages = {name for name in imported - sys.stdlib_module_names if name[0] != "_"}
    assert packages <= {"gdvm", "numpy", "safetensors", "cython_runtime"}
