"""Most of these sites are made of shipped recordings alone, so that nothing is trained."""

import gzip
import json
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from gdvm.cli import main
from gdvm.lessons import library
from gdvm.publish import arm_files, comparisons, computing, probe_files
from gdvm.publish.folder import SiteFolder
from gdvm.views.lab_link import LabLink

SAMPLES = Path(__file__).parents[1] / "samples"
BARE = ("--quick", "--betas", "none", "--dimensions", "2", "--sizes", "none", "--rivals", "none")


def publish(folder, lessons="none", *flags):
    return main(["publish", str(folder), *BARE, "--lessons", lessons, *flags])


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def lesson_of(folder):
    (path,) = folder.glob("files/lesson-*")
    return json.loads(gzip.decompress(path.read_bytes()))


def test_a_folder_that_is_not_a_site_is_left_alone(tmp_path, capsys):
    (folder := tmp_path / "mine").mkdir()
    (folder / "index.html").write_text("mine")
    assert publish(folder) == publish(folder / "index.html") == 2
    assert "is not a site" in capsys.readouterr().err
    assert contents(folder) == {"index.html": b"mine"}


def test_publishing_again_mends_the_site_and_removes_only_its_own_stale_files(
    tmp_path, monkeypatch
):
    folder = tmp_path / "site"
    assert publish(folder) == 0
    bare = contents(folder)

    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(computing, "compute", stop)
        assert publish(folder, "none", "--betas", "0.001") == 130
    assert contents(folder).items() > bare.items()

    (folder / "files" / "notes.pdf").write_bytes(b"mine")
    damaged = next(name for name in bare if name.startswith("arm-"))
    (folder / "files" / damaged).write_bytes(bare[damaged][:100])
    assert publish(folder) == 0
    assert contents(folder) == bare | {"notes.pdf": b"mine"}


def test_a_site_never_joins_arms_that_were_trained_with_different_rounding(tmp_path, monkeypatch):
    def pretend_to_train(store, missing, *_):
        trained.append([recipe.variant for recipe in missing])
        for path in missing.values():
            arm_files.write(store, recorded_cnn, path)
        return {}

    folder, trained, arm_counts = tmp_path / "site", [], []
    recorded_cnn = LabLink().recording(LabLink().require({})).arms[0]
    monkeypatch.setattr(computing, "compute", pretend_to_train)
    assert publish(folder) == 0
    for rounding, betas in [
        ("here", "7"),
        ("here", "7,8"),
        ("elsewhere", "7,8"),
        ("elsewhere", "7,9"),
    ]:
        monkeypatch.setattr(computing, "rounding", lambda *_, name=rounding: name)
        assert publish(folder, "none", "--betas", betas) == 0
        arm_counts.append(len(list(folder.glob("files/arm-*"))))
    everything = ["cnn", "gdvm", "gdvm", "gdvm"]
    assert trained == [[], everything[:3], ["gdvm"], [], everything]
    assert arm_counts[-1] == arm_counts[1]  # The other machine's four files are gone.


def test_a_reworded_question_keeps_its_key_and_a_title_stays_text(tmp_path):
    text = (library.SHIPPED / "7-score-spaces.md").read_text(encoding="utf-8")
    (lessons := tmp_path / "home" / "lessons").mkdir(parents=True)
    folder, asked = tmp_path / "site", []
    for wording in (text, text.replace("You have 300 recordings", "You own 300 recordings")):
        (lessons / "mine.md").write_text(wording, encoding="utf-8")
        assert publish(folder, "mine", "--title", "</script><b>") == 0
        asked.append(lesson_of(folder)["steps"][-1]["blocks"][-1])
    assert "You own 300" in asked[1]["html"]
    assert asked[0]["asked"]["question"] == asked[1]["asked"]["question"]
    assert len(re.findall("</script>", (folder / "index.html").read_text("utf-8"))) == 2


