"""What this machine can train on. The code for Apple's GPU has never been run on one."""

import ctypes
import platform
from contextlib import suppress
from functools import cache

import numpy as np
import torch

import gdvm
from gdvm.data import cache as disk_cache
from gdvm.errors import TrainingError
from gdvm.model.networks import NETWORKS
from gdvm.training.devices import Device, Devices, Fault
from gdvm.workers.job import Job
from gdvm.workers.pool import Lane

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_CHECK_TIMEOUT = 60  # Seconds for one network. The first also waits for torch to be imported.


def _cpu_has_bfloat16() -> bool:
    # Emulated bfloat16 is many times slower than float32, so ask for the instructions.
    capabilities = torch.cpu.get_capabilities()
    native = any(capabilities.get(name) for name in ("avx512_bf16", "amx_tile"))
    return native and torch.backends.mkldnn.is_available()


def _cuda_fault() -> Fault | None:
    """Check that PyTorch has kernels for the card, which `cuda.is_available` does not."""
    try:
        major, minor = torch.cuda.get_device_capability()
        compatible = {f"sm_{major}{earlier}" for earlier in range(minor + 1)}
        # Running a kernel takes GPU memory in every worker, so it is left for doubtful cards.
        if not compatible & set(torch.cuda.get_arch_list()):
            torch.ones(2, device="cuda").sum().item()
    except RuntimeError as error:
        message = str(error).partition("\n")[0]
        reason = f"PyTorch {torch.__version__} cannot run on this card ({message})"
        return Fault("cuda", f"{reason}; pytorch.org lists the other builds")
    return None


def _disagreement(lane: Lane, network: str) -> str:
    job = Job("gdvm.training.self_check:disagreement", (network, Device("mps", "float32")))
    try:
        return str(lane.submit(job).result(_CHECK_TIMEOUT))
    except TimeoutError:
        return "a trial step on it did not end"
    except TrainingError:
        return "a trial step on it crashed"
    finally:
        lane.withdraw(job.id)


def _apple_faults() -> list[Fault]:
    """Check each network on Apple's GPU, once for each version of PyTorch, macOS and GDVM Lab."""
    key = disk_cache.key([], torch.__version__, platform.platform(), gdvm.__version__, [*NETWORKS])
    if (cached := disk_cache.read("apple-gpu", key)) is None:
        with Lane("self-check") as lane:  # A fault in Apple's library aborts the process.
            cached = {"reasons": np.array([_disagreement(lane, network) for network in NETWORKS])}
        with suppress(OSError):
            disk_cache.write("apple-gpu", key, cached)
    reasons = zip(NETWORKS, cached["reasons"].tolist(), strict=True)
    return [Fault("mps", reason, network) for network, reason in reasons if reason]


@cache
def available() -> Devices:
    """The usable devices, best first, each with its fastest native precision."""
    devices, faults = [], []
    if torch.cuda.is_available():
        if fault := _cuda_fault():
            faults.append(fault)
        else:
            native = torch.cuda.is_bf16_supported(including_emulation=False)
            devices.append(Device("cuda", "bfloat16" if native else "float32"))
    if torch.backends.mps.is_available():
        devices.append(Device("mps", "float32"))
        faults += _apple_faults()
    devices.append(Device("cpu", "bfloat16" if _cpu_has_bfloat16() else "float32"))
    return Devices(devices, faults)


def act_as_worker() -> None:
    """Set up a process that does nothing but train. Results depend on the number of threads."""
    torch.set_num_threads(1)
    # Left alone, glibc hands each step's activations back to the system and faults them in again.
    if platform.libc_ver()[0] == "glibc":
        for option in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(option, 2**30)
