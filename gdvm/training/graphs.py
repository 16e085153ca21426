"""A training step as a CUDA graph, which launches its hundreds of small kernels as one."""

import warnings
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import NamedTuple

import torch
from torch import Tensor

from gdvm.training import cuda_streams

Step = Callable[[Tensor], Tensor]
"""Takes a batch's rows and returns its loss. Other inputs must be tensors changed in place."""


class _Graph(NamedTuple):
    graph: torch.cuda.CUDAGraph
    rows: Tensor
    loss: Tensor


class Graphs:
    """Takes the first step of each batch size eagerly, captures the second, and replays it."""

    def __init__(self, generators: Collection[torch.Generator]) -> None:
        self._generators = generators
        self._graphs: dict[int, _Graph | None] = {}
        self._stream = cuda_streams.lease(self, self._graphs)
        self.failed = False

    def take(self, step: Step, rows: Tensor) -> Tensor:
        if self.failed or self._stream is None:
            return step(rows)
        if not (graph := self._graphs.get(len(rows))):
            caller = torch.cuda.current_stream()
            self._stream.wait_stream(caller)
            try:
                with torch.cuda.stream(self._stream):
                    if len(rows) not in self._graphs:
                        self._graphs[len(rows)] = None
                        return step(rows)
                    graph = self._graphs[len(rows)] = self._capture(step, rows.clone())
            finally:
                caller.wait_stream(self._stream)
        if not graph:
            return step(rows)
        graph.rows.copy_(rows)
        graph.graph.replay()
        return graph.loss

    def _capture(self, step: Step, rows: Tensor) -> _Graph | None:
        torch.cuda.empty_cache()  # Dead graphs' memory cannot be reclaimed during a capture.
        graph = torch.cuda.CUDAGraph()
        default = torch.cuda.default_generators[torch.cuda.current_device()]
        spares = [(source, source.clone_state()) for source in (default, *self._generators)]
        try:
            if torch.__version__ < "2.14":  # Later versions register a generator when it is used.
                for generator in self._generators:
                    graph.register_generator_state(generator)
            graph.capture_begin(capture_error_mode="thread_local")
            loss = step(rows)
            graph.capture_end()
        except RuntimeError as error:
            with suppress(RuntimeError):
                graph.capture_end()
            for generator, spare in spares:  # They would refuse to sample outside the capture.
                generator.graphsafe_set_state(spare)
            self.failed = True
            reason = str(error).partition("\n")[0]
            warnings.warn(
                f"Capturing a CUDA graph failed, so training goes on in slower steps: {reason}",
                stacklevel=1,
            )
            return None
        return _Graph(graph, rows, loss)
