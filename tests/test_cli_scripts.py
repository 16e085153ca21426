"""Scripts that call the command keep working. Flags, keys, files and columns may be added."""

import shutil
import signal
import threading

import pytest

from tests.harness.command import effects, flags, gdvm
from tests.harness.samples import SAMPLES, sample

SCRIPTS = sample("commands/commands.json")


@pytest.fixture(autouse=True)
def _among_the_files(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SAMPLES / "commands" / "files", tmp_path / "files"))
    monkeypatch.setenv("GDVM_WORKERS", "1")
    monkeypatch.setenv("GDVM_DEVICE", "cpu")


@pytest.mark.parametrize(("command", "released"), sample("commands/flags.json").items())
def test_a_command_keeps_its_flags_and_their_choices(command, released):
    assert set(released.split(", ")) <= flags(command)


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_gets_the_same_statuses_keys_arms_and_files(name):
    """A line that leaves its settings to the defaults lists no arms, since those may be tuned."""
    for line, released in SCRIPTS[name].items():
        status, now = effects(line)
        assert status == released["status"], line
        arms = now.pop("arms")
        if "arms" in released:
            assert arms == set(released["arms"].split()), line
        for kind, present in now.items():
            assert set(released.get(kind, "").split()) <= present, line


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
