import sys

import pytest

from gdvm import InputError
from gdvm.studies.grid import library


@pytest.mark.parametrize("name", library.names())
def test_every_preset_loads_and_the_papers_have_a_smaller_quick_form(name):
    study = library.load(name)
    assert study.title
    if name.startswith("table-") or name in ("figure-3", "figure-4"):
        quick = library.load(name, quick=True)
        assert max(quick.searched("epochs") or [quick.settings["epochs"]]) <= 15


def test_a_file_extends_a_preset_by_whole_keys_but_adds_to_its_settings():
    study = library.parse(b'extends = "table-awa"\nsettings.dropout = 0.1\nsearch.beta = 2')
    assert (study.seeds, study.search) == (10, [{"beta": [2.0]}])
    assert study.settings == {"n_train": "all", "dropout": 0.1}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(tiny, encoding, newline):
    text = tiny.read_text().replace("Tiny", "Größe β")
    saved = library.parse(text.replace("\n", newline).encode(encoding))
    assert saved == library.parse(text.encode())
    assert saved.title == "Größe β"


def test_a_file_in_the_windows_code_page_is_read_with_a_warning(tiny):
    content = tiny.read_text().replace("Tiny", "Größe – “klein”").encode("cp1252")
    with pytest.warns(UserWarning, match="save it as UTF-8"):
        assert library.parse(content).title == "Größe – “klein”"


def test_the_presets_are_read_without_the_encoding_detector(monkeypatch):
    monkeypatch.setitem(sys.modules, "chardet", None)
    assert all(library.load(name).data for name in library.names())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "must name its data"),
        ("data = moons", "not valid TOML.*line 1"),
        ("data = 3", "text in quotes"),
        ("{}beta = [1, 2]", r"Put beta under \[settings\]"),
        ("{}seed = 2", "key must be one of.*seeds"),
        ("{}[search]\nbeta = [1]\nseeds = 3", "Move it above the first table"),
        ("{}[search]\nbeta = [1]\ndata = 'blobs'", "Move it above the first table"),
        ("{}[search]\nbeta = [1]\nvariants = ['cnn']", "Move it above the first table"),
        ("{}seeds = 0", "seeds must be"),
        ("{}seeds = 2\ntuning_seeds = 3", "from 1 to 2"),
        ("{}variants = ['gan']", "'gan'"),
        ("{}search.beta = []", "empty list"),
        ("{}search.beta = ['0,1']", "beta must be a number"),
        ("{}search.beta = [nan]", "beta must be a number"),
        ("{}search.n_train = [10, 20]", r"under \[vary\]"),
        ("{}search.beta = 1\nvary.beta = 2", "Keep one"),
        ("{}settings.beta = [1, 2]", r"beta is a list.*under \[vary\]"),
        ("{}search = [{ epochs = 1 }, { epochs = 2 }]", "different epochs"),
        ("{}vary = 3", "must be a table"),
        ("{}vary.seed = [1]", "must be one of"),
        ("{}extends = '../x'", "extends must be one of"),
        (f"{{}}seeds = 1000\nsearch.beta = {list(range(99))}", "the limit is"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        library.parse(text.replace("{}", "data = 'moons'\n").encode())
