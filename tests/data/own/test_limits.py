import gzip
import io
import struct
import tracemalloc
import zlib

import numpy as np
import pytest

from gdvm.data import own
from gdvm.data.own.formats import delimited
from gdvm.errors import InputError

TABLE = ("a,b,label\n" + "".join(f"{n}.5,{n % 4},{'uvw'[n % 3]}\n" for n in range(30))).encode()


@pytest.mark.parametrize(
    ("limit", "most"),
    [
        ("bytes", 99),
        ("unpacked_bytes", 99),
        ("file_bytes", 99),
        ("rows", 29),
        ("columns", 2),
        ("cells", 89),
        ("classes", 2),
    ],
)
def test_each_limit_is_enforced_and_named(limit, most):
    with pytest.raises(InputError, match=f"the limit is {most}"):
        own.read({"t.csv": TABLE}, limits=own.LIMITS._replace(**{limit: most}))


def test_data_at_the_limits_is_read():
    limits = own.LIMITS._replace(rows=30, columns=3, cells=90, classes=3, files=1)
    assert own.read({"t.csv": TABLE}, limits=limits).n_samples == 30


def test_small_files_that_declare_a_huge_size_are_refused_before_allocation(zipped):
    import openpyxl
    import python_calamine  # noqa: F401 (its import is not to be measured)

    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = 1
    book.save(far := io.BytesIO())
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**4)}
    np.lib.format.write_array_header_1_0(claim := io.BytesIO(), header)
    attributes = "".join(f"@attribute a{n} real\n" for n in range(5000))
    zeros = bytes(20 * 10**6)
    files = {
        "z.zip": (zipped({"t.csv": zeros}), "limit"),
        "t.csv.gz": (gzip.compress(zeros, 1), "limit"),
        "far.xlsx": (far.getvalue(), "limit"),
        "claim.npz": (zipped({"X.npy": claim.getvalue()}), "damaged"),
        "sparse.arff": (f"@relation r\n{attributes}@data\n".encode() + b"{}\n" * 30_000, "limit"),
    }
    for name, (content, message) in files.items():
        tracemalloc.start()
        try:
            with pytest.raises(InputError, match=message):
                own.read({name: content}, limits=own.LIMITS._replace(file_bytes=10**6))
            assert tracemalloc.get_traced_memory()[1] < 10**7, name
        finally:
            tracemalloc.stop()


def test_an_image_with_too_many_pixels_is_skipped_unread(album):
    files = album("a/1.png", "b/1.png", "b/huge.png")
    png = files["b/huge.png"]
    chunk = b"IHDR" + struct.pack(">II", 12_000, 12_000) + png[24:29]
    files["b/huge.png"] = png[:12] + chunk + struct.pack(">I", zlib.crc32(chunk)) + png[33:]
    assert own.read(files).skipped == (("b/huge.png", "more than 120 megapixels"),)


def test_categories_count_as_the_columns_that_they_become():
    header = ",".join([*(f"c{k}" for k in range(100)), "label"])
    rows = (
        ",".join([*(f"v{(n + k) % 50}" for k in range(100)), "ab"[n % 7 < 3]]) for n in range(200)
    )
    table = {"t.csv": "\n".join([header, *rows]).encode()}
    assert own.read(table, limits=own.LIMITS._replace(cells=10**6)).input_shape == (5000,)
    with pytest.raises(InputError, match="each category, the table has 1,000,000 cells"):
        own.read(table, limits=own.LIMITS._replace(cells=10**6 - 1))


@pytest.mark.parametrize("limit", [{"cells": 300_000}, {"rows": 100_000}])
def test_a_table_far_past_a_limit_is_refused_before_its_rows_are_split(limit, monkeypatch):
    def counted(*args, **options):
        for row in rows(*args, **options):
            split.append(row)
            yield row

    rows, split = delimited._rows, []
    monkeypatch.setattr(delimited, "_rows", counted)
    with pytest.raises(InputError, match=r"has (300,003 cells|100,001 rows) or more"):
        own.read({"t.csv": TABLE + b"1,2,u\n" * 200_000}, limits=own.LIMITS._replace(**limit))
    assert len(split) <= 100


def test_empty_rows_and_the_lines_of_one_cell_do_not_count_as_rows():
    note = "a line\n" * 10
    rows = "".join(f'{n}.5,"{note}{n}",{"uv"[n % 2]}\n' for n in range(200))
    table = f"a,note,label\n{rows}".encode() + b',"",\n\n' * 500
    assert own.read({"t.csv": table}, limits=own.LIMITS._replace(rows=200)).n_samples == 200


def test_archives_are_read_one_level_deep_and_the_limit_is_named(zipped):
    nested = zipped({"b.zip": zipped({"t.csv": TABLE})})
    assert own.read({"a.zip": nested}).n_samples == 30
    with pytest.raises(InputError, match=r"b\.zip .* the limit is one level"):
        own.read({"outer.zip": zipped({"a.zip": nested})})
