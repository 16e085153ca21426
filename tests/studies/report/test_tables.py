import csv
import io
from dataclasses import replace
from pathlib import Path

import pytest
from scipy import stats

from gdvm.storage.reader import DamagedError
from gdvm.studies.grid import library, results
from gdvm.studies.report import formats, paper, slices, tables, wording
from scripts import gpu_list

PUBLISHED = Path(__file__).parents[4] / "shared" / "paper-results.csv"
CNN = [0.80, 0.90, 0.70, 0.85]


@pytest.mark.parametrize(
    ("gdvm", "verdict"),
    [
        ([0.81, 0.915, 0.71, 0.862], "better"),  # Far less than the spread between seeds.
        ([0.79, 0.885, 0.69, 0.838], "worse"),
        ([0.90, 0.88, 0.80, 0.84], "no clear difference"),
    ],
)
def test_the_difference_is_paired_and_its_interval_is_students(made_up, gdvm, verdict):
    _, record = formats.records(made_up({"cnn": CNN, "gdvm": gdvm}))
    low, high = stats.ttest_rel(gdvm, CNN).confidence_interval()
    assert (record["low"], record["high"]) == pytest.approx((100 * low, 100 * high))
    assert record["deviation"] == pytest.approx(100 * stats.tstd(gdvm))
    assert record["verdict"] == verdict


@pytest.mark.parametrize(
    ("cnn", "gdvm", "verdict"), [(CNN, CNN, "no clear difference"), ([0.1], [0.9], "one seed")]
)
def test_nothing_is_claimed_from_equal_scores_or_one_seed(made_up, cnn, gdvm, verdict):
    assert verdict in tables.of_study(made_up({"cnn": cnn, "gdvm": gdvm})).rows[1]["verdict"]


def test_a_diverged_seed_is_counted_and_left_out_of_its_pair(made_up):
    study = made_up({"cnn": [0.5, None, 0.6], "gdvm": [0.6, 0.9, 0.7]})
    cnn, gdvm = tables.of_study(study).rows
    assert (cnn["seeds"], gdvm["seeds"]) == ("2 (+1 diverged)", "3")
    assert gdvm["gain over CNN [95%]"].startswith("+10.00")


def test_beside_the_paper_a_cell_has_its_departures_or_says_it_was_not_run(made_up):
    keys = {"paper": "mnist", "recipe": "paper", "data": "mnist+alexnet", "settings": {"epochs": 7}}
    study = made_up({"gdvm": [0.9, 0.92]}, {"n_train": 500, "dropout": 0.5}, **keys)
    table = tables.beside_paper("mnist", [study])
    (ours,) = (row for row in table.rows if row["test, %"] != "not run")
    assert (len(table.rows), ours["paper"], ours["test, %"]) == (24, "90.56 ± 1.30", "91.00 ± 1.41")
    for departure in ("data: MNIST, all", "2 of 10 seeds", "epochs 7 in place of 25/50/100/150"):
        assert departure in table.notes[0]


def test_a_users_study_follows_the_recorded_ones_and_is_named(made_up):
    keys = {"paper": "mnist", "recipe": "paper", "data": "mnist"}
    recorded, own = (
        made_up({"gdvm": [score]}, {"n_train": 500, "dropout": 0.5}, title=title, **keys)
        for score, title in ((0.9, "Long"), (0.8, "Quick"))
    )
    table = tables.beside_paper("mnist", [recorded], [own])
    first, second = (row for row in table.rows if row["test, %"] != "not run")
    assert [(row["test, %"], row["study"]) for row in (first, second)] == [
        ("90.00", ""),
        ("80.00", "run here"),
    ]
    assert table.notes[1].startswith(f"{second['departures']} “Quick”, on mnist; ")


def test_a_number_that_rounds_to_zero_has_no_minus():
    assert (wording.signed(-0.004), wording.signed(-0.004, ".2f")) == ("+0.00", "0.00")


@pytest.mark.parametrize("name", ["mnist", "cifar10", "nuswide"])
def test_the_papers_own_protocol_has_no_departure(name):
    assert paper.departures(library.load(f"table-{name}")) == []


def test_the_published_scores_are_the_papers():
    if not PUBLISHED.is_file():
        pytest.skip(f"The paper's figures are not at {PUBLISHED}.")
    theirs = {
        (d.removesuffix("_lite"), v, m, float(mean), float(sd), n or "None", dropout or "None")
        for d, n, v, dropout, m, mean, sd in list(csv.reader(PUBLISHED.read_text().splitlines()))[
            1:
        ]
    }
    ours = {(t, *f[:4], str(f[4]), str(f[5])) for t in paper.TITLES for f in paper.published(t)}
    assert ours == theirs