def test_a_run_has_its_sentence_alone_and_among_all_the_steps_runs(tmp_path):
    (lessons := tmp_path / "home" / "lessons").mkdir(parents=True)
    step = "::: try\ncontrols: beta\nsettings: curves=loss\n:::\n::: result\n{{ mean(beta) }}\n:::"
    (lessons / "mine.md").write_text(f"---\nformat: 2\ntitle: Mine\n---\n## Step\n{step}")
    assert publish(tmp_path / "site", "mine", "--betas", "0.001") == 0
    experiment, _ = lesson_of(tmp_path / "site")["steps"][0]["blocks"]
    said = [(choice["alone"], choice["amongAll"]) for choice in experiment["choices"]]
    assert said == [([f"<p>{beta}</p>\n"], ["<p>0.15</p>\n"]) for beta in (0.3, 0.001)]
    assert experiment["view"] == {"curves": "loss"}


def test_a_site_keeps_its_identity_when_it_is_moved_and_published_again(tmp_path):
    def identity(folder):
        return re.search(r'"id":"(\w+)"', (folder / "index.html").read_text("utf-8"))[1]

    assert publish(tmp_path / "one") == publish(tmp_path / "other") == 0
    first = identity(tmp_path / "one")
    assert publish((tmp_path / "one").rename(tmp_path / "moved"), "none", "--title", "New") == 0
    assert identity(tmp_path / "moved") == first != identity(tmp_path / "other")


def test_a_site_of_format_1_can_be_published_into(tmp_path):
    folder = shutil.copytree(SAMPLES / "site-1", tmp_path / "site")
    (folder / "index.html").write_text("earlier")
    assert publish(folder) == 0
    assert "MNIST digits" in (folder / "index.html").read_text("utf-8")


def test_a_stored_site_keeps_its_identity_and_its_probes_open():
    assert SiteFolder(SAMPLES / "site-with-id-1").id == "0123456789abcdef"
    values = probe_files.read(SAMPLES / "site-probe-1.json.gz")
    assert values == pytest.approx({"confidence_auroc": 0.041, "kl_auroc": 0.002}, abs=1e-3)


@pytest.mark.parametrize("mark", ['{"format": 2}', "{"])
def test_a_site_of_a_newer_version_or_with_a_damaged_mark_is_refused(tmp_path, mark):
    (folder := tmp_path / "site").mkdir()
    (folder / "gdvm-site.json").write_text(mark)
    assert publish(folder) == 2
    assert contents(folder) == {"gdvm-site.json": mark.encode()}


def test_a_second_build_is_refused_while_one_is_writing_to_the_folder(
    tmp_path, monkeypatch, capsys
):
    assert publish(tmp_path / "alone") == 0
    (tmp_path / "site").mkdir()
    shutil.copy(tmp_path / "alone" / "gdvm-site.json", tmp_path / "site")  # The same identity.
    folder, compute, statuses = tmp_path / "site", computing.compute, []

    def publish_meanwhile(*arguments):
        monkeypatch.setattr(computing, "compute", compute)
        statuses.append(publish(folder, "none", "--title", "Another"))
        return compute(*arguments)

    monkeypatch.setattr(computing, "compute", publish_meanwhile)
    assert publish(folder) == 0
    assert statuses == [2]
    assert "Another gdvm publish is writing" in capsys.readouterr().err
    assert contents(folder) == contents(tmp_path / "alone")


def test_a_decoder_does_not_publish_a_teachers_own_images(tmp_path, store, monkeypatch):
    monkeypatch.setattr(comparisons, "own", SimpleNamespace(is_own=lambda _: True))
    opening, published = LabLink().comparison(LabLink().require({})), []
    for own_images in (True, False):
        folder = SiteFolder(tmp_path / str(own_images))
        files = comparisons.ComparisonFiles(
            folder,
            [opening],
            [(opening, ["decoder"])],
            own_images=own_images,
            may_use_recordings=True,
        )
        files.write_recorded_arms(store)
        path = next(folder.root.glob("files/probe-*"))
        published.append(json.loads(gzip.decompress(path.read_bytes())))
    assert [bool(content["arrays"]) for content in published] == [True, False]
    assert "decoder_error" in published[1]["record"]["values"]
