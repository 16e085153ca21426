"""The label is a coin toss for each subject, photo or stretch of time, so a nearest neighbour
beats chance only if a split cuts one of them.
"""

import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageEnhance
from scipy.spatial.distance import cdist
from sklearn import datasets
from sklearn.neighbors import KNeighborsClassifier

from gdvm.data import catalogue, own
from gdvm.data.own import datasets as own_datasets
from gdvm.studies.scorespace import sources
from gdvm.studies.scorespace.splits import folds
from gdvm.training import examples
from gdvm.training.recipe import Recipe


def read(source, **choices):
    if isinstance(source, pd.DataFrame):
        source = {"mine.csv": source.to_csv(index=False, float_format="%.4f").encode()}
    return own.read(source, own.Choices(**choices))


def frame(x, y):
    return pd.DataFrame(x).add_prefix("m").assign(label=np.asarray(y))


def subjects(count=40, rows=8, noise=1.0, seed=0):
    """A shuffled table, and each row's subject. At this noise, its rows are no near copies."""
    rng = np.random.default_rng(seed)
    subject = rng.permutation(np.repeat(np.arange(count), rows))
    x = rng.normal(size=(count, 12))[subject] + noise * rng.normal(size=(len(subject), 12))
    return frame(x, rng.permutation(count)[subject] % 2), subject


