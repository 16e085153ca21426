from gdvm.views import recordings
from gdvm.views.lab_link import LabLink
from scripts import build_recordings


def test_the_shipped_recordings_are_those_that_the_pages_ask_for_and_are_small():
    """If this fails, run `python -m scripts.build_recordings`."""
    wanted = {one.name for one in build_recordings.wanted()}
    shipped = list(recordings.FOLDER.iterdir())
    assert {path.name.removesuffix(recordings.SUFFIX) for path in shipped} == wanted
    assert all(map(build_recordings.is_current, wanted))
    assert sum(path.stat().st_size for path in shipped) < 6 * 2**20


def test_the_rise_that_lesson_1_opens_with_is_the_one_in_its_table():
    frames = recordings.outline(LabLink().recording(LabLink().require({})))["frames"]
    losses = [frame["arms"][0]["metrics"]["loss"] for frame in frames]
    assert f"has risen {losses[-1] / min(losses) - 1:.0%} since" in frames[-1]["sentence"]
