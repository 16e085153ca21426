import numpy as np
import pytest

from gdvm.analysis.tasks import MultiLabel, ZeroShot
from gdvm.data import catalogue
from gdvm.export import jobs, new_inputs
from gdvm.views.lab_link import LabLink


def held_out(data):
    return catalogue.load(data).validation.x


def test_the_opening_recordings_weights_put_each_point_where_it_is_drawn(store):
    """If this fails, run `python -m scripts.build_recordings --again`."""
    arms = LabLink().recording(LabLink().require({})).arms
    answers = jobs.answer(store, arms, held_out("mnist-small"))
    assert len(answers) == 2
    for arm, answer in zip(arms, answers, strict=True):
        drawn = store.frame(arm, arm.steps[-1]).mu
        np.testing.assert_allclose(answer.mu, drawn, atol=np.abs(drawn).max() / 160)


def test_images_and_points_turn_clockwise_and_longer_vectors_stay():
    images, plane = held_out("fashion-dyed"), np.array([[1, 2], [1, 0]], np.float32)
    assert (new_inputs.rotated(images[:3], 90, images) == np.rot90(images[:3], -1, (2, 3))).all()
    assert (new_inputs.rotated(np.full((1, 1, 9, 9), 200, np.uint8), 45, images) == 200).all()
    np.testing.assert_allclose(new_inputs.rotated(plane, 90, plane), [[2, 1], [0, 1]], atol=1e-6)
    assert new_inputs.rotated(np.arange(3.0)[None], 90, np.eye(3)).tolist() == [[0, 1, 2]]


def test_noise_is_in_the_datas_units_and_grows_along_one_direction():
    known = np.random.default_rng(1).normal(0, 5, (400, 2000)).astype(np.float32)
    half, whole = (new_inputs.noisy(known[:1], amount, known) - known[0] for amount in (0.5, 1))
    assert whole.std() == pytest.approx(5, rel=0.05)
    np.testing.assert_allclose(2 * half, whole, atol=1e-4)
    digits = held_out("mnist-small")
    speckled = new_inputs.noisy(digits[:1], 0.1, digits)
    assert speckled.dtype == np.uint8 and 0 < np.abs(speckled - digits[0].astype(int)).max() < 40


@pytest.mark.parametrize(
    ("data", "title"), [("mnist-small", "clothes"), ("fashion-dyed", "digits"), ("moons", "ring")]
)
def test_unfamiliar_inputs_fit_the_networks_input(data, title):
    known = held_out(data)
    unfamiliar = new_inputs.unfamiliar(data, known, 200)
    assert title in unfamiliar.title
    assert (unfamiliar.x.shape, unfamiliar.x.dtype) == ((200, *known.shape[1:]), known.dtype)


def test_shuffled_inputs_keep_each_features_values_and_lose_their_ties():
    known = np.tile(np.arange(100, dtype=np.float32)[:, None], 3)
    x = new_inputs.unfamiliar("", known, 200).x
    assert (np.sort(x, axis=0) == known).all() and np.corrcoef(x.T)[0, 1] < 0.3


def test_confidence_is_a_product_over_labels_or_a_cosine_to_the_chosen_class():
    outputs = np.log([[9, 1 / 4]])
    assert MultiLabel().confidence(outputs, outputs > 0) == pytest.approx([0.9 * 0.8])
    task = ZeroShot(np.eye(2), np.array([False, False]), rectified=False)
    unfamiliar = task.confidence(np.array([[3.0, 4], [-1, -2]]), np.array([0, 1]))
    assert unfamiliar == pytest.approx([0.8, 0])
