"""Scripts that call the command keep working. Flags, keys, files and columns may be added."""

import shutil
import signal
import threading

import pytest

from gdvm.training import presets
from tests.release.commands import effects, flags, gdvm
from tests.release.surface import SAMPLES, sample

SCRIPTS = sample("commands.json")


@pytest.fixture(autouse=True)
def _among_the_files(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SAMPLES / "files", tmp_path / "files"))
    monkeypatch.setenv("GDVM_WORKERS", "1")
    monkeypatch.setenv("GDVM_DEVICE", "cpu")
    # `live` has since been tuned for the bundled sets, which moves a rate that is not named.
    monkeypatch.setattr(presets, "TUNED", {})


@pytest.mark.parametrize(("command", "released"), sample("flags.json").items())
def test_a_command_keeps_its_flags_and_their_choices(command, released):
    assert set(released.split(", ")) <= flags(command)


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_gets_the_same_statuses_keys_arms_and_files(name):
    """An arm's id is a hash of its settings, so it also pins the defaults of the flags."""
    for line, released in SCRIPTS[name].items():
        status, now = effects(line)
        assert status == released["status"], line
        assert now.pop("arms") == set(released.get("arms", "").split()), line
        for kind, found in now.items():
            assert set(released.get(kind, "").split()) <= found, line


def test_ctrl_c_exits_with_130():
    # A shell starts its background jobs with this signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    ctrl_c = threading.Timer(0.5, signal.raise_signal, [signal.SIGINT])
    ctrl_c.start()
    try:
        assert gdvm("train moons --epochs 2000")[0] == 130
    finally:
        ctrl_c.cancel()
        signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize("variable", ["GDVM_DEVICE", "GDVM_WORKERS", "GDVM_RUNS_CAP_MB"])
def test_a_bad_variable_is_named_and_exits_with_2(variable, monkeypatch):
    monkeypatch.setenv(variable, "many")
    status, _, errors = gdvm("train moons --n-train 10 --epochs 1")
    assert status == 2
    assert variable in errors


def test_data_is_looked_for_in_gdvm_data_and_then_in_gdvm_home(tmp_path, monkeypatch):
    monkeypatch.setenv("GDVM_DATA", str(tmp_path / "given"))
    _, output, _ = gdvm("fetch")
    assert output.index(str(tmp_path / "given")) < output.index(str(tmp_path / "home" / "data"))
