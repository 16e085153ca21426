"""Needs only the training stack: `python -m pytest tests/runs/test_cuda.py`."""

from dataclasses import replace

import pytest
import torch

from gdvm import Recipe, Trainer
from gdvm.spec.recipe import SETTINGS
from gdvm.training.comparison import Comparison
from gdvm.training.devices import choose

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no CUDA GPU.")


def test_a_comparison_trains_through_the_workers_on_cuda(scheduler):
    device = choose(scheduler.devices())
    assert device.kind == "cuda"
    run = scheduler.store.add_run(
        Comparison.of(Recipe(dropout=0.1), ["cnn", "gsnn", "gdvm"]), device
    )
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


def _trained(trainer, steps, *, graphs=True):
    trainer._graphs.failed = not graphs
    for _ in range(steps):
        trainer.step()
    return trainer.frame().mu


@pytest.mark.parametrize("optimizer", SETTINGS["optimizer"].choices)
def test_replayed_steps_are_the_eager_ones_while_beta_and_the_rate_change(optimizer):
    recipe = Recipe(
        n_train=250,
        optimizer=optimizer,
        network="best-grey" if optimizer == "muon" else "small",
        dropout=0.2,
        augment=True,
        schedule="one-cycle",
        epochs=5,
        beta_events=((8, 5.0),),
    )
    trainer = Trainer(recipe, "cuda")
    replayed = _trained(trainer, 15)
    assert not trainer._graphs.failed
    assert replayed == pytest.approx(_trained(Trainer(recipe, "cuda"), 15, graphs=False), abs=1e-5)
    unsteered = _trained(Trainer(replace(recipe, beta_events=()), "cuda"), 15)
    assert replayed != pytest.approx(unsteered, abs=1e-3)


def test_a_checkpoint_carries_on_exactly_on_cuda():
    recipe = Recipe(dropout=0.2, augment=True)
    first, second = Trainer(recipe, "cuda"), Trainer(recipe, "cuda")
    _trained(first, 7)
    _trained(second, 3)
    second.load_state_dict(first.state_dict())
    assert _trained(second, 9) == pytest.approx(_trained(first, 9), abs=1e-5)


def test_a_step_that_cannot_be_recorded_is_taken_eagerly_with_a_warning():
    def wait_for_the_gpu(module, inputs):
        inputs[0].sum().item()

    recipe = Recipe(dropout=0.2, augment=True)
    trainer = Trainer(recipe, "cuda")
    trainer.model.head.register_forward_pre_hook(wait_for_the_gpu)
    with pytest.warns(UserWarning, match="slower steps"):
        eager = _trained(trainer, 12)
    assert torch.rand(3, device="cuda").max() < 1
    assert eager == pytest.approx(_trained(Trainer(recipe, "cuda"), 12), abs=1e-5)


def test_a_long_arm_is_unharmed_while_forty_others_come_and_go():
    recipe = Recipe(n_train=250, epochs=50)
    long_arm = Trainer(recipe, "cuda")
    for seed in range(40):
        _trained(long_arm, 3)
        _trained(Trainer(replace(recipe, seed=seed + 1), "cuda"), 6)
    assert not long_arm._graphs.failed
    assert long_arm.frame().mu == pytest.approx(_trained(Trainer(recipe, "cuda"), 120), abs=1e-5)
