import sys

import numba
import numpy as np
import pytest
from numba.extending import is_jitted

from gdvm.analysis.embeddings import embed
from gdvm.analysis.projection import Settings
from gdvm.analysis.umap_workarounds import import_umap


def test_importing_umap_does_not_compile_its_neighbour_search():
    njit = numba.njit
    import_umap()
    modules = [module for name, module in sys.modules.items() if name.startswith("pynndescent.")]
    functions = [
        function for module in modules for function in vars(module).values() if is_jitted(function)
    ]
    assert functions
    compiled = {function.__name__ for function in functions if function.signatures}
    assert compiled <= {"make_heap"}  # It is compiled even so, and is small.
    assert numba.njit is njit


def test_a_report_that_raises_cancels_the_fit_before_its_end():
    heard = []

    def cancel(done, _draft):
        heard.append(done)
        if len(heard) == 1:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        embed(np.random.default_rng(0).normal(size=(30, 3)), Settings("umap"), cancel)
    assert max(heard) < 1
