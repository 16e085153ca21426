import asyncio
import json
from types import SimpleNamespace

from gdvm import Recipe
from gdvm.runs.status import Status
from gdvm.server.relay import Relay
from gdvm.training.comparison import Comparison


class Stage:
    """Stands in for the scheduler and the feed. A frame lists the arms that have not failed."""

    def __init__(self, store, run):
        self.store, self.run, self.drawn = store, run, 0
        self.statuses = dict.fromkeys(run.arms, Status("waiting", 0))
        self.status = self.statuses.__getitem__

    def follow(self, listener):
        self.listener = listener

    def report(self, *statuses):
        self.statuses.update(zip(self.run.arms, statuses, strict=True))
        self.listener(self.run.arms[-1].id)

    def frames(self, run, statuses, start):
        self.drawn += 1
        stop = max(status.frames for status in statuses)
        return [[k < status.frames for status in statuses] for k in range(start, stop)]


def staged(store, cpu):
    stage = Stage(store, store.add_run(Comparison.of(Recipe(data="moons")), cpu))
    relay = Relay(stage, SimpleNamespace(frames=stage.frames))

    async def ask(start):
        await asyncio.sleep(0)
        return json.loads(await relay.frames(relay.channel(stage.run.id), start))

    return stage, ask


def test_three_hundred_waiting_viewers_get_frames_that_were_drawn_once(store, cpu):
    async def play():
        stage, ask = staged(store, cpu)
        viewers = asyncio.gather(*(ask(0) for _ in range(300)))
        for _ in range(3):
            await asyncio.sleep(0)
        stage.report(*[Status("training", 2)] * 2)
        assert [answer["frames"] for answer in await viewers] == [[[True, True]] * 2] * 300
        assert stage.drawn == 1

    asyncio.run(play())


def test_frames_that_a_failed_arm_missed_are_drawn_again_after_a_retry(store, cpu):
    async def play():
        stage, ask = staged(store, cpu)
        stage.report(Status("done", 3), Status("failed", 2))
        assert (await ask(1))["frames"] == [[True, True], [True, False]]
        stage.report(Status("done", 3), Status("done", 3))
        answer = await ask(1)
        assert (answer["frames"], answer["complete"]) == ([[True, True]] * 2, True)

    asyncio.run(play())
