"""A model as ONNX, given out only once onnxruntime has agreed with PyTorch."""

import json
import logging
import warnings
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from gdvm.errors import TrainingError
from gdvm.export.model import Model
from gdvm.training import build
from gdvm.training.devices import Device

_OUTPUTS = ("scores", "mu", "sigma")
_TOLERANCE = 1e-3


def convert(model: Model, x: NDArray[Any]) -> tuple[bytes, float]:
    """The ONNX file, and its largest relative difference from PyTorch on the inputs `x`."""
    import onnx
    import onnxruntime

    batch = build.inputs(x, Device("cpu", "float32")).contiguous()
    # It would warn that torchvision is not installed.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        program = torch.onnx.export(
            model.scorer,
            (torch.zeros(2, *model.input_shape),),  # A batch of one would fix the size at one.
            input_names=["x"],
            output_names=list(_OUTPUTS),
            dynamic_shapes=({0: "batch"},),
            opset_version=18,
            verbose=False,
        )
    assert program
    graph = program.model_proto
    for node in graph.graph.node:  # These hold stack traces, with this machine's paths.
        node.ClearField("metadata_props")
    if not model.module.stochastic:  # The CNN's σ was never trained.
        del graph.graph.output[2]
    onnx.helper.set_model_props(graph, {"gdvm": json.dumps(model.card)})
    content: bytes = graph.SerializeToString()

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
    with torch.no_grad():
        ours = [output.numpy() for output in model.scorer(batch)]
    pairs = zip(ours, session.run(None, {"x": batch.numpy()}), strict=False)
    difference = float(np.max([np.abs(a - b).max() / max(1, np.abs(a).max()) for a, b in pairs]))
    if not difference <= _TOLERANCE:
        raise TrainingError(
            f"onnxruntime differs from PyTorch by {difference:.2g}, so no ONNX file was written. "
            "Use the safetensors model."
        )
    return content, difference
