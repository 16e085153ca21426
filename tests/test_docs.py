import json
import re
from pathlib import Path

import pytest

from gdvm.data import catalogue
from gdvm.data.dataset import Dataset
from gdvm.studies.grid import library
from gdvm.studies.grid.plan import Plan
from gdvm.training import presets
from scripts import build_best, build_reference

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
    from scripts.build_results import PAGES, with_tables

    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        emptied = re.sub(r"(<!-- \w+ \S+ -->\n)(\|.*\n)+", r"\1", text)
        assert emptied != text
        assert with_tables(emptied) == text


def test_the_table_of_settings_is_the_one_that_is_declared():
    """If this fails, run `python -m scripts.build_reference`."""
    assert build_reference.with_table(REFERENCE.replace("| `beta` |", "| `b` |")) == REFERENCE


def test_the_example_study_fits_its_data():
    text = (DOCS / "studies.md").read_text(encoding="utf-8")
    plan = Plan(library.parse(re.findall(r"```toml\n(.*?)```", text, re.DOTALL)[0].encode()))
    assert len(plan.study.cells()) == 12


@pytest.mark.parametrize("page", build_best.PAGES)
def test_the_best_recipes_tables_are_those_of_its_recorded_runs(page):
    text = (DOCS / page).read_text(encoding="utf-8")
    assert build_best.with_tables(text.replace("| CNN |", "| another |")) == text


def test_the_best_recipe_is_the_one_that_was_measured():
    results = json.loads((DOCS / "best.json").read_text(encoding="utf-8"))
    for case, like in (("mnist-500", "mnist-small"), ("cifar", "fashion-dyed")):
        measured = results[case]["recipe"] | {"beta": results[case]["chosen"]["beta"]}
        images = catalogue.load(like)
        # Without their attributes, the dyed items are a multi-class set in colour, like CIFAR-10.
        images = Dataset(images.classes, images.pool, images.validation, images.test)
        assert presets.best(images, measured["n_train"]).items() <= measured.items()


def test_every_link_between_the_docs_leads_somewhere():
    for page in (DOCS.parent / "README.md", *DOCS.glob("*.md")):
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
                assert anchor in slugs, (page.name, file, anchor)
