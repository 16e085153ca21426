"""The Lab's scripts take turns, so that in a rush everyone's view comes before anyone's controls.

They run on threads of one interpreter. Side by side they would all end late, and would keep the
event loop from sending what they have drawn.
"""

import asyncio
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field

_LONGEST_TURN = 0.25  # Seconds. A script that takes longer is waiting for something else.
_MESSAGES = 30  # About what one turn draws. Streamlit sends one message in each round of the loop.


@dataclass(order=True)
class _Turn:
    due: float
    begun: threading.Event = field(default_factory=threading.Event, compare=False)
    ended: asyncio.Event = field(default_factory=asyncio.Event, compare=False)


class Turns(AbstractContextManager["Turns"]):
    """A queue of scripts. Create it on the server's event loop, and call `take` from threads."""

    def __init__(self, longest: float = _LONGEST_TURN) -> None:
        self._loop = asyncio.get_running_loop()
        self._waiting: asyncio.PriorityQueue[_Turn] = asyncio.PriorityQueue()
        self._granting = self._loop.create_task(self._grant_turns(longest))

    def __exit__(self, *_: object) -> None:
        self._granting.cancel()

    def waiting(self) -> int:
        return self._waiting.qsize()

    @contextmanager
    def take(self, patience: float = 0) -> Iterator[None]:
        """Run the block in its turn. Those who come within `patience` seconds may go first."""
        turn = _Turn(time.monotonic() + patience)
        self._loop.call_soon_threadsafe(self._waiting.put_nowait, turn)
        while not (turn.begun.wait(3) or self._granting.done()):
            pass
        try:
            yield
        finally:
            with suppress(RuntimeError):  # The loop has closed.
                self._loop.call_soon_threadsafe(turn.ended.set)

    async def _grant_turns(self, longest: float) -> None:
        while True:
            turn = await self._waiting.get()
            turn.begun.set()
            with suppress(TimeoutError):
                async with asyncio.timeout(longest):
                    await turn.ended.wait()
            for _ in range(_MESSAGES):
                await asyncio.sleep(0)
