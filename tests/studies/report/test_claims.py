"""The findings, and the paper's tables behind them, on made-up results."""

import csv
import io
from dataclasses import replace
from itertools import product

import pytest
from scipy import stats

from gdvm.plots.claims import beside_paper
from gdvm.studies.grid import library
from gdvm.studies.grid.results import Sketch
from gdvm.studies.report import cases, claims, formats, paper, tables
from scripts import build_results

CNN = [0.80, 0.85, 0.90]
GDVM = {
    "+": [0.83, 0.881, 0.93],  # Clearly ahead,
    "?": [0.90, 0.84, 0.89],  # ahead, but not clearly,
    "~": [0.70, 0.86, 0.91],  # behind, but not clearly,
    "-": [0.77, 0.821, 0.87],  # and clearly behind.
}
CASES = list(product([500, 1000, 2000, 4000], [0.0, 0.5]))


@pytest.fixture
def mnist(made_up):
    def make(accuracies, case=CASES[0], **keys):
        cell = dict(zip(("n_train", "dropout"), case, strict=True))
        about = {"paper": "mnist", "recipe": "paper", "data": "mnist"}
        return made_up(accuracies, cell, **(about | keys))

    return make


@pytest.mark.parametrize(
    ("outcomes", "word"),
    [
        ("+++++???", "holds"),
        ("++++????", "holds in part"),
        ("+++++++~", "holds in part"),
        ("+++++++", "holds in part"),
        ("++-", "holds in part"),
        ("+-", "not seen"),
        ("????????", "not seen"),
        ("", "could not be run"),
    ],
)
def test_a_finding_follows_the_stated_rule_and_counts_the_published_results(mnist, outcomes, word):
    studies = [
        mnist({"cnn": CNN, "gdvm": GDVM[outcome]}, case)
        for outcome, case in zip(outcomes, CASES, strict=False)
    ]
    finding = claims.finding("mnist", studies)
    assert finding.outcome == word
    count = "all" if len(outcomes) == 8 else f"{2 * len(outcomes)} of the"
    assert finding.basis.startswith(f"{count} 16 published results")


def test_a_claim_holds_only_in_part_on_other_data(mnist):
    studies = [mnist({"cnn": CNN, "gdvm": GDVM["+"]}, case) for case in CASES]
    for study_results in studies:
        study_results.study = replace(study_results.study, data="mnist+dinov2-small")
    finding = claims.finding("mnist", studies)
    assert finding.outcome == "holds in part"
    assert finding.basis.startswith("all 16 published results for GDVM and CNN, on other data")


def test_a_lossless_copy_counts_as_the_papers_data_and_is_preferred(made_up):
    def on(data, outcome):
        cell, accuracies = {"n_train": 5000, "dropout": 0.2}, {"cnn": CNN, "gdvm": GDVM[outcome]}
        return made_up(accuracies, cell, paper="cifar10", recipe="paper", data=data)

    finding = claims.finding("cifar10", [on("cifar10-jpeg", "+"), on("cifar10-png", "-")])
    assert finding.outcome == "not seen" and "other data" not in finding.basis


def test_the_gains_that_a_finding_names_are_in_its_table(mnist):
    study = mnist({"cnn": CNN, "gsnn": [0.78, 0.821, 0.86], "gdvm": GDVM["+"]})
    row = tables.beside_paper("mnist", [study]).rows[2]
    assert row["gain over CNN [95%]"] == "+3.03 [+2.89, +3.18]"
    assert row["gain over GSNN [95%]"] == "+6.00 [+3.52, +8.48]"  # 6 ± 4.303 / √3
    assert "+3.0 [+2.9, +3.2] points (examples 500, dropout off)" in (
        claims.finding("mnist", [study]).evidence
    )
    assert "+6.0 [+3.5, +8.5]" in claims.finding("mnist", [study], "gsnn").evidence


def test_a_stand_in_is_reported_but_decides_no_finding_and_has_no_published_score(made_up):
    keys = {"paper": "awa", "data": "cifar100-zeroshot+resnet-50", "settings": {"n_train": "all"}}
    study = made_up({"cnn": CNN, "gdvm": GDVM["-"]}, **keys)
    assert claims.finding("awa", [study]).outcome == claims.NOT_RUN
    assert "paper" not in tables.of_study(study).rows[0]
    assert claims.overview([study]).rows[-1]["evidence"].endswith("clearly behind in 1.")


