"""How a job fails: always with an `InputError` or a `TrainingError`, written for the user."""

import re
import traceback

from gdvm.errors import InputError, TrainingError

# How PyTorch reports a lack of memory. "memory" alone would match "an illegal memory access".
_NO_MEMORY = re.compile(
    "out of memory|not enough memory|allocate memory|alloc_failed|bad.alloc", re.IGNORECASE
)
_GPU_FAULT = re.compile("^(CUDA|cuDNN) error: .*")


class KilledError(TrainingError):
    """The worker's process ended while it had the job."""


class GPUError(TrainingError):
    """CUDA reported a fault, after which the worker's process cannot use the GPU again."""


class WithdrawnError(TrainingError):
    """Nobody wants the job any more."""


def is_the_machines(error: BaseException) -> bool:
    """Whether the error is a lack of memory or a fault of the GPU, whatever code raised it."""
    text = str(error)
    return isinstance(error, MemoryError) or bool(_NO_MEMORY.search(text) or _GPU_FAULT.match(text))


def for_the_user(error: Exception, name: str) -> InputError | TrainingError:
    """The error to show for an exception that was raised in the process called `name`."""
    if isinstance(error, InputError | TrainingError):
        return error
    if isinstance(error, OSError):
        return TrainingError(f"A file could not be read or written: {error.strerror}. Try again.")
    if isinstance(error, MemoryError) or _NO_MEMORY.search(str(error)):
        return TrainingError(
            f"The {name} process ran out of memory. "
            "Close other programs, or choose a smaller network or less data."
        )
    traceback.print_exception(error)
    if fault := _GPU_FAULT.match(str(error)):
        return GPUError(
            f"The GPU failed ({fault[0]}). Try again. If it fails again, set GDVM_DEVICE=cpu."
        )
    return TrainingError(
        f"The {name} process failed with {type(error).__name__}. The terminal has the details."
    )
