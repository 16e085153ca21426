from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.metrics import accuracy_score, log_loss, silhouette_score
from torch.utils._python_dispatch import TorchDispatchMode

from gdvm import Recipe, Trainer, TrainingError
from gdvm.data import catalogue
from gdvm.model.layers import Dropout
from gdvm.training import hardware
from gdvm.training.augment import augment

EVERYTHING = Recipe(n_train=250, epochs=2, dropout=0.3, augment=True, label_noise=0.1)


def finish(trainer):
    while not trainer.finished:
        trainer.step()
    return trainer


def assert_same(one, other):
    torch.testing.assert_close(one.state_dict(), other.state_dict(), rtol=0, atol=0)


def test_a_recipe_repeats_exactly_whatever_else_happens():
    watched = Trainer(EVERYTHING, "cpu")
    for _ in watched.frames():
        torch.rand(3)
        Trainer(replace(EVERYTHING, seed=5), "cpu").step()
    assert_same(watched, finish(Trainer(EVERYTHING, "cpu")))


def test_training_leaves_the_global_generator_alone():
    before = torch.get_rng_state()
    list(Trainer(EVERYTHING, "cpu").frames())
    assert torch.equal(torch.get_rng_state(), before)


def exposure(recipe):
    """The initial weights, and every batch and dropout mask that the model meets."""
    trainer = Trainer(recipe, "cpu")
    seen = [parameter.detach().clone() for parameter in trainer.model.parameters()]
    trainer.model.trunk.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0]))
    for layer in trainer.model.modules():
        if isinstance(layer, Dropout):
            layer.register_forward_pre_hook(lambda _, inputs: inputs[0] + 100)
            layer.register_forward_hook(lambda *call: seen.append(call[2] == 0))
    finish(trainer)
    return seen


def test_variants_share_weights_batches_and_dropout_masks():
    cnn = exposure(replace(EVERYTHING, variant="cnn"))
    assert cnn[-1].float().mean().item() == pytest.approx(0.3, abs=0.03)
    for variant in ("gsnn", "gdvm"):
        other = exposure(replace(EVERYTHING, variant=variant))
        torch.testing.assert_close(other, cnn, rtol=0, atol=0)
    assert not torch.equal(exposure(replace(EVERYTHING, seed=1))[-1], cnn[-1])


def test_an_epoch_shows_each_training_example_once_and_nothing_held_out():
    trainer, seen = Trainer(Recipe(data="blobs", n_train=250, epochs=1), "cpu"), []
    trainer.model.trunk.register_forward_pre_hook(lambda _, inputs: seen.extend(inputs[0].numpy()))
    finish(trainer)
    rows = {row.tobytes() for row in seen}
    assert len(rows) == len(seen) == 250
    assert rows <= {row.tobytes() for row in catalogue.load("blobs").pool.x}


@pytest.mark.parametrize("optimizer", ["adam", "rmsprop", "sgd"])
@pytest.mark.parametrize("variant", ["cnn", "gdvm"])
def test_training_resumes_exactly_from_a_saved_state(variant, optimizer):
    recipe = replace(EVERYTHING, variant=variant, optimizer=optimizer)
    whole, resumed = Trainer(recipe, "cpu"), Trainer(recipe, "cpu")
    whole.step()
    whole.step()
    state = whole.state_dict()
    finish(whole)
    resumed.load_state_dict(state)
    assert_same(finish(resumed), whole)


def test_a_change_of_beta_acts_from_its_step():
    plain = Trainer(EVERYTHING, "cpu")
    steered = Trainer(replace(EVERYTHING, beta_events=[(2, 50)]), "cpu")
    equal = []
    for _ in range(3):
        plain.step()
        steered.step()
        equal.append(np.array_equal(plain.frame().mu, steered.frame().mu))
    assert equal == [True, True, False]


def test_frames_score_validation_points_and_the_test_scores_test_points():
    trainer, data = finish(Trainer(Recipe(data="blobs", epochs=3), "cpu")), catalogue.load("blobs")
    for metrics, (x, y) in (
        (trainer.frame().metrics, data.validation),
        (trainer.test(), data.test),
    ):
        shares = trainer.model.predict(torch.tensor(x)).numpy()
        mu = trainer.model.encode(torch.tensor(x))[0].detach()
        assert metrics["accuracy"] == accuracy_score(y, shares.argmax(axis=1))
        assert metrics["loss"] == pytest.approx(log_loss(y, shares), abs=1e-4)
        assert metrics["silhouette"] == pytest.approx(silhouette_score(mu, y), abs=1e-3)


def test_a_step_never_reads_a_value_back_from_the_device():
    calls = []

    class Spy(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            calls.append(function.__name__.split(".")[0])
            return function(*args, **(kwargs or {}))

    trainer = Trainer(EVERYTHING, "cpu")
    with Spy():
        finish(trainer)
    assert "_fused_adam_" in calls
    assert not {"_local_scalar_dense", "item", "nonzero", "masked_select"} & set(calls)


def test_bfloat16_is_not_chosen_without_the_instructions(monkeypatch):
    # "bf16" is ARM's. Using it would change the ids of the arms stored on those machines.
    capabilities = {"avx512_bf16": False, "amx_tile": False, "bf16": True}
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: capabilities)
    assert hardware.available.__wrapped__()[-1] == ("cpu", "float32")


@pytest.mark.parametrize("instructions", ["avx512_bf16", "amx_tile"])
def test_bfloat16_is_chosen_with_either_set_of_instructions(monkeypatch, instructions):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {instructions: True})
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    assert hardware.available.__wrapped__()[-1] == ("cpu", "bfloat16")


def test_augmentation_moves_each_image_a_little_in_its_own_way():
    images = torch.zeros(50, 1, 28, 28)
    images[:, :, 12:16, 12:16] = 1
    moved = augment(images, torch.Generator().manual_seed(0))[:, 0]
    rows = (moved.sum(dim=2) * torch.arange(28)).sum(dim=1) / moved.sum(dim=(1, 2))
    assert 0.5 < rows.std() < 2
    assert (rows - 13.5).abs().max() < 3


def test_divergence_names_the_learning_rate():
    with pytest.raises(TrainingError, match=r"diverged.*learning rate from 100"):
        list(Trainer(Recipe(learning_rate=100, epochs=2)).frames())


def test_on_digits_gdvm_separates_classes_better_with_a_far_smaller_mu():
    cnn, gdvm = (finish(Trainer(Recipe(variant=v))).frame().metrics for v in ("cnn", "gdvm"))
    assert min(cnn["accuracy"], gdvm["accuracy"]) > 0.78
    assert gdvm["silhouette"] > cnn["silhouette"] + 0.05
    assert gdvm["loss"] < cnn["loss"]
    assert cnn["spread"] > 5 * gdvm["spread"]
