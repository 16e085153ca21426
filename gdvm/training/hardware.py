"""What this machine can train on. The CUDA and Apple branches have not met a GPU yet."""

from functools import cache

import torch

from gdvm.training.devices import Device


def _cpu_has_bfloat16() -> bool:
    # Emulated bfloat16 is many times slower than float32, so ask for the instructions.
    probes = ("_is_avx512_bf16_supported", "_is_amx_tile_supported")
    native = any(getattr(torch.cpu, probe, bool)() for probe in probes)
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
