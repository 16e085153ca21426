"""The file of one recorded arm: gzipped safetensors, with its JSON among the arrays.

Metrics are kept to six digits, and the model's decision on each point exactly. μ, σ, the head and
the live projections are approximate, which makes a wide arm many times smaller than in the store.
"""

import gzip
import json
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypedDict

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from gdvm.runs.arm import Arm
from gdvm.runs.formats import ArmRecord, FrameRecord
from gdvm.runs.recordings import low_rank
from gdvm.runs.recordings.low_rank import LowRankFrames
from gdvm.storage import files
from gdvm.storage.reader import Format
from gdvm.training import examples
from gdvm.training.frames import Array, Frame, Metrics

FORMAT = 2
SUFFIX = ".safetensors.gz"
FIX = "Install GDVM Lab again, or add live=true to the link."

# The units of `low_rank.compress`. The first two grow with √d, which keeps wide arms small.
_MU_UNIT = 0.006  # As a share of the points' root mean square distance from their mean.
_LOG_SIGMA_UNIT = 0.035
_HEAD_UNIT = 0.004  # As a share of the weights' standard deviation.
_PROJECTION_UNIT = 0.004  # As a share of the picture's width, so about a pixel.
_LAST_FRAME_GAIN = 4  # The last frame is this much finer, since Explore and the lessons study it.
_TINY = 1e-12
_WEIGHTS = "weights/"


class _Record(TypedDict):
    arm: ArmRecord
    frames: list[FrameRecord]
    test: Metrics
    projected: dict[str, list[int]]
    """For t-SNE and UMAP, the indices of the frames that have a picture."""


_FORMAT = Format(_Record, FIX, version=FORMAT)


class RecordedArm:
    """The content of a recorded arm's file. It may hold the arrays of the last frame alone."""

    def __init__(self, path: Path) -> None:
        shown_as = f"The recording {path.name}"
        try:
            self._arrays = load(gzip.decompress(path.read_bytes()))
            self._record = _FORMAT.parse(self._arrays["record"].tobytes(), shown_as)
        except (OSError, EOFError, KeyError, zlib.error, SafetensorError):
            raise _FORMAT.damaged(shown_as, "it is missing or cut short") from None
        name = path.name.removesuffix(SUFFIX)
        self.arm = Arm.from_record(name, self._record["arm"], is_recorded=True)
        self.test = self._record["test"]
        self.metrics = [frame["metrics"] for frame in self._record["frames"]]
        parts = [name.removesuffix(".left") for name in self._arrays if name.endswith(".left")]
        self._parts = {part: LowRankFrames.read(part, self._arrays) for part in parts}
        self._steps_with_arrays = self.arm.steps[-len(self._parts["mu"].means) :]

    @property
    def has_every_frame(self) -> bool:
        return self._steps_with_arrays == self.arm.steps

    def frame(self, step: int) -> Frame:
        index = self._steps_with_arrays.index(step)
        record = self._record["frames"][self.arm.steps.index(step)]
        mu = self._parts["mu"][index]
        sigma = np.exp(self._parts["log_sigma"][index]) if "log_sigma" in self._parts else None
        weight, bias = _head(self._parts["head"][index], mu)
        outputs = mu @ weight.T + bias
        frame_indices, points = self._arrays["corrected"]
        is_here = frame_indices == index
        outputs[points[is_here]] = self._arrays["corrections"][is_here]
        regions = self._arrays["input_regions"][index] if "input_regions" in self._arrays else None
        epoch, metrics = record["epoch"], record["metrics"]
        return Frame(step, epoch, metrics, mu, sigma, weight, bias, outputs, regions)

    def projections(self, method: str) -> list[Array | None]:
        """The live t-SNE or UMAP of each frame. The list is empty if the file has none."""
        if method not in self._record["projected"]:
            return []
        indices = self._record["projected"][method]
        pictures = {index: self._parts[method][k] for k, index in enumerate(indices)}
        return [pictures.get(index) for index in range(len(self.arm.steps))]

    @property
    def has_weights(self) -> bool:
        return any(name.startswith(_WEIGHTS) for name in self._arrays)

    def weights(self) -> files.Arrays:
        """The final model's weights."""
        return {
            name.removeprefix(_WEIGHTS): values.astype(np.float32)
            for name, values in self._arrays.items()
            if name.startswith(_WEIGHTS)
        }


