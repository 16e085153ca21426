import csv
import io
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from PIL import Image
from sklearn.metrics import f1_score

from gdvm import InputError, TrainingError, spreadsheet
from gdvm.data import catalogue
from gdvm.export import digits, saved, to_onnx
from gdvm.export.model import load_model

SAMPLE = Path(__file__).parents[1] / "samples" / "model-1"


def rows_of(answers, **options):
    return list(csv.DictReader(io.StringIO(answers.csv(**options).decode("utf-8-sig"))))


def png(pixels):
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "PNG")
    return buffer.getvalue()


def test_image_files_get_the_latents_of_training_with_batch_norm_too(store, train):
    run = train(data="mnist-small", network="best-grey", n_train=20, batch_size=5)
    x, frame = catalogue.load("mnist-small").validation.x, store.frame(run.arms[0], 4)
    model = load_model(run.id)
    answers = model.predict({f"{i}.png": png(x[i, 0]) for i in range(5)})
    assert np.allclose(answers.mu, frame.mu[:5], atol=1e-4)
    assert np.allclose(answers.sigma, frame.sigma[:5], atol=1e-4)

    content = to_onnx.convert(model, x[5:6])[0]
    assert b"gaussian.py" not in content
    session = onnxruntime.InferenceSession(content)
    scores, mu, _ = session.run(None, {"x": x[:5].astype(np.float32) / 255})
    assert np.allclose(mu, frame.mu[:5], atol=1e-4)
    assert np.allclose(scores, answers.scores, atol=1e-4)


def test_multi_label_predictions_give_the_stored_score(store, train):
    run = train(data="fashion-shelves", network="wide", epochs=3, latent_dim=8)
    data = catalogue.load("fashion-shelves")
    rows = rows_of(load_model(run.id).predict(data.test.x))
    flags = [[name in row["prediction"].split("; ") for name in data.classes] for row in rows]
    stored = store.outcome(run.arms[0])["test"]["micro_f1"]
    assert 0 < f1_score(data.test.y, flags, average="micro") == pytest.approx(stored, abs=1e-3)


def test_a_zero_shot_model_chooses_among_unseen_classes_as_in_training(store, train):
    run = train(data="fashion-dyed", network="wide", latent_dim=8)
    data, model = catalogue.load("fashion-dyed"), load_model(run.id)
    answers, tested = model.predict(data.test.x), np.unique(data.test.y)
    accuracy = (tested[answers.scores[:, tested].argmax(axis=1)] == data.test.y).mean()
    assert accuracy == pytest.approx(store.outcome(run.arms[0])["test"]["accuracy"], abs=2e-3)
    assert not {row["prediction"] for row in rows_of(answers)} & {
        data.classes[k] for k in data.pool.y
    }
    assert to_onnx.convert(model, data.test.x[:3])[1] < 1e-4


def test_onnx_that_disagrees_is_not_given_out(monkeypatch):
    monkeypatch.setattr(onnxruntime.InferenceSession, "run", lambda *_: [np.float32(9)])
    with pytest.raises(TrainingError, match="no ONNX file was written"):
        to_onnx.convert(load_model(SAMPLE), np.zeros((3, *load_model(SAMPLE).input_shape), "f4"))


def test_the_sample_model_opens_from_a_folder_or_a_wrapped_zip_with_no_store(tmp_path):
    with zipfile.ZipFile(tmp_path / "m.zip", "w") as archive:
        archive.writestr("__MACOSX/model.json", "junk")
        for file in SAMPLE.iterdir():
            archive.write(file, f"mine/{file.name}")
    for source in (SAMPLE, str(tmp_path / "m.zip"), SAMPLE / "model.json"):
        answers = load_model(source).predict({"new.csv": b"kind;size\na;20,4\nb;0,5\nb;10,1\n"})
        assert answers.labels == ["large", "small", "medium"]
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "newer GDVM Lab"),
        ({"weights_sha256": "0"}, "belongs to another"),
        ({"input_shape": [10**7, 10**7]}, "do not fit"),
        ({"classes": ["one"]}, "do not fit"),
        ({"recipe": None}, "is damaged"),
    ],
)
def test_a_model_that_was_tampered_with_is_refused(tmp_path, change, message):
    card = shutil.copytree(SAMPLE, tmp_path / "model") / saved.CARD
    card.write_text(json.dumps(json.loads(card.read_bytes()) | change))
    with pytest.raises(InputError, match=message):
        load_model(card.parent)


def test_a_studys_arm_and_a_diverged_one_say_why_they_have_no_model(train):
    with pytest.raises(InputError, match="study’s runs keep no weights"):
        load_model(train(frames_at=(1,)).id)
    with pytest.raises(InputError, match="stopped early"):
        load_model(train(learning_rate=1000, epochs=3).id)


def test_only_what_a_spreadsheet_would_run_is_changed():
    harmless = ["-1", "+1", "-0,5", "+", "-", "007", "NA", "a=b"]
    formulas = ["=1+1", "-1+1", "+A1", "@x", " =1", "\t1"]
    (row,) = csv.reader(io.StringIO(spreadsheet.encoded([harmless + formulas]).decode("utf-8-sig")))
    assert row == harmless + [f"'{cell}" for cell in formulas]


def test_a_drawing_is_framed_as_mnist_wherever_and_however_large_it_is():
    seven = np.array([[0, 0], [6, 0], [2, 10]])
    small, large = (
        np.asarray(Image.open(io.BytesIO(digits.drawn([stroke.tolist()]))), float)
        for stroke in (2 * seven + 150, 18 * seven)
    )
    assert np.abs(small - large).mean() < 1
    assert small.any(axis=1).sum() == 20
    for profile in (small.sum(0), small.sum(1)):
        assert np.average(np.arange(28), weights=profile) == pytest.approx(14, abs=0.51)
    assert digits.drawn([[[5, 5]]]).startswith(b"\x89PNG")
    for wrong in ([], [[]], "x", [[[1, float("nan")]]], [[[1, 2, 3]]]):
        with pytest.raises(InputError):
            digits.drawn(wrong)


def test_real_digits_stay_as_they_are_and_a_stray_one_is_moved_back():
    x = catalogue.load("mnist-small").test.x[:, 0]
    assert np.mean([np.array_equal(digits.reframed(image), image) for image in x]) > 0.995
    moved = digits.reframed(np.roll(x[0], 3, axis=1))
    assert np.corrcoef(moved.ravel(), x[0].ravel())[0, 1] > 0.9
