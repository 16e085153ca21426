"""If the tests of the shipped recordings fail, run `python -m scripts.build_recordings`."""

import gzip
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import save

from gdvm import InputError, Recipe
from gdvm.runs import live_projections
from gdvm.runs.recordings import arm_file, low_rank, shipped
from gdvm.runs.shelf import Shelf
from gdvm.runs.store import Store
from gdvm.runs.training_job import ArmTraining
from gdvm.training.comparison import Comparison
from gdvm.views import history, replay, sweep
from gdvm.views.lab_link import LabLink
from scripts import build_recordings
from tests.harness.samples import SAMPLES

SAMPLE = SAMPLES / "recording-2.safetensors.gz"


def recording(**settings):
    link = LabLink()
    return link.recording(link.require(settings))


@pytest.fixture(scope="module", params=["blobs", "fashion-shelves"])
def written(request, tmp_path_factory):
    """The stored frames of a wide arm, and the same arm as a recording."""
    store = Store(tmp_path_factory.mktemp("store"))
    arm = store.add_arm(
        Recipe(data=request.param, n_train=200, epochs=2, latent_dim=16), shipped.DEVICE
    )
    job = ArmTraining(store, arm)
    while not job.advance(10):
        pass
    frames, path = [store.frame(arm, step) for step in arm.steps], store.root / "arm.gz"
    pictures = [None, *(frame.mu[:, :2] for frame in frames[1:])]
    arm_file.write(path, arm, frames, {"accuracy": 0.5}, {"tsne": pictures}, {})
    return frames, arm_file.RecordedArm(path)


def test_the_shipped_recordings_are_those_that_the_pages_ask_for_and_are_small():
    index, arms, probed = build_recordings.plan()
    paths = set(shipped.FOLDER.iterdir())
    assert shipped.index() == index
    assert paths == {shipped.INDEX, *probed, *(shipped.path(wanted.arm.id) for wanted in arms)}
    assert all(map(build_recordings.is_current, arms))
    assert sum(path.stat().st_size for path in paths) < 10 * 2**20


def test_the_store_opens_a_recording_as_a_finished_run_and_writes_nothing(store):
    wide = next(s for s in build_recordings.links() if s.get("latent_dim") == 64)
    run = Shelf(store).find(recording(**wide).id)
    past, gdvm = history.of_run(store, run), run.arms[-1]
    assert run.is_recorded and past.finished and list(past.tests) == [arm.name for arm in run.arms]
    assert store.frame(gdvm, gdvm.steps[9]).sigma.shape == (1000, 64)
    for method in live_projections.METHODS:
        assert live_projections.read(store, gdvm, method)[-1].shape == (1000, 2)
    assert not store.arm_ids() and not Shelf(store).entries()


def test_a_run_of_this_machine_shares_nothing_with_the_recording_before_it(store):
    before = recording()
    run = store.add_run(before.comparison, shipped.DEVICE, after=before)
    assert not {arm.id for arm in run.arms} & {arm.id for arm in before.arms}
    assert [(arm.parent, store.frame_count(arm)) for arm in run.arms] == [(None, 0), (None, 0)]


def test_the_rise_that_lesson_1_opens_with_is_the_one_in_its_table(store):
    frames = replay.bundle(store, recording(), images=False)["frames"]
    losses = [frame["arms"][0]["metrics"]["loss"] for frame in frames]
    rise = f"{losses[-1] / min(losses) - 1:.0%}"
    assert re.search(f"has risen {rise} (since|in CNN)", frames[-1]["sentence"])


def test_the_sweep_ends_where_the_opening_recording_does_and_has_one_cnn(store):
    link = LabLink()
    content = json.loads(gzip.decompress(sweep.compressed(store, link.sweep(link.require({})))))
    ends = {
        beta: b["frames"][-1] for beta, b in zip(content["betas"], content["bundles"], strict=True)
    }
    played = replay.bundle(store, recording(), images=False)["frames"][-1]
    at_default = ends[recording().recipe.beta]
    assert at_default["sentence"] == played["sentence"]
    assert at_default["arms"][1]["metrics"] == played["arms"][1]["metrics"]
    assert len(ends) == 25 and all(end["arms"][0] == at_default["arms"][0] for end in ends.values())


def test_a_recording_is_found_by_its_settings_and_a_sweep_by_all_but_beta():
    recipe, pair = Recipe(), ("cnn", "gdvm")
    others = [replace(recipe, beta=1), replace(recipe, seed=1), replace(recipe, network="small")]
    for name, alike in [
        (lambda comparison: shipped.plan(comparison).id, [False, False, True]),
        (shipped.sweep_id, [True, False, True]),
    ]:
        usual = name(Comparison.of(recipe, pair))
        assert [name(Comparison.of(other, pair)) == usual for other in others] == alike
        assert name(Comparison.of(recipe, ["gsnn", *pair])) != usual


@pytest.mark.parametrize("shape", [(300, 2), (300, 40), (14, 64), (50, 1)])
@pytest.mark.parametrize("size", [0, 1, 1e5])
def test_compressed_frames_are_within_half_a_unit(shape, size):
    frames = 7 + size * np.random.default_rng(0).normal(size=(12, *shape)).cumsum(axis=0)
    units = np.linspace(0.5, 2, 12)
    read = low_rank.LowRankFrames.read("x", low_rank.compress("x", frames, units))
    errors = [(read[index] - frames[index]) / units[index] for index in range(12)]
    assert np.sqrt(np.mean(np.square(errors))) < 0.5


def test_a_recorded_arm_keeps_every_decision_and_metric_and_nearly_every_point(written):
    frames, recorded = written
    for frame in frames:
        read = recorded.frame(frame.step)
        if recorded.arm.recipe.data == "blobs":
            assert (read.outputs.argmax(axis=1) == frame.outputs.argmax(axis=1)).all()
            assert (read.input_regions == frame.input_regions).all()
        else:
            assert ((read.outputs > 0) == (frame.outputs > 0)).all()
        assert read.metrics == pytest.approx(frame.metrics, rel=1e-5)
        assert (read.mu - frame.mu).std() < 0.015 * np.sqrt(frame.mu.var(axis=0).sum())
        assert np.log(read.sigma / frame.sigma).std() < 0.06
    first, *_, last = recorded.projections("tsne")
    assert first is None and recorded.projections("umap") == []
    np.testing.assert_allclose(last, frames[-1].mu[:, :2], atol=0.01 * np.ptp(last, axis=0).max())


def test_a_recording_in_format_2_opens():
    recorded = arm_file.RecordedArm(SAMPLE)
    frame = recorded.frame(recorded.arm.steps[-1])
    assert frame.epoch == 40 and frame.mu.shape == frame.sigma.shape == (1000, 2)


NEWER = gzip.compress(save({"record": np.frombuffer(b'{"format": 3}', np.uint8)}))


@pytest.mark.parametrize(
    ("content", "fix"),
    [
        (b"", "live=true"),
        (b"{}", "live=true"),
        (SAMPLE.read_bytes()[:99], "live=true"),
        (NEWER, "Upgrade"),
    ],
    ids=["empty", "other", "cut", "newer"],
)
def test_a_damaged_or_newer_recording_is_refused(tmp_path, content, fix):
    (path := tmp_path / SAMPLE.name).write_bytes(content)
    with pytest.raises(InputError, match=fix):
        arm_file.RecordedArm(path)
