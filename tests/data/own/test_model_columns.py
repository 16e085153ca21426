"""New rows become the inputs that training saw, in any batch and any order of columns."""

import csv
import io

import numpy as np
import openpyxl
import pytest

from gdvm.data import catalogue, inputs, own
from gdvm.data.own import datasets
from gdvm.errors import InputError
from tests.data.own.sample_tables import read

ROWS = 60
COLUMNS = {
    "plain": lambda rng: f"{rng.normal():.3f}",
    "with words": lambda rng: (
        rng.choice(["pending", "n/d"]) if rng.random() < 0.2 else f"{rng.normal():.2f}"
    ),
    "sparse": lambda rng: "" if rng.random() < 0.6 else str(rng.integers(99)),
    "thousands": lambda rng: f"{rng.integers(900, 9000):,}",
    "rating": lambda rng: rng.choice(["Average", "good", "Good", "poor"]),
    "flag": lambda rng: rng.choice(["True", "False", "TRUE"]),
    "rooms": lambda rng: rng.choice(["1", "2", "3+"]),
}


def written(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode()


def random_table(seed):
    rng = np.random.default_rng(seed)
    others = rng.permutation(list(COLUMNS)[1:])[: rng.integers(1, 6)].tolist()
    names = rng.permutation(["plain", *others]).tolist()
    rows = [[str(COLUMNS[name](rng)) for name in names] + ["uv"[n % 2]] for n in range(ROWS)]
    return [*names, "label"], rows


def trained(content, **choices):
    """The model's preprocessing, and each row's inputs in training."""
    name = own.keep(read(content, **choices), "ann")
    data, indices = catalogue.load(name), datasets.indices(name)
    x = np.concatenate([data.whole.x, data.test.x])
    return catalogue.preprocessing(name), x[np.argsort(np.r_[indices.whole.x, indices.test.x])]


def asked(how, rows, separator=",", **choices):
    return inputs.read(how, {"new.csv": written(rows, separator)}, own.Choices(**choices))


@pytest.mark.parametrize("has_header", [True, False])
@pytest.mark.parametrize("seed", range(12))
def test_a_row_s_inputs_do_not_depend_on_its_batch(seed, has_header):
    names, rows = random_table(seed)
    head, separator = [names] if has_header else [], ",;\t"[seed % 3]
    how, x = trained(written(head + rows, separator), header=has_header, label=str(len(names)))
    rng = np.random.default_rng(seed)
    for size in [1, 2, 3, 5] * 8 + [ROWS]:
        batch = rng.permutation(ROWS)[:size]
        new = head + [rows[at] for at in batch]
        assert asked(how, new, separator).x.tolist() == x[batch].tolist(), new


@pytest.mark.parametrize("has_header", [True, False])
@pytest.mark.parametrize("seed", range(8))
def test_the_inputs_do_not_depend_on_the_order_of_named_columns(seed, has_header):
    names, rows = random_table(seed)
    how, x = trained(written([names] * has_header + rows), header=has_header, label=str(len(names)))
    names = names if has_header else [f"column {n + 1}" for n in range(len(names))]
    rng = np.random.default_rng(seed)
    for extra in ("id", "", "remark"):
        table = np.array([[extra, *names], *([str(n), *row] for n, row in enumerate(rows))])
        assert (asked(how, table).x == x).all()
        assert (asked(how, table[:, rng.permutation(len(names) + 1)]).x == x).all()
        assert (asked(how, table[:, :-1]).x == x).all()


def test_an_ambiguous_number_is_read_by_the_training_range_or_refused_in_any_batch():
    rows = [[str(1000 + 9 * n), "1", "uv"[n % 2]] for n in range(ROWS)]
    how, x = trained(written([["grams", "depth", "label"], *rows]))
    head, row = ["grams", "depth"], ["1.234", "1"]
    for others in ([], [["1.000", "2,5"]]):
        assert (asked(how, [head, row, *others], ";").x[0] == x[26]).all()
    with_points = [head, row, ["1000", "2.5"]]
    with pytest.raises(own.Ambiguous, match="training values were"):
        asked(how, with_points, ";")
    assert asked(how, with_points, ";", decimal=".").x[0, 0] < x[:, 0].min()


def test_a_row_of_pixels_is_scaled_by_itself_for_a_catalogue_model():
    how = catalogue.preprocessing("mnist-small")
    digits = catalogue.load("mnist-small").validation.x[:2]
    first, second = digits.reshape(2, -1)
    new = asked(how, [[f"pixel{n}" for n in range(len(first))], first / 255, second])
    assert (new.x == digits).all()


NUMBERS = [[f"{n % 7}.5", f"{n * 3 % 11}.25", "uv"[n % 2]] for n in range(30)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["id", "a", "b"], ["1", "2.5", "3.25"]], "'id' is no input"),
        ([["1", "2.5", "3.25"]], "in the place of the label"),
        ([["u", "2.5", ""]], "should hold numbers, but has 'u'"),
        ([["column 2", "other"], ["2.5", "3.25"]], "lacks 'column 1'"),
    ],
)
def test_columns_that_do_not_line_up_with_a_headerless_file_are_refused(rows, message):
    with pytest.raises(InputError, match=message):
        asked(trained(written(NUMBERS))[0], rows)


def test_other_names_are_matched_by_position_with_a_warning():
    how, x = trained(written(NUMBERS))
    new = asked(how, [["a", "b"], NUMBERS[3][:2]])
    assert (new.x == x[3]).all() and "taken in this order" in new.warnings[0]


@pytest.mark.parametrize("units", [["kg", "m/s"], ["-", "$"]])
def test_a_row_of_units_gets_no_prediction(units):
    how, x = trained(written([["a", "b", "label"], *NUMBERS]))
    assert asked(how, [["a", "b"], units, NUMBERS[0][:2]]).x.tolist() == x[:1].tolist()


def test_named_pixels_may_come_in_any_order():
    pixels = np.random.default_rng(0).integers(0, 256, (20, 64))
    table = np.array([[f"pixel{n}" for n in range(64)], *pixels])
    how, _ = trained(written(np.c_[table, ["label", *"uv" * 10]]))
    assert (asked(how, table[:, ::-1]).x.reshape(20, 64) == pixels).all()


def test_images_come_back_in_the_order_of_their_numbers(album):
    name = own.keep(own.read(album(*(f"{c}/{n}.png" for c in "ab" for n in range(5)))), "ann")
    files = [f"{n}.png" for n in range(1, 13)]
    assert inputs.read(catalogue.preprocessing(name), album(*files)).names == tuple(files)


def test_a_sheet_without_the_model_s_columns_leads_to_the_choice_of_another():
    how, x = trained(written([["a", "b", "label"], *NUMBERS]))
    book = openpyxl.Workbook()
    for row in [["p", "q"], *[[1, 2]] * 9]:
        book.active.append(row)
    new = book.create_sheet("New")
    for row in (["a", "b"], NUMBERS[0][:2]):
        new.append(row)
    book.save(file := io.BytesIO())
    with pytest.raises(own.Ambiguous) as error:
        inputs.read(how, {"new.xlsx": file.getvalue()})
    assert (error.value.choice, error.value.options) == ("sheet", ("Sheet", "New"))
    chosen = inputs.read(how, {"new.xlsx": file.getvalue()}, own.Choices(sheet="New"))
    assert (chosen.x == x[0]).all() and chosen.sheets == ("Sheet", "New")
