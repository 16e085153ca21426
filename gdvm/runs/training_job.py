"""Training one arm into the store, from wherever it was left, in a worker."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress

import torch

from gdvm.errors import InputError, TrainingError
from gdvm.runs.arm import Arm
from gdvm.runs.scheduler import preview_step
from gdvm.runs.store import Store
from gdvm.storage import files
from gdvm.training import cuda_streams, devices, hardware
from gdvm.training.devices import Devices
from gdvm.training.recipe import Recipe
from gdvm.training.trainer import STATE_VERSION, Trainer
from gdvm.workers.worker import report

_TURN = 0.04  # Seconds; also the longest that a new arm waits for one that nobody follows any more.
_CHECKPOINT_GAP = 0.6  # Seconds of training; about the most that a steered arm has to repeat.
_CHECKPOINT_SHARE = 0.02  # Large models are saved less often, to cost no more than this.


def warm_up() -> Devices:
    """Torch imports and prepares much on its first step. Pay for that before anyone is waiting."""
    hardware.act_as_worker()
    trainer = Trainer(Recipe(), hardware.available()[-1])
    trainer.step()
    trainer.frame()
    return hardware.available()


def train(store: Store, arm: Arm, turn: float = _TURN) -> Iterator[None]:
    """The training job. After each turn it reports the steps done and the seconds left."""
    recent: deque[tuple[float, int]] = deque(maxlen=60)
    with files.writing_to(store.root):
        training = ArmTraining(store, store.arm(arm.id))  # An arm that was deleted stays so.
        while not training.advance(turn):
            now, step, last = time.monotonic(), training.trainer.steps_done, arm.steps[-1]
            recent.append((now, step))
            began, first = recent[0]
            left = (last - step) * (now - began) / (step - first) if step > first else None
            report("Training", step, last, left)
            yield


class ArmTraining:
    def __init__(self, store: Store, arm: Arm) -> None:
        if arm.is_outdated:
            raise InputError(
                "Another version of GDVM Lab began this arm, so it cannot be continued. "
                "Train its settings again in the Lab."
            )
        if store.is_newer(arm):
            raise InputError(str(store.fault(arm)))
        if arm.device.kind != "cpu":  # It may have been planned under another PyTorch.
            devices.choose(hardware.available(), arm.device.kind, [arm.recipe])
        self._store, self._arm = store, arm
        store.mark_training(arm)
        self._inherit_frames()
        self._todo = list(arm.steps[store.frame_count(arm) :])
        # On a stream of its own, a small arm leaves the rest of the GPU to the others.
        self._stream = cuda_streams.lease(self) if arm.device.kind == "cuda" else None
        with self._on_stream():
            self.trainer = Trainer(arm.recipe, arm.device)
            self._restore()
        self._until_checkpoint = _CHECKPOINT_GAP

    def advance(self, seconds: float) -> bool:
        """Train until the next frame is stored, or for `seconds`. True once the arm has ended."""
        self._store.mark_training(self._arm)
        try:
            with self._on_stream():
                return self._advance(seconds)
        except TrainingError as error:
            # The same recipe would diverge again, so this is the arm's lasting outcome.
            self._store.finish(self._arm, {"error": str(error)})
            return True

    def _on_stream(self) -> AbstractContextManager[object]:
        return torch.cuda.stream(self._stream) if self._stream else nullcontext()

    def _advance(self, seconds: float) -> bool:
        trainer, began, before = self.trainer, time.perf_counter(), self.trainer.steps_done
        target = self._todo[0] if self._todo else self._arm.steps[-1]
        while trainer.steps_done < target and time.perf_counter() - began < seconds:
            trainer.step()
        self._until_checkpoint -= time.perf_counter() - began
        # A frame waits for the GPU, so it is left until the other arms have queued their steps.
        if trainer.steps_done < target or (self._stream and trainer.steps_done > before):
            return False
        if self._todo:
            self._store.add_frame(self._arm, trainer.frame())
            del self._todo[0]
            # After its preview an arm may have to wait, and after its end it may be lengthened.
            may_go_on_later = not self._todo or target == preview_step(self._arm)
            if self._until_checkpoint <= 0 or (may_go_on_later and not self._arm.is_for_study):
                self._checkpoint()
            return False
        if not self._arm.is_for_study:  # A study's hundreds of models would fill the disk.
            weights = {k: value.cpu().numpy() for k, value in trainer.model.state_dict().items()}
            files.write_arrays(self._store.weights_path(self._arm), weights, {})
        test = {} if trainer.recipe.stage == "search" else trainer.test()
        self._store.finish(self._arm, {"test": test})
        return True

    def _inherit_frames(self) -> None:
        store, arm = self._store, self._arm
        if arm.parent is None:
            return
        # Whatever the parent cannot give is trained instead.
        with suppress(FileNotFoundError, InputError):
            parent = store.arm(arm.parent)
            for step in arm.steps[store.frame_count(arm) :]:
                if parent.history(step) != arm.history(step):
                    break
                store.add_frame(arm, store.frame(parent, step))

    def _restore(self) -> None:
        latest = self._todo[0] if self._todo else self._arm.steps[-1]
        for step in reversed(self._arm.steps):
            if 0 < step <= latest and (entry := self._store.checkpoints.get(self._key(step))):
                self.trainer.load_state_dict({k: torch.tensor(v) for k, v in entry[0].items()})
                return

    def _key(self, step: int) -> str:
        return f"{self._arm.history(step)}-{STATE_VERSION}"

    def _checkpoint(self) -> None:
        began = time.perf_counter()
        if self.trainer.can_resume:  # Without a checkpoint, resuming only takes longer.
            state = {name: value.numpy() for name, value in self.trainer.state_dict().items()}
            with suppress(OSError):
                self._store.checkpoints.put(self._key(self.trainer.steps_done), state, {})
        cost = time.perf_counter() - began
        self._until_checkpoint = max(_CHECKPOINT_GAP, cost / _CHECKPOINT_SHARE)