def test_a_study_stored_in_format_1_opens_whole():
    (path,) = (Path(__file__).parents[2] / "samples/format-1/studies").iterdir()
    study = results.Results.read(path)
    assert [row["test, %"] for row in tables.of_study(study).rows] == [
        "83.30 ± 0.28",
        "77.05 ± 7.85",
    ]
    assert (len(tables.of_search(study).rows), len(study.sketches[1].x)) == (3, 1000)


@pytest.mark.parametrize("name", results.recorded())
def test_a_recorded_study_is_its_presets(name):
    study = results.recorded()[name]
    assert study.complete or name in gpu_list.STUDIES  # Those arrive a few minutes at a time.
    assert study.study == library.load(name.removesuffix("-quick"), quick=name.endswith("-quick"))


def test_a_varied_beta_has_test_curves_that_keep_its_values_apart(made_up):
    def at(beta, score):
        return made_up({"gdvm": [score]}, {"beta": beta, "n_train": 50}).trials

    study = made_up({"gdvm": [1]}, vary={"beta": [0.1, 9], "n_train": [50]})
    study.trials = at(0.1, 0.75) + at(9.0, 0.5)
    assert {b: e.mean for b, e in slices.by_beta(study, {})["gdvm"].items()} == {0.1: 75, 9: 50}
    assert slices.by_setting(study, {"beta": 0.1}, "n_train")["gdvm"][50].mean == 75


def test_a_cell_whose_search_diverged_says_so_everywhere(made_up):
    keys = {"paper": "mnist", "recipe": "paper", "data": "mnist"}
    study = made_up({"gdvm": [None]}, {"n_train": 500, "dropout": 0.5}, **keys)
    study.trials = [replace(trial, final=False) for trial in study.trials]
    assert [row["test, %"] for row in tables.beside_paper("mnist", [study]).rows].count(
        "diverged"
    ) == 1
    assert formats.records(study)[0]["error"] in tables.of_study(study).notes


def test_departures_list_what_each_grid_leaves_at_its_default():
    departures = paper.departures(library.load("cifar10-readings-cpu"))
    assert "β 0.1/1 in place of 0.1/0.5/1" in departures
    assert not any("ReLU" in departure for departure in departures)


@pytest.mark.parametrize("damage", [('"accuracy"', '"other"'), ('"seeds": 4', '"seeds": 0')])
def test_an_edited_results_file_counts_as_damaged(made_up, tmp_path, damage):
    made_up({"cnn": CNN}).write(path := tmp_path / "study.json")
    assert results.Results.read(path).trials[1].test["accuracy"] == 0.9
    path.write_text(path.read_text().replace(*damage))
    with pytest.raises(DamagedError):
        results.Results.read(path)


def test_a_users_title_stays_text_in_csv_and_latex(made_up):
    study = made_up({"cnn": CNN, "gdvm": [0.1] * 4}, title=r"=1+1, 50% \input{x} β")
    _, gdvm = csv.DictReader(
        io.StringIO(formats.as_csv(formats.records(study)).decode("utf-8-sig"))
    )
    assert (gdvm["study"], gdvm["difference"]) == (r"'=1+1, 50% \input{x} β", "-71.25")
    latex = formats.latex(tables.of_study(study))
    assert r"50\% \textbackslash{}input\{x\} $\beta$" in latex
    assert latex.isascii()


@pytest.mark.parametrize(("trained_on", "published"), [(50_000, 76.40), (1600, None)])
def test_all_of_cifar_10_is_the_papers_last_row_if_it_is_as_many(made_up, trained_on, published):
    study = made_up({"gdvm": [0.7]}, paper="cifar10", settings={"n_train": "all"})
    study.trials[0].recipe["n_train"] = trained_on
    assert formats.records(study)[0]["paper_mean"] == published


def test_a_stored_study_is_read_again_only_once_it_has_changed(made_up, store):
    made_up({"cnn": CNN}).write(path := results.folder(store) / "one.json")
    assert results.stored(store)["one"] is results.stored(store)["one"]
    made_up({"cnn": CNN[:2]}).write(path)
    assert len(results.stored(store)["one"].trials) == 2
