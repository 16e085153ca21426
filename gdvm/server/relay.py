"""Long polling for a run's frames. Each frame is encoded once, for all the run's viewers."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import suppress

from starlette.concurrency import run_in_threadpool

from gdvm.runs.arm import Arm
from gdvm.runs.scheduler import Scheduler
from gdvm.runs.status import Status
from gdvm.views.feed import Feed, frames_ready

_LONGEST_WAIT = 0.5  # A browser has six connections per host, so no request holds one for long.
_WAIT_IN_QUEUE = 2.0  # A queued run has little news, and each answer takes time from training.
_REFRESH_INTERVAL = 0.25  # Seconds between reads of the disk, unless a worker reports.
_IDLE = 10.0  # Seconds after which a run that nobody asks for is dropped.
_CHANNELS = 96  # About 2 MB each.
_FIRST_BATCH, _BATCH = 2, 8
_CROWD = 16  # With more requests open than this, answers are paced.
_PACE = 0.02  # Seconds that each open request of a crowd adds to the others: 50 answers a second.
_LONGEST_PAUSE = 3.0  # Shorter than a batch takes to play, and than a training lease.


def _encoded(value: object) -> bytes:
    return json.dumps(value, allow_nan=False, separators=(",", ":")).encode()


class Channel:
    """One run's latest statuses and its encoded frames. Only the event loop touches it."""

    def __init__(self, name: str, scheduler: Scheduler, feed: Feed) -> None:
        self._scheduler, self._feed = scheduler, feed
        self.run = scheduler.store.run(name)
        self.statuses: list[Status] = []
        self.unfinished: list[Arm] = []
        self.changed = asyncio.Event()
        self.refreshed_at = 0.0
        self._stale = True
        self._encoding = asyncio.Lock()
        self._frames: dict[int, bytes] = {}
        self._failed: list[bool] = []

    def notify(self) -> None:
        self._stale = True
        self.changed.set()
        self.changed = asyncio.Event()

    def refresh(self) -> None:
        now = time.monotonic()
        if not self._stale and now - self.refreshed_at < _REFRESH_INTERVAL:
            return
        if self.run.is_watched:  # Its loop adds frames.
            self.run = self._scheduler.store.run(self.run.id)
        statuses = [self._scheduler.status(arm) for arm in self.run.arms]
        if not any(status.frames or status.place for status in statuses):
            self._scheduler.store.run(self.run.id)  # Raises an error if the run has been deleted.
        self.statuses, self._stale, self.refreshed_at = statuses, False, now
        self.unfinished = [
            arm for arm, status in zip(self.run.arms, statuses, strict=True) if not status.is_final
        ]
        # A failed arm is missing from later frames, which it joins again after a retry.
        if (failed := [status.state == "failed" for status in statuses]) != self._failed:
            self._failed, self._frames = failed, {}

    @property
    def ended(self) -> bool:
        return all(status.ended for status in self.statuses)

    @property
    def ready(self) -> int:
        return frames_ready(self.statuses)

    async def answer(self, start: int) -> bytes:
        statuses, encoded, ready, ended = self.statuses, self._frames, self.ready, self.ended
        wanted = range(start, min(ready, start + (_BATCH if start else _FIRST_BATCH)))
        if wanted and start not in encoded:
            async with self._encoding:
                if start not in encoded:
                    encoded.update(await run_in_threadpool(self._encode_frames, statuses, start))
        frames: list[bytes] = []
        for index in wanted:
            if index not in encoded:
                break
            frames.append(encoded[index])
        rest = {
            "statuses": [status._asdict() for status in statuses],
            "complete": ended and start + len(frames) >= ready,
        }
        return b'{"frames":[%b],%b' % (b",".join(frames), _encoded(rest)[1:])

    def _encode_frames(self, statuses: list[Status], start: int) -> dict[int, bytes]:
        return dict(enumerate(map(_encoded, self._feed.frames(self.run, statuses, start)), start))


class Relay:
    def __init__(
        self, scheduler: Scheduler, feed: Feed, pages_waiting: Callable[[], int] = lambda: 0
    ) -> None:
        self._scheduler, self._feed, self._pages_waiting = scheduler, feed, pages_waiting
        self._loop = asyncio.get_running_loop()
        self._channels: dict[str, Channel] = {}
        self._open = 0
        scheduler.follow(self._on_worker_report)

    def channel(self, name: str) -> Channel:
        if name not in self._channels:
            since = time.monotonic() - _IDLE
            recent = sorted(self._channels.items(), key=lambda item: item[1].refreshed_at)[
                -_CHANNELS:
            ]
            self._channels = {
                run: channel for run, channel in recent if channel.refreshed_at > since
            }
            self._channels[name] = Channel(name, self._scheduler, self._feed)
        self._channels[name].refresh()
        return self._channels[name]

    async def frames(self, channel: Channel, start: int) -> bytes:
        """The JSON answer, as soon as there is a frame from `start` or a moment has passed."""
        # A crowd gets its frames a few at a time, so that pages still get the processor.
        crowd = self._open + self._pages_waiting()
        pause = min(crowd * _PACE, _LONGEST_PAUSE) if crowd > _CROWD else 0
        is_queued = start and any(status.place for status in channel.statuses)
        deadline = time.monotonic() + max(_WAIT_IN_QUEUE if is_queued else _LONGEST_WAIT, pause)
        is_short = start and not channel.ended and channel.ready < start + _BATCH
        can_play_on = start >= _BATCH and self._pages_waiting()
        self._open += 1
        try:
            if pause and (is_short or can_play_on):
                await asyncio.sleep(pause)
                channel.refresh()
            while channel.ready <= start and not channel.ended and time.monotonic() < deadline:
                with suppress(TimeoutError):
                    async with asyncio.timeout(deadline - time.monotonic()):
                        await channel.changed.wait()
                channel.refresh()
            return await channel.answer(start)
        finally:
            self._open -= 1

    def _on_worker_report(self, arm: str) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self._notify_channels, arm)

    def _notify_channels(self, name: str) -> None:
        for channel in self._channels.values():
            if any(arm.id == name for arm in channel.run.arms):
                channel.notify()
