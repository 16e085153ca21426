import pytest
from PIL import Image
from sklearn.datasets import load_sample_image

from gdvm import InputError, load_model
from gdvm.data import catalogue, own
from gdvm.export import saved

# The left and top of each photograph's subject.
SUBJECTS = {"china": (60, 90), "flower": (190, 90)}


def crop(name, index, path):
    left, top = SUBJECTS[name]
    left, top = left + 35 * (index % 4) - 50, top + 35 * (index // 4) - 50
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(load_sample_image(f"{name}.jpg")[top : top + 240, left : left + 260]).save(path)


def test_photos_go_through_a_real_backbone_to_a_prediction(store, train, tmp_path, monkeypatch):
    pytest.importorskip("transformers", reason="The extra `backbones` is not installed.")
    monkeypatch.delenv("GDVM_OFFLINE")
    for name in SUBJECTS:
        for index in range(10):
            crop(name, index, tmp_path / "photos" / name / f"{index}.jpg")
    crop("flower", 11, tmp_path / "new" / "a.jpg")
    crop("china", 11, tmp_path / "new" / "b.jpg")
    data = f"{own.keep(own.read(tmp_path / 'photos'), 'host')}+dinov2-small"
    try:
        catalogue.ensure(data, lambda *_: None)
    except InputError as error:
        if "Cannot load the weights" in str(error):
            pytest.skip(str(error))
        raise
    run = train(data=data, n_train=8, network="wide", epochs=30)

    for file, content in saved.of(store, run.arms[0]).files().items():
        (tmp_path / file).write_bytes(content)
    model = load_model(tmp_path / saved.CARD)
    assert model.input_shape == (384,)
    assert model.predict(tmp_path / "new").labels == ["flower", "china"]
