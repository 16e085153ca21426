"""A study's workers on a Dask cluster, which shares no folder with this machine."""

import time
import warnings
from contextlib import suppress
from functools import partial
from operator import itemgetter
from pkgutil import resolve_name
from typing import Any

from gdvm.data import catalogue
from gdvm.errors import InputError, TrainingError
from gdvm.runs.arm import TRAINING_VERSIONS
from gdvm.runs.store import Store
from gdvm.spec import own_methods
from gdvm.storage.files import writing_to
from gdvm.studies.executors.base import Executor, Message
from gdvm.training import devices
from gdvm.training.recipe import Recipe

_PATIENCE = 15  # Seconds for the scheduler to answer, and again for its first worker.


def _call_job(function: str, *arguments: object, **named: object) -> Any:
    """Call a function of `jobs` by name, so that torch is imported on the worker and not here."""
    return resolve_name(f"gdvm.studies.executors.jobs:{function}")(*arguments, **named)


class Cluster(Executor):
    def __init__(self, store: Store, address: str, data: str, device: str = "auto") -> None:
        super().__init__()
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                '--cluster needs Dask. In the project\'s folder, run: pip install ".[cluster]"'
            ) from None
        try:
            self._client = Client(address, timeout=_PATIENCE, set_as_default=False)
        except (OSError, ValueError):
            raise InputError(
                f"No Dask scheduler answers at {address}. Give the address that "
                "`dask scheduler` prints, such as tcp://127.0.0.1:8786."
            ) from None
        self._store, self._closed = store, False
        self._width, self._recount_at = 0, 0.0
        self._futures: dict[str, Any] = {}
        try:
            self._survey(device)
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                # Scattered data would die with its worker. This way, the scheduler keeps a copy.
                self._data = self._client.submit(itemgetter(0), (catalogue.load(data),), pure=False)
        except BaseException:
            self.__exit__()
            raise

    def _survey(self, wanted: str) -> None:
        """Settle on a device and precision that every worker has."""
        try:
            self._client.wait_for_workers(1, timeout=_PATIENCE)
            surveys = list(self._client.run(_call_job, "survey").values())
        except TimeoutError:
            raise InputError("The cluster has no worker. Start one with `dask worker`.") from None
        except Exception as error:
            raise TrainingError(
                f"A worker could not load gdvm ({error}). Install it on every worker."
            ) from None
        if any(survey["version"] != TRAINING_VERSIONS for survey in surveys):
            raise TrainingError("A worker has another version of gdvm. Install this one there.")
        offers = [dict(survey["devices"]) for survey in surveys]
        common = [
            devices.Device(
                kind, precision if all(offer[kind] == precision for offer in offers) else "float32"
            )
            for kind, precision in offers[0].items()
            if all(kind in offer for offer in offers)
        ]
        faults = (devices.Fault(*fault) for survey in surveys for fault in survey.get("faults", ()))
        self.device = devices.choose(devices.Devices(common, faults), wanted)
        self._surveys = surveys

    @property
    def width(self) -> int:
        """The cluster's threads, counted again every two seconds because workers come and go."""
        if time.monotonic() > self._recount_at:
            with suppress(OSError, RuntimeError):  # The futures report a lost scheduler.
                self._width = sum(self._client.nthreads().values())
            self._recount_at = time.monotonic() + 2
        return self._width

    def submit(self, name: str, order: Message) -> None:
        call = partial(_call_job, "perform_remotely", methods=own_methods.loaded())
        future = self._client.submit(call, order, self._data, pure=False)
        self._futures[name] = future
        future.add_done_callback(lambda _: self._collect(name, order))

    def __exit__(self, *_: object) -> None:
        self._closed = True
        with suppress(OSError, TimeoutError):
            self._client.close()

    def _collect(self, name: str, order: Message) -> None:
        if self._closed:
            return
        try:
            answer = self._futures.pop(name).result()
            if "frames" in answer:
                with writing_to(self._store.root):
                    arm = self._store.add_arm(Recipe.from_dict(order["recipe"]), self.device)
                    for frame in answer["frames"]:
                        self._store.add_frame(arm, frame)
                    self._store.finish(arm, answer["outcome"])
        except (InputError, TrainingError) as error:
            answer = error
        except BaseException as error:  # A cancelled future raises no ordinary Exception.
            answer = TrainingError(
                f"The cluster failed with {type(error).__name__}. Check its logs."
            )
        self.answers.put((name, answer))
