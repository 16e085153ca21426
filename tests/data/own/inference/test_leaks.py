import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from gdvm.data import own
from tests.data.own.sample_tables import read


def noise(rows, classes, **leaks):
    """Sorted by class. Each leak is a function of the classes and a generator."""
    rng, y = np.random.default_rng(rows), np.arange(rows) * classes // rows
    columns = {
        "Breite": rng.normal(size=rows).round(2),
        "深さ": rng.integers(0, 5, rows),
        "Ort": rng.choice(list("uvw"), rows),
        "nass": rng.integers(0, 2, rows),
    }
    for name, make in leaks.items():
        made = np.asarray(make(y, rng)).reshape(rows, -1)
        columns |= {f"{name}{at or ''}": values for at, values in enumerate(made.T)}
    return pd.DataFrame(columns | {"label": [f"c{k}" for k in y]})


def leaks(frame, **choices):
    return [leak.columns for leak in read(frame.to_csv(index=False), **choices).leaks]


def one_hot(y):
    return np.eye(y.max() + 1, dtype=int)[y]


def some_changed(y, rng):
    return np.where(np.arange(len(y)) % 60 == 30, (y + 1) % (y.max() + 1), y)


SINGLE = {
    "counter": lambda y, rng: 1001 + np.arange(len(y)),
    "counter with gaps": lambda y, rng: rng.integers(1, 9, len(y)).cumsum(),
    "falling counter": lambda y, rng: 9000 - np.arange(len(y)),
    "counter with repeats": lambda y, rng: 500 + np.arange(len(y)) // 2,
    "time": lambda y, rng: 1.7e9 + rng.exponential(60, len(y)).cumsum(),
    "code": lambda y, rng: [f"{k}-{rng.integers(3)}x" for k in y],
    "numbered code": lambda y, rng: y + (y.max() + 1) * rng.integers(0, 3, len(y)),
    "range of numbers": lambda y, rng: 1000 * y + rng.integers(0, 900, len(y)),
    "copy with slips": some_changed,
    "blurred copy": lambda y, rng: y + rng.normal(0, 0.1, len(y)),
}
SIZES = [(60, 2), (120, 3), (400, 8), (5000, 2)]


@pytest.mark.parametrize(("rows", "classes"), SIZES)
@pytest.mark.parametrize("kind", SINGLE)
def test_a_column_that_gives_the_label_away_is_named_and_kept(kind, rows, classes):
    found = read(noise(rows, classes, Probe=SINGLE[kind]).to_csv(index=False))
    assert [leak.columns for leak in found.leaks] == [("Probe",)]
    assert "'Probe'" in found.warnings[0]
    assert "Probe" in [feature.name for feature in found.features]


GROUPS = {
    "one-hot": lambda y, rng: one_hot(y),
    "without the first": lambda y, rng: one_hot(y)[:, 1:],
    "in words": lambda y, rng: np.where(one_hot(y), "ja", ""),
    "with slips": lambda y, rng: one_hot(some_changed(y, rng)),
    "bits": lambda y, rng: y[:, None] >> np.arange(int(y.max()).bit_length()) & 1,
    "sum": lambda y, rng: np.c_[(a := rng.integers(0, 3, len(y))), (y - a) % (y.max() + 1)],
}


@pytest.mark.parametrize(("rows", "classes"), [(120, 3), (400, 8), (3000, 4)])
@pytest.mark.parametrize("kind", GROUPS)
def test_a_group_that_gives_the_label_away_is_named_whole(kind, rows, classes):
    frame = noise(rows, classes, x=GROUPS[kind]).sample(frac=1, random_state=0)
    assert leaks(frame) == [tuple(name for name in frame if name.startswith("x"))]


def test_a_leak_is_found_among_many_columns_and_for_a_rare_class():
    frame = noise(3000, 2, a=lambda y, rng: rng.integers(0, 3, (len(y), 40)), Probe=SINGLE["code"])
    assert leaks(frame[:1530]) == [("Probe",)]


def test_a_copy_and_a_counter_are_found_in_a_few_rows():
    frame = noise(15, 3, Kopie=lambda y, rng: 7 - y, Probe=SINGLE["counter"])
    assert leaks(frame) == [("Kopie",), ("Probe",)]


def test_a_counter_is_found_after_the_rows_were_shuffled():
    frame = noise(100, 10, Probe=SINGLE["counter"]).sample(frac=1, random_state=0)
    assert leaks(frame) == [("Probe",)]


def test_a_value_that_only_one_class_lacks_is_a_leak():
    frame = noise(90, 2, Dosis=lambda y, rng: np.where(y, rng.normal(size=len(y)), np.nan))
    assert leaks(frame) == [("Dosis",)]


def test_a_copy_of_one_of_several_labels_is_a_leak():
    frame = noise(200, 2, tag=lambda y, rng: rng.integers(0, 2, (len(y), 3))).drop(columns="label")
    assert leaks(frame.assign(Kopie=1 - frame["tag1"]), label=("tag", "tag1", "tag2")) == [
        ("Kopie",)
    ]


@pytest.mark.parametrize(("rows", "classes"), [(20, 2), (30, 3), *SIZES])
def test_noise_and_its_copies_have_no_leak(rows, classes):
    frame = noise(rows, classes, a=lambda y, rng: rng.integers(0, 2, (len(y), 30)))
    assert leaks(frame) == leaks(pd.concat([frame] * 3)) == []


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer"])
def test_real_measurements_have_no_leak(name):
    assert leaks(getattr(datasets, f"load_{name}")(as_frame=True).frame) == []


def test_stored_data_reports_its_leaks_and_can_leave_them_out():
    text = noise(120, 3, Probe=SINGLE["code"]).to_csv(index=False)
    name = own.keep(read(text), "ann")
    assert own.leaks(f"{name}-2") == read(text).leaks
    fewer = own.without(name, ["Probe"])
    assert fewer.leaks == ()
    assert [feature.name for feature in fewer.features] == ["Breite", "深さ", "Ort", "nass"]