def drifting(seed=0, memory=0.99, rows=1200):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 8))
    for row in range(1, rows):
        x[row] += memory * x[row - 1]
    return frame(x, np.repeat(rng.permutation(rows // 30) % 2, 30))


def memorised(parsed):
    """A nearest neighbour's mean accuracy over ten splits."""
    name, scores = own.keep(parsed, "host"), []
    for k in range(1, 11):
        data = catalogue.load(own.split(name, k))
        train, test = ((x.reshape(len(x), -1) / 1, y) for x, y in (data.whole, data.test))
        scores.append(KNeighborsClassifier(1).fit(*train).score(*test))
    return np.mean(scores)


def is_uncut(parsed, truth):
    return all(
        sum(len(set(truth[rows])) for rows in parsed.divide(form)) == len(set(truth))
        for form in ("", "1", "2")
    )


def input_names(parsed):
    return [feature.name for feature in parsed.features]


@pytest.mark.parametrize(
    ("column", "spell"),
    [
        ("patient_id", "P{}".format),
        ("Subject", int),
        ("who", lambda n: f"{chr(97 + n % 26)}{'ao'[n // 26]}na"),
        ("mrn", lambda n: 70001 + 37 * n),
        ("Tier", int),
    ],
)
def test_a_repeated_identifier_groups_its_rows_and_is_neither_an_input_nor_a_leak(column, spell):
    table, subject = subjects()
    table.insert(3, column, list(map(spell, subject)))
    for choices in ({}, {"leave_out": column}):
        parsed = read(table, **choices)
        assert is_uncut(parsed, subject)
        assert column not in input_names(parsed)
        assert not parsed.leaks
        assert any(column in note and "40 groups" in note for note in parsed.notes)


def test_subjects_numbered_class_by_class_are_grouped():
    table, subject = subjects()
    assert is_uncut(read(table.assign(code=subject, label=subject // 20)), subject)


def test_a_subjects_age_stays_an_input():
    table, subject = subjects()
    parsed = read(table.assign(age=20 + subject * 7 % 31, patient=subject))
    assert "age" in input_names(parsed)
    assert len(set(parsed.groups)) == 40


def test_a_search_validates_on_other_subjects_than_it_trains_on():
    table, subject = subjects()
    name = own.split(own.keep(read(table.assign(patient=subject)), "host"), 2)
    data, indices = catalogue.load(name), own_datasets.indices(name)
    indices = type(data)(
        data.classes, indices.pool, indices.validation, indices.test, groups=data.groups
    )
    for seed, n_train in enumerate((40, examples.capacity(data, "search", 1))):
        recipe = Recipe(data=name, stage="search", n_train=n_train, seed=seed)
        trained, validated = (
            f(recipe, indices).x for f in (examples.training_set, examples.held_out)
        )
        assert len(trained) == n_train
        assert len(validated) >= n_train // 5
        assert not set(subject[trained]) & set(subject[validated])


@pytest.mark.parametrize(("count", "rows", "noise"), [(40, 8, 0.25), (150, 2, 0.05), (800, 3, 0.1)])
def test_rows_that_are_near_copies_are_grouped_without_an_identifier(count, rows, noise):
    table, _ = subjects(count, rows, noise)
    assert memorised(read(table, group="none")) > 0.85
    assert memorised(read(table)) < 0.62


@pytest.mark.parametrize(("seed", "memory"), [(0, 1.0), (1, 0.99), (2, 0.93)])
def test_rows_in_time_order_are_split_in_blocks(seed, memory):
    table = drifting(seed, memory)
    assert memorised(read(table, group="none")) > 0.85
    assert memorised(parsed := read(table)) < 0.62
    assert "blocks" in parsed.grouping[-1]


@pytest.mark.parametrize(
    ("column", "times"),
    [
        ("when", pd.date_range("2024-01-01", periods=1200, freq="h")),
        ("Datum", pd.date_range("2020-01-01", periods=1200).strftime("%d.%m.%Y")),
        ("seconds", np.arange(1200) / 8),
        ("stamp_utc", 1_700_000_000 + 60 * np.arange(1200)),
    ],
)
def test_shuffled_rows_are_put_in_the_order_of_their_time_column(column, times):
    parsed = read(drifting().assign(**{column: times}).sample(frac=1, random_state=0))
    assert memorised(parsed) < 0.62
    assert column not in input_names(parsed)


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
def test_an_honest_table_is_not_grouped_however_it_is_sorted(name):
    table = frame(*getattr(datasets, f"load_{name}")(return_X_y=True))
    for by in ([], ["label"], ["m2"], ["label", "m2"]):
        parsed = read(table.sort_values(by, kind="stable"))
        assert len(set(parsed.groups)) == len(table.drop_duplicates())


@pytest.mark.parametrize("spell", ["town {}".format, int])
def test_a_category_with_many_values_that_bears_on_the_label_stays_an_input(spell):
    rng = np.random.default_rng(0)
    town, x = rng.integers(40, size=600), rng.normal(size=(600, 6))
    table = frame(x, x[:, 0] + 2 * rng.normal(size=40)[town] + rng.normal(size=600) > 0)
    parsed = read(table.assign(town=list(map(spell, town))))
    assert "town" in input_names(parsed)
    assert not parsed.grouping


def test_a_column_that_could_be_a_subject_or_a_category_is_asked_about():
    table, subject = subjects(noise=100)
    table["code"] = [f"c{n}" for n in subject]
    with pytest.raises(own.Ambiguous, match="40 values of 'code'") as raised:
        read(table)
    assert (raised.value.choice, raised.value.options) == ("group", ("code", "none"))
    assert is_uncut(read(table, group="code"), subject)
    assert "code" in input_names(read(table, group="none"))


def test_groups_too_few_to_split_are_refused():
    table, subject = subjects(4, 30)
    with pytest.raises(own.Ambiguous, match="too few groups"):
        read(table.assign(patient=subject))
    with pytest.raises(own.Ambiguous, match="too few groups"):
        read(table, group="label")
    with pytest.raises(own.Ambiguous, match="no column 'nobody'"):
        read(table, group="nobody")


def test_the_users_split_holds_in_every_split_and_search():
    table, subject = subjects()
    parts = np.array(["train", "train", "val", "test"])[subject % 4]
    name = own.keep(read(table.assign(split=parts)), "host")
    for form in (name, own.split(name, 3)):
        indices = own_datasets.indices(form)
        assert sorted(indices.test.x) == list(np.flatnonzero(parts == "test"))
        validated = examples.held_out(Recipe(data=form, stage="search", n_train=160))
        assert sorted(map(bytes, validated.x)) == sorted(
            map(bytes, catalogue.load(name).validation.x)
        )


def test_a_users_split_that_cuts_subjects_is_asked_about():
    table, subject = subjects(rows=3)
    table = table.assign(patient=subject, split=np.where(np.arange(120) < 60, "train", "test"))
    with pytest.raises(own.Ambiguous, match="'patient' on two sides"):
        read(table)
    assert sorted(read(table, group="none").divide().test) == list(range(60, 120))
    assert is_uncut(read(table, group="patient"), subject)


def photo(rng):
    return Image.fromarray(rng.integers(0, 256, (5, 5, 3), np.uint8)).resize((24, 24))


def png(image):
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def noisy(image, rng, amount=12):
    pixels = np.asarray(image) + rng.normal(0, amount, (24, 24, 3))
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def cropped(image, rng, margin=2):
    left, top = rng.integers(margin + 1, size=2)
    return image.crop((left, top, left + 24 - margin, top + 24 - margin)).resize((24, 24))


def album(path_of, alter):
    """Three versions each of 60 photos."""
    rng = np.random.default_rng(0)
    originals, numbers = [photo(rng) for _ in range(60)], iter(rng.permutation(180))
    return {
        path_of(source, copy, next(numbers)): png(alter(original, rng))
        for source, original in enumerate(originals)
        for copy in range(3)
    }


def sources_of(parsed, files):
    order = list(files)
    return np.array([order.index(path) // 3 for path in parsed.sources["file"]])


@pytest.mark.parametrize(
    "alter",
    [
        noisy,
        cropped,
        lambda image, rng: noisy(image.transpose(rng.integers(7)), rng, 3),
        lambda image, rng: image.rotate(rng.uniform(-20, 20), Image.Resampling.BILINEAR),
        lambda image, rng: ImageEnhance.Brightness(image).enhance(rng.uniform(0.7, 1.2)),
    ],
)
def test_augmented_images_are_grouped_by_their_pixels(alter):
    files = album(lambda source, copy, number: f"{'ab'[source % 2]}/{number}.png", alter)
    parsed = read(files)
    source = sources_of(parsed, files)
    assert np.mean([len(set(parsed.groups[source == n])) == 1 for n in range(60)]) >= 0.9
    assert len(set(parsed.groups)) >= 50


@pytest.mark.parametrize(
    "pattern",
    [
        "{label}/IMG_{source}_jpg.rf.{number:032x}.png",
        "{label}/patient{source}_{number}.png",
        "{label}/{number}-{source}-left.png",
        "{label}/{source}/{copy}.png",
        "{label}/aug_{copy}_{source}.png",
    ],
)
def test_an_identifier_in_the_path_groups_photos(pattern):
    def path_of(source, copy, number):
        return pattern.format(label="ab"[source % 2], source=source, copy=copy, number=number)

    files = album(path_of, lambda image, rng: noisy(cropped(image, rng, 6), rng, 30))
    parsed = read(files)
    assert is_uncut(parsed, sources_of(parsed, files))
    assert "(60 groups)" in parsed.grouping[0]


def test_a_table_of_photos_groups_them_by_its_identifier():
    files = album(lambda source, copy, number: f"{number}x.png", lambda image, rng: photo(rng))
    rows = [f"L{n // 3},{path},{'ab'[n // 3 % 2]}" for n, path in enumerate(files)]
    parsed = read(files | {"about.csv": "\n".join(["lesion_id,file,label", *rows]).encode()})
    assert is_uncut(parsed, sources_of(parsed, files))


def test_unrelated_photos_are_not_grouped_by_numbers_that_begin_again_in_each_class():
    def path_of(source, copy, number):
        return f"{'abc'[copy]}/{source % 12}_{source}.png"

    assert not read(album(path_of, lambda image, rng: photo(rng))).grouping


def test_a_users_split_that_mixes_neighbours_in_time_is_kept_with_a_warning():
    rows = np.arange(1200)
    for is_test, is_mixed in ((rows % 4 == 0, True), (rows >= 900, False)):
        parsed = read(drifting().assign(split=np.where(is_test, "test", "train")))
        assert sorted(parsed.divide("2").test) == list(rows[is_test])
        assert any("mixes neighbours" in text for text in parsed.warnings) == is_mixed


@pytest.mark.parametrize(("count", "rows"), [(24, 100), (40, 30)])
def test_shuffled_subjects_with_many_rows_are_grouped_without_an_identifier(count, rows):
    table, _ = subjects(count, rows, noise=0.35)
    assert memorised(read(table, group="none")) > 0.95
    assert memorised(read(table)) < 0.62


def test_a_shuffled_time_series_without_a_time_column_is_not_memorised():
    table = drifting(memory=1.0).sample(frac=1, random_state=0)
    assert memorised(read(table, group="none")) > 0.85
    assert memorised(read(table)) < 0.62


def test_classes_of_a_few_clusters_are_not_grouped():
    x, cluster = datasets.make_blobs(900, 8, centers=8, random_state=0)
    assert not read(frame(x, cluster % 2)).grouping


def test_rows_that_are_only_similar_and_differ_in_label_are_not_grouped():
    table, _ = subjects(noise=0.1)  # Like the passengers who share a ticket.
    assert not read(table.assign(label=np.arange(len(table)) % 2)).grouping


def test_rows_of_a_few_small_integers_repeat_by_chance_and_are_no_copies():
    x = np.random.default_rng(0).integers(3, size=(700, 3))
    assert not read(frame(x, x.sum(axis=1) > 3)).grouping


def test_an_identifier_inside_each_rows_name_groups_the_rows():
    table, subject = subjects()
    table.insert(0, "name", [f"phon_R01_S{n:02}_{row}" for row, n in enumerate(subject)])
    assert is_uncut(read(table), subject)


def test_subjects_whose_label_sometimes_changes_are_asked_about():
    table, subject = subjects(noise=0.7)
    table["label"] ^= np.arange(len(table)) % 6 == 0
    with pytest.raises(own.Ambiguous, match="40 values of 'horse'"):
        read(table.assign(horse=[f"h{n}" for n in subject]))


def test_blanks_are_not_counted_as_values_of_an_identifier():
    table, _ = subjects(noise=100)
    copy = np.where(np.arange(len(table)) % 5 < 2, "", np.where(table["label"], "open", "shut"))
    assert [leak.columns for leak in read(table.assign(door=copy)).leaks] == [("door",)]


@pytest.mark.parametrize(
    ("column", "trained", "tested"),
    [("fold", "train", "eval"), ("is_test", 0, 1), ("IsTrain", True, False), ("is_valid", 0, 1)],
)
def test_a_split_column_is_known_by_its_values_or_as_a_flag(column, trained, tested):
    table, subject = subjects()
    parsed = read(table.assign(**{column: np.where(subject < 30, trained, tested)}))
    assert sorted(parsed.divide("1").test) == list(np.flatnonzero(subject >= 30))
    assert column not in input_names(parsed)


def test_a_flag_that_most_rows_are_valid_is_an_input():
    table, subject = subjects()
    assert "is_valid" in input_names(read(table.assign(is_valid=subject < 30)))


def test_a_table_of_photos_with_several_possible_labels_is_asked_about():
    files = album(lambda source, copy, number: f"{number}x.png", lambda image, rng: photo(rng))
    rows = [f"{path},{'ab'[n % 2]},{'uvw'[n % 3]}" for n, path in enumerate(files)]
    files["about.csv"] = "\n".join(["file,dx,site", *rows]).encode()
    with pytest.raises(own.Ambiguous) as raised:
        read(files)
    assert (raised.value.choice, raised.value.options) == ("label", ("dx", "site"))
    assert read(files, label="dx").classes == ("a", "b")


def test_a_score_space_study_cuts_no_group():
    table, subject = subjects(noise=0.01)
    name = own.keep(read(table.assign(patient=subject)), "host")

    def overlap(first, second):  # A subject's rows nearly coincide, and others lie far away.
        return cdist(first.samples, second.samples).min() < 0.5

    for train, test in sources.of_table(name, 2).splits:
        assert not overlap(train, test)
        assert [overlap(*fold) for fold in folds(train, 3, 0)] == [False] * 3
