"""What this machine can train on. The code for Apple's GPU has never been run on one."""

import ctypes
import platform
from functools import cache

import torch

from gdvm.training.devices import Device

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def _cpu_has_bfloat16() -> bool:
    # Emulated bfloat16 is many times slower than float32, so ask for the instructions.
    capabilities = torch.cpu.get_capabilities()
    native = any(capabilities.get(name) for name in ("avx512_bf16", "amx_tile"))
    return native and torch.backends.mkldnn.is_available()


@cache
def available() -> tuple[Device, ...]:
    """The usable devices, best first, each with its fastest native precision."""
    found = []
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        found.append(Device("cuda", "bfloat16" if native else "float32"))
    if torch.backends.mps.is_available():
        found.append(Device("mps", "float32"))
    found.append(Device("cpu", "bfloat16" if _cpu_has_bfloat16() else "float32"))
    return tuple(found)


def act_as_worker() -> None:
    """Set up a process that does nothing but train. Results depend on the number of threads."""
    torch.set_num_threads(1)
    # Left alone, glibc hands each step's activations back to the system and faults them in again.
    if platform.libc_ver()[0] == "glibc":
        for option in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(option, 2**30)
