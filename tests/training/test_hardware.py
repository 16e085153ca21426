"""No GPU is needed: the CPU, or torch's device without data, stands in for one."""

import pickle
from concurrent.futures import Future
from dataclasses import replace
from unittest.mock import MagicMock

import pytest
import torch
from torch.overrides import TorchFunctionMode

from gdvm import InputError, Recipe, Trainer
from gdvm.model.layers import BatchNorm
from gdvm.model.networks import NETWORKS
from gdvm.runs.arm import Arm
from gdvm.runs.training_job import ArmTraining
from gdvm.training import devices, hardware, self_check
from gdvm.training.devices import Device, Devices, Fault, choose
from gdvm.workers.job import Job

APPLE = Device("mps", "float32")


class StandIn(TorchFunctionMode):
    """Sends whatever is meant for Apple's GPU to another device, and lists the calls made there."""

    def __init__(self, device):
        super().__init__()
        self.device, self.calls = device, []

    def __torch_function__(self, function, types, args=(), kwargs=None):
        def moved(value):
            is_apple = isinstance(value, str | torch.device) and str(value) == "mps"
            return self.device if is_apple else value

        result = function(*map(moved, args), **{k: moved(v) for k, v in (kwargs or {}).items()})
        if isinstance(result, torch.Tensor) and result.device.type == self.device:
            self.calls.append((function.__name__, result.is_contiguous()))
        return result


@pytest.fixture(autouse=True)
def _nothing_said_yet():
    devices._warn_once.cache_clear()


@pytest.mark.parametrize("network", ["best-colour", "paper-cifar10"])
def test_apples_gpu_gets_none_of_the_operations_known_to_fail_there(network):
    settings = {"dropout": 0.2, "augment": True, "augmentation": "photo"}
    with StandIn("meta") as gpu:
        trainer = Trainer(Recipe(network=network, n_train=10, **settings), APPLE)
        trainer._optimizer = MagicMock()  # Fused optimisers refuse tensors without data.
        trainer.step()
    names = {name for name, _ in gpu.calls}
    assert "conv2d" in names and not names & {"random_", "randn", "randperm", "grid_sample"}
    assert all(plain for name, plain in gpu.calls if name in ("conv2d", "batch_norm"))


@pytest.mark.parametrize("network", NETWORKS)
def test_a_sound_gpu_passes_the_self_check(network):
    with StandIn("cpu"):
        assert self_check.disagreement(network, APPLE) == ""


def _wrong_gradient(x):
    return 3 * x - 2 * x.detach()


def _missing(x):
    raise NotImplementedError("The operator is not implemented\nfor the MPS device.")


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (_wrong_gradient, "its gradients differ from the CPU’s"),
        (lambda x: x if x.requires_grad else x + 1, "its loss differs from the CPU’s"),
        (_missing, "a trial step on it failed (The operator is not implemented)"),
    ],
)
def test_the_self_check_finds_a_faulty_batch_normalisation(monkeypatch, fault, reason):
    forward = BatchNorm.forward

    def faulty(layer, x):  # Only the stand-in for the GPU has its channels first.
        return fault(forward(layer, x)) if x.is_contiguous() else forward(layer, x)

    monkeypatch.setattr(BatchNorm, "forward", faulty)
    with StandIn("cpu"):
        assert self_check.disagreement("best-grey", APPLE) == reason


def test_a_check_that_kills_its_process_or_hangs_spoils_only_its_network(monkeypatch):
    jobs = {"small": ("os:_exit", (1,)), "wide": ("builtins:str", ("it is wrong",))}
    asked = []

    def job(_, args):
        asked.append(args[0])
        return Job(*jobs.get(args[0], ("builtins:str", ())))

    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(hardware, "Job", job)
    for _ in range(2):
        assert hardware.available.__wrapped__().faults == (
            Fault("mps", "a trial step on it crashed", "small"),
            Fault("mps", "it is wrong", "wide"),
        )
    assert asked == list(NETWORKS)
    monkeypatch.setattr(torch, "__version__", "99")
    hardware.available.__wrapped__()
    assert asked == 2 * list(NETWORKS)

    monkeypatch.setattr(hardware, "_CHECK_TIMEOUT", 0)
    stuck = MagicMock(submit=lambda _: Future())
    assert hardware._disagreement(stuck, "mlp") == "a trial step on it did not end"
    stuck.withdraw.assert_called_once()


def test_a_network_that_failed_trains_on_the_cpu_and_says_why(cpu, store, monkeypatch, caplog):
    sent = Devices([APPLE, cpu], [Fault("mps", "it is wrong", "mlp")])
    received, sound, failed = pickle.loads(pickle.dumps(sent)), Recipe(network="wide"), Recipe()
    assert choose(received, "auto", [sound]) == APPLE and not caplog.messages
    assert choose(received, "auto", [sound, failed]) == choose(received) == cpu
    why = "The Apple GPU is not used for the mlp network, because it is wrong."
    assert caplog.messages == [f"{why} Training runs on the CPU."]

    monkeypatch.setattr(hardware, "available", lambda: received)
    assert next(Trainer(Recipe(data="moons")).model.parameters()).is_cpu
    with pytest.raises(InputError, match=f"{why} Set device to cpu"):
        ArmTraining(store, store.add_arm(Recipe(data="moons"), APPLE))


def test_arms_from_apples_gpu_before_the_check_are_not_continued(cpu):
    apple, other = (Arm.plan(Recipe(data="moons"), device) for device in (APPLE, cpu))
    assert not apple.is_outdated and replace(apple, version=1).is_outdated
    assert not replace(other, version=1).is_outdated


@pytest.mark.parametrize(
    ("card", "runs", "tried", "kind"),
    [((8, 9), True, False, "cuda"), ((12, 0), True, True, "cuda"), ((6, 1), False, True, "cpu")],
)
def test_a_card_without_kernels_is_left_out(monkeypatch, caplog, card, runs, tried, kind):
    error = RuntimeError("CUDA error: no kernel image is available\nFor debugging…")
    kernel = MagicMock(side_effect=None if runs else error)
    monkeypatch.setattr(torch, "ones", kernel)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: True)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: card)
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_86", "compute_90"])
    assert choose(hardware.available.__wrapped__(), "auto", [Recipe()]).kind == kind
    assert kernel.called == tried
    assert ("card (CUDA error: no kernel image is available)" in caplog.text) != runs