def _head(column: Array, mu: Array) -> tuple[Array, Array]:
    """The weight and the bias, which are stored together as one column."""
    rows = column.reshape(-1, mu.shape[1] + 1)
    return rows[:, :-1], rows[:, -1]


def _frame_arrays(frames: Sequence[Frame]) -> files.Arrays:
    coarseness = np.full(len(frames), np.sqrt(frames[0].mu.shape[1]))
    coarseness[-1] /= _LAST_FRAME_GAIN
    spreads = np.array([np.sqrt(frame.mu.var(axis=0).sum()) for frame in frames]) + _TINY
    mu_units = _MU_UNIT * coarseness * spreads
    arrays = low_rank.compress("mu", [frame.mu for frame in frames], mu_units)
    if log_sigmas := [np.log(frame.sigma) for frame in frames if frame.sigma is not None]:
        arrays |= low_rank.compress("log_sigma", log_sigmas, _LOG_SIGMA_UNIT * coarseness)
    if frames[0].input_regions is not None:
        arrays["input_regions"] = np.array([frame.input_regions for frame in frames])
    heads = [np.column_stack([frame.weight, frame.bias]).reshape(-1, 1) for frame in frames]
    return arrays | low_rank.compress("head", heads, [_HEAD_UNIT * head.std() for head in heads])


def _corrections(arm: Arm, frames: Sequence[Frame], arrays: files.Arrays) -> files.Arrays:
    """The true outputs of the few points that the approximation moves across a boundary."""
    task, labels = examples.task(arm.recipe), examples.shown(arm.recipe).y
    mus, heads = LowRankFrames.read("mu", arrays), LowRankFrames.read("head", arrays)
    changed = []
    for index, frame in enumerate(frames):
        weight, bias = _head(heads[index], frame.mu)
        approximate = task.decide(mus[index] @ weight.T + bias, labels)
        differs = approximate != task.decide(frame.outputs, labels)
        changed.append(differs.reshape(len(labels), -1).any(axis=1))
    return {
        "corrected": np.array(np.nonzero(changed), np.int16),
        "corrections": np.array([frame.outputs for frame in frames])[np.array(changed)],
    }


def _six_digits(metrics: Metrics) -> Metrics:
    return {name: float(f"{value:.6g}") for name, value in metrics.items()}


def write(
    path: Path,
    arm: Arm,
    frames: Sequence[Frame],
    test: Metrics,
    projections: Mapping[str, Sequence[Array | None]],
    weights: files.Arrays,
    *,
    last_frame_only: bool = False,
) -> None:
    """Write a finished arm. With `last_frame_only`, the earlier frames keep just their metrics."""
    with_arrays = frames[-1:] if last_frame_only else frames
    arrays = _frame_arrays(with_arrays)
    arrays |= _corrections(arm, with_arrays, arrays)
    projected = {}
    for method, by_frame in projections.items():
        projected[method] = [index for index, xy in enumerate(by_frame) if xy is not None]
        if pictures := [xy for xy in by_frame if xy is not None]:
            units = [_PROJECTION_UNIT * np.ptp(xy, axis=0).max() for xy in pictures]
            arrays |= low_rank.compress(method, pictures, units)
    # Half precision moves no point by as much as a pixel.
    arrays |= {_WEIGHTS + name: values.astype(np.float16) for name, values in weights.items()}
    record = {
        "format": FORMAT,
        "arm": arm.to_record() | {"parent": None},
        "frames": [{"epoch": f.epoch, "metrics": _six_digits(f.metrics)} for f in frames],
        "test": test,
        "projected": projected,
    }
    arrays["record"] = np.frombuffer(json.dumps(record, separators=(",", ":")).encode(), np.uint8)
    content = save({name: np.ascontiguousarray(values) for name, values in arrays.items()})
    # Rounded values seldom repeat in sequence, so run lengths compress them better than LZ77.
    compressor = zlib.compressobj(9, wbits=16 + zlib.MAX_WBITS, strategy=zlib.Z_RLE)
    files.write_bytes(path, compressor.compress(content) + compressor.flush())
