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
        probe_columns = np.asarray(make(y, rng)).reshape(rows, -1)
        columns |= {f"{name}{at or ''}": values for at, values in enumerate(probe_columns.T)}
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
    parsed = read(noise(rows, classes, Probe=SINGLE[kind]).to_csv(index=False))
    assert [leak.columns for leak in parsed.leaks] == [("Probe",)]
    assert "'Probe'" in parsed.warnings[0]
    assert "Probe" in [feature.name for feature in parsed.features]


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


def blanked(values, share, rng):
    return np.where(rng.random(len(values)) < share, "", np.asarray(values).astype(str))


def lifeboat(y, rng):
    """Numbers and a few letters, filled for most of one class and a few of the other."""
    boats = rng.choice([*map(str, range(1, 17)), "A", "B", "C"], len(y))
    return np.where(rng.random(len(y)) < np.where(y == 0, 0.95, 0.01), boats, "")


WITH_BLANKS = {
    "copy with 11% blanks": lambda y, rng: blanked(y, 0.11, rng),
    "words with 70% blanks": lambda y, rng: blanked([f"k{k}x" for k in y], 0.7, rng),
    "blurred copy with blanks": lambda y, rng: blanked(y + rng.normal(0, 0.1, len(y)), 0.4, rng),
    "lifeboat": lifeboat,
    "filled for part of a class": lambda y, rng: np.where(
        y == 1, blanked(rng.integers(0, 999, len(y)), 0.6, rng), ""
    ),
}


@pytest.mark.parametrize(("rows", "classes"), [(300, 2), (600, 3), (3000, 5)])
@pytest.mark.parametrize("kind", WITH_BLANKS)
def test_blanks_do_not_hide_a_leak_and_honest_columns_are_not_blamed(kind, rows, classes):
    def honest(y, rng):
        return np.where(rng.random(len(y)) < 0.5, y, rng.integers(0, classes, len(y)))

    assert leaks(noise(rows, classes, Probe=WITH_BLANKS[kind], gut=honest)) == [("Probe",)]


def test_words_among_numbers_are_tested_as_written_also_after_storing():
    def dose(y, rng):
        return np.select(
            [y == 0, y == 1], ["refused", "pending"], rng.normal(size=len(y)).astype(str)
        )

    frame = noise(800, 8, Dosis=dose)
    frame["label"] = frame["label"].where(frame["label"] < "c2", "rest")
    parsed = read(frame.to_csv(index=False))
    assert parsed.features[-1].categories is None
    assert [leak.columns for leak in own.leaks(own.keep(parsed, "ann"))] == [("Dosis",)]


def test_a_rare_honest_sign_is_not_blamed_with_a_one_hot_copy():
    frame = noise(
        900, 3, x=GROUPS["one-hot"], sign=lambda y, rng: (y == 0) & (rng.random(900) < 0.3)
    )
    assert leaks(frame) == [("x", "x1", "x2")]


def test_an_honest_column_is_not_blamed_for_completing_a_near_copy():
    def near_copy(y, rng):  # It is blind in a fifth of the rows, and there the other is right.
        return np.where(np.arange(len(y)) % 5, y, 2)

    def honest(y, rng):
        return np.where(np.arange(len(y)) % 5, rng.integers(0, 2, len(y)), y)

    assert leaks(noise(500, 2, Probe=near_copy, gut=honest)) == [("Probe",)]


def test_a_copy_of_one_of_several_labels_is_a_leak_in_spite_of_blanks():
    frame = noise(300, 2, tag=lambda y, rng: rng.integers(0, 2, (len(y), 3))).drop(columns="label")
    frame["Kopie"] = blanked(frame["tag2"], 0.3, np.random.default_rng(0))
    assert leaks(frame, label=("tag", "tag1", "tag2")) == [("Kopie",)]


@pytest.mark.parametrize(("rows", "classes"), SIZES)
def test_noise_with_blanks_has_no_leak(rows, classes):
    def sparse(y, rng):
        shares = np.linspace(0.05, 0.97, 40)
        return np.stack([blanked(rng.integers(0, 4, len(y)), s, rng) for s in shares], axis=1)

    assert leaks(noise(rows, classes, a=sparse), label="label") == []


def test_a_running_number_that_says_nothing_of_the_label_is_no_leak():
    frame = noise(200, 2).sample(frac=1, random_state=0)
    assert leaks(frame.assign(Probe=1001 + np.arange(200))) == []


@pytest.mark.parametrize("subjects", [8, 40])
def test_a_copy_is_found_in_grouped_rows(subjects):
    frame = noise(400, 2, Probe=WITH_BLANKS["copy with 11% blanks"])
    frame["Person"] = [f"p{n * subjects // 400}" for n in range(400)]
    assert leaks(frame, group="Person") == [("Probe",)]


def test_what_is_constant_for_a_subject_is_no_leak():
    frame = noise(400, 2, Alter=lambda y, rng: rng.normal(size=40).repeat(10))
    frame["Person"] = [f"p{n // 10}" for n in range(400)]
    assert leaks(frame, group="Person") == []


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer"])
@pytest.mark.parametrize("share", [0.1, 0.85])
def test_real_measurements_with_blanks_have_no_leak(name, share):
    x, y = getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
    assert leaks(x.mask(np.random.default_rng(0).random(x.shape) < share).assign(label=y)) == []
