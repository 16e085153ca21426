"""With a stand-in for PyTorch's pool, which hands out 32 streams in turn."""

import itertools
from typing import NamedTuple

import pytest
import torch

from gdvm.training import cuda_streams


class Stream(NamedTuple):
    number: int
    device: str = "cuda"


class Arm:
    pass


@pytest.fixture
def events(monkeypatch):
    numbers, happened = itertools.cycle(range(32)), []
    monkeypatch.setattr(torch.cuda, "Stream", lambda: Stream(next(numbers)))
    monkeypatch.setattr(torch.cuda, "synchronize", lambda _: happened.append("waited"))
    monkeypatch.setattr(cuda_streams, "_leases", {})
    return happened


def test_a_long_arm_shares_its_stream_with_none_of_forty_that_come_and_go(events):
    long_arm = Arm()
    its_stream = cuda_streams.lease(long_arm)
    others = [cuda_streams.lease(Arm()) for _ in range(40)]
    assert None not in others
    assert its_stream not in others


def test_the_thirty_third_live_arm_gets_no_stream_until_one_ends(events):
    arms = [Arm() for _ in range(33)]
    *streams, last = map(cuda_streams.lease, arms)
    assert (len(set(streams)), last) == (32, None)
    arms[5].cycle = arms[5]
    del arms[5]
    assert cuda_streams.lease(arms[-1]) == streams[5]


def test_an_ended_arms_graphs_are_destroyed_after_the_gpu_has_finished(events):
    class Graph:
        def __del__(self):
            events.append("destroyed")

    cuda_streams.lease(Arm(), [Graph()])
    assert events == []
    cuda_streams.lease(Arm())
    assert events == ["waited", "destroyed"]
