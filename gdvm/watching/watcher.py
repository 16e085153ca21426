"""`gdvm.watch`, and the watcher that it returns."""

import atexit
import math
import sys
import time
import warnings
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor, nn

from gdvm.analysis.projection import DEFAULT_VIEW, VIEWS
from gdvm.console import print_in_utf8
from gdvm.data.dataset import Split
from gdvm.errors import InputError, TrainingError, check_choice, check_whole
from gdvm.runs import formats, side_by_side, watched
from gdvm.runs.arm import Arm, Run
from gdvm.runs.shelf import Shelf
from gdvm.runs.store import Store
from gdvm.storage.files import name_for, writing_to
from gdvm.training.frames import Frame, Metrics
from gdvm.watching import batches, sample
from gdvm.watching.frame_writer import FrameWriter
from gdvm.watching.passes import unwrapped
from gdvm.watching.probe import Probe, Reading
from gdvm.watching.undisturbed import same_random_streams

# After a pass of this many seconds, the loop waits up to a twentieth as long for its frame to be
# written, so that a kill seldom loses one.
_WORTH_WAITING = 0.02


def _with_two_classes(reading: Reading) -> Reading:
    """Read a single output as the second class's logit, against 0 for the first class."""
    if reading.outputs.shape[1] != 1:
        return reading
    weight, bias, outputs = reading.weight, reading.bias, reading.outputs
    return reading._replace(
        weight=np.concatenate([0 * weight, weight]),
        bias=np.concatenate([0 * bias, bias]),
        outputs=np.hstack([0 * outputs, outputs]),
    )


def _curves(values: dict[str, Any], *, has_loss_chart: bool) -> tuple[Metrics, list[str]]:
    """The loop's values as metrics, and a warning for each that cannot be one."""
    metrics, problems = {}, []
    for name, given in values.items():
        try:
            value = float(given.detach() if isinstance(given, Tensor) else given)
        except (ArithmeticError, TypeError, ValueError, RuntimeError):
            problems.append(f"The value of {name!r} is not one number, so its curve skips it.")
            continue
        if math.isfinite(value):
            joins_loss_chart = name == "train_loss" and has_loss_chart
            metrics[name if joins_loss_chart else watched.LOOP_VALUE + name] = value
        else:
            problems.append(f"The value of {name!r} is {value}, so its curve skips it.")
    return metrics, problems


def _why_it_stopped(error: BaseException | None) -> str:
    """The message for a loop that ended with this error. It is empty for a normal end."""
    if error is None:
        return ""
    if isinstance(error, SystemExit):
        return f"Its program exited with {error.code!s:.300}." if error.code else ""
    if isinstance(error, KeyboardInterrupt):
        return "Its loop was interrupted."
    return f"Its loop raised {type(error).__name__}: {error!s:.300}"


def _uncaught_error() -> BaseException | None:
    """The last error whose traceback Python printed."""
    return getattr(sys, "last_value", None)


class Watcher(AbstractContextManager["Watcher"]):
    """Takes a network's frames. `gdvm.watch` makes one. What goes wrong here is only a warning."""

    def __init__(self, probe: Probe, first: Reading, shelf: Shelf, arm: Arm) -> None:
        self._probe, self._per_epoch, self._step = probe, arm.profile.steps_per_epoch, 0
        shelf.store.add_frame(arm, self._frame(first, {}))
        shelf.add(run := Run.of([arm]), arm.profile.kind.name)
        self.name, self.run_id = shelf.name(run.id), run.id
        """The name and the id by which the app and `gdvm export` know the run."""
        self._writer: FrameWriter | None = FrameWriter(shelf.store, arm)
        self._last_reading, self._failure = first, ""
        self._unread: list[Metrics] = []
        """The loop's values for each frame at which the network could not be read."""
        self._warned: set[str] = set()
        self._earlier_error = _uncaught_error()
        atexit.register(self._close_at_exit)

    def frame(self, /, **values: Any) -> None:
        """Take a frame of the network as it stands. Each named value becomes a curve."""
        if self._writer is None:
            self._warn([f"The watcher of “{self.name}” has ended. Call gdvm.watch again."])
            return
        metrics, problems = _curves(values, has_loss_chart=self._probe.has_scores)
        if not self._writer.has_stopped:
            problems += self._take(self._writer, metrics)
        self._warn([*problems, *self._writer.warnings])

    def close(self, error: BaseException | None = None) -> None:
        """End the run, with the `error` that stopped the loop. A `with` block does this itself."""
        writer, self._writer = self._writer, None
        if writer:
            atexit.unregister(self._close_at_exit)
            reason = _why_it_stopped(error) or self._failure
            writer.finish({"error": reason} if reason else {"test": {}})
            self._warn(writer.warnings)

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        self.close(error)

    def _close_at_exit(self) -> None:
        error = _uncaught_error()
        self.close(None if error is self._earlier_error else error)

    def _take(self, writer: FrameWriter, metrics: Metrics) -> list[str]:
        """Read the network and queue its frame. Returns a warning if it cannot be read."""
        began = time.perf_counter()
        try:
            reading = _with_two_classes(self._probe.read())
        except Exception as error:  # Such as an overflow, or a full GPU. Either may pass.
            is_ours = isinstance(error, InputError | TrainingError)
            self._failure = str(error) if is_ours else f"A frame raised {type(error).__name__}."
            self._unread.append(metrics)
            return [
                f"{self._failure} Training goes on, and the last good frame stands in until the "
                "network can be read again."
            ]
        took = time.perf_counter() - began
        for earlier in self._unread:  # A step is one frame, so a gap would shift the epochs.
            writer.add(self._frame(self._last_reading, earlier))
        self._last_reading, self._failure, self._unread = reading, "", []
        written = writer.add(self._frame(reading, metrics))
        if took > _WORTH_WAITING:
            written.wait(took / 20)
        return []

    def _frame(self, reading: Reading, metrics: Metrics) -> Frame:
        if (kl_weight := self._probe.kl_weight) is not None:
            metrics["kl_weight"] = kl_weight
        step, self._step = self._step, self._step + 1
        return Frame(step, step / self._per_epoch, metrics, *reading)

    def _warn(self, messages: Iterable[str]) -> None:
        """Give each warning once."""
        for message in messages:
            if message not in self._warned:
                self._warned.add(message)
                warnings.warn(message, stacklevel=3)


