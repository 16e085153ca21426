"""Needs only the training stack: `python -m pytest tests/runs/test_cuda.py`."""

import pytest
import torch

from gdvm import Recipe, Trainer
from gdvm.training.devices import choose

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no CUDA GPU.")


def test_a_comparison_trains_through_the_workers_on_cuda(scheduler):
    device = choose(scheduler.devices())
    assert device.kind == "cuda"
    run = scheduler.store.add_run(Recipe(dropout=0.1), ["cnn", "gsnn", "gdvm"], device)
    statuses = scheduler.train(run.arms)
    assert [(status.state, status.message) for status in statuses] == [("done", None)] * 3
    assert all(status.test["accuracy"] > 0.7 for status in statuses)
    assert statuses[2].test["silhouette"] > statuses[0].test["silhouette"]
    again = Trainer(run.recipe, "cuda")
    list(again.frames())
    assert again.test() == pytest.approx(statuses[2].test)


def test_a_step_on_cuda_never_waits_for_the_gpu():
    trainer = Trainer(Recipe(dropout=0.3, augment=True), "cuda")
    trainer.step()
    torch.cuda.set_sync_debug_mode("error")
    try:
        for _ in range(15):
            trainer.step()
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert trainer.frame().step == 16
