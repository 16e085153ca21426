import pytest

from gdvm.workers.failure import for_the_user


@pytest.mark.parametrize(
    "words",
    [
        "CUDA out of memory. Tried to allocate 2.00 GiB.",
        "CUDA error: out of memory",
        "CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`",
        "MPS backend out of memory (MPS allocated: 9.01 GB)",
        "DefaultCPUAllocator: can't allocate memory: you tried to allocate 4000000000000 bytes.",
        "DefaultCPUAllocator: not enough memory: you tried to allocate 4000000000000 bytes.",
    ],
)
def test_a_lack_of_memory_is_known_on_every_device(words):
    assert "ran out of memory" in str(for_the_user(RuntimeError(words), "training"))


def test_other_faults_that_name_memory_are_not_called_a_lack_of_it():
    fault = "CUDA error: an illegal memory access was encountered"
    error = for_the_user(RuntimeError(f"{fault}\nFor debugging consider…"), "training")
    assert str(error).startswith(f"The GPU failed ({fault}). Try again")
    error = for_the_user(RuntimeError("Unsupported memory format"), "training")
    assert "failed with RuntimeError" in str(error)
