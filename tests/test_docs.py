import re
from pathlib import Path

import pytest

from gdvm.studies import library
from gdvm.studies.plan import Plan

DOCS = Path(__file__).parents[1] / "docs"
REFERENCE = (DOCS / "reference.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("index", [0, 1])
def test_the_references_examples_train_a_model(index):
    names = {}
    exec(re.findall(r"```python\n(.*?)```", REFERENCE, re.DOTALL)[index], names)
    if index == 0:
        assert (names["from_mu"].argmax(dim=1) == names["y"]).float().mean() > 0.5
    else:
        assert names["trainer"].test()["accuracy"] > 0.5


def test_the_tables_of_results_are_those_of_the_recorded_studies():
    from scripts.build_results import with_tables

    text = (DOCS / "results.md").read_text(encoding="utf-8")
    emptied = re.sub(r"^\|.*\n", "", text, flags=re.MULTILINE)
    assert emptied != text
    assert with_tables(emptied) == text


def test_the_example_study_fits_its_data():
    text = (DOCS / "studies.md").read_text(encoding="utf-8")
    plan = Plan(library.parse(re.findall(r"```toml\n(.*?)```", text, re.DOTALL)[0].encode()))
    assert len(plan.study.cells()) == 12
