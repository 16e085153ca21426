from gdvm.views import recordings
from scripts import build_recordings


def test_the_shipped_recordings_are_those_that_the_pages_ask_for_and_are_small():
    """If this fails, run `python -m scripts.build_recordings`."""
    wanted = {one.name for one in build_recordings.wanted()}
    shipped = list(recordings.FOLDER.iterdir())
    assert {path.name.removesuffix(recordings.SUFFIX) for path in shipped} == wanted
    assert all(map(build_recordings.is_current, wanted))
    assert sum(path.stat().st_size for path in shipped) < 6 * 2**20
