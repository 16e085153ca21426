from pathlib import Path

import pytest

from gdvm.errors import InputError, TrainingError, hiding_folders


@pytest.mark.parametrize("kind", [InputError, TrainingError])
def test_hidden_folders_go_by_their_aliases_and_lookalikes_stay(kind):
    home, data = Path("/data"), Path("/data/sets")
    error = kind(text := f"Put http://a.org/data/x in {data} or {home}, not {home}base.")
    with hiding_folders({home: "HOME", data: "SETS"}):
        assert str(error) == f"Put http://a.org/data/x in SETS or HOME, not {home}base."
    assert str(error) == text
