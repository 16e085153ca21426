"""What a study asks of a worker, here or on a cluster. Orders and answers are plain values.

{"do": "time", "recipe", "device"}                 seconds per step, and to set up and score
{"do": "linear", "recipe", "penalty", "on_test"}   the baseline's scores
{"do": "train", "recipe", "device"}                an arm, into the store
"""

import platform
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from threadpoolctl import threadpool_limits

from gdvm.data import catalogue
from gdvm.data.dataset import Dataset
from gdvm.runs.arm import TRAINING_VERSIONS
from gdvm.runs.store import Store
from gdvm.runs.training_job import train
from gdvm.spec import own_methods
from gdvm.storage.files import writing_to
from gdvm.studies.executors.base import Message
from gdvm.training import examples, hardware
from gdvm.training.devices import Device
from gdvm.training.own.failure import MethodError
from gdvm.training.recipe import Recipe
from gdvm.training.trainer import Trainer
from gdvm.workers.failure import for_the_user
from gdvm.workers.imports import import_sklearn

_TIMED = 1.0  # Seconds for which training steps are timed, at most.


def _processor() -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def survey() -> Message:
    """Describe this machine's devices and its versions of torch and the training code."""
    available = hardware.available()
    gpus = torch.cuda.device_count() if available[0].kind == "cuda" else 0
    names = {"cpu": _processor(), "mps": "Apple GPU"}
    names["cuda"] = torch.cuda.get_device_name() if gpus else ""
    description: Message = {"names": names, "torch": torch.__version__.partition("+")[0]}
    description |= {"devices": tuple(available), "faults": available.faults}
    return description | {"gpus": gpus, "version": TRAINING_VERSIONS}


def warm_up() -> Message:
    hardware.act_as_worker()
    return survey()


def _time(recipe: Recipe, device: Device) -> Message:
    Trainer(recipe, device).step()  # The first step is slow, as it fills the caches.
    began = time.perf_counter()
    trainer = Trainer(recipe, device)
    built = time.perf_counter()
    trainer.frame()
    scored = time.perf_counter()
    while time.perf_counter() - scored < _TIMED and not trainer.finished:
        trainer.step()
    if device.kind != "cpu":
        torch.accelerator.synchronize()
    step = (time.perf_counter() - scored) / trainer.steps_done
    frame = scored - built
    test = frame * len(catalogue.load(recipe.data).test.y) / len(examples.held_out(recipe).y)
    return {"build": built - began, "frame": frame, "step": step, "test": test}


def perform(order: Message, store: Store) -> Message:
    recipe = Recipe.from_dict(order["recipe"])
    if order["do"] == "linear":
        import_sklearn()
        from gdvm.studies.grid import linear

        return {"scores": linear.score(recipe, order["penalty"], on_test=order["on_test"])}
    if order["do"] == "time":
        with suppress(MethodError):  # Its trials report that.
            return _time(recipe, Device(*order["device"]))
        return {}
    with writing_to(store.root):
        arm = store.add_arm(recipe, Device(*order["device"]))
    try:
        for _ in train(store, arm, turn=1.0):
            pass
    except MethodError as error:  # The method could not be made. The other arms go on.
        store.finish(arm, {"error": str(error)})
    return {"arm": arm.id}


def perform_remotely(
    order: Message, data: Dataset, methods: Iterable[own_methods.OwnMethod] = ()
) -> Message:
    """Perform an order on a worker without the data or the store, and return an arm's frames."""
    torch.set_num_threads(1)
    own_methods.add(*methods)
    catalogue.provide(order["recipe"]["data"], data)
    with TemporaryDirectory() as folder, threadpool_limits(1):
        store = Store(Path(folder))
        try:
            answer = perform(order, store)
        except Exception as error:
            raise for_the_user(error, "study training") from None
        if "arm" in answer:
            arm = store.arm(answer["arm"])
            frames = [store.frame(arm, step) for step in arm.steps[: store.frame_count(arm)]]
            answer |= {"frames": frames, "outcome": store.outcome(arm)}
    return answer
