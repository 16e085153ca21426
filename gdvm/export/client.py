"""Exports and predictions for processes that must not import torch: the server and the command."""

import queue
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, Self

from gdvm.data.own import Ambiguous
from gdvm.errors import InputError, TrainingError
from gdvm.export.answers import Answers
from gdvm.runs.arm import Arm, Run
from gdvm.runs.store import Store
from gdvm.workers.process import Message, Worker

_IDLE = 600.0  # Seconds after which the worker gives its memory back.
_KILLED = "The model’s process stopped unexpectedly, perhaps for lack of memory. Try again."


class Predicted(NamedTuple):
    answers: list[Answers]
    """One per model."""
    picture: str
    """The first images as the models saw them, in a row: a PNG in base64, or empty."""


class ExportClient:
    """Starts its worker on need. Calls block, and threads take turns."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._turn = threading.Lock()
        self._worker: Worker | None = None
        self._replies: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        self._idle: threading.Timer | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._rest()

    def export(self, run: Run, arm: Arm, file: str, name: str = "") -> tuple[bytes, str]:
        """One of `parts.FILES`, and any remark on it."""
        with TemporaryDirectory(prefix="gdvm-") as folder:
            order = {"run": run.id, "arm": arm.id, "file": file, "name": name, "folder": folder}
            remark = self._ask(order)["remark"]
            return Path(folder, "made").read_bytes(), remark

    def predict(
        self,
        models: Sequence[Arm | Path],
        source: Sequence[Path] | Mapping[str, bytes],
        choices: Mapping[str, object] | None = None,
        *,
        modest: bool = False,
    ) -> Predicted:
        """The models must share their preprocessing. With no source they are only loaded.

        `choices` are fields of `own.Choices`. With `modest`, a student's limits apply.
        """
        uploads = source if isinstance(source, Mapping) else {}
        with TemporaryDirectory(prefix="gdvm-") as folder:
            for k, content in enumerate(uploads.values()):
                Path(folder, str(k)).write_bytes(content)
            order = {
                "models": [
                    {"arm": each.id} if isinstance(each, Arm) else {"path": str(each)}
                    for each in models
                ],
                "uploads": list(uploads),
                "choices": dict(choices or {}),
                "modest": modest,
                "paths": [] if uploads else list(map(str, source)),
                "folder": folder,
            }
            picture = self._ask(order)["picture"]
            count = len(models) if source else 0
            return Predicted(
                [Answers.read(Path(folder, f"answers-{k}")) for k in range(count)], picture
            )

    def _ask(self, order: Message) -> Message:
        with self._turn:
            if self._idle:
                self._idle.cancel()
            if self._worker is None or not self._replies.empty():  # Only its exit comes unasked.
                self._replies = replies = queue.SimpleQueue[Message | None]()
                self._worker = Worker(
                    "gdvm.export.worker", self._store.root, lambda _, reply: replies.put(reply)
                )
            self._worker.send(order)
            reply = self._replies.get()
            if reply is None:
                self._worker = None
                raise TrainingError(_KILLED)
            self._idle = threading.Timer(_IDLE, self._rest)
            self._idle.daemon = True
            self._idle.start()
        if "choice" in reply:
            raise Ambiguous(reply["refused"], reply["choice"], reply["options"])
        if "refused" in reply:
            raise InputError(reply["refused"])
        if "failed" in reply:
            raise TrainingError(reply["failed"])
        return reply

    def _rest(self) -> None:
        with self._turn:
            if self._idle:
                self._idle.cancel()
            if self._worker:
                self._worker.stop()
            self._worker = None
