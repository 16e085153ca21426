"""Any image model of the hub can be a backbone, and none may run code or unpickle."""

import json

import numpy as np
import pytest
import torch

from gdvm.data import backbones, catalogue, own
from gdvm.data.backbones import class_vectors, hub, networks
from gdvm.errors import InputError

transformers = pytest.importorskip("transformers", reason="The extra `backbones` is not installed.")

NAME = "someone/tiny-1.0"
PIXELS = np.random.default_rng(0).integers(256, size=(2, 16, 16, 3), dtype=np.uint8)
X = (torch.tensor(PIXELS).permute(0, 3, 1, 2) / 255 - 0.5) / 0.25
TINY = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 8}
VISION = TINY | {"image_size": 16, "patch_size": 8}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A folder that stands for the model's repository."""
    path = tmp_path / "model"
    path.mkdir()
    preparation = {"size": {"height": 16}, "image_mean": [0.5] * 3, "image_std": [0.25] * 3}
    (path / "preprocessor_config.json").write_text(json.dumps(preparation))
    monkeypatch.setattr(hub, "file", lambda _, name: next(path.glob(name), None))
    return path


def saved_classifier(folder, **options):
    model = transformers.ViTForImageClassification(transformers.ViTConfig(**VISION)).eval()
    model.save_pretrained(folder, **options)
    return model


@pytest.mark.parametrize("shard", ["1GB", "2KB"])
def test_a_classifier_gives_the_vector_that_its_head_reads(folder, shard):
    model = saved_classifier(folder, max_shard_size=shard)
    vectors = networks.load(backbones.named(NAME))(PIXELS)
    torch.testing.assert_close(model.classifier(torch.tensor(vectors)), model(X).logits)


def test_a_model_of_images_and_text_gives_its_image_vector(folder):
    config = transformers.CLIPConfig(text_config=TINY, vision_config=VISION)
    (model := transformers.CLIPModel(config).eval()).save_pretrained(folder)
    vectors = networks.load(backbones.named(NAME))(PIXELS)
    torch.testing.assert_close(torch.tensor(vectors), model.vision_model(X).pooler_output)


def test_a_hub_name_works_in_the_names_of_published_and_own_data(folder, pack, root, cifar_files):
    saved_classifier(folder)
    archive = pack(root / "cifar10/cifar10-jpeg.tar.xz", cifar_files)
    for base in ("cifar10-jpeg", own.keep(own.read(archive), "host")):
        catalogue.ensure(name := f"{base}+{NAME}", lambda *_: None)
        assert catalogue.is_present(name) and catalogue.load(name).input_shape == (8,)
        assert catalogue.title(name).endswith(f" through {NAME}")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"auto_map": {"AutoModel": "mine.Model"}}, "code of its own"),
        ({"_attn_implementation_internal": "someone/kernel"}, "code of its own"),
        ({"transformers_weights": "adapter_model.bin"}, "pickles"),
        ({"num_hidden_layers": 2}, "has no weights for"),
    ],
)
def test_a_configuration_that_asks_for_more_than_its_safetensors_is_refused(folder, change, reason):
    saved_classifier(folder)
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    with pytest.raises(InputError, match=reason):
        networks.load(backbones.named(NAME))


@pytest.mark.parametrize("index", [{}, {"weight_map": {"vit.weight": "pytorch_model.bin"}}])
def test_pickled_weights_are_refused(folder, index):
    torch.save(saved_classifier(folder).state_dict(), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))
    with pytest.raises(InputError, match="pickles"):
        networks.load(backbones.named(NAME))


@pytest.mark.parametrize("name", ["vgg", "../model", "a/b/c", "/etc", "a/.b"])
def test_only_a_hub_name_names_another_backbone(name):
    with pytest.raises(InputError, match="OWNER/MODEL"):
        backbones.named(name)


def test_the_sentence_encoder_gives_its_published_similarities(monkeypatch):
    monkeypatch.delenv("GDVM_OFFLINE")
    texts = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]
    try:
        vectors = networks.encode_texts(class_vectors.ENCODER, texts)
    except InputError as error:
        pytest.skip(str(error))
    assert vectors.shape[1] == len(class_vectors.ATTRIBUTE_NAMES)
    # These are the values in the quick start of the sentence-transformers package.
    assert vectors[0] @ vectors.T == pytest.approx([1, 0.666, 0.1046], abs=1e-3)
