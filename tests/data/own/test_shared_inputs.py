"""The files beside the checkout that are shaped like those in public bug reports."""

from pathlib import Path

import pytest

from gdvm.data import own

INPUTS = Path(__file__).parents[4] / "shared" / "inputs"
LEAKS = {
    "counter.csv": ("Vial",),
    "counter-gaps.csv": ("Patient",),
    "leak-code.csv": ("code",),
    "leak-onehot.csv": ("is_low", "is_mid", "is_high"),
}
TABLES = ["comments.csv", "orange.tab", "survey-export.csv", "ticked-boxes.csv", "loose.arff"]
TABLES += ["projector", "list-column.parquet", *LEAKS]
IMAGES = ["phone-photos.zip", "camera-bits.zip", "names-are-labels.zip", "class-zips", "project.tm"]

pytestmark = pytest.mark.skipif(not INPUTS.is_dir(), reason="They are not beside the checkout.")


@pytest.mark.parametrize("name", TABLES + IMAGES)
def test_each_shared_input_has_three_classes_and_only_its_own_leak(name):
    parsed = own.read(INPUTS / name)
    assert parsed.classes == ("high", "low", "mid")
    assert parsed.n_samples == (18 if name in IMAGES else 120)
    assert [leak.columns for leak in parsed.leaks] == ([LEAKS[name]] if name in LEAKS else [])
