import numpy as np
import pandas as pd
import pytest

from gdvm import GDVMClassifier, InputError
from gdvm.data import own
from gdvm.data.own import vectorizer
from gdvm.estimators.images import ImageEncoder
from gdvm.estimators.tables import TableEncoder

PLANES = np.random.default_rng(0).integers(256, size=(4, 3, 6, 5), dtype=np.uint8)
PLANES[0, :, 0, :2] = 0, 255


def test_a_data_frame_with_text_and_missing_values_is_learnt():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"colour": rng.choice(["red", "blue", "None"], 300), "size": rng.normal(size=300)}
    )
    y = np.where((frame["colour"] == "None") ^ (frame["size"] > 0), "yes", "no")
    frame = frame.mask(rng.random(frame.shape) < 0.03)
    fitted = GDVMClassifier(epochs=25, random_state=0).fit(frame[:200], y[:200])
    assert fitted.score(frame[200:], y[200:]) > 0.85
    assert list(fitted.feature_names_in_) == ["colour", "size"]


def test_missing_values_get_the_training_median_and_outliers_are_clipped():
    table = TableEncoder(np.array([[0.0], [2], [np.nan], [4]]))
    expected = np.array([[0], [2**0.5], [10]])
    assert table.transform(np.array([[np.nan], [4], [1e300]])) == pytest.approx(expected)


@pytest.mark.parametrize(
    "column",
    [
        pd.array([1, 2, None, 4], dtype="Int64"),
        ["1", " 2", "?", "4.0"],
        [1, "2", "NA", 4.0],
        pd.to_datetime(["2020-01-01", "2020-01-02", None, "2020-01-04"]),
        pd.to_datetime(["2020-01-01", "2020-01-02", None, "2020-01-04"]).date,
        pd.to_timedelta([1, 2, None, 4], unit="h"),
    ],
)
def test_numbers_are_numbers_in_any_spelling(column):
    filled = np.array([1, 2, 2, 4])
    expected = np.c_[(filled - filled.mean()) / filled.std()]
    frame = pd.DataFrame({"a": column})
    assert TableEncoder(frame).transform(frame) == pytest.approx(expected, abs=1e-6)


def test_categories_keep_their_columns_and_new_ones_set_none():
    table = TableEncoder(pd.DataFrame({"zone": pd.Categorical([7, 7, 7, 9, 9])}))
    encoded = table.transform(pd.DataFrame({"zone": [9.0, 7.0, 8.0, None]}))
    assert encoded.tolist() == [[0, 1], [1, 0], [0, 0], [0, 0]]


def test_identifiers_are_left_out_with_a_warning():
    frame = pd.DataFrame({"name": [f"case {k}" for k in range(30)], "age": range(30)})
    with pytest.warns(UserWarning, match="'name' is left out"):
        assert TableEncoder(frame).transform(frame).shape == (30, 1)
    with pytest.warns(UserWarning), pytest.raises(InputError, match="no usable column"):
        TableEncoder(frame[["name"]])


@pytest.mark.filterwarnings("ignore:Column")
def test_a_data_frame_gives_the_inputs_that_its_file_gives_the_command():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "customer_id": rng.permutation(60) + 100,
            "answer": rng.choice(["Yes", "yes", "YES ", "no"], 60),
            "price": [f"${n:,}.50" for n in rng.integers(500, 5000, 60)],
            "dose": np.where(np.arange(60) % 5, rng.normal(size=60).round(2), "pending"),
            "rooms": rng.choice(["1", "2", "3+"], 60),
            "member": rng.random(60) < 0.5,
            "visit": [f"2024-03-{day:02}" for day in rng.integers(1, 9, 60)],
        }
    )
    text = frame.assign(label=["u", "v"] * 30).to_csv(index=False)
    columns = own.read({"t.csv": text.encode()}, own.Choices(group="none")).features
    by_command = vectorizer.apply(vectorizer.fit(columns, np.arange(60)), columns)
    assert by_command.shape == (60, 2 + 1 + 1 + 3 + 2)
    encoder = TableEncoder(frame)
    assert encoder.transform(frame) == pytest.approx(by_command)
    assert encoder.transform(frame[:1]) == pytest.approx(by_command[:1])


def test_spellings_of_a_label_are_one_class():
    x, y = np.c_[[0.0, 0, 0, 0, 5, 5] * 5], ["Yes", "Yes", "yes", "YES ", "no", "no"] * 5
    with pytest.warns(UserWarning, match="'YES ', 'yes'"):
        fitted = GDVMClassifier(epochs=60, random_state=0).fit(x, y)
    assert list(fitted.classes_) == ["Yes", "no"]
    assert fitted.score(x, y) == 1


def test_a_word_among_numbers_is_reported():
    with pytest.warns(UserWarning, match="taken as missing: first 'twelve'"):
        TableEncoder(pd.DataFrame({"age": [*range(11), "twelve"]}))


@pytest.mark.parametrize("axes", [(0, 1, 2, 3), (0, 2, 3, 1)])
@pytest.mark.parametrize("scale", [np.uint8, np.float32, lambda x: x / 255, lambda x: x / 127 - 1])
def test_every_layout_and_range_gives_the_same_pixels(axes, scale):
    images = scale(PLANES.transpose(axes))
    assert np.allclose(ImageEncoder(images).transform(images[1:]), PLANES[1:], atol=1e-3)


def test_grey_images_gain_a_channel():
    assert (ImageEncoder(PLANES[:, 0]).transform(PLANES[:, 0]) == PLANES[:, :1]).all()


@pytest.mark.parametrize(
    ("training", "new", "message"),
    [
        (PLANES, PLANES / 255, "Scale them as the training images were"),
        (PLANES / 255, PLANES, "Scale them as the training images were"),
        (PLANES, PLANES[0], r"Pass \(n, 3, 6, 5\)"),
    ],
)
def test_images_unlike_the_training_ones_are_refused(training, new, message):
    with pytest.raises(InputError, match=message):
        ImageEncoder(training).transform(new)


def test_an_array_of_text_is_refused_with_advice_to_use_a_data_frame():
    with pytest.raises(InputError, match="Pass text columns in a data frame"):
        TableEncoder(np.array([["red"], ["blue"]]))
