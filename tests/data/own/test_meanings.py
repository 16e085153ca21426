"""A value means the same however it is spelt, in training and in prediction."""

import datetime
import io

import numpy as np
import openpyxl
import pytest

from gdvm.data import catalogue, inputs, own
from gdvm.errors import InputError
from tests.data.own.sample_tables import meaning, read

TRUTHS = ["True False", "TRUE FALSE", "1 0", "1.0 0.0", "WAHR FALSCH"]


def table(cells, name="x"):
    rows = (f'"{cell}",{n * 7 % 11}.5,{"uv"[n % 5 < 2]}\n' for n, cell in enumerate(cells))
    return f"{name},size,label\n" + "".join(rows)


def prepared(trained, asked, name="t.csv"):
    how = catalogue.preprocessing(own.keep(trained, "ann"))
    return inputs.read(how, {name: asked.encode() if isinstance(asked, str) else asked})


@pytest.mark.parametrize("trained", [*TRUTHS, "yes no"])
@pytest.mark.parametrize("asked", TRUTHS)
def test_a_flag_is_the_same_input_in_any_spelling(trained, asked):
    parsed = read(table(trained.split() * 15))
    same, other = (prepared(parsed, table(words.split())) for words in (trained, asked))
    assert (other.x == same.x).all() and not other.warnings
    assert same.x[0, 0] != same.x[1, 0]


@pytest.mark.parametrize(("trained", "asked"), [("1 2 many", "1.0 2.0"), ("1.0 02 x", "1 2")])
def test_a_numbered_category_is_found_as_a_spreadsheet_respells_it(trained, asked):
    parsed = read(table(trained.split() * 10))
    assert (
        prepared(parsed, table(asked.split())).x == prepared(parsed, table(trained.split()[:2])).x
    ).all()


def test_spellings_within_a_column_are_one_value():
    cells = " ".join(TRUTHS).split() * 3
    assert len(set(values := meaning(read(table(cells)))["x"])) == 2
    assert values == values[:2] * 15
    assert read(table(cells), label="x").counts == (15, 15)
    assert read(table(["1", "1.0", "2", "many"] * 9)).features[0].categories == ("1", "2", "many")


@pytest.mark.parametrize(
    "boxes", [["3,5", "1,2", "4"], ["3,5", "5,3", "2,1"], ["1,2,3", "1", "2,4"]]
)
def test_ticked_boxes_are_no_decimals_beside_points(boxes):
    parsed = read(table(boxes * 10, "tools"))
    assert meaning(parsed)["tools"] == boxes * 10
    assert any("'tools' is not read as numbers" in note for note in parsed.notes)


def test_commas_are_decimals_if_chosen_or_if_there_are_no_points():
    text = table(["3,5", "1,2"] * 10)
    assert meaning(read(text, decimal=","))["x"][:2] == [3.5, 1.2]
    parsed = read(text.replace(".5", ""))
    assert meaning(parsed)["x"][:2] == [3.5, 1.2]
    assert any("3,5 was read as 3.5" in note for note in parsed.notes)


def test_a_value_far_from_the_training_range_is_named_with_its_row():
    new_rows = prepared(read(table(["a", "b"] * 15)), "x,size\na,11\n\nb,-850\nc,\n")
    new, far = new_rows.warnings
    assert "'size'" in far and "-850 in row 3 of the predictions (t.csv, row 4)" in far
    assert "'c', first in row 4" in new
    assert new_rows.lineup.notes == [
        "",
        "skipped: empty",
        "size is far outside the training range",
        "x has a new value, taken as missing; size is missing",
    ]


DAYS = [datetime.date(2023, 7, 16) + datetime.timedelta(n * 13 % 30) for n in range(30)]
SERIALS = [45123 + n * 13 % 30 for n in range(30)]  # Excel shows 16 July 2023 as 45123.


def workbook(cells):
    book = openpyxl.Workbook()
    book.active.append(["Datum", "size", "label"])
    for n, cell in enumerate(cells):
        book.active.append([cell, n * 7 % 11 + 0.5, "uv"[n % 5 < 2]])
    book.save(file := io.BytesIO())
    return file.getvalue()


DATED = {
    "cells.xlsx": workbook(DAYS),
    "unformatted.xlsx": workbook(SERIALS),
    **{
        f"{n}.csv": table([day.strftime(form) for day in DAYS], "Datum")
        for n, form in enumerate(
            ["%Y-%m-%d 00:00:00", "%d.%m.%Y", "%m/%d/%y", "%d/%m/%Y", "%d-%b-%y"]
        )
    },
}


@pytest.mark.parametrize("name", DATED)
def test_dates_are_left_out_or_else_count_as_excel_s_days(name):
    assert "dates" in dict(read(DATED[name], name).left_out)["Datum"]
    assert meaning(read(DATED[name], name, use="Datum"))["Datum"] == SERIALS
    trained = read(DATED["cells.xlsx"], "t.xlsx", use="Datum")
    same = prepared(trained, DATED["cells.xlsx"], "t.xlsx")
    assert (prepared(trained, DATED[name], name).x == same.x).all()


def test_numbers_like_excel_s_days_are_pointed_out_under_any_name():
    parsed = read(table(SERIALS, "seen"))
    assert meaning(parsed)["seen"] == SERIALS
    assert "'seen'" in parsed.warnings[0] and "dates" in parsed.warnings[0]


def test_times_and_durations_are_shares_of_a_day():
    cells = [datetime.time(6), datetime.timedelta(hours=36)] * 10
    assert np.allclose(meaning(read(workbook(cells), "t.xlsx", use="1"))["Datum"][:2], [0.25, 1.5])


def test_an_ambiguous_date_is_refused():
    with pytest.raises(InputError, match=r"row 2: '01/02/2024'.*day or the month"):
        read(table(["01/02/2024", "03/04/2024"] * 9), use="x")


def test_case_and_spaces_make_no_new_class_or_category():
    cells = ["Yes", "yes.", "YES ", "Yes", "\uff59es", "not  sure", "Not sure", "Not sure"] * 4
    expected = (["Yes"] * 5 + ["Not sure"] * 3) * 4
    assert meaning(read(table(cells)))["x"] == expected
    labelled = read(table(cells), label="x")
    assert meaning(labelled)["label"] == expected and not labelled.warnings


@pytest.mark.parametrize("values", [["AA", "Aa", "aa"], list("ABCDEFabcdef")])
def test_genotypes_and_alphabets_keep_their_case(values):
    assert meaning(read(table(values * 6)))["x"] == values * 6
    assert sorted(read(table(values * 6), label="x").classes) == values