def _show(run: Run, name: str, projection: str) -> None:
    """Show the live view in a notebook. Elsewhere, print where to find it."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    hint = ""
    if hasattr(shell, "kernel"):
        try:
            from IPython.display import display

            from gdvm import notebook
        except ImportError as error:
            hint = f" {error}"
        else:
            display(notebook.show(run.id, projection=projection))
            return
    if not name.isascii():  # Otherwise the encoding of the user's output is left alone.
        print_in_utf8()
    print(f'Watching "{name}". Start `gdvm app`, and open /watch?run={run.id}{hint}', flush=True)


def watch(
    model: nn.Module,
    held_out: Any,
    name: str = "",
    *,
    layer: str | nn.Module | None = None,
    output: int | str | None = None,
    classes: Sequence[Any] | None = None,
    beside: str | Watcher | Sequence[str | Watcher] = (),
    split: batches.Split | None = None,
    batch_size: int | None = None,
    frames_per_epoch: int = 1,
    projection: str = DEFAULT_VIEW,
    show: bool = True,
) -> Watcher:
    """Follow a classifier's latent space while your own loop trains it.

        with gdvm.watch(model, held_out, name="mine") as watcher:
            for epoch in range(epochs):
                ...
                watcher.frame(train_loss=loss)

    `held_out` is (x, y), a Dataset or a DataLoader, of which up to 1,000 examples are used. The
    first frame is taken at once. Watching changes neither the network nor any random stream.

    The scores are the output that fits the labels, or the one whose place or key is `output`.
    `output="none"` says that the network gives an embedding. The latent space is the input of the
    layer that gives the scores, or a Gaussian layer's μ and σ, or the output of `layer`.

    `classes` gives the label or the name of each column of the scores. `beside` names earlier runs
    on the same points, to be shown next to this one. `split` turns a batch of an unusual form into
    (inputs, labels). A notebook's view opens with `projection`, unless `show` is false.
    """
    model, shelf = unwrapped(model), Shelf(Store())
    check_choice("projection", projection, VIEWS)
    if batch_size is not None:
        check_whole("batch_size", batch_size, 1, 10**9)
    given = [beside] if isinstance(beside, str | Watcher) else beside
    runs = (
        shelf.find(neighbour.run_id)
        if isinstance(neighbour, Watcher)
        else side_by_side.newest_named(shelf, neighbour)
        for neighbour in given
    )
    others = [arm for run in runs for arm in run.arms]

    points = sample.take(held_out, split or batches.usual_split(model), batch_size)
    probe = Probe(
        model,
        points,
        layer=layer,
        output=output,
        classes=classes,
        data_set_classes=sample.class_names(held_out),
    )
    first, labels = _with_two_classes(probe.read()), probe.labels
    outputs = first.outputs.shape[1]
    y, names = labels.indexed(outputs) if probe.has_scores else labels.in_sorted_order()
    data = watched.as_dataset(names, Split(points.thumbnails()[labels.is_labelled], y))
    module = type(model).__name__
    record = formats.WatchedRecord(
        title=shelf.free_name(str(name)) or shelf.free_name(module),
        module=module,
        layer=probe.layer,
        latent_dim=first.mu.shape[1],
        noise=probe.noise,
        frames_per_epoch=check_whole("frames_per_epoch", frames_per_epoch, 1, 10**6),
        data=f"watched-{name_for(points.digests, y.tolist(), outputs)}",
        fingerprint=data.fingerprint,
    )
    if reason := side_by_side.obstacle([*others, Arm.watched(Path(), record, 1)]):
        raise InputError(reason)

    with writing_to(shelf.store.root, InputError):
        arm = shelf.store.add_watched(record, data, points.total, has_scores=probe.has_scores)
        watcher = Watcher(probe, first, shelf, arm)
        run = side_by_side.join(shelf, [*others, arm])
    if show:
        with same_random_streams():  # A library may sample from them as it is imported.
            _show(run, watcher.name, projection)
    return watcher