def test_one_seed_is_no_evidence(mnist):
    assert claims.finding("mnist", [mnist({"cnn": [0.1], "gdvm": [0.9]})]).outcome == claims.NOT_RUN


def test_a_case_takes_the_study_with_the_most_seeds_whatever_it_shows(mnist):
    few = mnist({"cnn": CNN, "gdvm": GDVM["+"]})
    many = mnist({"cnn": CNN * 2, "gdvm": GDVM["-"] * 2})
    for studies in ([few, many], [many, few]):
        assert claims.finding("mnist", studies).outcome == "not seen"
        assert len(tables.beside_paper("mnist", studies).rows) == 24


def test_studies_are_paired_with_each_other_only_under_one_protocol(mnist):
    both = mnist({"cnn": CNN, "gdvm": GDVM["+"]})
    alike, longer = (
        mnist({"gsnn": CNN}, title="Later"),
        mnist({"gsnn": CNN}, settings={"epochs": 9}),
    )
    assert claims.finding("mnist", [both, alike], "gsnn").outcome == "holds in part"
    assert formats.paper_records("mnist", [both, alike])[1]["difference"] == 0
    assert claims.finding("mnist", [both, longer], "gsnn").outcome == "could not be run"
    unpaired = formats.paper_records("mnist", [both, longer])[1]
    assert (unpaired["mean"], unpaired["difference"]) == (pytest.approx(85), None)


@pytest.mark.parametrize("table", ["mnist", "nuswide", "awa"])
def test_a_quick_form_on_other_data_enters_no_table(made_up, table):
    quick = library.load(f"table-{table}", quick=True)
    assert not paper.is_rerun(quick, table)
    assert paper.is_rerun(library.load(f"table-{table}"), table)
    if table == "awa":
        dyed = replace(made_up({"cnn": CNN[:2], "gdvm": CNN[:2]}), study=quick)
        rows = tables.beside_paper(table, [dyed], [dyed]).rows
        assert [row["test, %"] for row in rows] == ["not run"] * 3


def test_the_papers_csv_has_a_number_in_each_column(mnist):
    study = mnist({"cnn": CNN, "gdvm": GDVM["+"]}, (1000, 0.0))
    text = formats.as_csv(formats.paper_records("mnist", [study])).decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text)))
    low, high = stats.ttest_rel(GDVM["+"], CNN).confidence_interval()
    names = ("n_train", "paper_mean", "paper_deviation", "mean", "difference", "low", "high")
    expected = [1000, 93.90, 0.93, 88.0333, 3.0333, 100 * low, 100 * high]
    assert [float(rows[8][name]) for name in names] == pytest.approx(expected, abs=1e-3)
    assert (len(rows), rows[0]["paper_mean"], rows[0]["mean"]) == (24, "86.03", "")


def test_the_chart_has_the_papers_gain_and_ours_with_their_intervals(mnist):
    table_cases = cases.of_table("mnist", [mnist({"cnn": CNN, "gdvm": GDVM["+"]})])
    *_, theirs, ours = beside_paper("mnist", table_cases).data
    t = stats.ttest_ind_from_stats(89.75, 1.70, 10, 86.03, 0.99, 10).statistic
    assert (len(theirs.y), theirs.y[0]) == (8, pytest.approx(3.72))
    assert theirs.error_y.array[0] == pytest.approx(3.72 / t * stats.t.ppf(0.975, 18))
    assert ours.y == pytest.approx([3.0333], abs=1e-3)


def test_the_manual_shows_figure_3_once_a_study_has_drawn_it(made_up, monkeypatch):
    study = made_up({"cnn": CNN}, data="cifar10-jpeg", picture="tsne", title="Drawn")
    monkeypatch.setattr(build_results, "recorded", lambda: {"any": study})
    block = "<!-- figure 3 --><!-- end -->"
    assert "is not shown" in build_results.with_tables(block)
    study.sketches.append(Sketch({"variant": "cnn"}, [0.0], [0.0], [0], "t-SNE of μ."))
    assert "from “Drawn”" in (text := build_results.with_tables(block))
    assert "(figure-3.png)" in text
